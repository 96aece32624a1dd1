"""The native measures under scikit-learn's names."""

SCORERS = {
    "auc": "roc_auc",
    "log_loss": "neg_log_loss",
    "accuracy": "accuracy",
    "macro_f1": "f1_macro",
    "r2": "r2",
    "rmse": "neg_root_mean_squared_error",
}
"""The native measures, with scikit-learn's name for each."""
MEASURES = (
    {name: name for name in SCORERS}
    | {scorer: name for name, scorer in SCORERS.items()}
    | {"roc_auc_ovr": "auc"}
)
