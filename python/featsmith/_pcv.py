"""Procrustes cross-validation."""

from typing import Any

from ._frames import as_frame
from ._job import job
from ._pv_sets import PVSets, generate


def pcv(
    X: Any,
    y: Any = None,
    *,
    method: str = "auto",
    n_components: int | str = "auto",
    cv: Any = ("venetian", 4),
    center: bool = True,
    scale: bool = False,
    scope: str = "global",
    residual: str = "auto",
    groups: Any = None,
    task: str = "auto",
    perturb_binary: bool = True,
    carry: Any = None,
    random_state: Any = None,
    n_jobs: int | None = None,
) -> PVSets:
    """Make a validation set on which a model of all the rows scores as in cross-validation.

    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(20, 6)).cumsum(axis=1)
    >>> result = pcv(X, X[:, 2] + X[:, 5], n_components=3, cv="loo")
    >>> result.X.shape, result.D.shape
    ((20, 6), (20, 3))

    Parameters
    ----------
    X : array or data frame
        No number may be missing. Columns that are not numeric are carried unchanged.
    y : array, series or data frame, optional
        One or several quantities, or class labels. Row i of the result keeps `y[i]`.
    method : "auto", "pls", "pcr" or "pca"
        "auto" is PLS if there is a `y`, else PCA. With class labels, PCA fits a model per class.
    n_components : int or "auto"
        Reduced, with a warning, to what the rows and their rank allow.
    cv : "loo", int, ("venetian", k), array of labels, or splitter
        The segments. A number means random ones. A splitter must hold out each row once.
    center, scale : bool
        Whether the model subtracts means, and divides by standard deviations.
    scope : "global" or "local"
        Whether local models use the statistics of all rows or of their own.
    residual : "auto", "own", "mix" or "paper"
        The direction of the part of a row that the model leaves unexplained.
    groups : array, optional
        Rows that share a label, such as replicates, are held out together.
    task : "auto", "classification" or "regression"
        "auto" takes labels and up to 20 whole numbers for classes.
    perturb_binary : bool
        Whether numeric columns with two values are part of the model, or are carried.
    carry : list of names or positions, optional
        More columns to leave out of the model and carry unchanged.
    random_state : int, RandomState or Generator, optional
    n_jobs : int, optional
        The number of threads; all cores by default.

    Returns
    -------
    PVSets
        With the set as `X`, and `D`, `segments`, `Q`, `errors` and `n_components`.
    """
    return generate(
        as_frame(X),
        y,
        groups,
        job(n_jobs),
        with_originals=False,
        n_sets=1,
        method=method,
        n_components=n_components,
        cv=cv,
        center=center,
        scale=scale,
        scope=scope,
        residual=residual,
        task=task,
        perturb_binary=perturb_binary,
        carry=carry,
        random_state=random_state,
    )
