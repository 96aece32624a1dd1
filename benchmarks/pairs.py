"""All pairs of columns, beside NumPy writing into a preallocated array and beside Polars."""

import itertools
import operator

import numpy as np
import pandas as pd
import polars as pl

from featsmith import ArithmeticFeatures
from timing import extra_megabytes, median_seconds, row


def with_numpy(X):
    """The fastest plain NumPy: contiguous columns, and no temporaries. It fills nothing."""
    columns = np.asfortranarray(X).T
    width = len(columns)
    out = np.empty((width + 2 * width * (width - 1), len(X)), X.dtype)
    out[:width] = columns
    at = width
    for i in range(width - 1):
        end = at + 4 * (width - 1 - i)
        for k, function in enumerate((np.add, np.multiply, np.subtract, np.divide)):
            function(columns[i], columns[i + 1 :], out=out[at + k : end : 4])
        at = end
    return out.T


def with_pandas(frame):
    pairs = itertools.combinations(frame.columns.tolist(), 2)
    names = [*frame.columns, *(f"{a} {sign} {b}" for a, b in pairs for sign in "+*-/")]
    return pd.DataFrame(with_numpy(frame.to_numpy()), frame.index, names, copy=False)


def with_polars(frame):
    operations = operator.add, operator.mul, operator.sub, operator.truediv
    return frame.with_columns(
        operation(pl.col(a), pl.col(b)).alias(f"{a} {operation.__name__} {b}")
        for a, b in itertools.combinations(frame.columns, 2)
        for operation in operations
    )


def compare(rows, width):
    X = np.random.default_rng(0).uniform(1, 2, (rows, width))
    np.testing.assert_array_equal(ArithmeticFeatures().fit_transform(X[:9]), with_numpy(X[:9]))
    frames = pd.DataFrame(X).add_prefix("c"), pl.DataFrame(np.asfortranarray(X), orient="row")

    def ours(data):
        return median_seconds(lambda: ArithmeticFeatures().fit_transform(data), budget=0.4)

    numpy = median_seconds(lambda: with_numpy(X), budget=0.4)
    polars = median_seconds(lambda: with_polars(frames[1]), budget=0.4)
    array, size = ours(X), f"{rows:,} × {width}"
    row(f"{size}, array", array, "NumPy", numpy)
    row(f"{size}, array", array, "Polars", polars)
    row(f"{size}, pandas", ours(frames[0]), "NumPy", numpy)
    row(f"{size}, Polars", ours(frames[1]), "Polars", polars)


if __name__ == "__main__":
    for shape in (20_000, 50), (1_000_000, 6), (500, 30):
        compare(*shape)
    setup = (
        "import numpy; from featsmith import ArithmeticFeatures; X = numpy.random.rand(20_000, 50)"
    )
    peak = extra_megabytes(setup, "out = ArithmeticFeatures().fit_transform(X)")
    print(f"20,000 × 50: peak memory rises by {peak:.0f} MB; the output is 792 MB, the input 8 MB")
