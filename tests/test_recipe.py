"""Writing, editing, saving and applying recipes."""

import pickle
import subprocess
import sys

import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pytest

from featsmith import ArithmeticFeatures, Recipe

ODD = ["net-pay", "Hb (g/L)", "850", "größe", "a / b"]


def test_a_saved_recipe_gives_one_row_its_values_in_a_new_process(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 5)), columns=ODD)
    step = ArithmeticFeatures(scale_data=True).fit(frame)
    step.recipe_.save(tmp_path / "r.json")
    assert (
        Recipe.load(tmp_path / "r.json") == step.recipe_ == pickle.loads(pickle.dumps(step)).recipe_
    )
    program = (
        "import numpy, featsmith; recipe = featsmith.Recipe.load('r.json'); "
        f"print(recipe.transform(numpy.array([{frame.iloc[1234].tolist()}]))[0].tolist())"
    )
    output = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert output.strip() == str(step.transform(frame).iloc[1234].tolist())


def test_columns_match_by_name_and_outputs_keep_their_order(make_frame):
    recipe = Recipe.from_formulas(
        {"ratio": "a / b", "who": "name", "a": "a", "held": "bound(b; 0; 1)"}
    )
    frame = make_frame({"extra": [0, 0], "b": [4, None], "name": ["x", "y"], "a": [1, 2]})
    result = nw.from_native(recipe.transform(frame))
    assert result.columns == recipe.names
    assert result.rows()[0] == (0.25, "x", 1, 1)
    assert result.null_count().rows() == [(1, 0, 0, 1)]
    with pytest.raises(ValueError, match="no column 'name'; did you mean 'Name'"):
        recipe.transform(make_frame({"a": [1], "b": [1], "Name": ["x"]}))
    with pytest.raises(ValueError, match="column 'b' must hold numbers"):
        recipe.transform(make_frame({"a": [1], "b": ["1"], "name": ["x"]}))


def test_arrays_match_by_position():
    recipe = Recipe.from_formulas(["c / a"], columns=["a", "b", "c"])
    assert recipe.inputs == ["a", "c"]
    assert recipe.transform([[4, 0, 1]]).tolist() == recipe.transform([[4, 1]]).tolist() == [[0.25]]
    with pytest.raises(ValueError, match=r"takes 3 columns \(or the 2 that it uses\)"):
        recipe.transform([[1]])


def test_a_recipe_from_an_array_takes_a_frames_names():
    recipe = ArithmeticFeatures().fit([[1, 2], [3, 5], [8, 4]]).recipe_
    assert recipe.transform(pd.DataFrame({"p": [1], "q": [4]}))["p / q"].item() == 0.25
    assert recipe.transform(pd.DataFrame({"x1": [4], "x0": [1]}))["x0 / x1"].item() == 0.25


def test_drop_and_rename():
    recipe = ArithmeticFeatures().fit(pd.DataFrame({"a": [1, 2, 3], "b": [4, 5, 7]})).recipe_
    edited = recipe.drop(["a", "a + b", "a * b"]).rename({"a / b": "ratio", "b": "B"})
    assert (edited.names, len(recipe)) == (["B", "a - b", "ratio"], 6)
    assert edited.formulas == ["b", "fill(a - b; 0)", "fill(a / b; 0)"]
    assert edited.drop(["a - b", "ratio"]).inputs == ["b"]
    assert [step["kind"] for step in edited.steps] == ["pairs", "edit"]
    with pytest.raises(ValueError, match="two columns are named 'b'"):
        recipe.rename({"a": "b"})
    with pytest.raises(ValueError, match="did you mean 'ratio'"):
        edited.drop("ration")


def test_composition_does_not_simplify():
    fused = Recipe.from_formulas({"s": "a + b", "b": "b"}).then(Recipe.from_formulas("s - b"))
    assert fused.names == ["a + b - b"]
    assert np.isnan(fused.transform([[1, np.nan]])).all()


def test_bad_files_get_clear_errors(tmp_path):
    path, recipe = tmp_path / "r.json", Recipe.from_formulas("a / b")
    for content, message in [
        (recipe.to_json().replace('"version": 1', '"version": 99').encode(), "upgrade featsmith"),
        (recipe.to_json()[:90].encode(), "damaged"),
        (b"\xff\xfe", "cannot read the recipe"),
    ]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=message):
            Recipe.load(path)
    with pytest.raises(FileNotFoundError, match="nowhere"):
        recipe.save(tmp_path / "nowhere" / "r.json")


def test_a_failed_save_leaves_the_old_file(tmp_path):
    (tmp_path / "r.json").write_text("old")
    program = (
        "import resource, featsmith; recipe = featsmith.Recipe.from_formulas('a / b'); "
        "resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20)); recipe.save('r.json')"
    )
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert b"cannot write r.json" in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_large_outputs_keep_their_values_while_memory_is_reused():
    recipe = Recipe.from_formulas(["a / b", "a - b"])
    rng = np.random.default_rng(0)
    tables = [rng.uniform(1, 2, (rows, 2)) for rows in (200_000, 190_000, 200_000)]
    kept = []
    for X in tables:
        recipe.transform(X + 1)
        frame = pl.DataFrame(X, ["a", "b"], orient="row")
        kept.append((recipe.transform(X)[:, 0], recipe.transform(frame)["a - b"]))
    for X, (ratio, difference) in zip(tables, kept, strict=True):
        np.testing.assert_array_equal(ratio, X[:, 0] / X[:, 1])
        np.testing.assert_array_equal(difference, X[:, 0] - X[:, 1])


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("order", "CF")
def test_missing_and_undefined_cells_are_told_apart_in_every_block(dtype, order):
    rng = np.random.default_rng(0)
    X = rng.choice([0, 1, 2, 3, np.nan], (20_011, 3), p=[0.1, 0.3, 0.3, 0.2, 0.1])
    X[5000:15_000] = 2
    X = X.astype(dtype, order=order)
    formulas = ["fill(a / b; 7)", "fill(fill(a / b; 7) * log(c); -1)", "fill(b / c; 9)"]
    recipe, (a, b, c) = Recipe.from_formulas(formulas, list("abc")), X.T.astype(float)

    def filled(values, fill, *sources):
        return np.where(np.isnan(sum(sources)), np.nan, np.where(np.isfinite(values), values, fill))

    with np.errstate(all="ignore"):
        first = filled(a / b, 7, a, b)
        expected = np.c_[first, filled(first * np.log(c), -1, a, b, c), filled(b / c, 9, b, c)]
    np.testing.assert_allclose(recipe.transform(X), expected, rtol=1e-6)
    frame = recipe.transform(pl.DataFrame(X, list("abc"), orient="row").fill_nan(None))
    assert frame.null_count().row(0) == tuple(np.isnan(expected).sum(axis=0))
    np.testing.assert_allclose(frame.to_numpy(), expected, rtol=1e-6)
