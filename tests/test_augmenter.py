"""`ProcrustesAugmenter`."""

import pickle

import narwhals as nw
import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import StandardScaler

from featsmith import ProcrustesAugmenter
from pcv_oracle import cross_validate, spectra, through_global_model


def test_sklearn_checks(sklearn_checks):
    sklearn_checks(ProcrustesAugmenter(n_sets=2))


def test_training_rows_come_first_and_every_row_knows_its_origin():
    X, y = spectra()
    augmenter = ProcrustesAugmenter(n_sets=3, random_state=0)
    X_more, y_more = augmenter.fit_resample(X, y)
    assert_array_equal(X_more[:40], X)
    assert_array_equal(augmenter.sample_indices_, np.tile(np.arange(40), 4))
    assert_array_equal(augmenter.set_indices_, np.repeat(np.arange(4), 40))
    assert_array_equal(y_more, y[augmenter.sample_indices_])
    assert (augmenter.method_, augmenter.task_) == ("pls", "regression")
    assert X[0, 0].tobytes() not in pickle.dumps(augmenter)


@pytest.mark.parametrize("cv", [10, ("venetian", 4), np.arange(40) % 5])
def test_sets_differ_and_the_first_keeps_the_rules(cv):
    X, y = spectra()
    augmenter = ProcrustesAugmenter(n_components=3, cv=cv, random_state=0)
    X_more, _ = augmenter.fit_resample(X, y)
    assert len(np.unique(X_more.round(6), axis=0)) == 440
    expected, D = cross_validate("pls", X, y, 3, augmenter.segments_, scale=True)
    assert_allclose(augmenter.D_, D)
    found = through_global_model(X_more[40:80], "pls", X, y, 3, scale=True)
    for ours, theirs in zip(found, expected, strict=True):
        assert_allclose(ours, theirs, atol=1e-9)


def test_more_sets_extend_fewer():
    X, y = spectra()
    few, many = (ProcrustesAugmenter(n_sets=n, random_state=0).fit_resample(X, y) for n in (2, 5))
    assert_array_equal(many[0][:120], few[0])
    assert_array_equal(ProcrustesAugmenter(n_sets=0).fit_resample(X, y)[0], X)


def test_equal_sets_are_pointed_out():
    with pytest.warns(UserWarning, match="all sets are equal"):
        ProcrustesAugmenter(cv="loo", residual="own").fit(*spectra())
    with pytest.warns(UserWarning, match="all sets are equal"):
        ProcrustesAugmenter(cv="loo", n_components=3).fit(*spectra(20, 3))


@pytest.mark.filterwarnings("error")
def test_chosen_components_leave_a_residual_to_vary_fixed_segments_with():
    X, y = spectra(200, 3)
    assert ProcrustesAugmenter(random_state=0).fit(X, y).n_components_ == 3
    assert ProcrustesAugmenter(cv=("venetian", 4)).fit(X, y).n_components_ == 2


def test_eight_spectra_get_eight_segments():
    with pytest.warns(UserWarning, match="8 segments are used instead of 10"):
        X_more, _ = ProcrustesAugmenter(cv=10, random_state=0).fit_resample(*spectra(8, 50))
    assert (X_more[8:16] != X_more[16:24]).any()


@pytest.mark.parametrize("method", ["pls", "pca"])
@pytest.mark.parametrize("seed", range(8))
def test_default_settings_do_not_inflate_columns(method, seed):
    rng = np.random.default_rng(seed)
    X, y = spectra(*[(40, 12), (25, 200), (300, 6), (60, 30)][seed % 4], seed=seed)
    X = (X if seed < 4 else rng.normal(size=X.shape)) * 10.0 ** rng.integers(-4, 4, X.shape[1])
    X_more, _ = ProcrustesAugmenter(method, random_state=0).fit_resample(X, y)
    assert (X_more.std(axis=0) / X.std(axis=0)).max() < 1.5


def test_frames_keep_names_types_and_carried_columns(make_frame):
    X, y = spectra(30, 3)
    columns = {
        "site": ["north", "south", None] * 10,
        "a / b": X[:, 0],
        "dummy": [0, 1] * 15,
        "count": np.arange(30),
        "flag": [True, False, True] * 10,
        "id": np.arange(30) + 2**60,
        "größe": X[:, 1],
    }
    frame = make_frame(columns)
    target = nw.from_native(make_frame({"y": y}))["y"].to_native()
    augmenter = ProcrustesAugmenter(n_sets=2, carry=["id"], random_state=0)
    X_more, y_more = augmenter.fit_resample(frame, target)
    assert (type(X_more), type(y_more)) == (type(frame), type(target))
    before, after = nw.from_native(frame), nw.from_native(X_more)
    assert after.schema == {**before.schema, "count": nw.Float64}
    assert after.columns == list(columns)
    for name in ("dummy", "flag", "id"):
        assert after[name].to_list() == before[name].to_list() * 3
    assert after["site"].fill_null("?").to_list() == ["north", "south", "?"] * 30
    numbers = ["a / b", "count", "größe"]
    expected = ProcrustesAugmenter(n_sets=2, random_state=0).fit_resample(
        before[numbers].to_numpy(), y
    )
    assert_array_equal(after[numbers].to_numpy(), expected[0])
    assert list(augmenter.feature_names_in_[augmenter.perturbed_]) == numbers


