"""scikit-learn's linear and logistic models as formulas."""

import warnings
from typing import Any

import numpy as np
from sklearn import linear_model
from sklearn.base import is_classifier
from sklearn.cross_decomposition import PLSRegression
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from .columns import Columns, number, total

INVERSES = {None: "{}", np.exp: "exp({})", np.expm1: "exp({}) - 1", np.square: "{}^2"}


def is_linear(step: Any) -> bool:
    """Whether `step` is scikit-learn's own linear model; a subclass may predict otherwise."""
    kind = type(step)
    if kind is PLSRegression:
        return True
    is_own = getattr(linear_model, kind.__name__, None) is kind
    return is_own and kind.__name__ not in ("RANSACRegressor", "SGDOneClassSVM")


def predictions(model: Any, columns: Columns) -> tuple[Columns, list[str]]:
    """The outputs of `predict`, `predict_proba` or `decision_function`, with their names."""
    coefficients = model.coef_.toarray() if hasattr(model.coef_, "toarray") else model.coef_
    weights = np.atleast_2d(coefficients)
    intercepts = np.broadcast_to(np.ravel(model.intercept_), len(weights))
    if type(model) is PLSRegression:
        # It centres the columns by means that only its predictions reveal.
        with warnings.catch_warnings(action="ignore"):
            intercepts = np.ravel(model.predict(np.zeros((1, len(columns)))))
    sums = [
        _weighted_sum(row, intercept) for row, intercept in zip(weights, intercepts, strict=True)
    ]
    scores = columns.compute(sums, model, saw_target=True)
    each = range(len(weights))
    if not is_classifier(model):
        names = [f"prediction_{k}" for k in each] if len(each) > 1 else ["prediction"]
        return scores.compute(["exp(x0)"]) if _has_log_link(model) else scores, names
    if not hasattr(model, "predict_proba") or getattr(model, "loss", "log_loss") != "log_loss":
        return scores, [f"score_{label}" for label in model.classes_[-len(each) :]]
    names = [f"probability_{label}" for label in model.classes_]
    # Where an exponential overflows, the fill of 0 is the probability's limit.
    if len(each) == 1:
        return scores.compute(["1 / (1 + exp(x0))", "1 / (1 + exp(-x0))"]), names
    if _is_one_against_rest(model):
        shares = scores.compute([f"1 / (1 + exp(-x{k}))" for k in each])
        return shares.compute([f"x{k} / ({total([f'x{j}' for j in each])})" for k in each]), names
    odds = (total([f"exp(x{j} - x{k})" for j in each if j != k]) for k in each)
    return scores.compute([f"1 / (1 + ({against}))" for against in odds]), names


def in_target_units(wrapper: Any, predicted: Columns) -> Columns:
    """The predictions of a TransformedTargetRegressor, from those of its regressor."""
    transformer, outputs = wrapper.transformer_, range(len(predicted))
    if type(transformer) is FunctionTransformer and transformer.inverse_func in INVERSES:
        texts = [INVERSES[transformer.inverse_func].format(f"x{k}") for k in outputs]
    elif type(transformer) is StandardScaler:
        means = transformer.mean_ if transformer.with_mean else np.zeros(len(outputs))
        scales = transformer.scale_ if transformer.with_std else np.ones(len(outputs))
        texts = [f"x{k} * {number(scales[k])} + {number(means[k])}" for k in outputs]
    else:
        raise ValueError(
            "a recipe can absorb a TransformedTargetRegressor only with a StandardScaler, or with "
            "np.exp, np.expm1 or np.square as its inverse_func"
        )
    return predicted.compute(texts, wrapper, saw_target=True)


def _weighted_sum(weights: Any, intercept: Any) -> str:
    terms = [f"{number(weight)} * x{j}" for j, weight in enumerate(weights) if weight != 0]
    return total([*terms, number(intercept)])


def _has_log_link(model: Any) -> bool:
    if isinstance(model, linear_model.TweedieRegressor):
        return bool(model.link == "log" or (model.link == "auto" and model.power > 0))
    return isinstance(model, linear_model.PoissonRegressor | linear_model.GammaRegressor)


def _is_one_against_rest(model: Any) -> bool:
    is_ovr = getattr(model, "multi_class", None) == "ovr"
    return is_ovr or getattr(model, "solver", "liblinear") == "liblinear"
