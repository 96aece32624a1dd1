"""The genetic search, against scikit-learn's scores and exhaustive search."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, ShuffleSplit, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from featsmith import GeneticSelector

pytestmark = pytest.mark.filterwarnings("ignore:Nothing helps")


@pytest.fixture(autouse=True)
def _seeded():
    """`random_state=None` draws from NumPy's global generator."""
    np.random.seed(0)


def collinear(rows=150, width=8, seed=0, missing=0.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, width)) + rng.normal(size=(rows, 1))
    y = X[:, 0] - X[:, 3] + 0.5 * X[:, 5] + rng.normal(size=rows)
    X[rng.random(X.shape) < missing] = np.nan
    return X, y


@pytest.mark.parametrize(
    ("scoring", "cuts"),
    [
        ("r2", None),
        ("neg_root_mean_squared_error", None),
        ("roc_auc", [0]),
        ("roc_auc_ovr", [-1, 1]),
        *itertools.product(["neg_log_loss", "accuracy", "f1_macro"], [[0], [-1, 1]]),
    ],
)
def test_native_scores_are_scikit_learns(scoring, cuts):
    X, y = collinear(missing=0.1)
    y = np.digitize(y, cuts) if cuts else y
    cv = StratifiedKFold(4) if cuts else ShuffleSplit(10, test_size=0.3, random_state=0)
    selector = GeneticSelector(3, scoring=scoring, cv=cv).fit(X, y)
    model = LogisticRegression(tol=1e-8) if cuts else LinearRegression()
    pipeline = make_pipeline(StandardScaler(), SimpleImputer(), model)
    expected = cross_val_score(pipeline, selector.transform(X), y, cv=cv, scoring=scoring).mean()
    assert selector.score_ == pytest.approx(expected, abs=2e-4 if cuts else 1e-10)


@pytest.mark.parametrize("polish", [True, False])
def test_reaches_the_exhaustive_optimum(polish):
    X, y = collinear(50, 12, seed=1)
    folds = list(KFold(5).split(X))

    def score(subset):
        A = np.c_[np.ones(50), X[:, subset]]
        errors = (y[b] - A[b] @ np.linalg.lstsq(A[a], y[a])[0] for a, b in folds)
        return sum(-np.mean(e**2) / y[b].var() for e, (_, b) in zip(errors, folds, strict=True))

    best = max(itertools.combinations(range(12), 5), key=score)
    assert tuple(GeneticSelector(5, cv=folds, polish=polish).fit(X, y).selected_) == best


def test_sixteen_of_512():
    rng = np.random.default_rng(0)
    shared = np.repeat(rng.normal(size=(1000, 64)), 8, axis=1)
    X = 0.98**0.5 * shared + 0.02**0.5 * rng.normal(size=(1000, 512))
    true = rng.choice(512, 16, replace=False)
    signal = X[:, true] @ rng.choice([-1, 1], 16)
    y = signal + signal.std() / 3 * rng.normal(size=1000)
    score_of_the_truth = cross_val_score(LinearRegression(), X[:, true], y).mean()
    assert GeneticSelector(16, cv=KFold(5)).fit(X, y).score_ >= score_of_the_truth - 1e-12


def test_history_and_both_stopping_rules():
    X, y = collinear(width=30)
    settled = GeneticSelector(4, max_generations=10_000).fit(X, y)
    assert settled.stop_reason_ == "converged"
    assert settled.n_generations_ < 500
    long = GeneticSelector(4, max_generations=10_000, patience=0, population_size=6, polish=False)
    history = long.fit(X, y).history_
    assert (long.stop_reason_, long.n_generations_) == ("generations", 10_000)
    assert history["generation"][[0, -1]].tolist() == [0, 10_000]
    assert (np.diff(history["best_score"]) >= 0).all()
    assert history["best_score"][0] < history["best_score"][-1] == long.score_
    assert (history["mean_score"] <= history["best_score"]).all()
    np.testing.assert_allclose(history["frequency"].sum(axis=1), 4, rtol=1e-6)
    assert len(long.elapsed_) == len(history["generation"])
    assert (np.diff(long.elapsed_) > 0).all()
    assert len(pickle.dumps(long)) < 30_000


def test_only_a_default_search_ends_when_it_stalls():
    X, y = collinear(width=60)
    brief, thorough = (
        GeneticSelector(4, patience=it, random_state=0).fit(X, y) for it in (None, 20)
    )
    assert (brief.stop_reason_, thorough.stop_reason_) == ("stalled", "converged")
    assert brief.n_generations_ < thorough.n_generations_
    assert brief.score_ == pytest.approx(thorough.score_)


@pytest.mark.parametrize("cv", [KFold(5), KFold(11)])
@pytest.mark.parametrize("wild", [0, 1e7])
def test_scores_keep_their_digits_beside_a_wild_cell(cv, wild):
    X, y = collinear()
    X[0, 1] += wild
    expected = cross_val_score(make_pipeline(StandardScaler(), LinearRegression()), X, y, cv=cv)
    assert GeneticSelector(8, cv=cv).fit(X, y).score_ == pytest.approx(expected.mean(), rel=1e-7)


