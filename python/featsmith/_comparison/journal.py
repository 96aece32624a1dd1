"""The record of finished work that lets a comparison resume."""

import json
import os
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import joblib
import narwhals as nw
import numpy as np
import sklearn
from sklearn.base import clone

from .. import _core
from .fold import Outcome
from .plan import Dataset, Variant

HEADER = b'{"featsmith": "compare"}\n'


class Journal:
    """A line for each outcome, under a digest of all that decided it. Without a path, nothing."""

    def __init__(self, path: str | os.PathLike[str] | None) -> None:
        self._path = None if path is None else Path(path)
        self._outcomes: dict[str, Outcome] = {}
        self._tables: dict[str, str] = {}
        if self._path is None:
            return
        with self._path.open("a+b") as file:
            file.seek(0)
            if (first := file.read(len(HEADER))) not in (b"", HEADER):
                raise ValueError(f"resume: {path} was not written by compare; choose another name")
            for line in file:
                # An interruption can leave half a line.
                with suppress(ValueError):
                    key, fields = json.loads(line)
                    self._outcomes[key] = Outcome(**fields)
            file.write(b"" if first else HEADER)

    def key(self, table: Dataset, variant: Variant, fold: int, model: str) -> str:
        """Changes with the data, the folds, any setting, or a library's version."""
        if self._path is None:
            return ""
        if table.name not in self._tables:
            self._tables[table.name] = _digest(table)
        step = None if variant.step is None else clone(variant.step)
        work = step, variant.candidates, variant.repeats, clone(table.models[model])
        return f"{self._tables[table.name]} {fold} {joblib.hash(work)}"

    def find(self, key: str) -> Outcome | None:
        return self._outcomes.get(key)

    def add(self, key: str, outcome: Outcome) -> None:
        """Record an outcome. A failure is left out, to be tried again."""
        if self._path is not None and not outcome.error:
            with self._path.open("a", encoding="utf-8") as file:
                file.write("\n" + json.dumps([key, asdict(outcome)]))


def _digest(table: Dataset) -> str:
    X = nw.from_native(table.X, eager_only=True, pass_through=True)
    if isinstance(X, nw.DataFrame):
        X = [(it.name, str(it.dtype), np.asarray(it.to_numpy())) for it in X.iter_columns()]
    rows = X, table.y, table.groups, table.weights, table.folds
    rules = table.task, table.inner_cv, table.scorer, table.seed
    return joblib.hash((rows, rules, _core.__version__, sklearn.__version__))
