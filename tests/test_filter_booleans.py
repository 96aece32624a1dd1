"""Boolean columns count as 0 and 1."""

import numpy as np
import pandas as pd
import pytest

from featsmith import CorrelationFilter


def dummies():
    X = pd.get_dummies(pd.DataFrame({"sex": [*"mffmf"] * 4, "site": [*"abcd"] * 5}))
    return X.assign(age=np.arange(20.0), note="text")


@pytest.mark.parametrize("method", ["pearson", "kendall", lambda X: np.corrcoef(X, rowvar=False)])
def test_duplicate_dummies_go(method):
    X = dummies()
    fitted = CorrelationFilter(method=method).fit(X)
    assert fitted.dropped_ == {"sex_m": ("sex_f", -1)}
    pd.testing.assert_frame_equal(fitted.transform(X), X.drop(columns="sex_m"))


@pytest.mark.parametrize("library", ["polars", "pyarrow"])
def test_other_frames(library):
    module = pytest.importorskip(library)
    make = module.from_pandas if library == "polars" else module.Table.from_pandas
    assert CorrelationFilter().fit(make(dummies())).dropped_.keys() == {"sex_m"}


def test_arrays_of_objects():
    assert CorrelationFilter().fit(dummies().to_numpy()).dropped_.keys() == {"x1"}


@pytest.mark.parametrize("dtype", ["boolean", object])
def test_a_batch_may_lack_every_value(dtype):
    X = dummies().astype({"sex_m": dtype})
    X.loc[:4, "sex_m"] = None
    assert CorrelationFilter().partial_fit(X[:5]).partial_fit(X[5:]).dropped_.keys() == {"sex_m"}


@pytest.mark.parametrize(
    ("step", "left"),
    [("filter", ["sex_f", "site_a", "site_b", "site_c", "site_d"]), ("select", ["site_a"])],
)
def test_dropped_booleans_leave_the_commands_output(command, tmp_path, step, left):
    X = pd.concat([dummies().drop(columns="age")] * 5)
    X.assign(y=3 * X["site_a"] + np.sin(np.arange(100)) / 10).to_csv(
        tmp_path / "in.csv", index=False
    )
    command(step, "in.csv", "--target", "y", "-o", "out.csv", "--recipe", "recipe.json")
    command("apply", "recipe.json", "in.csv", "-o", "again.csv")
    for name in ("out.csv", "again.csv"):
        assert list(pd.read_csv(tmp_path / name)) == [*left, "note", "y"]
