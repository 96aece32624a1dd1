"""Running a recipe on real engines: an Arrow table goes in, and one comes out."""

import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa

LOOPBACK = "127.0.0.1"
TABLE = 'my "table"'
SQL_TYPES = {
    pa.float64(): "double precision",
    pa.float32(): "real",
    pa.int64(): "bigint",
    pa.int8(): "smallint",
    pa.bool_(): "boolean",
    pa.string(): "text",
}


@contextmanager
def postgres_server():
    import psycopg

    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    programs = Path(found).resolve().parent
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        # The server refuses to run as root.
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        probe.bind((LOOPBACK, 0))
        port = probe.getsockname()[1]
        probe.close()
        run("initdb", "--username=test", "--auth=trust", "--encoding=UTF8", "--no-locale", "-N")
        options = f"-h {LOOPBACK} -p {port} -k {folder} -F"
        run("pg_ctl", "start", "--wait", "--log=log", "-o", options)
        try:
            address = {"host": LOOPBACK, "port": port, "user": "test", "dbname": "postgres"}
            with psycopg.connect(autocommit=True, **address) as connection:
                yield connection
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


@contextmanager
def spark_session(folder):
    from pyspark.sql import SparkSession

    os.environ.update(SPARK_LOCAL_IP=LOOPBACK, PYSPARK_PYTHON=sys.executable)
    settings = {
        "spark.driver.host": LOOPBACK,
        "spark.driver.bindAddress": LOOPBACK,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(folder),
    }
    session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    try:
        yield session
    finally:
        session.stop()


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def rows_of(table):
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


def fetched(cursor):
    columns = [pa.array(column) for column in zip(*cursor.fetchall(), strict=True)]
    return pa.table(columns, names=[column[0] for column in cursor.description])


def create(connection, table):
    columns = ", ".join(f"{quoted(it.name)} {SQL_TYPES[it.type]}" for it in table.schema)
    connection.execute(f"DROP TABLE IF EXISTS {quoted(TABLE)}")
    connection.execute(f"CREATE TABLE {quoted(TABLE)} ({columns})")


def on_sqlite(recipe, table):
    with closing(sqlite3.connect(":memory:")) as connection:
        create(connection, table)
        marks = ", ".join("?" * table.num_columns)
        connection.executemany(f"INSERT INTO {quoted(TABLE)} VALUES ({marks})", rows_of(table))
        return fetched(connection.execute(recipe.to_sql(TABLE, "sqlite")))


def on_postgres(recipe, table, connection):
    create(connection, table)
    with connection.cursor().copy(f"COPY {quoted(TABLE)} FROM STDIN") as copy:
        for row in rows_of(table):
            copy.write_row(row)
    return fetched(connection.execute(recipe.to_sql(TABLE, "postgresql")))


def on_duckdb_sql(recipe, table):
    with duckdb.connect() as connection:
        connection.register(TABLE, table)
        return pa.table(connection.sql(recipe.to_sql(TABLE, "duckdb")))


def on_duckdb(recipe, table):
    with duckdb.connect() as connection:
        result = recipe.transform(connection.from_arrow(table))
        assert isinstance(result, duckdb.DuckDBPyRelation)
        return pa.table(result)


def on_polars(recipe, table):
    columns = zip(table.column_names, table.columns, strict=True)
    frame = pl.DataFrame([pl.Series(name, column) for name, column in columns])
    return recipe.transform(frame.lazy()).collect().to_arrow()


def on_dask(recipe, table):
    import dask.dataframe as dd

    result = recipe.transform(dd.from_pandas(table.to_pandas(), npartitions=3))
    return pa.Table.from_pandas(result.compute(scheduler="sync"), preserve_index=False)


def spark_frame(table, session):
    plain = table.rename_columns([f"c{j}" for j in range(table.num_columns)])
    # Spark would otherwise compute a local table in its planner, not in its engine.
    return session.createDataFrame(plain).localCheckpoint().toDF(*table.column_names)


def on_spark(recipe, table, session):
    return recipe.transform(spark_frame(table, session)).toArrow()


def on_spark_sql(recipe, table, session):
    spark_frame(table, session).createOrReplaceTempView("rows")
    return session.sql(recipe.to_sql("rows", "spark")).toArrow()


ENGINES = {
    "memory": lambda recipe, table: recipe.transform(table),
    "polars": on_polars,
    "duckdb": on_duckdb,
    "duckdb_sql": on_duckdb_sql,
    "sqlite": on_sqlite,
    "dask": on_dask,
    "postgres": on_postgres,
    "spark": on_spark,
    "spark_sql": on_spark_sql,
}
