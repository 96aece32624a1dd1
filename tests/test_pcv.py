"""`pcv`: the Procrustean rules, the segments, and agreement with the method's authors."""

import itertools
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from prcv import methods as prcv
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    PredefinedSplit,
    ShuffleSplit,
    TimeSeriesSplit,
    cross_val_predict,
)

from featsmith import pcv
from pcv_oracle import assert_rules, global_model, preprocess, see, spectra, through_global_model

REFERENCE = Path(__file__).parents[2] / "shared" / "reference" / "pcv"
METHODS = ["pca", "pcr", "pls"]
SEGMENTS = {"loo": "loo", "ven4": ("venetian", 4), "ven10": ("venetian", 10)}


@cache
def corn():
    data = np.loadtxt(REFERENCE / "data" / "corn.csv", delimiter=",")
    return data[:, 1:], data[:, 0]


@pytest.mark.skipif(not REFERENCE.exists(), reason="the authors' reference files are absent")
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("components", [1, 10, 20, 30])
@pytest.mark.parametrize("method", METHODS)
def test_reference_files(method, components, scale):
    X, y = corn()
    model = global_model(method, X, y, components, scale=scale)
    variances = see(preprocess(X, X, scale=scale), *model).scores.var(axis=0, ddof=1)
    for scope, (name, cv) in itertools.product(["global", "local"], SEGMENTS.items()):
        result = pcv(X, y, method=method, n_components=components, cv=cv, scale=scale, scope=scope)
        W = preprocess(result.X, X, scale=scale)
        seen = see(W, *model)
        if method == "pca":
            found = {
                "Hpv": np.cumsum(seen.scores**2 / variances, axis=1),
                "Qpv": (W**2).sum(axis=1)[:, None] - np.cumsum(seen.scores**2, axis=1),
            }
        else:
            spread = y.std(ddof=1) if scale else 1
            found = {"Ypv": y.mean() + spread * seen.predictions, "D": result.D}
        for kind, values in found.items():
            file = f"pcv{method}/{kind}{scope[0]}-{components}-{str(scale).upper()}-{name}.csv"
            expected = np.loadtxt(REFERENCE / file, delimiter=",", ndmin=2)
            assert_allclose(values, expected, rtol=0, atol=1e-6, err_msg=file)


