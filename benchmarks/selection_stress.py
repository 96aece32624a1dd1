"""The stress test of selection.py: six methods on four kinds of collinear data, and on spectra."""

import abess
import numpy as np
import pandas as pd
from sklearn.linear_model import ElasticNetCV, LassoCV, LinearRegression
from sklearn.model_selection import KFold
from sklearn.preprocessing import scale

from featsmith import GeneticSelector, QPSelector
from selection_data import stress_set
from timing import DATA

RESAMPLES = 8
FEW = 10


def ours(Selector):
    def choose(X, y):
        selector = Selector(random_state=0).fit(X, y)
        return selector.selected_ if selector.helps_ else np.array([], dtype=int)

    return choose


def sparse(model):
    return lambda X, y: np.flatnonzero(model.fit(scale(X), scale(y)).coef_)


def forward(X, y):
    """Add the column that lowers the RSS most, for as long as BIC falls."""
    X, y, rows, chosen = scale(X), scale(y), len(y), []
    while len(chosen) < min(X.shape[1], rows // 2) and y @ y > 1e-12:
        gains = (y @ X) ** 2 / np.maximum((X * X).sum(axis=0), 1e-9)
        if gains.max() <= (y @ y) * (1 - rows ** (-1 / rows)):
            break
        chosen.append(gains.argmax())
        axis = X[:, chosen[-1]] / np.linalg.norm(X[:, chosen[-1]])
        X, y = X - np.outer(axis, axis @ X), y - axis * (axis @ y)
    return np.array(chosen, dtype=int)


METHODS = {
    "genetic": ours(GeneticSelector),
    "QP": ours(QPSelector),
    "Lasso": sparse(LassoCV(alphas=20, cv=KFold(5, shuffle=True, random_state=0))),
    "Elastic Net": sparse(ElasticNetCV(alphas=20, cv=KFold(5, shuffle=True, random_state=0))),
    "forward": forward,
    "abess": sparse(abess.LinearRegression()),
}


def stability(subsets, width):
    """Nogueira's index; 1 where every resample chose nothing, or everything."""
    chosen = np.array([np.isin(range(width), subset) for subset in subsets])
    by_chance = chosen.mean() * (1 - chosen.mean())
    return 1 - chosen.var(axis=0, ddof=1).mean() / by_chance if by_chance else 1.0


def judge(choose, X, y):
    """The choice on all rows, its figures, and its stability and error over resamples."""
    columns, (rows, width) = choose(X, y), X.shape
    A, size = scale(X), len(columns)

    def rss(subset):
        design = np.c_[np.ones(rows), A[:, subset]]
        return max(np.sum((y - design @ np.linalg.lstsq(design, y)[0]) ** 2), 1e-300)

    figures = {"size": size, "RSS/TSS": rss(columns) / rss([])}
    if 0 < size < rows - 1:
        _, values, axes = np.linalg.svd(A[:, columns] / rows**0.5, full_matrices=False)
        figures["adj. R²"] = 1 - figures["RSS/TSS"] * (rows - 1) / (rows - size - 1)
        figures["max VIF"] = ((axes / values[:, None]) ** 2).sum(axis=0).max()
        figures["cond."] = values[0] / values[-1]
    if rows > width + 1 and (full := rss(range(width))) > 1e-20 * rss([]):
        figures["Cp"] = rss(columns) / full * (rows - width - 1) - rows + 2 * (size + 1)
    if figures["RSS/TSS"] > 1e-20:
        figures["BIC"] = rows * np.log(rss(columns) / rows) + (size + 1) * np.log(rows)

    subsets, errors = [], []
    for seed in range(RESAMPLES // 4):
        for train, test in KFold(4, shuffle=True, random_state=seed).split(X):
            subsets.append(subset := choose(X[train], y[train]))
            design = np.c_[np.ones(rows), A[:, subset]]
            model = LinearRegression(tol=1e-12).fit(design[train], y[train])
            errors.extend(y[test] - model.predict(design[test]))
    figures["held-out R²"] = 1 - np.mean(np.square(errors)) / y.var()
    return columns, figures | {"stability": stability(subsets, width)}


FORMATS = {
    "size": "d",
    "RSS/TSS": ".4f",
    "adj. R²": ".3f",
    "max VIF": ".3g",
    "cond.": ".3g",
    "Cp": ".0f",
    "BIC": ".0f",
    "held-out R²": ".3f",
    "stability": ".2f",
}


def print_table(first_titles, rows):
    print("|", " | ".join([*first_titles, *FORMATS]), "|")
    print("|---" * (len(first_titles) + len(FORMATS)) + "|")
    for first, figures in rows:
        cells = [format(figures[it], FORMATS[it]) if it in figures else "" for it in FORMATS]
        print("|", " | ".join([*first, *cells]), "|", flush=True)


def stress():
    """Katrutsa and Strijov's four kinds of data."""

    def rows():
        kinds = "inadequate, correlated", "adequate, redundant", "adequate, correlated"
        for kind, k in [("adequate, random", None), *((it, k) for it in kinds for k in (0.2, 0.8))]:
            X, y, right = stress_set(kind, k, seed=0)
            title = f"{kind}, k = {k}" if k else kind
            for name, choose in METHODS.items():
                columns, figures = judge(choose, X, y)
                sizes = range(1) if kind == kinds[0] else range(1, FEW + 1)
                is_right = set(columns) == right if right else len(columns) in sizes
                yield (title, name, "yes" if is_right else "no"), figures
                title = ""

    print_table(["set", "method", "right"], rows())


def spectra():
    """Real spectra."""

    def rows():
        for title in ("tecator", "corn"):
            # A repeated row would be tested on itself.
            table = pd.read_csv(DATA / f"{title}.csv").drop_duplicates()
            X, y = table.drop(columns="target").to_numpy(), table["target"].to_numpy()
            for at, (name, choose) in enumerate(METHODS.items()):
                yield ("" if at else title, name), judge(choose, X, y)[1]

    print_table(["spectra", "method"], rows())
