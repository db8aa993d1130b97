"""Puts `time`, `datetime` and asyncio on the game's clock.

Only the game's own calls are answered from it. Libraries keep real time, which their timeouts need.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from ..imports import ImportHook
from ..session import Session

_EPOCH = 1_735_732_800  # Noon on 1 January 2025, UTC.
_UPTIME = 1000  # Seconds. Games take a monotonic time near 0 to mean "just now".


def install(session: Session, hook: ImportHook) -> None:
    clock, source = session.clock, session.source
    epoch = _EPOCH + session.job["seed"] % 1_000_000  # So that `random.seed(time.time())` follows the seed.

    def now() -> float:
        return float(epoch + clock.read())

    def replace(name: str, fake: Callable[..., Any]) -> None:
        real = getattr(time, name)

        def either(*args: Any) -> Any:
            return fake(*args) if source.is_caller() else real(*args)

        setattr(time, name, partial(either))  # Unlike a function, a partial does not bind as a method.

    starts = {"time": epoch, "monotonic": _UPTIME, "perf_counter": _UPTIME, "process_time": 0}
    for name, start in starts.items():
        replace(name, lambda start=start: start + clock.read())
        replace(f"{name}_ns", lambda start=start: start * 10**9 + int(clock.read() * 1e9))
    gmtime, strftime, asctime = time.gmtime, time.strftime, time.asctime
    for name in ("gmtime", "localtime"):
        replace(name, lambda seconds=None: gmtime(now() if seconds is None else seconds))
    replace("strftime", lambda form, when=None: strftime(form, when or gmtime(now())))
    replace("asctime", lambda when=None: asctime(when or gmtime(now())))
    replace("ctime", lambda seconds=None: asctime(gmtime(now() if seconds is None else seconds)))
    hook.after("datetime", partial(_patch_datetime, session, now))
    hook.after("asyncio", partial(_patch_asyncio, session))


def _patch_datetime(session: Session, now: Callable[[], float], module: Any) -> None:
    real: Any = module.datetime

    class StandIn(type):
        def __instancecheck__(cls, value: object) -> bool:
            return isinstance(value, real) if cls is datetime else super().__instancecheck__(value)

    class datetime(real, metaclass=StandIn):  # type: ignore[misc]
        __slots__ = ()
        __module__, __qualname__ = "datetime", "datetime"  # Pickle finds the class by these.

        @classmethod
        def now(cls, tz: Any = None) -> Any:
            if not session.source.is_caller():
                return real.now(tz)
            return cls.fromtimestamp(now(), tz or module.timezone.utc).replace(tzinfo=tz)

        @classmethod
        def utcnow(cls) -> Any:
            seconds = now() if session.source.is_caller() else time.time()
            return cls.fromtimestamp(seconds, module.timezone.utc).replace(tzinfo=None)

    module.datetime = datetime


def _patch_asyncio(session: Session, asyncio: Any) -> None:
    """Makes an idle event loop skip to its next timer."""
    clock, run_once = session.clock, asyncio.BaseEventLoop._run_once

    def skip_idle_time(loop: Any) -> None:
        if not loop._ready and loop._scheduled:
            clock.advance(loop._scheduled[0].when() - clock.now)
        run_once(loop)

    asyncio.BaseEventLoop.time = lambda loop: clock.now
    asyncio.BaseEventLoop._run_once = skip_idle_time
