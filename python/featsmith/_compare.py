"""Whether a step helps a model, cross-validated with and without it."""

import os
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import narwhals as nw
import numpy as np
from sklearn.utils.parallel import Parallel, delayed
from tqdm.auto import tqdm

from ._comparison.fold import Outcome, run_fold
from ._comparison.journal import Journal
from ._comparison.plan import BASELINE, Dataset, Variant, datasets, model_choices, variants
from ._job import seed_from

MEANS = ("size", "columns", "step_seconds", "model_seconds")


def compare(
    X: Any,
    y: Any = None,
    *,
    steps: Any,
    models: Any,
    grids: Mapping[str, Any] | None = None,
    cv: Any = 5,
    inner_cv: int = 3,
    scoring: Any = None,
    task: str | Mapping[str, str] = "auto",
    groups: Any = None,
    resume: str | os.PathLike[str] | None = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
    verbose: bool = True,
) -> Any:
    """Score each model without a step and with each, on the same folds.

    A step is fitted once on each fold's training rows, and serves every model.

    >>> from sklearn.linear_model import LinearRegression
    >>> from featsmith import ArithmeticFeatures
    >>> X = np.random.default_rng(0).normal(size=(100, 3))
    >>> result = compare(X, X[:, 0] * X[:, 1], steps=ArithmeticFeatures(support_div=False),
    ...                  models=LinearRegression(), n_jobs=1, verbose=False)
    >>> result["step"].tolist(), round(float(result["score"][1]), 3)
    (['none', 'ArithmeticFeatures'], 1.0)

    Parameters
    ----------
    X, y : table and target
        Or, without `y`, a dict from names to `(X, y)` or `(X, y, groups)`.
    steps : step, list of steps, or dict of names to steps
        Transformers, objects with `fit_resample`, or pipelines of both. A step that adds rows
        also gets a control that only repeats rows.
    models : estimator, list of estimators, or dict of names to estimators
        A name may hold a `(classifier, regressor)` pair. A table gets those that suit its task.
    grids : dict of step names to parameter grids, default=None
        Settings to choose for each model by `inner_cv` folds of each fold's training rows.
    cv : int, splitter or list of splits, default=5
        A number gives shuffled folds that spread classes evenly and keep groups whole.
    scoring : str or callable, default=None
        A scikit-learn scorer. None is macro-F1 or R².
    task : {"auto", "classification", "regression"} or dict by table, default="auto"
        "auto" follows the models if they are all of one kind, and otherwise the target.
    groups : array, default=None
        Rows that share a label are never split between training and testing.
    resume : path, default=None
        A file that records each result as it comes. A later call computes only what it lacks.
    random_state : int, RandomState or Generator, default=0
        Decides the folds, and seeds each step and model that has no seed.
    n_jobs : int, default=None
        The number of processes; None is every core.
    verbose : bool, default=True
        Show a progress bar.

    Returns
    -------
    frame
        Of the first table's kind, or pandas for an array, with a row for each table, model and
        step: `score`, its `spread` over folds, the `gain` over no step and its `gain_spread`, the
        train–test `gap`, the model's `size`, its `columns`, `step_seconds` and `model_seconds` for
        a fold, the `settings` that the grid search chose, and the `error` if a fold failed.
    """
    seed = seed_from(random_state) % 2**32
    choices, tried = model_choices(models), variants(steps, grids or {})
    tables = datasets(X, y, groups, choices, task, cv, inner_cv, scoring, seed)
    journal = Journal(resume)
    outcomes: dict[tuple[str, str, str], dict[int, Outcome]] = defaultdict(dict)
    pending = []
    for table in tables:
        for variant in tried:
            for fold in range(len(table.folds)):
                keys = {}
                for model in table.models:
                    key = journal.key(table, variant, fold, model)
                    if known := journal.find(key):
                        outcomes[table.name, model, variant.name][fold] = known
                    else:
                        keys[model] = key
                if keys:
                    pending.append((table, variant, fold, keys))

    parallel = Parallel(-1 if n_jobs is None else n_jobs, return_as="generator_unordered")
    finished = parallel(delayed(_run)(at, *work) for at, work in enumerate(pending))
    for at, by_model in tqdm(finished, "comparing", len(pending), leave=False, disable=not verbose):
        table, variant, fold, keys = pending[at]
        for model, outcome in by_model.items():
            outcomes[table.name, model, variant.name][fold] = outcome
            journal.add(keys[model], outcome)

    rows = [
        {"table": table.name, "task": table.task, "model": model, "step": variant.name}
        | _summary(outcomes[table.name, model, variant.name], outcomes[table.name, model, BASELINE])
        for table in tables
        for model in table.models
        for variant in tried
    ]
    first = nw.from_native(tables[0].X, eager_only=True, pass_through=True)
    backend: Any = first.implementation if isinstance(first, nw.DataFrame) else "pandas"
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    return nw.from_dict(columns, backend=backend).to_native()


def _run(
    at: int, table: Dataset, variant: Variant, fold: int, models: Mapping[str, str]
) -> tuple[int, dict[str, Outcome]]:
    return at, run_fold(table, variant, fold, list(models))


def _summary(folds: dict[int, Outcome], baseline: dict[int, Outcome]) -> dict[str, Any]:
    """Means over all the folds. One failure leaves none, since the rest would not compare."""
    ordered = [folds[fold] for fold in sorted(folds)]
    scores = np.array([outcome.score for outcome in ordered])
    gains = scores - [baseline[fold].score for fold in sorted(folds)]
    return {
        "score": float(scores.mean()),
        "spread": float(scores.std()),
        "gain": float(gains.mean()),
        "gain_spread": float(gains.std()),
        "gap": float(np.mean([outcome.train_score for outcome in ordered]) - scores.mean()),
        **{name: float(np.mean([getattr(it, name) for it in ordered])) for name in MEANS},
        "settings": " | ".join(outcome.settings for outcome in ordered if outcome.settings),
        "error": next((outcome.error for outcome in ordered if outcome.error), ""),
    }
