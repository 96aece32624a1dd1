"""A small job of every step, which prints its results as JSON. It needs only the package.

The tests compare its output between instruction sets, and `scripts/installs` between installs.
"""

import json

import numpy as np

import featsmith as fs


def results():
    rng = np.random.default_rng(0)
    X = rng.uniform(1, 3, (301, 7))
    y = X[:, 0] * X[:, 1] / X[:, 2] + np.log(X[:, 3]) + rng.uniform(0, 0.1, 301)
    targets = {"quantity": y, "two classes": y > 3, "three classes": np.digitize(y, [2, 3.5])}
    mixtures = rng.uniform(-1, 1, (301, 9, 1)) * rng.uniform(-1, 1, (9, 530))
    wide = mixtures.sum(axis=1) + rng.uniform(0, 0.3, (301, 530))
    gaps = np.where(rng.random((301, 40)) < 0.1, np.nan, wide[:, :40])

    found = {"pairs": fs.ArithmeticFeatures(scale_data=True).fit_transform(X).sum(axis=0)}
    formulas = ["log(x0) + exp(x1)", "sqrt(x2) / x3^2", "min(x4; x5) - abs(x6)"]
    recipe = fs.Recipe.from_formulas(formulas, [f"x{j}" for j in range(7)])
    found["formulas"] = recipe.transform(X).sum(axis=0)
    for method in "pearson", "spearman", "kendall":
        for name, table in {
            "wide": wide[:, : 530 if method == "pearson" else 40],
            "gaps": gaps,
        }.items():
            fitted = fs.CorrelationFilter(0.6, method=method).fit(table)
            found[f"filter, {method}, {name}"] = fitted.recipe_.names
    for name, target in targets.items():
        steps = {
            "linear search": fs.FeatureSearch(random_state=0),
            "tree search": fs.FeatureSearch(model="tree", random_state=0),
            "genetic": fs.GeneticSelector(3, random_state=0),
            "qp": fs.QPSelector(3),
        }
        for step, estimator in steps.items():
            found[f"{step}, {name}"] = estimator.fit(X, target).recipe_.names
    for method in "pls", "pcr", "pca":
        augmenter = fs.ProcrustesAugmenter(method=method, n_components=4, n_sets=1, random_state=0)
        rows, _ = augmenter.fit_resample(wide[:60, :90], y[:60])
        found[f"augment, {method}"] = rows[-1]
    return {name: np.asarray(values).tolist() for name, values in found.items()}


if __name__ == "__main__":
    print(json.dumps(results()))
