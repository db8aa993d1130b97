"""Puts `time` and `datetime` on the game's clock, and fixes the time zone and the locale.

Only the game's own calls are answered from that clock. Libraries keep real time, which their timeouts need.
"""

from __future__ import annotations

import builtins
import locale
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from numbers import Real
from typing import Any

from ..clock_uses import ELAPSED, TURN
from ..imports import ImportHook
from ..session import Session
from .builtin_types import replace_method
from .clock import start_date

_UPTIME = 1000  # Seconds. Games take a monotonic time near 0 to mean "just now".
_LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"


def install(session: Session, hook: ImportHook) -> None:
    clock, source = session.clock, session.source
    epoch = start_date(session.job["seed"])

    def now() -> float:
        return float(epoch + clock.read())

    def replace(name: str, fake: Callable[..., Any]) -> None:
        real = getattr(time, name)

        def either(*args: Any) -> Any:
            return fake(*args) if source.is_caller() else real(*args)

        setattr(time, name, partial(either))  # Unlike a function, a partial does not bind as a method.

    def default_to_now(real: Any, seconds: float | None = None) -> Any:
        return real(now() if seconds is None else seconds)

    def sleep(seconds: float) -> None:
        valid = isinstance(seconds, Real) and 0 <= float(seconds) < threading.TIMEOUT_MAX
        (clock.sleep if valid else real_sleep)(seconds)  # The real one raises Python's error.

    localtime, strftime, asctime, real_sleep = time.localtime, time.strftime, time.asctime, time.sleep
    starts = {
        "time": epoch,
        "monotonic": _UPTIME,
        "perf_counter": _UPTIME,
        "process_time": 0,
        "thread_time": 0,
    }
    for name, start in starts.items():
        if hasattr(time, name):
            replace(name, lambda start=start: start + clock.read())
            replace(f"{name}_ns", lambda start=start: start * 10**9 + int(clock.read() * 1e9))
    if hasattr(time, "clock_gettime"):
        origins = {time.CLOCK_REALTIME: epoch}
        replace("clock_gettime", lambda which: origins.get(which, _UPTIME) + clock.read())
        replace(
            "clock_gettime_ns", lambda which: origins.get(which, _UPTIME) * 10**9 + int(clock.read() * 1e9)
        )
    for name in ("gmtime", "localtime", "ctime"):
        replace(name, partial(default_to_now, getattr(time, name)))
    replace("strftime", lambda form, when=None: strftime(form, when or localtime(now())))
    replace("asctime", lambda when=None: asctime(when or localtime(now())))
    replace("sleep", sleep)
    vars(threading)["_time"] = time.monotonic  # These two may have imported the real one already.
    hook.after("queue", lambda queue: setattr(queue, "time", time.monotonic))
    hook.after("datetime", partial(_patch_datetime, session, now))
    vars(builtins).update({ELAPSED: _elapsed, TURN: clock.turn})
    _fix_zone_and_locale()


class _Instant(float):
    """The time between two readings of a clock that stood still: zero, but a microsecond as a divisor.

    A real clock never gives zero, so games divide by it. Moving the clock at each reading would let a new
    reading change the whole run.
    """

    scale = 1e-6

    def __rtruediv__(self, other: Any) -> Any:
        return other / self.scale

    def __rfloordiv__(self, other: Any) -> Any:
        return other // self.scale

    def __mul__(self, other: Any) -> Any:
        if type(other) not in (int, float) or other not in (1e3, 1e6, 1e9):
            return float(self) * other
        converted = _Instant()  # To a smaller unit.
        converted.scale = self.scale * other
        return converted

    __rmul__ = __mul__

    def __reduce_ex__(self, protocol: object) -> Any:
        return float, (0.0,)


def _elapsed(difference: Any, whole_nanoseconds: bool) -> Any:
    if type(difference) is float and not difference:
        return _Instant()
    return 1 if whole_nanoseconds and type(difference) is int and not difference else difference


def _patch_datetime(session: Session, game_time: Callable[[], float], module: Any) -> None:
    """Replaces `now` and `utcnow`. `today` asks `time.time` by itself."""
    real_now, real_utcnow = vars(module.datetime)["now"], vars(module.datetime)["utcnow"]

    def now(cls: Any, tz: Any = None) -> Any:
        if session.source.is_caller():
            return cls.fromtimestamp(game_time(), tz)
        return real_now.__get__(None, cls)(tz)

    def utcnow(cls: Any) -> Any:
        if session.source.is_caller():
            return cls.fromtimestamp(game_time(), module.timezone.utc).replace(tzinfo=None)
        return real_utcnow.__get__(None, cls)()

    replace_method(module.datetime, "now", classmethod(now))
    replace_method(module.datetime, "utcnow", classmethod(utcnow))


def _fix_zone_and_locale() -> None:
    for name in [name for name in os.environ if name.startswith(("LC_", "LANGUAGE"))]:
        del os.environ[name]
    os.environ.update(TZ="UTC0", LANG=_LOCALE)
    if hasattr(time, "tzset"):
        time.tzset()
    with suppress(locale.Error):
        locale.setlocale(locale.LC_CTYPE, _LOCALE)  # It decides how `open` reads text.
