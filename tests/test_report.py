"""What the reports say, against scikit-learn and NumPy."""

import html
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import featsmith as fs

CONCRETE = Path(__file__).parents[1] / "examples/data/concrete.csv"
y = (X := pd.read_csv(CONCRETE).iloc[::3]).pop("strength")
RIDGE = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 3, 13)))


def text(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup)).replace("−", "-")


def section(report, heading):
    return re.search(f"<h2>{heading}</h2>(.*?)</section>", report.html, re.S)[1]


def rows(report, heading):
    lines = re.findall("<tr><td.*?</tr>", section(report, heading))
    return [[text(cell) for cell in re.findall("<td.*?</td>", line)] for line in lines]


def test_scores_are_those_of_the_step_refitted_in_each_fold():
    cv = KFold(3, shuffle=True, random_state=0)
    step = fs.QPSelector(3, cv=cv, random_state=0)
    shown = np.array(rows(step.fit(X, y).report(X, y), "Scores by fold"))[:3, 1:3].astype(float)
    expected = [cross_val_score(it, X, y, cv=cv) for it in (RIDGE, make_pipeline(step, RIDGE))]
    assert pytest.approx(np.array(expected), abs=1e-3) == shown.T


@pytest.mark.parametrize("offset", [0, 1e9])
def test_the_equation_predicts_as_it_stands(offset):
    data = X.assign(water=X["water"] + offset)
    search = fs.FeatureSearch(max_features=3, effort=0, random_state=0).fit(data, y)
    report, extended = search.report(data, y), search.transform(data)
    assert [row[0][1:] for row in rows(report, "Formulas")] == search.formulas_
    lines = text(section(report, "The equation")).split("strength =\n")[1].splitlines()
    predicted = float(lines[0])
    for number, term in (line.split("× ") for line in lines[1:]):
        predicted += float(number) * extended[term if term in extended else term[1:-1]]
    expected = RIDGE.fit(extended, y).predict(extended)
    assert predicted.to_numpy() == pytest.approx(expected, abs=0.02)


def test_the_tree_reads_as_the_rule_behind_the_data():
    data = pd.DataFrame({"age": np.arange(100.0)})
    grown = pd.Series(np.where(data["age"] > 17, "adult", "child"), name="stage")
    report = fs.FeatureSearch("tree", random_state=0).fit(data, grown).report(data, grown)
    assert report.finding.startswith("Nothing helps")
    tree = " ".join(text(section(report, "The tree")).split())
    assert "if age ≤ 17.5 → child 18 of 18 rows if age > 17.5 → adult 82 of 82 rows" in tree


def test_filter_lists_pairs_and_drops():
    fitted = fs.CorrelationFilter(0.4).fit(X)
    report, r = fitted.report(X, y), X.corr()
    pairs = rows(report, "The most correlated pairs")
    strongest = np.sort(np.abs(r.to_numpy()[np.triu_indices(8, 1)]))[::-1][:10]
    assert [abs(r[a][b]) for a, b, _ in pairs] == pytest.approx(strongest)
    assert all(float(shown) == pytest.approx(r[a][b], abs=1e-3) for a, b, shown in pairs)
    went = {name: partner for name, partner, _ in rows(report, "What went, and why")}
    assert went == {name: reason.partner for name, reason in fitted.dropped_.items()}
    assert fitted.report().html == report.html


def test_selection_shows_collinearity():
    fitted = fs.GeneticSelector(3, random_state=0).fit(X, y)
    _, vif, condition = rows(fitted.report(X, y), "Collinearity before and after")
    for at, r in enumerate([X.corr(), fitted.transform(X).corr()], 1):
        assert float(vif[at]) == pytest.approx(np.linalg.inv(r).diagonal().max(), rel=0.01)
        assert float(condition[at]) == pytest.approx(np.linalg.cond(r) ** 0.5, rel=0.01)


def test_another_estimators_choice_gets_no_borrowed_score():
    report = fs.QPSelector(2, estimator=Ridge(), cv=2, random_state=0).fit(X, y).report(X, y)
    assert "There is no held-out score" in report.html
    assert "Scores by fold" not in report.html


def test_pairs_ranks_by_correlation():
    fitted = fs.ArithmeticFeatures().fit(X)
    best = fitted.transform(X).iloc[:, 8:].corrwith(y).abs().nlargest(1)
    first = rows(fitted.report(X, y), "Closest to the target")[0]
    assert first == [f"1{best.index[0]}", f"{best.iloc[0]:.3f}"]
    assert "no target was given" in fitted.report(X).html


