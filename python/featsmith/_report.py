"""A fitted step's report, and what each kind of step hands to the native module for it."""

import html
import json
import os
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._frames import as_frame
from ._measures import MEASURES, SCORERS
from ._supervision import supervision

SETS_SHOWN = 3


@dataclass(frozen=True, repr=False)
class Report:
    """One self-contained HTML page. A notebook shows it inline."""

    finding: str
    """The sentence or two that the page opens with."""
    html: str
    """The whole page."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page to a file."""
        _core.save_report(path, self.html)

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and the notebook's apart.
        style = "width:100%;height:720px;border:0;resize:vertical"
        page = html.escape(self.html)
        return f'<iframe sandbox title="featsmith report" style="{style}" srcdoc="{page}"></iframe>'

    def __repr__(self) -> str:
        return f"<Report: {self.finding}>"


def _rows(step: Any, X: Any, y: Any, sample_weight: Any, groups: Any, **options: Any) -> Any:
    """The table, its supervision and the target's name."""
    if y is None:
        raise ValueError(f"the report of {type(step).__name__} needs y")
    frame = step._read_again(X)
    known = supervision(frame, y, sample_weight=sample_weight, groups=groups, **options)
    name = getattr(y, "name", None)
    return frame.table(), known, name if isinstance(name, str) and name else "the target"


def _supervised_rows(step: Any, X: Any, y: Any, sample_weight: Any, groups: Any) -> Any:
    for name, given in (("groups", groups), ("sample_weight", sample_weight)):
        if given is None and name in step._companions:
            raise ValueError(
                f"{type(step).__name__} was fitted with {name}, so its report needs {name}"
            )
    options = {"task": step.task_, "cv": step.cv, "class_weight": step.class_weight}
    return _rows(step, X, y, sample_weight, groups, **options)


class SearchReport:
    """Gives `FeatureSearch` its report."""

    def report(
        self: Any,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        *,
        scoring: str | None = None,
    ) -> Report:
        """Scores by fold, each formula with its plot, and the resulting equation or tree.

        The search is repeated in each fold of these rows, so this takes a few times as long as
        `fit`. `scoring` is one of the selectors' own measures; by default macro-F1 or R².
        """
        recipe = self._fitted_recipe()
        if scoring is not None and not (isinstance(scoring, str) and scoring in MEASURES):
            raise ValueError(f"scoring must be one of {list(SCORERS)}, got {scoring!r}")
        options = json.dumps(recipe.steps[0]["settings"])
        outcome, measure = (self.gains_.tolist(), self.timed_out_), MEASURES.get(scoring or "")
        rows = _supervised_rows(self, X, y, sample_weight, groups)
        page = _core.report_search(recipe._native, options, outcome, measure, rows, self._job())
        return Report(*page)


class PairsReport:
    """Gives `ArithmeticFeatures` its report."""

    def report(
        self: Any,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        groups: Any = None,
        *,
        task: str = "auto",
        cv: Any = 5,
    ) -> Report:
        """What was added; with `y`, scores by fold and the formulas closest to the target."""
        recipe = self._fitted_recipe()
        rows = None if y is None else _rows(self, X, y, sample_weight, groups, task=task, cv=cv)
        return Report(*_core.report_pairs(recipe._native, rows, self._job()))


class FilterReport:
    """Gives `CorrelationFilter` its report."""

    def report(self: Any, X: Any = None, y: Any = None) -> Report:
        """The heat map, the closest pairs, what went and why, and columns kept by threshold.

        It describes `X`, or else the rows that were fitted on. Only `keep="target"` needs `y`.
        """
        query = self._query(X, y, chooses=True)
        place = {self._name(j): j for j in range(self.n_features_in_)}
        dropped = [(place[name], place[other], r) for name, (other, r) in self.dropped_.items()]
        return Report(*_core.report_filter(query, dropped))


class SelectionReport:
    """Gives both selectors their report."""

    def report(self: Any, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Report:
        """Scores by fold, how the columns were chosen, and collinearity before and after.

        The selection is repeated in each fold of these rows, unless it uses an estimator or a
        scorer of your own.
        """
        recipe = self._fitted_recipe()
        measure = MEASURES.get(self.scoring_) if isinstance(self.scoring_, str) else None
        # The page shows an error as it is, not negated as scikit-learn has it.
        sign = -1 if measure in ("log_loss", "rmse") else 1
        frequencies = self.selection_frequency_
        fitted = {
            "columns": list(zip(self.selected_, self.diagnostics_["vif"], strict=True)),
            "passed_through": np.setdiff1d(self.get_support(indices=True), self.selected_).tolist(),
            "helps": self.helps_,
            "measure": measure,
            "size_scores": [(size, sign * score) for size, score in self.size_scores_.items()],
            "frequencies": None if frequencies is None else frequencies.tolist(),
            "notes": self.notes_,
            "ranking": _ranking(self, sign),
            "seed": recipe.steps[0]["settings"]["seed"],
            "uses_estimator": self.estimator is not None or measure is None,
        }
        rows = _supervised_rows(self, X, y, sample_weight, groups)
        return Report(*_core.report_selection(recipe._native, fitted, rows, self._job()))


def _ranking(selector: Any, sign: int) -> Any:
    if hasattr(selector, "weights_"):
        return selector.weights_.tolist(), selector.relevance_.tolist()
    history = selector.history_
    columns = (history[it] for it in ("generation", "best_score", "mean_score", "frequency"))
    return [
        (number, sign * best, sign * mean, [(j, shares[j]) for j in np.flatnonzero(shares)])
        for number, best, mean, shares in zip(*columns, strict=True)
    ]


class AugmentationReport:
    """Gives `ProcrustesAugmenter` its report."""

    def report(self: Any, X: Any, y: Any = None, groups: Any = None) -> Report:
        """Original and generated rows overlaid, the D heat map, and error against components.

        No rows are stored, so the first sets are generated again; with a whole number for
        `random_state` they are those of `fit_resample`.
        """
        check_is_fitted(self)
        rows = self._read_again(X).rows
        if y is None and self.task_ is not None:
            raise ValueError("the augmenter was fitted with y, so its report needs y")
        if groups is None and self._had_groups:
            raise ValueError("the augmenter was fitted with groups, so its report needs groups")
        again = clone(self).set_params(n_sets=min(self.n_sets, SETS_SHOWN))
        with warnings.catch_warnings(record=True) as notes:
            warnings.simplefilter("always", UserWarning)
            table = as_frame(again.fit_resample(X, y, groups)[0]).table(categories=False)
        summary = {
            "method": again.method_,
            "per_class": again.method_ == "pca" and again.task_ == "classification",
            "n_components": again.n_components_,
            "perturbed": np.flatnonzero(again.perturbed_).tolist(),
            "d": again.D_.tolist(),
            "errors": again.errors_.tolist(),
            "notes": [str(note.message) for note in notes],
        }
        return Report(*_core.report_augmentation(table, rows, self.n_sets, summary, self._job()))
