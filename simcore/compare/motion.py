"""Comparing the bodies of two runs, over the ticks that both have."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from simcore.compare.columns import FIELDS, Table, Window
from simcore.compare.verdicts import Divergence, Tolerance

_ANGLE = FIELDS.index("angle")


@dataclass(frozen=True, order=True)
class Gap:
    """How far a body is from itself in the other run."""

    size: float = 0.0
    body: str = ""
    tick: int = 0


class Motion:
    """`error` is how far two values may differ and yet stand for the same one."""

    def __init__(self, pairs: Iterable[tuple[Window, Window]], tolerance: Tolerance, error: float) -> None:
        self._tolerance, self._error = tolerance, error
        self.first: Divergence | None = None
        self.apart: tuple[int, int] | None = None  # The first and last tick beyond the tolerance.
        self.distance, self.turn = Gap(), Gap()  # The widest, in px and in degrees.
        self.lone: dict[str, int] = {}  # Bodies that are at some tick in one run only, and the first such.
        self.last: int | None = None  # The last tick that both have.
        self.unmatched: Divergence | None = None  # The first frame that only one has.
        for one, other in pairs:
            self._windows(one, other)

    def _windows(self, one: Window, other: Window) -> None:
        shared = one.recorded & other.recorded
        ticks = np.flatnonzero(shared) + one.first
        if not self.unmatched and len(rows := np.flatnonzero(one.recorded != other.recorded)):
            has = bool(one.recorded[rows[0]])
            self.unmatched = Divergence(one.first + int(rows[0]), None, "frame", has, not has)
        if len(ticks):
            self.last = int(ticks[-1])
            for name in one.bodies | other.bodies:
                self._body(name, ticks, one.table(name)[shared], other.table(name)[shared])

    def _body(self, name: str, ticks: NDArray[np.intp], a: Table, b: Table) -> None:
        here, there = ~np.isnan(a[:, 0]), ~np.isnan(b[:, 0])
        lone = here != there
        gaps = np.abs(np.nan_to_num(a - b))
        gaps[~(here & there)] = 0.0
        turns = gaps[:, _ANGLE] % 360.0
        gaps[:, _ANGLE] = turns = np.minimum(turns, 360.0 - turns)
        differs = gaps > self._error
        rows = np.flatnonzero(lone | differs.any(axis=1))
        if not len(rows):
            return
        row, tick = rows[0], int(ticks[rows[0]])
        if lone[row]:
            self._note(Divergence(tick, name, "present", bool(here[row]), bool(there[row])))
        else:
            column = int(differs[row].argmax())
            kind = bool if FIELDS[column] == "grounded" else float
            self._note(Divergence(tick, name, FIELDS[column], kind(a[row, column]), kind(b[row, column])))
        if lone.any():
            self.lone.setdefault(name, int(ticks[lone.argmax()]))
        distances = np.hypot(gaps[:, 0], gaps[:, 1])
        self.distance = _wider(self.distance, name, ticks, distances)
        self.turn = _wider(self.turn, name, ticks, turns)
        far = distances > self._tolerance.pixels + self._error
        apart = ticks[lone | far | (turns > self._tolerance.degrees + self._error)]
        if len(apart):
            ends = int(apart[0]), int(apart[-1]), *(self.apart or ())
            self.apart = min(ends), max(ends)

    def _note(self, found: Divergence) -> None:
        if self.first is None or _rank(found) < _rank(self.first):
            self.first = found


def _rank(found: Divergence) -> tuple[int, bool, bool]:
    """Within a tick, a body that comes or goes is likelier the cause, and a pose says more than a speed."""
    return found.tick, found.field != "present", found.field not in FIELDS[:3]


def _wider(gap: Gap, name: str, ticks: NDArray[np.intp], sizes: Table) -> Gap:
    row = sizes.argmax()
    return Gap(float(sizes[row]), name, int(ticks[row])) if sizes[row] > gap.size else gap
