"""A run's bodies as columns of numbers, a window of ticks at a time, so that long runs fit in memory."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcore.compare.formatting import progress
from simcore.engine.frames import Note
from simcore.geometry.maths import DEGREES
from simcore.replay.poses import STEPS
from simcore.replay.replay import Replay, reader_of
from simcore.replay.trace import Trace, precision_of
from simcore.runner.resimulation import playback_of

FIELDS = ("x", "y", "angle", "vx", "vy", "spin", "grounded")

Table = NDArray[np.float64]  # A row for each tick and a column for each field. NaN is what was not recorded.

_WINDOW_TICKS = 256
_UNITS = np.array([1.0, 1.0, DEGREES, 1.0, 1.0, DEGREES])


@dataclass
class TickWindow:
    first: int
    recorded: NDArray[np.bool_]  # Which of its ticks the run has a frame for.
    bodies: dict[str, Table] = field(default_factory=dict)

    @property
    def end(self) -> int:
        return self.first + len(self.recorded)

    def table(self, name: str) -> Table:
        if name not in self.bodies:
            self.bodies[name] = np.full((len(self.recorded), len(FIELDS)), np.nan)
        return self.bodies[name]

    def renamed(self, renames: Mapping[str, str]) -> "TickWindow":
        return replace(self, bodies={renames.get(name, name): rows for name, rows in self.bodies.items()})

    def put(self, name: str, first: int, rows: Table) -> None:
        """Stores those of a body's rows that fall within the window."""
        start, end = max(first, self.first), min(first + len(rows), self.end)
        if start < end:
            inside = rows[start - first : end - first]
            self.table(name)[start - self.first : end - self.first, : rows.shape[1]] = inside


def _empty_windows(last: int) -> Iterator[TickWindow]:
    for first in range(0, last + 1, _WINDOW_TICKS):
        progress.info("comparing tick %d of %d", first, last)
        yield TickWindow(first, np.ones(min(_WINDOW_TICKS, last + 1 - first), np.bool_))


def trace_windows(trace: Trace, last: int) -> Iterator[TickWindow]:
    _, without_angle = precision_of(trace)
    for window in _empty_windows(last):
        window.recorded[:] = False
        for frame in trace.frames(window.first):
            if frame.tick >= window.end:
                break
            row = frame.tick - window.first
            window.recorded[row] = True
            for name, s in frame.bodies.items():
                angle = None if name in without_angle else s.angle
                window.table(name)[row] = s.x, s.y, angle, s.vx, s.vy, s.spin, s.grounded
        yield window


def stored_windows(replay: Replay, last: int) -> Iterator[TickWindow]:
    """Yields the poses in the file, which are rounded."""
    reader = reader_of(replay)
    for window in _empty_windows(last):
        for chunk in reader.chunks(window.first):
            for (name, first, _), track in zip(chunk.tracks, reader.tracks(chunk), strict=True):
                window.put(name, first, track.T / STEPS)
            if chunk.end >= window.end:
                break
        yield _with_grounded(window, replay)


def exact_windows(replay: Replay, last: int) -> Iterator[TickWindow]:
    """Yields the full state, by simulating again. The replay must be reproducible here."""
    sink = _WindowSink()
    playback = playback_of(replay, sink)
    for window in _empty_windows(last):
        playback.advance(window.end - 1 - playback.world.tick)
        sink.drain_into(window)
        yield _with_grounded(window, replay)


def _with_grounded(window: TickWindow, replay: Replay) -> TickWindow:
    if "hero" in window.bodies:
        grounded = window.bodies["hero"][:, FIELDS.index("grounded")]
        for chunk in takewhile(lambda c: c.first < window.end, reader_of(replay).chunks(window.first)):
            for tick, contacts in chunk.hero:
                grounded[max(tick - window.first, 0) :] = contacts.grounded
    return window


class _WindowSink:
    def __init__(self) -> None:
        self._runs: list[tuple[Sequence[str], list[bytes], list[int]]] = []

    def set_bodies(self, ids: Sequence[str]) -> None:
        self._runs.append((ids, [], []))

    def note(self, kind: Note, value: Any) -> None:
        """Ignores the note, which the replay already has."""

    def frames(self, states: bytes, count: int) -> None:
        self._runs[-1][1].append(states)
        self._runs[-1][2].append(count)

    def drain_into(self, window: TickWindow) -> None:
        tick = window.first
        for ids, states, counts in self._runs:
            rows = np.frombuffer(b"".join(states), "<f8").reshape(sum(counts), len(ids), 6) * _UNITS
            for number, name in enumerate(ids):
                window.put(name, tick, rows[:, number])
            tick += len(rows)
        self._runs = [(self._runs[-1][0], [], [])]
