"""Augmentation with Procrustes validation sets."""

from typing import Any, ClassVar, Self

import numpy as np

from ._base import TableEstimator
from ._job import job
from ._pv_sets import generate, take_rows
from ._report import AugmentationReport


class ProcrustesAugmenter(AugmentationReport, TableEstimator):
    """Follow the training rows with PV-sets: copies varied as cross-validation varies them.

    It has no `transform`, because only training rows are augmented. Use it through `Augmented`
    or imbalanced-learn's pipeline, so that no copy of a test row is ever trained on.

    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(20, 6)).cumsum(axis=1)
    >>> X_more, y_more = ProcrustesAugmenter(n_sets=3).fit_resample(X, X[:, 2] + X[:, 5])
    >>> X_more.shape, y_more.shape
    ((80, 6), (80,))

    Parameters
    ----------
    n_sets : int
        The number of PV-sets. Random segments are drawn anew for each.
    verbose : bool
        Show a progress bar.
    method, n_components, cv, center, scale, scope, residual, task, perturb_binary, carry, \
    random_state, n_jobs
        As for `pcv`. Here columns are scaled, and those with two values carried, by default.

    Attributes
    ----------
    sample_indices_ : array of int
        For each row returned, the position of its source row.
    set_indices_ : array of int
        For each row returned, its set: 0 for the originals, then 1 to `n_sets`.
    method_, n_components_, task_
        What was used.
    D_, segments_, errors_
        The diagnostics of the first set, as `pcv` gives them.
    perturbed_ : array of bool
        Which columns were perturbed; the others are carried from the source row.
    """

    # With metadata routing, groups that are silently left out would split replicates.
    __metadata_request__fit: ClassVar = {"groups": True}
    __metadata_request__fit_resample: ClassVar = {"groups": True}

    def __init__(
        self,
        method: str = "auto",
        n_components: int | str = "auto",
        n_sets: int = 10,
        cv: Any = 4,
        *,
        center: bool = True,
        scale: bool = True,
        scope: str = "global",
        residual: str = "auto",
        task: str = "auto",
        perturb_binary: bool = False,
        carry: Any = None,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.method = method
        self.n_components = n_components
        self.n_sets = n_sets
        self.cv = cv
        self.center = center
        self.scale = scale
        self.scope = scope
        self.residual = residual
        self.task = task
        self.perturb_binary = perturb_binary
        self.carry = carry
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Set the attributes as `fit_resample` does, and discard the rows."""
        self.fit_resample(X, y, groups)
        return self

    def fit_resample(self, X: Any, y: Any = None, groups: Any = None) -> tuple[Any, Any]:
        """The rows of `X` followed by the PV-sets, and `y` repeated to match.

        Rows that share a label in `groups` are held out together. In a pandas frame, each row
        has the index label of its source.
        """
        frame = self._read(X)
        options = self.get_params(deep=False)
        threads = job(options.pop("n_jobs"), options.pop("verbose"))
        sets = generate(frame, y, groups, threads, with_originals=True, **options)
        self.set_indices_, self.sample_indices_ = np.divmod(np.arange(len(sets.X)), frame.rows)
        self.method_, self.n_components_, self.task_ = sets.method, sets.n_components, sets.task
        self.D_, self.segments_, self.errors_ = sets.D, sets.segments, sets.errors
        self._had_groups = groups is not None
        self.perturbed_ = np.zeros(frame.width, dtype=bool)
        self.perturbed_[sets.perturbed] = True
        return sets.X, None if y is None else take_rows(y, self.sample_indices_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = False
        tags.target_tags.multi_output = True
        return tags
