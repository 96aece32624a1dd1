"""The tables, steps and models of a comparison, from the forms that users give them in."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import Pipeline, make_pipeline

from .._frames import as_frame
from .._supervision import row_weights, supervision, vector
from .scoring import scorer

BASELINE = "none"
FORMS = "(X, y), (X, y, groups) or (X, y, groups, sample_weight)"
Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Dataset:
    """One table with all that is the same for each step on it."""

    name: str
    X: Any
    y: NDArray[Any]
    groups: NDArray[Any] | None
    weights: NDArray[np.float64] | None
    task: str
    folds: list[tuple[Rows, Rows]]
    inner_cv: Any
    scorer: Any
    seed: int
    models: dict[str, Any]


@dataclass(frozen=True)
class Variant:
    """A step, or none, with the settings to choose among."""

    name: str
    step: Any = None
    candidates: list[dict[str, Any]] = field(default_factory=lambda: [{}])
    repeats: bool = False
    """Whether to repeat rows in place of generating them."""


def parts(step: Any) -> list[Any]:
    """The transformers and samplers of a step, in order."""
    if isinstance(step, Pipeline):
        return [part for _, inner in step.steps for part in parts(inner)]
    return [] if step is None or step == "passthrough" else [step]


def control_of(step: str) -> str:
    """The name of the variant that repeats rows where `step` generates them."""
    return f"{step} (repeated rows)"


def _named(given: Any, what: str) -> dict[str, Any]:
    named = {str(name): it for name, it in given.items()} if isinstance(given, Mapping) else {}
    if not isinstance(given, Mapping):
        for item in given if isinstance(given, list | tuple) else [given]:
            name = base = " + ".join(type(part).__name__ for part in parts(item))
            while name in named:
                name = f"{base} {sum(other.startswith(base) for other in named) + 1}"
            named[name] = item
    if kind := next((it for it in named.values() if isinstance(it, type)), None):
        raise ValueError(f"{what} must be instances, such as {kind.__name__}(), got the class")
    if not named:
        raise ValueError(f"{what} must hold at least one, got {given!r}")
    return named


def variants(steps: Any, grids: Mapping[str, Any]) -> list[Variant]:
    """No step, then each step, each followed by its control if it adds rows."""
    named = {} if steps is None else _named(steps, "steps")
    if unknown := set(grids) - set(named):
        raise ValueError(f"grids names {unknown.pop()!r}, and the steps are {list(named)}")
    found = [Variant(BASELINE)]
    for name, given in named.items():
        step = make_pipeline(*given) if isinstance(given, list | tuple) else given
        if not all(hasattr(it, "transform") or hasattr(it, "fit_resample") for it in parts(step)):
            raise ValueError(f"the step {name!r} must have transform or fit_resample, got {step!r}")
        found.append(Variant(name, step, list(ParameterGrid(grids.get(name, {})))))
        for settings in filter(None, found[-1].candidates):
            clone(step).set_params(**settings)  # A misspelt name fails now, not in every fold.
        if any(hasattr(part, "fit_resample") for part in parts(step)):
            found.append(replace(found[-1], name=control_of(name), repeats=True))
    if len({variant.name for variant in found}) < len(found):
        raise ValueError(f"{BASELINE!r} and the names of the controls cannot name a step")
    return found


def model_choices(models: Any) -> dict[str, list[Any]]:
    """Each name with its estimator, or with one for each task."""
    named = _named(models, "models")
    choices = {
        name: list(it) if isinstance(it, list | tuple) else [it] for name, it in named.items()
    }
    for name, options in choices.items():
        if not all(hasattr(it, "fit") and not isinstance(it, type) for it in options):
            raise ValueError(f"the model {name!r} must be an estimator, got {named[name]!r}")
    return choices


def _suits(model: Any, task: str) -> bool:
    return not (is_classifier(model) if task == "regression" else is_regressor(model))


def datasets(
    data: tuple[Any, Any, Any, Any],
    choices: dict[str, list[Any]],
    task: str | Mapping[str, str],
    cv: Any,
    inner_cv: int,
    scoring: Any,
    seed: int,
) -> list[Dataset]:
    """Each table with its folds and the models that suit it. `data` is X, y, groups, weights."""
    X, y, *companions = data
    many = isinstance(X, Mapping)
    if many != (y is None) or (many and (any(it is not None for it in companions) or not X)):
        raise ValueError(f"pass X and y, or only a dict of names to {FORMS}")
    every = [model for options in choices.values() for model in options]
    tasks = [it for it in ("classification", "regression") if any(_suits(m, it) for m in every)]

    def dataset(name: str, X: Any, y: Any, groups: Any = None, weights: Any = None) -> Dataset:
        asked = task.get(name, "auto") if isinstance(task, Mapping) else task
        asked = tasks[0] if asked == "auto" and len(tasks) == 1 else asked
        frame = as_frame(X)
        known = supervision(frame, y, task=asked, cv=cv, groups=groups, sample_weight=weights)
        if groups is None and (found := known.subjects(frame.table())):
            advice = "Pass groups, or a splitter as cv, to choose otherwise."
            warnings.warn(f"{found[0]}. {advice}", stacklevel=4)
            return dataset(name, X, y, found[1], weights)
        suited = {it: [m for m in among if _suits(m, known.task)] for it, among in choices.items()}
        if not any(suited.values()):
            raise ValueError(f"no model suits {known.task}")
        return Dataset(
            name,
            frame.native,
            vector(y, "y"),
            None if groups is None else vector(groups, "groups"),
            None if weights is None else row_weights(weights, frame.rows),
            known.task,
            known.folds(seed),
            # A splitter that keeps time in order must do so within a fold too.
            cv
            if hasattr(cv, "split") and groups is None and _is_forward(known, seed)
            else inner_cv,
            scorer(scoring, known.task, vector(y, "y")),
            seed,
            {it: among[0] for it, among in suited.items() if among},
        )

    found = []
    for name, given in (X if many else {"table": data}).items():
        try:
            if not (isinstance(given, list | tuple) and len(given) in (2, 3, 4)):
                raise ValueError(f"expected {FORMS}")
            found.append(dataset(str(name), *given))
        except ValueError as error:
            raise (ValueError(f"table {name!r}: {error}") if many else error) from None
    return found


def _is_forward(known: Any, seed: int) -> bool:
    return all(train.max() < test.min() for train, test in known.folds(seed))
