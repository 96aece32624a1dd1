"""What all kinds of input have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Labels: TypeAlias = tuple[NDArray[np.int64], list[str]]
"""Each row's position among the levels, or -1 if it is missing; and the levels."""
Block: TypeAlias = tuple[Sequence[int] | None, Floats | Labels]
"""Columns with their positions; without positions they are the whole table."""
NativeTable: TypeAlias = tuple[int, int, list[str] | None, list[Block]]
"""Rows, width, names and blocks. A column that is in no block only passes through."""

FLOATS = (np.dtype(np.float64), np.dtype(np.float32))


class Names(list[str]):
    """The names of a recipe's outputs, with room for their form in pandas."""

    as_index: Any = None


class Frame(ABC):
    """A table of the user's. `native` is the object itself."""

    native: Any
    rows: int
    width: int
    names: list[str] | None = None
    aliases: Sequence[str] = ()
    """Other names that the columns may have had, in a frame with more or fewer of them."""
    has_text_names: bool = False
    """Whether the names were all strings to begin with, which is what scikit-learn calls names."""

    def table(self, categories: bool = True) -> NativeTable:
        """The table for a native `fit`. Without `categories`, text columns only pass through."""
        return self.rows, self.width, self.names, self.blocks(categories)

    def numeric_table(self) -> NativeTable:
        """The table with booleans as 0 and 1. Text columns only pass through."""
        blocks = self.blocks(categories=False)
        if booleans := self.booleans():
            blocks += [([j], it) for j, it in zip(booleans, self.numbers(booleans), strict=True)]
        return self.rows, self.width, self.names, blocks

    @abstractmethod
    def blocks(self, categories: bool) -> list[Block]:
        """The numeric columns, and the categorical ones if they are wanted."""

    @abstractmethod
    def booleans(self) -> list[int]:
        """The positions of the boolean columns that `blocks` does not give as numbers."""

    @abstractmethod
    def numbers(self, columns: Sequence[int]) -> list[Floats]:
        """These columns as arrays of one or more columns each. Booleans count as 0 and 1."""

    @abstractmethod
    def column(self, column: int) -> Floats | Labels | None:
        """One column as what it holds: numbers, labels or neither."""

    @abstractmethod
    def take(self, columns: Sequence[int], names: list[str] | None = None) -> Any:
        """These columns, untouched, as the user's kind of table; renamed if `names` are given."""

    @abstractmethod
    def extend(
        self, columns: Sequence[int], computed: Floats, names: list[str], missing: bool
    ) -> Any:
        """These columns and then `computed`, which holds NaN if `missing`, under `names`."""

    def to_numpy(self) -> Floats:
        """All columns as one float matrix; an error names the first that holds no numbers."""
        parts = self.numbers(range(self.width))
        return parts[0] if len(parts) == 1 and parts[0].ndim == 2 else np.column_stack(parts)

    def name(self, column: int) -> str:
        """The name that the native module knows a column by."""
        return f"x{column}" if self.names is None else self.names[column]

    def column_names(self, columns: Any, setting: str) -> list[str]:
        """The names of the columns that a setting gives by name or position, one or several."""
        if columns is None:
            return []
        if isinstance(columns, str) or not isinstance(columns, Iterable):
            columns = [columns]
        return [self._column_name(column, setting) for column in columns]

    def _column_name(self, column: object, setting: str) -> str:
        if isinstance(column, str):
            return column
        is_position = isinstance(column, int | np.integer) and not isinstance(column, bool)
        if is_position and -self.width <= (position := int(column)) < self.width:  # type: ignore[call-overload]
            return self.name(position % self.width)
        raise ValueError(
            f"{setting} must hold column names or positions below {self.width}, got {column!r}"
        )

    def not_numeric(self, column: int, kind: object) -> ValueError:
        """The error for a column that a formula cannot read."""
        return ValueError(f"column '{self.name(column)}' must hold numbers, got {kind}")


def floats(values: NDArray[Any]) -> Floats:
    """`values` as the native module reads them, copied only if they are not so already."""
    flags = values.flags
    if values.dtype in FLOATS and flags.forc and flags.aligned:
        return values
    single = values.dtype.kind == "f" and values.dtype.itemsize == 4
    return np.array(values, dtype=np.float32 if single else np.float64, order="K")
