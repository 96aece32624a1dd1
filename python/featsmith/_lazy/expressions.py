"""The lowered expressions in the words of Polars and of NumPy.

What goes to Dask's workers is built from closures, which travel by value, so that the workers
need only NumPy and pandas.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

Words = Mapping[str, Callable[..., Any]]

OPERATORS: Words = {
    "negate": operator.neg,
    "abs": abs,
    "plus": operator.add,
    "minus": operator.sub,
    "times": operator.mul,
    "div": operator.truediv,
    "less": operator.lt,
    "at_most": operator.le,
    "equal": operator.eq,
    "and": operator.and_,
    "or": operator.or_,
}


def _translator() -> Callable[[dict[str, Any], Words], Any]:
    def translate(expression: dict[str, Any], words: Words) -> Any:
        if expression["kind"] != "call":
            return words[expression["kind"]](expression.get("value"))
        function, operands = expression["value"]
        return words[function](*(translate(operand, words) for operand in operands))

    return translate


def for_polars(positions: Sequence[int]) -> Callable[[dict[str, Any]], Any]:
    """Turns an expression into one of Polars."""
    import polars as pl

    def case(*operands: Any) -> Any:
        chain: Any = pl
        for condition, value in zip(operands[:-1:2], operands[1::2], strict=True):
            chain = chain.when(condition).then(value)
        return chain.otherwise(operands[-1])

    def label(question: list[Any]) -> Any:
        column, wanted = pl.nth(positions[question[0]]), question[1].get("value")
        if wanted is None:
            return column.is_null()
        return column.cast(pl.String if isinstance(wanted, str) else pl.Boolean) == wanted

    words: Words = {
        **OPERATORS,
        "input": lambda j: pl.nth(positions[j]),
        "numbers": lambda j: pl.nth(positions[j]).cast(pl.Float64),
        "label": label,
        "value": lambda number: pl.col(f"v{number}"),
        "number": lambda value: pl.lit(value, pl.Float64),
        "null": lambda _: pl.lit(None, pl.Float64),
        # Polars multiplies by the reciprocal of a constant, which rounds otherwise.
        "div": lambda a, b: a / (b if b.meta.root_names() else a * 0.0 + b),
        "sqrt": pl.Expr.sqrt,
        "log": pl.Expr.log,
        "exp": pl.Expr.exp,
        "present": pl.Expr.is_not_null,
        "non_zero": lambda a: pl.when(a != 0).then(a),
        "coalesce": pl.coalesce,
        "case": case,
    }
    translate = _translator()
    return lambda expression: translate(expression, words)


def for_partitions(
    program: dict[str, Any], places: dict[int, int], names: list[str], narrowed: set[int]
) -> Callable[[Any], Any]:
    """The function that transforms one pandas frame. NaN stands for null."""
    import pandas as pd

    translate = _translator()
    functions: Words = {
        **OPERATORS,
        "number": np.float64,
        "null": lambda _: np.float64("nan"),
        "sqrt": np.sqrt,
        "log": np.log,
        "exp": np.exp,
        "present": lambda a: ~np.isnan(a),
        "non_zero": lambda a: np.where(a == 0, np.nan, a),
        "coalesce": lambda a, b: np.where(np.isnan(a), b, a),
        "case": lambda *operands: np.select(operands[:-1:2], operands[1::2], operands[-1]),
    }

    def apply(partition: Any) -> Any:
        def column(j: int) -> Any:
            return partition.iloc[:, places[j]]

        def label(question: list[Any]) -> Any:
            values, wanted = column(question[0]), question[1].get("value")
            if isinstance(wanted, bool):
                # Dask turns booleans into text when some are missing.
                return values.isin([wanted, str(wanted)]).to_numpy(dtype=bool)
            if wanted is not None and pd.api.types.is_numeric_dtype(values.dtype):
                wanted = pd.to_numeric(wanted, errors="coerce")
                return (values == wanted).to_numpy(dtype=bool, na_value=False)
            holds = values.isna() if wanted is None else values.isin([wanted])
            return holds.to_numpy(dtype=bool)

        values: dict[int, Any] = {}
        words: Words = {
            **functions,
            "input": lambda j: column(j).array,
            "numbers": lambda j: column(j).to_numpy(dtype=np.float64, na_value=np.nan),
            "label": label,
            "value": lambda number: values[number],
        }
        with np.errstate(all="ignore"):
            for stage in program["stages"]:
                values = {number: translate(value, words) for number, value in stage}
            outputs = [translate(output, words) for output in program["outputs"]]
        outputs = [it if np.ndim(it) else np.full(len(partition), it) for it in outputs]
        outputs = [it.astype(np.float32) if j in narrowed else it for j, it in enumerate(outputs)]
        return pd.DataFrame(dict(zip(names, outputs, strict=True)), index=partition.index)

    return apply
