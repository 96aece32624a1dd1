"""pandas data frames."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .base import Block, Floats, Frame, Labels, Names, floats
from .values import holds_booleans, object_column, object_numbers

# From this many rows, visiting each column costs less than copying them all into one matrix.
TALL = 8192
# Up to this many cells, copying them costs less than `concat` does.
SMALL = 200_000


class PandasFrame(Frame):
    """Labels that are not strings are known by their text, and 0, 1, … as x0, x1, …"""

    def __init__(self, X: pd.DataFrame) -> None:
        self.native: pd.DataFrame = X
        self.rows, self.width = X.shape
        labels: list[Any] = X.columns.tolist()
        self.has_text_names = set(map(type, labels)) == {str}
        if self.has_text_names:
            self.names = labels
        else:
            are_positions = set(labels) == set(range(self.width))
            self.names = [f"x{label}" if are_positions else str(label) for label in labels]
            self.aliases = [str(label) if are_positions else f"x{label}" for label in labels]

    @cached_property
    def _dtypes(self) -> Any:
        return self.native.dtypes.to_numpy()

    def blocks(self, categories: bool) -> list[Block]:
        dtypes = self._dtypes
        kinds = set(dtypes)
        numeric_kinds = set(filter(_is_numeric, kinds))
        numeric: Sequence[int] = range(self.width)
        others: list[int] = []
        if kinds != numeric_kinds:
            numeric = [j for j, dtype in enumerate(dtypes) if dtype in numeric_kinds]
            others = [j for j, dtype in enumerate(dtypes) if dtype not in numeric_kinds]
        parts = self._floats(numeric, numeric_kinds)
        blocks: list[Block]
        if len(parts) == 1:
            blocks = [(numeric if others else None, parts[0])]
        else:
            blocks = [([j], part) for j, part in zip(numeric, parts, strict=True)]
        for j in others:
            if (column := series_column(self._series(j), categories)) is not None:
                blocks.append(([j], column))
        return blocks

    def booleans(self) -> list[int]:
        return [
            j
            for j, dtype in enumerate(self._dtypes)
            if dtype.kind == "b"
            or (dtype.type is np.object_ and holds_booleans(self._series(j).to_numpy()))
        ]

    def numbers(self, columns: Sequence[int]) -> list[Floats]:
        kinds = set(self._dtypes[columns])
        if all(map(_is_numeric, kinds)):
            return self._floats(columns, kinds)
        return [self._coerced(j) for j in columns]

    def _floats(self, columns: Sequence[int], kinds: set[Any]) -> list[Floats]:
        if not columns:
            return []
        whole = self._is_whole(columns)
        is_tall = self.rows >= max(TALL, 8 * len(columns))
        if is_tall and (not whole or _series_floats_view(self._series(columns[0]))):
            return [_floats(series, {series.dtype}) for series in map(self._series, columns)]
        return [_floats(self.native if whole else self.native.take(list(columns), axis=1), kinds)]

    def _is_whole(self, columns: Sequence[int]) -> bool:
        return len(columns) == self.width and _ascend(columns)

    def _coerced(self, column: int) -> Floats:
        series = self._series(column)
        if _is_numeric(series.dtype) or series.dtype.kind == "b":
            return _floats(series, {series.dtype})
        numbers = object_numbers(series.to_numpy(dtype=object), booleans=True)
        if numbers is None:
            raise self.not_numeric(column, series.dtype)
        return numbers

    def _series(self, column: int) -> "pd.Series[Any]":
        # By label is twice as fast as by position, but the label may be repeated.
        if self.has_text_names and self.native.columns.is_unique:
            return self.native[self.name(column)]
        return self.native.iloc[:, column]

    def _column_name(self, column: object, setting: str) -> str:
        # As in `X[850]`, a label goes before a position.
        if not self.has_text_names and column in self.native.columns:
            column = self.native.columns.get_loc(column)
        return super()._column_name(column, setting)

    def column(self, column: int) -> Floats | Labels | None:
        return series_column(self._series(column))

    def take(self, columns: Sequence[int], names: list[str] | None = None) -> Any:
        whole = self._is_whole(columns)
        taken = self.native.copy(deep=False) if whole else self.native.take(list(columns), axis=1)
        return taken if names is None else taken.set_axis(_labels(names), axis=1)

    def extend(
        self, columns: Sequence[int], computed: Floats, names: list[str], missing: bool
    ) -> Any:
        index, labels = self.native.index, _labels(names)
        if not columns:
            return pd.DataFrame(computed, index, labels, copy=False)
        if (
            self.rows * len(names) <= SMALL
            and self._is_matrix_of(computed.dtype)
            and self._is_whole(columns)
        ):
            joined = np.concatenate([self.native.to_numpy().T, computed.T]).T
            return pd.DataFrame(joined, index, labels, copy=False)
        parts = self.take(columns), pd.DataFrame(computed, index, copy=False)
        frame = pd.concat(parts, axis=1, ignore_index=True)
        frame.columns = labels
        return frame

    def _is_matrix_of(self, dtype: Any) -> bool:
        return type(self.native) is pd.DataFrame and set(self._dtypes) == {dtype}


def _labels(names: list[str]) -> "pd.Index[str]":
    """A recipe's own names become an index only once, which is much of a small table's time."""
    if not isinstance(names, Names):
        return pd.Index(names)
    if names.as_index is None:
        names.as_index = pd.Index(names)
    return names.as_index.view()


def series_column(series: "pd.Series[Any]", categories: bool = True) -> Floats | Labels | None:
    """A series as numbers or labels; None if it holds neither, or labels that are not wanted."""
    dtype = series.dtype
    if _is_numeric(dtype):
        return _floats(series, {dtype})
    if dtype == np.dtype(object):
        return object_column(series.to_numpy(), categories)
    if dtype.kind == "c":
        raise ValueError(f"Complex data not supported, got it in column '{series.name}'")
    if isinstance(dtype, pd.ArrowDtype) and pd.api.types.is_numeric_dtype(dtype):
        return object_column(series.to_numpy(dtype=object), categories)
    is_label = dtype.kind == "b" or dtype.type is str or isinstance(dtype, pd.CategoricalDtype)
    if not (categories and is_label):
        return None
    codes, levels = pd.factorize(series)
    return codes.astype(np.int64, copy=False), [str(level) for level in levels.tolist()]


def _is_numeric(dtype: Any) -> bool:
    return dtype.kind in "fiu"


def _ascend(columns: Sequence[int]) -> bool:
    return isinstance(columns, range) or list(columns) == list(range(len(columns)))


def _series_floats_view(series: "pd.Series[Any]") -> bool:
    """Whether the column lies in one piece, which it does not in a frame over a C-ordered array."""
    return not isinstance(series.dtype, np.dtype) or series.to_numpy().flags.c_contiguous


def _floats(data: Any, kinds: set[Any]) -> Floats:
    single = all(getattr(kind, "numpy_dtype", kind) == np.float32 for kind in kinds)
    dtype = np.float32 if single else np.float64
    if all(isinstance(kind, np.dtype) for kind in kinds):
        return floats(data.to_numpy(dtype=dtype))
    return floats(data.to_numpy(dtype=dtype, na_value=np.nan))
