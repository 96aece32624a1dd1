"""The search's quality, laws and speed, beside OpenFE, autofeat, gplearn and LightGBM.

python search.py [linear] [tree] [laws] [noise] [large] [peers] [gplearn]
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.metrics import f1_score, r2_score

import score
from featsmith import FeatureSearch
from timing import DATA, HERE, extra_megabytes, median_seconds, row

LAWS = """
a/b**2; a*b/c**2; a*b/(a+b); (a-b)/(c+d); (a-b)*(c-d); sqrt(a**2+b**2); a*b*c; a*b/(c*d); a/(b+c);
a*sqrt(b); a**2*b; a*log(b); (a+b)/(c*d); a*b+c*d; a/b+c/d; sqrt(a*b); a*b/(c+d); (a-b)**2/c;
a*exp(-b); a/(1+b); a*(1+b/c); abs(a-b)/c; sqrt(a/b); a*b*c*d; (a-b)/(a+b); a*log(b/c); a*b**3/c;
sqrt((a-b)**2+(c-d)**2); a*b-c*d; a*b/sqrt(c); (a+b)*(c+d); a/(b**2+c**2); a*(b-c)/d;
minimum(a,b)/c; (a*b+c*d)/(a+c); a**2-b**2; log(a*b)/c; a*b**2+c; 1/(a*b); a*b*(c-d)
""".replace(";", " ").split()
# Tables on which the peers finish within a minute or two.
PEER_TABLES = ["concrete", "abalone", "fish_toxicity", "pima", "thyroid"]


def search(model, task):
    return FeatureSearch(model=model, task=task, random_state=0)


def quality(model, judges):
    """The protocol of score.py, and the size of the formulas."""
    steps = []

    def make(task):
        steps.append(search(model, task))
        return steps[-1]

    result = score.evaluate(DATA, make, judges)
    names = [name for step in steps for name in step.formulas_]
    nodes = [len(re.findall(r"\^\d|[\w.]+(?:e-\d+)?| [-+*/] ", name)) for name in names]
    print(
        result.round(2).to_string(), score.summarise(result, judges).round(3).to_string(), sep="\n"
    )
    print(f"nodes per formula: mean {np.mean(nodes):.1f}, most {max(nodes)}")


def linear():
    quality("linear", ["linear", "lightgbm"])


def tree():
    quality("tree", ["tree4", "tree", "lightgbm"])


def law_problem(law, seed):
    """2,000 rows of 20 columns, the law's values, and those with 5% noise."""
    random = np.random.default_rng([seed, LAWS.index(law)])
    X = random.uniform(1, 5, (2000, 20))
    columns = dict(zip("abcd", X[:, random.permutation(20)[:4]].T, strict=True))
    truth = eval(law, vars(np) | columns)
    return X, truth, truth + 0.05 * truth.std() * random.normal(size=len(X))


def is_found(columns, truth):
    matches = [abs(np.corrcoef(column, truth)[0, 1]) > 0.999 for column in columns.T]
    return len(matches) <= 3 and any(matches)


def laws():
    for model in ("linear", "tree"):
        missed = []
        for law in LAWS:
            for seed in range(100, 105):
                X, truth, y = law_problem(law, seed)
                if not is_found(search(model, "regression").fit_transform(X, y)[:, 20:], truth):
                    missed.append(law)
        print(f"{model}: found {5 * len(LAWS) - len(missed)} of {5 * len(LAWS)}; missed:")
        print(pd.Series(missed).value_counts().to_dict())


def noise():
    for model in ("linear", "tree"):
        for classes in (0, 2, 4):
            empty = 0
            for seed in range(1000, 1200):
                random = np.random.default_rng(seed)
                X = random.normal(size=(500, 20)) if seed % 2 else random.uniform(1, 5, (500, 20))
                y = random.integers(classes, size=500) if classes else random.normal(size=500)
                empty += not search(model, "auto").fit(X, y).formulas_
            print(f"{model}, {classes or 'no'} classes: no formula in {empty} of 200 runs")


LARGE = """
import numpy as np
from featsmith import FeatureSearch
random = np.random.default_rng(0)
X = random.uniform(1, 5, (100_000, 100))
y = X[:, 0] / X[:, 1] + X[:, 2] * X[:, 3] / 4 + np.sin(2 * X[:, 4]) + X[:, 5:15].sum(axis=1) / 3
y += random.normal(size=len(y))
"""


