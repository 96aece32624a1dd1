"""Fitting a scikit-learn estimator to the subsets that a native search asks about."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import check_scoring
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import has_fit_parameter

from ._frames import Frame

Rows: TypeAlias = NDArray[np.intp]
Classes: TypeAlias = tuple[NDArray[np.uint32], int]
"""Each row's class as the native module numbers them, and how many there are."""
Outcome: TypeAlias = tuple[float, NDArray[np.float64]]


def linear_model(task: str) -> Any:
    """The native model as an estimator, for scorers that only scikit-learn knows."""
    model = LinearRegression() if task == "regression" else LogisticRegression(max_iter=1000)
    return make_pipeline(StandardScaler(), SimpleImputer(keep_empty_features=True), model)


@dataclass(frozen=True)
class Trial:
    """What a worker needs, besides the columns and the fold, to fit and judge one model."""

    estimator: Any
    measure: str | None
    """The native measure that the predictions are for; if there is none, `scorer` scores."""
    scorer: Any
    y: NDArray[Any]
    weights: NDArray[np.float64] | None

    def run(
        self,
        X: NDArray[Any],
        folds: list[tuple[Rows, Rows]],
        classes: Classes | None,
        predict: bool,
    ) -> list[Outcome]:
        """Each fold's score and, if asked for, its predictions. No columns make a constant."""
        outcomes = []
        for train, test in folds:
            dummy = DummyClassifier() if classes else DummyRegressor()
            model = clone(self.estimator) if X.shape[1] else dummy
            model.fit(X[train], self.y[train], **self._weighting(model, train))
            predicted = self._predict(model, X[test], classes) if predict else []
            score = self._score(model, X, test) if self.scorer else np.nan
            outcomes.append((score, np.asarray(predicted, dtype=np.float64).ravel()))
        return outcomes

    def _weighting(self, model: Any, rows: Rows) -> dict[str, Any]:
        if self.weights is None:
            return {}
        prefix = ""
        while isinstance(model, Pipeline):
            name, model = model.steps[-1]
            prefix += f"{name}__"
        if not has_fit_parameter(model, "sample_weight"):
            raise ValueError(f"{type(model).__name__} takes no sample or class weights")
        return {f"{prefix}sample_weight": self.weights[rows]}

    def _score(self, model: Any, X: NDArray[Any], test: Rows) -> float:
        weighting = {} if self.weights is None else {"sample_weight": self.weights[test]}
        try:
            return float(self.scorer(model, X[test], self.y[test], **weighting))
        except Exception:
            # A scorer may well need more of a model than the constant stand-in has.
            if X.shape[1]:
                raise
            return np.nan

    def _predict(self, model: Any, X: NDArray[Any], classes: Classes | None) -> Any:
        if classes is None:
            return np.reshape(model.predict(X), len(X))
        needs_labels = self.measure in ("accuracy", "macro_f1")
        if self.measure == "log_loss" or (hasattr(model, "predict_proba") and not needs_labels):
            known = model.predict_proba(X).T
        elif hasattr(model, "decision_function") and not needs_labels:
            known = model.decision_function(X).T
            known = known if known.ndim == 2 else [-known, known]
        else:
            known = np.asarray(model.classes_)[:, None] == np.ravel(model.predict(X))
        codes, count = classes
        scores = np.zeros((count, len(X)))
        scores[[codes[np.argmax(self.y == label)] for label in model.classes_]] = known
        return scores


@dataclass(frozen=True)
class Trials:
    """The callback of a native search."""

    frame: Frame
    trial: Trial
    n_jobs: int | None

    def __call__(
        self,
        subsets: list[list[int]],
        folds: list[tuple[Rows, Rows]],
        classes: Classes | None,
        predict: bool,
    ) -> list[Outcome]:
        """The outcome of each subset on each fold, subset after subset."""
        run = delayed(self.trial.run)
        tasks = (run(self._columns(subset), folds, classes, predict) for subset in subsets)
        n_jobs = 1 if len(subsets) == 1 else self.n_jobs or -1
        return [outcome for part in Parallel(n_jobs, max_nbytes=None)(tasks) for outcome in part]

    def _columns(self, subset: list[int]) -> NDArray[Any]:
        if not subset:
            return np.empty((self.frame.rows, 0))
        return np.column_stack(self.frame.numbers(subset))


def scorer_for(estimator: Any, scoring: Any) -> Any:
    """The scorer that `scoring` names or is."""
    if not (isinstance(scoring, str) or callable(scoring)):
        raise ValueError(f"scoring must be a name, a scorer or None, got {scoring!r}")
    return check_scoring(estimator, scoring)
