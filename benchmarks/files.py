"""Files beside Polars and DuckDB: `apply`, reading, memory as the rows grow, and start-up.

python benchmarks/files.py [ROWS]

The default of 5,000,000 rows takes 7 GB of scratch space.
"""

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
import polars as pl

import featsmith
from timing import median_seconds, readable, row

WIDTH = 20
NAMES = [f"c{j}" for j in range(WIDTH)]
FORMULAS = [(NAMES[j], "+*-/"[j % 4], NAMES[(j + 7) % WIDTH]) for j in range(WIDTH)]
COMMAND = [sys.executable, "-m", "featsmith"]

# A child starts with the peak memory of its parent, so it reports its own from /proc.
MEASURED = """
import pathlib, sys
from featsmith._core import run_command
status = run_command(["featsmith", *sys.argv[1:]])
print(pathlib.Path("/proc/self/status").read_text())
sys.exit(status)
"""


def write_inputs(folder: Path, rows: int) -> None:
    random = np.random.default_rng(0)
    table = pl.DataFrame({name: random.lognormal(size=rows) for name in NAMES})
    for name, part in (("large", table), ("small", table.head(rows // 10))):
        part.write_csv(folder / f"{name}.csv")
        part.write_parquet(folder / f"{name}.parquet", compression="snappy")
    outputs = [{"column": name} for name in NAMES] + [{"formula": " ".join(f)} for f in FORMULAS]
    recipe = {"format": "featsmith-recipe", "version": 1, "inputs": NAMES, "match_by_name": True}
    (folder / "recipe.json").write_text(json.dumps(recipe | {"outputs": outputs, "steps": []}))


def with_polars(source: Path, output: Path) -> None:
    added = [pl.sql_expr(" ".join(f)).alias(" ".join(f)) for f in FORMULAS]
    if source.suffix == ".csv":
        pl.scan_csv(source).with_columns(added).sink_csv(output)
    else:
        pl.scan_parquet(source).with_columns(added).sink_parquet(output, compression="snappy")


def with_duckdb(source: Path, output: Path) -> None:
    added = ", ".join(f'{" ".join(f)} as "{" ".join(f)}"' for f in FORMULAS)
    duckdb.execute("set enable_progress_bar = false")
    duckdb.execute(f"copy (select *, {added} from '{source}') to '{output}'")


def run_command(*arguments: object) -> float:
    """Runs the command, and gives its peak memory in megabytes."""
    line = [sys.executable, "-c", MEASURED, *map(str, arguments)]
    report = subprocess.run(line, check=True, capture_output=True, text=True).stdout
    return int(re.findall(r"VmHWM:\s+(\d+)", report)[0]) * 1024 / 1e6


def seconds_to_write(jobs: dict, output: Path) -> dict[str, float]:
    """Each job's median of three runs, or one long run. Removing the output is not timed.

    The jobs take turns, so that none always meets a disk that is busy with another's output.
    """
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(3):
        for name, job in jobs.items():
            if sum(times[name][:1]) < 12:
                start = time.perf_counter()
                job()
                times[name].append(time.perf_counter() - start)
                output.unlink()
    return {name: statistics.median(runs) for name, runs in times.items()}


def compare_apply(folder: Path, suffix: str, rows: int) -> list[str]:
    large, output, peaks = folder / f"large.{suffix}", folder / f"output.{suffix}", {}

    def ours(size: str) -> None:
        source = folder / f"{size}.{suffix}"
        peaks[size] = run_command("apply", folder / "recipe.json", source, "-o", output)

    jobs = {
        "DuckDB": lambda: with_duckdb(large, output),
        "Polars": lambda: with_polars(large, output),
        "large": lambda: ours("large"),
        "small": lambda: ours("small"),
    }
    seconds = seconds_to_write(jobs, output)
    for peer in ("Polars", "DuckDB"):
        job = f"apply, {rows:,} × {WIDTH}, {suffix} to {suffix}"
        row(job, seconds["large"], peer, seconds[peer])
    return [
        f"| {suffix} | {count:,} | {readable(seconds[size])} | {peaks[size]:.0f} MB |"
        for size, count in (("small", rows // 10), ("large", rows))
    ]


def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder, rows)
        os.sync()
        print("| Job | featsmith | Peer | Its time | Ratio |\n|---|---|---|---|---|")
        growth = compare_apply(folder, "csv", rows) + compare_apply(folder, "parquet", rows)
        small = folder / "small.csv"
        ours = median_seconds(lambda: featsmith.read_table(small, backend="polars"))
        peer = median_seconds(lambda: pl.read_csv(small))
        row(f"read_table, {rows // 10:,} × {WIDTH}, csv", ours, "Polars", peer)
    print("\n| apply | Rows | Time | Peak memory |\n|---|---|---|---|", *growth, sep="\n")
    start = median_seconds(lambda: subprocess.check_output([*COMMAND, "--help"]))
    print(f"\n`featsmith --help` through Python: {readable(start)}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5_000_000)