def large():
    data = {}
    exec(LARGE, data)
    X, y = data["X"], data["y"]
    for task, target, booster in (
        ("regression", y, LGBMRegressor),
        ("classification", y > np.median(y), LGBMClassifier),
    ):
        peer = median_seconds(lambda t=target, b=booster: b(verbose=-1).fit(X, t))
        for model in ("linear", "tree"):
            ours = median_seconds(lambda t=target, s=search(model, task): s.fit(X, t))  # noqa: B008
            row(f"100,000 × 100, {task}, {model}", ours, "one LightGBM fit", peer)
    extra = extra_megabytes(LARGE, "FeatureSearch(random_state=0).fit(X, y)")
    print(f"extra memory: {extra:.0f} MB for a table of {X.nbytes / 1e6:.0f} MB")


def run_peer(peer, X, y, test, classify):
    """The peer's new columns for the training and test rows, and the seconds of its fit."""
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "in.npz"), X=X, y=y, test=test, classify=classify)
        python = HERE.parent / ".venv-peers/bin/python"
        command = [python, HERE / "search_peers.py", peer, "in.npz", "out.npz"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        result = np.load(Path(folder, "out.npz"))
        new = [np.nan_to_num(result[part], posinf=0, neginf=0) for part in ("train", "test")]
        return *new, float(result["seconds"])


def peers():
    """The first fold of each table: seconds, and each model's gain in points."""
    rows, seen = [], set()
    for name, classify, X, test, y, truth in score.folds(DATA):
        if name in seen or name not in PEER_TABLES:
            continue
        seen.add(name)
        runs = {peer: run_peer(peer, X, y, test, classify) for peer in ("openfe", "autofeat")}
        for model in ("linear", "tree"):
            step = search(model, "classification" if classify else "regression")
            seconds = median_seconds(lambda step=step, X=X, y=y: step.fit(X, y), budget=0.3)
            runs[model] = *(step.transform(it)[:, X.shape[1] :] for it in (X, test)), seconds
        runs["raw"] = X[:, :0], test[:, :0], np.nan
        for method, (new, new_test, seconds) in runs.items():
            rows.append({"table": name, "method": method, "seconds": seconds})
            for judge in ("linear", "tree4", "tree", "lightgbm"):
                fitted = score.downstream(judge, classify).fit(np.hstack([X, new]), y)
                said = fitted.predict(np.hstack([test, new_test]))
                points = (
                    f1_score(truth, said, average="macro") if classify else r2_score(truth, said)
                )
                rows[-1][judge] = 100 * max(points, 0)
    result = pd.DataFrame(rows).set_index(["method", "table"])
    seconds = result.pop("seconds").unstack(0).drop(columns="raw")
    for ours, peer in (("linear", "openfe"), ("linear", "autofeat"), ("tree", "openfe")):
        seconds[f"{peer} / {ours}"] = seconds[peer] / seconds[ours]
    print(seconds.round(4).to_string(), seconds.median().round(4).to_string(), sep="\n")
    print((result - result.loc["raw"]).groupby("method").mean().round(2).to_string())


def gplearn():
    """The first six laws."""
    found, seconds = {"featsmith": 0, "gplearn": 0}, {"featsmith": [], "gplearn": []}
    for law in LAWS[:6]:
        X, truth, y = law_problem(law, 100)
        step = search("linear", "regression")
        seconds["featsmith"].append(median_seconds(lambda s=step, X=X, y=y: s.fit(X, y), 0.2))
        found["featsmith"] += is_found(step.transform(X)[:, 20:], truth)
        columns, _, elapsed = run_peer("gplearn", X, y, X[:2], False)
        seconds["gplearn"].append(elapsed)
        found["gplearn"] += is_found(columns, truth)
    print("found, of 6:", found)
    row("one law", np.median(seconds["featsmith"]), "gplearn", np.median(seconds["gplearn"]))


if __name__ == "__main__":
    for section in sys.argv[1:] or ["linear", "tree", "laws", "noise", "large", "peers", "gplearn"]:
        print(f"\n## {section}", flush=True)
        globals()[section]()
