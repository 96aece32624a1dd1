"""A fitted scikit-learn pipeline as one recipe."""

from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.utils.validation import check_is_fitted

from .. import _core
from .._base import RecipeTransformer
from . import models, preprocessing
from .columns import Columns, number, unencoded_labels

# Exact types, since a subclass may transform otherwise.
TRANSFORMERS = {
    SimpleImputer: preprocessing.imputer,
    StandardScaler: preprocessing.scaler,
    OneHotEncoder: preprocessing.encoder,
}


def fuse(pipeline: Any) -> _core.Recipe:
    """The native recipe of a fitted pipeline or step."""
    steps = _flattened("the step", pipeline)
    # Each of these follows its regressor, and takes the predictions back to the target's units.
    wrappers: list[Any] = []
    while steps and type(steps[-1][1]) is TransformedTargetRegressor:
        wrappers.insert(0, steps.pop()[1])
    if not steps:
        raise ValueError("the pipeline has no step that changes columns")
    for name, step in steps:
        _check(name, step, may_predict=step is steps[-1][1])
    columns = Columns(_inputs(steps[0][1]))
    names = columns.recipe.names()
    has_own_names = True
    for _, step in steps:
        if models.is_linear(step):
            columns, names = models.predictions(step, columns)
        else:
            columns = _absorb(step, columns)
            names = list(step.get_feature_names_out(None if _has_names(step) else names))
        has_own_names &= isinstance(step, RecipeTransformer)
    for wrapper in wrappers:
        columns = models.in_target_units(wrapper, columns)
    if columns.imputed:
        raise unencoded_labels()
    return columns.recipe if has_own_names else columns.recipe.with_names(list(map(str, names)))


def _flattened(name: str, step: Any) -> list[tuple[str, Any]]:
    """The steps that act on new rows, each with the words for it in an error."""
    if isinstance(step, Pipeline):
        return [it for key, inner in step.steps for it in _flattened(f"the step '{key}'", inner)]
    if type(step).__module__ == "featsmith._augmented":
        check_is_fitted(step)
        return _flattened(name, step.estimator_)
    if type(step) in (GridSearchCV, RandomizedSearchCV):
        check_is_fitted(step)
        if not hasattr(step, "best_estimator_"):
            raise ValueError(f"a recipe cannot absorb {name}, a search with refit=False")
        return _flattened(name, step.best_estimator_)
    if type(step) is TransformedTargetRegressor:
        check_is_fitted(step)
        return [*_flattened(name, step.regressor_), (name, step)]
    is_identity = type(step) is FunctionTransformer and step.func is None
    only_resamples = hasattr(step, "fit_resample") and not hasattr(step, "transform")
    is_idle = step is None or step == "passthrough" or is_identity or only_resamples
    return [] if is_idle else [(name, step)]


def _check(name: str, step: Any, may_predict: bool = False) -> None:
    is_known = isinstance(step, RecipeTransformer) or type(step) in (
        *TRANSFORMERS,
        ColumnTransformer,
    )
    if not (is_known or (may_predict and models.is_linear(step))):
        raise ValueError(
            f"a recipe cannot absorb {name}, a {type(step).__name__}; it takes featsmith's steps, "
            "SimpleImputer, StandardScaler, OneHotEncoder, ColumnTransformer and a final linear or "
            "logistic model"
        )
    check_is_fitted(step)


def _has_names(step: Any) -> bool:
    return hasattr(step, "feature_names_in_")


def _inputs(first: Any) -> _core.Recipe:
    if isinstance(first, RecipeTransformer):
        plan = first.recipe_._plan
        return _core.Recipe.identity(plan.inputs, plan.is_named)
    if _has_names(first):
        return _core.Recipe.identity(list(first.feature_names_in_), True)
    return _core.Recipe.identity([f"x{j}" for j in range(first.n_features_in_)], False)


def _absorb(step: Any, columns: Columns) -> Columns:
    if step.n_features_in_ != len(columns):
        raise ValueError(
            f"{type(step).__name__} was fitted on {step.n_features_in_} columns, and the steps "
            f"before it make {len(columns)}"
        )
    if isinstance(step, RecipeTransformer):
        return columns.then(step.recipe_._native)
    return TRANSFORMERS.get(type(step), _side_by_side)(step, columns)


def _side_by_side(step: Any, columns: Columns) -> Columns:
    parts = []
    for key, transformer, selection in step.transformers_:
        positions = _positions(selection, step)
        if transformer == "drop" or not positions:
            continue
        part = columns.compute([f"x{j}" for j in positions])
        for name, inner in _flattened(f"the transformer '{key}'", transformer):
            _check(name, inner)
            part = _absorb(inner, part)
        if (weight := (step.transformer_weights or {}).get(key)) is not None:
            part = part.compute([f"{number(weight)} * x{j}" for j in range(len(part))])
        parts.append(part)
    return columns.compute([]).beside(parts)


def _positions(selection: Any, step: Any) -> list[int]:
    """The columns that a ColumnTransformer selects by names, positions, a mask or a slice."""
    every = np.arange(step.n_features_in_)
    named = {name: j for j, name in enumerate(getattr(step, "feature_names_in_", ()))}
    if isinstance(selection, slice):
        start, stop = named.get(selection.start, selection.start), selection.stop
        # A slice of names includes its end.
        return every[start : named[stop] + 1 if stop in named else stop : selection.step].tolist()
    chosen = [named.get(it, it) for it in np.ravel(selection).tolist()]
    return every[chosen].tolist()
