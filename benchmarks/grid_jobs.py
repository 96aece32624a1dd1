"""The tables, jobs and peers of grid.py."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl

import featsmith as fs
import pairs
import recipes

KINDS = {
    "tiny": (150, 6),
    "tall": (100_000, 12),
    "wide": (120, 1_200),
    "missing": (4_000, 40),
    "classes": (3_000, 24),
}


class Job(NamedTuple):
    ours: Callable
    command: str
    peers: Callable
    """From a table and its target, each peer's name and how to run it."""
    by_form: bool = False
    """Whether the peers are so quick that the form of the table matters to them too."""
    skips: tuple[str, ...] = ()
    most: tuple[int, int] = (100_000, 1_200)
    """The most rows and columns, since all pairs and prcv take memory that grows as a square."""


def table(kind, job, scale=1):
    """Positive columns that share a few factors, and a target of a ratio, a product and a sum."""
    rows, width = map(min, KINDS[kind], job.most)
    rows *= scale
    rng = np.random.default_rng(len(kind))
    X = rng.normal(size=(rows, width)) * rng.uniform(0.05, 0.3, width)
    X += 0.3 * rng.normal(size=(rows, width // 2))[:, rng.integers(width // 2, size=width)]
    np.exp(X, out=X)
    y = X[:, 0] / X[:, 1] + X[:, 2] * X[:, 3] + X[:, 4] + 0.3 * rng.normal(size=rows)
    if kind == "missing":
        X[rng.random(X.shape) < 0.1] = np.nan
    if kind == "classes":
        y = np.searchsorted(np.quantile(y, np.arange(1, 12) / 12), y).astype(float)
    return X, y


def has_classes(y):
    return (y == y.round()).all()


def imputed(X):
    """For the peers that refuse missing values. This is not timed."""
    return np.where(np.isnan(X), np.nanmean(X, axis=0), X)


def positions_for(width):
    """The ten columns that the formulas of recipes.py read, by their letters."""
    return {letter: j % width for j, letter in enumerate(recipes.COLUMNS)}


@cache
def recipe_for(width):
    names = {letter: f"x{j}" for letter, j in positions_for(width).items()}
    texts = [recipes.renamed(text, names) for text in recipes.FORMULAS]
    return fs.Recipe.from_formulas(texts, [f"x{j}" for j in range(width)])


def boosting(X, y):
    import lightgbm

    model = lightgbm.LGBMClassifier if has_classes(y) else lightgbm.LGBMRegressor
    return {"LightGBM": partial(model(verbose=-1).fit, X, y)}


def all_pairs(X, _):
    if isinstance(X, pl.DataFrame):
        return {"Polars": partial(pairs.with_polars, X)}
    if isinstance(X, pd.DataFrame):
        return {"NumPy": partial(pairs.with_pandas, X)}
    frame = pl.DataFrame(np.asfortranarray(X), orient="row")
    return {"NumPy": partial(pairs.with_numpy, X), "Polars": partial(pairs.with_polars, frame)}


def correlations(X, _):
    def with_numpy():
        R = np.corrcoef(X if isinstance(X, np.ndarray) else X.to_numpy(), rowvar=False)
        return (np.triu(abs(R), 1) > 0.9).any(axis=0)

    if np.isnan(np.asarray(X)).any():
        return {"pandas": pd.DataFrame(np.asarray(X)).corr}
    return {"NumPy": with_numpy}


def best_subset(X, y):
    import abess

    model = abess.MultinomialRegression if has_classes(y) else abess.LinearRegression
    return {"abess": partial(model(cv=5, thread=0).fit, imputed(X), y)}


def programme(X, y):
    """The programme on all rows and in five folds, where our size comes from. The peer scores
    only one size in each fold."""
    import cvxpy
    from sklearn.linear_model import LinearRegression, LogisticRegression
    from sklearn.model_selection import KFold

    def best_five(X, y):
        R = abs(np.corrcoef(X.T, y))
        Q, b, a = R[:-1, :-1], R[-1, :-1], cvxpy.Variable(X.shape[1])
        alpha = Q.mean() / (Q.mean() + b.mean())
        Q = Q - min(0, np.linalg.eigvalsh(Q)[0]) * np.eye(len(Q))
        cost = (1 - alpha) * cvxpy.quad_form(a, cvxpy.psd_wrap(Q)) - alpha * b @ a
        cvxpy.Problem(cvxpy.Minimize(cost), [a >= 0, cvxpy.sum(a) == 1]).solve()
        return a.value.argsort()[-5:]

    def select(X):
        model = LogisticRegression() if has_classes(y) else LinearRegression()
        for train, test in KFold().split(X):
            chosen = X[:, best_five(X[train], y[train])]
            model.fit(chosen[train], y[train]).score(chosen[test], y[test])
        return best_five(X, y)

    return {"cvxpy": partial(select, imputed(X))}


def pv_sets(X, y):
    from prcv.methods import pcvpls

    one = partial(pcvpls, X, y[:, None], 4, True, True, {"type": "rand", "nseg": 10})
    return {"prcv": lambda: np.vstack([X, *(one()[0] for _ in range(10))])}


def formulas(X, _):
    positions = positions_for(X.shape[1])
    names = {letter: f"x{j}" for letter, j in positions.items()}
    if isinstance(X, pl.DataFrame):
        return {"Polars": partial(recipes.with_polars, X, recipes.expressions(names))}
    if isinstance(X, pd.DataFrame):
        return {"NumPy": partial(recipes.with_pandas, X, names)}
    columns = {letter: X[:, j] for letter, j in positions.items()}
    return {
        "NumPy": partial(recipes.with_numpy, columns),
        "numexpr": partial(recipes.with_numexpr, columns),
    }


def fit(Step, **options):
    return lambda X, y, n_jobs: Step(n_jobs=n_jobs, **options).fit(X, y)


def extend(X, _, n_jobs):
    return fs.ArithmeticFeatures(n_jobs=n_jobs).fit_transform(X)


def resample(X, y, n_jobs):
    return fs.ProcrustesAugmenter(n_components=4, cv=10, n_jobs=n_jobs).fit_resample(X, y)


def apply(X, _, n_jobs):
    return recipe_for(X.shape[1]).transform(X, n_jobs=n_jobs)


SEARCH, SELECT = "search in.parquet -t y --no-validation", "select in.parquet -t y --no-validation"
AUGMENT = "augment in.parquet -t y -o out.parquet --components 4 --cv 10"
JOBS = {
    "linear": Job(fit(fs.FeatureSearch, random_state=0), SEARCH, boosting),
    "tree": Job(
        fit(fs.FeatureSearch, model="tree", random_state=0), f"{SEARCH} --model tree", boosting
    ),
    "pairs": Job(
        extend,
        "pairs in.parquet -t y -o out.parquet",
        all_pairs,
        True,
        ("classes",),
        (100_000, 100),
    ),
    "filter": Job(
        fit(fs.CorrelationFilter), "filter in.parquet -t y", correlations, True, ("classes",)
    ),
    "genetic": Job(fit(fs.GeneticSelector, random_state=0), SELECT, best_subset),
    "qp": Job(fit(fs.QPSelector, random_state=0), f"{SELECT} --method qp", programme),
    "augment": Job(resample, AUGMENT, pv_sets, False, ("missing",), (10_000, 1_200)),
    "apply": Job(apply, "apply recipe in.parquet -o out.parquet", formulas, True, ("classes",)),
}
