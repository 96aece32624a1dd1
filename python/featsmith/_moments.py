"""Pearson moments that merge, for fitting the correlation filter on data that comes in parts."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from . import _core
from ._frames import Frame, as_frame
from ._job import job
from ._supervision import target_column


@dataclass(frozen=True)
class Moments:
    """All that the Pearson filter needs of some rows. It pickles, and does not grow with them.

    >>> parts = [[1, 2.1], [2, 3.9]], [[3, 6.0], [4, 8.2]]
    >>> Moments.of(parts[0]).merge(Moments.of(parts[1])).rows
    4
    """

    native: Any = field(repr=False)
    width: int
    names: list[str] | None = field(repr=False)
    has_text_names: bool = field(repr=False)

    @classmethod
    def of(cls, X: Any, y: Any = None, *, task: str = "auto", n_jobs: int | None = None) -> Self:
        """The moments of the numeric columns of `X`. Only `keep="target"` needs `y`."""
        frame = as_frame(X)
        data = frame.numeric_table(), native_target(frame, y, task), None
        return cls(
            _core.Moments.of(data, job(n_jobs)), frame.width, frame.names, frame.has_text_names
        )

    @property
    def rows(self) -> int:
        """The number of rows summarised."""
        return self.native.rows()

    def merge(self, other: Self, *, n_jobs: int | None = None) -> Self:
        """The moments of the rows of both, which must have the same columns."""
        merged = self.native.merge(other.native, job(n_jobs))
        return replace(self if self.rows else other, native=merged)


def native_target(frame: Frame, y: Any, task: str) -> tuple[Any, str] | None:
    """The target of the rows of `frame`, as the filter's native functions take it."""
    return None if y is None else (target_column(y, task, frame.rows), task)
