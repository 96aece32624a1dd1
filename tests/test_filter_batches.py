"""Fitting the filter in parts, from Python and by the command."""

import itertools
import json
import pickle
from functools import reduce

import numpy as np
import pandas as pd
import pytest

from featsmith import CorrelationFilter, Moments
from test_filter import related


def assert_same_drops(found, expected):
    assert {name: it[0] for name, it in found.items()} == {
        name: it[0] for name, it in expected.items()
    }
    np.testing.assert_allclose(
        [it[1] for it in found.values()], [it[1] for it in expected.values()]
    )


@pytest.mark.parametrize("missing", [0, 0.2, 0.7])
def test_merged_moments_match_pandas(missing):
    X = (related(600, 9, missing=missing) * 1024).round() / 1024
    X = X.sort_values("c0").assign(constant=0.1, step=np.repeat([1.0, 2.0], 300))
    X.iloc[:200, 1] = np.nan
    edges = [0, 0, 1, 3, 200, 300, 300, 600]
    parts = [Moments.of(X[a:b] + 1e9) for a, b in itertools.pairwise(edges)]
    moments = reduce(Moments.merge, pickle.loads(pickle.dumps(parts)))
    fitted = CorrelationFilter(0.6).fit_moments(moments)
    assert moments.rows == 600
    np.testing.assert_allclose(fitted.correlation_matrix()[1], X.corr(min_periods=10), atol=1e-13)
    assert_same_drops(fitted.dropped_, CorrelationFilter(0.6).fit(X).dropped_)
    assert list(fitted.feature_names_in_) == list(X)


@pytest.mark.parametrize("keep", ["least_redundant", "target", "most_complete", "most_variable"])
@pytest.mark.parametrize("kind", ["quantity", "labels", "few", "many"])
def test_partial_fit_equals_fit(keep, kind):
    X = related(300, 20, missing=0.1).sort_values("c0")
    y = X["c0"].fillna(0)
    y = {"quantity": y, "labels": y.round().astype(str), "few": y.round(), "many": (5 * y).round()}[
        kind
    ]
    fitted = CorrelationFilter(0.6, keep=keep).fit(X[:20], y[:20])
    for first in range(20, 300, 20):
        fitted = pickle.loads(pickle.dumps(fitted.partial_fit(X[first:][:20], y[first:][:20])))
    at_once = CorrelationFilter(0.6, lambda X: X.corr(), keep=keep).fit(X, y)
    assert_same_drops(fitted.dropped_, at_once.dropped_)


def test_batches_must_agree():
    X = related(30, 3)
    fitted = CorrelationFilter().partial_fit(X)
    with pytest.raises(ValueError, match="'c1' holds numbers in one and not in another"):
        fitted.partial_fit(X.assign(c1="text"))
    with pytest.raises(ValueError, match="'c0' where another has 'c2'"):
        Moments.of(X).merge(Moments.of(X.iloc[:, ::-1]))
    assert not hasattr(CorrelationFilter(method="spearman"), "partial_fit")


@pytest.mark.parametrize(
    ("rows", "width", "options"),
    [
        (20_000, 8, {"threshold": 0.5}),
        (200, 12, {"threshold": 0.5, "keep": "target", "protect": "c3"}),
        (200, 12, {"threshold": 0.5, "method": "kendall", "strategy": "cluster", "keep": "target"}),
        (40, 1100, {"keep": "target"}),
    ],
)
def test_the_command_agrees_with_python(command, tmp_path, rows, width, options):
    X = related(rows, width, missing=0.02).round(3).assign(note="text")
    X.assign(y=X["c1"].fillna(0)).to_csv(tmp_path / "in.csv", index=False)
    flags = [f"--{name}={value}" for name, value in options.items()]
    done = command("filter", "in.csv", "--target", "y", "--json", "-o", "out.csv", *flags)
    fitted = CorrelationFilter(**options).fit(X, X["c1"].fillna(0))
    dropped = {it["column"]: (it["partner"], it["r"]) for it in json.loads(done.stdout)["dropped"]}
    assert_same_drops(dropped, fitted.dropped_)
    assert set(pd.read_csv(tmp_path / "out.csv")) == {*fitted.get_feature_names_out(), "y"}


def test_the_command_explains_itself(command, tmp_path):
    (tmp_path / "in.csv").write_text("a,b,c\n1.5,3,7\n4,8,1\n2,4,2\n9,18,6\n")
    lines = command("filter", "in.csv", "--no-target").stdout.splitlines()
    assert lines[0] == "Dropped 1 of 3 columns for |r| > 0.9."
    assert lines[-1].split() == ["b", "a", "1.0000"]
    assert "Kept all 2 columns" in command("filter", "in.csv", "--target", "b").stdout
    for flags, message in [
        ([], "--no-target"),
        (["--no-target", "--keep", "target"], "needs --target"),
        (["--no-target", "--threshold", "90"], "from 0 to 1"),
    ]:
        failed = command("filter", "in.csv", *flags, status=None)
        assert failed.returncode != 0
        assert message in failed.stderr


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_the_command_drops_duplicate_dummies(command, tmp_path, method):
    X = pd.get_dummies(pd.DataFrame({"sex": [*"mffmf"] * 4, "site": [*"abcd"] * 5}))
    X.to_csv(tmp_path / "in.csv", index=False)
    done = command("filter", "in.csv", "--no-target", "--method", method, "--json")
    assert json.loads(done.stdout)["dropped"] == [{"column": "sex_m", "partner": "sex_f", "r": -1}]
