"""One step on one fold, with every model."""

import warnings
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone

from .._base import TableEstimator
from .._frames import as_frame
from .._pv_sets import take_rows
from .._self_validation import refuse_self_validation
from .._supervision import supervision
from .part import Part, takes_weights
from .plan import Dataset, Rows, Variant, parts
from .size import model_size


@dataclass(frozen=True)
class Outcome:
    """How one model did on one fold."""

    score: float = np.nan
    train_score: float = np.nan
    size: float = np.nan
    columns: float = np.nan
    step_seconds: float = np.nan
    model_seconds: float = np.nan
    settings: str = ""
    error: str = ""


@dataclass(frozen=True)
class Prepared:
    """A fold's rows after the step."""

    learn: Part
    train: Part
    """The training rows without any that were added."""
    test: Part
    resampled: bool


def run_fold(table: Dataset, variant: Variant, fold: int, models: list[str]) -> dict[str, Outcome]:
    """Each model's outcome, with the settings that suit it best if there is a choice."""
    train, test = table.folds[fold]
    with warnings.catch_warnings(), config_context(enable_metadata_routing=False):
        # The same warning would come from every fold, step and model.
        warnings.simplefilter("ignore")
        if len(variant.candidates) == 1:
            return _attempt(table, variant, variant.candidates[0], (train, test), models)
        start = perf_counter()
        try:
            best = _tune(table, variant, np.sort(train), models)
        except ValueError as error:
            return dict.fromkeys(models, _failure("the grid search", error))
        tuning, outcomes = perf_counter() - start, {}
        for at in set(best.values()):
            settings, suited = variant.candidates[at], [it for it in models if best[it] == at]
            text = ", ".join(f"{name}={value!r}" for name, value in settings.items())
            for model, it in _attempt(table, variant, settings, (train, test), suited).items():
                outcomes[model] = replace(it, settings=text, step_seconds=it.step_seconds + tuning)
        return outcomes


def _tune(table: Dataset, variant: Variant, rows: Rows, models: list[str]) -> dict[str, int]:
    """Each model's best candidate, judged within `rows`. One that fails comes last."""
    groups = None if table.groups is None else table.groups[rows]
    frame = as_frame(take_rows(table.X, rows))
    known = supervision(frame, table.y[rows], task=table.task, cv=table.inner_cv, groups=groups)
    totals = np.zeros((len(variant.candidates), len(models)))
    for train, test in known.folds(table.seed):
        for at, settings in enumerate(variant.candidates):
            outcomes = _attempt(table, variant, settings, (rows[train], rows[test]), models)
            totals[at] += [outcomes[model].score for model in models]
    best = np.nan_to_num(totals, nan=-np.inf).argmax(axis=0)
    return dict(zip(models, best.tolist(), strict=True))


def _attempt(
    table: Dataset,
    variant: Variant,
    settings: dict[str, Any],
    split: tuple[Rows, Rows],
    models: list[str],
) -> dict[str, Outcome]:
    start = perf_counter()
    try:
        prepared = _prepare(table, variant, settings, *split)
    except Exception as error:
        return dict.fromkeys(models, _failure("the step", error))
    seconds, outcomes = perf_counter() - start, {}
    for model in models:
        try:
            outcomes[model] = replace(_judge(table, model, prepared), step_seconds=seconds)
        except Exception as error:
            outcomes[model] = _failure("the model", error)
    return outcomes


def _failure(where: str, error: Exception) -> Outcome:
    return Outcome(error=f"{type(error).__name__} in {where}: {error}")


def _fresh(estimator: Any, table: Dataset, settings: dict[str, Any]) -> Any:
    """A copy with `settings`, and with the table's seed and task where it leaves those open."""
    copy = clone(estimator).set_params(**clone(settings, safe=False))
    for part in (copy, *copy.get_params().values()):
        if hasattr(part, "get_params") and getattr(part, "random_state", 0) is None:
            part.random_state = table.seed
        if isinstance(part, TableEstimator) and getattr(part, "task", None) == "auto":
            part.set_params(task=table.task)
    return copy


def _prepare(
    table: Dataset, variant: Variant, settings: dict[str, Any], train: Rows, test: Rows
) -> Prepared:
    whole = Part(table.X, table.y, table.groups, table.weights)
    learn = own = whole.take(train)
    held_out, resampled = whole.take(test), False
    for step in parts(None if variant.step is None else _fresh(variant.step, table, settings)):
        if hasattr(step, "fit_resample"):
            X, y = step.fit_resample(learn.X, learn.y, **learn.offer(step))
            sources = getattr(step, "sample_indices_", np.arange(len(y)) % len(learn.y))
            learn, resampled = learn.take(sources), True
            # Copies of a row belong together in any folds that a later part makes.
            learn = replace(learn, groups=sources if learn.groups is None else learn.groups)
            learn = learn if variant.repeats else replace(learn, X=X, y=y)
        else:
            learn = replace(learn, X=step.fit_transform(learn.X, learn.y, **learn.offer(step)))
            own = replace(own, X=step.transform(own.X)) if resampled else learn
            held_out = replace(held_out, X=step.transform(held_out.X))
    return Prepared(learn, own, held_out, resampled)


def _judge(table: Dataset, name: str, rows: Prepared) -> Outcome:
    model = _fresh(table.models[name], table, {})
    if rows.resampled:
        refuse_self_validation(model, len(rows.learn.y))
    if table.weights is not None and not takes_weights(model):
        raise ValueError(f"{type(model).__name__} takes no sample_weight")
    start = perf_counter()
    model.fit(rows.learn.X, rows.learn.y, **rows.learn.offer(model))
    seconds = perf_counter() - start

    def score(part: Part) -> float:
        weighting = {} if part.sample_weight is None else {"sample_weight": part.sample_weight}
        return float(table.scorer(model, part.X, part.y, **weighting))

    return Outcome(
        score=score(rows.test),
        train_score=score(rows.train),
        size=model_size(model),
        columns=rows.test.X.shape[1],
        model_seconds=seconds,
    )
