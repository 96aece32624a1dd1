"""Several rows of one sample or patient stay in one fold, although nobody said so."""

import html
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

from featsmith import FeatureSearch, compare


def replicates(tmp_path, name="Probe", label="M{}".format):
    """Thirty samples, measured four times each, whose target is noise."""
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(30, 41)).repeat(4, axis=0)
    rows[:, 1:] += rng.normal(0, 0.01, (120, 40))
    data = pd.DataFrame(rows).add_prefix("c").rename(columns={"c0": "y"})
    data.insert(0, name, [label(row // 4) for row in range(120)])
    data.to_csv(tmp_path / "data.csv", index=False)
    return data


def score(command, *flags):
    done = command("fit", "data.csv", "-t", "y", "--json", *flags)
    return np.mean(json.loads(done.stdout)["held_out"]["scores"][-1]["by_fold"][0]), done.stderr


@pytest.mark.parametrize(
    ("name", "label"), [("Probe", "M{}".format), ("patient", int), ("id", int), ("pat_nbr", int)]
)
def test_the_default_is_as_if_the_column_were_named(command, tmp_path, name, label):
    replicates(tmp_path, name, label)
    found, remarks = score(command)
    assert f"'{name}' marks 30 subjects" in remarks
    assert found == score(command, "--group", name)[0] == score(command, "--exclude", name)[0]
    assert found < 0 < 0.9 < score(command, "--no-group")[0]


@pytest.mark.parametrize("first", ["filter", "pairs"])
@pytest.mark.parametrize(("name", "label"), [("Probe", "M{}".format), ("patient", int)])
def test_also_after_a_recipe_that_reads_the_column(command, tmp_path, first, name, label):
    replicates(tmp_path, name, label).iloc[:, :8].to_csv(tmp_path / "data.csv", index=False)
    command(first, "data.csv", "-t", "y", "--recipe", "r.json")
    assert score(command, "--after", "r.json")[0] < 0


def test_the_column_travels_to_the_output(command, tmp_path):
    data = replicates(tmp_path, "patient", int)
    command("select", "data.csv", "-t", "y", "-k", 1, "--no-validation", "-o", "out.csv")
    assert pd.read_csv(tmp_path / "out.csv").patient.equals(data.patient)


def test_augmentation_holds_replicates_out_together(command, tmp_path):
    replicates(tmp_path)
    outputs = [
        command("augment", "data.csv", "-t", "y", "--sets", 1, "-o", "-", *flags).stdout
        for flags in ([], ["--group", "Probe"], ["--no-group"])
    ]
    assert outputs[0] == outputs[1] != outputs[2]


def test_a_report_in_python_does_the_same(tmp_path):
    X = replicates(tmp_path)
    y = X.pop("y")
    search = FeatureSearch(effort=0, max_features=1, random_state=0).fit(X, y)
    report = search.report(X, y)
    assert "marks 30 subjects" in report.html
    assert report.finding == search.report(X, y, groups=X.Probe).finding


def test_a_comparison_does_the_same(tmp_path):
    X = replicates(tmp_path, "patient", int)
    y, tree = X.pop("y"), DecisionTreeRegressor()
    with pytest.warns(UserWarning, match="'patient' marks 30 subjects"):
        found = compare(X, y, models=tree, n_jobs=1)
    assert found.score[0] == compare(X, y, models=tree, groups=X.patient, n_jobs=1).score[0] < 0.5


@pytest.mark.parametrize(
    ("other", "chosen"), [(lambda row: row % 12, "patient"), (lambda row: row // 8, "donor")]
)
def test_a_wider_column_is_taken_only_if_it_keeps_subjects_whole(command, tmp_path, other, chosen):
    data = replicates(tmp_path, "patient", int)
    data.assign(donor=other(data.index)).to_csv(tmp_path / "data.csv", index=False)
    done = command("fit", "data.csv", "-t", "y", "--json", "--report", "r.html")
    assert json.loads(done.stdout)["group"] == chosen
    assert f"{chosen}' are held out together" in html.unescape((tmp_path / "r.html").read_text())


@pytest.mark.parametrize(
    "flags", [["fit", "--time", "c1"], ["fit", "--time", "c1", "--group", "patient"], ["pairs"]]
)
def test_its_number_is_never_computed_with(command, tmp_path, flags):
    replicates(tmp_path, "patient", int).iloc[:, :6].to_csv(tmp_path / "data.csv", index=False)
    command(flags[0], "data.csv", "-t", "y", *flags[1:], "--recipe", "r.json")
    assert "patient" not in (tmp_path / "r.json").read_text()


def test_a_sample_does_not_hide_them(command, tmp_path):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(9000, 2)), columns=["a", "y"])
    data.assign(patient=data.index // 3).to_csv(tmp_path / "data.csv", index=False)
    assert "'patient' marks" in score(command, "--sample", 500)[1]


def test_the_origin_of_augmented_rows_is_no_feature(command, tmp_path):
    replicates(tmp_path).iloc[:, :6].to_csv(tmp_path / "data.csv", index=False)
    command("augment", "data.csv", "-t", "y", "--origin", "-o", "more.csv")
    command("fit", "more.csv", "-t", "y", "--recipe", "r.json")
    assert "pv_" not in (tmp_path / "r.json").read_text()
