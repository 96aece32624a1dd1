"""Recipes: what every column-changing step learns."""

import json
import os
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from . import _core
from ._apply import Plan
from ._frames import as_frame
from ._job import job


class Recipe:
    """An ordered list of named formulas over input columns.

    Every fitted transformer has one in `recipe_`. It needs no training data, and transforms one
    row as it would a million.
    """

    def __init__(self, native: Any) -> None:
        self._native = native

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Read the document that `to_json` wrote."""
        return cls(_core.Recipe.from_json(text))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a saved recipe."""
        return cls.from_json(Path(path).read_text(encoding="utf-8"))

    def to_json(self) -> str:
        """The recipe as a versioned JSON document."""
        return self._native.to_json()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the recipe as JSON."""
        Path(path).write_text(self.to_json(), encoding="utf-8")

    @property
    def inputs(self) -> list[str]:
        """The columns that the recipe reads or passes through."""
        names = self._native.inputs()
        return [names[j] for j in self._native.needed()]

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
        """Compute the outputs, as the same kind of table as `X`."""
        frame = as_frame(X)
        return self._plan.apply(frame, self._plan.locate(frame), job(n_jobs))

    def then(self, following: "Recipe") -> Self:
        """The one recipe that does this and then `following`, computing only what survives."""
        return type(self)(self._native.then(following._native))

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
        return f"<Recipe: {len(self._native.needed())} columns in, {len(self)} out>"
