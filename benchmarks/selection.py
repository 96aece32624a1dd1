"""The selectors beside abess, scikit-learn and cvxpy.

Name parts to run only those: recovery, classes, rates, qp, sizes, noise, stress, spectra.
"""

import subprocess
import sys
import time
import warnings
from functools import partial

import abess
import cvxpy
import numpy as np
import pandas as pd
import polars as pl
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score

from featsmith import GeneticSelector, QPSelector
from selection_data import blocks
from selection_stress import spectra, stress
from timing import DATA, extra_megabytes, median_seconds, readable, row

SEEDS = range(10)


def timed(model, X, y):
    start = time.perf_counter()
    return model.fit(X, y), time.perf_counter() - start


def rss(X, y, columns):
    return np.linalg.lstsq(np.c_[np.ones(len(y)), X[:, columns]], y)[1][0]


def recovery():
    """The 16-of-512 problem."""
    GeneticSelector(1).fit(*blocks(0.9, 0)[:2])
    runs = []
    for seed in SEEDS:
        X, y, true = blocks(0.98, seed)
        ours, seconds = timed(GeneticSelector(16, random_state=seed), X, y)
        # The shortest whole fit: the first population, with `helps_` and the diagnostics.
        first = GeneticSelector(16, max_generations=0, population_size=2, random_state=seed)
        peer = abess.LinearRegression(support_size=[16])
        times = [median_seconds(partial(model.fit, X, y), 0.1) for model in (first, peer)]
        theirs = np.flatnonzero(peer.coef_)
        reached = np.median([first.fit(X, y).elapsed_[0] for _ in range(15)])
        runs.append(
            {
                "true columns": np.isin(ours.selected_, true).sum(),
                "true columns, abess": np.isin(theirs, true).sum(),
                "seconds": seconds,
                "RSS / abess's": rss(X, y, ours.selected_) / rss(X, y, theirs),
                "first population's RSS / abess's": rss(X, y, first.selected_) / rss(X, y, theirs),
                "first population reached, ms": 1e3 * reached,
                "that whole fit, ms": 1e3 * times[0],
                "abess, ms": 1e3 * times[1],
                "automatic size at r = 0.9": GeneticSelector(random_state=seed)
                .fit(*blocks(0.9, seed)[:2])
                .n_features_,
            }
        )
    print(pd.DataFrame(runs).agg(["mean", "median", "min", "max"]).T.round(3))


def classes():
    """The same with y > 0 as the class, judged on 10,000 new rows."""
    runs = []
    for seed in SEEDS:
        X, y, _ = blocks(0.9, seed, rows=11_000)
        X, new_X, y, new_y = X[:1000], X[1000:], y[:1000] > 0, y[1000:] > 0
        run = {}
        for size, support in ((16, [16]), ("auto", None)):
            ours, run[f"seconds, {size}"] = timed(GeneticSelector(size, random_state=seed), X, y)
            model = LogisticRegression().fit(ours.transform(X), y)
            run[f"AUC, {size}"] = roc_auc_score(
                new_y, model.decision_function(ours.transform(new_X))
            )
            peer, run[f"abess seconds, {size}"] = timed(
                abess.LogisticRegression(support_size=support), X, y
            )
            run[f"abess AUC, {size}"] = roc_auc_score(new_y, new_X @ peer.coef_)
            run[f"lead, {size}"] = run[f"AUC, {size}"] - run[f"abess AUC, {size}"]
        runs.append(run)
    print(pd.DataFrame(runs).agg(["mean", "min", "max"]).T.round(4))


def rates():
    """The time per subset of 16. Ours is a whole fit over the different subsets that it scored."""
    X, y, _ = blocks(0.9, 0)
    for job, target, model, scoring, generations in (
        ("least squares, R²", y, LinearRegression(), "r2", 500),
        ("logistic, AUC", y > 0, LogisticRegression(), "roc_auc", 50),
    ):
        options = {"polish": False, "patience": 0, "mutation_rate": 0.25, "random_state": 0}
        selector = GeneticSelector(16, max_generations=generations, **options)
        ours = median_seconds(partial(selector.fit, X, target)) / selector.n_subsets_scored_
        peer = partial(cross_val_score, model, selector.transform(X), target, scoring=scoring)
        row(job, ours, "cross_val_score", median_seconds(peer))


