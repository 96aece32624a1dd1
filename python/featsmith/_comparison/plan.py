"""The tables, steps and models of a comparison, from the forms that users give them in."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier, is_regressor
from sklearn.metrics import get_scorer
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import Pipeline

from .._frames import as_frame
from .._supervision import supervision, vector

BASELINE = "none"
Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Dataset:
    """One table with all that is the same for each step on it."""

    name: str
    X: Any
    y: NDArray[Any]
    groups: NDArray[Any] | None
    task: str
    folds: list[tuple[Rows, Rows]]
    inner_cv: Any
    scoring: Any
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


def _named(given: Any, what: str) -> dict[str, Any]:
    named = {str(name): it for name, it in given.items()} if isinstance(given, Mapping) else {}
    if not isinstance(given, Mapping):
        for item in given if isinstance(given, list | tuple) else [given]:
            name = base = " + ".join(type(part).__name__ for part in parts(item))
            while name in named:
                name = f"{base} {sum(other.startswith(base) for other in named) + 1}"
            named[name] = item
    if not named:
        raise ValueError(f"{what} must hold at least one, got {given!r}")
    return named


def variants(steps: Any, grids: Mapping[str, Any]) -> list[Variant]:
    """No step, then each step, each followed by its control if it adds rows."""
    named = _named(steps, "steps")
    if unknown := set(grids) - set(named):
        raise ValueError(f"grids names {unknown.pop()!r}, and the steps are {list(named)}")
    found = [Variant(BASELINE)]
    for name, step in named.items():
        if not all(hasattr(it, "transform") or hasattr(it, "fit_resample") for it in parts(step)):
            raise ValueError(f"the step {name!r} must have transform or fit_resample, got {step!r}")
        found.append(Variant(name, step, list(ParameterGrid(grids.get(name, {})))))
        if any(hasattr(part, "fit_resample") for part in parts(step)):
            found.append(replace(found[-1], name=f"{name} (repeated rows)", repeats=True))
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
    X: Any,
    y: Any,
    groups: Any,
    choices: dict[str, list[Any]],
    task: str | Mapping[str, str],
    cv: Any,
    inner_cv: int,
    scoring: Any,
    seed: int,
) -> list[Dataset]:
    """Each table with its folds and the models that suit it."""
    many = isinstance(X, Mapping)
    if many != (y is None) or (many and (groups is not None or not X)):
        raise ValueError("pass X and y, or only a dict of names to (X, y) or (X, y, groups)")
    if scoring is not None:
        get_scorer(scoring)
    every = [model for options in choices.values() for model in options]
    tasks = [it for it in ("classification", "regression") if any(_suits(m, it) for m in every)]

    def dataset(name: str, X: Any, y: Any, groups: Any = None) -> Dataset:
        asked = task.get(name, "auto") if isinstance(task, Mapping) else task
        asked = tasks[0] if asked == "auto" and len(tasks) == 1 else asked
        frame = as_frame(X)
        known = supervision(frame, y, task=asked, cv=cv, groups=groups)
        suited = {it: [m for m in among if _suits(m, known.task)] for it, among in choices.items()}
        if not any(suited.values()):
            raise ValueError(f"no model suits {known.task}")
        return Dataset(
            name,
            frame.native,
            vector(y, "y"),
            None if groups is None else vector(groups, "groups"),
            known.task,
            known.folds(seed),
            # A splitter that keeps time in order must do so within a fold too.
            cv
            if hasattr(cv, "split") and groups is None and _is_forward(known, seed)
            else inner_cv,
            scoring or ("r2" if known.task == "regression" else "f1_macro"),
            seed,
            {it: among[0] for it, among in suited.items() if among},
        )

    found = []
    for name, given in (X if many else {"table": (X, y, groups)}).items():
        try:
            if not (isinstance(given, list | tuple) and len(given) in (2, 3)):
                raise ValueError("expected (X, y) or (X, y, groups)")
            found.append(dataset(str(name), *given))
        except ValueError as error:
            raise (ValueError(f"table {name!r}: {error}") if many else error) from None
    return found


def _is_forward(known: Any, seed: int) -> bool:
    return all(train.max() < test.min() for train, test in known.folds(seed))
