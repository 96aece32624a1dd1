"""Frames whose rows are elsewhere: lazy Polars, DuckDB, Dask and Spark."""

from functools import lru_cache

_KINDS = {
    ("polars", "LazyFrame"): "polars",
    ("duckdb", "DuckDBPyRelation"): "duckdb",
    ("_duckdb", "DuckDBPyRelation"): "duckdb",
    ("dask", "DataFrame"): "dask",
    ("dask_expr", "DataFrame"): "dask",
    ("pyspark.sql", "DataFrame"): "spark",
}


def lazy_kind(X: object) -> str | None:
    """The engine of a lazy frame, or None for any other table. Nothing is imported to tell."""
    return _kind_of(type(X))  # type: ignore[arg-type]


@lru_cache(maxsize=64)
def _kind_of(kind: type) -> str | None:
    for base in kind.__mro__:
        for (package, name), engine in _KINDS.items():
            if base.__name__ == name and f"{base.__module__}.".startswith(f"{package}."):
                return engine
    return None
