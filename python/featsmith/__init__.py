"""Interpretable feature engineering for tables.

Names load on first use, so that the command starts without NumPy or scikit-learn.
"""

from importlib import import_module

TYPE_CHECKING = False  # Importing `typing` would slow the command's start.
if TYPE_CHECKING:
    from ._augmented import Augmented
    from ._augmenter import ProcrustesAugmenter
    from ._compare import compare
    from ._comparison.plot import plot_comparison
    from ._core import __version__
    from ._filter import CorrelationFilter
    from ._genetic import GeneticSelector
    from ._lazy.sampling import sample
    from ._moments import Moments
    from ._pairs import ArithmeticFeatures
    from ._pcv import pcv
    from ._qp import QPSelector
    from ._read import read_table
    from ._recipe import Recipe
    from ._report import Report
    from ._search import FeatureSearch

__all__ = [
    "ArithmeticFeatures",
    "Augmented",
    "CorrelationFilter",
    "FeatureSearch",
    "GeneticSelector",
    "Moments",
    "ProcrustesAugmenter",
    "QPSelector",
    "Recipe",
    "Report",
    "__version__",
    "compare",
    "pcv",
    "plot_comparison",
    "read_table",
    "sample",
]

_MODULES = {
    "ArithmeticFeatures": "_pairs",
    "Augmented": "_augmented",
    "CorrelationFilter": "_filter",
    "FeatureSearch": "_search",
    "GeneticSelector": "_genetic",
    "Moments": "_moments",
    "ProcrustesAugmenter": "_augmenter",
    "QPSelector": "_qp",
    "Recipe": "_recipe",
    "Report": "_report",
    "__version__": "_core",
    "compare": "_compare",
    "pcv": "_pcv",
    "plot_comparison": "_comparison.plot",
    "read_table": "_read",
    "sample": "_lazy.sampling",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'featsmith' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f".{_MODULES[name]}", __name__), name)
        return globals()[name]


def __dir__() -> list[str]:
    return __all__
