"""What every call into the native module carries: settings, threads and a progress bar."""

import json
from typing import Any, NamedTuple

import numpy as np


class ProgressBar:
    """One bar on standard error, which starts afresh at each stage of a job."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._stage = ""

    def show(self, stage: str, done: int, total: int) -> None:
        if stage != self._stage or done < self._bar.n:
            from tqdm.auto import tqdm

            self.close()
            self._bar, self._stage = tqdm(desc=stage, total=total, leave=False), stage
        self._bar.total = total
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar, self._stage = None, ""


class Job(NamedTuple):
    """How a native call runs."""

    n_jobs: int | None = None
    bar: ProgressBar | None = None


def job(n_jobs: int | None = None, verbose: bool | int = False) -> Job:
    """A job on `n_jobs` threads, with a progress bar if `verbose`."""
    if n_jobs is not None and not isinstance(n_jobs, int | np.integer):
        raise ValueError(f"n_jobs must be a whole number or None, got {n_jobs!r}")
    return Job(n_jobs, ProgressBar() if verbose else None)


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError


_ENCODER = json.JSONEncoder(default=_plain, allow_nan=False)


def settings(**fields: object) -> str:
    """The fields of a native settings struct, as JSON."""
    try:
        return _ENCODER.encode(fields)
    except (TypeError, ValueError):
        for name, value in fields.items():
            try:
                _ENCODER.encode(value)
            except (TypeError, ValueError):
                raise ValueError(f"{name} cannot be {value!r}") from None
        raise


def seed_from(random_state: object) -> int:
    """A native seed. A whole number stands for itself, as it does on the command line."""
    if isinstance(random_state, int | np.integer) and 0 <= int(random_state) < 2**64:
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    if isinstance(random_state, np.random.RandomState):
        return random_state.randint(2**31 - 1)
    if random_state is None:
        return np.random.randint(2**31 - 1)
    raise ValueError(
        "random_state must be None, a whole number from 0, a RandomState or a Generator, "
        f"got {random_state!r}"
    )
