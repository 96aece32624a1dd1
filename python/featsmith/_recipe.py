"""Recipes: what every column-changing step learns."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from . import _core
from ._apply import Plan
from ._frames import as_frame
from ._job import job
from ._lazy import lazy_kind


class Recipe:
    """An ordered list of named formulas over input columns.

    Every fitted transformer has one in `recipe_`. It needs no training data, transforms one row as
    it would a million, and never changes: its methods give new recipes.

    >>> recipe = Recipe.from_formulas({"bmi": "kg / m^2"})
    >>> recipe.inputs, recipe.transform([[81.0, 1.8]]).round(6).tolist()
    (['kg', 'm'], [[25.0]])
    """

    def __init__(self, native: _core.Recipe) -> None:
        if not isinstance(native, _core.Recipe):
            raise TypeError("make a Recipe with from_formulas, from_pipeline, from_json or load")
        self._native = native

    @classmethod
    def from_formulas(
        cls, formulas: Mapping[str, str] | Iterable[str], columns: Iterable[str] | None = None
    ) -> Self:
        """A recipe of your own formulas; in a mapping, the keys name them.

        The inputs are `columns`, or else the columns that the formulas name, as they first appear.
        """
        named: list[tuple[str | None, str]]
        if isinstance(formulas, Mapping):
            named = list(formulas.items())
        else:
            named = [(None, text) for text in _listed(formulas)]
        return cls(_core.Recipe.from_formulas(named, None if columns is None else _listed(columns)))

    @classmethod
    def from_pipeline(cls, pipeline: Any) -> Self:
        """The one recipe that does what a fitted scikit-learn pipeline, or one step of it, does.

        Besides featsmith's steps it absorbs `SimpleImputer`, `StandardScaler`, `OneHotEncoder`,
        `ColumnTransformer` and a final linear, logistic or PLS model, also within a grid search
        or a `TransformedTargetRegressor`. It refuses any other step.
        """
        from ._pipeline import fuse

        return cls(fuse(pipeline))

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Read the document that `to_json` wrote."""
        return cls(_core.Recipe.from_json(text))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a recipe that `save` or the command's `--recipe` wrote."""
        with Path(path).open("rb") as file:
            content = file.read(_core.MAX_RECIPE_BYTES + 1)
        try:
            return cls.from_json(content.decode())
        except ValueError as cause:
            raise ValueError(f"cannot read the recipe {path}: {cause}") from None

    def to_json(self) -> str:
        """The recipe as a versioned JSON document."""
        return self._native.to_json()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the recipe as JSON. The file appears whole or not at all."""
        try:
            self._native.save(path)
        except OSError as cause:
            raise type(cause)(f"cannot write {path}: {cause}") from None

    @property
    def inputs(self) -> list[str]:
        """The columns that the recipe reads or passes through. A table needs no others."""
        return [self._plan.inputs[j] for j in self._plan.needed]

    @property
    def names(self) -> list[str]:
        """The name of each output."""
        return list(self._plan.names)

    @property
    def formulas(self) -> list[str]:
        """The full form of each output, with its scaling, fill and bounds."""
        return self._native.formulas()

    @property
    def steps(self) -> list[dict[str, Any]]:
        """The kind and settings of each step that made the recipe, and if it saw the target."""
        return json.loads(self._native.steps())

    def transform(self, X: Any, *, n_jobs: int | None = None) -> Any:
        """Compute the outputs, as the same kind of table as `X`. A lazy frame stays lazy.

        Columns match by name where both sides have names. Otherwise `X` has all the columns that
        the recipe was learnt on, or just its `inputs`, in order.
        """
        if lazy_kind(X):
            from ._lazy.transform import transform_lazily

            return transform_lazily(self, X)
        frame = as_frame(X)
        plan = self._named_after(frame.names)._plan
        return plan.apply(frame, plan.locate(frame.names, frame.width, frame.aliases), job(n_jobs))

    def then(self, following: "Recipe") -> Self:
        """The one recipe that does this and then `following`, computing only what survives."""
        if not isinstance(following, Recipe):
            kind = type(following).__name__
            raise TypeError(f"following must be a Recipe, such as a step's recipe_, got {kind}")
        return type(self)(self._native.then(following._native))

    def drop(self, outputs: str | Iterable[str]) -> Self:
        """The recipe without these outputs."""
        return type(self)(self._native.without(_listed(outputs)))

    def rename(self, names: Mapping[str, str]) -> Self:
        """The recipe with outputs renamed, from each key to its value."""
        return type(self)(self._native.renamed(list(names.items())))

    def rename_inputs(self, names: Mapping[str, str]) -> Self:
        """The recipe for a table whose columns have other names, from each key to its value."""
        return type(self)(self._native.with_inputs_renamed(list(names.items())))

    def with_columns(self, columns: str | Iterable[str]) -> Self:
        """The recipe that first passes these columns of the table through, such as a key."""
        return type(self)(self._native.also_keeping(_listed(columns)))

    def to_sql(self, table: str | Sequence[str], dialect: str = "duckdb") -> str:
        """A SELECT on `table` for "duckdb", "postgresql", "sqlite" or "spark".

        Dots separate the parts of a name, as in "lab.mixes"; a list gives the parts as they are.
        """
        parts = table.split(".") if isinstance(table, str) else list(table)
        return _core.to_sql(self._native, parts, dialect)

    def sql_names(self, dialect: str = "duckdb") -> list[str]:
        """The columns of `to_sql`: the `names`, changed only where the engine cannot take them."""
        return _core.sql_names(self._native, dialect)

    def to_sympy(self, *, full: bool = True) -> dict[str, Any]:
        """Each output's SymPy expression, by name; with its fill and bounds only if `full`."""
        from ._sympy import expressions

        return dict(zip(self.names, expressions(self._native, full), strict=True))

    def to_latex(self, *, full: bool = True) -> dict[str, str]:
        """Each output's LaTeX, by name; with its fill and bounds only if `full`."""
        return dict(zip(self.names, _core.to_latex(self._native, full), strict=True))

    def _named_after(self, names: list[str] | None) -> Self:
        """A recipe that was learnt on an array takes the names of the frame that it is given."""
        plan = self._plan
        if plan.is_named or names is None:
            return self
        if len(names) != len(plan.inputs):
            # Part of a frame, or more than one: only names such as x3 can tell which is which.
            return self.rename_inputs({}) if set(self.inputs) <= set(names) else self
        is_reordered = set(names) == set(plan.inputs)
        return self.rename_inputs(
            {} if is_reordered else dict(zip(plan.inputs, names, strict=True))
        )

    @cached_property
    def _plan(self) -> Plan:
        return Plan(self._native)

    def __len__(self) -> int:
        return len(self._native)

    def __eq__(self, other: object) -> bool:
        return self._native == other._native if isinstance(other, Recipe) else NotImplemented

    def __reduce__(self) -> tuple[Any, tuple[str]]:
        return type(self).from_json, (self.to_json(),)

    def __repr__(self) -> str:
        return f"<Recipe: {len(self._plan.needed)} columns in, {len(self)} out>"


def _listed(texts: str | Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)
