"""Data that tempts a search to find what is not there, or to miss what is."""

import numpy as np
import pytest

from test_search import MODELS, best_match, search, uniform

RUNS = range(10)


def one_column_and_noise(X, random):
    return X, X[:, 0] + 0.5 * random.logistic(size=len(X)) > 3, {}


def skewed_noise(X, random):
    return X, random.lognormal(size=len(X)) * (random.uniform(size=len(X)) < 0.5), {}


def uneven_weights(X, random):
    return X, random.normal(size=len(X)), {"sample_weight": random.lognormal(0, 2, len(X))}


def balanced_rare_class(X, random):
    y = random.uniform(size=len(X)) < 0.05
    return X, y, {"sample_weight": np.where(y, 19.0, 1.0)}


def a_class_for_each_group(X, random):
    groups = np.arange(1000) // 20
    X = X[groups] + 0.01 * random.normal(size=(1000, X.shape[1]))
    return X, random.integers(2, size=50)[groups], {"groups": groups}


def every_row_twice(X, random):
    return np.tile(X[:250], (2, 1)), np.tile(random.normal(size=250), 2), {}


@MODELS
@pytest.mark.parametrize(
    "make",
    [
        one_column_and_noise,
        skewed_noise,
        uneven_weights,
        balanced_rare_class,
        a_class_for_each_group,
        every_row_twice,
    ],
)
def test_there_is_no_formula_to_find(model, make):
    def finds_something(seed):
        X, y, extras = make(*uniform(500, 20, seed))
        return bool(search(model=model).fit(X, y, **extras).formulas_)

    assert sum(map(finds_something, RUNS)) <= 2


@MODELS
@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize(("units", "repeats", "width"), [(50, 1, 40), (200, 1, 60), (50, 4, 40)])
def test_nor_where_columns_are_nearly_as_many_as_rows(model, classes, units, repeats, width):
    def finds_something(seed):
        random, groups = np.random.default_rng(seed), np.arange(units).repeat(repeats)
        X = random.normal(size=(units, width))[groups] + random.normal(0, 0.3, (len(groups), width))
        y = random.normal(size=units)[groups]
        return bool(search(model=model).fit(X, y > 0 if classes else y, groups=groups).formulas_)

    assert sum(map(finds_something, RUNS)) <= 1


def test_a_product_is_still_found_there():
    def is_found(seed):
        cells = np.random.default_rng(seed).normal(size=(100, 101))
        X, truth = cells[:, 1:], cells[:, 1] * cells[:, 2]
        return best_match(search().fit(X, truth + 0.3 * cells[:, 0]), X, truth) > 0.95

    assert sum(map(is_found, RUNS)) >= 9


@pytest.mark.parametrize(("low", "high", "power"), [(0, 1, 2), (-3, 3, 1)])
def test_a_law_with_a_pole_is_found(low, high, power):
    def is_found(seed):
        X = np.random.default_rng(seed).uniform(low, high, (2000, 8))
        truth = X[:, 0] / X[:, 1] ** power
        return best_match(search().fit(X, truth), X, truth) > 0.999

    assert sum(map(is_found, RUNS)) >= 9


@MODELS
@pytest.mark.parametrize("obstacle", ["a wrong target", "two groups"])
def test_a_law_is_found_despite(model, obstacle):
    X, random = uniform(2000, 8)
    truth = X[:, 0] * X[:, 1] / X[:, 2]
    y, groups = truth + 0.1 * random.normal(size=2000), None
    if obstacle == "two groups":
        groups = np.arange(2000) % 2
    else:
        y[3] = 1000
    assert best_match(search(model=model).fit(X, y, groups=groups), X, truth) > 0.999


def test_rows_that_coincide_by_chance_all_count():
    X = np.random.default_rng(0).integers(1, 6, (5000, 3)).astype(float)
    assert search().fit(X, X[:, 0] * X[:, 1] + 0.5).formulas_ == ["x0 * x1"]
