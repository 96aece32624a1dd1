"""The search on awkward input, and as a scikit-learn estimator."""

import multiprocessing
import pickle
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning

from featsmith import Recipe
from test_search import CONCRETE, MODELS, best_match, search, uniform


@MODELS
def test_estimator_checks(model, sklearn_checks):
    reason = "weights are not repeated rows for a step that cross-validates"
    sklearn_checks(search(model=model), {"check_sample_weight_equivalence_on_dense_data": reason})


@MODELS
@pytest.mark.parametrize(("scale", "shift"), [(1e20, 0), (1e-14, 0), (1, 1e9)])
@pytest.mark.parametrize("extreme_target", [False, True])
def test_extreme_values_give_the_ordinary_answer(model, scale, shift, extreme_target):
    X, random = uniform(1000, 5)
    truth = X[:, 1] * X[:, 3]
    y = truth + 0.1 * random.normal(size=1000)
    X, y = X * scale + shift, y * scale + shift if extreme_target else y
    step = search(model=model).fit(X, y)
    assert len(step.formulas_) == 1
    assert best_match(step, X, truth) > 0.9999


def test_float32_holds_the_product_of_huge_values():
    X, _ = uniform(500, 3)
    huge = (X * 1e20).astype(np.float32)
    step = search().fit(huge, X[:, 0] * X[:, 1])
    assert step.transform(huge).dtype == np.float32
    assert best_match(step, huge, X[:, 0] * X[:, 1]) > 0.9999


@MODELS
@pytest.mark.parametrize("missing", [1, 150])
def test_constant_empty_and_gappy_columns(model, missing):
    X, _ = uniform(1000, 5)
    truth = X[:, 0] / X[:, 1]
    X[:, 3], X[:, 4], X[:missing, 0] = 7, np.nan, np.nan
    step = search(model=model).fit(X, truth)
    assert best_match(step, X[missing:], truth[missing:]) > 0.999
    assert np.isnan(step.transform(X)[:missing, 5]).all()


def test_a_zero_divisor_gives_a_finite_value():
    X, _ = uniform(1000, 3)
    step = search().fit(X, X[:, 0] / X[:, 1])
    assert np.isfinite(step.transform([[1.0, 0.0, 2.0]])).all()


@MODELS
@pytest.mark.parametrize(
    "labels",
    [
        lambda it: np.where(it, "yes", "no"),
        lambda it: it,
        lambda it: pd.Series(it, dtype="boolean"),
        lambda it: pd.Series(it * 3, dtype="category"),
    ],
)
def test_labels_of_every_kind(model, labels):
    X, _ = uniform(600, 3)
    frame = pd.DataFrame(X, columns=list("abc")).astype({"a": "Float64"})
    step = search(model=model).fit(frame, labels((X[:, 0] - 3) * (X[:, 1] - 3) > 0))
    assert step.task_ == "classification"
    assert {"a", "b"} <= set(step.formulas_[0].replace("(", " ").replace(";", " ").split())


@MODELS
@pytest.mark.parametrize(
    ("rows", "width", "y"),
    [
        (100, 5, np.r_[9, 9, np.arange(98) % 9]),
        (50, 1, np.arange(50.0)),
        (50, 3, np.ones(50)),
        (50, 3, np.full(50, 2.5)),
        (3, 2, [0.5, 1, 2]),
        (30, 1500, np.arange(30) % 2),
    ],
)
def test_degenerate_tables_fit(model, rows, width, y):
    X, _ = uniform(rows, width)
    extended = search(model=model).fit_transform(X, y)
    np.testing.assert_array_equal(extended[:, :width], X)
    assert np.isfinite(extended).all()


def test_a_product_is_found_among_thousands_of_columns():
    X = np.random.default_rng(0).normal(size=(1500, 2000))
    truth = X[:, 123] * X[:, 1789]
    assert best_match(search(max_features=2).fit(X, truth), X, truth) > 0.99


def test_many_rows_are_sampled():
    X, _ = uniform(300_000, 3)
    step = search().fit(X, X[:, 0] / X[:, 2])
    assert (step.formulas_, step.n_rows_searched_) == (["x0 / x2"], 20_000)


@MODELS
def test_a_time_limit_gives_the_best_so_far_and_says_so(model):
    X, _ = uniform(500, 10)
    with pytest.warns(ConvergenceWarning, match="cut short"):
        step = search(model=model, time_limit=1e-9).fit(X, X[:, 0] / X[:, 1] + X[:, 2] / X[:, 3])
    assert step.timed_out_
    assert len(step.formulas_) == 1
    assert not search(model=model, time_limit=600).fit(X, X[:, 0] / X[:, 1]).timed_out_


