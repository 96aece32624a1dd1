"""The native call behind `pcv` and `ProcrustesAugmenter`, and its rows as the user's table."""

import warnings
from dataclasses import dataclass
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from . import _core
from ._frames import ArrayFrame, Frame, as_frame
from ._job import Job, seed_from, settings
from ._pv_design import response, segments
from ._supervision import group_codes


@dataclass(frozen=True, repr=False)
class PVSets:
    """Rows made by Procrustes cross-validation, with the diagnostics of the first set."""

    X: Any
    """The rows, as the kind of table that was given."""
    D: NDArray[np.float64]
    """Local over global response loadings, one row per segment and one column per component."""
    segments: NDArray[np.intp]
    """Each row's segment."""
    Q: NDArray[np.float64]
    """Each row's squared residual distance, in preprocessed units."""
    errors: NDArray[np.float64]
    """The root mean squared error with 1, 2, … components: of y, or for PCA of the cells."""
    n_components: int
    """The components used."""
    method: str
    """The method used."""
    task: str | None
    """How y was read: "classification", "regression", or None without it."""
    perturbed: list[int]
    """The positions of the columns that were perturbed. The others are carried."""

    def __repr__(self) -> str:
        return (
            f"PVSets(X: {self.X.shape[0]} × {self.X.shape[1]}, method={self.method!r}, "
            f"n_components={self.n_components}, segments: {len(self.D)})"
        )


def generate(
    frame: Frame,
    y: Any,
    groups: Any,
    job: Job,
    *,
    with_originals: bool,
    cv: Any,
    task: str,
    n_components: int | str,
    n_sets: int,
    carry: Any,
    random_state: Any,
    **options: Any,
) -> PVSets:
    """`n_sets` PV-sets, after the rows of `frame` if `with_originals`."""
    is_automatic = isinstance(n_components, str) and n_components == "auto"
    if not (is_automatic or _is_count(n_components, least=1)):
        raise ValueError(f"n_components must be 'auto' or at least 1, got {n_components!r}")
    if not _is_count(n_sets, least=0):
        raise ValueError(f"n_sets must be a whole number from 0, got {n_sets!r}")
    fields = settings(
        n_components=None if is_automatic else n_components,
        n_sets=n_sets,
        carry=frame.column_names(carry, "carry"),
        seed=seed_from(random_state),
        **options,
    )
    target, read_as = response(frame, y, task)
    design = target, segments(cv, frame, y, groups), group_codes(groups, frame.rows)
    table = frame.table(categories=False)
    single = all(isinstance(block, np.ndarray) and block.itemsize == 4 for _, block in table[3])
    made = _core.generate_pv_sets(table, design, fields, with_originals, single, job)
    for note in made.pop("notes"):
        warnings.warn(note, UserWarning, stacklevel=3)
    X = _as_table(frame, made.pop("rows"), made.pop("numeric"), made["perturbed"])
    return PVSets(X=X, D=made.pop("d"), Q=made.pop("q"), task=read_as, **made)


def take_rows(data: Any, rows: NDArray[np.intp]) -> Any:
    """These rows of an array, list, series or frame, as the same kind; a list gives an array."""
    if hasattr(data, "iloc"):
        return data.take(rows)
    wrapped = nw.from_native(data, allow_series=True, pass_through=True)
    if isinstance(wrapped, nw.DataFrame | nw.Series):
        return wrapped[rows].to_native()
    return np.asarray(data)[rows]


def _is_count(value: object, least: int) -> bool:
    return (
        isinstance(value, int | np.integer) and not isinstance(value, bool) and int(value) >= least
    )


def _as_table(frame: Frame, rows: NDArray[Any], numeric: list[int], perturbed: list[int]) -> Any:
    """The perturbed columns of `rows` in their places; the rest keep their values and types."""
    if isinstance(frame, ArrayFrame) and frame.is_numeric:
        return rows
    if len(perturbed) < len(numeric):
        rows = rows[:, np.isin(numeric, perturbed)]
    carried = sorted(set(range(frame.width)).difference(perturbed))
    sources = np.arange(len(rows)) % frame.rows
    # A frame without columns has no rows to take, so at least one is taken.
    repeated = as_frame(take_rows(frame.take(carried or [0]), sources))
    order = carried + perturbed
    table = repeated.extend(range(len(carried)), rows, [frame.name(j) for j in order], False)
    if carried:
        table = as_frame(table).take(np.argsort(order).tolist())
    if hasattr(table, "iloc"):
        table.columns = frame.native.columns
    return table
