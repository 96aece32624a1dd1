"""Inputs on which the method's reference implementation goes wrong."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from featsmith import pcv
from pcv_oracle import assert_rules, spectra

METHODS = ["pca", "pcr", "pls"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(5))
def test_a_local_component_equal_to_the_global_one_keeps_its_sign(method, seed):
    X, y = spectra(15, 6, seed=seed)
    X, y = np.tile(X, (2, 1)), np.tile(y, 2)
    result = pcv(X, y, method=method, n_components=4, cv=np.arange(30) // 15)
    assert_allclose(result.X, X, atol=1e-8)
    assert (result.D > 0).all()


def test_segment_labels_may_start_anywhere():
    X, y = spectra()
    from_zero, from_one = (pcv(X, y, n_components=3, cv=np.arange(40) % 4 + i) for i in (0, 1))
    assert_array_equal(from_zero.X, from_one.X)
    assert_rules(from_zero, X, y)


@pytest.mark.parametrize("shape", [(40, 12), (15, 30), (600, 4)])
@pytest.mark.parametrize("method", METHODS)
def test_a_rare_dummy_under_local_scaling(method, shape):
    X, y = spectra(*shape)
    X[:, 0] = np.arange(len(X)) == 3
    options = {"method": method, "n_components": 2, "scale": True, "scope": "local"}
    result = pcv(X, y, **options)
    assert np.abs(result.X[:, 0]).max() < 2
    assert_rules(result, X, y, scope="local", scale=True)
    units = np.r_[1e9, np.ones(shape[1] - 1)]
    assert_allclose(pcv(X * units, y, **options).X / units, result.X, atol=1e-8)


@pytest.mark.parametrize("residual", ["own", "mix", "paper"])
@pytest.mark.parametrize("options", [{}, {"scale": True}, {"center": False}, {"scope": "local"}])
def test_a_constant_column_stays_constant(residual, options):
    X, y = spectra()
    X[:, 4] = 0.1
    assert (pcv(X, y, n_components=3, residual=residual, **options).X[:, 4] == 0.1).all()


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("unit", "offset"), [(1e-14, 0), (1e20, 0), (1e-200, 0), (1e200, 0), (1, 1e9)]
)
@pytest.mark.parametrize("shape", [(40, 12), (20, 800)])
def test_units_do_not_matter(shape, unit, offset, method, scale):
    X, y = spectra(*shape)
    options = {"method": method, "n_components": 4, "scale": scale, "residual": "paper"}
    options |= {"random_state": 0, "task": "regression"}
    moved = pcv(X * unit + offset, y * unit + offset, **options)
    assert_allclose(
        (moved.X - offset) / unit, pcv(X, y, **options).X, atol=1e-4 if offset else 1e-9
    )


@pytest.mark.parametrize("shape", [(30, 10), (12, 40), (900, 8)])
@pytest.mark.parametrize("offset", [0, 1e6])
@pytest.mark.parametrize("method", METHODS)
def test_components_stop_at_the_rank(method, offset, shape):
    factors, y = spectra(shape[0], 3)
    X = factors @ np.random.default_rng(1).normal(size=(3, shape[1])) + offset
    with pytest.warns(UserWarning, match="3 components are used instead of 7"):
        result = pcv(X, y, method=method, n_components=7)
    assert result.D.shape == (4, 3)
    assert_rules(result, X, y)


@pytest.mark.parametrize("method", METHODS)
def test_components_stop_at_the_rank_of_a_local_model(method):
    X, y = spectra(20, 4)
    X[:, 3] = np.arange(20) == 0
    with pytest.warns(UserWarning, match="3 components are used instead of 4"):
        result = pcv(X, y, method=method, n_components=4, scope="local")
    assert_rules(result, X, y, scope="local")


@pytest.mark.parametrize("method", METHODS)
def test_components_stop_at_the_rows_left_by_the_largest_segment(method):
    X, y = spectra(12, 30)
    with pytest.warns(UserWarning, match="4 components are used instead of 30"):
        result = pcv(X, y, method=method, n_components=30, cv=[0] * 7 + [1, 1, 2, 2, 2])
    assert_rules(result, X, y)


@pytest.mark.parametrize("shape", [(10, 30), (400, 6)])
def test_repeated_rows_and_columns(shape):
    X, y = spectra(*shape)
    X[:, 1], X[:, 3] = X[:, 0], 2 * X[:, 2]
    X, y = np.repeat(X, 2, axis=0), np.repeat(y, 2)
    for residual in ("own", "mix", "paper"):
        assert_rules(pcv(X, y, n_components=3, cv=5, residual=residual, random_state=0), X, y)


def test_a_vanishing_response_loading_is_refused():
    X, _ = spectra(20, 5)
    U = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[0]
    with pytest.raises(ValueError, match="component 2 is uncorrelated with the target"):
        pcv(X, U[:, 0] + U[:, 2], method="pcr", n_components=3)


def test_a_vanishing_direction_is_drawn_afresh():
    # The paper's draw gives each lone row its sign pattern, and here that is the first component.
    X = np.array([[3.0, 1], [1, 3], [-3, -1], [-1, -3], [5, 4], [4, 5], [-5, -4], [-4, -5]])
    result = pcv(X, n_components=1, cv="loo", residual="paper", random_state=0)
    assert_rules(result, X, X[:, 0])
    assert result.Q.min() > 0.1


def test_vectors_frames_and_lists_are_read_alike():
    X, y = spectra()
    expected = pcv(X, y[:, None], n_components=3).X
    for same in ((X, y), (pd.DataFrame(X), pd.Series(y)), (X.tolist(), y.tolist())):
        assert_array_equal(pcv(*same, n_components=3).X, expected)
    assert_array_equal(pcv(np.asfortranarray(X), pd.DataFrame(y), n_components=3).X, expected)


def test_labels_are_classes_whether_text_or_whole_numbers():
    X, y = spectra(45)
    codes = y.argsort().argsort() // 15
    options = {"n_components": 3, "cv": np.arange(45) % 5}
    expected = pcv(X, np.eye(3)[codes], **options)
    assert_rules(expected, X, np.eye(3)[codes])
    for labels in (np.array(["oak", "ash", "elm"])[codes], np.array([7, 100, 1])[codes]):
        result = pcv(X, labels, **options)
        assert result.task == "classification"
        assert_allclose(result.X, expected.X, atol=1e-8)


@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (np.inf, "inf")])
def test_missing_and_infinite_values_are_refused_with_their_place(value, word):
    X, Y = spectra(responses=2)
    Y[7, 1] = value
    with pytest.raises(ValueError, match=f"target .*{word}.* at row index 7"):
        pcv(X, Y[:, 1])
    with pytest.raises(ValueError, match=f"target column 1 is {word} at row index 7"):
        pcv(X, Y)
    X[33, 2] = value
    with pytest.raises(ValueError, match=f"column 'c' .*{word}.* at row index 33"):
        pcv(pd.DataFrame(X, columns=list("abcdefghijkl")), Y[:, 0])


def test_the_default_does_not_inflate_small_columns_as_the_papers_draw_does():
    X, y = spectra(100, 8)
    X *= np.logspace(3, -3, 8)

    def growth(**options):
        return (pcv(X, y, n_components=2, **options).X.std(axis=0) / X.std(axis=0)).max()

    assert growth() < 1.3
    assert growth(residual="paper") > 100
