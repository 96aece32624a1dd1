"""Quadratic-programming selection of columns."""

from typing import Any, Self

import numpy as np

from . import _core
from ._frames import Frame
from ._selector import SubsetSelector


class QPSelector(SubsetSelector):
    """The columns that are most relevant to the target and least like each other.

    Weights `a` on the simplex that minimise `(1 - alpha) a'Qa - alpha b'a` rank the columns.

    >>> X = np.random.default_rng(0).normal(size=(100, 20))
    >>> QPSelector(random_state=0).fit(X, X[:, 3] - X[:, 11]).selected_.tolist()
    [3, 11]

    Parameters
    ----------
    n_features : int or "auto", default="auto"
        How many columns to choose; "auto" leaves it to `threshold` or to cross-validation.
    estimator : scikit-learn estimator, default=None
        The model to cross-validate; by default least squares or logistic regression, natively.
    scoring : str or scorer, default=None
        "auc" (the default for classes), "log_loss", "accuracy", "macro_f1", "r2" (the default
        otherwise), "rmse", or any of scikit-learn's.
    cv : int, splitter or iterable of splits, default=5
        How to cross-validate. A number of folds shuffles, spreads classes and keeps groups whole.
    task : {"auto", "classification", "regression"}, default="auto"
    max_features : int, default=None
        The largest automatic size; by default 100, or half the rows.
    min_gain : float, default=0.002
        With an automatic size, the share of the gain over a constant that each column must earn.
    protect : list of names or positions, default=None
        Columns that must stay. They count towards `n_features`.
    threshold : float, default=None
        Choose the columns whose weight exceeds this, and at least one.
    similarity, relevance : {"correlation", "mutual_information"}, default="correlation"
        `Q`, between columns, and `b`, between a column and the target.
    alpha : float or "auto", default="auto"
        From 0 to 1; "auto" is `mean(Q) / (mean(Q) + mean(b))`.
    max_candidates : int, default=5000
        Only this many columns, the most relevant, enter the programme.
    class_weight : "balanced" or dict, default=None
    sample_size : int, default=None
        A taller table is sampled; by default the limit suits the model.
    n_resamples : int, default=0
        Measure stability by choosing again on this many random three quarters of the rows.
    random_state : int, RandomState or Generator, default=None
    n_jobs : int, default=None
        The number of threads, or of processes for an estimator; None is every core.
    verbose : bool, default=False
        Show progress.

    Attributes
    ----------
    selected_ : ndarray of int
        The positions of the `n_features_` chosen columns. Text columns also pass through.
    helps_ : bool
        Whether columns chosen without some rows predict those rows better than a constant does.
    diagnostics_ : dict
        `vif`, `condition_number`, `rss`, `adjusted_r2`, `cp`, `bic`, and the `rows` used.
    size_scores_ : dict
        With an automatic size, the score of each size that was tried; 0 is a constant.
    stability_, selection_frequency_ : float and ndarray, or None
        With `n_resamples`: 1 if all chose alike and 0 if at random, and each column's share.
    scoring_ : str or callable
        What the scores measure. Higher is always better.
    notes_ : list of str
        What is worth knowing about this fit, such as that the table was sampled.
    recipe_, task_, n_features_in_, feature_names_in_
    weights_, relevance_ : ndarray of float
        Each column's `a` and `b`. Constants, copies and text have no weight.
    ranking_ : ndarray of int
        Each column's rank, from 1 for the best; 0 for text. Columns without weight follow by what
        they add to a linear model.
    alpha_, shift_, objective_ : float
        The alpha used, what was added to the diagonal of `Q` to make it convex, and the minimum.
    """

    def __init__(
        self,
        n_features: int | str = "auto",
        task: str = "auto",
        *,
        estimator: Any = None,
        scoring: Any = None,
        cv: Any = 5,
        max_features: int | None = None,
        min_gain: float = 0.002,
        protect: Any = None,
        threshold: float | None = None,
        similarity: str = "correlation",
        relevance: str = "correlation",
        alpha: float | str = "auto",
        max_candidates: int = 5000,
        class_weight: Any = None,
        sample_size: int | None = None,
        n_resamples: int = 0,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_features = n_features
        self.task = task
        self.estimator = estimator
        self.scoring = scoring
        self.cv = cv
        self.max_features = max_features
        self.min_gain = min_gain
        self.protect = protect
        self.threshold = threshold
        self.similarity = similarity
        self.relevance = relevance
        self.alpha = alpha
        self.max_candidates = max_candidates
        self.class_weight = class_weight
        self.sample_size = sample_size
        self.n_resamples = n_resamples
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Choose the columns. Rows that share a label in `groups` are never split across a fold."""
        result = self._select(_core.fit_qp, self._settings, X, y, sample_weight, groups)
        self.weights_ = np.array(result["weights"])
        self.relevance_ = np.array(result["relevance"])
        self.ranking_ = np.zeros(self.n_features_in_, dtype=np.intp)
        self.ranking_[result["ranking"]] = range(1, len(result["ranking"]) + 1)
        self.alpha_ = result["alpha"]
        self.shift_ = result["shift"]
        self.objective_ = result["objective"]
        return self

    def _settings(self, frame: Frame) -> dict[str, Any]:
        return {
            "threshold": self.threshold,
            "similarity": self.similarity,
            "relevance": self.relevance,
            "alpha": None if self.alpha == "auto" else self.alpha,
            "max_candidates": self.max_candidates,
        }
