"""`featsmith select`."""

import json

import numpy as np
import pandas as pd
import pytest

from featsmith import GeneticSelector


@pytest.fixture
def frame(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, 6)), columns=list("abcdef"))
    frame["town"] = rng.choice(["Ayr", "Ely"], 200)
    frame["y"] = frame["b"] - frame["e"] + 0.3 * rng.normal(size=200)
    frame.to_csv(tmp_path / "data.csv", index=False)
    return frame


def select(command, *arguments, data="data.csv"):
    return json.loads(command("select", data, "--target", "y", "--json", *arguments).stdout)


@pytest.mark.parametrize("method", ["genetic", "qp"])
def test_selects_saves_and_reports(command, frame, tmp_path, method):
    arguments = "--method", method, "-o", "out.csv", "--recipe", "r.json", "--resamples", 4
    text = command("select", "data.csv", "--target", "y", *arguments).stdout
    for words in (
        "Chose 2 of 6 columns for regression",
        "ridge regression, R²",
        "VIF",
        "BIC",
        "100%",
    ):
        assert words in text
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out.csv"), frame[["b", "e", "town", "y"]])
    command("apply", "r.json", "data.csv", "-o", "again.csv")
    assert (tmp_path / "again.csv").read_text() == (tmp_path / "out.csv").read_text()


def test_agrees_with_python(command, frame):
    result = select(command, "-k", 4, "--protect", "a", "--together", "c,d", "--no-validation")
    selector = GeneticSelector(4, protect="a", together=[["c", "d"]], random_state=0)
    selector.fit(frame.drop(columns="y"), frame["y"])
    assert result["selected"] == ["a", "b", "e", "f"]
    assert result["optimised_score"] == pytest.approx(selector.score_)
    assert result["held_out"] is None


def test_the_held_out_score_is_not_the_optimised_one(command, tmp_path):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 200))).add_prefix("c")
    noise.rename(columns={"c0": "y"}).to_csv(tmp_path / "noise.csv", index=False)
    result = select(command, "-k", 5, data="noise.csv")
    assert result["held_out"]["selected"] < 0 < 0.3 < result["optimised_score"]
    assert not result["helps"]
    assert "Nothing helps" in command("select", "noise.csv", "--target", "y").stdout


def test_follows_an_earlier_step(command, frame, tmp_path):
    frame.assign(y=frame["a"] * frame["c"]).to_csv(tmp_path / "data.csv", index=False)
    command("pairs", "data.csv", "--target", "y", "--recipe", "pairs.json")
    result = select(command, "--after", "pairs.json")
    assert result["selected"] == ["a * c"]
    assert result["held_out"]["selected"] > 0.99


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--alpha", 0.5], "need --method qp"),
        (["--method", "qp", "--no-polish"], "need --method genetic"),
        (["--protect", "towm"], "did you mean 'town'"),
        (["--together", "a,town"], "'town' must hold numbers"),
        (["--resamples", 1], "--resamples must be at least 2, got 1"),
        (["--sample", 5], "--sample must be at least 10, got 5"),
        (["--scoring", "macro_f1"], "--scoring must be r2 or rmse for regression, got macro_f1"),
        (["-k", 0], "--n-features must be at least 1"),
    ],
)
def test_bad_options_are_named(command, frame, arguments, words):
    assert words in command("select", "data.csv", "--target", "y", *arguments, status=1).stderr


@pytest.mark.parametrize("step", ["search", "select"])
def test_a_time_limit_must_be_positive(command, frame, step):
    assert "'-3'" in command(step, "data.csv", "-t", "y", "--time-limit=-3", status=2).stderr
