"""The correlation filter."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

from sklearn.utils.metaestimators import available_if

from . import _core
from ._base import RecipeSelector
from ._correlations import CorrelationQueries, Outline, own_matrix
from ._frames import Frame
from ._job import settings
from ._moments import Moments, native_target
from ._recipe import Recipe
from ._report import FilterReport
from ._supervision import check_task


class Reason(NamedTuple):
    """Why a column was dropped."""

    partner: str
    r: float


def _has_moments(estimator: "CorrelationFilter") -> bool:
    if estimator.method != "pearson":
        raise AttributeError("only method='pearson' can fit in parts: ranks need all rows at once")
    return True


class CorrelationFilter(CorrelationQueries, FilterReport, RecipeSelector):
    """Drop columns until no two are correlated. Constant and text columns pass through.

    >>> X = [[0, 32, 3], [10, 50, 0], [25, 77, 4], [15, 59, 1]]
    >>> CorrelationFilter().fit(X).dropped_
    {'x1': Reason(partner='x0', r=1.0)}

    Parameters
    ----------
    threshold : float, default=0.9
        A pair is correlated when its |r| is strictly above this.
    method : {"pearson", "spearman", "kendall"} or callable, default="pearson"
        Each pair is measured on the rows where both are present. A function gets the numeric
        columns, as the kind of table that `X` is, and returns their correlation matrix.
    strategy : {"iterative", "cluster", "step_corr"}, default="iterative"
        Drop one member of the most correlated pair and repeat; keep one column of each cluster;
        or follow R's `recipes::step_corr`, which may drop both members of a pair.
    keep : {"least_redundant", "target", "most_complete", "most_variable"}
        Which of two correlated columns stays. The default is the one with the lower mean |r| to
        the others; "target" is the one closer to `y`.
    protect : list of str or int, default=None
        Columns that are never dropped.
    linkage : {"complete", "average", "single"}, default="complete"
        How clusters are formed.
    min_overlap : int, default=None
        The fewest shared rows that define a correlation. None is half the rows, from 3 to 10.
    task : {"auto", "classification", "regression"}, default="auto"
        How `keep="target"` reads `y`.
    n_jobs : int, default=None
        The number of threads; None is every core.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    dropped_ : dict of str to (partner, r)
        Each dropped column, with the kept column that it is most correlated with. Where
        "step_corr" kept none above the threshold, the partner is a dropped one.
    recipe_ : Recipe
        The kept columns.
    n_features_in_, feature_names_in_
        The columns seen in `fit`.
    """

    dropped_: dict[str, Reason]

    def __init__(
        self,
        threshold: float = 0.9,
        method: str | Callable[[Any], Any] = "pearson",
        strategy: str = "iterative",
        *,
        keep: str = "least_redundant",
        protect: Any = None,
        linkage: str = "complete",
        min_overlap: int | None = None,
        task: str = "auto",
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.threshold = threshold
        self.method = method
        self.strategy = strategy
        self.keep = keep
        self.protect = protect
        self.linkage = linkage
        self.min_overlap = min_overlap
        self.task = task
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose the columns to keep. Only `keep="target"` looks at `y`."""
        frame = self._read(X)
        options, data = self._settings(frame), self._data(frame, self._needed(y))
        recipe, dropped, memory = _core.fit_filter(data, options, self._job())
        return self._fitted(recipe, dropped, memory, options)

    @available_if(_has_moments)
    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Add rows. The result is that of one `fit` on all the rows seen since the last `fit`."""
        if not self.__sklearn_is_fitted__():
            frame = self._read(X)
            return self._fit_native(self._moments(frame, y), frame)
        if not isinstance(self._memory, _core.Moments):
            raise ValueError(
                f"fit keeps moments only for Pearson on up to {_core.MAX_STORED_COLUMNS:,} numeric "
                "columns; call partial_fit on a new filter, from the first batch on"
            )
        frame = self._read_again(X)
        return self._fit_native(self._memory.merge(self._moments(frame, y), self._job()), frame)

    @available_if(_has_moments)
    def fit_moments(self, moments: Moments) -> Self:
        """Fit as on the rows that `moments` summarise."""
        frame = Outline(moments.rows, moments.width, moments.names, moments.has_text_names)
        return self._fit_native(moments.native, self._read(frame))

    def _settings(self, frame: Frame) -> str:
        check_task(self.task)
        return settings(
            threshold=self.threshold,
            method="custom" if callable(self.method) else self.method,
            strategy=self.strategy,
            keep=self.keep,
            protect=frame.column_names(self.protect, "protect"),
            linkage=self.linkage,
            min_overlap=self.min_overlap,
        )

    def _needed(self, y: Any) -> Any:
        if self.keep == "target" and y is None:
            raise ValueError("keep='target' requires y to be passed, but the target y is None")
        return y if self.keep == "target" else None

    def _data(self, frame: Frame, y: Any) -> tuple[Any, ...]:
        table = frame.numeric_table()
        matrix = own_matrix(self.method, frame, table) if callable(self.method) else None
        return table, native_target(frame, y, self.task), matrix

    def _moments(self, frame: Frame, y: Any) -> Any:
        return _core.Moments.of(self._data(frame, self._needed(y)), self._job())

    def _fit_native(self, moments: Any, frame: Frame) -> Self:
        options = self._settings(frame)
        recipe, dropped = _core.fit_filter_moments(moments, options, self._job())
        return self._fitted(recipe, dropped, moments, options)

    def _fitted(self, recipe: Any, dropped: list[Any], memory: Any, options: str) -> Self:
        name = self._name
        self.dropped_ = {name(column): Reason(name(partner), r) for column, partner, r in dropped}
        self.recipe_, self._memory, self._options = Recipe(recipe), memory, options
        return self

    def _name(self, column: int) -> str:
        return f"x{column}" if self._names_in is None else self._names_in[column]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.keep == "target"
        return tags
