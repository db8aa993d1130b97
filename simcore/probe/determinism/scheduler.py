"""Makes the game's threads take turns with the main one.

A thread runs from its start, or from the end of a wait, until it waits again or ends. The main thread stands
still meanwhile, so the order of their work is the same in every run.
"""

from __future__ import annotations

import math
import os
import sys
from _thread import allocate_lock, get_ident
from collections.abc import Callable
from time import monotonic, process_time, sleep
from types import FrameType
from typing import Any

from ..source import PROBE

# A thread that does not end its turn runs freely from then on.
_BLOCKED_SECONDS = 2.0  # Of real time, in which the process does next to nothing: the thread reads a socket.
_IDLE_SHARE = 0.02  # Of a processor.
_BUSY_SECONDS = 3.0  # Of processor time: the thread never waits.

_MAX_ROUNDS = 1000  # Threads that only wake each other go on later, so that the main loop runs too.
_POLL_SECONDS = 0.001


def _is_idle(processor_seconds: float) -> bool:
    return processor_seconds < _IDLE_SHARE * _BLOCKED_SECONDS


def _module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


class _Worker:
    """A thread other than the main one. Its locks are signals: one thread releases, the other acquires."""

    def __init__(self, thread: Any) -> None:
        self.thread = thread  # None for a library's thread, which is running some of the game's code.
        self.free = thread is None
        self.ready: Callable[[], object] | None = None  # Whether its wait is over. None while it runs.
        self.due = math.inf
        self.resumed, self.paused = allocate_lock(), allocate_lock()
        self.resumed.acquire()
        self.paused.acquire()
        self.join: Callable[[], None] | None = None  # Set once its work is done.

    def end_turn(self) -> None:
        if not self.free:
            self.paused.release()

    def take_turn(self) -> None:
        self.ready = None
        used = began = process_time()
        self.resumed.release()
        while not self.free and not self.paused.acquire(timeout=_BLOCKED_SECONDS):
            before, used = used, process_time()
            self.free = _is_idle(used - before) or used - began > _BUSY_SECONDS


class Scheduler:
    def __init__(self) -> None:
        self._forget()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._forget)

    def _forget(self) -> None:
        self._main = self.drawer = get_ident()  # The drawer is the thread that ended the last tick.
        self._workers: dict[int, _Worker] = {}  # By thread id, in the order in which they started.
        self._running = False

    def in_main(self) -> bool:
        return get_ident() == self._main

    def main_draws(self) -> bool:
        return self.drawer == self._main

    def takes_turns(self) -> bool:
        """Whether the calling thread is the main one, or one that the game started."""
        return self.in_main() or get_ident() in self._workers

    def any_alive(self) -> bool:
        """Whether the game or one of its libraries has a Python thread, which a fork would lose."""
        return bool(self._workers) or self._any_outside()

    def start(self, thread: Any, real_start: Callable[[Any], None], real_join: Callable[[Any], None]) -> None:
        """Starts a thread of the game's. Its first turn comes as soon as the main thread has control."""
        worker, run = _Worker(thread), thread.run
        worker.ready = lambda: True

        def run_in_turns() -> None:
            worker.resumed.acquire()
            try:
                run()
            finally:
                del thread.run
                worker.join = lambda: real_join(thread)
                worker.end_turn()

        thread.run = run_in_turns
        real_start(thread)
        self._workers[thread.ident] = worker
        self.run_ready()

    def has_ended(self, thread: Any) -> bool:
        return getattr(self._workers.get(thread.ident), "thread", None) is not thread  # Ids are used again.

    def all_done(self) -> bool:
        """Whether no thread is left that would keep Python from exiting, except idle ones of a pool."""
        workers = [one for one in list(self._workers.values()) if one.thread and not one.thread.daemon]
        return all(worker.ready and worker.due == math.inf for worker in workers)

    def park(self, ready: Callable[[], object], due: float) -> None:
        """Ends the calling thread's turn until `ready()` is true, which it is by the time `due`.

        If this thread draws the frames, and the main one is blocked for good, it becomes the main one.
        """
        ident, used = get_ident(), process_time()
        worker = self._workers.setdefault(ident, _Worker(None))
        worker.due, worker.ready = due, ready
        worker.end_turn()
        while not worker.resumed.acquire(timeout=_BLOCKED_SECONDS if ident == self.drawer else -1):
            before, used = used, process_time()
            if _is_idle(used - before) and _module_of(sys._current_frames()[self._main]) != __name__:
                self._main, worker.thread = ident, None
                break
        if worker.thread is None:
            del self._workers[ident]

    def run_ready(self) -> None:
        """Gives turns to the threads whose waits are over, until all of them wait."""
        if not self._workers or self._running or not self.in_main():
            return
        self._running = True
        try:
            for _ in range(_MAX_ROUNDS):
                if not sum(self._serve(ident, worker) for ident, worker in list(self._workers.items())):
                    break
        finally:
            self._running = False

    def next_due(self, now: float) -> float:
        times = (worker.due for worker in list(self._workers.values()) if worker.ready and worker.due > now)
        return min(times, default=math.inf)

    def wait_for_outside(self, ready: Callable[[], object], now: float, due: float) -> bool:
        """Waits in real time, if something that takes no turns may end the wait. Returns whether it acted."""
        end = monotonic() + due - now
        while monotonic() < end and (
            due == math.inf or getattr(ready, "outside", False) or self._any_outside()
        ):
            woken = (one.join or (one.ready and one.ready()) for one in list(self._workers.values()))
            if ready() or any(woken) or self.next_due(now) < due:
                return True
            sleep(_POLL_SECONDS)
        return bool(ready())

    def _serve(self, ident: int, worker: _Worker) -> bool:
        """Returns whether the thread had a turn or ended, either of which may end another's wait."""
        served = bool(worker.ready and worker.ready())
        if served:
            worker.take_turn()
        if worker.join:
            if self._workers.get(ident) is worker:
                del self._workers[ident]
            worker.join()
            return True
        return served and not worker.free

    def _any_outside(self) -> bool:
        """Whether a thread is running freely. The probe's own, and those that are parked, do not count."""
        workers = dict(self._workers)
        others = (
            _module_of(frame)
            for ident, frame in sys._current_frames().items()
            if ident != self._main and ident not in workers
        )
        return any(not worker.ready for worker in workers.values()) or any(
            not module.startswith(PROBE) or module.startswith(f"{PROBE}determinism") for module in others
        )
