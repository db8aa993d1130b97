"""Dates files by the game's clock. Their real dates differ in every run, and in every checkout."""

from __future__ import annotations

import os
from typing import Any

from ..determinism.clock import Clock

_BILLION = 10**9


class Dates:
    """A file has one date: when it was last opened for writing, or else the start of the run."""

    def __init__(self, start: int, clock: Clock) -> None:
        self._start, self._clock = start * _BILLION, clock
        self._known: dict[str, int] = {}  # In nanoseconds, by path.

    def set(self, path: str, date: int | None = None) -> None:
        self._known[path] = self._start + int(self._clock.now * _BILLION) if date is None else date

    def move(self, old: str, new: str) -> None:
        """A file keeps its date when it is renamed, and so does all that is in a folder."""
        self._known.pop(new, None)
        for path in [path for path in self._known if (path + os.sep).startswith(old + os.sep)]:
            self._known[new + path[len(old) :]] = self._known.pop(path)

    def put_in(self, status: Any, path: str) -> os.stat_result:
        date = self._known.get(path, self._start)
        fields, named = status.__reduce__()[1]
        for name in named:
            if "time" in name:
                named[name] = date if name.endswith("_ns") else date / _BILLION
        return os.stat_result((*fields[:7], *[date // _BILLION] * 3), named)
