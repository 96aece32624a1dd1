"""A recipe gives the same values on every engine."""

import itertools

import numpy as np
import pyarrow as pa
import pytest

import random_formulas as rf
from featsmith import Recipe

LONG = "größe " * 14
NAMES = ["select", "a.b", 'say "hi"', "it's", "two words", "back`tick", "^a.*$", "*", "v0", LONG]
NAMES += ["50% {x} \\ $1 -- ;", "850"]


def as_floats(table):
    return {it: np.array(table[it].to_pylist(), dtype=float) for it in table.column_names}


def assert_conforms(engine, formulas, table):
    """Compare with NumPy; `row` passes through, since an engine may reorder the rows."""
    columns = as_floats(table)
    recipe = Recipe.from_formulas({f"f{k}": it.text for k, it in enumerate(formulas)})
    table = table.append_column("row", pa.array(range(len(table))))
    result = engine(recipe.with_columns("row"), table).sort_by("row")
    found, compared = as_floats(result), []
    for k, formula in enumerate(formulas):
        values, stable = rf.expected(formula, columns)
        np.testing.assert_allclose(
            found[f"f{k}"][stable], values[stable], rtol=1e-12, atol=0, err_msg=formula.text
        )
        assert result[f"f{k}"].null_count == np.isnan(found[f"f{k}"]).sum(), "NaN instead of null"
        compared.append(stable.mean())
    assert np.mean(compared) > 0.97


def test_every_operator_on_every_pair_of_awkward_values(engine):
    a, b = zip(*itertools.product([*rf.AWKWARD, np.nan, None], repeat=2), strict=True)
    x, y = rf.column("a"), rf.column("b")
    formulas = [rf.operation(*it, x) for it in rf.UNARY.items()]
    for operands in (
        (x, y),
        (x, rf.constant(1e-200)),
        (rf.constant(-1e300), y),
        (x, rf.constant(0.0)),
    ):
        formulas += [rf.operation(*it, *operands) for it in rf.BINARY.items()]
    assert_conforms(engine, [rf.filled(it, -7.0) for it in formulas], pa.table({"a": a, "b": b}))


@pytest.mark.parametrize("seed", range(4))
def test_random_recipes(engine, seed):
    rng = np.random.default_rng(seed)

    def values():
        awkward = rng.choice([*rf.AWKWARD, np.nan], 150)
        mixed = np.where(rng.random(150) < 0.35, awkward, rng.normal(1, 3, 150))
        return pa.array(mixed, mask=rng.random(150) < 0.03)

    table = pa.table({name: values() for name in NAMES})
    formulas = [
        rf.filled(rf.random_formula(rng, NAMES, rng.integers(1, 6)), 9.0) for _ in range(30)
    ]
    assert_conforms(engine, formulas, table)


def test_integers_neither_truncate_nor_overflow(engine):
    small = pa.array([100, 7, -128, None], pa.int8())
    table = pa.table({"a": small, "b": [2**62, 2, 0, 2**53 + 1], "c": [1, 2, 3, 4]})
    a, b, c = map(rf.column, "abc")
    pairs = itertools.product(rf.BINARY.items(), [(a, a), (a, b), (b, b), (c, a)])
    assert_conforms(engine, [rf.filled(rf.operation(*op, *it), 0.0) for op, it in pairs], table)


def test_a_deep_formula_does_not_swamp_the_planner(engine):
    formula = rf.column("a")
    for step in range(40):
        pattern = ["({}) / ({})", "max({}; {})", "({}) + ({})"][step % 3]
        formula = rf.operation(pattern, rf.BINARY[pattern], formula, rf.column("b"))
    assert_conforms(engine, [rf.filled(formula, 1.0)], pa.table({"a": [1.0, 2.0], "b": [1.5, 0.0]}))


def test_labels(engine):
    labels = ["it's", "back\\slash", "${x}", "'; DROP TABLE t; --", "", "Ü", "ü", "nan"]
    table = pa.table({"row": range(9), "t": [*labels, None], "b": [True, False, None] * 3})
    tests = ["t; '" + label.replace("'", "''") + "'" for label in labels]
    tests += ["t; null", "b; true", "b; false", "b; null"]
    recipe = Recipe.from_formulas({"t": "t"} | {f"f{k}": f"is({it})" for k, it in enumerate(tests)})
    result = engine(recipe.with_columns("row"), table).sort_by("row")
    found = np.array([result[f"f{k}"].to_pylist() for k in range(len(tests))])
    np.testing.assert_array_equal(found, np.vstack([np.eye(9), np.tile(np.eye(3), 3)]))
    assert result["t"].to_pylist() == table["t"].to_pylist()


def test_output_names_stay_apart(engine):
    table = pa.table({name: [float(j)] for j, name in enumerate(NAMES)})
    formulas = {name: rf.column(name).text for name in NAMES}
    extra = ["total", "Total", "TOTAL", "SELECT", LONG + "+ 1", LONG + "+ 2"]
    recipe = Recipe.from_formulas(formulas | {it: f"`850` + {k + 1}" for k, it in enumerate(extra)})
    result = engine(recipe, table)
    assert [column[0].as_py() for column in result.columns] == list(range(len(recipe)))
    options = [recipe.sql_names(it) for it in ("duckdb", "postgresql", "spark")]
    assert result.column_names in [recipe.names, *options]
    assert len(set(result.column_names)) == len(recipe)


def test_inputs_that_differ_only_in_case(engine, request):
    table, recipe = pa.table({"a": [1.0], "A": [4.0]}), Recipe.from_formulas({"r": "a / A"})
    if request.node.callspec.params["engine"] in ("duckdb_sql", "sqlite", "spark_sql"):
        # No such table can be queried there, so its user has renamed one column.
        table, recipe = table.rename_columns(["a", "A_1"]), recipe.rename_inputs({"A": "A_1"})
    assert engine(recipe, table)["r"].to_pylist() == [0.25]


def test_constant_outputs_have_every_row(engine):
    recipe = Recipe.from_formulas({"two": "1 + 1", "undefined": "fill(1 / 0; 5)"})
    assert engine(recipe, pa.table({"a": [1, 2, 3]})).to_pydict() == {
        "two": [2] * 3,
        "undefined": [5] * 3,
    }


def test_an_absent_column_is_an_error(engine):
    with pytest.raises(Exception, match="absent"):
        engine(Recipe.from_formulas(["a + absent"]), pa.table({"a": [1.0], "b": [2.0]}))


def test_infinite_input_is_refused_in_memory_and_missing_elsewhere(engine, request):
    table, recipe = pa.table({"a": [np.inf, -np.inf]}), Recipe.from_formulas({"r": "1 / a"})
    if request.node.callspec.params["engine"] == "memory":
        with pytest.raises(ValueError, match="'a' holds infinity at row index 0"):
            engine(recipe, table)
    else:
        assert engine(recipe, table)["r"].to_pylist() == [None, None]


@pytest.mark.parametrize("codes", [[2, 3, None], [2.0, 3.0, None], ["2.0", "3", None]])
def test_a_whole_number_is_one_label_however_it_is_stored(engine, codes):
    recipe = Recipe.from_formulas({"two": "is(a; '2')", "three": "is(a; '3.0')"})
    result = engine(recipe.with_columns("row"), pa.table({"a": codes, "row": [0, 1, 2]}))
    found = result.sort_by("row").select(["two", "three"]).to_pydict()
    assert found == {"two": [1, 0, 0], "three": [0, 1, 0]}
