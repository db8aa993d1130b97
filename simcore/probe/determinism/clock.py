"""The game's clock. It moves only when the game waits or ends a frame, so reading it changes nothing."""

from __future__ import annotations

import math
from _thread import get_ident
from collections.abc import Callable
from time import monotonic, sleep

from .scheduler import Scheduler

STEP = 1 / 60  # Seconds in a frame of a game that sets no rate.

_EPOCH = 1_735_732_800  # Noon on 1 January 2025, UTC.
_GRAIN = 2**30  # Times are whole numbers of 1/_GRAIN s, so that their sums and differences are exact.
_MAX_LAG = 0.1  # Seconds. A game that falls further behind real time does not hurry to catch up.
_SHORTEST_NAP = 0.001  # Seconds, for a thread. One that loops on `sleep(0)` must let the main loop run.

# A game may also wait by spinning, or work until a deadline. Time then passes in steps.
_BUSY_STEP = 0.002
_BUSY_TURNS = 250  # Of a loop that has a deadline. Each later turn is a step.
_BUSY_READS = 2000  # So many readings are a step. It is more than the sprites of a frame make.
_LONG_SPIN_STEPS, _LONG_SPIN_READS = 10, 50  # After so many steps in a row, fewer readings make one.


def start_date(seed: int) -> int:
    """Returns the Unix time at which a run starts. It varies so that `seed(time.time())` follows the seed."""
    return _EPOCH + seed % 1_000_000


class Clock:
    def __init__(self, real_time: bool, on_advance: Callable[[], None]) -> None:
        self.now = 0.0
        self.frame = 0  # The tick in progress.
        self.frame_started = 0.0
        self.listeners = [on_advance]
        self.threads = Scheduler()
        self._real_start = monotonic() if real_time else None
        self._reads = self._turns = self._steps = 0

    def start_frame(self) -> None:
        self.frame += 1
        self.frame_started, self.threads.drawer = self.now, get_ident()

    def read(self) -> float:
        """Returns the time for the game, and lets it pass if the game is spinning until it does."""
        self._reads += 1
        if self._reads > (_BUSY_READS if self._steps < _LONG_SPIN_STEPS else _LONG_SPIN_READS):
            self._spin()
        return self.now

    def turn(self) -> None:
        """Notes a turn of a loop that ends only once time has passed."""
        self._turns += 1
        if self._turns > _BUSY_TURNS:
            self._spin()

    def advance(self, seconds: float) -> None:
        """Lets time pass. It takes real time only while someone is playing."""
        if seconds > 0:
            self.wait(None, seconds)

    def sleep(self, seconds: float) -> None:
        self.advance(seconds if self.threads.in_main() else max(seconds, _SHORTEST_NAP))

    def wait(self, ready: Callable[[], object] | None, timeout: float | None) -> None:
        """Blocks the calling thread until `ready()` is true, or the timeout has passed on this clock.

        Only the main thread moves the clock. It stops at each time when another thread is due.
        """
        threads = self.threads
        end = math.inf if timeout is None else self.now + math.ceil(timeout * _GRAIN) / _GRAIN
        if not threads.in_main():
            threads.park(lambda: self.now >= end or (ready and ready()), end)
        if not threads.in_main():  # It may have taken over while it was parked.
            return
        threads.run_ready()
        while self.now < end and not (ready and ready()):
            due = min(end, threads.next_due(self.now))
            if not ready or not threads.wait_for_outside(ready, self.now, due):
                self._move_to(due)
            threads.run_ready()

    def _spin(self) -> None:
        turns, steps = self._turns, self._steps
        self.advance(_BUSY_STEP)
        self._turns, self._steps = turns, steps + 1

    def _move_to(self, time: float) -> None:
        self.now = time
        self._reads = self._turns = self._steps = 0
        if self._real_start is not None:
            ahead = self._real_start + self.now - monotonic()
            if ahead > 0:
                sleep(ahead)
            elif ahead < -_MAX_LAG:
                self._real_start -= ahead
        for listener in self.listeners:
            listener()
