"""Puts the waits of the game's threads on its clock.

Events, conditions, semaphores, queues, timers and futures are Python's own. They all wait on a lock,
so only locks, `join` and the selector of an asyncio loop are replaced.
"""

from __future__ import annotations

import sys
import threading
from _thread import allocate_lock
from functools import partial
from typing import Any

from ..imports import ImportHook
from ..session import Session
from ..source import HELPERS


def install(session: Session, hook: ImportHook) -> None:
    _patch_locks(session)
    _patch_threads(session)
    hook.after("queue", lambda queue: setattr(queue, "SimpleQueue", queue._PySimpleQueue))
    hook.after("asyncio", partial(_patch_asyncio, session))


def _patch_locks(session: Session) -> None:
    clock, source = session.clock, session.source
    module: Any = threading
    real_rlock = module._CRLock

    def is_for_game() -> bool:
        """A helper's lock may be the game's later, even if a library or an import makes it."""
        names = sys._getframe(2).f_globals
        return names.get("__name__") in HELPERS or names.get("__file__") in source.files

    class Lock:
        __slots__ = ("__weakref__", "_lock", "_waiters")

        def __new__(cls) -> Any:
            return super().__new__(cls) if is_for_game() else allocate_lock()

        def __init__(self) -> None:
            self._lock, self._waiters = allocate_lock(), 0

        def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
            waits = blocking and (timeout == -1 or 0 < timeout <= threading.TIMEOUT_MAX)
            if waits and self._lock.acquire(False):
                return True
            if not waits or not source.is_caller():
                return self._lock.acquire(blocking, timeout)
            self._waiters += 1
            try:
                while True:
                    clock.wait(lambda: not self._lock.locked(), None if timeout < 0 else timeout)
                    if (acquired := self._lock.acquire(False)) or timeout > 0:
                        return acquired
            finally:
                self._waiters -= 1

        def release(self, *exception: object) -> None:
            self._lock.release()
            if self._waiters:
                clock.threads.run_ready()

        __enter__, __exit__ = acquire, release

        def locked(self) -> bool:
            return self._lock.locked()

        def __repr__(self) -> str:
            return repr(self._lock)

        def _at_fork_reinit(self) -> None:
            self._lock, self._waiters = allocate_lock(), 0

    module.Lock = module._allocate_lock = Lock
    module._CRLock = lambda: module._PyRLock() if source.is_caller() else real_rlock()


def _patch_threads(session: Session) -> None:
    clock, source, threads = session.clock, session.source, session.clock.threads
    kind: Any = threading.Thread
    real_start, real_join, real_is_alive = kind.start, kind.join, kind.is_alive

    def start(thread: Any) -> None:
        if source.is_caller() and thread._initialized and thread.ident is None:
            threads.start(thread, real_start, real_join)
        else:
            real_start(thread)

    def join(thread: Any, timeout: float | None = None) -> None:
        if not threads.has_ended(thread) and thread is not threading.current_thread():
            clock.wait(partial(threads.has_ended, thread), timeout)
            timeout = timeout and 0
        real_join(thread, timeout)

    def is_alive(thread: Any) -> Any:
        if source.is_caller():
            clock.read()  # The game may spin until the thread ends.
        return real_is_alive(thread)

    kind.start, kind.join, kind.is_alive = start, join, is_alive


def _patch_asyncio(session: Session, asyncio: Any) -> None:
    clock, kind = session.clock, asyncio.BaseEventLoop
    real_time, real_run_once = kind.time, kind._run_once

    def select(loop: Any, real_select: Any, timeout: float | None) -> list[Any]:
        events: list[Any] = []

        def ready() -> object:
            if not events:
                events.extend(real_select(0))
            return events

        # Besides the loop's own socket, which other threads wake it with.
        ready.outside = len(getattr(loop._selector, "get_map", tuple)()) > 1  # type: ignore[attr-defined]
        if not ready() and timeout != 0:
            clock.wait(ready, timeout)
        return events

    def run_in_turns(loop: Any) -> None:
        if "select" not in vars(loop._selector):
            loop._selector.select = partial(select, loop, loop._selector.select)
        real_run_once(loop)

    kind.time = lambda loop: clock.read() if clock.threads.takes_turns() else real_time(loop)
    kind._run_once = lambda loop: (run_in_turns if clock.threads.takes_turns() else real_run_once)(loop)
