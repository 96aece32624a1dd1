"""Finding estimators that hold out some of their training rows, which augmentation would fool."""

from typing import Any

from sklearn.base import is_classifier, is_regressor

from ._augmenter import ProcrustesAugmenter

# Above this many rows, scikit-learn's `early_stopping="auto"` switches itself on.
AUTOMATIC_STOPPING_ROWS = 10_000


def refuse_self_validation(estimator: Any, rows: int) -> None:
    """Raise if `estimator`, or any part of it, would validate on some of `rows` training rows."""
    for part in (estimator, *estimator.get_params(deep=True).values()):
        is_estimator = hasattr(part, "get_params") and not isinstance(part, type)
        if is_estimator and (fault := _fault(part, rows)):
            cause, way_out = fault
            raise ValueError(
                f"{type(part).__name__} {cause}, so after augmentation it would be judged on "
                f"copies of its own training rows. Validate outside Augmented instead: {way_out}"
            )


def _fault(estimator: Any, rows: int) -> tuple[str, str] | None:
    """How this one estimator validates itself, and the safe nesting."""
    params = estimator.get_params(deep=False)
    name = type(estimator).__name__
    if setting := _early_stopping(params, rows):
        length = "max_iter" if "max_iter" in params else "n_estimators"
        off = f"{setting}={'None' if setting == 'n_iter_no_change' else 'False'}"
        return (
            f"stops early on held-out rows ({setting}={params[setting]!r})",
            f"GridSearchCV(Augmented({name}({off})), {{'estimator__{length}': [...]}})",
        )
    if params.get("oob_score"):
        return "scores its out-of-bag rows", f"cross_val_score(Augmented({name}()), X, y)"
    if params.get("probability") is True:
        return "cross-validates its probabilities", f"CalibratedClassifierCV(Augmented({name}()))"
    if "cv" not in params or isinstance(estimator, ProcrustesAugmenter):
        return None
    predicts = is_classifier(estimator) or is_regressor(estimator)
    if hasattr(estimator, "transform") and not predicts:
        return "cross-validates", f"make_pipeline({name}(...), Augmented(model))"
    if "estimator" in params or "estimators" in params:
        return "cross-validates", f"{name}(Augmented(model), ...)"
    plain = name.removesuffix("CV")
    return "cross-validates", f"GridSearchCV(Augmented({plain}()), {{'estimator__...': [...]}})"


def _early_stopping(params: dict[str, Any], rows: int) -> str | None:
    """The setting that makes the estimator stop on a part of its training rows, if any."""
    if params.get("validation_fraction", 0.1) is None:
        return None
    if "early_stopping" in params:
        stops = params["early_stopping"]
        is_on = rows > AUTOMATIC_STOPPING_ROWS if stops == "auto" else stops
        return "early_stopping" if is_on else None
    is_on = "validation_fraction" in params and params.get("n_iter_no_change") is not None
    return "n_iter_no_change" if is_on else None
