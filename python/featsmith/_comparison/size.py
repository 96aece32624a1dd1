"""How large a fitted model is."""

from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline


def model_size(model: Any) -> float:
    """The nodes of trees, or the numbers that another model keeps; NaN for an unknown kind."""
    if isinstance(model, Pipeline):
        return model_size(model[-1])
    if hasattr(model, "tree_"):
        return float(model.tree_.node_count)
    if hasattr(model, "estimators_"):
        members = model.estimators_
        return sum(map(model_size, members.flat if isinstance(members, np.ndarray) else members))
    if hasattr(model, "coef_"):
        return float(np.count_nonzero(model.coef_))
    if hasattr(model, "coefs_"):
        return float(sum(layer.size for layer in model.coefs_))
    if hasattr(model, "theta_"):
        return float(2 * model.theta_.size)
    if hasattr(model, "support_vectors_"):
        return float(model.support_vectors_.size)
    if hasattr(model, "n_samples_fit_"):
        return float(model.n_samples_fit_ * model.n_features_in_)
    for wrapped in ("best_estimator_", "estimator_", "regressor_"):
        if hasattr(model, wrapped):
            return model_size(getattr(model, wrapped))
    return np.nan
