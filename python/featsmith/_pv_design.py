"""The response and the segments of Procrustes cross-validation, from what users pass."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._frames import Frame, as_frame
from ._supervision import group_codes, supervision, vector


def response(frame: Frame, y: Any, task: str) -> tuple[Any, str | None]:
    """The native response, and the task that it stands for."""
    if y is None:
        return None, None
    shape = getattr(y, "shape", None) or np.asarray(y).shape
    if len(shape) != 2 or shape[1] == 1:
        target = supervision(frame, y, task=task)
        return target, target.task
    if task not in ("auto", "regression"):
        raise ValueError(f"several targets must be quantities, and task is {task!r}")
    return list(as_frame(y).to_numpy().astype(np.float64).T), "regression"


def segments(cv: Any, frame: Frame, y: Any, groups: Any) -> tuple[str, int] | NDArray[np.uint32]:
    """A kind of segments with their number, or each row's segment."""
    match cv:
        case str("loo"):
            return "loo", 0
        case int() | np.integer():
            return "random", _count(cv)
        case (str(kind), int() | np.integer() as count):
            return kind, _count(count)
        case str() | bytes():
            pass
        case _ if hasattr(cv, "split"):
            groups = None if groups is None else vector(groups, "groups")
            return _partition(cv.split(frame.native, y, groups), frame.rows)
        case _ if hasattr(cv, "__array__"):
            return _labels(cv, frame.rows)
        case Iterable():
            items = list(cv)
            are_splits = not items or isinstance(items[0], tuple | list)
            return _partition(items, frame.rows) if are_splits else _labels(items, frame.rows)
    raise ValueError(
        "cv must be 'loo', a number of random segments, ('venetian', k), a label per row or a "
        f"splitter, got {cv!r}"
    )


def _count(count: Any) -> int:
    if count < 2:
        raise ValueError(f"cv must be at least 2 segments, got {count!r}")
    return min(int(count), 2**32)


def _labels(cv: Any, rows: int) -> NDArray[np.uint32]:
    labels = vector(cv, "cv", rows)
    try:
        group_codes(labels, rows)
        return np.unique(labels, return_inverse=True)[1].astype(np.uint32)
    except (TypeError, ValueError) as cause:
        raise ValueError(f"cv must hold one kind of label for every row: {cause}") from None


def _partition(splits: Iterable[Any], rows: int) -> NDArray[np.uint32]:
    """Each row's segment, from splits that each hold out some rows and train on all others."""
    rule = "cv must hold out every row exactly once and train on all the others, as KFold does"
    labels, times = np.zeros(rows, dtype=np.uint32), np.zeros(rows, dtype=np.intp)
    positions = np.arange(rows)
    for number, (train, test) in enumerate(splits):
        try:
            train, test = positions[train], positions[test]
        except IndexError as cause:
            raise ValueError(f"cv must be splits of {rows} rows: {cause}") from None
        if (np.bincount(np.concatenate([train, test]), minlength=rows) != 1).any():
            raise ValueError(f"{rule}; split {number} does not")
        labels[test] = number
        times[test] += 1
    if (times != 1).any():
        row = np.argmax(times != 1)
        raise ValueError(f"{rule}; row index {row} is held out {times[row]} times")
    return labels
