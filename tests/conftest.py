"""Fixtures that every topic's tests share."""

import subprocess
import sys
import warnings

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.utils import estimator_checks

import engines

FRAME_LIBRARIES = {"pandas": pd.DataFrame, "polars": pl.DataFrame, "pyarrow": pa.table}

# `check_estimator` leaves these out.
NAME_AND_OUTPUT_CHECKS = [
    estimator_checks.check_dataframe_column_names_consistency,
    estimator_checks.check_get_feature_names_out_error,
    estimator_checks.check_transformer_get_feature_names_out,
    estimator_checks.check_transformer_get_feature_names_out_pandas,
    estimator_checks.check_set_output_transform,
    estimator_checks.check_set_output_transform_pandas,
    estimator_checks.check_global_output_transform_pandas,
    estimator_checks.check_set_output_transform_polars,
    estimator_checks.check_global_set_output_transform_polars,
]


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="also test on a PostgreSQL server")
    parser.addoption("--spark", action="store_true", help="also test on Spark in local mode")


@pytest.fixture(scope="session")
def postgres(request):
    """A connection to a new PostgreSQL server."""
    if not request.config.getoption("--postgres"):
        pytest.skip("needs --postgres")
    with engines.postgres_server() as connection:
        yield connection


@pytest.fixture(scope="session")
def spark(request, tmp_path_factory):
    """A Spark session in local mode."""
    if not request.config.getoption("--spark"):
        pytest.skip("needs --spark")
    with engines.spark_session(tmp_path_factory.mktemp("spark")) as session:
        yield session


@pytest.fixture(params=engines.ENGINES)
def engine(request):
    """Applies a recipe to an Arrow table on each engine in turn, and gives an Arrow table."""
    name, _, _ = request.param.partition("_")
    server = [request.getfixturevalue(name)] if name in ("postgres", "spark") else []
    return lambda recipe, table: engines.ENGINES[request.param](recipe, table, *server)


@pytest.fixture(params=FRAME_LIBRARIES)
def make_frame(request):
    """Makes a frame from a dict of columns; the test runs once for each library."""
    return FRAME_LIBRARIES[request.param]


@pytest.fixture
def command(tmp_path):
    """Runs `featsmith` with these arguments in `tmp_path`, and checks its exit status."""

    def run(*arguments, status=0, **options):
        done = subprocess.run(
            [sys.executable, "-m", "featsmith", *map(str, arguments)],
            **{"cwd": tmp_path, "capture_output": True, "encoding": "utf-8", "timeout": 120}
            | options,
        )
        assert status is None or done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def sklearn_checks():
    """Runs all of scikit-learn's checks. `expected_failures` maps a check's name to the reason."""

    def run(estimator, expected_failures=None):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            results = estimator_checks.check_estimator(
                estimator, expected_failed_checks=expected_failures, on_skip=None, on_fail=None
            )
            failed = {
                it["check_name"]: it["exception"] for it in results if it["status"] == "failed"
            }
            assert not failed
            for check in NAME_AND_OUTPUT_CHECKS[: None if hasattr(estimator, "transform") else 1]:
                check(type(estimator).__name__, estimator)

    return run
