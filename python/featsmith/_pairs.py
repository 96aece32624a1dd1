"""Arithmetic on every pair of columns."""

from typing import Any, NamedTuple, Self

from . import _core
from ._base import RecipeTransformer
from ._job import settings
from ._recipe import Recipe
from ._report import PairsReport


class Source(NamedTuple):
    """Where an output column comes from."""

    operands: tuple[str, ...]
    operation: str | None


class ArithmeticFeatures(PairsReport, RecipeTransformer):
    """The input columns, then the sum, product, difference and ratio of each pair of them.

    >>> ArithmeticFeatures().fit([[1, 2], [3, 5], [8, 4]]).get_feature_names()
    ['x0', 'x1', 'x0 + x1', 'x0 * x1', 'x0 - x1', 'x0 / x1']

    Parameters
    ----------
    determine_numeric_features : bool, default=True
        Pair only the numeric columns with more than two distinct values, not all numeric ones.
        The other columns pass through.
    scale_data : bool, default=False
        Scale each operand so that its training range is 0 to 1. Input columns stay as they are.
    support_plus, support_times, support_minus, support_div : bool, default=True
        Make `a + b`, `a * b`, `a - b` and `a / b`.
    support_min, support_max : bool, default=False
        Make `min(a; b)` and `max(a; b)`.
    fill_value : float, default=0.0
        The value where an operation is undefined or overflows.
    support_reverse_div : bool, default=False
        Make `b / a`, which follows `a / b`.
    n_jobs : int, default=None
        The number of threads; None is every core.

    Attributes
    ----------
    recipe_ : Recipe
        The formulas.
    n_features_in_, feature_names_in_
        The columns seen in `fit`.
    """

    def __init__(
        self,
        determine_numeric_features: bool = True,
        scale_data: bool = False,
        support_plus: bool = True,
        support_times: bool = True,
        support_minus: bool = True,
        support_div: bool = True,
        support_min: bool = False,
        support_max: bool = False,
        fill_value: float = 0.0,
        *,
        support_reverse_div: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.determine_numeric_features = determine_numeric_features
        self.scale_data = scale_data
        self.support_plus = support_plus
        self.support_times = support_times
        self.support_minus = support_minus
        self.support_div = support_div
        self.support_min = support_min
        self.support_max = support_max
        self.fill_value = fill_value
        self.support_reverse_div = support_reverse_div
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose the columns to pair, and note their ranges if they are scaled. `y` is ignored."""
        operators = ("plus", "times", "minus", "div", "reverse_div", "min", "max")
        chosen = {name: getattr(self, f"support_{name}") for name in operators}
        for name, value in chosen.items():
            if value not in (True, False):
                raise ValueError(f"support_{name} must be True or False, got {value!r}")
        options = settings(
            determine_numeric_features=self.determine_numeric_features,
            scale_data=self.scale_data,
            operators=[name for name in operators if chosen[name]],
            fill_value=self.fill_value,
        )
        table = self._read(X).table(categories=False)
        self.recipe_ = Recipe(_core.fit_pairs(table, options, self._job()))
        return self

    def get_feature_names(self) -> list[str]:
        """The name of each output column."""
        return self._fitted_recipe().names

    def get_feature_sources(self) -> list[Source]:
        """Each output's operands, left to right, and its operation.

        That is "plus", "times", "minus", "div", "min" or "max"; None for an input column.
        """
        recipe = self._fitted_recipe()
        names = recipe._plan.inputs
        pairs = _core.pair_sources(recipe._native)
        inputs = [Source((name,), None) for name in names]
        return inputs + [Source((names[a], names[b]), operation) for operation, a, b in pairs]
