"""From each fold's outcome to the rows of a comparison."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .. import _core
from .fold import Outcome
from .plan import BASELINE, control_of

MEANS = ("size", "columns", "step_seconds", "model_seconds")
VERDICTS = ("", "worse", "same", "unclear", "better")
"""From the least favourable."""


def summary(step: str, outcomes: Mapping[str, list[Outcome]]) -> dict[str, Any]:
    """One model's means with `step`. One failure leaves none, since the rest would not compare."""
    folds = outcomes[step]
    scores = _scores(folds)
    gains = scores - _scores(outcomes[BASELINE])
    rivals = [it for it in (BASELINE, control_of(step)) if it in outcomes and step != BASELINE]
    verdicts = [_verdict(_scores(outcomes[rival]), scores) for rival in rivals]
    return {
        "score": float(scores.mean()),
        "spread": float(scores.std()),
        "gain": float(gains.mean()),
        "gain_spread": float(gains.std()),
        "verdict": min(verdicts, key=VERDICTS.index, default=""),
        "gap": float(np.mean([outcome.train_score for outcome in folds]) - scores.mean()),
        **{name: float(np.mean([getattr(it, name) for it in folds])) for name in MEANS},
        "settings": " | ".join(outcome.settings for outcome in folds if outcome.settings),
        "error": next((outcome.error for outcome in folds if outcome.error), ""),
    }


def _scores(folds: list[Outcome]) -> Any:
    return np.array([outcome.score for outcome in folds])


def _verdict(before: Any, after: Any) -> str:
    if np.isnan(before + after).any():
        return ""
    # scikit-learn negates errors, and whether a change of one matters depends on its size.
    if (before <= 0).all() and (after <= 0).all():
        return _core.verdict((-before).tolist(), (-after).tolist(), False)
    return _core.verdict(before.tolist(), after.tolist(), True)
