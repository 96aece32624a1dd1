"""The user's array or data frame, seen as columns that the native module can read in place."""

import sys
from typing import Any

import numpy as np

from .array import ArrayFrame
from .base import Frame, NativeTable

__all__ = ["ArrayFrame", "Frame", "NativeTable", "as_frame"]


def as_frame(X: Any) -> Frame:
    """Wrap a NumPy array, a nested list, or a pandas, Polars or PyArrow frame."""
    if type(X) is np.ndarray:
        return ArrayFrame(X)
    if isinstance(X, Frame):
        return X
    if (pandas := sys.modules.get("pandas")) and isinstance(X, pandas.DataFrame):
        from .pandas import PandasFrame

        return PandasFrame(X)
    if (polars := sys.modules.get("polars")) and isinstance(X, polars.DataFrame):
        from .polars import PolarsFrame

        return PolarsFrame(X)
    from .columnar import columnar_frame

    return columnar_frame(X) or ArrayFrame(X)
