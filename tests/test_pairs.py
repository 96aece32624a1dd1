"""ArithmeticFeatures, against NumPy."""

import itertools
import pickle

import narwhals as nw
import numpy as np
import pandas as pd
import pytest

from featsmith import ArithmeticFeatures

X = np.random.default_rng(0).normal(size=(30, 4))
EVERYTHING = {"support_min": True, "support_max": True, "support_reverse_div": True}


def every_operation(operands):
    pairs = itertools.combinations(operands.T, 2)
    results = [
        (a + b, a * b, a - b, a / b, b / a, np.minimum(a, b), np.maximum(a, b)) for a, b in pairs
    ]
    return np.vstack(results).T


def test_sklearn_checks(sklearn_checks):
    sklearn_checks(ArithmeticFeatures())


@pytest.mark.parametrize("rows", [3, 513, 20_000, 300_001])
@pytest.mark.parametrize("order", "CF")
def test_values_and_order(rows, order):
    data = np.asarray(np.random.default_rng(0).normal(size=(rows, 4)), order=order)
    result = ArithmeticFeatures(**EVERYTHING).fit_transform(data)
    np.testing.assert_array_equal(result, np.hstack([data, every_operation(data)]))


@pytest.mark.parametrize("columns", [None, list("abcd"), [850, 852, 3, 1], ["a", 1, 2.5, "a / b"]])
@pytest.mark.parametrize("as_frame", [False, True])
def test_the_classic_snippet(columns, as_frame):
    data = pd.DataFrame(X, columns=columns, index=range(100, 130)) if as_frame else X
    arith = ArithmeticFeatures()
    extended_X = pd.DataFrame(arith.fit_transform(data), columns=arith.get_feature_names())
    np.testing.assert_array_equal(extended_X, ArithmeticFeatures().fit_transform(X))
    assert extended_X.index[0] == (100 if as_frame else 0)


def test_frames_keep_their_kind_and_their_columns(make_frame):
    columns = {"a": [1, 2, None, 5], "t": ["x", None, "y", "x"], "flag": [0, 1, 1, 0]}
    frame = make_frame(columns | {"net-pay": [0.0, 4.0, 3.0, 2.5]})
    step = ArithmeticFeatures(support_min=True, fill_value=-1)
    result = step.fit_transform(frame)
    assert type(result) is type(frame)
    result, frame = nw.from_native(result), nw.from_native(frame)
    assert result[:, :4].to_native().equals(frame.to_native())
    assert result.columns[4:] == [*(f"a {it} `net-pay`" for it in "+*-/"), "min(a; `net-pay`)"]
    assert result["a / `net-pay`"].drop_nulls().to_list() == [-1, 0.5, 2]
    assert result["min(a; `net-pay`)"].is_null().to_list() == [False, False, True, False]
    assert step.get_feature_sources()[3:5] == [(("net-pay",), None), (("a", "net-pay"), "plus")]
    every = ArithmeticFeatures(determine_numeric_features=False).fit(frame.to_native())
    assert len(every.get_feature_names()) == 4 + 3 * 4


def test_nullable_and_categorical_columns():
    frame = pd.DataFrame(
        {"a": pd.array([1, None, 3, 4], "Int8"), "b": pd.array([1, 2, 3, 4], "Float32")}
    )
    frame = frame.assign(c=pd.Categorical([1, 2, 3, 4]), d=pd.array([True, None, False, True]))
    result = ArithmeticFeatures().fit_transform(frame)
    pd.testing.assert_frame_equal(result.iloc[:, :4], frame)
    np.testing.assert_array_equal(result.iloc[:, 4:]["a * b"], [1, np.nan, 9, 16])
    assert result.shape[1] == 8


def test_scaling_changes_only_the_operands():
    step = ArithmeticFeatures(scale_data=True, **EVERYTHING).fit(X)
    new = X * 3
    wanted = np.hstack([new, every_operation((new - X.min(0)) / np.ptp(X, axis=0))])
    np.testing.assert_allclose(step.transform(new), wanted, rtol=1e-12)
    assert step.get_feature_names()[5] == "scaled(x0) * scaled(x1)"
    assert step.get_feature_sources()[8] == (("x1", "x0"), "div")


def test_arithmetic_is_in_double_precision_and_finite():
    step = ArithmeticFeatures(determine_numeric_features=False)
    assert step.fit_transform(np.array([[100, 100]], np.int8))[0, 2] == 200
    assert step.fit_transform([[0.0002, 0.0001]])[0, 5] == 2
    single = step.fit_transform(np.array([[1e30, 1e30]], np.float32))
    assert (single.dtype, single[0, 3]) == (np.float32, 0)
    with pytest.raises(ValueError, match="'x1' holds infinity at row index 1"):
        step.transform([[1, 2], [3, np.inf]])


def test_constant_and_empty_columns_pass_through():
    data = np.c_[X[:, :2], np.ones(30), np.full(30, np.nan)]
    assert ArithmeticFeatures(scale_data=True).fit_transform(data).shape == (30, 8)
    assert ArithmeticFeatures().fit_transform(X[:, :1]).shape == (30, 1)
    assert ArithmeticFeatures().fit(X).transform(X[:0]).shape == (0, 28)


def test_it_applies_to_its_own_output(make_frame):
    first, second = ArithmeticFeatures(), ArithmeticFeatures()
    frame = make_frame({"a": X[:, 0], "b": X[:, 1]})
    twice = nw.from_native(second.fit_transform(first.fit_transform(frame)))
    assert len(set(twice.columns)) == 6 + 15 * 4
    np.testing.assert_array_equal(twice["`a + b` * `a - b`"], twice["a + b"] * twice["a - b"])
    fused = nw.from_native(first.recipe_.then(second.recipe_).transform(frame))
    np.testing.assert_array_equal(fused["(a + b) * (a - b)"], twice["`a + b` * `a - b`"])


def test_too_many_pairs_are_refused_with_their_size():
    with pytest.raises(MemoryError, match="49,995,000 columns"):
        ArithmeticFeatures().fit(np.tile(X, 1250))
    step = ArithmeticFeatures().fit(np.tile(X, 500))
    with pytest.raises(MemoryError, match="transform fewer rows"):
        step.transform(np.zeros((20_000, 2000)))
    assert len(pickle.dumps(step)) < 200_000
