"""The columns at one point of a pipeline, as formulas over its inputs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._frames.values import missing_types


class ImputedLabel(NamedTuple):
    """A label that replaces missing ones. Formulas make no text, so it waits for an encoder."""

    missing: str
    """The condition that a missing label meets."""
    label: Any


@dataclass(frozen=True)
class Columns:
    """A recipe, and the labels that are still to be imputed in some of its outputs."""

    recipe: _core.Recipe
    imputed: dict[int, ImputedLabel] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.recipe)

    def then(self, following: _core.Recipe) -> "Columns":
        """These columns through a recipe, which takes them in order."""
        if self.imputed.keys() & following.numeric_inputs():
            raise unencoded_labels()
        moves = zip(*following.passed_through(), strict=True)
        imputed = {output: self.imputed[j] for output, j in moves if j in self.imputed}
        return Columns(self.recipe.then_by_position(following), imputed)

    def compute(
        self, texts: Sequence[str], step: Any = None, saw_target: bool = False
    ) -> "Columns":
        """Formulas over these columns, which they call x0, x1, …, as the work of `step`."""
        names = [f"x{j}" for j in range(len(self))]
        recipe = _core.Recipe.from_formulas([(None, text) for text in texts], names)
        return self.then(recipe.as_step(None if step is None else type(step).__name__, saw_target))

    def beside(self, others: Sequence["Columns"]) -> "Columns":
        """These columns, and then the others."""
        imputed, width = dict(self.imputed), len(self)
        for other in others:
            imputed |= {width + j: label for j, label in other.imputed.items()}
            width += len(other)
        return Columns(self.recipe.beside([other.recipe for other in others]), imputed)


def unencoded_labels() -> ValueError:
    return ValueError(
        "a recipe cannot absorb a SimpleImputer of labels unless a OneHotEncoder follows it"
    )


def number(value: Any) -> str:
    """A number in a formula."""
    return repr(float(value))


def is_label(value: Any) -> bool:
    return isinstance(value, str | bool | np.bool_)


def is_missing(value: Any) -> bool:
    return type(value) in missing_types() or bool(value != value)


def condition(value: Any, among_labels: bool) -> str:
    """The second argument of `is` that asks for `value`."""
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if is_missing(value):
        return "null" if among_labels else "nan"
    if not isinstance(value, int | float | np.number):
        raise ValueError(f"a recipe can test for numbers, text and booleans, got {value!r}")
    return number(value)


def total(terms: Sequence[str]) -> str:
    """The sum of the terms, in halves so that it does not nest deeply."""
    if len(terms) <= 3:
        return " + ".join(terms) or "0"
    half = len(terms) // 2
    return f"({total(terms[:half])}) + ({total(terms[half:])})"
