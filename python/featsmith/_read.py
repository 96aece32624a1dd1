"""The command's file reader, for Python."""

import os
import sys
from collections.abc import Iterable
from importlib.util import find_spec
from typing import Any, Literal

from . import _core
from ._job import job, settings


def read_table(
    path: str | os.PathLike[str],
    *,
    backend: Literal["pandas", "polars", "pyarrow"] | None = None,
    delimiter: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header_line: int | None = None,
    no_header: bool = False,
    skip_line: int | Iterable[int] = (),
    pad_rows: bool = False,
    missing: str | float | Iterable[str | float] = (),
    text: str | Iterable[str] = (),
    numeric: str | Iterable[str] = (),
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Any:
    """Read a CSV, TSV (also gzipped), Parquet or Excel file into a data frame, as the command does.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "mixes.csv")
    ...     _ = path.write_text("Trial mixes\\n\\nbatch;water\\n007;162,5\\n008;1.228,5\\n")
    ...     read_table(path, backend="pandas").to_dict("list")
    {'batch': ['007', '008'], 'water': [162.5, 1228.5]}

    Dates and identifiers come as text, so that no formula uses them, and an unnamed column that
    only counts the rows is left out. The options are for files that do not speak for themselves:
    the `ValueError` for such a file gives the place and the option that settles it.

    Parameters
    ----------
    path : str or path
        The file. Its format is known from its content.
    backend : {"pandas", "polars", "pyarrow"}, optional
        The kind of frame; by default the first of these that is installed.
    delimiter, decimal, encoding : str, optional
        The character between cells, the decimal mark and the name of the text encoding.
    sheet : str, optional
        The sheet of a workbook; by default the first that holds a table.
    header_line : int, optional
        The line that holds the column names, counted from 1.
    no_header : bool
        There are no column names; call the columns x0, x1, and so on.
    skip_line : int or list of int
        Lines to leave out, counted from 1.
    pad_rows : bool
        Complete short rows with missing values.
    missing : str, number or list of them
        More cells that mean a missing value.
    text : str or list of str
        Columns to read as text, in which words such as NA are labels.
    numeric : str or list of str
        Columns to read as quantities, even if they look like identifiers.
    n_jobs : int, optional
        The number of threads; by default all cores.
    verbose : bool
        Show progress, and say how the file was read, on standard error.
    """
    chosen = _chosen(backend)
    options = settings(
        delimiter=delimiter,
        decimal=decimal,
        encoding=encoding,
        sheet=sheet,
        header_line=header_line,
        no_header=no_header,
        skip_line=_listed(skip_line),
        pad_rows=pad_rows,
        missing=[str(cell) for cell in _listed(missing)],
        text=_listed(text),
        numeric=_listed(numeric),
    )
    columns, summary = _core.read_table(path, options, chosen == "polars", job(n_jobs, verbose))
    if verbose:
        print(summary, file=sys.stderr)
    return _BACKENDS[chosen](columns)


def _listed(value: object) -> list[object]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _chosen(backend: str | None) -> str:
    backend = backend or next((name for name in _BACKENDS if find_spec(name)), None)
    if backend is None:
        raise ImportError("read_table returns a data frame: install pandas, polars or pyarrow")
    if backend not in _BACKENDS:
        raise ValueError(f"backend must be 'pandas', 'polars' or 'pyarrow', got {backend!r}")
    return backend


def _pandas(columns: _core.ArrowColumns) -> Any:
    import pandas as pd

    def cells(values: Any) -> Any:
        if isinstance(values, _core.ArrowColumns):
            return _pyarrow(values).column(0).to_pandas()
        if isinstance(values, list) or values.dtype.itemsize > 1:
            return values
        return pd.arrays.BooleanArray(values > 0, values < 0) if (values < 0).any() else values > 0

    taken = _core.take_columns(columns, has_arrow=find_spec("pyarrow") is not None)
    # pandas warns at every later insertion into a frame of over 100 separate arrays.
    return pd.DataFrame({name: cells(it) for name, it in taken.items()}, copy=len(taken) > 90)


def _polars(columns: _core.ArrowColumns) -> Any:
    import polars as pl

    return pl.DataFrame(columns)


def _pyarrow(columns: _core.ArrowColumns) -> Any:
    import pyarrow as pa

    return pa.table(columns)


_BACKENDS = {"pandas": _pandas, "polars": _polars, "pyarrow": _pyarrow}
