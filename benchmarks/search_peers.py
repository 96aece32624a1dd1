"""Runs one of the search's peers on one table, in the peers' own environment.

    python search_peers.py openfe|autofeat|gplearn IN.npz OUT.npz

IN holds X, y, test and classify. OUT gets the new columns for both, and the seconds of the fit.
"""

import sys
import time

import numpy as np
import pandas as pd


def frame(values):
    return pd.DataFrame(values, columns=[f"x{j}" for j in range(values.shape[1])])


def openfe(X, y, classify):
    from openfe import OpenFE, transform

    task = "classification" if classify else "regression"
    label = pd.DataFrame({"y": y})
    yield
    found = OpenFE().fit(data=frame(X), label=label, task=task, n_jobs=2, verbose=False, seed=0)
    test = yield
    both = transform(frame(X), frame(test), found[:10], n_jobs=2)
    yield [part.iloc[:, X.shape[1] :].astype(float).to_numpy() for part in both]


def autofeat(X, y, classify):
    from autofeat import AutoFeatClassifier, AutoFeatRegressor

    np.random.seed(0)
    # A warm-up, since its first fit compiles code.
    AutoFeatRegressor().fit(frame(X[:40, :2]), X[:40, 0] * X[:40, 1])
    yield
    model = (AutoFeatClassifier if classify else AutoFeatRegressor)().fit(frame(X), y)
    test = yield
    yield [model.transform(frame(part)).to_numpy(float)[:, X.shape[1] :] for part in (X, test)]


def gplearn(X, y, classify):
    from gplearn.genetic import SymbolicTransformer

    functions = ("add", "sub", "mul", "div", "sqrt", "log", "abs", "min", "max")
    model = SymbolicTransformer(function_set=functions, n_components=3, n_jobs=2, random_state=0)
    yield
    model.fit(X, y)
    test = yield
    yield [model.transform(part) for part in (X, test)]


if __name__ == "__main__":
    peer, source, destination = sys.argv[1:]
    data = np.load(source)
    # Each peer pauses after its imports and after its fit, so that only the fit is timed.
    stages = globals()[peer](data["X"], data["y"], bool(data["classify"]))
    next(stages)
    start = time.perf_counter()
    next(stages)
    seconds = time.perf_counter() - start
    train, test = stages.send(data["test"])
    np.savez(destination, train=train, test=test, seconds=seconds)
