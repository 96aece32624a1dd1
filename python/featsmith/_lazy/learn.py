"""Fitting on a Dask or Spark frame: exactly from merged moments, or else from a sample."""

import pickle
from collections.abc import Iterator
from functools import partial, reduce
from typing import Any

import narwhals as nw

from .. import _core
from .._moments import Moments
from .._supervision import SupervisedMixin
from . import lazy_kind
from .sampling import SAMPLE_ROWS, merged_in_pairs, sample
from .transform import schema_of

MOST_CLASSES, MOST_AUTOMATIC_CLASSES = 1000, 20


def fit_at_scale(
    step: Any, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None
) -> Any:
    """Fit `step`. `y`, `sample_weight` and `groups` name columns of `X`, or are Dask series."""
    X, columns = _with_columns(X, y=y, sample_weight=sample_weight, groups=groups)
    if hasattr(step, "fit_moments"):
        if set(columns) - {"y"}:
            raise TypeError(f"{type(step).__name__} takes neither sample_weight nor groups")
        return step.fit_moments(_moments(X, columns.get("y"), step.keep == "target", step.task))
    if not isinstance(step, SupervisedMixin):
        raise TypeError(
            f"{step!r} needs its rows in memory; fit it on featsmith.sample(X), and its "
            "recipe then applies to the whole frame"
        )
    if y is None:
        raise ValueError(f"{type(step).__name__} requires y: the name of the target column")
    cv = getattr(step, "cv", None)
    if not (cv is None or hasattr(cv, "split") or hasattr(cv, "__index__")):
        raise ValueError("cv must be a number of folds or a splitter, since the rows are sampled")
    size = getattr(step, "sample_size", None)
    rows = sample(
        X,
        SAMPLE_ROWS if size is None else size,
        classes=columns["y"] if _has_classes(X, columns["y"], step.task) else None,
        groups=columns.get("groups"),
        random_state=getattr(step, "random_state", 0),
    )
    given = {role: rows[column] for role, column in columns.items()}
    step.fit(rows.drop(columns=list(columns.values())), **given)
    step.n_rows_sampled_ = len(rows)
    return step


def _with_columns(X: Any, **roles: Any) -> tuple[Any, dict[str, str]]:
    """`X` with a column for each role that is given, and those columns' names."""
    columns = {}
    for role, given in roles.items():
        if isinstance(given, str):
            if given not in X.columns:
                raise ValueError(f"there is no column '{given}'")
            columns[role] = given
        elif lazy_kind(X) == "dask" and hasattr(given, "npartitions"):
            columns[role] = f"featsmith_{role}"
            X = X.assign(**{columns[role]: given})
        elif given is not None:
            raise TypeError(f"{role} must name a column of X, got {type(given).__name__}")
    return X, columns


def _has_classes(X: Any, target: str, task: str) -> bool:
    if task == "regression":
        return False
    is_number = schema_of(X)[target].is_numeric()
    most = MOST_AUTOMATIC_CLASSES if is_number and task == "auto" else MOST_CLASSES
    if lazy_kind(X) == "dask":
        firsts = X[target].map_partitions(lambda part: part.drop_duplicates().head(most + 1))
        return bool(firsts.compute().nunique() <= most)
    column = _core.sql_identifier(target, "spark")
    return bool(X.select(column).distinct().limit(most + 1).count() <= most)


def _moments(X: Any, target: str | None, uses_target: bool, task: str) -> Moments:
    of = partial(_moments_of, target=target, uses_target=uses_target, task=task)
    if lazy_kind(X) == "dask":
        from dask import delayed

        return merged_in_pairs([delayed(of)(part) for part in X.to_delayed()], _merge)
    names = list(X.columns)

    def summarise(batches: Iterator[Any]) -> Iterator[Any]:
        import pyarrow as pa

        parts = (of(pa.table(batch.columns, names=names)) for batch in batches)
        if (first := next(parts, None)) is not None:
            yield pa.record_batch({"moments": [pickle.dumps(reduce(_merge, parts, first))]})

    plain = X.toDF(*(f"c{j}" for j in range(len(names))))
    summaries = plain.mapInArrow(summarise, "moments binary").toLocalIterator(True)
    parts = (pickle.loads(row.moments) for row in summaries)
    if (first := next(parts, None)) is None:
        raise ValueError("the frame has no rows")
    return reduce(_merge, parts, first)


def _moments_of(part: Any, target: str | None, uses_target: bool, task: str) -> Moments:
    # The engine already runs one task on each core.
    if target is None:
        return Moments.of(part, n_jobs=1)
    y = part[target] if uses_target else None
    return Moments.of(nw.from_native(part).drop(target).to_native(), y, task=task, n_jobs=1)


def _merge(first: Moments, second: Moments) -> Moments:
    return first.merge(second, n_jobs=1)
