"""Polars frames, with as few calls for each column as Polars allows."""

from collections.abc import Sequence
from typing import Any

import narwhals as nw
import polars as pl

from .._core import ArrowColumns
from .base import Block, Floats, Frame, Labels, floats
from .columnar import series_column, series_numbers

# From this many rows, visiting each column costs less than copying them all into one matrix.
TALL = 4096


class PolarsFrame(Frame):
    """Nulls are read as missing values, and missing results are written as nulls."""

    names: list[str]
    has_text_names = True

    def __init__(self, frame: pl.DataFrame) -> None:
        self.native: pl.DataFrame = frame
        self.rows, self.width = frame.shape
        self.names = frame.columns

    def blocks(self, categories: bool) -> list[Block]:
        if self.rows < TALL and (matrix := _matrix(self.native)) is not None:
            return [(None, matrix)]
        columns = (_column(series, categories) for series in self.native.get_columns())
        return [([j], column) for j, column in enumerate(columns) if column is not None]

    def booleans(self) -> list[int]:
        return [j for j, dtype in enumerate(self.native.dtypes) if type(dtype) is pl.Boolean]

    def numbers(self, columns: Sequence[int]) -> list[Floats]:
        if self.rows < TALL and (matrix := _matrix(self.take(columns))) is not None:
            return [matrix]
        return [self._numbers(j) for j in columns]

    def _numbers(self, column: int) -> Floats:
        series = self.native.to_series(column)
        if series.dtype.is_float():
            return floats(series.to_numpy())
        return series_numbers(nw.from_native(series, series_only=True), self, column)

    def column(self, column: int) -> Floats | Labels | None:
        return _column(self.native.to_series(column), categories=True)

    def take(self, columns: Sequence[int], names: list[str] | None = None) -> Any:
        if list(columns) == list(range(self.width)):
            taken = self.native.clone()
        else:
            taken = self.native[:, list(columns)]
        if names is not None and names != taken.columns:
            series = map(self.native.to_series, columns)
            return pl.DataFrame([it.alias(name) for it, name in zip(series, names, strict=True)])
        return taken

    def extend(
        self, columns: Sequence[int], computed: Floats, names: list[str], missing: bool
    ) -> Any:
        frame = pl.DataFrame(ArrowColumns(computed, names[len(columns) :], missing))
        if not columns:
            return frame
        return pl.concat([self.take(columns, names[: len(columns)]), frame], how="horizontal")


def _matrix(frame: pl.DataFrame) -> Floats | None:
    """The columns of a frame of floats, gathered without a Python loop."""
    is_plain = set(map(type, frame.dtypes)) in ({pl.Float64}, {pl.Float32})
    return floats(frame.to_numpy()) if is_plain else None


def _column(series: pl.Series, categories: bool) -> Floats | Labels | None:
    if series.dtype.is_float():
        return floats(series.to_numpy())
    return series_column(nw.from_native(series, series_only=True), categories)
