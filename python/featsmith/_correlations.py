"""What a fitted filter can say about the correlations, beyond which columns it drops."""

import json
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._frames import ArrayFrame, Frame, NativeTable
from ._job import settings


class Pair(NamedTuple):
    """Two columns and their correlation."""

    first: str
    second: str
    r: float


class Outline(ArrayFrame):
    """The shape and names of a table whose rows are gone."""

    def __init__(self, rows: int, width: int, names: list[str] | None, text_names: bool) -> None:
        super().__init__(np.empty((0, width)))
        self.rows, self.names, self.has_text_names = rows, names, text_names

    def _column_name(self, column: object, setting: str) -> str:
        # As in a pandas frame, a label that is a number goes before a position.
        is_label = not self.has_text_names and str(column) in (self.names or ())
        return str(column) if is_label else super()._column_name(column, setting)


class CorrelationQueries:
    """Gives `CorrelationFilter` its matrix, pairs, clusters and curve."""

    def correlation_matrix(
        self: Any, X: Any = None, *, columns: Any = None, clustered: bool = False
    ) -> tuple[list[str], NDArray[np.float64]]:
        """The names of the numeric columns, or of those chosen, and their matrix.

        `clustered` puts correlated columns together. Like the methods below, it describes the rows
        that were fitted on, or `X`, which must be given if there are over 1,000 numeric columns.
        """
        query = self._query(X)
        frame = Outline(0, self.n_features_in_, self._names_in, hasattr(self, "feature_names_in_"))
        chosen = None if columns is None else frame.column_names(columns, "columns")
        names, values = _core.correlation_matrix(query, chosen, clustered)
        return names, values.reshape(len(names), len(names))

    def top_pairs(self: Any, X: Any = None, *, n: int = 10) -> list[Pair]:
        """The `n` most correlated pairs, strongest first."""
        if not isinstance(n, int | np.integer) or n < 0:
            raise ValueError(f"n must be a whole number from 0, got {n!r}")
        pairs, name = _core.top_pairs(self._query(X), n), self._name
        return [Pair(name(first), name(second), r) for first, second, r in pairs]

    def clusters(self: Any, X: Any = None) -> list[list[str]]:
        """The clusters of numeric columns at the threshold, whatever the strategy."""
        return [list(map(self._name, it)) for it in _core.correlation_clusters(self._query(X))]

    def kept_by_threshold(
        self: Any, X: Any = None, y: Any = None, *, thresholds: Iterable[float] | None = None
    ) -> dict[float, int]:
        """The number of columns kept at each threshold: by default 0, 0.01, … 1."""
        grid = [it / 100 for it in range(101)] if thresholds is None else [*map(float, thresholds)]
        counts = _core.kept_by_threshold(self._query(X, y, chooses=True), grid)
        return dict(zip(grid, counts, strict=True))

    def _query(self: Any, X: Any, y: Any = None, chooses: bool = False) -> tuple[Any, ...]:
        """Where a summary finds its correlations. One that `chooses` columns needs `keep`."""
        self._fitted_recipe()
        options = self._options
        if not chooses:
            options = settings(**json.loads(options) | {"keep": "least_redundant"})
        if X is not None:
            data = self._data(self._read_again(X), self._needed(y) if chooses else None)
            return data, options, self._job()
        if self._memory is None:
            raise ValueError(
                f"the correlations of over {_core.MAX_STORED_COLUMNS:,} columns are not stored; "
                "pass X to compute them"
            )
        return self._memory, options, self._job()


def own_matrix(method: Callable[[Any], Any], frame: Frame, table: NativeTable) -> NDArray[Any]:
    """The matrix that the user's function gives for the numeric columns, flattened."""
    every = range(frame.width)
    numeric = sorted(j for positions, _ in table[3] for j in positions or every)
    if not numeric:
        return np.empty(0)
    columns = frame.take(numeric)
    if frame.booleans():
        values = np.column_stack(frame.numbers(numeric))
        columns = frame.extend([], values, [frame.name(j) for j in numeric], missing=True)
    elif isinstance(columns, np.ndarray) and columns.dtype == object:
        columns = ArrayFrame(columns).to_numpy()
    result = method(columns)
    matrix = np.atleast_2d(np.asarray(result, dtype=np.float64))
    if matrix.shape != (len(numeric),) * 2:
        raise ValueError(
            f"method must return a matrix of shape {(len(numeric),) * 2}, got {matrix.shape}"
        )
    given, returned = (list(getattr(it, "columns", ())) for it in (columns, result))
    if (
        frame.has_text_names
        and given != returned
        and set(map(str, returned)) == set(map(str, given))
    ):
        raise ValueError("method must return the columns in the order in which it got them")
    return matrix.ravel()
