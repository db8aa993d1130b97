"""Puts `time.sleep` on the game's clock, and makes the game's threads take turns with its main loop.

A thread runs from its start, or from the end of a sleep, until it sleeps again or ends. The main loop waits
for it meanwhile, so the order of their work is the same in every run.
"""

from __future__ import annotations

import threading
import time
from functools import partial
from typing import Any

from ..session import Session

_TURN_SECONDS = 2.0  # Of real time. A thread that is blocked on something else runs freely after this.


class Scheduler:
    def __init__(self, session: Session) -> None:
        self._clock = session.clock
        self._sleepers: list[tuple[float, threading.Event, threading.Thread]] = []
        self._paused: dict[threading.Thread, threading.Event] = {}
        session.clock.listeners.append(self._wake_due)

    def start(self, thread: Any, real_start: Any) -> None:
        paused = self._paused[thread] = threading.Event()
        run = thread.run

        def run_then_yield() -> None:
            try:
                run()
            finally:
                self._paused.pop(thread).set()

        thread.run = run_then_yield
        real_start(thread)
        paused.wait(_TURN_SECONDS)

    def sleep(self, seconds: float) -> None:
        thread = threading.current_thread()
        if thread is threading.main_thread():
            self._clock.advance(seconds)
            return
        alarm = threading.Event()
        self._sleepers.append((self._clock.now + seconds, alarm, thread))
        if thread in self._paused:
            self._paused[thread].set()
        alarm.wait()

    def finish(self, thread: threading.Thread, timeout: float | None) -> None:
        """Lets time pass for a sleeping thread that the main loop is waiting for."""
        end = self._clock.now + (float("inf") if timeout is None else timeout)
        while self._clock.now < end and (due := [when for when, _, who in self._sleepers if who is thread]):
            self._clock.advance(max(min(due[0], end) - self._clock.now, 1e-6))

    def _wake_due(self) -> None:
        if not self._sleepers or threading.current_thread() is not threading.main_thread():
            return
        for sleeper in sorted(self._sleepers, key=lambda sleeper: sleeper[0]):
            when, alarm, thread = sleeper
            if when <= self._clock.now:
                self._sleepers.remove(sleeper)
                paused = self._paused.get(thread)
                if paused:
                    paused.clear()
                alarm.set()
                if paused:
                    paused.wait(_TURN_SECONDS)


def install(session: Session) -> None:
    scheduler, source = Scheduler(session), session.source
    thread_class: Any = threading.Thread
    real_sleep, real_start, real_join = time.sleep, thread_class.start, thread_class.join

    def sleep(seconds: float) -> None:
        (scheduler.sleep if source.is_caller() else real_sleep)(seconds)

    def start(thread: Any) -> None:
        if not source.is_caller():
            real_start(thread)
            return
        if isinstance(thread, threading.Timer):
            thread.finished.wait = scheduler.sleep  # type: ignore[method-assign, assignment]
        scheduler.start(thread, real_start)

    def join(thread: threading.Thread, timeout: float | None = None) -> None:
        if threading.current_thread() is threading.main_thread():
            scheduler.finish(thread, timeout)
        real_join(thread, timeout)

    time.sleep = partial(sleep)
    thread_class.start, thread_class.join = start, join
