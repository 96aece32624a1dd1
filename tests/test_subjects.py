"""Several rows of one sample or patient stay in one fold, although nobody said so."""

import json

import numpy as np
import pandas as pd
import pytest

from featsmith import FeatureSearch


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
    ("name", "label"), [("Probe", "M{}".format), ("patient", int), ("id", int)]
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
