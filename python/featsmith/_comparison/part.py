"""Rows with their groups and weights, and how an estimator takes those."""

from dataclasses import dataclass
from typing import Any

from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from .._pv_sets import take_rows
from .plan import Rows


@dataclass(frozen=True)
class Part:
    """Some rows, with all that goes with them."""

    X: Any
    y: Any
    groups: Any
    sample_weight: Any

    def take(self, rows: Rows) -> "Part":
        return Part(*(None if it is None else take_rows(it, rows) for it in vars(self).values()))

    def offer(self, estimator: Any) -> dict[str, Any]:
        """The groups and weights, as the arguments that `fit` takes them by."""
        if isinstance(estimator, Pipeline):
            offers = ((name, self.offer(it)) for name, it in estimator.steps if hasattr(it, "fit"))
            return {f"{name}__{key}": it for name, offer in offers for key, it in offer.items()}
        # A grid search hands groups to its splitter, and all else to its estimator.
        is_search = _is_search(estimator)
        inner = self.offer(estimator.estimator) if is_search else {}
        offer = {it: getattr(self, it) for it in ("groups", "sample_weight")}
        taken = [it for it in offer if has_fit_parameter(estimator, it)] + ["groups"] * is_search
        return inner | {name: offer[name] for name in taken if offer[name] is not None}


def takes_weights(model: Any) -> bool:
    """Whether weights would reach the estimator that predicts."""
    if isinstance(model, Pipeline):
        return takes_weights(model[-1])
    if _is_search(model):
        return takes_weights(model.estimator)
    return has_fit_parameter(model, "sample_weight")


def _is_search(estimator: Any) -> bool:
    return hasattr(estimator, "refit") and hasattr(estimator, "estimator")
