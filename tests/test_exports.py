"""SQL, lazy frames, SymPy and LaTeX, beyond the values that test_conformance.py compares."""

import sqlite3
import subprocess
import sys

import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sympy

import engines
from featsmith import ArithmeticFeatures, Recipe

RATIO = Recipe.from_formulas({"r": "a / b"})


@pytest.mark.parametrize(
    ("formulas", "dialect", "message"),
    [
        (["a + A"], "duckdb", "cannot tell the columns 'a' and 'A' apart"),
        (["a + A"], "sqlite", "cannot tell"),
        ([f"{'x' * 63}a + {'x' * 63}b"], "postgresql", "cannot tell"),
        (["`${env:HOME}` + 1"], "spark", "cannot take the name"),
        (["`a\0` + 1"], "sqlite", "NUL"),
        ([], "duckdb", "no columns"),
        (["a"], "oracle", "dialect must be duckdb, postgresql, sqlite or spark, got oracle"),
    ],
)
def test_what_sql_cannot_say_is_refused(formulas, dialect, message):
    with pytest.raises(ValueError, match=message):
        Recipe.from_formulas(formulas).to_sql("t", dialect)


def test_too_many_columns_for_the_engine():
    recipe = ArithmeticFeatures().fit(np.random.default_rng(0).random((5, 40))).recipe_
    with pytest.raises(MemoryError, match="SQLite allows 2,000"):
        recipe.to_sql("t", "sqlite")


@pytest.mark.parametrize(
    ("table", "sql"), [("s.t", "s.t"), (["s.t"], '"s.t"'), ("stage_1", "stage_1")]
)
def test_table_names(table, sql):
    connection = duckdb.connect()
    connection.execute(f"CREATE SCHEMA s; CREATE TABLE {sql} AS SELECT 1 AS a, 4 AS b")
    assert connection.sql(RATIO.to_sql(table)).fetchall() == [(0.25,)]


def test_text_in_a_sqlite_column_is_a_number_or_missing():
    connection = sqlite3.connect(":memory:")
    connection.executescript("CREATE TABLE t (a TEXT, b); INSERT INTO t VALUES ('1', '4'), ('', 2)")
    assert connection.execute(RATIO.to_sql("t", "sqlite")).fetchall() == [(0.25,), (None,)]


def test_show_writes_sql_and_latex(command, tmp_path):
    RATIO.save(tmp_path / "r.json")
    options = "--table", "t", "--with-columns", "id", "--rename-input", "b", "c"
    query = command("show", "r.json", "--sql", "sqlite", *options).stdout
    connection = sqlite3.connect(":memory:")
    connection.execute("CREATE TABLE t AS SELECT 'x' AS id, 1 AS a, 4 AS c")
    assert connection.execute(query).fetchall() == [("x", 0.25)]
    assert command("show", "r.json", "--latex").stdout.strip() == RATIO.to_latex()["r"]
    assert "postgresql" in command("show", "r.json", "--sql", "oracle", status=2).stderr


@pytest.mark.parametrize("run", [engines.on_polars, engines.on_duckdb, engines.on_dask])
def test_lazy_float32_stays_float32_and_finite(run):
    table = pa.table({"a": pa.array([3e38, 0.1, None], pa.float32())})
    recipe = Recipe.from_formulas({"a": "a", "s": "fill(a * a; 1e300)"})
    assert run(recipe, table).equals(recipe.transform(table))


@pytest.mark.parametrize("run", [engines.on_polars, engines.on_duckdb, engines.on_dask])
def test_lazy_text_is_not_taken_for_numbers(run):
    with pytest.raises(ValueError, match="column 'b' must hold numbers"):
        run(RATIO, pa.table({"a": [1], "b": ["2"]}))


def test_nothing_is_collected():
    def explode(_):
        raise AssertionError("collected")

    frame = pd.DataFrame({"a": [1.0, 2.0, 4.0], "b": [2.0, 3.0, 5.0]})
    step = ArithmeticFeatures().fit(frame)
    polars = pl.from_pandas(frame).lazy().map_batches(explode)
    assert step.transform(polars).collect_schema().names() == step.get_feature_names()
    dask = dd.from_pandas(frame, npartitions=1).map_partitions(explode, meta=frame)
    assert list(step.transform(dask).columns) == step.get_feature_names()
    assert RATIO.transform(duckdb.sql("SELECT error('collected')::INT a, 1 b")).columns == ["r"]


def test_dask_workers_need_no_featsmith():
    import cloudpickle

    frame = dd.from_pandas(pd.DataFrame({"a": [1, 2], "b": [4, 0]}, index=[7, 7]), npartitions=1)
    program = (
        "import pickle, sys; sys.modules['featsmith'] = None; "
        "print(pickle.load(sys.stdin.buffer).compute().r.reset_index().to_numpy().tolist())"
    )
    graph = cloudpickle.dumps(RATIO.transform(frame))
    output = subprocess.check_output([sys.executable, "-c", program], input=graph)
    assert output.strip() == b"[[7.0, 0.25], [7.0, 0.0]]"


def test_sympy_has_the_values_of_the_recipe():
    texts = ["fill(a / b; -1)", "bound(log(a / b); -0.5; 2)", "scaled(a; 1; 5) * max(a; sqrt(b))"]
    recipe = Recipe.from_formulas([*texts, "is(a; 2) + impute(1 / b; 4)", "exp(-a^2) + abs(b)^3"])
    a, b = sympy.symbols("a b", real=True)
    expressions = recipe.to_sympy().values()
    for row in [2, 3], [2, 0], [-1, 4], [50, -0.5]:
        values = [float(it.subs({a: row[0], b: row[1]})) for it in expressions]
        np.testing.assert_allclose(values, recipe.transform([row])[0], rtol=1e-12)
    assert RATIO.to_sympy(full=False) == {"r": a / b}


def test_latex():
    assert RATIO.to_latex(full=False) == {"r": r"\frac{\text{a}}{\text{b}}"}
