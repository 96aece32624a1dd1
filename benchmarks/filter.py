"""The correlation filter against its peers. Each of our times is a whole `fit` from Python.

Name sections to run only those: python benchmarks/filter.py pearson ranks
"""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from featsmith import ArithmeticFeatures, CorrelationFilter
from timing import HERE, extra_megabytes, median_seconds, readable, row


def table(rows, width, kind="groups"):
    """Normal columns: with few correlated pairs, all in groups of near copies, or as a spectrum."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, width))
    if kind == "few":
        X[:, -width // 10 :] = X[:, : width // 10] + 0.3 * X[:, -width // 10 :]
    elif kind.endswith("groups"):
        count = width // (4 if kind == "groups" else 20) + 1
        X *= rng.uniform(0.1, 0.5, width)
        X += rng.normal(size=(rows, count))[:, rng.integers(count, size=width)]
    elif kind == "spectra":
        peaks = np.exp(-(((np.linspace(0, 1, width) - rng.random((40, 1))) / 0.03) ** 2))
        X *= 1e-3
        X += rng.lognormal(size=(rows, 40)) @ peaks
    return X


def all_pairs(rows, width):
    inputs = np.random.default_rng(0).lognormal(sigma=0.3, size=(rows, int((width / 2) ** 0.5) + 1))
    return ArithmeticFeatures().fit_transform(inputs)[:, :width]


def ours(X, **options):
    return median_seconds(lambda: CorrelationFilter(**options).fit(X))


def pearson():
    for kind in ("few", "groups", "large groups", "spectra"):
        X = table(10_000, 2_000, kind)
        for form, data in (("array", X), ("frame", pd.DataFrame(X))):
            peer = median_seconds(partial(np.corrcoef, X, rowvar=False))
            row(f"10,000 × 2,000, {kind}, {form}", ours(data), "numpy.corrcoef", peer)
    for rows, width in ((1_000_000, 20), (10_000, 500)):
        X = table(rows, width)
        peer = median_seconds(partial(np.corrcoef, X, rowvar=False))
        row(f"{rows:,} × {width}", ours(X), "numpy.corrcoef", peer)


def engine():
    from feature_engine.selection import DropCorrelatedFeatures

    X = pd.DataFrame(table(10_000, 2_000)).add_prefix("c")
    peer = median_seconds(lambda: DropCorrelatedFeatures(threshold=0.9).fit(X))
    row("10,000 × 2,000, groups, frame", ours(X), "feature-engine", peer)


def missing():
    X = pd.DataFrame(table(10_000, 500))
    X = X.mask(np.random.default_rng(1).random(X.shape) < 0.05)
    row("10,000 × 500, 5% missing", ours(X), "DataFrame.corr", median_seconds(X.corr))


def ranks():
    X = table(10_000, 500)
    peer = median_seconds(partial(spearmanr, X))
    row("10,000 × 500, Spearman", ours(X, method="spearman"), "scipy.stats.spearmanr", peer)
    X = pd.DataFrame(table(2_000, 100))
    peer = median_seconds(partial(X.corr, "kendall"))
    row("2,000 × 100, Kendall", ours(X, method="kendall"), "DataFrame.corr", peer)
    X = X.mask(np.random.default_rng(1).random(X.shape) < 0.05)
    peer = median_seconds(partial(X.corr, "spearman"))
    row("2,000 × 100, Spearman, 5% missing", ours(X, method="spearman"), "DataFrame.corr", peer)


def small():
    def with_pandas(X):
        strengths = X.corr().abs()
        return (strengths.where(np.triu(np.ones(strengths.shape, bool), 1)) > 0.9).any()

    for rows, width in ((150, 4), (500, 13), (569, 30)):
        X = pd.DataFrame(table(rows, width)).add_prefix("c")
        job = f"{rows} × {width}"
        row(f"{job}, array", ours(X.to_numpy()), "DataFrame.corr", median_seconds(X.corr))
        row(f"{job}, frame", ours(X), "DataFrame.corr", median_seconds(X.corr))
        row(f"{job}, frame", ours(X), "corr and a mask", median_seconds(partial(with_pandas, X)))


def command():
    import polars as pl

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        pl.DataFrame(table(500_000, 20).round(5)).write_csv(path)
        run = partial(subprocess.run, check=True, capture_output=True)
        own = [sys.executable, "-m", "featsmith", "filter", path, "--no-target"]
        peer = [sys.executable, "-c", f"import polars; polars.read_csv({str(path)!r}).corr()"]
        times = [median_seconds(partial(run, it)) for it in (own, peer)]
        row("the command, 500,000 × 20 CSV", times[0], "Polars read_csv and corr", times[1])


def wide():
    inputs = {"all pairs": "all_pairs(1000, 50_000)", "spectra": "table(1000, 50_000, 'spectra')"}
    for name, make in inputs.items():
        setup = f"import sys; sys.path.insert(0, {str(HERE)!r}); from filter import *; X = {make}"
        start = time.perf_counter()
        megabytes = extra_megabytes(setup, "CorrelationFilter().fit(X)")
        seconds = readable(time.perf_counter() - start)
        print(f"| 1,000 × 50,000, {name} | {seconds} | {megabytes:,.0f} MB beyond the input | | |")


if __name__ == "__main__":
    print("| Job | featsmith | Peer | Its time | Ratio |\n|---|---|---|---|---|")
    for section in (pearson, engine, missing, ranks, small, command, wide):
        if section.__name__ in sys.argv or len(sys.argv) == 1:
            section()
