"""Interrupts a handler that never returns, so that a slip in an edit does not freeze the play."""

import asyncio
import ctypes
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

from simcore.usercode.hangs import handler_call

T = TypeVar("T")

_CHECK_SECONDS = 2.0


async def run_in_thread(work: Callable[[], T]) -> T:
    """Runs work on a thread. A handler that two checks find in the same call gets a TimeoutError."""
    thread, last_call = 0, None

    def run() -> T:
        nonlocal thread
        thread = threading.get_ident()
        return work()

    task = asyncio.ensure_future(asyncio.to_thread(run))
    while not (await asyncio.wait([task], timeout=_CHECK_SECONDS))[0]:
        call = handler_call(sys._current_frames().get(thread))
        if call and call is last_call:  # A signal would reach only the main thread.
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(TimeoutError))
        last_call = call
    return task.result()
