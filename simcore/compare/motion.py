"""Comparing the bodies of two runs, over the ticks that both have."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcore.compare.formatting import progress
from simcore.compare.verdicts import Divergence, Tolerance
from simcore.engine.frames import Note
from simcore.errors import ReplayError
from simcore.geometry.maths import DEGREES
from simcore.replay.encoder import Span, stays_of
from simcore.replay.poses import FIELDS, STEPS, Table, TickWindow, empty_windows
from simcore.replay.replay import Replay
from simcore.replay.run import Run
from simcore.runner.resimulation import playback_of

_ANGLE = FIELDS.index("angle")
_UNITS = np.array([1.0, 1.0, DEGREES, 1.0, 1.0, DEGREES])

_Pair = tuple[TickWindow, TickWindow]


@dataclass(frozen=True, order=True)
class Gap:
    """The distance or angle between a body and itself in the other run."""

    size: float = 0.0
    body: str = ""
    tick: int = 0


class MotionDiff:
    """Compares the bodies of two runs. Values that differ by at most `error` count as equal."""

    def __init__(self, pairs: Iterable[_Pair], tolerance: Tolerance, error: float) -> None:
        self._tolerance, self._error = tolerance, error
        self.first: Divergence | None = None
        self.apart: tuple[int, int] | None = None  # The first and last tick beyond the tolerance.
        self.distance, self.turn = Gap(), Gap()  # The widest, in px and in degrees.
        # For each body that is in only one run at some tick, the first such tick.
        self.one_sided: dict[str, int] = {}
        self.last: int | None = None  # The last tick that both have.
        self.unmatched: Divergence | None = None  # The first frame that only one has.
        for one, other in pairs:
            if one.first:
                progress.info("comparing tick %d", one.first)
            self._compare_windows(one, other)

    def _compare_windows(self, one: TickWindow, other: TickWindow) -> None:
        shared = one.recorded & other.recorded
        ticks = np.flatnonzero(shared) + one.first
        if not self.unmatched and len(rows := np.flatnonzero(one.recorded != other.recorded)):
            has = bool(one.recorded[rows[0]])
            self.unmatched = Divergence(one.first + int(rows[0]), None, "frame", has, not has)
        if len(ticks):
            self.last = int(ticks[-1])
            for name in one.bodies | other.bodies:
                self._compare_body(name, ticks, one.table(name)[shared], other.table(name)[shared])

    def _compare_body(self, name: str, ticks: NDArray[np.intp], a: Table, b: Table) -> None:
        here, there = ~np.isnan(a[:, 0]), ~np.isnan(b[:, 0])
        one_sided = here != there
        gaps = np.abs(np.nan_to_num(a - b))
        gaps[~(here & there)] = 0.0
        turns = gaps[:, _ANGLE] % 360.0
        gaps[:, _ANGLE] = turns = np.minimum(turns, 360.0 - turns)
        differs = gaps > self._error
        rows = np.flatnonzero(one_sided | differs.any(axis=1))
        if not len(rows):
            return
        row, tick = rows[0], int(ticks[rows[0]])
        if one_sided[row]:
            self._keep_earliest(Divergence(tick, name, "present", bool(here[row]), bool(there[row])))
        else:
            column = int(differs[row].argmax())
            kind = bool if FIELDS[column] == "grounded" else float
            self._keep_earliest(
                Divergence(tick, name, FIELDS[column], kind(a[row, column]), kind(b[row, column]))
            )
        if one_sided.any():
            self.one_sided.setdefault(name, int(ticks[one_sided.argmax()]))
        distances = np.hypot(gaps[:, 0], gaps[:, 1])
        self.distance = _larger_gap(self.distance, name, ticks, distances)
        self.turn = _larger_gap(self.turn, name, ticks, turns)
        far = distances > self._tolerance.pixels + self._error
        apart = ticks[one_sided | far | (turns > self._tolerance.degrees + self._error)]
        if len(apart):
            ends = int(apart[0]), int(apart[-1]), *(self.apart or ())
            self.apart = min(ends), max(ends)

    def _keep_earliest(self, found: Divergence) -> None:
        if self.first is None or _rank(found) < _rank(self.first):
            self.first = found


def _rank(found: Divergence) -> tuple[int, bool, bool]:
    """Orders differences by tick, then by likely cause: a body that comes or goes, a pose, a speed."""
    return found.tick, found.field != "present", found.field not in FIELDS[:3]


def _larger_gap(gap: Gap, name: str, ticks: NDArray[np.intp], sizes: Table) -> Gap:
    row = sizes.argmax()
    return Gap(float(sizes[row]), name, int(ticks[row])) if sizes[row] > gap.size else gap


def compare_motion(
    a: Run, b: Run, tolerance: Tolerance, exact: bool, renames: Mapping[str, str]
) -> MotionDiff:
    """Compares poses. `exact` simulates replays again for their full state; they must be reproducible."""
    last, error = min(a.ticks, b.ticks), a.pose_error + b.pose_error
    one, other = (_exact_windows(run, last) if exact else run.pose_windows(last) for run in (a, b))
    pairs: Iterable[_Pair] = zip(one, (window.renamed(renames) for window in other), strict=True)
    step = max(a.pose_step, b.pose_step)
    if a.pose_step != b.pose_step and exact:
        pairs = (_ignore_rounding(pair, a.pose_step < b.pose_step, error) for pair in pairs)
    elif a.pose_step != b.pose_step:
        error += step / 2
    elif not exact:  # Rounding alone can put two poses a step apart on each axis.
        tolerance = Tolerance(max(tolerance.pixels, 1.5 * step), max(tolerance.degrees, step))
    motion = MotionDiff(pairs, tolerance, error)
    if motion.last is None:
        spans = [f"from {next(run.frames()).tick} to {run.ticks}" for run in (a, b)]
        raise ReplayError(
            f"the runs share no tick: one runs {spans[0]}, the other {spans[1]}; offset the ticks"
        )
    return motion


def _ignore_rounding(pair: _Pair, trace_first: bool, error: float) -> _Pair:
    """Treats a trace's pose as exact if it is the replay's rounded one, as in a plain dump."""
    traced, exact = pair if trace_first else pair[::-1]
    for name in traced.bodies.keys() & exact.bodies.keys():
        theirs, ours = traced.bodies[name][:, :3], exact.bodies[name][:, :3]
        np.copyto(ours, theirs, where=np.abs(theirs - np.rint(ours * STEPS) / STEPS) <= error)
    return pair


def _exact_windows(run: Run, last: int) -> Iterator[TickWindow]:
    if not isinstance(run, Replay):
        yield from run.pose_windows(last)
        return
    sink = _WindowSink()
    playback = playback_of(run, sink)
    for window in empty_windows(last):
        playback.advance(window.end - 1 - playback.world.tick)
        sink.drain_into(window)
        yield run.with_grounded(window)


class _WindowSink:
    def __init__(self) -> None:
        self._ids: Sequence[str] = ()
        self._spans: list[Span] = []
        self._tick = 0

    def set_bodies(self, ids: Sequence[str]) -> None:
        self._ids = ids

    def note(self, kind: Note, value: Any) -> None:
        """Ignores the note, which the replay already has."""

    def frames(self, states: bytes, count: int) -> None:
        self._spans.append(Span(self._ids, self._tick, self._tick + count, states))
        self._tick += count

    def drain_into(self, window: TickWindow) -> None:
        for name, first, states in stays_of(self._spans):
            window.put(name, first, states * _UNITS)
        self._spans = []
