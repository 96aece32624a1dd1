"""Options have one spelling in Python and the command, and their errors one tone."""

import inspect
import json

import numpy as np
import pandas as pd
import pytest

import featsmith as fs

X = np.random.default_rng(0).normal(size=(30, 3))
STEPS = [
    fs.ArithmeticFeatures,
    fs.CorrelationFilter,
    fs.FeatureSearch,
    fs.GeneticSelector,
    fs.ProcrustesAugmenter,
    fs.QPSelector,
]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (
            fs.FeatureSearch(max_features=None),
            "max_features must be a whole number from 0, got None",
        ),
        (fs.FeatureSearch(model="forest"), "model must be 'linear' or 'tree', got 'forest'"),
        (fs.FeatureSearch(model=1), "model must be 'linear' or 'tree', got 1"),
        (fs.FeatureSearch(bounds="no"), "bounds must be True or False, got 'no'"),
        (fs.CorrelationFilter([0.5]), "threshold must be a number, got [0.5]"),
        (fs.ArithmeticFeatures(support_min="no"), "support_min must be True or False, got 'no'"),
    ],
)
def test_an_error_gives_the_option_its_rule_and_its_value(step, message):
    with pytest.raises(ValueError) as raised:
        step.fit(X, X[:, 0])
    assert str(raised.value) == message


@pytest.mark.parametrize("step", STEPS)
def test_every_option_is_named_when_it_is_wrong(step):
    unchecked = {"estimator", "verbose", "sample_size"}
    for name in inspect.signature(step).parameters.keys() - unchecked:
        with pytest.raises(ValueError, match=f"{name}|no column 'odd'") as raised:
            step(**{name: {"odd": 1.5}} if name != "class_weight" else {name: 3}).fit(X, X[:, 0])
        assert "expected" not in str(raised.value)


def test_a_columns_name_is_not_its_values():
    with pytest.raises(ValueError, match=r"pass X.pop\('id'\)"):
        fs.FeatureSearch().fit(X, X[:, 0], groups="id")


@pytest.mark.parametrize("spelling", ["log_loss", "log-loss"])
def test_flags_take_pythons_words(command, tmp_path, spelling):
    data = pd.DataFrame(X, columns=list("abc")).assign(y=X[:, 0] > 0, flag=X[:, 1] > 0)
    data.to_csv(tmp_path / "data.csv", index=False)
    done = command("search", "data.csv", "-t", "y", "--scoring", spelling, "--json")
    assert json.loads(done.stdout)["evidence"]["measure"] == "log_loss"
    assert "flag" not in done.stderr
