"""Reading one column of arbitrary Python objects."""

import sys
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .base import Floats, Labels


def missing_types() -> set[type]:
    pandas = sys.modules.get("pandas")
    return {type(None), type(pandas.NA), type(pandas.NaT)} if pandas else {type(None)}


def object_numbers(values: NDArray[Any], booleans: bool = False) -> Floats | None:
    """The values as floats, if each is a number or missing (or, if allowed, a boolean)."""
    missing = missing_types()
    types = set(map(type, values))
    if not booleans and types & {bool, np.bool_}:
        return None
    if not all(issubclass(kind, Real | Decimal | np.bool_) for kind in types - missing):
        return None
    if types & missing:
        return np.array([np.nan if type(it) in missing else it for it in values], dtype=np.float64)
    return values.astype(np.float64)


def holds_booleans(values: NDArray[Any]) -> bool:
    """Whether some values are true or false, and the others missing."""
    missing, found = missing_types(), False
    for it in values:
        if isinstance(it, bool | np.bool_):
            found = True
        elif not (type(it) in missing or (isinstance(it, float | np.floating) and it != it)):
            return False
    return found


def object_labels(values: NDArray[Any]) -> Labels:
    """The values as categories, by their text, in order of first appearance."""
    missing = missing_types()
    levels: dict[str, int] = {}
    codes = [
        -1
        if type(it) in missing or (isinstance(it, float | np.floating) and it != it)
        else levels.setdefault(str(it), len(levels))
        for it in values.tolist()
    ]
    return np.array(codes, dtype=np.int64), list(levels)


def object_column(values: NDArray[Any], categories: bool) -> Floats | Labels | None:
    """Numbers if that is what the values are, else labels if wanted."""
    numbers = object_numbers(values)
    return object_labels(values) if numbers is None and categories else numbers
