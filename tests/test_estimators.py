"""What the base classes give every estimator."""

import multiprocessing
import subprocess
import sys
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, TimeSeriesSplit
from sklearn.pipeline import make_pipeline

from featsmith import ArithmeticFeatures, CorrelationFilter, GeneticSelector, QPSelector
from featsmith._frames import as_frame
from featsmith._job import ProgressBar
from featsmith._supervision import supervision

X = np.random.default_rng(0).uniform(1, 2, (40, 3))
Y = X[:, 0] / X[:, 1]


def test_every_library_gives_the_same_columns(make_frame):
    columns = {"n": [1, None, 3], "t": ["y", None, "x"], "b": [True, False, True]}
    columns |= {"money": [Decimal("1.5"), None, Decimal(2)]}
    frame = as_frame(make_frame(columns))
    blocks = {tuple(positions): block for positions, block in frame.blocks(categories=True)}
    np.testing.assert_array_equal(blocks[0,].ravel(), [1, np.nan, 3])
    np.testing.assert_array_equal(blocks[3,], [1.5, np.nan, 2])
    assert (blocks[1,][0].tolist(), blocks[1,][1]) == ([0, -1, 1], ["y", "x"])
    assert (blocks[2,][0].tolist(), blocks[2,][1]) == ([0, 1, 0], ["True", "False"])


@pytest.mark.parametrize("rows", [10, 10_000])
def test_float_columns_are_read_in_place(rows):
    for order in "CF":
        values = np.ones((rows, 3), order=order)
        for data in values, pd.DataFrame(values, copy=False):
            assert all(np.shares_memory(it, values) for _, it in as_frame(data).blocks(True))


def test_awkward_arrays():
    wanted = ArithmeticFeatures().fit_transform(X)
    unaligned = np.frombuffer(b" " + X.tobytes(), offset=1).reshape(X.shape)
    for data in (
        X.astype(">f8"),
        np.repeat(X, 2, axis=1)[:, ::2],
        unaligned,
        X.tolist(),
        X.astype(object),
    ):
        np.testing.assert_array_equal(
            ArithmeticFeatures().fit_transform(data).astype(float), wanted
        )
    assert np.isnan(ArithmeticFeatures().fit_transform(np.ma.masked_equal(X, X[0, 0]))[0, 0])


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_set_output_converts_any_frame(make_frame, library):
    frame = make_frame({"a": [1.0, 2, 4], "b": [3.0, 5, 6], "t": list("xyz"), "d": [date.min] * 3})
    step = ArithmeticFeatures().set_output(transform=library)
    result = step.fit_transform(frame)
    assert isinstance(result, {"pandas": pd, "polars": pl}[library].DataFrame)
    assert list(result.columns) == step.get_feature_names()
    assert result["a + b"].to_numpy().dtype == float
    assert list(result["t"]) == list("xyz")


def test_labels_that_are_not_strings():
    frame = pd.DataFrame(np.c_[X, X[:, 0]], columns=[850, 852, 854, 856])
    step = CorrelationFilter(protect=[856]).fit(frame)
    assert list(step.transform(frame).columns) == [852, 854, 856]
    for fitted, other in (
        (step, frame),
        (ArithmeticFeatures().fit(pd.DataFrame(X)), pd.DataFrame(X)),
    ):
        with pytest.raises(ValueError, match="should match"):
            fitted.transform(other.iloc[:, ::-1])
        assert fitted.recipe_.transform(other.iloc[:, ::-1]).equals(fitted.transform(other))


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (["a", "b"] * 20, "classification"),
        ([True, False] * 20, "classification"),
        (pd.Series([1, 2] * 20, dtype="Int64"), "classification"),
        (pd.Series(Y).astype("category"), "classification"),
        (pl.Series(["a", "b"] * 20, dtype=pl.Categorical), "classification"),
        (np.arange(40) * 1000, "regression"),
        (pd.DataFrame(Y), "regression"),
    ],
)
def test_the_task_follows_the_target(y, task):
    assert supervision(as_frame(X), y).task == task


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y": ["a", np.nan] * 20}, "missing .* row index 1"),
        ({"y": Y[1:]}, "39 values for 40 rows"),
        ({"y": X}, "1d array"),
        ({"groups": [1.0, np.nan] * 20}, "group is missing at row index 1"),
        ({"sample_weight": -np.ones(40)}, "not negative"),
        ({"class_weight": "balanced"}, "needs classes"),
        ({"y": [0, 1] * 20, "class_weight": {"0": 2}}, "not a class"),
        ({"cv": 1}, "at least 2 folds"),
        ({"cv": [([0], [40])]}, "splits of 40 rows"),
        ({"cv": iter([])}, "no splits"),
        ({"task": "ranking"}, "task must be"),
    ],
)
def test_bad_supervision(options, message):
    with pytest.raises(ValueError, match=message):
        supervision(as_frame(X), **{"y": Y} | options)


def test_splitters_generators_and_weights_are_honoured():
    groups = np.arange(40) // 5
    for splitter in GroupKFold(4), TimeSeriesSplit(3), KFold(2):
        given = groups if isinstance(splitter, GroupKFold) else None
        for cv in splitter, splitter.split(X, Y, given):
            folds = supervision(as_frame(X), Y, cv=cv, groups=given).folds(0)
            np.testing.assert_equal(folds, list(splitter.split(X, Y, given)))
    native = supervision(as_frame(X), list("ab") * 20, class_weight={"a": 3}, sample_weight=2)
    np.testing.assert_allclose(native.weights()[:2], [1.5, 0.5])


def test_groups_are_routed_without_being_requested():
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(GeneticSelector(2, cv=GroupKFold(2), random_state=0), Ridge())
        assert pipeline.fit(X, Y, groups=np.arange(40) % 4)[0].get_support().sum() == 2


def test_settings_at_fault_are_named():
    for options in {"fill_value": np.nan}, {"fill_value": "0"}, {"scale_data": "no"}, {"n_jobs": 0}:
        with pytest.raises(ValueError, match=next(iter(options))):
            ArithmeticFeatures(**options).fit(X)


def test_selectors_restore_places():
    selector = QPSelector(2).fit(X, Y)
    restored = selector.inverse_transform(selector.transform(X))
    np.testing.assert_array_equal(restored, X * selector.get_support())


def wide_sum(_=None):
    return ArithmeticFeatures().fit_transform(np.tile(X, (100, 5))).sum()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_work_in_child_processes():
    in_parent = wide_sum()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(wide_sum).get(timeout=60) == in_parent
    grid = {"arithmeticfeatures__support_div": [False, True]}
    search = GridSearchCV(make_pipeline(ArithmeticFeatures(), Ridge(1e-9)), grid, n_jobs=2)
    assert search.fit(X, Y).best_params_ == {"arithmeticfeatures__support_div": True}


def test_the_command_starts_without_numpy():
    program = "import sys, featsmith.__main__; print({'numpy', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_each_stage_gets_a_bar(capsys):
    bar = ProgressBar()
    for progress in ("reading", 1, 4), ("reading", 3, 4), ("scoring", 0, 9):
        bar.show(*progress)
    bar.close()
    shown = capsys.readouterr()
    assert (shown.out, "reading" in shown.err, "0/9" in shown.err) == ("", True, True)
