"""What the base classes give every estimator."""

from featsmith import ArithmeticFeatures


def test_sklearn_checks(sklearn_checks):
    sklearn_checks(ArithmeticFeatures())


def test_frames(make_frame):
    X = make_frame({"a": [1, 2, None, 5], "t": ["x", None, "y", "x"], "b": [1.0, 0.0, 3.0, 4.0]})
    from featsmith._frames import as_frame
    from featsmith._supervision import supervision

    frame = as_frame(X)
    assert len(frame.table()[3]) > 1
    assert supervision(frame, list("abab"), groups=[3, 1, 1, 2]).task == "classification"
    assert ArithmeticFeatures().fit_transform(X).shape == (4, 7)
