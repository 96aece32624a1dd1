"""The target, weights, groups and splits, from what scikit-learn's users pass."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from . import _core
from ._base import TableEstimator
from ._frames import Frame
from ._frames.base import Floats, Labels, floats
from ._frames.values import object_column, object_labels


class SupervisedMixin(TableEstimator):
    """For a step whose `fit` is `fit(X, y, sample_weight=None, groups=None)`."""

    # With metadata routing, groups that are silently left out would leak across folds.
    __metadata_request__fit: ClassVar = {"groups": True}

    task: str
    cv: Any
    class_weight: Any
    task_: str
    n_rows_sampled_: int
    """Set by a fit on a Dask or Spark frame."""
    _companions: tuple[str, ...] = ()

    def _training(
        self, X: Any, y: Any, sample_weight: Any, groups: Any, task: str
    ) -> tuple[Frame, _core.Supervision]:
        """Read the arguments of `fit`. Sets `task_` and the record of the columns."""
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        frame = self._read(X)
        options = {"task": task, "cv": self.cv, "class_weight": self.class_weight}
        native = supervision(frame, y, sample_weight=sample_weight, groups=groups, **options)
        self.task_ = native.task
        # A report that was not given these too would mislead.
        given = {"sample_weight": sample_weight, "groups": groups}
        self._companions = tuple(name for name, it in given.items() if it is not None)
        return frame, native

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def supervision(
    frame: Frame,
    y: Any,
    *,
    task: str = "auto",
    cv: Any = 5,
    sample_weight: Any = None,
    class_weight: Any = None,
    groups: Any = None,
) -> _core.Supervision:
    """The native supervision for the rows of `frame`."""
    check_task(task)
    values = vector(y, "y", frame.rows)
    weights: Floats | None = (
        None if sample_weight is None else row_weights(sample_weight, frame.rows)
    )
    if isinstance(class_weight, Mapping):
        weights = _class_weights(class_weight, values) * (1.0 if weights is None else weights)
    elif class_weight not in (None, "balanced"):
        raise ValueError(f"class_weight must be None, 'balanced' or a dict, got {class_weight!r}")
    target = target_column(y, task, frame.rows)
    codes = group_codes(groups, frame.rows)
    splits = _splits(cv, frame, values, groups)
    native = _core.Supervision(target, task, weights, class_weight == "balanced", codes, splits)
    if class_weight is not None and native.task == "regression":
        raise ValueError("class_weight needs classes, and the task is regression")
    return native


def check_task(task: Any) -> None:
    if task not in ("auto", "classification", "regression"):
        raise ValueError(f"task must be 'auto', 'classification' or 'regression', got {task!r}")


def row_weights(sample_weight: Any, rows: int) -> NDArray[np.float64]:
    """A weight for each row, from as many or from one."""
    if np.isscalar(sample_weight) and not isinstance(sample_weight, str):
        sample_weight = np.full(rows, sample_weight)
    return vector(sample_weight, "sample_weight", rows).astype(np.float64)


def vector(values: Any, what: str, rows: int | None = None) -> NDArray[Any]:
    """One value per row, from a list, array, series or one-column frame."""
    if isinstance(values, str):
        raise ValueError(
            f"{what} must have a value for each row, got {values!r}; "
            f"for a column of a pandas frame, pass X.pop({values!r})"
        )
    array = np.asarray(values)
    if array.dtype.kind in "US" and isinstance(values, list | tuple):
        array = np.array(values, dtype=object)  # Or NaN among text would become the label "nan".
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise ValueError(f"{what} should be a 1d array, got an array of shape {array.shape}")
    if rows is not None and len(array) != rows:
        raise ValueError(f"{what} has {len(array)} values for {rows} rows")
    return array


def group_codes(groups: Any, rows: int) -> NDArray[np.uint32] | None:
    """A number for each row's group, in order of first appearance."""
    if groups is None:
        return None
    values = vector(groups, "groups", rows)
    if values.dtype.kind in "OUST":
        codes = object_labels(values)[0]
    else:
        _, first, inverse = np.unique(values, return_index=True, return_inverse=True)
        codes = np.where(values == values, first.argsort().argsort()[inverse], -1)
    if (codes < 0).any():
        raise ValueError(f"the group is missing at row index {np.argmax(codes < 0)}")
    return codes.astype(np.uint32)


def _is_categorical(y: Any) -> bool:
    data = nw.from_native(y, allow_series=True, pass_through=True)
    if isinstance(data, nw.DataFrame):
        data = next(data.iter_columns())
    return isinstance(data, nw.Series) and data.dtype in (nw.Categorical, nw.Enum)


def target_column(y: Any, task: str, rows: int) -> Floats | Labels | None:
    """The target as the native module takes a column."""
    values, as_labels = vector(y, "y", rows), task == "auto" and _is_categorical(y)
    if values.dtype.kind in "cmM":
        raise ValueError(f"the target must hold numbers or class labels, got {values.dtype}")
    if as_labels or values.dtype.kind in "bUST":
        return object_labels(values)
    return object_column(values, True) if values.dtype.kind == "O" else floats(values)


def _class_weights(class_weight: Mapping[Any, float], y: NDArray[Any]) -> Floats:
    labels = y.tolist()
    present = set(labels)
    # A fold may lack a class, so an unknown key is a mistake only if a class goes without weight.
    if (unknown := set(class_weight) - present) and not present <= set(class_weight):
        raise ValueError(f"class_weight names {unknown.pop()!r}, which is not a class of y")
    return np.array([class_weight.get(label, 1.0) for label in labels], dtype=np.float64)


def _splits(cv: Any, frame: Frame, y: NDArray[Any], groups: Any) -> Any:
    if cv is None:
        return 5
    if isinstance(cv, int | np.integer) and cv >= 2:
        return int(cv)
    if isinstance(cv, str) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise ValueError(f"cv must be at least 2 folds, a splitter or a list of splits, got {cv!r}")
    if hasattr(cv, "split"):
        cv = cv.split(frame.native, y, None if groups is None else vector(groups, "groups"))
    splits = [_split(pair, frame.rows) for pair in cv]
    if not splits:
        raise ValueError("cv gave no splits; a generator serves one fit only, so pass a list")
    return splits


def _split(pair: Any, rows: int) -> tuple[NDArray[np.uintp], NDArray[np.uintp]]:
    every = np.arange(rows, dtype=np.uintp)
    try:
        train, test = pair
    except (TypeError, ValueError):
        raise ValueError(f"cv must hold (train, test) pairs of rows, got {pair!r}") from None
    try:
        return every[train], every[test]
    except IndexError as cause:
        raise ValueError(f"cv must be splits of {rows} rows: {cause}") from None
