"""Random formulas, each with its definition in NumPy, and awkward values for them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

LARGEST = np.finfo(float).max
AWKWARD = [0.0, -0.0, 1.0, -1.0, 2.0, 0.5, 1e-14, 1e20, 1e9 + 0.25, 709.9, -745.0, -800.0]
AWKWARD += [1e154, -1.5e154, 1e-162, 1e-200, 1e300, -1e308, 5e-324, 3e-308, LARGEST, -LARGEST]
UNARY = {
    "-({})": np.negative,
    "({})^2": lambda a: a * a,
    "({})^3": lambda a: a * a * a,
    "sqrt({})": np.sqrt,
    "log({})": np.log,
    "exp({})": np.exp,
    "abs({})": np.abs,
    "bound({}; -2.5; 1e10)": lambda a: np.clip(a, -2.5, 1e10),
    "scaled({}; -1; 48)": lambda a: (a + 1) / 49,
}
BINARY = {
    "({}) + ({})": np.add,
    "({}) - ({})": np.subtract,
    "({}) * ({})": np.multiply,
    "({}) / ({})": np.divide,
    "min({}; {})": np.minimum,
    "max({}; {})": np.maximum,
}


class Formula(NamedTuple):
    text: str
    compute: Callable
    """From the columns and an error for log and exp, to the values and where they are missing."""


def filled(inner, value):
    def compute(columns, error):
        values, missing = inner.compute(columns, error)
        return np.where(np.isnan(values) & ~missing, value, values), missing

    return Formula(f"fill({inner.text}; {value!r})", compute)


def total(pattern, function, inner):
    """A formula that is never missing."""

    def compute(columns, error):
        values, missing = inner.compute(columns, error)
        return function(values), np.zeros_like(missing)

    return Formula(pattern.format(inner.text), compute)


def operation(pattern, function, *operands):
    def compute(columns, error):
        values, missing = zip(*(it.compute(columns, error) for it in operands), strict=True)
        with np.errstate(all="ignore"):
            result = function(*values)
            if function in (np.log, np.exp):
                result = (
                    result * (1 + error.choice([-1e-15, 1e-15], len(result))) if error else result
                )
        return np.where(np.isfinite(result), result, np.nan), np.any(missing, axis=0)

    return Formula(pattern.format(*(it.text for it in operands)), compute)


def column(name):
    text = "`" + name.replace("`", "``") + "`"
    return Formula(text, lambda columns, _: (columns[name], np.isnan(columns[name])))


def constant(value):
    def compute(columns, _):
        rows = len(next(iter(columns.values())))
        return np.full(rows, value), np.zeros(rows, dtype=bool)

    return Formula(repr(value), compute)


def random_formula(rng, names, depth):
    def pick(options):
        return list(options)[rng.integers(len(options))]

    def inner():
        return random_formula(rng, names, depth - 1 - (rng.random() < 0.3))

    if depth <= 0:
        return column(pick(names)) if rng.random() < 0.85 else constant(float(pick(AWKWARD)))
    match rng.choice(5, p=[0.5, 0.32, 0.1, 0.04, 0.04]):
        case 0:
            return operation(*pick(BINARY.items()), inner(), inner())
        case 1:
            return operation(*pick(UNARY.items()), inner())
        case 2:
            return filled(inner(), pick([0.0, -7.5, 1e300]))
        case 3:
            return total("impute({}; 3)", lambda a: np.where(np.isnan(a), 3.0, a), inner())
    tests = {"is({}; 1)": lambda a: 1.0 * (a == 1), "is({}; nan)": lambda a: 1.0 * np.isnan(a)}
    return total(*pick(tests.items()), inner())


def expected(formula, columns):
    """The values, and the cells that do not hang on the last bits of a logarithm or exponential."""
    values, rng = formula.compute(columns, None)[0], np.random.default_rng(0)
    others = [formula.compute(columns, rng)[0] for _ in range(8)]
    with np.errstate(all="ignore"):
        stable = np.isclose(others, values, rtol=1e-12, atol=0, equal_nan=True).all(axis=0)
    return values, stable
