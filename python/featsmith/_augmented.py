"""An estimator that augments its own training rows."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone, is_classifier, is_regressor
from sklearn.utils import get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from ._augmenter import ProcrustesAugmenter
from ._pv_sets import take_rows
from ._report import Report
from ._self_validation import refuse_self_validation


def _estimator_has(name: str) -> Callable[[Any], bool]:
    return lambda self: hasattr(getattr(self, "estimator_", self.estimator), name)


class Augmented(MetaEstimatorMixin, BaseEstimator):
    """Fit an estimator on augmented rows, and predict with it on plain ones.

    Augmenting inside `fit` keeps copies of a test row out of training, in cross-validation and
    grid search alike.

    >>> import numpy as np
    >>> from sklearn.neighbors import KNeighborsRegressor
    >>> X = np.random.default_rng(0).normal(size=(20, 6)).cumsum(axis=1)
    >>> Augmented(KNeighborsRegressor()).fit(X, X[:, 2]).estimator_.n_samples_fit_
    220

    Parameters
    ----------
    estimator : estimator or pipeline
        One that validates internally is refused, since it would be judged on copies of its own
        training rows. Put the validation outside: `GridSearchCV(Augmented(Ridge()), ...)`.
    augmenter : object with `fit_resample`, optional
        By default `ProcrustesAugmenter(random_state=0)`.

    Attributes
    ----------
    estimator_, augmenter_
        The fitted copies.
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(self, estimator: Any, augmenter: Any = None) -> None:
        self.estimator = estimator
        self.augmenter = augmenter

    def set_params(self, **params: Any) -> Self:
        """Set parameters; `augmenter__…` reaches the default augmenter too."""
        if any(name.startswith("augmenter__") for name in params):
            params["augmenter"] = params.get("augmenter", self.augmenter) or _default_augmenter()
        return super().set_params(**params)

    def fit(
        self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None, **params: Any
    ) -> Self:
        """Augment, and fit the estimator with `params`. A new row has the weight of its source.

        Rows that share a label in `groups` are held out together while the sets are made.
        """
        if y is None and get_tags(self.estimator).target_tags.required:
            raise ValueError("Augmented requires y to be passed, but the target y is None")
        estimator, augmenter = clone(self.estimator), self._new_augmenter(y)
        grouping = {} if groups is None else {"groups": groups}
        X_more, y_more = augmenter.fit_resample(X, y, **grouping)
        refuse_self_validation(estimator, len(X_more))
        if sample_weight is not None:
            params["sample_weight"] = sample_weight
        for name, weights in params.items():
            if name.endswith("sample_weight") and weights is not None and not np.isscalar(weights):
                params[name] = _repeated(np.asarray(weights), name, augmenter)
        self.estimator_ = estimator.fit(X_more, y_more, **params)
        self.augmenter_ = augmenter
        return self

    def report(self, X: Any, y: Any = None, groups: Any = None) -> Report:
        """The fitted augmenter's report on these training rows."""
        check_is_fitted(self)
        return self.augmenter_.report(X, y, groups)

    def _new_augmenter(self, y: Any) -> Any:
        augmenter = _default_augmenter() if self.augmenter is None else clone(self.augmenter)
        # The estimator knows better than the values do whether y holds classes.
        if isinstance(augmenter, ProcrustesAugmenter) and augmenter.task == "auto":
            if is_regressor(self.estimator):
                augmenter.task = "regression"
            elif is_classifier(self.estimator) and np.asarray(y).shape[1:] in ((), (1,)):
                augmenter.task = "classification"
        return augmenter

    def _fitted(self) -> Any:
        check_is_fitted(self)
        return self.estimator_

    @available_if(_estimator_has("predict"))
    def predict(self, X: Any, **params: Any) -> Any:
        """The fitted estimator's predictions."""
        return self._fitted().predict(X, **params)

    @available_if(_estimator_has("predict_proba"))
    def predict_proba(self, X: Any) -> Any:
        """The fitted estimator's class probabilities."""
        return self._fitted().predict_proba(X)

    @available_if(_estimator_has("predict_log_proba"))
    def predict_log_proba(self, X: Any) -> Any:
        """The logarithms of the fitted estimator's class probabilities."""
        return self._fitted().predict_log_proba(X)

    @available_if(_estimator_has("decision_function"))
    def decision_function(self, X: Any) -> Any:
        """The fitted estimator's decision function."""
        return self._fitted().decision_function(X)

    @available_if(_estimator_has("transform"))
    def transform(self, X: Any) -> Any:
        """The fitted estimator's transform of these rows, which are not augmented."""
        return self._fitted().transform(X)

    @available_if(_estimator_has("score"))
    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The fitted estimator's score."""
        weights = {} if sample_weight is None else {"sample_weight": sample_weight}
        return self._fitted().score(X, y, **weights)

    @property
    def classes_(self) -> Any:
        """The fitted estimator's classes."""
        return self.estimator_.classes_

    @property
    def n_features_in_(self) -> int:
        """The number of columns seen in `fit`."""
        return self.estimator_.n_features_in_

    @property
    def feature_names_in_(self) -> Any:
        """The names of the columns seen in `fit`."""
        return self.estimator_.feature_names_in_

    def __sklearn_tags__(self) -> Any:
        tags = deepcopy(get_tags(self.estimator))
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.array_api_support = False
        return tags


def _default_augmenter() -> ProcrustesAugmenter:
    return ProcrustesAugmenter(random_state=0)


def _repeated(weights: Any, name: str, augmenter: Any) -> Any:
    if not hasattr(augmenter, "sample_indices_"):
        raise ValueError(f"{name} needs an augmenter that has sample_indices_")
    rows = augmenter.sample_indices_.max() + 1
    if weights.shape != (rows,):
        raise ValueError(f"{name} must have one value for each of {rows} rows, got {weights.shape}")
    return take_rows(weights, augmenter.sample_indices_)
