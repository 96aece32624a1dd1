"""`featsmith augment`."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from featsmith import ProcrustesAugmenter
from pcv_oracle import spectra

FEATURES = list("abcde")


@pytest.fixture
def table(tmp_path):
    X, Y = spectra(30, 5, responses=2)
    table = pd.DataFrame(X, columns=FEATURES).assign(y=Y[:, 0], z=Y[:, 1], dummy=[0, 1] * 15)
    table = table.assign(batch=np.arange(30) // 2, kind=["oak", "ash", "elm"] * 10)
    table.to_csv(tmp_path / "in.csv", index=False)
    return table


@pytest.mark.parametrize(
    ("arguments", "target", "options"),
    [
        ("--target y", "y", {}),
        ("--target kind", "kind", {}),
        ("--target kind --method pca --cv 3", "kind", {"method": "pca", "cv": 3}),
        ("--target y --also-target z --seed 5", ["y", "z"], {"random_state": 5}),
        ("--no-target --group batch", None, {}),
        ("--target y --segment batch", "y", {"cv": np.arange(30) // 2}),
        ("--target y --cv loo --no-center", "y", {"cv": "loo", "center": False}),
        (
            "--target y --cv venetian:4 --components 3 --residual paper --scope local --no-scale",
            "y",
            {"cv": ("venetian", 4), "n_components": 3, "residual": "paper"}
            | {"scope": "local", "scale": False},
        ),
    ],
)
def test_the_command_gives_what_python_gives(command, tmp_path, table, arguments, target, options):
    excluded = [f"--exclude={name}" for name in ("y", "z", "batch") if name != target]
    command("augment", "in.csv", "-o", "out.csv", "--sets", 2, *arguments.split(), *excluded)
    written = pd.read_csv(tmp_path / "out.csv")
    augmenter = ProcrustesAugmenter(n_sets=2, **{"random_state": 0} | options)
    groups = table["batch"] if "--group" in arguments else None
    expected, _ = augmenter.fit_resample(table[FEATURES], target and table[target], groups)
    assert_allclose(written[FEATURES], expected, atol=1e-9)
    carried = pd.concat([table.drop(columns=FEATURES)] * 3, ignore_index=True)
    pd.testing.assert_frame_equal(written.drop(columns=FEATURES), carried)


def test_origin_and_json(command, tmp_path, table):
    done = command("augment", "in.csv", "-t", "y", "-o", "out.csv", "--origin", "--json")
    written, summary = pd.read_csv(tmp_path / "out.csv"), json.loads(done.stdout)
    assert list(written) == [*table, "pv_source", "pv_set"]
    assert_array_equal(written["pv_source"], np.tile(np.arange(30), 11))
    assert_array_equal(written["pv_set"], np.repeat(np.arange(11), 30))
    assert (summary["method"], summary["task"]) == ("pls", "regression")
    assert summary["carried"] == ["dummy", "kind"]
    assert np.shape(summary["d"]) == (4, summary["components"])
    again = command("augment", "out.csv", "-t", "y", "-o", "more.csv", "--origin", status=1)
    assert "pv_source" in again.stderr


def test_reductions_are_reported(command, table):
    done = command("augment", "in.csv", "-t", "y", "-o", "out.csv", "--components", 50, "--cv", 99)
    assert "30 segments are used instead of 99" in done.stderr
    assert "7 components are used instead of 50" in done.stderr
    assert "330 rows in all" in done.stdout


@pytest.mark.parametrize("column", ["c", "y"])
def test_missing_values_are_refused_with_their_place(command, tmp_path, table, column):
    table.loc[4, column] = np.nan
    table.to_csv(tmp_path / "in.csv", index=False)
    message = command("augment", "in.csv", "-t", "y", "-o", "out.csv", status=1).stderr
    assert f"in.csv, line 6, column '{column}'" in message
    assert "is missing" in message
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("group", ["DAY", "id"])
def test_dates_and_identifiers_serve_as_groups_in_any_letter_case(command, tmp_path, table, group):
    table["day"] = [f"2024-01-0{row % 3 + 1}" for row in range(len(table))]
    table["id"] = [f"{row:03}" for row in range(len(table))]
    table.to_csv(tmp_path / "in.csv", index=False)
    done = command("augment", "in.csv", "-t", "y", "--group", group, "--cv", "loo", "-o", "out.csv")
    assert f"{table[group.lower()].nunique()} segments" in done.stdout


def test_the_target_must_be_named_and_the_input_is_safe(command, table):
    assert "--no-target" in command("augment", "in.csv", "-o", "out.csv", status=1).stderr
    assert "same file" in command("augment", "in.csv", "-t", "y", "-o", "in.csv", status=1).stderr
