"""`featsmith search`, and its evidence against scikit-learn's models."""

import json
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from test_search import CONCRETE, MODELS, search


def test_the_main_job_end_to_end(command, tmp_path):
    shown = command("search", CONCRETE, "--target", "strength", "--recipe", "found.json").stdout
    command("apply", "found.json", CONCRETE, "-o", "extended.csv")
    X = pd.read_csv(CONCRETE)
    y = X.pop("strength")
    step = search().fit(X, y)
    written = pd.read_csv(tmp_path / "extended.csv")
    pd.testing.assert_frame_equal(
        written.drop(columns="strength"), step.transform(X), check_dtype=False
    )
    explained = command("show", "found.json").stdout
    assert all(name in shown and name in explained for name in step.formulas_)
    before, after = map(float, shown.split("ridge regression, R²")[1].split()[:2])
    assert before < 0.62
    assert after > 0.83
    few = int(shown.split("--max-features ")[1].split(":")[0])
    assert step.gains_[: few - 1].sum() < 0.8 * step.gains_.sum() <= step.gains_[:few].sum()


@pytest.mark.parametrize(
    ("load", "model", "oracle", "scoring"),
    [
        (load_diabetes, "linear", RidgeCV(np.logspace(-3, 3, 13)), "r2"),
        (load_wine, "linear", LogisticRegression(tol=1e-8, max_iter=999), "f1_macro"),
        (load_breast_cancer, "linear", LogisticRegression(tol=1e-8, max_iter=999), "f1_macro"),
        (None, "tree", DecisionTreeRegressor(max_depth=4), "r2"),
    ],
)
def test_the_score_before_is_scikit_learns(command, tmp_path, load, model, oracle, scoring):
    random = np.random.default_rng(0)
    if load:
        X, y = load(return_X_y=True)
    else:
        X = random.uniform(size=(1800, 3))
        y = X.sum(axis=1) + 0.1 * random.normal(size=1800)
    time = random.permutation(len(y))
    pd.DataFrame(X).add_prefix("c").assign(y=y, t=time).to_csv(tmp_path / "data.csv", index=False)
    flags = "--target", "y", "--time", "t", "--cv", 2, "--model", model, "--json"
    folds = json.loads(command("search", "data.csv", *flags).stdout)["evidence"]["folds"]
    edges = [len(y) // 3, 2 * len(y) // 3, len(y)]
    splits = [
        (np.flatnonzero(time < start), np.flatnonzero((start <= time) & (time < end)))
        for start, end in pairwise(edges)
    ]
    plain = make_pipeline(StandardScaler(), oracle)
    expected = cross_validate(plain, X, y, cv=splits, scoring=scoring)["test_score"]
    np.testing.assert_allclose([fold["before"]["score"] for fold in folds], expected, atol=1e-6)


@MODELS
def test_says_when_nothing_helps(command, tmp_path, model):
    noise = np.random.default_rng(3).normal(size=(300, 6))
    pd.DataFrame(noise, columns=list("abcdey")).to_csv(tmp_path / "noise.csv", index=False)
    assert "Nothing helps" in command("search", "noise.csv", "-t", "y", "--model", model).stdout


def test_a_tree_shows_its_score_and_size(command):
    shown = command("search", CONCRETE, "--target", "strength", "--model", "tree").stdout
    before, after = map(float, shown.split("tree of depth 4, R²")[1].split()[:2])
    assert after > before + 0.1
    assert "full tree, nodes" in shown


def test_an_earlier_supervised_step_is_refitted_in_each_fold(command, tmp_path):
    noise = np.random.default_rng(0).normal(size=(60, 1001))
    table = pd.DataFrame(noise).add_prefix("c").rename(columns={"c0": "y"})
    table.to_csv(tmp_path / "noise.csv", index=False)
    command(
        "select", "noise.csv", "-t", "y", "--method", "qp", "--n-features", 10, "--recipe", "r.json"
    )
    result = json.loads(
        command("search", "noise.csv", "-t", "y", "--after", "r.json", "--json").stdout
    )
    assert result["before"] < 0.1


def test_two_groups_are_enough(command, tmp_path):
    X = np.random.default_rng(0).uniform(1, 5, (400, 2))
    table = pd.DataFrame(
        {"a": X[:, 0], "b": X[:, 1], "y": X[:, 0] / X[:, 1], "site": ["n", "s"] * 200}
    )
    table.to_csv(tmp_path / "sites.csv", index=False)
    result = json.loads(
        command("search", "sites.csv", "-t", "y", "--group", "site", "--json").stdout
    )
    assert [it["name"] for it in result["formulas"]] == ["a / b"]
    assert result["after"] > 0.99
