"""A run's bodies as columns of numbers, a window of ticks at a time, so that long runs fit in memory."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from simcore.engine.frames import Note
from simcore.geometry.maths import DEGREES
from simcore.replay.poses import TickWindow, empty_windows
from simcore.replay.replay import Replay
from simcore.runner.resimulation import playback_of

_UNITS = np.array([1.0, 1.0, DEGREES, 1.0, 1.0, DEGREES])


def exact_windows(replay: Replay, last: int) -> Iterator[TickWindow]:
    """Yields the full state, by simulating again. The replay must be reproducible here."""
    sink = _WindowSink()
    playback = playback_of(replay, sink)
    for window in empty_windows(last):
        playback.advance(window.end - 1 - playback.world.tick)
        sink.drain_into(window)
        yield replay.with_grounded(window)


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
