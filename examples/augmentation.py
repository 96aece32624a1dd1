"""What the Tecator and Heart experiments share: the arms, the training and the box plot.

Both follow Kucheryavskiy and Zhilin, arXiv:2312.04911, and add a control that only repeats the
rows, because equal epochs give an augmented network eleven times the gradient steps.
"""

import argparse
import math
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from networks import Networks

from featsmith import ProcrustesAugmenter

SETS, BATCH = 10, 10
PUBLISHED = {"n_components": 10, "cv": 10, "residual": "paper", "perturb_binary": True}

ARMS = {
    "plain": lambda X, y, seed: (X, y),
    "rows repeated": lambda X, y, seed: (np.tile(X, (SETS + 1, 1)), np.tile(y, SETS + 1)),
    "augmented, as published": lambda X, y, seed: ProcrustesAugmenter(
        method="pls", n_sets=SETS, random_state=seed, **PUBLISHED
    ).fit_resample(X, y),
    "augmented, defaults": lambda X, y, seed: ProcrustesAugmenter(
        n_sets=SETS, random_state=seed
    ).fit_resample(X, y),
}


def arguments(description, plot):
    """The command line, with the number of `repetitions`, `epochs` and `trees` that it implies."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, help="a CSV file instead of the packaged data")
    parser.add_argument("--plot", type=Path, default=plot, help="where to save the box plot")
    parser.add_argument("--quick", action="store_true", help="3 networks of 10 epochs, as a check")
    options = parser.parse_args()
    sizes = (3, 10, 10) if options.quick else (10, 300, 100)
    options.repetitions, options.epochs, options.trees = sizes
    return options


def standardised(X, X_test, y, y_test):
    """A split with its predictors standardised by the training rows."""
    mean, spread = X.mean(axis=0), X.std(axis=0, ddof=1)
    spread[spread == 0] = 1
    return (X - mean) / spread, (X_test - mean) / spread, y, y_test


def predictions(splits, options, hidden, rate, forest, classify=False):
    """For each model and arm, the test predictions in every split."""
    X_test = np.stack([split[1] for split in splits])
    found = {}
    for arm, augment in ARMS.items():
        print(f"Training: {arm}", flush=True)
        rows = [augment(X, y, seed) for seed, (X, _, y, _) in enumerate(splits)]
        X, y = map(np.stack, zip(*rows, strict=True))
        steps = options.epochs * math.ceil(X.shape[1] / BATCH)
        networks = Networks([X.shape[2], *hidden, 1], seeds=range(len(splits)))
        networks.fit(X, y, steps=steps, batch=BATCH, rate=rate, classify=classify)
        outputs = networks.predict(X_test)
        found["network", arm] = outputs > 0 if classify else outputs
        forests = (forest(options.trees, random_state=seed) for seed in range(len(splits)))
        found["random forest", arm] = np.stack(
            [it.fit(X[i], y[i]).predict(X_test[i]) for i, it in enumerate(forests)]
        )
    return found


def report(found, score, title):
    """Print the median and range of `score`, which rates one model's predictions in each split."""
    scores = pd.DataFrame({key: score(predicted) for key, predicted in found.items()})
    summary = scores.agg(["median", "min", "max"]).T.sort_index(level=0, sort_remaining=False)
    print(f"\n{title}\n{summary.round(3).to_string()}")
    return scores


def box_plot(scores, label, path):
    """Save one panel of boxes for each model."""
    figure = Figure(figsize=(10, 4), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for panel, model in zip(panels, scores.columns.unique(level=0), strict=True):
        panel.boxplot(scores[model], tick_labels=[arm.replace(", ", ",\n") for arm in ARMS])
        panel.set_title(model.capitalize())
        panel.grid(axis="y", alpha=0.3)
    panels[0].set_ylabel(label)
    figure.savefig(path, dpi=120)
    print(f"\nSaved {path}")
