"""NumPy arrays, and whatever converts to one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .base import Block, Floats, Frame, Labels, floats
from .values import holds_booleans, object_column, object_numbers


class ArrayFrame(Frame):
    """A matrix. In one of objects or text, each column is read for what it holds."""

    def __init__(self, X: Any) -> None:
        if not (type(X) is np.ndarray and X.ndim == 2 and X.dtype.kind in "fiubO"):
            X = _as_matrix(X)
        self.native: NDArray[Any] = X
        self.rows, self.width = X.shape
        self.is_numeric = X.dtype.kind in "fiub"

    def blocks(self, categories: bool) -> list[Block]:
        if self.is_numeric:
            return [(None, floats(self.native))]
        columns = (object_column(column, categories) for column in self.native.T)
        return [([j], column) for j, column in enumerate(columns) if column is not None]

    def booleans(self) -> list[int]:
        columns = () if self.is_numeric else self.native.T
        return [j for j, column in enumerate(columns) if holds_booleans(column)]

    def numbers(self, columns: Sequence[int]) -> list[Floats]:
        if self.is_numeric:
            whole = columns == range(self.width)
            return [floats(self.native if whole else self.native[:, columns])]
        return [self._numbers(j) for j in columns]

    def _numbers(self, column: int) -> Floats:
        numbers = object_numbers(self.native[:, column], booleans=True)
        if numbers is None:
            raise self.not_numeric(column, "text or other objects")
        return numbers

    def column(self, column: int) -> Floats | Labels | None:
        values = self.native[:, column]
        return floats(values) if self.is_numeric else object_column(values, categories=True)

    def take(self, columns: Sequence[int], names: list[str] | None = None) -> Any:
        if self.native.flags.c_contiguous:
            return self.native.take(columns, axis=1)
        return self.native[:, columns]

    def extend(
        self, columns: Sequence[int], computed: Floats, names: list[str], missing: bool
    ) -> Any:
        return np.hstack([self.take(columns), computed]) if columns else computed


def _as_matrix(X: Any) -> NDArray[Any]:
    from sklearn.utils import check_array

    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(X.dtype if X.dtype.kind in "fO" else np.float64), np.nan)
    options = {"ensure_all_finite": False, "ensure_min_samples": 0, "ensure_min_features": 0}
    matrix = check_array(X, dtype=None, input_name="X", **options)
    if matrix.dtype.kind in "US":
        # NumPy turns a list's numbers into text when there is text beside them.
        return np.array(X, dtype=object)
    if matrix.dtype.kind not in "fiubO":
        raise ValueError(f"X must hold numbers or labels, got {matrix.dtype}")
    return matrix
