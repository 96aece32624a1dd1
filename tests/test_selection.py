"""What both selectors promise."""

import multiprocessing
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, LeaveOneOut, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale

from featsmith import GeneticSelector, QPSelector, Recipe

pytestmark = pytest.mark.filterwarnings("ignore:Nothing helps")


@pytest.fixture(autouse=True)
def _seeded():
    """`random_state=None` draws from NumPy's global generator."""
    np.random.seed(0)


@pytest.fixture(params=[GeneticSelector, QPSelector])
def Selector(request):
    return request.param


def linear(rows=200, width=12, seed=0):
    """Columns 2 and 7 make the target."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, width))
    return X, X[:, 2] - X[:, 7] + 0.3 * rng.normal(size=rows)


def test_scikit_learns_checks(Selector, sklearn_checks):
    reason = "repeated rows fall into different folds"
    sklearn_checks(Selector(), {"check_sample_weight_equivalence_on_dense_data": reason})


@pytest.mark.parametrize("n_features", ["auto", 2])
@pytest.mark.parametrize("cuts", [None, [0], [-0.7, 0.7]])
def test_finds_the_useful_columns(Selector, n_features, cuts):
    X, y = linear(400)
    selector = Selector(n_features).fit(X, np.digitize(y, cuts) if cuts else y)
    assert selector.get_support(indices=True).tolist() == [2, 7]
    assert selector.helps_
    assert selector.task_ == ("classification" if cuts else "regression")
    assert selector.scoring_ == ("roc_auc" if cuts else "r2")
    np.testing.assert_array_equal(selector.transform(X), X[:, [2, 7]])


@pytest.mark.parametrize("n_features", ["auto", 4])
@pytest.mark.parametrize("classes", [None, 2])
def test_noise_does_not_help(Selector, n_features, classes):
    for seed in range(4):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(60, 150))
        y = rng.integers(classes, size=60) if classes else rng.normal(size=60)
        with pytest.warns(UserWarning, match="Nothing helps"):
            selector = Selector(n_features).fit(X, y)
        assert not selector.helps_
        assert selector.get_support().sum() == (1 if n_features == "auto" else 4)


@pytest.mark.parametrize("n_features", ["auto", 2])
@pytest.mark.parametrize("wild", [30, 1e6])
def test_one_wild_cell_does_not_hide_what_helps(Selector, n_features, wild):
    X, y = linear()
    X[0, 2] = wild
    selector = Selector(n_features).fit(X, y)
    assert selector.helps_
    assert 7 in selector.selected_


@pytest.mark.parametrize("n_features", ["auto", 2])
@pytest.mark.parametrize("wild", [[50], [1e300], [-1e3, 1e9], [9999] * 6])
def test_wild_targets_are_left_out(Selector, n_features, wild):
    X, y = linear()
    y[3 : 3 + len(wild)] = wild
    selector = Selector(n_features).fit(X, y)
    assert selector.selected_.tolist() == [2, 7]
    assert selector.helps_
    assert selector.diagnostics_["rows"] == 200 - len(wild)
    assert selector.notes_[0].startswith(f"Left out {len(wild)} row(s), such as index 3,")


def test_large_targets_stay_if_they_are_a_pattern(Selector):
    X, y = linear()
    X[:, 4] = np.arange(200) % 25 == 0
    for target in (y + 1e4 * X[:, 4], 7.5 * X[:, 4], np.exp(y / 2)):
        selector = Selector(1, task="regression").fit(X, target)
        assert selector.diagnostics_["rows"] == 200
    assert Selector(1).fit(X, y + 1e4 * X[:, 4]).selected_.tolist() == [4]


def test_groups_expose_columns_that_only_tell_groups_apart(Selector):
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(20), 15)
    X = rng.normal(size=(20, 40))[groups] + 0.05 * rng.normal(size=(300, 40))
    y = rng.normal(size=20)[groups] + 0.05 * rng.normal(size=300)
    assert Selector(5).fit(X, y).helps_
    assert not Selector(5).fit(X, y, groups=groups).helps_
    assert not Selector(5, cv=GroupKFold(4)).fit(X, y, groups=groups).helps_


@pytest.mark.parametrize("cv", [TimeSeriesSplit(3), LeaveOneOut(), "generator", "one split"])
def test_any_splitter(Selector, cv):
    X, y = linear(80)
    own = {"generator": KFold(3).split(X), "one split": [(range(50), range(50, 80))]}
    selector = Selector(2, cv=own.get(cv, cv)).fit(X, y)
    assert selector.selected_.tolist() == [2, 7]
    assert selector.helps_


def test_counts_are_exact(Selector):
    X, y = linear(60, 3000)
    assert Selector(10).fit(X, y).get_support().sum() == 10
    capped = Selector(100).fit(X[:, :10], y)
    assert capped.get_support().all()
    assert "only 10" in capped.notes_[0]
    assert Selector().fit(X[:, 2:3], y).selected_.tolist() == [0]
    assert Selector(30).fit(X[:12, :50], y[:12]).n_features_ == 30
    assert Selector(max_features=1).fit(X[:, :10], y).n_features_ == 1


def test_columns_that_must_stay(Selector):
    X, y = linear()
    assert Selector(3, protect=[5]).fit(X, y).selected_.tolist() == [2, 5, 7]
    assert Selector(protect="x5").fit(X, y).selected_.tolist() == [2, 5, 7]
    with pytest.raises(ValueError, match="such as 2, got 1"):
        Selector(1, protect=[0, 1]).fit(X, y)


def test_frames_with_odd_names_text_and_booleans(Selector, make_frame, tmp_path):
    X, y = linear()
    flag = X[:, 0] > 0
    columns = {"net-pay": X[:, 2], "town": ["a", "b"] * 100, "850": X[:, 1], "a / b": X[:, 7]}
    frame = make_frame(columns | {"größe": flag})
    selector = Selector(3).fit(frame, y + 3 * flag)
    assert selector.get_feature_names_out().tolist() == ["net-pay", "town", "a / b", "größe"]
    assert "'town'" in selector.notes_[0]
    assert type(selector.transform(frame)) is type(frame)
    selector.recipe_.save(tmp_path / "recipe.json")
    assert Recipe.load(tmp_path / "recipe.json") == selector.recipe_


@pytest.mark.parametrize(("factor", "offset"), [(1e20, 0), (1e-14, 0), (1, 1e9), (1e200, 0)])
def test_scale_and_offset_change_nothing(Selector, factor, offset):
    X, y = linear()
    plain, moved = Selector(random_state=0).fit(X, y), Selector(random_state=0)
    moved.fit(X * factor + offset, y * factor + offset)
    assert moved.size_scores_ == pytest.approx(plain.size_scores_, abs=1e-5)
    assert moved.selected_.tolist() == [2, 7]


def test_constants_copies_and_gaps(Selector):
    X, y = linear()
    X[:, 0], X[:, 1], X[:, 9] = 0.1, np.nan, -2 * X[:, 2]
    X[::9, 7] = np.nan
    assert Selector().fit(X, y).selected_.tolist() == [2, 7]
    assert not {0, 1, 9} & set(Selector(9).fit(X, y).selected_)
    everything = Selector(12).fit(X, y)
    assert np.flatnonzero(np.isinf(everything.diagnostics_["vif"])).tolist() == [0, 1, 2, 9]
    assert np.isnan(everything.transform(X)[0, 7])
    for target in (np.full(200, 0.5), ["same"] * 200):
        assert not Selector().fit(X, target).helps_
    assert not Selector().fit(np.ones((200, 3)), y).helps_


def test_a_rare_class_and_text_labels(Selector):
    rng = np.random.default_rng(0)
    codes = np.r_[np.arange(98) % 9, 9, 9]
    X = rng.normal(size=(100, 6))
    X[:, 4] += 2 * codes
    selector = Selector(1).fit(X, pd.Series(codes).map("class {}".format).astype("category"))
    assert selector.selected_.tolist() == [4]
    assert selector.helps_


def test_weights_decide(Selector):
    X, _ = linear(400)
    early = np.arange(400) < 200
    y = np.where(early, X[:, 1], X[:, 4])
    assert Selector(1).fit(X, y, sample_weight=early * 1.0).selected_.tolist() == [1]
    assert Selector(1).fit(X, y, sample_weight=1.01 - early).selected_.tolist() == [4]


def test_diagnostics_follow_the_textbook(Selector):
    X, y = linear()
    X[:, 7] += X[:, 2]
    selector = Selector(4).fit(X, y)
    chosen, n = selector.transform(X), len(y)

    def rss(columns):
        return np.linalg.lstsq(np.c_[np.ones(n), columns], y)[1][0]

    expected = {
        "rows": n,
        "vif": np.diag(np.linalg.inv(np.corrcoef(chosen.T))),
        "condition_number": np.linalg.cond(scale(chosen)),
        "rss": rss(chosen),
        "adjusted_r2": 1 - rss(chosen) / (n - 5) / y.var(ddof=1),
        "cp": rss(chosen) / (rss(X) / (n - 13)) - n + 2 * 5,
        "bic": n * np.log(rss(chosen) / n) + 5 * np.log(n),
    }
    for name, value in expected.items():
        np.testing.assert_allclose(selector.diagnostics_[name], value, rtol=1e-7, err_msg=name)
    assert Selector(2).fit(X[:10], y[:10]).diagnostics_["cp"] is None

    X, y = load_wine(return_X_y=True)
    selector = Selector(2).fit(X, y)
    chosen = scale(selector.transform(X))
    model = LogisticRegression(tol=1e-8).fit(chosen, y)
    deviance = 2 * len(y) * log_loss(y, model.predict_proba(chosen))
    assert selector.diagnostics_["bic"] == pytest.approx(deviance + 6 * np.log(len(y)), rel=1e-3)
    assert selector.diagnostics_["rss"] is None


def test_stability(Selector):
    X, y = linear(width=40)
    assert Selector(2).fit(X, y).stability_ is None
    steady = Selector(2, n_resamples=6).fit(X, y)
    assert steady.stability_ == 1
    np.testing.assert_array_equal(steady.selection_frequency_, steady.get_support())
    shaky = Selector(8, n_resamples=6).fit(X, y)
    share = shaky.selection_frequency_
    assert share.sum() == pytest.approx(8)
    assert shaky.stability_ == pytest.approx(1 - 6 / 5 * np.mean(share * (1 - share)) / 0.16)
    assert shaky.stability_ < 0.9


def test_a_tall_table_is_sampled_and_says_so(Selector):
    selector = Selector().fit(*linear(120_000, 8))
    assert selector.selected_.tolist() == [2, 7]
    assert selector.notes_ == ["Learnt from a sample of 50,000 of the 120,000 rows."]


def test_a_refit_forgets_and_a_pickle_remembers(Selector):
    X, y = linear()
    selector = Selector(2).fit(X, y).fit(X, X[:, 0] + X[:, 1])
    assert pickle.loads(pickle.dumps(selector)).selected_.tolist() == [0, 1]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_no_hang_in_workers(Selector):
    X, y = linear()
    Selector().fit(X, y)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(Selector().fit, (X, y)).get(60).selected_.tolist() == [2, 7]
    name = f"{Selector.__name__.lower()}__n_features"
    search = GridSearchCV(make_pipeline(Selector(), LinearRegression()), {name: [1, 2]}, n_jobs=2)
    assert search.fit(X, y).best_params_ == {name: 2}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"n_features": 0}, "n_features must be at least 1, got 0"),
        ({"n_features": "many"}, "n_features must be 'auto' or a count"),
        ({"n_features": 0.5}, "n_features"),
        ({"scoring": "auc"}, "r2 or rmse for regression"),
        ({"scoring": "r2", "cv": LeaveOneOut()}, "R² is undefined"),
        ({"scoring": "nonsense"}, "nonsense"),
        ({"protect": ["x70"]}, "did you mean 'x7'|did you mean 'x0'"),
        ({"min_gain": -1}, "min_gain"),
        ({"n_resamples": 1}, "at least 2"),
    ],
)
def test_bad_settings_are_named(Selector, options, words):
    with pytest.raises(ValueError, match=words):
        Selector(**options).fit(*linear(30))


def test_infinity_is_refused_with_its_place(Selector):
    X, y = linear()
    X[5, 3] = np.inf
    with pytest.raises(ValueError, match="'x3' holds infinity at row index 5"):
        Selector().fit(X, y)


@pytest.mark.parametrize("k", [0.2, 0.8])
def test_collinear_stress_sets(Selector, k):
    raw = np.random.default_rng(0).normal(size=(500, 52))
    basis = np.linalg.qr(raw - raw.mean(axis=0))[0]
    y, u = basis[:, 0], basis[:, 1:]
    assert not Selector().fit(k * u[:, :1] + (1 - k) * u[:, 1:], y).helps_
    originals = np.c_[y + u[:, 0], y - u[:, 0], 2**0.5 * u[:, 1:9]] / 2**0.5
    copies = k * np.repeat(originals, 4, axis=1) + (1 - k) * u[:, 9:49]
    assert Selector().fit(np.c_[copies, originals], y).selected_.tolist() == [40, 41]
    redundant = Selector().fit(k * y[:, None] + (1 - k) * u[:, 1:], y)
    assert redundant.helps_
    assert (redundant.n_features_ <= 8) == (k == 0.8)


def test_copies_of_rows_are_no_evidence(Selector):
    rng = np.random.default_rng(0)
    tables = (rng.normal(size=(40, 61)).repeat(3, axis=0) for _ in range(8))
    assert sum(Selector().fit(it[:, 1:], it[:, 0]).helps_ for it in tables) <= 1
