"""Whether a step helps a model, cross-validated with and without it."""

import os
import warnings
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import narwhals as nw
from sklearn.utils.parallel import Parallel, delayed
from tqdm.auto import tqdm

from ._comparison.fold import Outcome, run_fold
from ._comparison.journal import Journal
from ._comparison.plan import Dataset, Variant, datasets, model_choices, variants
from ._comparison.summary import summary
from ._job import seed_from


def compare(
    X: Any,
    y: Any = None,
    *,
    steps: Any = None,
    models: Any,
    grids: Mapping[str, Any] | None = None,
    cv: Any = 5,
    inner_cv: int = 3,
    scoring: Any = None,
    task: str | Mapping[str, str] = "auto",
    groups: Any = None,
    sample_weight: Any = None,
    resume: str | os.PathLike[str] | None = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
    verbose: bool = True,
) -> Any:
    """Score each model without a step and with each, on the same folds.

    A step is fitted once on each fold's training rows, and serves every model.

    >>> import numpy as np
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
        Or, without `y`, a dict from names to `(X, y)`, which groups and weights may follow.
    steps : step, list of steps, or dict of names to steps, default=None
        Transformers, objects with `fit_resample`, or pipelines of both; in a dict, a list is a
        chain. A step that adds rows also gets a control that only repeats rows.
    models : estimator, list of estimators, or dict of names to estimators
        A name may hold a `(classifier, regressor)` pair. A table gets those that suit its task.
    grids : dict of step names to parameter grids, default=None
        Settings to choose for each model by `inner_cv` folds of each fold's training rows.
    cv : int, splitter or list of splits, default=5
        A number gives shuffled folds that spread classes evenly and keep groups whole.
    scoring : str or callable, default=None
        A measure of the selectors, or any scikit-learn scorer. None is macro-F1 or R². A measure
        of one class, such as "recall", is of the class 1 or else of the rarer of two.
    task : {"auto", "classification", "regression"} or dict by table, default="auto"
        "auto" follows the models if they are all of one kind, and otherwise the target.
    groups : array, default=None
        Rows that share a label are never split between training and testing, nor within a step or
        a model that takes groups. None looks for a column of patients or samples, and warns if it
        finds one. A splitter given as `cv` is handed the groups, and decides for itself.
    sample_weight : array, default=None
        How much each row counts in the score, the model, and any step that takes weights.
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
        step: `score`, its `spread` over folds, the `gain` over no step, its `gain_spread` and the
        `verdict` on it, the train–test `gap`, the model's `size`, its `columns`, `step_seconds`
        and `model_seconds` for a fold, the `settings` that the grid search chose, and the `error`
        if a fold failed.
    """
    seed = seed_from(random_state) % 2**32
    choices, tried = model_choices(models), variants(steps, grids or {})
    tables = datasets((X, y, groups, sample_weight), choices, task, cv, inner_cv, scoring, seed)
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
    hidden = None if verbose else True  # None shows the bar only on a terminal or in a notebook.
    for at, by_model in tqdm(finished, "comparing", len(pending), leave=False, disable=hidden):
        table, variant, fold, keys = pending[at]
        for model, outcome in by_model.items():
            outcomes[table.name, model, variant.name][fold] = outcome
            journal.add(keys[model], outcome)

    rows = []
    for table in tables:
        for model in table.models:
            folds = {it.name: outcomes[table.name, model, it.name] for it in tried}
            ordered = {step: [it[fold] for fold in sorted(it)] for step, it in folds.items()}
            place = {"table": table.name, "task": table.task, "model": model}
            rows += [place | {"step": step} | summary(step, ordered) for step in ordered]
    if errors := [row["error"] for row in rows if row["error"]]:
        message = f"{len(errors)} of {len(rows)} rows have no score; the first error is {errors[0]}"
        warnings.warn(message, stacklevel=2)
    first = nw.from_native(tables[0].X, eager_only=True, pass_through=True)
    backend: Any = first.implementation if isinstance(first, nw.DataFrame) else "pandas"
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    return nw.from_dict(columns, backend=backend).to_native()


def _run(
    at: int, table: Dataset, variant: Variant, fold: int, models: Mapping[str, str]
) -> tuple[int, dict[str, Outcome]]:
    return at, run_fold(table, variant, fold, list(models))