def qp():
    """2,000 columns. cvxpy is handed the finished matrix; our time is the whole fit."""
    rng = np.random.default_rng(0)
    X = 0.9**0.5 * np.repeat(rng.normal(size=(1000, 250)), 8, axis=1)
    X += 0.1**0.5 * rng.normal(size=X.shape)
    y = X[:, ::125] @ rng.choice([-1, 1], 16) + 4 / 3 * rng.normal(size=1000)
    R = abs(np.corrcoef(X.T, y))
    Q, b = R[:-1, :-1], R[-1, :-1]
    alpha = Q.mean() / (Q.mean() + b.mean())
    Q = Q - min(0, np.linalg.eigvalsh(Q)[0]) * np.eye(2000)
    a = cvxpy.Variable(2000)
    cost = (1 - alpha) * cvxpy.quad_form(a, cvxpy.psd_wrap(Q)) - alpha * b @ a
    problem = cvxpy.Problem(cvxpy.Minimize(cost), [a >= 0, cvxpy.sum(a) == 1])
    start = time.perf_counter()
    problem.solve()
    peer, name = time.perf_counter() - start, f"cvxpy ({problem.solver_stats.solver_name})"
    for size in (16, "auto"):
        selector = QPSelector(size, random_state=0)
        row(f"QP, n_features={size}", median_seconds(partial(selector.fit, X, y)), name, peer)
    # The default solver stops a little outside the simplex, where the objective can be lower.
    theirs, ours = a.value, selector.weights_
    a.value = ours
    reached, gradient = cost.value, 2 * (1 - alpha) * Q @ ours - alpha * b
    print(f"ours is above the minimum by at most {ours @ gradient - gradient.min():.1e}")
    negative = -theirs.clip(max=0).sum()
    print(f"less cvxpy's, of negative weight {negative:.1e}: {reached - problem.value:.1e}")
    problem.solve(solver="CLARABEL")
    print(f"less that of cvxpy with Clarabel: {reached - problem.value:.1e}")


def sizes():
    """Whole fits of tables of many shapes, with the size given or chosen, and one thread or all."""
    for name, X, y, size in tables():
        classes = len(set(y)) if y.dtype.kind != "f" else 0
        Peer = {0: abess.LinearRegression, 2: abess.LogisticRegression}.get(
            classes, abess.MultinomialRegression
        )
        name += f", {X.shape[0]:,} by {X.shape[1]:,}" + f", {classes} classes" * bool(classes)
        # abess takes no missing values.
        complete = np.nan_to_num(X)
        for count, support in ((size, [size]), ("auto", None)):
            peer = median_seconds(partial(Peer(support_size=support).fit, complete, y), 0.2)
            for method, selector in (
                ("genetic", GeneticSelector(count, random_state=0)),
                ("QP", QPSelector(count, random_state=0)),
            ):
                ours = median_seconds(partial(selector.fit, X, y), 0.2)
                row(f"{name}, size {count}: {method}", ours, "abess", peer)
    X, y, _ = blocks(0.9, 0, rows=10_000)
    peer = median_seconds(partial(abess.LinearRegression(support_size=[16]).fit, X, y))
    for form, table, n_jobs in (
        ("C order", X, None),
        ("C order, one thread", X, 1),
        ("Fortran order", np.asfortranarray(X), None),
        ("float32", X.astype(np.float32), None),
        ("pandas", pd.DataFrame(X), None),
        ("Polars", pl.DataFrame(X), None),
    ):
        selector = GeneticSelector(16, random_state=0, n_jobs=n_jobs)
        ours = median_seconds(partial(selector.fit, table, y), 0.2)
        row(f"blocks, 10,000 by 512, size 16: genetic, {form}", ours, "abess", peer)
    command = [sys.executable, "-m", "featsmith", "select", DATA / "ames.csv", "-t", "target"]
    seconds = median_seconds(partial(subprocess.run, command, capture_output=True, check=True))
    print("the command on ames, with its held-out score:", readable(seconds))
    setup = (
        "import numpy as np; from featsmith import GeneticSelector\n"
        "X = np.random.default_rng(0).normal(size=(200, 20_000))"
    )
    megabytes = extra_megabytes(setup, "GeneticSelector().fit(X, X[:, :4].sum(axis=1))")
    print(f"extra memory for the 32 MB table: {megabytes:.0f} MB")


def tables():
    """Each table's name, columns and target, and a size to ask for."""
    rng = np.random.default_rng(0)
    for shape, gaps in (
        ((100, 10), 0),
        ((100, 600), 0),
        ((200, 20_000), 0),
        ((100_000, 20), 0),
        ((5000, 100), 0.1),
    ):
        X = rng.normal(size=shape)
        y = X[:, :4].sum(axis=1) + rng.normal(size=len(X))
        X[rng.random(shape) < gaps] = np.nan
        yield "random with gaps" if gaps else "random", X, y, 4
    yield "blocks", *blocks(0.98, 0)[:2], 16
    for name, kind in (("ames", float), ("wdbc", int), ("spambase", int), ("satimage", int)):
        table = pd.read_csv(DATA / f"{name}.csv")
        yield name, table.drop(columns="target").to_numpy(float), table["target"].to_numpy(kind), 10


def noise():
    """How often `helps_` is true of pure noise, and of one column with an expected t of 6."""
    for Selector in (partial(GeneticSelector, max_generations=0), QPSelector):
        said = {"quantity": [], "classes": [], "signal": []}
        for seed in range(200):
            rng = np.random.default_rng(seed)
            X = rng.normal(size=[(60, 150), (200, 20)][seed % 2])
            y = rng.normal(size=len(X))
            for name, target in zip(said, (y, y > 0, y + 6 * X[:, 0] / len(X) ** 0.5), strict=True):
                selector = Selector(random_state=seed).fit(X, target)
                said[name].append(selector.helps_)
        print(type(selector).__name__, {name: f"{np.mean(it):.1%}" for name, it in said.items()})


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    # Once a large block has been freed, glibc reuses smaller ones, which halves abess's short fits.
    np.ones(3_000_000)
    for part in (recovery, classes, rates, qp, sizes, noise, stress, spectra):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            print(f"\n{part.__doc__}")
            part()
