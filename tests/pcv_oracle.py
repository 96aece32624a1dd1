"""Plain NumPy cross-validation of PCA, PCR and PLS, for the tests of `pcv` to compare with."""

from typing import NamedTuple

import numpy as np


def spectra(rows=40, columns=12, responses=1, seed=0):
    """Collinear columns with an offset, and responses that they predict."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns)).cumsum(axis=1) + 3
    Y = X @ rng.normal(size=(columns, responses)) + rng.normal(size=(rows, responses))
    return X, Y[:, 0] if responses == 1 else Y


def statistics(X, center=True, scale=False):
    shift = X.mean(axis=0) if center else np.zeros(X.shape[1])
    spread = np.where(np.ptp(X, axis=0) > 0, X.std(axis=0, ddof=1), 1)
    return shift, spread if scale else np.ones(X.shape[1])


def preprocess(X, like, **options):
    shift, divisor = statistics(like, **options)
    return (X - shift) / divisor


def fit(method, X, Y, components):
    """Weights, loadings and response loadings."""
    if method != "pls":
        U, values, Vt = np.linalg.svd(X, full_matrices=False)
        P = Vt[:components].T
        return P, P, Y.T @ U[:, :components] / values[:components]
    R = np.empty((X.shape[1], 0))
    for _ in range(components):
        basis = np.linalg.qr(X.T @ (X @ R))[0]
        S = X.T @ Y
        for _ in range(2):
            S = S - basis @ (basis.T @ S)
        w = np.linalg.svd(S, full_matrices=False)[0][:, 0]
        R = np.column_stack([R, w / np.linalg.norm(X @ w)])
    return R, X.T @ (X @ R), Y.T @ (X @ R)


class Seen(NamedTuple):
    """Rows as a model sees them. Predictions are of the first response, for 1, 2, … components."""

    scores: np.ndarray
    q: np.ndarray
    predictions: np.ndarray


def see(X, R, P, C):
    T = X @ R
    return Seen(T, ((X - T @ P.T) ** 2).sum(axis=1), np.cumsum(T * C[0], axis=1))


def global_model(method, X, y, components, **options):
    Y = y.reshape(len(X), -1)
    return fit(method, preprocess(X, X, **options), preprocess(Y, Y, **options), components)


def through_global_model(new, method, X, y, components, **options):
    return see(preprocess(new, X, **options), *global_model(method, X, y, components, **options))


def cross_validate(method, X, y, components, segments, scope="global", **options):
    """What a PV-set must look like to the global model, and D."""
    Y = y.reshape(len(X), -1)
    R, _, C = global_model(method, X, y, components, **options)
    seen = Seen(np.empty((len(X), components)), np.empty(len(X)), np.empty((len(X), components)))
    D = np.ones((segments.max() + 1, components))
    for k in range(len(D)):
        held = segments == k
        like = ~held if scope == "local" else slice(None)
        Xk, Yk = preprocess(X, X[like], **options), preprocess(Y, Y[like], **options)
        local = fit(method, Xk[~held], Yk[~held], components)
        local = [part * np.sign((local[0] * R).sum(axis=0)) for part in local]
        if method != "pca":
            D[k] = (local[2] * C).sum(axis=0) / (C * C).sum(axis=0)
        scores, seen.q[held], seen.predictions[held] = see(Xk[held], *local)
        seen.scores[held] = scores * D[k]
    return seen, D


def assert_rules(result, X, y, scope="global", tolerance=1e-7, **options):
    """The Procrustean rules, and the diagnostics that go with them."""
    model = result.method, X, y, result.n_components
    expected, D = cross_validate(*model, result.segments, scope, **options)
    actual = through_global_model(np.asarray(result.X), *model, **options)

    def assert_close(found, wanted, size=0):
        size = max(size, np.abs(wanted).max())
        np.testing.assert_allclose(found, wanted, rtol=0, atol=tolerance * size)

    assert_close(result.D, D)
    assert_close(actual.scores, expected.scores)
    variance = preprocess(X, X, **options).var()
    assert_close(actual.q, expected.q, 1e-6 * variance)
    assert_close(result.Q, expected.q, 1e-6 * variance)
    if result.method != "pca" and y.ndim == 1:
        assert_close(actual.predictions, expected.predictions)
