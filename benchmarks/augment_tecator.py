"""Would other settings have beaten repeated rows on Tecator?

Trains the networks of examples/tecator.py with variants that the study did not choose. This looks
at the test rows again and again, so it can explain a result but must not choose a default.
Needs PyTorch; each variant takes about 80 seconds on one core. Name some to run only those.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.cross_decomposition import PLSRegression

from augment_study import SETS, Networks, procrustes
from timing import DATA

TRAINING_ROWS, SEEDS = 170, range(10)


def shifted_targets(X, y, seed):
    """Each generated row's target moves as far as a PLS model's prediction does."""
    more, targets = procrustes()(X, y, seed)
    predict = PLSRegression(15).fit(X, y).predict
    return more, targets + predict(more) - np.tile(predict(X), SETS + 1)


def a_third(X, y, seed):
    """Each generated row lies only a third as far from its source."""
    more, targets = procrustes()(X, y, seed)
    return (more + 2 * np.tile(X, (SETS + 1, 1))) / 3, targets


VARIANTS = {
    "ten_segments": procrustes(cv=10),
    "two_components": procrustes(cv=10, n_components=2),
    "shifted_targets": shifted_targets,
    "a_third": a_third,
}

if __name__ == "__main__":
    data = pd.read_csv(DATA / "tecator.csv").to_numpy(copy=True)
    data -= data[:TRAINING_ROWS].mean(axis=0)
    data[:, :-1] /= data[:TRAINING_ROWS, :-1].std(axis=0, ddof=1)
    train, test = np.split(data, [TRAINING_ROWS])
    for name in sys.argv[1:] or VARIANTS:
        rows = [VARIANTS[name](train[:, :-1], train[:, -1], seed) for seed in SEEDS]
        X, y = map(np.stack, zip(*rows, strict=True))
        networks = Networks([100, 150, 200, 150, 100, 50, 1], SEEDS)
        networks.fit(X, y, steps=300 * X.shape[1] // 10, batch=10, rate=1e-4)
        predicted = networks.predict([test[:, :-1]] * len(SEEDS))
        errors = np.sqrt(np.mean((predicted - test[:, -1]) ** 2, axis=1))
        print(f"{name}: median RMSEP {np.median(errors):.3f}", flush=True)
