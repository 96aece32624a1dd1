"""What the search finds, and that it finds nothing where there is nothing."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeCV
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    LeaveOneOut,
    TimeSeriesSplit,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from featsmith import FeatureSearch

CONCRETE = Path(__file__).parents[1] / "examples/data/concrete.csv"
MODELS = pytest.mark.parametrize("model", ["linear", "tree"])


def search(**options):
    return FeatureSearch(**{"random_state": 0} | options)


def uniform(rows, width, seed=0):
    random = np.random.default_rng(seed)
    return random.uniform(1, 5, (rows, width)), random


def best_match(step, X, truth):
    new = np.asarray(step.transform(X))[:, X.shape[1] :]
    return max((abs(np.corrcoef(column, truth)[0, 1]) for column in new.T), default=0)


@pytest.mark.parametrize(
    "law",
    ["a/b**2", "a*b/c**2", "a*b/(a+b)", "(a-b)/(c+d)", "(a-b)*(c-d)", "sqrt(a**2+b**2)", "a*b-c*d"],
)
@MODELS
def test_finds_the_law(law, model):
    X, random = uniform(2000, 20)
    truth = eval(law, {"sqrt": np.sqrt} | dict(zip("abcd", X.T[[7, 2, 15, 11]], strict=True)))
    step = search(model=model).fit(X, truth + 0.05 * truth.std() * random.normal(size=2000))
    assert len(step.formulas_) <= 3
    assert best_match(step, X, truth) > 0.999


@MODELS
@pytest.mark.parametrize("classes", [0, 2, 4])
def test_noise_gives_no_formula(model, classes):
    def finds_something(seed):
        X, random = uniform(500, 20, seed)
        y = random.integers(classes, size=500) if classes else random.normal(size=500)
        return bool(search(model=model).fit(X, y).formulas_)

    assert sum(map(finds_something, range(30))) <= 3


@pytest.mark.parametrize(
    ("model", "judge", "least_gain"),
    [("linear", RidgeCV(), 0.25), ("tree", DecisionTreeRegressor(max_depth=4), 0.1)],
)
def test_helps_on_held_out_concrete(model, judge, least_gain):
    X = pd.read_csv(CONCRETE)
    y, folds = X.pop("strength"), KFold(3, shuffle=True, random_state=5)
    plain = cross_val_score(make_pipeline(StandardScaler(), judge), X, y, cv=folds)
    helped = make_pipeline(search(model=model), StandardScaler(), judge)
    assert cross_val_score(helped, X, y, cv=folds).mean() > plain.mean() + least_gain


@pytest.mark.parametrize("edges", [[0], [-2, 0, 2]])
def test_classes_that_depend_on_a_product(edges):
    X, _ = uniform(2000, 6)
    y = np.digitize((X[:, 1] - 3) * (X[:, 4] - 3), np.array(edges) / 2)
    linear = make_pipeline(search(), StandardScaler(), LogisticRegression(max_iter=1000))
    tree = make_pipeline(search(model="tree"), DecisionTreeClassifier(max_depth=3))
    for pipeline in (linear, tree):
        assert pipeline.fit(X[:1500], y[:1500]).score(X[1500:], y[1500:]) > 0.9


def test_a_slanted_boundary_needs_a_far_smaller_tree():
    X, _ = uniform(1500, 8)
    y = X[:, 0] - 0.4 * X[:, 3] + 2 * X[:, 5] > 8
    extended = search(model="tree").fit_transform(X, y)
    plain, helped = (DecisionTreeClassifier(random_state=0).fit(it, y) for it in (X, extended))
    assert helped.tree_.node_count < plain.tree_.node_count / 3


def test_gains_are_sorted_and_add_up_to_what_least_squares_gains():
    X, random = uniform(3000, 6)
    y = X[:, 0] * X[:, 1] + 6 * np.abs(X[:, 2] - 3) + 5 * random.normal(size=3000)
    step = search().fit(X, y)
    before, after = (LinearRegression().fit(it, y).score(it, y) for it in (X, step.transform(X)))
    assert list(step.gains_) == sorted(step.gains_, reverse=True)
    assert step.gains_.sum() == pytest.approx(after - before, abs=0.01)


def test_a_category_keeps_the_credit_for_what_it_explains(make_frame):
    random = np.random.default_rng(0)
    kind = random.integers(3, size=900)
    size = kind + 0.1 * random.normal(size=900)
    y = 5.0 * (kind == 1) + random.normal(size=900)
    numbers = {"size": size, "other": random.normal(size=900)}
    assert search().fit(make_frame(numbers), y).formulas_
    labelled = make_frame(numbers | {"kind": [f"k{it}" for it in kind]})
    assert search().fit(labelled, y).formulas_ == []


@MODELS
def test_replicates_are_one_piece_of_evidence(model):
    def finds_something(seed, grouped):
        X, random = uniform(60, 8, seed)
        groups = np.repeat(np.arange(60), 15)
        X, y = X[groups] + 0.01 * random.normal(size=(900, 8)), random.normal(size=60)[groups]
        return bool(search(model=model).fit(X, y, groups=groups if grouped else None).formulas_)

    assert sum(finds_something(seed, grouped=False) for seed in range(10)) >= 9
    assert sum(finds_something(seed, grouped=True) for seed in range(10)) <= 2


@MODELS
def test_rows_without_weight_do_not_count(model):
    X, _ = uniform(1200, 4)
    first = np.arange(1200) < 600
    y = np.where(first, X[:, 0] / X[:, 1], X[:, 2] * X[:, 3])
    for weights, truth in ((first, X[:, 0] / X[:, 1]), (~first, X[:, 2] * X[:, 3])):
        assert best_match(search(model=model).fit(X, y, sample_weight=weights), X, truth) > 0.999


@MODELS
@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_splitters_of_every_kind(model):
    X, random = uniform(300, 4)
    y, groups = X[:, 0] / X[:, 1] + 0.05 * random.normal(size=300), np.arange(300) // 3
    for cv in (GroupKFold(4), TimeSeriesSplit(3), LeaveOneOut(), KFold(3).split(X)):
        step = search(model=model, cv=cv).fit(X, y, groups=groups)
        assert best_match(step, X, X[:, 0] / X[:, 1]) > 0.99


def test_a_formula_must_hold_up_in_the_folds():
    X, random = uniform(2000, 3)
    early = np.arange(2000) < 1500
    y = np.where(early, 1, -1) * (X[:, 0] - 3) * (X[:, 1] - 3) + random.normal(size=2000)
    assert search().fit(X, y).formulas_
    assert search(cv=[(np.flatnonzero(early), np.flatnonzero(~early))]).fit(X, y).formulas_ == []


@MODELS
def test_only_allowed_operators_appear(model):
    X = pd.read_csv(CONCRETE)
    y = X.pop("strength")
    formulas = search(model=model, operators=["*", "div"], max_nodes=5).fit(X, y).formulas_
    assert formulas
    for formula in formulas:
        assert not any(it in formula for it in (" + ", " - ", "^", "log", "sqrt", "min", "max"))
        assert len(formula.split()) <= 5


def test_own_formulas_are_kept_and_built_on(make_frame):
    X, _ = uniform(800, 3)
    frame = make_frame({"net-pay": X[:, 0], "größe": X[:, 1], "850": X[:, 2]})
    y = X[:, 0] / (X[:, 1] + 7) * X[:, 2]
    step = search(start_from=["`net-pay`/(größe+7)"], max_features=2).fit(frame, y)
    assert step.formulas_[0] == "`net-pay` / (größe + 7)"
    assert len(step.formulas_) == 2
    assert step.formulas_[0] in step.formulas_[1]
    assert np.isnan(step.gains_[0])


def test_bounds_leave_room_but_hold_a_wild_row():
    X, _ = uniform(500, 2)
    y, beyond = X[:, 0] * X[:, 1], np.array([[5.5, 5.5], [1e6, 1e6]])
    near, wild = search().fit(X, y).transform(beyond)[:, 2]
    assert (near, wild < 100) == (5.5 * 5.5, True)
    assert search(bounds=False).fit(X, y).transform(beyond)[1, 2] == 1e12


def test_works_in_a_parallel_grid_search():
    X, random = uniform(300, 4)
    y = X[:, 0] / X[:, 1] ** 2 + 0.01 * random.normal(size=300)
    grid = {"featuresearch__operators": [["plus"], None]}
    best = GridSearchCV(make_pipeline(search(), RidgeCV()), grid, cv=2, n_jobs=2).fit(X, y)
    assert best.best_params_ == {"featuresearch__operators": None}
    assert best.best_score_ > 0.99


@pytest.mark.parametrize("seed", range(4))
def test_the_first_formula_really_adds_what_is_claimed(seed):
    X = pd.read_csv(CONCRETE)
    y = X.pop("strength")
    step = search(random_state=seed).fit(X, y)
    with_first = step.transform(X).iloc[:, : X.shape[1] + 1]
    before, after = (LinearRegression().fit(it, y).score(it, y) for it in (X, with_first))
    assert step.gains_[0] == pytest.approx(after - before, abs=0.01)
    assert step.gains_[0] > 0.15
