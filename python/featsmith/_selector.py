"""What the genetic and the quadratic-programming selector share."""

import json
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier, is_regressor

from ._base import RecipeSelector
from ._frames import Frame
from ._job import seed_from, settings
from ._measures import MEASURES, SCORERS
from ._recipe import Recipe
from ._report import SelectionReport
from ._supervision import SupervisedMixin, vector


class SubsetSelector(SelectionReport, SupervisedMixin, RecipeSelector):
    """A selector that cross-validates a linear model, or an estimator, on subsets of columns."""

    n_features: int | str
    max_features: int | None
    min_gain: float
    estimator: Any
    scoring: Any
    cv: Any
    task: str
    class_weight: Any
    protect: Any
    sample_size: int | None
    n_resamples: int
    random_state: Any
    n_jobs: int | None

    def _select(
        self,
        fit: Callable[..., tuple[Any, str]],
        own_settings: Callable[[Frame], dict[str, Any]],
        X: Any,
        y: Any,
        sample_weight: Any,
        groups: Any,
    ) -> dict[str, Any]:
        """Run the native `fit`, set the shared attributes, and give its result."""
        if isinstance(self.n_features, str | None) and self.n_features != "auto":
            raise ValueError(f"n_features must be 'auto' or a count, got {self.n_features!r}")
        measure = MEASURES.get(self.scoring) if isinstance(self.scoring, str) else None
        frame, known = self._training(X, y, sample_weight, groups, self._task(measure))
        trials = None
        if self.estimator is not None or (self.scoring is not None and measure is None):
            if self.scoring is None:
                measure = "r2" if self.task_ == "regression" else "auc"
            trials = self._trials(frame, vector(y, "y"), known.weights(), measure)
        options = settings(
            n_features=None if self.n_features == "auto" else self.n_features,
            max_features=self.max_features,
            min_gain=self.min_gain,
            scoring=measure,
            protect=frame.column_names(self.protect, "protect"),
            sample_size=self.sample_size,
            n_resamples=self.n_resamples,
            seed=seed_from(self.random_state),
            **own_settings(frame),
        )
        recipe, text = fit(frame.table(), known, options, trials, self._job())
        result: dict[str, Any] = json.loads(text)
        self.scoring_ = SCORERS.get(result["measure"] or measure or "", self.scoring)
        self._record(result)
        self.recipe_ = Recipe(recipe)
        if not self.helps_:
            warnings.warn(next(it for it in self.notes_ if "Nothing helps" in it), stacklevel=4)
        return result

    def _task(self, measure: str | None) -> str:
        """An estimator or a measure can say what the target's values cannot."""
        if self.task != "auto":
            return self.task
        if self.estimator is None:
            return "regression" if measure in ("r2", "rmse") else "auto"
        if is_classifier(self.estimator):
            return "classification"
        return "regression" if is_regressor(self.estimator) else "auto"

    def _trials(self, frame: Frame, y: NDArray[Any], weights: Any, measure: str | None) -> Any:
        # Imported here, since the native models need none of what it loads.
        from ._trials import Trial, Trials, linear_model, scorer_for

        estimator = linear_model(self.task_) if self.estimator is None else self.estimator
        scorer = None if measure else scorer_for(estimator, self.scoring)
        return Trials(frame, Trial(estimator, measure, scorer, y, weights), self.n_jobs)

    def _record(self, result: dict[str, Any]) -> None:
        self.selected_ = np.array(result["columns"], dtype=np.intp)
        self.n_features_ = len(self.selected_)
        self.helps_ = result["helps"]
        self.notes_ = result["notes"]
        sizes = [point["size"] for point in result["size_scores"]]
        scores = higher_is_better(result, [point["score"] for point in result["size_scores"]])
        self.size_scores_ = dict(zip(sizes, scores.tolist(), strict=True))
        # JSON has no infinity.
        figures = result["diagnostics"]
        vif = np.array([it or np.inf for it in figures["vif"]])
        condition_number = figures["condition_number"] or np.inf
        self.diagnostics_ = figures | {"vif": vif, "condition_number": condition_number}
        stability = result["stability"]
        self.stability_ = stability and stability["index"]
        self.selection_frequency_ = stability and np.array(stability["frequencies"])


def higher_is_better(result: dict[str, Any], scores: Any) -> NDArray[np.float64]:
    """Native scores with the sign that scikit-learn gives them."""
    values = np.array(scores, dtype=np.float64)
    return -values if result["measure"] in ("log_loss", "rmse") else values
