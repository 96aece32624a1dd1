"""Applying a recipe to a table in memory: the native module computes, and the rest passes by."""

from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np

from . import _core
from ._frames import ArrayFrame, Frame, as_frame
from ._frames.base import Block, Floats, Names, floats
from ._job import Job


class Plan:
    """What applying a recipe needs to know of it, asked for once."""

    def __init__(self, native: _core.Recipe) -> None:
        self.native = native
        self.inputs: list[str] = native.inputs()
        self.is_named: bool = native.is_named()
        self.needed: list[int] = native.needed()
        self.read: list[int] = native.numeric_inputs()
        self.labelled: list[int] = native.label_inputs()
        self.passed_to, self.passed_from = native.passed_through()
        self.only_passes = len(self.passed_to) == len(native)

    @cached_property
    def names(self) -> list[str]:
        return Names(self.native.names())

    def locate(
        self, names: list[str] | None, width: int, aliases: Sequence[str] = ()
    ) -> Sequence[int]:
        """Each input's position in a table. Only those of the needed inputs mean anything."""
        if names is None or not self.is_named:
            return range(width) if width == len(self.inputs) else self._needed_only(width)
        if names == self.inputs:
            return range(width)
        found = {name: j for j, name in [*enumerate(aliases), *enumerate(names)]}
        repeated = _repeated(names)
        for name in (self.inputs[j] for j in self.needed):
            if name not in found:
                hint = "".join(
                    f"; did you mean '{it}'?" for it in get_close_matches(name, names, 1)
                )
                raise ValueError(f"there is no column '{name}'{hint}")
            if name in repeated:
                raise ValueError(f"two columns are named '{name}'; rename one")
        return [found.get(name, -1) for name in self.inputs]

    def _needed_only(self, width: int) -> list[int]:
        if width != len(self.needed):
            fewer = f" (or the {len(self.needed)} that it uses)" * (
                len(self.needed) < len(self.inputs)
            )
            raise ValueError(
                f"the recipe takes {len(self.inputs)} columns{fewer}, which without names match by "
                f"position, and the table has {width}"
            )
        positions = [-1] * len(self.inputs)
        for position, j in enumerate(self.needed):
            positions[j] = position
        return positions

    def apply(self, frame: Frame, positions: Sequence[int], job: Job) -> Any:
        """The outputs, as the kind of table that `frame` is."""
        if type(frame) is ArrayFrame and frame.is_numeric and not self.only_passes:
            matrix, width = floats(frame.native), len(self.inputs)
            block: Block = None if frame.width == width else self.needed, matrix
            table = frame.rows, width, None, [block]
            return _core.compute(self.native, table, True, matrix.itemsize == 4, job)[0]
        passed = [positions[j] for j in self.passed_from]
        if self.only_passes:
            return frame.take(passed, self.names if self._renames else None)
        names = self.names
        computed, missing = self._compute(frame, positions, job)
        if self._order is None:
            return frame.extend(passed, computed, names, missing)
        joined = frame.extend(passed, computed, [names[j] for j in self._order], missing)
        return as_frame(joined).take(np.argsort(self._order).tolist())

    def _compute(self, frame: Frame, positions: Sequence[int], job: Job) -> tuple[Floats, bool]:
        parts = frame.numbers([positions[j] for j in self.read]) if self.read else []
        places = [self.read] if len(parts) == 1 else [[j] for j in self.read]
        blocks: list[Block] = list(zip(places, parts, strict=True))
        for j in self.labelled:
            if (column := frame.column(positions[j])) is not None:
                blocks.append(([j], column))
        single = bool(parts) and all(part.itemsize == 4 for part in parts)
        table = frame.rows, len(self.inputs), None, blocks
        return _core.compute(self.native, table, False, single, job)

    @cached_property
    def _renames(self) -> bool:
        return not self.is_named or self.names != [self.inputs[j] for j in self.passed_from]

    @cached_property
    def _order(self) -> list[int] | None:
        """The outputs, those passed through first; None if that is their order anyway."""
        if self.passed_to == list(range(len(self.passed_to))):
            return None
        passed = set(self.passed_to)
        return [*self.passed_to, *(j for j in range(len(self.native)) if j not in passed)]


def _repeated(names: list[str]) -> set[str]:
    return {name for name, count in Counter(names).items() if count > 1}
