"""Applying a recipe to a table in memory: the native module computes, and the rest passes by."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ._frames import ArrayFrame, Frame, as_frame
from ._frames.base import Block, floats
from ._job import Job


class Plan:
    """What applying a recipe needs to know of it, asked for once."""

    def __init__(self, native: Any) -> None:
        self.native = native
        self.inputs: list[str] = native.inputs()
        self.is_named: bool = native.is_named()
        self.needed: list[int] = native.needed()
        self.read: list[int] = native.numeric_inputs()
        self.passed_to, self.passed_from = native.passed_through()
        self.only_passes = len(self.passed_to) == len(native)

    @cached_property
    def names(self) -> list[str]:
        return self.native.names()

    def locate(self, frame: Frame) -> Sequence[int]:
        """Each input's position in `frame`. Only those of the needed inputs mean anything."""
        if frame.names is None or not self.is_named:
            if frame.width != len(self.inputs):
                raise ValueError(
                    f"the recipe takes {len(self.inputs)} columns, which without names match by "
                    f"position, and the table has {frame.width}"
                )
        elif frame.names != self.inputs:
            found = {name: j for j, name in enumerate(frame.names)}
            for j in self.needed:
                if self.inputs[j] not in found:
                    raise ValueError(f"there is no column '{self.inputs[j]}'")
            return [found.get(name, -1) for name in self.inputs]
        return range(frame.width)

    def apply(self, frame: Frame, positions: Sequence[int], job: Job) -> Any:
        """The outputs, as the kind of table that `frame` is."""
        if type(frame) is ArrayFrame and frame.is_numeric and not self.only_passes:
            matrix = floats(frame.native)
            table = frame.rows, frame.width, None, [(None, matrix)]
            return self.native.compute(table, True, matrix.itemsize == 4, job)[0]
        passed = [positions[j] for j in self.passed_from]
        names = self.names
        if self.only_passes:
            return frame.take(passed, None if names == list(map(frame.name, passed)) else names)
        computed, (_, _, missing) = self._compute(frame, positions, job)
        if self._order is None:
            return frame.extend(passed, computed, names, missing > 0)
        joined = frame.extend(passed, computed, [names[j] for j in self._order], missing > 0)
        return as_frame(joined).take(np.argsort(self._order).tolist())

    def _compute(self, frame: Frame, positions: Sequence[int], job: Job) -> Any:
        parts = frame.numbers([positions[j] for j in self.read])
        places = [self.read] if len(parts) == 1 else [[j] for j in self.read]
        blocks: list[Block] = list(zip(places, parts, strict=True))
        single = bool(parts) and all(part.itemsize == 4 for part in parts)
        return self.native.compute((frame.rows, len(self.inputs), None, blocks), False, single, job)

    @cached_property
    def _order(self) -> list[int] | None:
        """The outputs, those passed through first; None if that is their order anyway."""
        if self.passed_to == list(range(len(self.passed_to))):
            return None
        passed = set(self.passed_to)
        return [*self.passed_to, *(j for j in range(len(self.native)) if j not in passed)]
