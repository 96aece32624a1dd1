"""The search for a few formulas that help a simple model."""

import warnings
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from . import _core
from ._base import RecipeTransformer
from ._job import seed_from, settings
from ._recipe import Recipe
from ._report import SearchReport
from ._supervision import SupervisedMixin


class FeatureSearch(SearchReport, SupervisedMixin, RecipeTransformer):
    """The input columns, then a few readable formulas that help a linear model or a tree.

    >>> import numpy as np
    >>> X = np.random.default_rng(0).uniform(1, 5, (500, 4))
    >>> FeatureSearch(random_state=0).fit(X, X[:, 0] / X[:, 2] ** 2).formulas_
    ['x0 / x2^2']

    Parameters
    ----------
    model : {"linear", "tree"}, default="linear"
        The kind of model that the formulas are for.
    task : {"auto", "classification", "regression"}, default="auto"
        "auto" takes labels, and whole numbers with up to 20 values, for classes.
    max_features : int, default=30
        The most formulas to return, counting those of `start_from`.
    time_limit : float, default=None
        Seconds after which the best result so far is returned, with a warning.
    effort : float, default=1.0
        Trades time for depth. 0 tries only simple formulas; 10 searches about ten times as long.
    operators : list of str, default=None
        Those allowed, among "plus", "minus", "times", "div" (or "+", "-", "*", "/"), "min", "max",
        "square", "cube", "sqrt", "log", "exp" and "abs". None allows all.
    max_nodes : int, default=15
        The most columns, constants and operators in one formula.
    start_from : list of str, default=None
        Formulas of your own. They are always returned, and the search builds on them.
    bounds : bool, default=True
        Bound each formula, so that one wild row cannot wreck a model.
    cv : int, splitter or list of splits, default=5
        The folds in which a formula must hold up.
    class_weight : "balanced" or dict, default=None
        How much each class counts.
    sample_size : int, default=100000
        The number of rows to draw from a Dask or Spark frame.
    random_state : int, RandomState or Generator, default=None
        One seed gives one result, for any number of threads.
    n_jobs : int, default=None
        The number of threads; None is every core.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    formulas_ : list of str
        The names of the formulas: your own, then the others, best first. Empty if nothing helps.
    gains_ : ndarray
        The share of the target's variation that each formula added in the training rows; NaN for
        your own. The search optimised these, so cross-validate around it for evidence.
    recipe_ : Recipe
        The formulas with their fills and bounds.
    task_ : str
        "classification" or "regression".
    n_rows_searched_ : int
        Fewer than the table's rows if it was sampled.
    n_rows_sampled_ : int
        The number of rows drawn, after a fit on a Dask or Spark frame.
    timed_out_ : bool
        Whether `time_limit` stopped the search.
    n_features_in_, feature_names_in_
        The columns seen in `fit`.
    """

    def __init__(
        self,
        model: str = "linear",
        task: str = "auto",
        max_features: int = 30,
        time_limit: float | None = None,
        *,
        effort: float = 1.0,
        operators: Iterable[str] | None = None,
        max_nodes: int = 15,
        start_from: Iterable[str] | None = None,
        bounds: bool = True,
        cv: Any = 5,
        class_weight: Any = None,
        sample_size: int = 100_000,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.model = model
        self.task = task
        self.max_features = max_features
        self.time_limit = time_limit
        self.effort = effort
        self.operators = operators
        self.max_nodes = max_nodes
        self.start_from = start_from
        self.bounds = bounds
        self.cv = cv
        self.class_weight = class_weight
        self.sample_size = sample_size
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Search for formulas. Rows that share one of `groups` count as one piece of evidence."""
        frame, known = self._training(X, y, sample_weight, groups, self.task)
        table = frame.table()
        lists = {"operators": self.operators, "start_from": self.start_from}
        options = settings(
            model=self.model,
            max_features=self.max_features,
            time_limit=self.time_limit,
            effort=self.effort,
            max_nodes=self.max_nodes,
            bounds=self.bounds,
            single_precision=any(
                getattr(block, "dtype", None) == np.float32 for _, block in table[3]
            ),
            seed=seed_from(self.random_state),
            **{name: _texts(given) for name, given in lists.items() if given is not None},
        )
        recipe, gains, self.n_rows_searched_, self.timed_out_ = _core.fit_search(
            table, known, options, self._job()
        )
        self.recipe_ = Recipe(recipe)
        self.formulas_ = self.recipe_.names[self.n_features_in_ :]
        self.gains_ = np.array(gains)
        if self.timed_out_:
            message = f"the search was cut short by time_limit={self.time_limit}"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return self


def _texts(given: Any) -> Any:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
