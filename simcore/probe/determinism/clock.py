"""The game's clock. It moves only when the game waits or ends a frame."""

from __future__ import annotations

import math
from collections.abc import Callable
from time import monotonic, sleep

STEP = 1 / 60  # Seconds in a frame of a game that sets no rate.

_GRAIN = 2**30  # Times are whole numbers of 1/_GRAIN s, so that their sums and differences are exact.
_BUSY_READS = 2000  # So many readings of a clock that stands still are taken for a busy wait.
_BUSY_STEP = 0.002
_MAX_LAG = 0.1  # Seconds. A game that falls further behind real time does not hurry to catch up.


class Clock:
    def __init__(self, real_time: bool, on_advance: Callable[[], None]) -> None:
        self.now = 0.0
        self.listeners = [on_advance]
        self._real_start = monotonic() if real_time else None
        self._reads = 0

    def read(self) -> float:
        """Returns the time for the game, and lets it pass if the game is spinning until it does."""
        self._reads += 1
        if self._reads > _BUSY_READS:
            self.advance(_BUSY_STEP)
        return self.now

    def advance(self, seconds: float) -> None:
        """Lets time pass. It takes real time only while someone is playing."""
        if seconds <= 0:
            return
        self.now += math.ceil(seconds * _GRAIN) / _GRAIN
        self._reads = 0
        if self._real_start is not None:
            ahead = self._real_start + self.now - monotonic()
            if ahead > 0:
                sleep(ahead)
            elif ahead < -_MAX_LAG:
                self._real_start -= ahead
        for listener in self.listeners:
            listener()
