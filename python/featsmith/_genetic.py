"""Genetic selection of columns."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._frames import Frame
from ._selector import SubsetSelector, higher_is_better


class GeneticSelector(SubsetSelector):
    """The subset of columns with the best cross-validated score that a genetic search can find.

    >>> X = np.random.default_rng(0).normal(size=(100, 20))
    >>> GeneticSelector(random_state=0).fit(X, X[:, 3] - X[:, 11]).selected_.tolist()
    [3, 11]

    Parameters
    ----------
    n_features : int or "auto", default="auto"
        How many columns to choose.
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
    together : list of lists of names or positions, default=None
        Sets of columns, such as dummies, that come and go whole. Each column counts.
    population_size : int, default=None
        By default from 8 to 200, the more the cheaper a score is.
    max_generations : int, default=None
        By default as many as a fixed amount of work allows, or 20 with an estimator.
    mutation_rate : float, default=None
        The chance that a child's column is replaced; by default one column per child.
    tolerance : float, default=0.01
    patience : int, default=None
        Stop once no more than `tolerance` of the population's columns have changed in `patience`
        generations: by default 20, or 5 with an estimator. Zero never stops early. If neither this
        nor `max_generations` is set, a native search also ends once its best score stalls.
    polish : bool, default=True
        Start from forward selection too, and improve the best members by swapping columns.
    time_limit : float, default=None
        Seconds after which to return the best subset so far.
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
    score_ : float
        The chosen subset's cross-validated score. It was optimised, so it flatters.
    n_generations_, n_subsets_scored_ : int
    stop_reason_ : {"stalled", "converged", "generations", "time_limit"}
    elapsed_ : ndarray of float
        The seconds that had passed at each generation in `history_`.
    timed_out_ : bool
        Whether the time limit cut any stage short.
    """

    def __init__(
        self,
        n_features: int | str = "auto",
        estimator: Any = None,
        scoring: Any = None,
        cv: Any = 5,
        task: str = "auto",
        *,
        max_features: int | None = None,
        min_gain: float = 0.002,
        protect: Any = None,
        together: Any = None,
        population_size: int | None = None,
        max_generations: int | None = None,
        mutation_rate: float | None = None,
        tolerance: float = 0.01,
        patience: int | None = None,
        polish: bool = True,
        time_limit: float | None = None,
        class_weight: Any = None,
        sample_size: int | None = None,
        n_resamples: int = 0,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_features = n_features
        self.estimator = estimator
        self.scoring = scoring
        self.cv = cv
        self.task = task
        self.max_features = max_features
        self.min_gain = min_gain
        self.protect = protect
        self.together = together
        self.population_size = population_size
        self.max_generations = max_generations
        self.mutation_rate = mutation_rate
        self.tolerance = tolerance
        self.patience = patience
        self.polish = polish
        self.time_limit = time_limit
        self.class_weight = class_weight
        self.sample_size = sample_size
        self.n_resamples = n_resamples
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Choose the columns. Rows that share a label in `groups` are never split across a fold."""
        result = self._select(_core.fit_genetic, self._settings, X, y, sample_weight, groups)
        records = result["history"]
        self.score_ = float(higher_is_better(result, result["optimised_score"]))
        self.n_generations_ = records[-1]["number"]
        self.n_subsets_scored_ = result["subsets_scored"]
        self.stop_reason_ = result["stop"]
        self.timed_out_ = result["timed_out"]
        self.elapsed_ = np.array(result["elapsed"])
        self._scores = {"generation": np.array([it["number"] for it in records])} | {
            name: higher_is_better(result, [it[name] for it in records])
            for name in ("best_score", "mean_score")
        }
        # Most frequencies are zero, and would swell a pickle.
        self._frequencies = np.rec.fromarrays(
            result["frequencies"],
            dtype=[("record", np.uint8), ("column", np.uint32), ("share", np.float32)],
        )
        return self

    @property
    def history_(self) -> dict[str, NDArray[Any]]:
        """`generation`, `best_score`, `mean_score` and each column's `frequency` in the population.

        A long run is thinned to at most 128 evenly spaced generations.
        """
        check_is_fitted(self)
        frequency = np.zeros((len(self._scores["generation"]), self.n_features_in_))
        held = self._frequencies
        frequency[held["record"], held["column"]] = held["share"]
        return self._scores | {"frequency": frequency}

    def _settings(self, frame: Frame) -> dict[str, Any]:
        sets = [] if self.together is None else self.together
        if np.isscalar(sets) or any(np.isscalar(members) for members in sets):
            raise ValueError(f"together must be a list of lists of columns, got {self.together!r}")
        return {
            "together": [frame.column_names(members, "together") for members in sets],
            "population_size": self.population_size,
            "max_generations": self.max_generations,
            "mutation_rate": self.mutation_rate,
            "tolerance": self.tolerance,
            "patience": self.patience,
            "polish": self.polish,
            "time_limit": self.time_limit,
        }
