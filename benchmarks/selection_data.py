"""The synthetic problems of the selection benchmark."""

import numpy as np


def blocks(r: float, seed: int, rows: int = 1000) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The 16-of-512 problem: the columns, the target and the 16 true positions."""
    rng = np.random.default_rng(seed)
    true = np.sort(rng.choice(512, 16, replace=False))
    signs = rng.choice([-1.0, 1.0], 16)
    shared = np.repeat(rng.standard_normal((rows, 64)), 8, axis=1)
    X = np.sqrt(r) * shared + np.sqrt(1 - r) * rng.standard_normal((rows, 512))
    signal = X[:, true] @ signs
    return X, signal + rng.standard_normal(rows) * signal.std() / 3, true


def stress_set(kind: str, k: float, seed: int) -> tuple[np.ndarray, np.ndarray, set[int] | None]:
    """One of Katrutsa and Strijov's four sets, with the right columns where there are such."""
    rows, width = 1000, 50
    rng = np.random.default_rng(seed)
    raw = rng.standard_normal((rows, width + 2))
    basis = np.linalg.qr(raw - raw.mean(axis=0))[0]
    y, u = basis[:, 0], basis[:, 1:]
    if kind == "inadequate, correlated":
        X, right = k * u[:, :1] + (1 - k) * u[:, 1:], None
    elif kind == "adequate, redundant":
        X, right = k * y[:, None] + (1 - k) * u[:, 1:], None
    elif kind == "adequate, random":
        X, right = np.column_stack([y + 0.05 * u[:, 0], rng.random((rows, width - 1))]), [0]
    else:
        originals = np.column_stack([(y + u[:, 0]) / 2**0.5, (y - u[:, 0]) / 2**0.5, u[:, 1:9]])
        copies = k * np.repeat(originals, 4, axis=1) + (1 - k) * u[:, 9:49]
        X, right = np.column_stack([originals, copies]), [0, 1]
    order = rng.permutation(width)
    return X[:, order], y, right and set(np.flatnonzero(np.isin(order, right)).tolist())
