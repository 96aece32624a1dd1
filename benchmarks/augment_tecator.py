"""Would other settings have beaten repeated rows on Tecator?

Trains the networks of examples/tecator.py with variants that the study did not choose. This looks
at the test rows again and again, so it can explain a result but must not choose a default.
Needs PyTorch; each variant takes about 80 seconds on one core.
"""

import numpy as np
import pandas as pd

from augment_study import Networks, procrustes
from timing import DATA

VARIANTS = [{"cv": 10}, {"cv": 10, "n_components": 2}]
TRAINING_ROWS, SEEDS = 170, range(10)

if __name__ == "__main__":
    data = pd.read_csv(DATA / "tecator.csv").to_numpy(copy=True)
    data -= data[:TRAINING_ROWS].mean(axis=0)
    data[:, :-1] /= data[:TRAINING_ROWS, :-1].std(axis=0, ddof=1)
    train, test = np.split(data, [TRAINING_ROWS])
    for options in VARIANTS:
        rows = [procrustes(**options)(train[:, :-1], train[:, -1], seed) for seed in SEEDS]
        X, y = map(np.stack, zip(*rows, strict=True))
        networks = Networks([100, 150, 200, 150, 100, 50, 1], SEEDS)
        networks.fit(X, y, steps=300 * X.shape[1] // 10, batch=10, rate=1e-4)
        predicted = networks.predict([test[:, :-1]] * len(SEEDS))
        errors = np.sqrt(np.mean((predicted - test[:, -1]) ** 2, axis=1))
        print(f"{options}: median RMSEP {np.median(errors):.3f}", flush=True)
