"""Keeps game code that hangs from hanging the server."""

import ctypes
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from traceback import walk_stack
from typing import TypeVar

from simcore.subjects.game.loading import GameModule
from simcore.usercode import CallTracker

T = TypeVar("T")

_CHECK_SECONDS = 2.0
# How many checks may find the same call of the user's code. Loading may import a large library.
_CHECKS_ALLOWED = {CallTracker.call.__code__: 1, GameModule.load.__code__: 4}


def run_watched(work: Callable[[], T]) -> Future[T]:
    """Starts work on a thread, and raises TimeoutError in any game code there that does not return.

    The threads are daemons, so that Ctrl-C ends the process even if that code catches the error.
    """
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    future.set_running_or_notify_cancel()  # From now on it cannot be cancelled.
    worker = threading.Thread(target=run, daemon=True)
    worker.start()
    threading.Thread(target=_watch, args=(worker,), daemon=True).start()
    return future


def _watch(worker: threading.Thread) -> None:
    last_call, checks, ident = None, 0, worker.ident or 0
    worker.join(_CHECK_SECONDS)
    while worker.is_alive() and (top := sys._current_frames().get(ident)):
        call = next((frame for frame, _ in walk_stack(top) if frame.f_code in _CHECKS_ALLOWED), None)
        last_call, checks = call, checks + 1 if call is last_call else 1
        if call and checks > _CHECKS_ALLOWED[call.f_code]:  # A signal would reach only the main thread.
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(ident), ctypes.py_object(TimeoutError))
        worker.join(_CHECK_SECONDS)
