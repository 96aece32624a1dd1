"""`featsmith fit`, against scikit-learn's models, and its recipes on SQL engines."""

import json
import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.metrics import precision_score, r2_score, recall_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from featsmith import Recipe

MODELS = {
    ("linear", "y"): RidgeCV(np.logspace(-3, 3, 13)),
    ("linear", "ill"): LogisticRegression(tol=1e-9, max_iter=999),
    ("linear", "grade"): LogisticRegression(tol=1e-9, max_iter=999),
    ("tree", "y"): DecisionTreeRegressor(max_depth=4),
    ("tree", "grade"): DecisionTreeClassifier(max_depth=4),
}
ORACLES = {key: make_pipeline(StandardScaler(), SimpleImputer(), it) for key, it in MODELS.items()}


def table(rows=600):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.normal(size=rows), "b": rng.uniform(size=rows)})
    X["town"], X["member"] = rng.choice(["Ayr", "Ely", "it's"], rows), rng.random(rows) < 0.5
    y = X.a + 2 * X.b + (X.town == "it's") + X.member + rng.normal(0, 0.7, rows)
    X.loc[::11, "a"], X.loc[::13, "town"] = np.nan, None
    targets = {"y": y, "ill": np.where(y > 3.5, "yes", "no"), "grade": np.digitize(y, [1, 2.5])}
    return X, targets


def encoded(X, model="linear"):
    X = X.assign(gap=X.a.isna()) if model == "tree" else X
    return pd.get_dummies(X, columns=["town", "member"], dtype=float)


def fit(command, tmp_path, data, *arguments):
    data.to_csv(tmp_path / "data.csv", index=False)
    return command("fit", "data.csv", *arguments).stdout


@pytest.mark.parametrize(("model", "target"), ORACLES)
def test_the_recipe_predicts_as_scikit_learn_does_on_every_engine(command, tmp_path, model, target):
    X, targets = table()
    flags = "-t", "t", "--model", model, "--recipe", "m.json", "--no-validation"
    fit(command, tmp_path, X.assign(t=targets[target]), *flags)
    oracle = ORACLES[model, target].fit(encoded(X, model), targets[target])
    expected = getattr(oracle, "predict" if target == "y" else "predict_proba")(encoded(X, model))
    recipe = Recipe.load(tmp_path / "m.json")
    np.testing.assert_allclose(recipe.transform(X), expected.reshape(len(X), -1), atol=1e-4)

    new = X.assign(town=X.town.replace("Ely", "Rye"), b=X.b.where(X.index % 7 > 0))
    with sqlite3.connect(":memory:") as lite:
        new.to_sql("new", lite)
        results = [pd.read_sql(recipe.to_sql("new", "sqlite"), lite)]
    results.append(duckdb.from_df(new).query("new", recipe.to_sql("new")).df())
    for result in results:
        np.testing.assert_allclose(result, recipe.transform(new), rtol=1e-12, equal_nan=False)


def test_held_out_scores_are_scikit_learns(command, tmp_path):
    X, targets = table()
    flags = "-t", "t", "--time", "day", "--cv", 2, "--json"
    data = X.assign(t=targets["y"], day=0.5 + np.arange(600))
    scores = json.loads(fit(command, tmp_path, data, *flags))["held_out"]["scores"]
    for end, score in zip((200, 400), scores[0]["by_fold"][0], strict=True):
        rows, y = encoded(X), targets["y"]
        predicted = ORACLES["linear", "y"].fit(rows[:end], y[:end]).predict(rows[end : end + 200])
        assert score == pytest.approx(r2_score(y[end : end + 200], predicted))


def test_balancing_trains_the_model_and_leaves_the_scores_unweighted(command, tmp_path):
    X, targets = table()
    X, y = X[["b"]].round(1), targets["ill"]
    flags = "-t", "t", "--time", "day", "--cv", 2, "--class-weight", "balanced", "--json"
    data = X.assign(t=y, day=0.5 + np.arange(600))
    result = json.loads(fit(command, tmp_path, data, *flags, "--model", "tree", "--max-depth", 1))
    oracle = DecisionTreeClassifier(max_depth=1, class_weight="balanced")
    said = np.concatenate([oracle.fit(X[:n], y[:n]).predict(X[n : n + 200]) for n in (200, 400)])
    ill = result["held_out"]["classes"][1]
    assert ill["right"] / ill["rows"] == recall_score(y[200:], said, pos_label="yes")
    assert ill["right"] / ill["predicted"] == precision_score(y[200:], said, pos_label="yes")
    assert result["held_out"]["scores"][0]["by_fold"][2] == pytest.approx(
        (said == y[200:]).reshape(2, 200).mean(axis=1)
    )


def test_rules_count_rows_and_say_where_missing_values_go(command, tmp_path):
    data = pd.DataFrame({"age": [*range(100), None], "stage": ["child"] * 18 + ["adult"] * 83})
    text = fit(command, tmp_path, data, "-t", "stage", "--model", "tree", "--numeric", "age")
    assert "if age ≤ 17.5 → child (18 of 18 rows)" in text
    assert "if age > 17.5 or missing → adult (83 of 83 rows)" in text


