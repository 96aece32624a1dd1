"""Applying a recipe: to a million rows, to one row, and in place of a whole pipeline."""

import re

import numexpr
import numpy as np
import pandas as pd
import polars as pl
from sklearn.pipeline import make_pipeline

from featsmith import ArithmeticFeatures, QPSelector, Recipe
from timing import median_seconds, readable, row

COLUMNS = list("abcdefghij")
FORMULAS = [
    *("a / b", "c * d", "e - f", "g + h", "a * b / c", "(a - b) / (c + d)", "log(e)", "sqrt(f)"),
    *("a / b**2", "sqrt(g**2 + h**2)", "i * j / (i + j)", "log(a / b)", "exp(-c)", "abs(d - e)"),
    *("(a - b) * (c - d)", "f * g * h", "i / j", "log(h) * a", "b / sqrt(j)", "(e + f) / g"),
]
FUNCTIONS = {"log": np.log, "sqrt": np.sqrt, "exp": np.exp}
CODE = [compile(text, text, "eval") for text in FORMULAS]


def renamed(formula, names):
    return re.sub(r"\b[a-j]\b", lambda letter: names[letter[0]], formula)


def with_numpy(columns):
    """Like the other peers, it gets contiguous columns, and neither fills nor joins its results."""
    return [eval(code, dict(FUNCTIONS), columns) for code in CODE]


def with_numexpr(columns):
    return [numexpr.evaluate(text, columns) for text in FORMULAS]


def with_pandas(frame, names):
    results = with_numpy({letter: frame[name].to_numpy() for letter, name in names.items()})
    return pd.DataFrame(dict(zip(FORMULAS, results, strict=True)), frame.index, copy=False)


def expressions(names):
    known = {it: getattr(pl.Expr, it) for it in FUNCTIONS}
    known |= {letter: pl.col(name) for letter, name in names.items()}
    return [eval(code, known).alias(text) for text, code in zip(FORMULAS, CODE, strict=True)]


def with_polars(frame, expressions):
    return frame.lazy().select(expressions).collect()


def many_rows(recipe):
    X = np.random.default_rng(0).uniform(1, 5, (1_000_000, len(COLUMNS)))
    columns = dict(zip(COLUMNS, np.ascontiguousarray(X.T), strict=True))
    np.testing.assert_allclose(
        recipe.transform(X).T[:, :99], [it[:99] for it in with_numpy(columns)]
    )
    frame, plan = pl.DataFrame(columns), expressions({it: it for it in COLUMNS})
    peers = {
        "NumPy": median_seconds(lambda: with_numpy(columns), budget=0.4),
        "numexpr": median_seconds(lambda: with_numexpr(columns), budget=0.4),
        "Polars": median_seconds(lambda: with_polars(frame, plan), budget=0.4),
    }
    for kind, data in {"array": X, "pandas": pd.DataFrame(columns), "Polars": frame}.items():
        ours = median_seconds(lambda data=data: recipe.transform(data), budget=0.4)
        for name in peers if kind == "array" else ["Polars"]:
            row(f"20 formulas, 1,000,000 rows, {kind}", ours, name, peers[name])


def one_row(recipe):
    x = np.random.default_rng(0).uniform(1, 5, (1, len(COLUMNS)))
    columns = dict(zip(COLUMNS, x.T, strict=True))
    ours = median_seconds(lambda: recipe.transform(x), most=5000)
    row("20 formulas, one row, array", ours, "NumPy", median_seconds(lambda: with_numpy(columns)))
    frame = pd.DataFrame(columns)
    print("One row of a pandas frame:", readable(median_seconds(lambda: recipe.transform(frame))))


def fused():
    X = np.random.default_rng(0).uniform(1, 5, (10_000, 100))
    y = (X[:, :16] / X[:, 16:32]).sum(axis=1)
    pipeline = make_pipeline(ArithmeticFeatures(), QPSelector(16)).fit(X[:300], y[:300])
    recipe = Recipe.from_pipeline(pipeline)
    np.testing.assert_array_equal(recipe.transform(X[:99]), pipeline.transform(X[:99]))
    ours, unfused = (
        median_seconds(lambda it=it: it.transform(X), 0.4) for it in (recipe, pipeline)
    )
    row("Pairs of 100 columns, then 16 of them, 10,000 rows", ours, "the pipeline", unfused)


if __name__ == "__main__":
    twenty = Recipe.from_formulas(FORMULAS, COLUMNS)
    many_rows(twenty)
    one_row(twenty)
    fused()
