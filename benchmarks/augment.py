"""Speed and memory of Procrustes cross-validation, against its authors' package prcv."""

import subprocess
import sys
import tempfile
from pathlib import Path
from timeit import timeit

import numpy as np
import pandas as pd
import polars as pl
from prcv.methods import pcvpca, pcvpcr, pcvpls
from threadpoolctl import threadpool_limits

from featsmith import ProcrustesAugmenter, pcv
from timing import DATA, extra_megabytes, median_seconds, readable, row

RANDOM = {"type": "rand", "nseg": 10}


def table(name):
    data = pd.read_csv(DATA / f"{name}.csv")
    return np.ascontiguousarray(data.iloc[:, :-1]), data["target"].to_numpy(dtype=float)


def collinear(rows, columns):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns)).cumsum(axis=1)
    return X, X @ rng.normal(size=columns) + rng.normal(size=rows)


def peer_seconds(job):
    """prcv at its best: on small matrices, the BLAS threads of NumPy and SciPy can hinder it."""

    def seconds():
        first = timeit(job, number=1)
        return first if first > 1 else median_seconds(job, budget=0.3)

    threaded = seconds()
    with threadpool_limits(1):
        return min(threaded, seconds())


def one_set(name, X, y, method, components, cv=10, **options):
    theirs = {"cv": {"type": "loo"} if cv == "loo" else RANDOM, "ncomp": components}
    theirs |= {"scale": options.get("scale", False), "cvscope": options.get("scope", "global")}
    peer = {"pca": pcvpca, "pcr": pcvpcr, "pls": pcvpls}[method]
    data = [X] if method == "pca" else [X, y[:, None]]
    ours = median_seconds(
        lambda: pcv(*data, method=method, n_components=components, cv=cv, **options), 0.3
    )
    details = [name, method.upper(), f"{components} components"]
    details += ["leave-one-out" if cv == "loo" else f"{cv} segments"]
    details += [f"{key}={value!r}" for key, value in options.items()]
    row(", ".join(details), ours, "prcv", peer_seconds(lambda: peer(*data, **theirs)))


def ten_sets():
    X, y = (part[:170] for part in table("tecator"))
    peer = peer_seconds(
        lambda: np.vstack(
            [X, *(pcvpls(X, y[:, None], 10, True, True, RANDOM)[0] for _ in range(10))]
        )
    )
    frame = pd.DataFrame(X).add_prefix("w")
    for kind, data, options in [
        ("array", X, {"cv": 10, "n_components": 10}),
        ("array, the paper's draw", X, {"cv": 10, "n_components": 10, "residual": "paper"}),
        ("pandas", frame, {"cv": 10, "n_components": 10}),
        ("Polars", pl.from_pandas(frame), {"cv": 10, "n_components": 10}),
        ("array, defaults", X, {}),
    ]:
        augmenter = ProcrustesAugmenter(**options)
        ours = median_seconds(lambda: augmenter.fit_resample(data, y), 0.3)  # noqa: B023
        row(f"Tecator, 10 PV-sets, {kind}", ours, "prcv", peer)


def command():
    with tempfile.TemporaryDirectory() as folder:
        line = [sys.executable, "-m", "featsmith", "augment", DATA / "tecator.csv"]
        line += ["--target", "target", "-o", Path(folder) / "out.csv"]
        seconds = median_seconds(lambda: subprocess.run(line, check=True, capture_output=True))
    print(f"\nfeatsmith augment on Tecator, CSV to CSV: {readable(seconds)}")


def memory():
    print("\n| Table | Call | Time | Memory beyond the output, in inputs |\n|---|---|---|---|")
    calls = {
        "pcv(X, y, n_components=10)": 1,
        "pcv(X, n_components=10, residual='paper')": 1,
        "pcv(X, y, n_components=10, scale=True, scope='local')": 1,
        "ProcrustesAugmenter().fit_resample(X, y)": 11,
    }
    for shape in [(60, 20_000), (100_000, 20)]:
        setup = (
            "import numpy as np; from featsmith import pcv, ProcrustesAugmenter\n"
            f"X = np.random.default_rng(0).normal(size={shape}); np.cumsum(X, axis=1, out=X)\n"
            "y = X[:, 3] + X[:, 11] + np.sin(np.arange(len(X))); pcv(X[:30, :9], y[:30])"
        )
        names = {}
        exec(setup, names)
        for call, copies in calls.items():
            megabytes = names["X"].nbytes / 1e6
            beyond = extra_megabytes(setup, call) / megabytes - copies
            seconds = median_seconds(lambda: eval(call, names), budget=0.2)  # noqa: B023
            cells = f"{shape[0]:,} × {shape[1]:,}", f"`{call}`", readable(seconds), f"{beyond:.1f}"
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    print("| Job | featsmith | Peer | Its time | Ratio |\n|---|---|---|---|---|")
    corn = table("corn")
    one_set("Corn", *corn, "pls", 30, "loo")
    one_set("Corn", *corn, "pca", 20)
    one_set("Corn", *corn, "pcr", 20, scale=True, scope="local")
    ten_sets()
    one_set("Wine (178 × 13)", *table("wine"), "pca", 5)
    one_set("1,000 × 300", *collinear(1000, 300), "pca", 10)
    one_set("1,000 × 300", *collinear(1000, 300), "pls", 10)
    one_set("10,000 × 50", *collinear(10_000, 50), "pls", 10)
    command()
    memory()