def test_a_time_limit_gives_the_best_so_far():
    X, y = collinear(100, 600)
    endless = {"max_generations": 10**9, "patience": 0}
    for limit in (0.2, 1e-9):
        selector = GeneticSelector(10, time_limit=limit, **endless).fit(X, y)
        assert (selector.stop_reason_, selector.n_features_) == ("time_limit", 10)
        assert selector.timed_out_
        assert "time limit" in selector.notes_[-1]
    assert not GeneticSelector(2, time_limit=1e6).fit(X, y).timed_out_


def test_progress_is_shown(capsys):
    options = {"max_generations": 10**9, "patience": 0, "time_limit": 0.4}
    GeneticSelector(2, verbose=True, **options).fit(*collinear())
    assert "evolving" in capsys.readouterr().err


def test_dummies_stay_together():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(300, 4)), columns=list("abcd"))
    dummies = pd.get_dummies(rng.choice(list("xyz"), 300))
    X, y = frame.join(dummies), 3 * dummies["x"] + frame["b"] + 0.1 * rng.normal(size=300)

    def chosen(n_features, columns=X.columns):
        selector = GeneticSelector(n_features, together=[["x", "y", "z"]]).fit(X[columns], y)
        return "".join(selector.get_feature_names_out())

    assert [chosen(1), chosen(3), chosen(4), chosen("auto")] == ["b", "xyz", "bxyz", "bxyz"]
    with pytest.raises(ValueError, match="such as 1 or 3, got 2"):
        chosen(2, list("axyz"))
    with pytest.raises(ValueError, match="list of lists"):
        GeneticSelector(together=["x", "y"]).fit(X, y)
    with pytest.raises(ValueError, match="'y' twice"):
        GeneticSelector(together=[["x", "y"], ["y", "z"]]).fit(X, y)


@pytest.mark.parametrize("n_features", [2, "auto"])
def test_an_estimator_finds_what_no_line_can(n_features):
    X = np.random.default_rng(0).uniform(-1, 1, size=(300, 6))
    y = np.where(X[:, 1] * X[:, 4] > 0, "same", "different")
    selector = GeneticSelector(n_features, KNeighborsClassifier(), cv=3, n_jobs=1).fit(X, y)
    assert selector.selected_.tolist() == [1, 4]
    assert selector.helps_
    assert not GeneticSelector(n_features).fit(X, y).helps_


def test_an_estimator_is_honest_on_noise():
    rng = np.random.default_rng(0)
    tree = DecisionTreeClassifier(max_depth=2, random_state=0)
    selector = GeneticSelector(2, tree, cv=3, max_generations=2, population_size=10, n_jobs=1)
    selector.fit(rng.normal(size=(50, 60)), rng.integers(2, size=50))
    assert selector.score_ > 0.6
    assert not selector.helps_


@pytest.mark.parametrize(
    ("estimator", "scoring", "n_jobs"),
    [
        (DecisionTreeRegressor(max_depth=3, random_state=0), "neg_mean_absolute_error", 2),
        (DecisionTreeRegressor(max_depth=3, random_state=0), "r2", 1),
        (LinearRegression(), lambda model, X, y: model.score(X, y) - model.coef_.std(), 1),
        (LinearSVC(random_state=0), "roc_auc", 1),
        (LogisticRegression(), "neg_log_loss", 1),
    ],
)
def test_any_estimator_and_scorer(estimator, scoring, n_jobs):
    X, y = collinear(width=6, missing=0.1 * isinstance(estimator, DecisionTreeRegressor))
    y = y if isinstance(estimator, RegressorMixin) else np.where(y > 0, 10, 9)
    selector = GeneticSelector(2, estimator, scoring, KFold(3), n_jobs=n_jobs).fit(X, y)
    scores = cross_val_score(estimator, selector.transform(X), y, cv=KFold(3), scoring=scoring)
    assert selector.score_ == pytest.approx(scores.mean())
    assert selector.helps_


def test_weights_reach_the_fit_and_the_score():
    X, y = collinear(width=6)
    weights = np.random.default_rng(0).uniform(0.1, 5, 150)
    native = GeneticSelector(2, random_state=0).fit(X, y, weights)
    own = GeneticSelector(2, make_pipeline(LinearRegression()), random_state=0, n_jobs=1)
    assert own.fit(X, y, weights).score_ == pytest.approx(native.score_)


def test_an_estimators_error_reaches_the_caller():
    class Broken(RegressorMixin, BaseEstimator):
        def fit(self, X, y):
            raise ZeroDivisionError("my own fault")

    with pytest.raises(ZeroDivisionError, match="my own fault"):
        GeneticSelector(2, Broken(), n_jobs=1).fit(*collinear())
