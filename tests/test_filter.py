"""The correlation filter against pandas, SciPy, R and its own definition."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from featsmith import CorrelationFilter

ROOT = Path(__file__).parents[1]
METHODS = ["pearson", "spearman", "kendall"]
STRATEGIES = ["iterative", "cluster", "step_corr"]


def related(rows, width, seed=0, missing=0.0, factors=4):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, factors)) @ rng.normal(size=(factors, width))
    X += rng.normal(size=(rows, width)) * rng.uniform(0.05, 1, width)
    X[rng.random(X.shape) < missing] = np.nan
    return pd.DataFrame(X).add_prefix("c")


def kept(X, y=None, **options):
    return list(CorrelationFilter(**options).fit(X, y).get_feature_names_out())


def iterative_by_definition(R, threshold):
    S = np.abs(np.nan_to_num(R + R.T)) / 2
    np.fill_diagonal(S, 0)
    left, order = S.copy(), []
    closest = left.max(axis=1)
    while closest.max() > threshold:
        i = closest.argmax()
        pair = sorted([i, left[i].argmax()], reverse=True)
        loser = max(pair, key=lambda j: (round(left[j].sum(), 10), round(S[j].sum(), 10)))
        stale = np.flatnonzero(left[loser] == closest)
        left[loser] = left[:, loser] = closest[loser] = 0
        closest[stale] = left[stale].max(axis=1)
        order.append(loser)
    stays = ~np.isin(np.arange(len(S)), order)
    for j in reversed(order):
        stays[j] = not (S[j, stays] > threshold).any()
    return stays


@pytest.mark.parametrize(
    "options", [{}, {"method": "kendall", "strategy": "cluster", "keep": "target"}]
)
def test_sklearn_checks(sklearn_checks, options):
    sklearn_checks(CorrelationFilter(**options))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("missing", [0, 0.05, 0.6, 0.93])
def test_matrix_matches_pandas(method, missing):
    X = related(700, 19, missing=missing)
    X["c1"], X["c2"], X["c3"] = X["c1"].round(), np.exp(5 * X["c2"]), np.sign(X["c3"])
    names, matrix = CorrelationFilter(method=method).fit(X).correlation_matrix()
    assert names == list(X)
    np.testing.assert_allclose(matrix, X.corr(method, min_periods=10), atol=1e-12, rtol=0)


@pytest.mark.parametrize(
    ("rows", "width", "method"),
    [(9000, 12, "pearson"), (90, 300, "pearson"), (90, 300, "spearman")],
)
@pytest.mark.parametrize("missing", [0, 0.1])
def test_tall_and_wide_matrices_whatever_the_threads(rows, width, method, missing):
    X = related(rows, width, missing=missing)
    one, two = (CorrelationFilter(method=method, n_jobs=n).fit(X) for n in (1, 2))
    np.testing.assert_allclose(one.correlation_matrix()[1], X.corr(method), atol=1e-12, rtol=0)
    np.testing.assert_array_equal(one.correlation_matrix()[1], two.correlation_matrix()[1])
    assert one.dropped_ == two.dropped_


@pytest.mark.parametrize("seed", range(10))
def test_iterative_follows_its_definition(seed):
    X, threshold = related(80, 40, seed, missing=0.05 * (seed % 2)), 0.2 + 0.07 * seed
    support = CorrelationFilter(threshold).fit(X).get_support()
    np.testing.assert_array_equal(support, iterative_by_definition(X.corr().to_numpy(), threshold))


@pytest.mark.parametrize("kind", ["groups", "dummies", "copies", "spectra"])
def test_screening_keeps_what_exact_arithmetic_keeps(kind):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(1300, 400))[:, rng.integers(400, size=1100)]
    X += rng.normal(size=X.shape) * rng.uniform(0.1, 0.5, 1100) * (kind != "copies")
    X = {"dummies": 1.0 * (X > 1.5), "spectra": X.cumsum(axis=1)}.get(kind, X)
    R = np.corrcoef(X, rowvar=False)
    near = np.abs(R).flat[np.abs(np.abs(R) - 0.8).argmin()]
    for threshold in [0.8] if kind == "copies" else [near - 1e-11, near + 1e-11]:
        fitted = CorrelationFilter(threshold).fit(X)
        if kind == "copies":
            assert sorted(np.unique(X[0], return_index=True)[1]) == list(fitted.get_support(True))
        elif kind != "dummies":  # Their pairs tie, which the definition above leaves to rounding.
            np.testing.assert_array_equal(
                fitted.get_support(), iterative_by_definition(R, threshold)
            )
        for name, (partner, r) in fitted.dropped_.items():
            assert abs(r - R[int(name[1:]), int(partner[1:])]) < 1e-13
    for strategy in STRATEGIES:
        exact = kept(X, threshold=0.8, strategy=strategy, method=lambda _: R)
        assert kept(X, threshold=0.8, strategy=strategy) == exact


@pytest.mark.parametrize("linkage", ["complete", "average", "single"])
def test_clusters_match_scipy(linkage):
    X = related(100, 60, factors=6)
    tree = hierarchy.linkage(squareform(1 - X.corr().abs(), checks=False), linkage)
    labels = hierarchy.fcluster(tree, 0.25, "distance")
    expected = sorted(list(X.columns[labels == label]) for label in set(labels))
    assert sorted(CorrelationFilter(0.75, linkage=linkage).fit(X).clusters()) == expected


def test_a_cluster_keeps_its_medoid():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 1)) + rng.normal(size=(500, 4)) * [0.2, 0.2, 0.01, 0.2]
    assert kept(X, strategy="cluster") == ["x2"]


def test_step_corr_follows_its_definition():
    X = related(60, 30, missing=0.05).assign(constant=1.0)
    S = X.corr().abs().fillna(0).to_numpy()
    means = S.mean(axis=0)
    flagged = {j if means[j] > means[i] else i for i, j in np.argwhere(np.triu(S, 1) > 0.6)}
    fitted = CorrelationFilter(0.6, strategy="step_corr").fit(X)
    assert set(fitted.dropped_) == set(X.columns[list(flagged)])
    assert all(abs(r) > 0.6 for _, r in fitted.dropped_.values())


@pytest.mark.parametrize("data", ["wdbc", "ames", "cells", "boston"])
def test_step_corr_matches_r(data):
    reference, table = (
        ROOT / "../shared/reference/step_corr.json",
        ROOT / f"benchmarks/data/{data}.csv",
    )
    if not (reference.exists() and table.exists()):
        pytest.skip("R's results, or the table that benchmarks/load.py writes, are absent")
    X = pd.read_csv(table).drop(columns="target")
    for case in json.loads(reference.read_text()):
        if case["data"] == data:
            fitted = CorrelationFilter(case["threshold"], case["method"], "step_corr").fit(X)
            assert set(fitted.dropped_) == set(case["dropped"])


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_order_and_names_do_not_matter(strategy):
    X = load_breast_cancer(as_frame=True).data
    for threshold in (0.1, 0.5, 0.9):
        shuffled = X.sample(frac=1, axis=1, random_state=0).add_prefix("_")
        expected = {f"_{name}" for name in kept(X, threshold=threshold, strategy=strategy)}
        assert set(kept(shuffled, threshold=threshold, strategy=strategy)) == expected


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_three_columns_thirty_degrees_apart(strategy):
    angles = np.radians([0, 30, 60])
    X = np.outer([1, -1, 0, 0], np.cos(angles)) + np.outer([0, 0, 1, -1], np.sin(angles))
    assert kept(X, threshold=0.8, strategy=strategy) == ["x0", "x2"]


def test_the_threshold_is_strict():
    X = [[1, 1], [2, 3], [3, 2]]
    assert (kept(X, threshold=0.5), kept(X, threshold=0.4999999)) == (["x0", "x1"], ["x0"])
    assert kept([[1, 1], [2, 2], [4, 4]], threshold=1) == ["x0", "x1"]


@pytest.mark.parametrize("missing", [0, 0.1])
@pytest.mark.parametrize(
    ("scale", "shift"), [(1e20, 0), (1e-14, 0), (1e200, 0), (1e-200, 0), (1, 1e9), (1, 1e12)]
)
def test_scale_and_shift_do_not_matter(scale, shift, missing):
    X = (related(5000, 8, missing=missing) * 1024).round() / 1024
    matrix = CorrelationFilter().fit(X * scale + shift).correlation_matrix()[1]
    np.testing.assert_allclose(matrix, X.corr(), atol=1e-13, rtol=0)


def test_an_outlier_in_a_row_that_is_not_shared_is_harmless():
    X = related(50, 2)
    expected = X[1:].corr().iloc[0, 1]
    X.iloc[0] = 1e30, np.nan
    assert CorrelationFilter().fit(X).top_pairs()[0].r == pytest.approx(expected, abs=1e-14)


@pytest.mark.parametrize("method", METHODS)
def test_what_has_no_correlation_passes_through(make_frame, method):
    a = [float(it) for it in range(30)]
    columns = {
        "net-pay": a,
        "text": list("abc") * 10,
        "tenth": [0.1] * 30,
        "third": [0.3] * 30,
        "a / b": [None, *a[1:]],
        "empty": [np.nan] * 30,
        "two rows": [1.0, 2.0] + [None] * 28,
        "late": [0.1] * 29 + [None],
    }
    fitted = CorrelationFilter(0, method).fit(make_frame(columns))
    assert fitted.dropped_ == {"a / b": ("net-pay", 1.0)}
    assert fitted.transform(make_frame(columns)).shape == (30, 7)


@pytest.mark.parametrize("method", METHODS)
def test_a_column_that_is_constant_on_the_shared_rows(method):
    X = pd.DataFrame({"a": [0.1] * 20 + [5, 7], "b": [*range(20), None, None]})
    assert np.isnan(CorrelationFilter(method=method).fit(X).correlation_matrix()[1][0, 1])


def test_min_overlap():
    X = pd.DataFrame({"a": range(40), "b": [1, 2, 3, 4] + [None] * 36})
    assert (kept(X), kept(X, min_overlap=4)) == (["a", "b"], ["a"])


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("method", METHODS)
def test_choosing_which_column_stays(strategy, method):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(400, 1)) + 0.1 * rng.normal(size=(400, 4)), columns=[*"abcd"])
    y = X["c"].copy()
    X["b"] *= 3
    X.loc[:5, [*"abc"]] = np.nan
    options = {"threshold": 0.7, "strategy": strategy, "method": method}
    assert kept(X, keep="most_variable", **options) == ["b"]
    assert kept(X, keep="most_complete", **options) == ["d"]
    for target in (y, pd.qcut(y, 12, labels=[*"qwertyuiopas"]), y > 0):
        assert kept(X, target, keep="target", **options) == ["c"]
    assert kept(X, keep="most_variable", protect=["a", 3], **options) == ["a", "d"]


def test_summaries():
    X = related(100, 25).assign(text="a")
    fitted = pickle.loads(pickle.dumps(CorrelationFilter(method="spearman").fit(X)))
    R = X.corr("spearman", numeric_only=True)
    pairs = R.where(np.triu(np.ones(R.shape, bool), 1)).stack().dropna()
    expected = pairs.sort_values(key=abs, ascending=False)[:5]
    assert [pair[:2] for pair in fitted.top_pairs(n=5)] == list(expected.index)
    assert len(fitted.top_pairs(n=10**12)) == 300
    names, matrix = fitted.correlation_matrix(clustered=True)
    np.testing.assert_allclose(matrix, R.loc[names, names], atol=1e-13)
    assert abs(np.subtract(*map(names.index, expected.index[0]))) == 1
    assert fitted.correlation_matrix(X, columns=["c3", 1])[0] == ["c3", "c1"]
    assert len(fitted.kept_by_threshold()) == 101


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_kept_by_threshold_agrees_with_fitting(strategy):
    X, grid = related(100, 25).assign(text="a"), [0.9, 0, 0.3, 0.6, 1]
    counts = CorrelationFilter(strategy=strategy).fit(X).kept_by_threshold(thresholds=grid)
    assert counts == {it: len(kept(X, threshold=it, strategy=strategy)) for it in grid}


def test_a_wide_fit_stores_no_matrix():
    X = related(30, 1200)
    fitted = CorrelationFilter().fit(X)
    assert len(pickle.dumps(fitted)) < 300_000
    with pytest.raises(ValueError, match="pass X"):
        fitted.top_pairs()
    assert abs(fitted.top_pairs(X)[0].r) == pytest.approx(
        np.abs(np.triu(np.corrcoef(X.T), 1)).max()
    )


def test_a_function_as_the_method():
    X = related(60, 12).assign(text="a", one=0.1, other=0.1)
    assert kept(X, threshold=0.6, method=lambda X: X.corr("kendall")) == kept(
        X, threshold=0.6, method="kendall"
    )
    with np.errstate(all="ignore"):
        assert kept(X, method=lambda X: np.corrcoef(X, rowvar=False)) == kept(X)


def test_grid_search():
    X = related(90, 10)
    pipeline = make_pipeline(CorrelationFilter(), Ridge())
    search = GridSearchCV(pipeline, {"correlationfilter__threshold": [0.01, 0.99]}, cv=3)
    assert search.fit(X, X["c0"] - X["c1"]).best_params_ == {"correlationfilter__threshold": 0.99}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": 1.5}, "threshold must be from 0 to 1, got 1.5"),
        ({"threshold": np.nan}, "threshold"),
        ({"method": "cosine"}, "method.*cosine"),
        ({"strategy": "best"}, "strategy.*iterative"),
        ({"protect": ["c11"]}, "did you mean 'c1'"),
        ({"min_overlap": 1}, "min_overlap must be at least 2"),
        ({"keep": "target"}, "requires y"),
        ({"method": lambda X: np.eye(2)}, r"shape \(3, 3\)"),
        ({"method": lambda X: 2 * np.eye(3)}, "within -1 to 1"),
        ({"method": lambda X: np.tri(3)}, "symmetric"),
        ({"method": lambda X: X.corr().iloc[::-1, ::-1]}, "order"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        CorrelationFilter(**options).fit(related(20, 3))


@pytest.mark.parametrize(("width", "method"), [(5, "pearson"), (5, "kendall"), (1100, "pearson")])
def test_infinity_is_refused_with_its_place(width, method):
    X = related(1100, width)
    X.loc[7, "c3"] = np.inf
    with pytest.raises(ValueError, match="'c3' holds infinity at row index 7"):
        CorrelationFilter(method=method).fit(X)
