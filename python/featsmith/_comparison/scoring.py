"""The scorer of a comparison."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import metrics

from .._measures import SCORERS

OF_ONE_CLASS = {
    "average_precision": (metrics.average_precision_score, ("decision_function", "predict_proba")),
    "f1": (metrics.f1_score, "predict"),
    "jaccard": (metrics.jaccard_score, "predict"),
    "precision": (metrics.precision_score, "predict"),
    "recall": (metrics.recall_score, "predict"),
}
"""The scorers that scikit-learn can apply only to a class labelled 1."""


def scorer(scoring: Any, task: str, y: NDArray[Any]) -> Any:
    """The scorer that `scoring` is, or names in featsmith's or scikit-learn's words."""
    if scoring is None:
        scoring = "r2" if task == "regression" else "macro_f1"
    if callable(scoring):
        return scoring
    if not isinstance(scoring, str):
        raise ValueError(f"scoring must be a name, a scorer or None, got {scoring!r}")
    if task == "classification":
        labels, counts = np.unique(y, return_counts=True)
        if scoring == "auc" and len(labels) > 2:
            return metrics.get_scorer("roc_auc_ovr")
        if scoring in OF_ONE_CLASS and len(labels) == 2 and 1 not in labels.tolist():
            metric, response = OF_ONE_CLASS[scoring]
            rarer = labels.tolist()[counts.argmin()]
            return metrics.make_scorer(metric, response_method=response, pos_label=rarer)
    return metrics.get_scorer(SCORERS.get(scoring, scoring))
