"""Files beside the fastest of Polars, PyArrow, DuckDB and pandas: reading, `apply` and start-up.

python benchmarks/files.py [WORD ...]

With words, only the jobs whose names hold one of them. The whole takes 7 GB of scratch space.
"""

import gzip
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

import featsmith
from timing import median_seconds, readable, row

WIDTH = 20
NAMES = [f"c{j}" for j in range(WIDTH)]
FORMULAS = [f"{NAMES[j]} {'+*-/'[j % 4]} {NAMES[(j + 7) % WIDTH]}" for j in range(WIDTH)]
COMMAND = [sys.executable, "-m", "featsmith"]

# A child starts with the peak memory of its parent, so it reports its own from /proc.
MEASURED = """
import sys
from featsmith._core import run_command
status = run_command(["featsmith", *sys.argv[1:]])
print(open("/proc/self/status").read())
sys.exit(status)
"""


def doubles(rows, width=WIDTH):
    cells = np.random.default_rng(0).lognormal(size=(width, rows))
    return pl.DataFrame({f"c{j}": column for j, column in enumerate(cells)})


def measurements(rows, width=WIDTH):
    """Two decimals, and whole numbers in every fourth column."""
    table = doubles(rows, width)
    whole = pl.col(table.columns[3::4])
    return table.select((pl.all() * 30).round(2)).with_columns(whole.cast(pl.Int64))


def gaps(rows):
    return measurements(rows).select(pl.when(pl.all().hash() % 5 > 0).then(pl.all()))


def texts(rows):
    """Twenty more columns of text: labels, keys, and sentences that need quotes."""
    table, random = measurements(rows), np.random.default_rng(1)
    words = pl.Series(["north", "south", "New York", "Köln", "unknown", "retail", "B2", "other"])

    def word():
        return words.gather(random.integers(len(words), size=rows))

    def key():
        return "K-" + pl.Series(random.integers(10**9, size=rows)).cast(pl.String)

    columns = [word() for _ in range(16)] + [key() for _ in range(2)]
    columns += [word() + ", seen by " + word() + " as " + key() for _ in range(2)]
    return table.with_columns(column.alias(f"t{j}") for j, column in enumerate(columns))


TABLES = {
    "100 × 20": (lambda: measurements(100), ["csv", "parquet"]),
    "500,000 × 20 doubles": (lambda: doubles(500_000), ["csv", "parquet"]),
    "5,000,000 × 20 doubles": (lambda: doubles(5_000_000), ["csv", "parquet"]),
    "500,000 × 20 short numbers": (lambda: measurements(500_000), ["csv", "csv.gz", "parquet"]),
    "500,000 × 20, a fifth missing": (lambda: gaps(500_000), ["csv", "parquet"]),
    "200,000 × 40, half text": (lambda: texts(200_000), ["csv", "parquet"]),
    "200 × 20,000": (lambda: doubles(200, 20_000), ["csv", "parquet"]),
    "20,000 × 20": (lambda: measurements(20_000), ["xlsx"]),
}


def write(table, path):
    if path.suffix == ".parquet":
        table.write_parquet(path, compression="snappy")
    elif path.suffix == ".xlsx":
        table.write_excel(path)
    elif path.suffix == ".gz":
        path.write_bytes(gzip.compress(table.write_csv().encode(), 3))
    else:
        table.write_csv(path)


def readers(path, backend):
    """The quickest ways to this kind of frame. DuckDB and pandas' CSV parser are behind them."""
    if path.suffix == ".xlsx":
        if backend == "polars":
            return {"Polars": lambda: pl.read_excel(path)}
        return {"pandas": lambda: pd.read_excel(path, engine="calamine")}
    is_parquet = path.suffix == ".parquet"
    polars = pl.read_parquet if is_parquet else pl.read_csv
    arrow = pa.parquet.read_table if is_parquet else pa.csv.read_csv
    if backend == "polars":
        return {"Polars": lambda: polars(path)}
    return {"Polars": lambda: polars(path).to_pandas(), "PyArrow": lambda: arrow(path).to_pandas()}


