"""What the estimators share, so that each holds only its settings and one native call."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ._frames import ArrayFrame, Frame, as_frame
from ._job import Job, job
from ._lazy import lazy_kind
from ._recipe import Recipe


class TableEstimator(BaseEstimator):
    """An estimator that reads tables, and keeps scikit-learn's record of their columns."""

    n_features_in_: int
    feature_names_in_: NDArray[np.object_]

    def _read(self, X: Any) -> Frame:
        """The table to fit on. Sets `n_features_in_` and `feature_names_in_`."""
        frame = as_frame(X)
        for count, what in ((frame.rows, "sample"), (frame.width, "feature")):
            if count == 0:
                raise ValueError(
                    f"Found array with 0 {what}(s) (shape={frame.rows, frame.width}) while a "
                    f"minimum of 1 is required by {type(self).__name__}."
                )
        self.n_features_in_ = frame.width
        self._names_in = frame.names
        if frame.has_text_names:
            self.feature_names_in_ = np.array(frame.names, dtype=object)
        else:
            self.__dict__.pop("feature_names_in_", None)
        return frame

    def _read_again(self, X: Any) -> Frame:
        """A table that must have the columns of the one that was fitted on."""
        frame = as_frame(X)
        if frame.names == self._names_in and frame.width == self.n_features_in_:
            return frame
        if frame.has_text_names or frame.names is None:
            # scikit-learn's own errors and warnings.
            validate_data(self, frame.native, reset=False, skip_check_array=True)
        if frame.width != self.n_features_in_:
            raise ValueError(
                f"X has {frame.width} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        if frame.names and self._names_in:
            raise ValueError("The column labels should match those that were passed during fit.")
        return frame

    def _job(self) -> Job:
        """The threads and progress bar that `n_jobs` and `verbose` ask for."""
        return job(getattr(self, "n_jobs", None), getattr(self, "verbose", False))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags


def _also_at_scale(fit: Callable[..., Any]) -> Callable[..., Any]:
    """`fit`, which then also takes a Dask or Spark frame."""

    @wraps(fit)
    def dispatch(self: Any, X: Any, *arguments: Any, **options: Any) -> Any:
        if lazy_kind(X) not in ("dask", "spark"):
            return fit(self, X, *arguments, **options)
        from ._lazy.learn import fit_at_scale

        return fit_at_scale(self, X, *arguments, **options)

    return dispatch


class RecipeTransformer(TransformerMixin, TableEstimator):
    """A transformer whose `fit` sets `recipe_`."""

    recipe_: Recipe

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "fit" in vars(cls):
            cls.fit = _also_at_scale(cls.fit)

    def transform(self, X: Any) -> Any:
        """Apply the fitted recipe. A frame gives the same kind of frame, and an array an array."""
        recipe = self._fitted_recipe()
        if lazy_kind(X):
            return recipe.transform(X)
        frame = self._read_again(X)
        result = recipe._plan.apply(frame, range(frame.width), self._job())
        return result if type(frame) is ArrayFrame else self._as_configured(result)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The name of each output column, for inputs called `input_features` if those are given."""
        recipe = self._fitted_recipe()
        if input_features is None:
            return np.array(recipe._plan.names, dtype=object)
        names = [str(name) for name in input_features]
        if hasattr(self, "feature_names_in_") and names != self._names_in:
            raise ValueError("input_features is not equal to feature_names_in_")
        if len(names) != self.n_features_in_:
            raise ValueError(
                "input_features should have length equal to number of features "
                f"({self.n_features_in_}), got {len(names)}"
            )
        return np.array(recipe._native.names(names), dtype=object)

    def _read(self, X: Any) -> Frame:
        # A fit that fails must not leave the last recipe beside the new columns.
        self.__dict__.pop("recipe_", None)
        self.__dict__.pop("n_rows_sampled_", None)
        return super()._read(X)

    def _as_configured(self, result: Any) -> Any:
        """`result` in the library that `set_output` asks for.

        scikit-learn would convert another library's frame as one matrix, and lose its types.
        """
        chosen = getattr(self, "_sklearn_output_config", {})
        library = chosen.get("transform") or get_config()["transform_output"]
        if library not in ("pandas", "polars"):
            return result
        frame = nw.from_native(result, eager_only=True)
        return frame.to_pandas() if library == "pandas" else frame.to_polars()

    def _fitted_recipe(self) -> Recipe:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        return self.recipe_

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "recipe_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class RecipeSelector(RecipeTransformer):
    """A transformer whose recipe keeps some of the columns, in their order."""

    def get_support(self, indices: bool = False) -> NDArray[Any]:
        """Which columns are kept, as a mask or as positions."""
        kept = self._fitted_recipe()._plan.passed_from
        mask = np.zeros(self.n_features_in_, dtype=bool)
        mask[kept] = True
        return np.flatnonzero(mask) if indices else mask

    def inverse_transform(self, X: Any) -> NDArray[Any]:
        """An array with the kept columns in their old places, and zeros in the others."""
        kept = self._fitted_recipe()._plan.passed_from
        values = ArrayFrame(X).native
        if values.shape[1] != len(kept):
            raise ValueError(f"X must have the {len(kept)} kept columns, got {values.shape[1]}")
        restored = np.zeros((len(values), self.n_features_in_), dtype=values.dtype)
        restored[:, kept] = values
        return restored
