"""Fitting on Dask and Spark frames."""

import subprocess
import sys
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import engines
from featsmith import ArithmeticFeatures, CorrelationFilter, FeatureSearch, QPSelector, sample


@pytest.fixture(params=["dask", "spark"])
def spread(request):
    """Turns a pandas frame into a distributed one."""
    if request.param == "dask":
        return lambda frame: dd.from_pandas(frame, npartitions=5)
    session = request.getfixturevalue("spark")
    return lambda frame: engines.spark_frame(pa.Table.from_pandas(frame), session)


def table(rows):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 4)), columns=["a", "b.c", "d", "e"])
    frame["near"] = frame.a + rng.normal(0, 0.1, rows) + 1e9
    return frame.assign(y=frame.d * 2 + rng.normal(0, 0.1, rows))


@pytest.mark.parametrize("keep", ["least_redundant", "target"])
def test_the_filter_is_exact(spread, keep):
    frame = table(1000).assign(text="x")
    frame.loc[::7, "a"] = np.nan
    whole = CorrelationFilter(keep=keep).fit(frame.drop(columns="y"), frame.y)
    merged = CorrelationFilter(keep=keep).fit(spread(frame), "y")
    assert len(whole.dropped_) == 1
    assert merged.recipe_.names == whole.recipe_.names
    np.testing.assert_allclose(
        merged.correlation_matrix()[1], whole.correlation_matrix()[1], atol=1e-9
    )
    assert list(merged.transform(spread(frame)).columns) == whole.recipe_.names


def test_selection_learns_from_a_sample_of_stated_size(spread):
    selector = QPSelector(1).fit(spread(table(120_000)), "y")
    assert (selector.n_rows_sampled_, selector.recipe_.names) == (100_000, ["d"])
    assert "y" not in selector.feature_names_in_


def test_the_search_takes_the_size_of_its_sample(spread):
    frame = spread(table(3000))
    search = FeatureSearch(effort=0, sample_size=500).fit(frame, "y")
    assert search.n_rows_sampled_ == search.n_rows_searched_ == 500
    with pytest.raises(ValueError, match="sample_size must be a whole number from 1, got 0"):
        FeatureSearch(sample_size=0).fit(frame, "y")


def test_a_sample_is_seeded_even_and_in_order(spread):
    frame = spread(pd.DataFrame({"row": range(20_000)}))
    first, again, other = (sample(frame, 1000, random_state=seed).row for seed in (0, 0, 1))
    assert first.equals(again)
    assert not first.equals(other)
    assert (len(first), first.is_unique, first.is_monotonic_increasing) == (1000, True, True)
    assert np.bincount(first // 5000).min() > 200


def test_a_sample_keeps_rare_classes_and_whole_groups(spread):
    rows = np.arange(20_000)
    frame = spread(
        pd.DataFrame({"rare": rows % 7000 == 0, "small": rows % 4000, "large": rows % 4})
    )
    assert sample(frame, 100, classes="rare").rare.sum() == 3
    sizes = sample(frame, 2003, groups="small").small.value_counts()
    assert (len(sizes), set(sizes)) == (400, {5})
    assert sample(frame, 100, groups="large").large.nunique() == 4


def test_what_cannot_be_fitted_at_scale_says_so():
    frame = dd.from_pandas(table(50), npartitions=2)
    assert QPSelector(1).fit(frame.drop(columns="y"), frame.y).recipe_.names == ["d"]
    for step in ArithmeticFeatures(), CorrelationFilter(method="spearman"):
        with pytest.raises(TypeError, match=r"featsmith\.sample"):
            step.fit(frame)
    with pytest.raises(TypeError, match="y must name a column"):
        QPSelector().fit(frame, np.zeros(50))


def test_the_example_runs_on_a_cluster():
    example = Path(__file__).parent.parent / "examples" / "dask_cluster.py"
    output = subprocess.check_output([sys.executable, example, "3"], text=True, timeout=120)
    assert "'sensor_1 / sensor_2'" in output
