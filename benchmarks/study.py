"""Which step helps which model, over the real tables; prints the tables of docs/study.md.

An interrupted run resumes. Delete the journal after changing featsmith itself.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model, neighbors, tree
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import featsmith as fs

DATA = Path(__file__).parent / "data"
OPERATORS = ["plus", "times", "minus", "div", "min", "max"]
# A smaller change of macro-F1 or R² counts as a tie.
TIE = 0.01


def scaled(model):
    return make_pipeline(StandardScaler(), model)


def models(trees):
    def ensembles(name):
        kinds = ("Classifier", "Regressor")
        return [getattr(ensemble, name + kind)(n_estimators=trees) for kind in kinds]

    boosting = ensembles("GradientBoosting")
    return {
        "decision tree": [tree.DecisionTreeClassifier(), tree.DecisionTreeRegressor()],
        "random forest": ensembles("RandomForest"),
        "extra trees": ensembles("ExtraTrees"),
        "k-nearest neighbours": [
            scaled(neighbors.KNeighborsClassifier()),
            scaled(neighbors.KNeighborsRegressor()),
        ],
        "logistic regression": scaled(linear_model.LogisticRegression(max_iter=300)),
        "Lasso": scaled(linear_model.LassoCV(cv=3, tol=1e-3)),
        "Gaussian naive Bayes": scaled(GaussianNB()),
        "LDA": LinearDiscriminantAnalysis(),
        "AdaBoost": ensembles("AdaBoost"),
        # Fewer trees take longer steps, to go as far as the default hundred.
        "gradient boosting": [it.set_params(learning_rate=min(10 / trees, 0.3)) for it in boosting],
    }


def tables(rows, columns):
    """A random sample of each table's rows, with evenly spaced columns; and each table's task."""
    found, tasks = {}, {}
    for name, task in pd.read_csv(DATA / "index.tsv", sep="\t")[["name", "task"]].to_numpy():
        table = pd.read_csv(DATA / f"{name}.csv").drop_duplicates()
        table = table.sample(min(rows, len(table)), random_state=0)
        X = table.drop(columns="target").to_numpy(float)
        kept = np.linspace(0, X.shape[1] - 1, min(columns, X.shape[1])).round().astype(int)
        found[name] = X[:, kept], table["target"].to_numpy()
        tasks[name] = "classification" if task in ("binary", "multiclass") else "regression"
    return found, tasks


def only(operator):
    return {f"support_{name}": name == operator for name in OPERATORS}


def print_gains(result):
    """For each model and step: the median gain, and the tables won and lost."""
    steps = [step for step in result["step"].unique() if step != "none"]
    print("| Model | Tables | Raw score | " + " | ".join(steps) + " |")
    print("|---|" + "--:|" * (len(steps) + 2))
    for model, rows in result.groupby("model", sort=False):
        raw = rows[rows["step"] == "none"]["score"]
        gains = (rows[rows["step"] == step]["gain"] for step in steps)
        cells = [f"{it.median():+.3f} ({sum(it > TIE)}–{sum(it < -TIE)})" for it in gains]
        print(f"| {model} | {len(raw)} | {raw.median():.3f} | " + " | ".join(cells) + " |")
    print()
    for row in result[result["error"] != ""].itertuples():
        print(f"Failed: {row.table}, {row.model}, {row.step}: {row.error}\n")


def print_costs(result):
    """What each step costs, how it changes a decision tree, and its worst loss with any model."""
    print("| Step | Columns | Seconds | Tree nodes | Worst loss |\n|---|--:|--:|--:|---|")
    for step, rows in result.groupby("step", sort=False):
        nodes = rows[rows["model"] == "decision tree"]["size"].median()
        worst = rows.loc[rows["gain"].idxmin()]
        loss = f"{worst['gain']:+.2f} ({worst['model']}, {worst['table']})" if worst["gain"] else ""
        columns, seconds = rows["columns"].median(), rows["step_seconds"].median()
        print(f"| {step} | {columns:.0f} | {seconds:.3f} | {nodes:.0f} | {loss} |")
    print()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"rows": 500, "columns": 8, "folds": 3, "trees": 25, "jobs": -1}.items():
        parser.add_argument(f"--{name}", type=int, default=default, help=f"default {default}")
    parser.add_argument("--journal", default=DATA / "study.jsonl", help="where results are kept")
    parser.add_argument("--plot", help="save the decision tree's plot in this file")
    options = parser.parse_args()
    data, tasks = tables(options.rows, options.columns)
    shared = {"task": tasks, "cv": options.folds, "resume": options.journal, "n_jobs": options.jobs}
    every = models(options.trees)

    selector = fs.GeneticSelector(max_features=30, max_generations=10)
    steps = {
        "all pairs": fs.ArithmeticFeatures(),
        "pairs, then selection": make_pipeline(fs.ArithmeticFeatures(), selector),
        "linear search": fs.FeatureSearch("linear"),
        "tree search": fs.FeatureSearch("tree"),
    }
    result = fs.compare(data, steps=steps, models=every, **shared)
    print_gains(result)
    print_costs(result)
    if options.plot:
        fs.plot_comparison(result, "decision tree").savefig(options.plot, dpi=80)

    steps = {name: fs.ArithmeticFeatures(**only(name)) for name in OPERATORS}
    grid = [{setting: [on] for setting, on in only(name).items()} for name in OPERATORS]
    quick = {name: every[name] for name in ("decision tree", "logistic regression")}
    quick["ridge regression"] = scaled(linear_model.RidgeCV(np.logspace(-3, 3, 13)))
    steps["grid search"] = fs.ArithmeticFeatures()
    print_gains(fs.compare(data, steps=steps, grids={"grid search": grid}, models=quick, **shared))


if __name__ == "__main__":
    main()