@pytest.mark.parametrize("method", ["pls", "pca"])
def test_augmentation(method):
    data = load_iris(return_X_y=True)
    fitted = fs.ProcrustesAugmenter(method, 2, random_state=0).fit(*data)
    assert fitted.report(*data).finding.startswith(
        f"Generated 1,500 rows from 150, using {method.upper()}"
    )


def test_a_report_saves_and_shows_inline(tmp_path):
    report = fs.Augmented(Ridge()).fit(X, y).report(X, y)
    report.save(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text("utf-8") == report.html
    assert html.unescape(re.search('srcdoc="(.*)"', report._repr_html_(), re.S)[1]) == report.html


def test_bad_calls_are_refused():
    with pytest.raises(NotFittedError):
        fs.FeatureSearch().report(X, y)
    fitted = fs.QPSelector(2).fit(X, y)
    with pytest.raises(ValueError, match="feature names"):
        fitted.report(X.iloc[:, ::-1], y)
    with pytest.raises(ValueError, match="needs y"):
        fitted.report(X, None)
    with pytest.raises(ValueError, match="needs groups"):
        fs.ProcrustesAugmenter(n_sets=1).fit(X, y, np.arange(len(y)) // 3).report(X, y)


@pytest.mark.parametrize("step", [fs.FeatureSearch(effort=0), fs.QPSelector(2)])
@pytest.mark.parametrize("name", ["groups", "sample_weight"])
def test_a_report_needs_what_the_fit_had(step, name):
    given = {name: 1 + np.arange(len(y)) // 3}
    with pytest.raises(ValueError, match=f"fitted with {name}"):
        step.fit(X, y, **given).report(X, y)
    is_weighted = "count each row by its weight" in step.report(X, y, **given).html
    assert is_weighted == (name == "sample_weight")
    assert step.fit(X, y).report(X, y).finding


def test_a_search_is_scored_by_the_measure_asked_for():
    search = fs.FeatureSearch(effort=0, max_features=1).fit(X, y > 60)
    assert "the AUC of logistic" in search.report(X, y > 60, scoring="roc_auc").finding
    for wrong in ("r2", "best"):
        with pytest.raises(ValueError, match="scoring must be"):
            search.report(X, y > 60, scoring=wrong)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "step",
    ["FeatureSearch", "ArithmeticFeatures", "CorrelationFilter", "QPSelector", "GeneticSelector"],
)
@pytest.mark.parametrize("columns", [["a"], ["a", "flat", "empty", "huge", "text", "flag"]])
def test_awkward_tables(step, columns):
    a = np.random.default_rng(0).normal(size=40)
    data = pd.DataFrame({"a": a, "flat": 1.0, "empty": np.nan, "huge": a**2 * 1e20, "flag": a > 0})
    data = data.assign(text=list("xy") * 20)[columns]
    data.loc[3, "a"] = np.nan
    for target in (a**3, np.arange(40) % 13):
        page = getattr(fs, step)().fit(data, target).report(data, target).html
        assert not re.search(r"\b(NaN|inf)\b", page)


@pytest.mark.parametrize(
    ("arguments", "heading"),
    [
        (["search", "--effort", "0", "--max-features", "2"], "The equation"),
        (["search", "--model", "tree", "--max-features", "1", "--no-validation"], "The tree"),
        (["fit"], "The equation"),
        (["fit", "--model", "tree", "--no-validation"], "The tree"),
        (["pairs"], "Scores by fold"),
        (["filter"], "Columns kept against threshold"),
        (["select"], "The genetic search"),
        (["select", "--method", "qp"], "Weights"),
        (["augment", "-o", "more.csv"], "D, by segment and component"),
    ],
)
def test_every_learning_command_reports(command, tmp_path, arguments, heading):
    done = command(*arguments, CONCRETE, "-t", "strength", "--report", "page.html", "--json")
    assert json.loads(done.stdout)
    page = (tmp_path / "page.html").read_text("utf-8")
    assert f"<h2>{heading}</h2>" in page
    assert "concrete.csv" in page


def test_a_wide_table_from_a_pipe_gives_a_small_page(command, tmp_path):
    wide = np.random.default_rng(0).normal(size=(40, 600)).repeat(2, axis=1)
    table = pd.DataFrame(wide).add_prefix("c").to_csv(index=False)
    command("filter", "-", "--no-target", "--report", "page.html", input=table)
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "Dropped 600 of 1,200 columns" in page
    assert len(page) < 200_000


def test_a_report_never_replaces_the_input(command, tmp_path):
    X.to_csv(tmp_path / "data.csv", index=False)
    done = command("filter", "data.csv", "--no-target", "--report", "data.csv", status=None)
    assert done.returncode and "same file" in done.stderr