@MODELS
@pytest.mark.parametrize("classes", [0, 4])
def test_one_seed_one_result_for_any_threads(model, classes):
    X = pd.concat([pd.read_csv(CONCRETE)] * 3)
    y = X.pop("strength")
    y = pd.qcut(y, classes, labels=False) if classes else y
    one, two, three = (search(model=model, n_jobs=it).fit(X, y).recipe_ for it in (1, 2, 3))
    assert one == two == three


def test_a_refit_forgets_the_last_target():
    X, _ = uniform(500, 4)
    step = search().fit(X, X[:, 0] / X[:, 1])
    assert step.fit(X, X[:, 2] * X[:, 3]).formulas_ == ["x2 * x3"]


def test_cancelling_terms_are_simplified_away():
    X, _ = uniform(500, 3)
    y = (X[:, 0] + X[:, 1] - X[:, 1]) * X[:, 2] * X[:, 1] * (1 / X[:, 1])
    assert search(effort=5).fit(X, y).formulas_ == ["x0 * x2"]


@MODELS
def test_the_printed_formula_is_the_one_computed(model):
    X = pd.read_csv(CONCRETE)
    y = X.pop("strength")
    step = search(model=model, bounds=False).fit(X, y)
    functions = {"min": np.minimum, "max": np.maximum}
    for name in step.formulas_:
        with np.errstate(all="ignore"):
            plain = eval(name.replace(";", ",").replace("^", "**"), vars(np) | functions | dict(X))
        defined = np.isfinite(plain) & (X.drop(columns="age") > 0).all(axis=1)
        np.testing.assert_allclose(step.transform(X)[name][defined], plain[defined], rtol=1e-11)


def test_a_pickle_is_small_and_a_saved_recipe_transforms_one_row(tmp_path):
    X = pd.read_csv(CONCRETE)
    y = X.pop("strength")
    step = search().fit(X, y)
    assert len(pickle.dumps(step)) < 10_000
    pickle.loads(pickle.dumps(step)).recipe_.save(tmp_path / "recipe.json")
    alone = Recipe.load(tmp_path / "recipe.json").transform(X.iloc[[17]])
    pd.testing.assert_frame_equal(alone, step.transform(X).iloc[[17]], check_exact=True)


def formulas_of_a_ratio():
    X, _ = uniform(2000, 4)
    return search().fit(X, X[:, 0] / X[:, 1]).formulas_


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_forked_child_can_search_after_its_parent():
    expected = formulas_of_a_ratio()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(formulas_of_a_ratio).get(timeout=60) == expected


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_shows_progress_and_stops_at_ctrl_c():
    program = """
import numpy as np, featsmith
X = np.random.default_rng(0).normal(size=(50_000, 60))
featsmith.FeatureSearch(effort=1000, verbose=True).fit(X, np.sin(3 * X).sum(axis=1))
"""
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE) as child:
        assert b"searching" in child.stderr.read(12)
        child.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in child.communicate(timeout=60)[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "forest"}, "model"),
        ({"max_features": 0}, "max_features must be from 1"),
        ({"effort": -1}, "effort must be"),
        ({"max_nodes": 16}, "max_nodes must be from 2 to 15"),
        ({"time_limit": 0}, "time_limit must be"),
        ({"operators": ["sin"]}, "among plus, .* got 'sin'"),
        ({"operators": []}, "at least one"),
        ({"start_from": ["x0 / y1"]}, "no column 'y1'"),
        ({"start_from": "x0"}, "not plain columns"),
    ],
)
def test_bad_settings_are_named(options, message):
    X, _ = uniform(50, 3)
    with pytest.raises(ValueError, match=message):
        search(**options).fit(X, X[:, 0])


def test_infinity_is_refused_with_its_place():
    X, _ = uniform(50, 3)
    X[7, 2] = np.inf
    with pytest.raises(ValueError, match=r"'x2'.*row index 7"):
        search().fit(X, X[:, 0])


def test_no_curve_is_drawn_through_a_column_of_two_values():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(2, size=600), rng.uniform(1, 5, (600, 2))])
    formulas = search().fit(X, np.exp(X[:, 0]) * X[:, 1] / X[:, 2]).formulas_
    assert any("x0" in it for it in formulas)
    assert not any("(x0)" in it or "x0^" in it for it in formulas)