def test_earlier_steps_are_fitted_again_in_each_fold(command, tmp_path):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 500))).add_prefix("c")
    noise.to_csv(tmp_path / "data.csv", index=False)
    command("select", "data.csv", "-t", "c0", "--method", "qp", "-k", 10, "--recipe", "r.json")
    result = json.loads(
        command("fit", "data.csv", "-t", "c0", "--after", "r.json", "--json").stdout
    )
    assert np.mean(result["held_out"]["scores"][1]["by_fold"][0]) < 0


def test_pv_sets_are_scored_against_repeated_rows(command, tmp_path):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 12)).cumsum(axis=1)).add_prefix("c")
    flags = "-t", "c5", "--model", "tree", "--max-depth", 1, "--sets", 3, "--json"
    scores = json.loads(fit(command, tmp_path, X, *flags))["held_out"]["scores"]
    assert [it["variant"] for it in scores] == ["plain", "repeated", "augmented"]
    plain, repeated, augmented = (np.mean(it["by_fold"][0]) for it in scores)
    assert repeated == pytest.approx(plain)
    assert augmented != repeated


def test_many_rows_of_many_levels_are_sampled(command, tmp_path):
    rows = np.arange(125_000)
    data = pd.DataFrame({"a": rows % 7 + 0.5, "street": rows % 1001, "y": rows % 7 * 1.5})
    data["street"] = data.street.where(rows < 2002).map("s{:.0f}".format)
    flags = "-t", "y", "--model", "tree", "--max-depth", 1, "--no-validation", "--no-group"
    assert "on 124,378 rows, a sample" in fit(command, tmp_path, data, *flags)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--max-depth", 2], "needs --model tree"),
        (["--model", "tree", "--max-depth", 0], "from 1 to 12, got 0"),
        (["--class-weight", "balanced"], "needs classes"),
        (["--sets", 2], "missing"),
    ],
)
def test_mistakes_are_named(command, tmp_path, flags, words):
    X, targets = table(50)
    X.assign(y=targets["y"]).to_csv(tmp_path / "data.csv", index=False)
    assert words in command("fit", "data.csv", "-t", "y", *flags, status=1).stderr


def predictions(command, tmp_path, X, y, *flags):
    fit(
        command, tmp_path, X.assign(y=y), "-t", "y", "--recipe", "m.json", "--no-validation", *flags
    )
    return Recipe.load(tmp_path / "m.json").transform(X).prediction.to_numpy()


@pytest.mark.parametrize("width", [12, 90])
def test_ridge_leaves_whole_groups_out_to_choose_its_penalty(command, tmp_path, width):
    rng, groups = np.random.default_rng(1), np.arange(60) // 4
    X = rng.normal(size=(15, width))[groups] + rng.normal(0, 0.05, (60, width))
    y, Z = X[:, 0] + rng.normal(size=15)[groups], StandardScaler().fit_transform(X)

    def error(alpha):
        said = cross_val_predict(Ridge(alpha), Z, y, groups=groups, cv=LeaveOneGroupOut())
        return ((said - y) ** 2).sum()

    expected = Ridge(min(np.logspace(-3, 3, 13), key=error)).fit(Z, y).predict(Z)
    frame = pd.DataFrame(X).add_prefix("c").assign(g=groups)
    found = predictions(command, tmp_path, frame, y, "--group", "g")
    np.testing.assert_allclose(found, expected, atol=1e-7)


def test_ridge_reaches_the_small_penalty_that_near_copies_need(command, tmp_path):
    rng = np.random.default_rng(0)
    common, own = rng.normal(size=(2, 100))
    X = pd.DataFrame({"a": common, "b": common + 1e-3 * own})
    assert r2_score(own, predictions(command, tmp_path, X, own)) > 0.99


def test_repeating_rows_leaves_ridge_as_it_is(command, tmp_path):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(50, 30))).add_prefix("c")
    result = json.loads(fit(command, tmp_path, data, "-t", "c0", "--sets", 4, "--json"))
    plain, repeated, _ = (it["by_fold"] for it in result["held_out"]["scores"])
    np.testing.assert_allclose(plain, repeated)


def test_a_tree_asks_whether_a_number_is_missing(command, tmp_path):
    lab = np.where(np.arange(200) % 4, np.linspace(1, 9, 200), np.nan)
    data = pd.DataFrame({"lab": lab, "y": np.isnan(lab) * 1})
    text = fit(command, tmp_path, data, "-t", "y", "--model", "tree", "--recipe", "m.json")
    assert "if lab is missing → 1 (50 of 50 rows)" in text
    new = pd.DataFrame({"lab": [np.nan, np.nanmean(lab)]})
    assert Recipe.load(tmp_path / "m.json").transform(new).probability_1.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("content", "flags", "words"),
    [
        ("a,y\n1,3\n2,3\n4,3\n", [], "the target is always '3'"),
        ("a,y\n1,3.5\n,2\n4,1\n", ["--sets", 2], "line 3, column 'a': the value is missing"),
    ],
)
def test_what_cannot_be_fitted_is_named(command, tmp_path, content, flags, words):
    (tmp_path / "data.csv").write_text(content)
    assert words in command("fit", "data.csv", "-t", "y", *flags, status=1).stderr