def compare_reading(job, path, backend):
    ours = median_seconds(lambda: featsmith.read_table(path, backend=backend), budget=0.3)
    peers = {name: median_seconds(read, 0.3) for name, read in readers(path, backend).items()}
    row(job, ours, *min(peers.items(), key=lambda peer: peer[1]))


def with_polars(source, output):
    added = [pl.sql_expr(formula).alias(formula) for formula in FORMULAS]
    if source.suffix == ".parquet":
        pl.scan_parquet(source).with_columns(added).sink_parquet(output, compression="snappy")
    else:
        pl.scan_csv(source).with_columns(added).sink_csv(output)


def with_duckdb(source, output):
    added = ", ".join(f'{formula} as "{formula}"' for formula in FORMULAS)
    duckdb.execute(f"set enable_progress_bar = false; set threads = {pl.thread_pool_size()}")
    duckdb.execute(f"copy (select *, {added} from '{source}') to '{output}'")


def compare_apply(job, source, with_slow_peer):
    """The jobs take turns, so that none always meets a disk that is busy with another's output."""
    output = source.with_name("out.parquet" if source.suffix == ".parquet" else "out.csv")
    recipe, peaks = source.with_name("recipe.json"), []
    outputs = [{"column": name} for name in NAMES] + [{"formula": it} for it in FORMULAS]
    head = {"format": "featsmith-recipe", "version": 1, "inputs": NAMES, "match_by_name": True}
    recipe.write_text(json.dumps(head | {"outputs": outputs, "steps": []}))

    def ours(source, output):
        line = [sys.executable, "-c", MEASURED, "apply", recipe, source, "-o", output]
        report = subprocess.run(line, check=True, capture_output=True, text=True).stdout
        peaks.append(int(re.findall(r"VmHWM:\s+(\d+)", report)[0]) * 1024 / 1e6)

    jobs = {"ours": ours, "Polars": with_polars} | (
        {"DuckDB": with_duckdb} if with_slow_peer else {}
    )
    times = {name: [] for name in jobs}
    # Whoever wrote first would pay for the system's finding memory to cache the output.
    ours(source, output)
    output.unlink()
    for name in [*jobs] * 3:
        if sum(times[name][:1]) < 2:
            start = time.perf_counter()
            jobs[name](source, output)
            times[name].append(time.perf_counter() - start)
            output.unlink()
    seconds = {name: statistics.median(runs) for name, runs in times.items()}
    own = seconds.pop("ours")
    row(f"{job}, in {max(peaks):.0f} MB", own, *min(seconds.items(), key=lambda peer: peer[1]))


def compare(shape, suffix, make, words):
    """Times the jobs on one file. Shapes that cost the peers many seconds get fewer of them."""
    threads = ", one thread" if pl.thread_pool_size() == 1 else ""
    jobs = ["read_table to polars"]
    jobs += ["read_table to pandas"] * ("5,000,000" not in shape and not threads)
    jobs += ["apply"] * (suffix != "xlsx" and not shape.startswith(("100 ", "200 ")))
    names = {job: f"{job}, {shape}, {suffix}{threads}" for job in jobs}
    names = {job: name for job, name in names.items() if any(word in name for word in words)}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"table.{suffix}")
        if names:
            write(make(), path)
            os.sync()
        for job, name in names.items():
            if job == "apply":
                compare_apply(name, path, with_slow_peer=suffix == "parquet" and "500,000" in shape)
            else:
                compare_reading(name, path, job.split()[-1])


def main(words):
    if not words:
        print("| Job | featsmith | Fastest peer | Its time | Ratio |\n|---|---|---|---|---|")
    for shape, (make, suffixes) in TABLES.items():
        for suffix in suffixes:
            compare(shape, suffix, make, words or [""])
    if not words:
        one_thread = os.environ | {"OMP_NUM_THREADS": "1", "POLARS_MAX_THREADS": "1"}
        subprocess.run(
            [sys.executable, __file__, "500,000 × 20 doubles"], env=one_thread, check=True
        )
        start = median_seconds(lambda: subprocess.check_output([*COMMAND, "--help"]))
        print(f"\n`featsmith --help` through Python: {readable(start)}")


if __name__ == "__main__":
    main(sys.argv[1:])
