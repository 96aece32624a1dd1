"""Applying a recipe to a lazy frame, with nothing of featsmith left in the result.

The native module lowers the recipe once, to stages of guarded expressions. DuckDB and Spark get
them as SQL, and Polars and Dask through `expressions`. Columns are addressed by position, because
each engine reads something into a name: a dot, a pattern or its case.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import narwhals as nw

from .. import _core
from .._recipe import Recipe
from . import expressions, lazy_kind


@dataclass(frozen=True)
class Binding:
    """A recipe, and where its inputs are in one frame."""

    recipe: Recipe
    positions: Sequence[int]
    single_precision: bool

    def narrowed(self) -> set[int]:
        """The outputs that are cast to single precision."""
        computed = set(range(len(self.recipe))) - set(self.recipe._plan.passed_to)
        return computed if self.single_precision else set()

    def stages(self) -> dict[str, Any]:
        return json.loads(_core.stages_json(self.recipe._native, self.single_precision))

    def sql(self, dialect: str, inputs: list[str]) -> tuple[list[list[str]], list[str]]:
        native, narrowed = self.recipe._native, self.narrowed()
        stages, outputs = _core.sql_stages(native, dialect, inputs, self.single_precision)
        return stages, [
            f"CAST({it} AS FLOAT)" if j in narrowed else it for j, it in enumerate(outputs)
        ]


def transform_lazily(recipe: Recipe, X: Any) -> Any:
    """A lazy frame of the kind of `X` that computes the recipe."""
    kind, schema = lazy_kind(X), schema_of(X)
    names, dtypes = [str(name) for name in schema], schema.dtypes()
    if len(names) != len(X.collect_schema() if kind == "polars" else X.columns):
        raise ValueError("two columns of the frame have the same name; rename one")
    recipe = recipe._named_after(names)
    plan = recipe._plan
    aliases = _before_duckdb_renamed(names) if kind == "duckdb" else ()
    positions = plan.locate(names, len(names), aliases)
    read = {plan.inputs[j]: dtypes[positions[j]] for j in plan.read}
    for name, dtype in read.items():
        if not (dtype.is_numeric() or dtype in (nw.Boolean, nw.Unknown, nw.Object)):
            raise ValueError(f"column '{name}' must hold numbers, got {dtype}")
    single = bool(read) and all(dtype == nw.Float32 for dtype in read.values())
    engines = {"duckdb": _duckdb, "spark": _spark, "polars": _polars, "dask": _dask}
    return engines[str(kind)](X, Binding(recipe, positions, single))


def schema_of(X: Any) -> nw.Schema:
    """The names and types of a lazy frame. Those of Dask are those of its empty pandas frame."""
    return nw.from_native(X._meta if lazy_kind(X) == "dask" else X).collect_schema()


def _before_duckdb_renamed(names: list[str]) -> list[str]:
    """DuckDB calls a column `A_1` if it was `A` and follows `a`."""
    aliases, earlier = [], set()
    for name in names:
        stem, _, number = name.rpartition("_")
        aliases.append(stem if number.isdigit() and stem.lower() in earlier else name)
        earlier.add(name.lower())
    return aliases


def _duckdb(relation: Any, binding: Binding) -> Any:
    stages, outputs = binding.sql("duckdb", [f"#{j + 1}" for j in binding.positions])
    names = [_core.sql_identifier(name, "duckdb") for name in binding.recipe.sql_names("duckdb")]
    for stage in [*stages, [f"{it} AS {name}" for it, name in zip(outputs, names, strict=True)]]:
        relation = relation.project(", ".join(stage))
    return relation


def _spark(frame: Any, binding: Binding) -> Any:
    stages, outputs = binding.sql("spark", [f"c{j}" for j in binding.positions])
    frame = frame.toDF(*(f"c{j}" for j in range(len(frame.columns))))
    for stage in [*stages, [f"{it} AS o{j}" for j, it in enumerate(outputs)]]:
        frame = frame.selectExpr(*stage)
    return frame.toDF(*binding.recipe.sql_names("spark"))


def _polars(frame: Any, binding: Binding) -> Any:
    import polars as pl

    def project(frame: Any, columns: dict[str, Any]) -> Any:
        # In a `select`, columns that are all constants would make one row.
        return frame.with_columns(**columns).select(*columns)

    program, narrowed = binding.stages(), binding.narrowed()
    evaluate = expressions.for_polars(binding.positions)
    for stage in program["stages"]:
        frame = project(frame, {f"v{number}": evaluate(value) for number, value in stage})
    outputs = map(evaluate, program["outputs"])
    columns = {
        f"o{j}": it.cast(pl.Float32) if j in narrowed else it for j, it in enumerate(outputs)
    }
    names = zip(columns, binding.recipe.names, strict=True)
    return project(frame, columns).select(pl.col(column).alias(name) for column, name in names)


def _dask(frame: Any, binding: Binding) -> Any:
    needed = binding.recipe._plan.needed
    frame = frame[[frame.columns[binding.positions[j]] for j in needed]]
    places = {j: place for place, j in enumerate(needed)}
    names = binding.recipe.names
    apply = expressions.for_partitions(binding.stages(), places, names, binding.narrowed())
    return frame.map_partitions(apply, meta=apply(frame._meta))