@pytest.mark.parametrize("shape", [(30, 50), (60, 9)])
@pytest.mark.parametrize("scope", ["global", "local"])
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("method", METHODS)
def test_agrees_with_prcv(method, scale, scope, shape):
    X, y = spectra(*shape)
    ours = pcv(X, y, method=method, n_components=5, scale=scale, scope=scope, residual="paper")
    options = {"ncomp": 5, "scale": scale, "cvscope": scope}
    if method == "pca":
        theirs, D = prcv.pcvpca(X, **options), 1
    else:
        theirs, D = getattr(prcv, f"pcv{method}")(X, y[:, None], **options)
    assert_allclose(ours.D, D, atol=1e-7)
    seen = [through_global_model(it, method, X, y, 5, scale=scale) for it in (ours.X, theirs)]
    for found, expected in zip(*seen, strict=True):
        assert_allclose(found, expected, rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize("scope", ["global", "local"])
@pytest.mark.parametrize("shape", [(12, 30), (30, 8)])
def test_paper_draw_is_prcvs_up_to_sign_when_rows_are_held_out_alone(shape, scope):
    X, y = spectra(*shape)
    ours = pcv(X, y, n_components=3, cv="loo", residual="paper", scope=scope, random_state=0).X
    theirs = prcv.pcvpls(X, y[:, None], 3, cv={"type": "loo"}, cvscope=scope)[0]
    R, P, _ = global_model("pls", X, y, 3)
    residuals = [W - W @ R @ P.T for W in (preprocess(ours, X), preprocess(theirs, X))]
    assert_allclose(*np.abs(residuals), atol=1e-5)


@pytest.mark.parametrize("seed", range(150))
def test_rules_hold_for_any_shape_and_option(seed):
    rng = np.random.default_rng(seed)

    def choose(*options):
        return options[rng.integers(len(options))]

    rows, columns = choose((12, 40), (25, 25), (30, 7), (90, 4), (700, 5), (14, 2))
    X, y = spectra(rows, columns, choose(1, 1, 3), seed)
    options = {"center": choose(True, True, False), "scale": choose(True, False)}
    options["scope"] = choose("global", "local")
    result = pcv(
        X,
        y,
        method=choose(*METHODS),
        n_components=min(columns, choose(1, 2, 4)),
        cv=choose(2, 7, ("venetian", 3), "loo" if rows < 100 else 60),
        residual=choose("own", "mix", "paper"),
        random_state=seed,
        **options,
    )
    assert_rules(result, X, y, **options)


@pytest.mark.parametrize("shape", [(40, 25), (25, 60), (3000, 12)])
@pytest.mark.parametrize("method", ["pca", "pcr"])
def test_small_components_of_ill_conditioned_data_are_accurate(method, shape):
    rng = np.random.default_rng(0)
    axes = np.linalg.qr(rng.normal(size=(shape[1], 12)))[0]
    factors = rng.normal(size=(shape[0], 12))
    X, y = factors * np.logspace(0, -9, 12) @ axes.T, factors.sum(axis=1)
    result = pcv(X, y, method=method, n_components=10, cv=5, random_state=0)
    assert_rules(result, X, y, tolerance=1e-5)


def test_errors_are_those_of_scikit_learns_cross_validation():
    X, y = spectra()
    result = pcv(X, y, n_components=4, cv=5, scope="local", center=True, random_state=0)
    splits = PredefinedSplit(result.segments)
    means = np.array([y[result.segments != k].mean() for k in result.segments])
    for a, error in enumerate(result.errors, start=1):
        predicted = cross_val_predict(PLSRegression(a, scale=False), X, y, cv=splits)
        assert error == pytest.approx(np.sqrt(np.mean((predicted - means + y.mean() - y) ** 2)))


def test_pca_errors_are_the_residuals_of_the_set():
    X, y = spectra()
    result = pcv(X * 1e3, n_components=3)
    for a, error in enumerate(result.errors, start=1):
        q = through_global_model(result.X, "pca", X * 1e3, y, a).q
        assert error == pytest.approx(np.sqrt(q.sum() / X.size))


def test_segments():
    X, y = spectra(11)
    y = y.round(-1) + 0.5

    def segments(cv, y=y, **options):
        return pcv(X, y, n_components=1, cv=cv, **options).segments

    assert_array_equal(segments("loo"), np.arange(11))
    assert_array_equal(segments(("venetian", 3), None), np.arange(11) % 3)
    assert_array_equal(segments(("venetian", 3), method="pca"), np.arange(11) % 3)
    assert_array_equal(segments(("venetian", 3)), y.argsort(kind="stable").argsort() % 3)
    assert_array_equal(np.bincount(segments(3)), [4, 4, 3])
    assert (segments(3, random_state=0) != segments(3, random_state=1)).any()
    assert_array_equal(segments(list("cabcabcabca")), (np.arange(11) + 2) % 3)
    assert_array_equal(segments(np.arange(11) % 2 * -7.5), 1 - np.arange(11) % 2)
    for cv in (KFold(3), KFold(3).split(X), list(KFold(3).split(X))):
        assert_array_equal(segments(cv), np.arange(11) // 4)


@pytest.mark.parametrize("cv", ["loo", 4, ("venetian", 3), GroupKFold(3)])
def test_groups_stay_together(cv):
    X, y = spectra(36)
    groups = np.tile([f"sample {i}" for i in range(12)], 3)
    result = pcv(X, y, n_components=2, cv=cv, groups=groups)
    assert (result.segments.reshape(3, 12) == result.segments[:12]).all()
    assert_rules(result, X, y)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cv": 1}, "at least 2 segments"),
        ({"cv": "venetian"}, "cv must be 'loo'"),
        ({"cv": ("blinds", 3)}, "'venetian' or 'random'"),
        ({"cv": [0, 1]}, "2 values for 40 rows"),
        ({"cv": np.zeros(40)}, "one segment"),
        ({"cv": [np.nan, 1.0] * 20}, "missing at row index 0"),
        ({"cv": [0] * 39 + [1]}, "leaves only one row"),
        ({"cv": ShuffleSplit(3, random_state=0)}, "is held out . times"),
        ({"cv": TimeSeriesSplit(3)}, "split 0 does not"),
        ({"cv": np.arange(40) % 4, "groups": np.arange(40) // 2}, "0 and 1 .* share a group"),
        ({"n_components": 0}, "n_components must be"),
        ({"n_components": 2.5}, "n_components must be"),
        ({"method": "ica"}, "method must be .auto., .pca."),
        ({"scope": "near"}, "scope must be .global. or"),
        ({"y": None, "method": "pls"}, "PLS needs a target"),
        ({"y": np.full(40, 0.1)}, "target is constant"),
        ({"y": np.ones((39, 2))}, "39 target values for 40 rows"),
        ({"carry": ["x99"]}, "no column 'x99'"),
    ],
)
def test_refusals(options, message):
    X, y = spectra()
    with pytest.raises(ValueError, match=message):
        pcv(X, **{"y": y} | options)