def test_all_numeric_frames(make_frame):
    X, y = spectra(30, 3)
    frame = make_frame(dict(zip("abc", X.T, strict=True)))
    X_more, _ = ProcrustesAugmenter(random_state=0).fit_resample(frame, y)
    assert type(X_more) is type(frame)
    expected, _ = ProcrustesAugmenter(random_state=0).fit_resample(X, y)
    assert_array_equal(nw.from_native(X_more).to_numpy(), expected)


def test_pandas_labels_and_categories_survive():
    X, y = spectra(20, 3)
    frame = pd.DataFrame(X, columns=[850, 852, 854], index=list("abcdefghijklmnopqrst"))
    frame.insert(1, "kind", pd.Categorical([1, 2, 3, 4] * 5))
    frame["when"] = pd.date_range("2020-01-01", periods=20)
    labels = pd.Series(y > y.mean(), index=frame.index, name="high", dtype="category")
    X_more, y_more = ProcrustesAugmenter(n_sets=1).fit_resample(frame, labels)
    pd.testing.assert_frame_equal(X_more[:20], frame)
    pd.testing.assert_frame_equal(X_more[20:][["kind", "when"]], frame[["kind", "when"]])
    pd.testing.assert_series_equal(y_more, pd.concat([labels, labels]))


def test_arrays_of_other_types():
    X, y = spectra(20, 4)
    assert ProcrustesAugmenter().fit_resample(X.astype(np.float32), y)[0].dtype == np.float32
    assert ProcrustesAugmenter().fit_resample(X.astype(np.int8), y)[0].dtype == np.float64
    mixed = np.column_stack([np.array(list("ab" * 10), dtype=object), X])
    X_more, _ = ProcrustesAugmenter(random_state=0).fit_resample(mixed, y)
    assert list(X_more[:, 0]) == list("ab" * 110)
    assert_array_equal(X_more[:, 1:], ProcrustesAugmenter(random_state=0).fit_resample(X, y)[0])


def test_two_valued_columns_can_be_perturbed():
    X, y = spectra()
    X[:, 0] = X[:, 0] > 3
    assert set(ProcrustesAugmenter().fit_resample(X, y)[0][:, 0]) == {0, 1}
    assert len(set(ProcrustesAugmenter(perturb_binary=True).fit_resample(X, y)[0][:, 0])) > 100
    with pytest.raises(ValueError, match="no column to perturb"):
        ProcrustesAugmenter().fit(X > 3, y)


def test_pca_models_each_class_alone():
    X, y = spectra(60, 8)
    labels, cv = np.array(["a", "b"])[np.arange(60) % 2], np.arange(60) // 12
    X[labels == "b"] = X[labels == "b", ::-1] * 5 + 100
    augmenter = ProcrustesAugmenter("pca", n_components=2, n_sets=1, cv=cv)
    X_more, _ = augmenter.fit_resample(X, labels)
    for rows in (labels == "a", labels == "b"):
        expected, _ = cross_validate("pca", X[rows], y[rows], 2, cv[rows], scale=True)
        found = through_global_model(X_more[60:][rows], "pca", X[rows], y[rows], 2, scale=True)
        assert_allclose(found.scores, expected.scores, atol=1e-9)
        assert_allclose(found.q, expected.q)


def test_a_class_of_two_rows():
    X, _ = spectra(100)
    labels = np.r_[np.arange(98) % 9, 9, 9]
    assert np.isfinite(ProcrustesAugmenter().fit_resample(X, labels)[0]).all()
    with pytest.warns(UserWarning, match="class '9' are repeated unchanged"):
        X_more, _ = ProcrustesAugmenter("pca").fit_resample(X, labels)
    assert_array_equal(X_more[198:200], X[98:])


def test_several_responses_and_none():
    X, Y = spectra(responses=3)
    assert_array_equal(ProcrustesAugmenter().fit_resample(X, Y)[1], np.tile(Y, (11, 1)))
    augmenter = ProcrustesAugmenter()
    assert augmenter.fit_resample(X)[1] is None
    assert augmenter.method_ == "pca"


@pytest.mark.parametrize("model", [KNeighborsRegressor(), KNeighborsClassifier()])
def test_imbalanced_learns_pipeline_augments_only_in_fit(model):
    X, y = spectra()
    y = y if isinstance(model, KNeighborsRegressor) else np.where(y > y.mean(), "high", "low")
    pipeline = make_pipeline(StandardScaler(), ProcrustesAugmenter(), model).fit(X, y)
    assert pipeline[-1].n_samples_fit_ == 440
    assert pipeline.predict(X[:7]).shape == (7,)


def test_output_that_cannot_fit_is_refused_at_once():
    with pytest.raises(MemoryError, match=r"10,000,000,000 generated rows.*fewer sets"):
        ProcrustesAugmenter(n_sets=100_000).fit(*spectra(100_000, 10))
