"""Stops a handler that hangs, so that the failure can say where it was."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from simcore.usercode.calls import CallTracker

_CHECK_EVERY = 0.45  # Of the limit, so that the second check comes just before it.


@contextmanager
def interrupt_hung_handlers(limit: float | None) -> Iterator[None]:
    """Raises TimeoutError inside a handler that has not returned between two checks.

    It does nothing where there is no alarm signal. Only ending the process stops every kind of hang.
    """
    if not limit or not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return
    last_call: FrameType | None = None

    def check(_: int, frame: FrameType | None) -> None:
        nonlocal last_call
        frame = handler_call(frame)
        if frame and frame is last_call:
            raise TimeoutError(f"it did not return within the test's limit of {limit:g} s")
        last_call = frame

    previous = signal.signal(signal.SIGALRM, check)
    timer = signal.setitimer(signal.ITIMER_REAL, limit * _CHECK_EVERY, limit * _CHECK_EVERY)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
        signal.setitimer(signal.ITIMER_REAL, *timer)


def handler_call(frame: FrameType | None) -> FrameType | None:
    """Returns the frame that has called a handler, if there is one on this frame's stack."""
    while frame and frame.f_code is not CallTracker.call.__code__:
        frame = frame.f_back
    return frame
