"""The quadratic programme, against its definition."""

from functools import partial

import numpy as np
import pytest
from scipy.stats import f_oneway
from sklearn.metrics import normalized_mutual_info_score
from sklearn.tree import DecisionTreeRegressor

from featsmith import QPSelector

pytestmark = pytest.mark.filterwarnings("ignore:Nothing helps")


@pytest.fixture(autouse=True)
def _seeded():
    """`random_state=None` draws from NumPy's global generator."""
    np.random.seed(0)


def factors(rows, width, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 4)) @ rng.normal(size=(4, width))
    X += 0.2 * rng.normal(size=X.shape)
    return X, X[:, 0] - X[:, 1] + rng.normal(size=rows)


def assert_optimal(selector, Q, b, alpha=None):
    alpha = Q.mean() / (Q.mean() + b.mean()) if alpha is None else alpha
    shift = max(0, -np.linalg.eigvalsh(Q)[0])
    a, Q = selector.weights_, Q + shift * np.eye(len(b))
    assert (selector.alpha_, selector.shift_) == pytest.approx((alpha, shift), abs=1e-6)
    assert a.min() >= 0
    assert a.sum() == pytest.approx(1)
    assert selector.objective_ == pytest.approx((1 - alpha) * a @ Q @ a - alpha * b @ a, abs=1e-8)
    # On a convex problem this gap bounds the distance from the minimum.
    gradient = 2 * (1 - alpha) * Q @ a - alpha * b
    assert a @ gradient - gradient.min() < 1e-8


@pytest.mark.parametrize("alpha", [None, 0, 0.9, 1])
@pytest.mark.parametrize("shape", [(200, 5), (200, 40), (40, 300)])
def test_weights_solve_the_programme(shape, alpha):
    X, y = factors(*shape)
    selector = QPSelector(3, alpha="auto" if alpha is None else alpha).fit(X, y)
    R = abs(np.corrcoef(X.T, y))
    assert_optimal(selector, R[:-1, :-1], R[-1, :-1], alpha)
    assert (np.diff(selector.weights_[np.argsort(selector.ranking_)]) <= 0).all()
    np.testing.assert_array_equal(selector.get_support(), selector.ranking_ <= 3)


def test_missing_values_count_as_the_mean():
    X, y = factors(200, 6)
    X[20:, 4], X[::3, 1] = np.nan, np.nan
    selector = QPSelector(6).fit(X, y)
    R = np.corrcoef(np.where(np.isnan(X), np.nanmean(X, axis=0), X).T, y)
    assert_optimal(selector, abs(R[:-1, :-1]), abs(R[-1, :-1]))
    np.testing.assert_allclose(selector.diagnostics_["vif"], np.diag(np.linalg.inv(R[:-1, :-1])))


def test_smooth_spectra_converge():
    rng = np.random.default_rng(0)
    peaks = np.exp(-((np.linspace(0, 1, 200) - rng.random((6, 1))) ** 2) / 0.05)
    amounts = rng.random((80, 6))
    X, y = amounts @ peaks + 1e-5 * rng.normal(size=(80, 200)), amounts[:, 0]
    R = abs(np.corrcoef(X.T, y))
    assert_optimal(QPSelector(3).fit(X, y), R[:-1, :-1], R[-1, :-1])


def test_mutual_information_of_discrete_columns():
    rng = np.random.default_rng(0)
    X = rng.integers(3, size=(500, 5))
    X[:, 1] = np.where(rng.random(500) < 0.5, X[:, 0], X[:, 1])
    X[:, 3], X[:, 4] = rng.random(500) < 0.02, rng.random(500) < 0.98
    y = (X[:, 0] == 1) + (X[:, 2] == 1) * 1
    information = partial(normalized_mutual_info_score, average_method="geometric")
    kind = "mutual_information"
    selector = QPSelector(2, similarity=kind, relevance=kind).fit(X, y)
    Q = np.array([[information(a, b) for a in X.T] for b in X.T])
    assert_optimal(selector, Q, np.array([information(a, y) for a in X.T]))
    assert selector.selected_.tolist() == [0, 2]


def test_mutual_information_sees_a_curve():
    X = np.random.default_rng(0).uniform(-1, 1, size=(500, 10))
    tree = DecisionTreeRegressor(max_depth=4, random_state=0)
    selector = QPSelector(relevance="mutual_information", estimator=tree).fit(X, X[:, 6] ** 2)
    assert selector.selected_.tolist() == [6]
    assert selector.helps_


def test_relevance_to_classes_is_the_correlation_ratio():
    X, y = factors(150, 6)
    y = np.digitize(y, np.quantile(y, [0.3, 0.8]))
    F = f_oneway(*(X[y == label] for label in range(3))).statistic
    np.testing.assert_allclose(QPSelector(2).fit(X, y).relevance_, np.sqrt(2 * F / (2 * F + 147)))


def test_a_mirrored_copy_takes_no_weight():
    X, y = factors(200, 8)
    weights = QPSelector(2).fit(np.c_[X, -X[:, 0]], y).weights_
    np.testing.assert_allclose(weights, [*QPSelector(2).fit(X, y).weights_, 0], atol=1e-8)


def test_a_threshold_sets_the_count():
    X, y = factors(200, 20)
    selector = QPSelector(threshold=0.03).fit(X, y)
    np.testing.assert_array_equal(selector.get_support(), selector.weights_ > 0.03)
    assert QPSelector(threshold=1).fit(X, y).n_features_ == 1
    with pytest.raises(ValueError, match="left out when n_features is given"):
        QPSelector(2, threshold=0.1).fit(X, y)


def test_only_the_most_relevant_columns_of_a_wide_table_are_weighed():
    selector = QPSelector(15, max_candidates=10).fit(*factors(100, 50))
    assert selector.n_features_ == 15
    assert not selector.weights_[np.argsort(-selector.relevance_)[10:]].any()
    assert "10 most relevant" in selector.notes_[0]


def test_screening_leaves_alpha_as_it_is():
    X = np.random.default_rng(0).normal(size=(50, 1200)).repeat(2, axis=1)
    whole, screened = (QPSelector(2, max_candidates=it).fit(X, X[:, 0]) for it in (1200, 200))
    assert screened.alpha_ == pytest.approx(whole.alpha_, abs=0.01)
    assert screened.weights_.argmax() == 0
    assert screened.helps_


@pytest.mark.parametrize("options", [{"n_features": 2}, {}, {"threshold": 0.02}])
@pytest.mark.parametrize("as_class", [False, True])
def test_the_target_itself_leads_its_noisy_copies(options, as_class):
    rng = np.random.default_rng(0)
    y = rng.normal(size=400)
    X = y[:, None] + 3 * rng.normal(size=(400, 50))
    X[:, 17] = y
    selector = QPSelector(**options).fit(X, y > 0 if as_class else y)
    assert selector.weights_[17] == 0
    assert selector.ranking_[17] == 1
    assert 17 in selector.selected_
    assert selector.get_support()[selector.weights_ > options.get("threshold", 1)].all()


def test_columns_without_weight_follow_by_what_they_add():
    rng = np.random.default_rng(0)
    signal, drift = rng.normal(size=(2, 200))
    X = np.c_[(signal + 3 * drift)[:, None] + 0.01 * rng.normal(size=(200, 30)), drift]
    selector = QPSelector(2, alpha=1).fit(X, signal + 0.5 * drift)
    assert np.count_nonzero(selector.weights_) == 1
    assert selector.selected_.tolist() == [selector.weights_.argmax(), 30]
    assert selector.diagnostics_["adjusted_r2"] > 0.99
