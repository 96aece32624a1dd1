"""What every benchmark shares: timing, peak memory, the real tables and a printed row."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).parent
DATA = HERE / "data"
"""The tables that load.py writes; `benchmarks/run` puts them here."""


def median_of(once: Callable[[], float], budget: float = 1.0, most: int = 200) -> float:
    """The median of the seconds that `once` reports after a warm-up: three runs, or as many as fit
    in `budget` seconds. A job that takes over five seconds runs once, as a warm-up is lost in that.
    """
    first = once()
    if first > 5:
        return first
    return statistics.median(once() for _ in range(max(3, min(most, int(budget / first)))))


def median_seconds(job: Callable[[], object], budget: float = 1.0, most: int = 200) -> float:
    """The median time of `job`, by `median_of`."""

    def once() -> float:
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    return median_of(once, budget, most)


def extra_megabytes(setup: str, job: str) -> float:
    """How far `job` raises the peak memory of a fresh Linux process that has run `setup`."""
    program = f"""
import re, pathlib
def status(field):
    return int(re.search(field + r":\\s+(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
{setup}
pathlib.Path("/proc/self/clear_refs").write_text("5")
before = status("VmRSS")
{job}
print((status("VmHWM") - before) * 1024 / 1e6)
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    return float(output.split()[-1])


def readable(seconds: float) -> str:
    """A time with three digits and its unit."""
    for unit, scale in (("µs", 1e6), ("ms", 1e3)):
        if seconds * scale < 999.5:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds:.3g} s"


def row(job: str, ours: float, peer_name: str, peer: float) -> None:
    """Print one Markdown row: the job, our time, the peer, its time and the ratio."""
    cells = job, readable(ours), peer_name, readable(peer), f"{peer / ours:,.1f}"
    print("|", " | ".join(cells), "|", flush=True)
