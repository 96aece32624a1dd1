"""`compare`, against scikit-learn's own cross-validation."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.datasets import load_iris
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, TimeSeriesSplit, cross_validate
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import featsmith as fs

X = np.random.default_rng(0).uniform(1, 3, (90, 4))
y = X[:, 0] * X[:, 1] + np.random.default_rng(1).normal(0, 0.1, 90)
TREES = {"tree": (DecisionTreeClassifier(), DecisionTreeRegressor())}


def compare(*data, **options):
    defaults = {"steps": fs.ArithmeticFeatures(), "models": LinearRegression(), "n_jobs": 1}
    return fs.compare(*data, verbose=False, **defaults | options)


def test_figures_are_those_of_a_cross_validated_pipeline():
    step, model = SelectKBest(f_regression, k=2), DecisionTreeRegressor(max_depth=5, random_state=3)
    result = compare(X, y, steps=step, models=model, cv=KFold(4))
    options = {"cv": KFold(4), "return_train_score": True, "return_estimator": True}
    runs = [cross_validate(make_pipeline(*it, model), X, y, **options) for it in ([], [step])]
    for row, run in zip(result.itertuples(), runs, strict=True):
        assert row.score == pytest.approx(run["test_score"].mean())
        assert row.spread == pytest.approx(run["test_score"].std())
        assert row.gap == pytest.approx((run["train_score"] - run["test_score"]).mean())
        assert row.size == np.mean([it[-1].tree_.node_count for it in run["estimator"]])
        assert row.gain == pytest.approx((run["test_score"] - runs[0]["test_score"]).mean())
    assert result["columns"].tolist() == [4, 2]


def test_selection_finds_nothing_in_noise():
    noise = np.random.default_rng(2).normal(size=(60, 2000))
    assert compare(noise, y[:60], steps=SelectKBest(f_regression))["score"][1] < 0


def test_nested_search_agrees_with_grid_search():
    cv, grid = TimeSeriesSplit(3), {"k": [1, 2, 4]}
    step = SelectKBest(f_regression)
    row = compare(X, y, steps={"best": step}, grids={"best": grid}, cv=cv).iloc[1]
    search = GridSearchCV(
        make_pipeline(step, LinearRegression()), {"selectkbest__k": grid["k"]}, cv=cv
    )
    run = cross_validate(search, X, y, cv=cv, return_estimator=True)
    assert row["score"] == pytest.approx(run["test_score"].mean())
    assert row["settings"] == " | ".join(f"k={it.best_estimator_[0].k}" for it in run["estimator"])


def test_groups_stay_whole():
    twice, noise = np.tile(X, (2, 1)), np.tile(np.random.default_rng(3).normal(size=90), 2)
    options = {"models": KNeighborsRegressor(1), "steps": StandardScaler()}
    assert compare(twice, noise, **options)["score"].min() > 0.3
    assert compare(twice, noise, groups=np.tile(range(90), 2), **options)["score"].max() < 0


@pytest.mark.filterwarnings("ignore:2 of 9 rows")
def test_augmentation_gets_the_repeated_rows_control():
    models = {"linear": LinearRegression(), "near": KNeighborsRegressor(), "leaky": RidgeCV()}
    result = compare(X, y, steps={"pv": fs.ProcrustesAugmenter(n_sets=2)}, models=models)
    rows = result.set_index(["model", "step"])
    assert rows.loc["near", "size"].to_dict() == {"none": 288, "pv": 864, "pv (repeated rows)": 864}
    assert rows["gain"]["linear", "pv (repeated rows)"] == pytest.approx(0, abs=1e-9)
    assert abs(rows["gain"]["linear", "pv"]) > 1e-7
    assert rows["verdict"]["linear", "pv (repeated rows)"] == "same"
    assert "copies of its own training rows" in rows["error"]["leaky", "pv"]


def test_a_failure_loses_nothing_else():
    steps = {"pairs": fs.ArithmeticFeatures(), "bad": fs.CorrelationFilter(threshold=7)}
    with pytest.warns(UserWarning, match="4 of 6 rows have no score; the first error is .*thresh"):
        result = compare(X, y, steps=steps, models=[LinearRegression(), KNeighborsRegressor(500)])
    assert result["score"].notna().tolist() == [True, True, False, False, False, False]
    assert "in the step: threshold" in result["error"][2]
    assert "in the model" in result["error"][3]


class Copies(BaseEstimator):
    def fit_resample(self, X, y):
        return np.tile(X, (50, 1)), np.tile(y, 50)


def test_added_rows_are_better_only_if_they_beat_their_control():
    result = compare(X, y, steps=Copies(), models=Ridge(100))
    assert result["gain"][1] > 0.3
    assert result["verdict"].tolist() == ["", "same", "better"]


@pytest.mark.parametrize("scoring", ["r2", "rmse"])
def test_verdicts_do_not_depend_on_the_targets_unit(scoring):
    steps = {"pairs": fs.ArithmeticFeatures(), "one": SelectKBest(f_regression, k=1)}
    result = compare(X, 1e-9 * y, steps=steps, scoring=scoring)
    assert result["verdict"].tolist() == ["", "better", "worse"]


def test_weights_reach_the_model_and_the_score():
    weights, model = np.random.default_rng(4).exponential(size=90), Ridge()
    scores = [
        model.fit(X[a], y[a], weights[a]).score(X[b], y[b], weights[b])
        for a, b in KFold(3).split(X)
    ]
    models = [make_pipeline(StandardScaler(with_std=False), model), KNeighborsRegressor()]
    with pytest.warns(UserWarning, match="KNeighborsRegressor takes no sample_weight"):
        result = compare(X, y, steps=None, models=models, cv=KFold(3), sample_weight=weights)
    assert result["score"][0] == pytest.approx(np.mean(scores))


def test_groups_reach_a_model_that_takes_them():
    tuned = GridSearchCV(Ridge(), {"alpha": [0.1, 1]}, cv=GroupKFold(2))
    models = {"alone": tuned, "inside": make_pipeline(StandardScaler(), tuned)}
    assert compare(X, y, models=models, groups=np.arange(90) // 3)["score"].min() > 0.8


@pytest.mark.parametrize("scoring", ["recall", "average_precision", "auc"])
def test_text_labels_are_scored_on_the_rarer_class(scoring):
    options = {"models": LogisticRegression(), "scoring": scoring, "cv": KFold(3), "steps": None}
    is_ill = y > np.quantile(y, 0.75)
    expected = compare(X, is_ill.astype(int), **options)["score"][0]
    assert compare(X, np.where(is_ill, "ill", "well"), **options)["score"][0] == pytest.approx(
        expected
    )


def test_a_named_list_is_a_chain():
    chain = [fs.ArithmeticFeatures(), SelectKBest(f_regression, k=1)]
    result = compare(X, y, steps={"list": chain, "pipeline": make_pipeline(*chain)})
    assert result["score"][1] == result["score"][2] > 0.95


CALLS = []


def counted(rows):
    if len(CALLS) == CALLS[0]:
        raise KeyboardInterrupt
    CALLS.append(0)
    return rows


def test_an_interrupted_run_resumes(tmp_path):
    journal, options = tmp_path / "run.jsonl", {"steps": FunctionTransformer(counted)}

    def run(target=y, stop_at=-1):
        CALLS[:] = [stop_at]
        return compare(X, target, resume=journal, **options)["score"].tolist(), len(CALLS) // 2

    with pytest.raises(KeyboardInterrupt):
        run(stop_at=5)
    journal.write_text(journal.read_text() + '\n["half a li')
    scores, folds = run()
    assert folds == 3
    assert run() == (scores, 0)
    assert run(target=y + X[:, 2])[1] == 5


def test_resume_spares_another_file(tmp_path):
    (path := tmp_path / "data.csv").write_text("a,b\n")
    with pytest.raises(ValueError, match="not written by compare"):
        compare(X, y, resume=path)
    assert path.read_text() == "a,b\n"


def test_many_tables_in_parallel_and_their_plot():
    pytest.importorskip("matplotlib").use("agg")
    tables = {"iris": load_iris(return_X_y=True), "$noise^": (X, np.sin(1e4 * y))}
    result = compare(tables, models=TREES, n_jobs=2)
    assert result["task"].tolist() == ["classification"] * 2 + ["regression"] * 2
    pd.testing.assert_series_equal(result["score"], compare(tables, models=TREES)["score"])
    figure = fs.plot_comparison(result)
    figure.canvas.draw()
    assert [it.get_text() for it in figure.axes[1].get_xticklabels()] == ["$noise^", "iris"]
    assert figure.axes[1].lines[0].get_ydata().tolist() == result["size"][[2, 0]].tolist()


def test_a_frame_gives_its_own_kind(make_frame, tmp_path):
    frame = make_frame(dict(zip("abcd", X.T, strict=True)))
    result = compare(frame, y, resume=tmp_path / "run.jsonl")
    assert type(result) is type(frame)
    assert np.asarray(result["score"]) == pytest.approx(compare(X, y)["score"].to_numpy())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"grids": {"other": {}}}, "grids names 'other'"),
        ({"steps": []}, "at least one"),
        ({"steps": {"none": StandardScaler()}}, "cannot name a step"),
        ({"steps": LinearRegression()}, "must have transform"),
        ({"scoring": "best"}, "best"),
        ({"scoring": ["r2", "rmse"]}, "scoring must be a name"),
        ({"steps": StandardScaler}, r"such as StandardScaler\(\)"),
        ({"grids": {"ArithmeticFeatures": {"scale": [True]}}}, "Invalid parameter 'scale'"),
    ],
)
def test_mistakes_are_refused_at_once(options, message):
    with pytest.raises(ValueError, match=message):
        compare(X, y, **options)
