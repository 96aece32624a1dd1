"""PyArrow tables, and other frames that narwhals knows."""

from collections.abc import Sequence
from typing import Any

import narwhals as nw
import numpy as np

from .._core import ArrowColumns
from .base import Block, Floats, Frame, Labels, floats


def columnar_frame(X: Any) -> Frame | None:
    """`X` as a frame, if narwhals knows it."""
    frame = nw.from_native(X, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise TypeError(f"this step needs its rows in memory; collect the {type(X).__name__} first")
    return ColumnarFrame(frame) if isinstance(frame, nw.DataFrame) else None


class ColumnarFrame(Frame):
    """Nulls are read as missing values, and missing results are written as nulls."""

    names: list[str]
    has_text_names = True

    def __init__(self, frame: nw.DataFrame[Any]) -> None:
        self._frame = frame
        self.native = frame.to_native()
        self.rows, self.width = frame.shape
        self.names = frame.columns

    def blocks(self, categories: bool) -> list[Block]:
        columns = (series_column(series, categories) for series in self._frame.iter_columns())
        return [([j], column) for j, column in enumerate(columns) if column is not None]

    def booleans(self) -> list[int]:
        return [j for j, dtype in enumerate(self._frame.schema.values()) if dtype == nw.Boolean]

    def numbers(self, columns: Sequence[int]) -> list[Floats]:
        return [series_numbers(self._frame.get_column(self.names[j]), self, j) for j in columns]

    def column(self, column: int) -> Floats | Labels | None:
        return series_column(self._frame.get_column(self.names[column]))

    def take(self, columns: Sequence[int], names: list[str] | None = None) -> Any:
        kept = [self.names[j] for j in columns]
        if names is None or names == kept:
            return self._frame[:, list(columns)].to_native()
        series = map(self._frame.get_column, kept)
        named = dict(zip(names, series, strict=True))
        return nw.from_dict(named, backend=self._frame.implementation).to_native()

    def extend(
        self, columns: Sequence[int], computed: Floats, names: list[str], missing: bool
    ) -> Any:
        import pyarrow as pa

        batch = pa.record_batch(ArrowColumns(computed, names[len(columns) :], missing))
        frame = nw.from_arrow(pa.Table.from_batches([batch]), backend=self._frame.implementation)
        if columns:
            kept = nw.from_native(self.take(columns, names[: len(columns)]))
            frame = nw.concat([kept, frame], how="horizontal")
        return frame.to_native()


def series_numbers(series: nw.Series[Any], frame: Frame, column: int) -> Floats:
    """A column of `frame` as numbers. Booleans count as 0 and 1."""
    dtype = series.dtype
    if not (dtype.is_numeric() or dtype == nw.Boolean or series.null_count() == len(series)):
        raise frame.not_numeric(column, dtype)
    return _floats(series, dtype)


def series_column(series: nw.Series[Any], categories: bool = True) -> Floats | Labels | None:
    """A series as numbers or labels; None if it holds neither, or labels that are not wanted."""
    dtype = series.dtype
    if dtype.is_numeric():
        return _floats(series, dtype)
    if dtype == nw.Unknown and series.null_count() == len(series):
        return np.full(len(series), np.nan)
    if not (categories and dtype in (nw.String, nw.Categorical, nw.Enum, nw.Boolean)):
        return None
    series = series if dtype == nw.Boolean else series.cast(nw.String)
    levels = series.drop_nulls().unique(maintain_order=True).to_list()
    if not levels:
        return np.full(len(series), -1, dtype=np.int64), []
    codes = series.replace_strict(levels, range(len(levels)), return_dtype=nw.Int64).fill_null(-1)
    return np.ascontiguousarray(codes.to_numpy()), [str(level) for level in levels]


def _floats(series: nw.Series[Any], dtype: nw.dtypes.DType) -> Floats:
    # An integer past 2^53 rounds in NumPy, where Arrow would refuse to cast it.
    is_plain = dtype.is_float() or dtype.is_integer()
    values = (series if is_plain else series.cast(nw.Float64)).to_numpy()
    return floats(values if dtype == nw.Float32 else values.astype(np.float64, copy=False))
