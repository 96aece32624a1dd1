"""Every job, on every kind of table, through every interface, beside its fastest peer.

Name jobs or kinds of table to run only those: python benchmarks/grid.py filter pairs tall
`--quick` leaves out the memory.
"""

import subprocess
import sys
import tempfile
import warnings
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from grid_jobs import JOBS, KINDS, recipe_for, table
from timing import HERE, extra_megabytes, median_of, median_seconds, readable

BUDGET = 0.2
RELEASE = HERE.parent / "target/release"


def in_rust(name, X, y, folder):
    np.column_stack([X, y]).T.tofile(folder / "cells")
    line = [RELEASE / "examples/time_job", name, folder / "cells", str(len(X)), folder / "recipe"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(line, **pipes) as program:

        def once():
            print(file=program.stdin, flush=True)
            return float(program.stdout.readline())

        return median_of(once, BUDGET)


def by_command(job, frame, y, folder):
    frame.with_columns(y=y).fill_nan(None).write_parquet(folder / "in.parquet")
    line = [RELEASE / "featsmith", *job.command.split()]
    run = partial(subprocess.run, line, cwd=folder, check=True, capture_output=True)
    return median_seconds(run, BUDGET)


def megabytes(name, kind, scale):
    setup = (
        f"import sys; sys.path.insert(0, {str(HERE)!r}); from grid_jobs import JOBS, table\n"
        f"job = JOBS[{name!r}]; X, y = table({kind!r}, job, {scale})\n"
        "job.ours(X[:100, :6].copy(), y[:100], None)"
    )
    return extra_megabytes(setup, "job.ours(X, y, None)")


def measure(name, kind, folder):
    job = JOBS[name]
    X, y = table(kind, job)
    names = [f"x{j}" for j in range(X.shape[1])]
    by_column = np.asfortranarray(X)
    frames = pd.DataFrame(by_column, columns=names), pl.DataFrame(by_column, names, orient="row")
    forms = X, by_column, X.astype(np.float32), *frames
    recipe_for(X.shape[1]).save(folder / "recipe")

    def ours(data, target=y, n_jobs=None):
        return median_seconds(partial(job.ours, data, target, n_jobs), BUDGET)

    @cache
    def fastest_peer(form):
        peers = job.peers(forms[form], y).items()
        return min((median_seconds(run, BUDGET), peer) for peer, run in peers)

    def beside_peer(seconds, form):
        return f"{readable(seconds)} ({fastest_peer(form if job.by_form else 1)[0] / seconds:,.1f})"

    python = [ours(data) for data in forms]
    cells = [
        f"{kind}, {len(X):,} × {X.shape[1]:,}",
        beside_peer(in_rust(name, X, y, folder), 1),
        *(beside_peer(seconds, form) for form, seconds in enumerate(python)),
        readable(by_command(job, frames[1], y, folder)),
        readable(ours(X, n_jobs=1)),
        f"{ours(*table(kind, job, scale=10)) / python[0]:.1f}×",
        "" if "--quick" in sys.argv else f"{megabytes(name, kind, 10):,.0f} MB",
        f"{fastest_peer(1)[1]} {readable(fastest_peer(1)[0])}",
    ]
    print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        for name in [it for it in JOBS if it in sys.argv] or JOBS:
            print(
                f"\n| `{name}` | Rust | C order | F order | float32 | pandas | Polars | Command "
                "| One thread | Ten times the rows | Its memory | Peer |\n|---|" + "--:|" * 11
            )
            for kind in [it for it in KINDS if it in sys.argv] or KINDS:
                if kind not in JOBS[name].skips:
                    measure(name, kind, Path(folder))
