"""A seeded sample of a Dask or Spark frame: each row gets a random key, and the lowest are kept."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .._job import seed_from
from . import lazy_kind

SAMPLE_ROWS = 100_000
ROWS_PER_CLASS = 20
"""A rare class is topped up to this many rows."""
FEWEST_GROUPS = 200
"""Groups are thinned rather than reduced to fewer than this."""
KEY, PLACE = "featsmith_key", "featsmith_place"


def sample(
    frame: Any,
    sample_size: int = SAMPLE_ROWS,
    *,
    classes: str | None = None,
    groups: str | None = None,
    random_state: Any = 0,
) -> pd.DataFrame:
    """`sample_size` random rows of a Dask or Spark frame, in their order, as a pandas frame.

    Rare values of the column `classes` get a few rows more. Rows that share a value of the column
    `groups` are taken together, unless so few groups would fit that all are thinned instead.
    The same seed gives the same sample of the same partitions.
    """
    if lazy_kind(frame) not in ("dask", "spark"):
        raise TypeError(f"frame must be a Dask or Spark frame, got {type(frame).__name__}")
    if not isinstance(sample_size, int | np.integer) or sample_size < 1:
        raise ValueError(f"sample_size must be a whole number from 1, got {sample_size!r}")
    for column in (classes, groups):
        if column is not None and column not in frame.columns:
            raise ValueError(f"there is no column '{column}'")
    seed = seed_from(random_state)
    draw = _from_dask if lazy_kind(frame) == "dask" else _from_spark
    # One row more than is wanted shows whether the last group was cut.
    drawn = draw(frame, int(sample_size) + 1, classes, groups, seed).sort_values([KEY, PLACE])
    wanted = np.ones(len(drawn), dtype=bool)
    if len(drawn) > sample_size:
        wanted = drawn[KEY].to_numpy() < drawn[KEY].iloc[sample_size]
        if groups is not None and drawn[groups][wanted].nunique() < FEWEST_GROUPS:
            return sample(frame, sample_size, classes=classes, random_state=seed)
    chosen = drawn[wanted | _tops_up(drawn, classes)].sort_values(PLACE)
    return chosen.drop(columns=[KEY, PLACE]).reset_index(drop=True)


def merged_in_pairs(parts: list[Any], merge: Callable[[Any, Any], Any]) -> Any:
    """Compute Dask's delayed `parts` and merge them in a fixed order, a few in memory at a time."""
    from dask import delayed

    while len(parts) > 1:
        pairs = [parts[at : at + 2] for at in range(0, len(parts), 2)]
        parts = [delayed(merge)(*pair) if len(pair) == 2 else pair[0] for pair in pairs]
    return parts[0].compute()


def _tops_up(ordered: pd.DataFrame, classes: str | None) -> Any:
    if classes is None:
        return False
    return (
        ordered.groupby(classes, observed=True, dropna=False).cumcount().to_numpy() < ROWS_PER_CLASS
    )


def _lowest(*parts: pd.DataFrame, count: int, classes: str | None) -> pd.DataFrame:
    rows = pd.concat(parts, ignore_index=True)
    keys = rows[[KEY, PLACE] if classes is None else [KEY, PLACE, classes]].sort_values(
        [KEY, PLACE]
    )
    return rows.take(keys.index[(np.arange(len(keys)) < count) | _tops_up(keys, classes)])


def _keyed(part: pd.DataFrame, number: int, groups: str | None, seed: int) -> pd.DataFrame:
    keys: Any
    if groups is None:
        keys = np.random.default_rng([seed, number]).integers(2**63, size=len(part))
    else:
        hashes = pd.util.hash_pandas_object(part[groups], index=False).to_numpy()
        keys = pd.util.hash_array(hashes ^ np.uint64(seed))
    return part.assign(**{KEY: keys, PLACE: (number << 33) + np.arange(len(part))})


def _from_dask(frame: Any, count: int, classes: str | None, groups: str | None, seed: int) -> Any:
    from dask import delayed

    lowest = partial(_lowest, count=count, classes=classes)
    keyed = [delayed(_keyed)(it, at, groups, seed) for at, it in enumerate(frame.to_delayed())]
    return merged_in_pairs([delayed(lowest)(part) for part in keyed], lowest)


def _from_spark(frame: Any, count: int, classes: str | None, groups: str | None, seed: int) -> Any:
    from pyspark.sql import Window, functions

    plain = {name: f"c{j}" for j, name in enumerate(frame.columns)}
    seed %= 2**31
    key = (
        functions.rand(seed)
        if groups is None
        else functions.xxhash64(functions.lit(seed), plain[groups])
    )
    keyed = frame.toDF(*plain.values()).withColumns(
        {KEY: key, PLACE: functions.monotonically_increasing_id()}
    )
    parts = [keyed.orderBy(KEY, PLACE).limit(count)]
    if classes is not None:
        rank = functions.row_number().over(Window.partitionBy(plain[classes]).orderBy(KEY, PLACE))
        parts.append(keyed.withColumn("rank", rank).where(f"rank <= {ROWS_PER_CLASS}").drop("rank"))
    drawn = pd.concat([part.toArrow().to_pandas() for part in parts]).drop_duplicates(PLACE)
    return drawn.set_axis([*plain, KEY, PLACE], axis=1).reset_index(drop=True)
