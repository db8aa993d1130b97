"""Puts `pygame.time` on the game's clock."""

from __future__ import annotations

import math
from operator import index
from typing import Any

from ..determinism.clock import STEP, Clock
from .events import EventQueue


def install(pygame: Any, clock: Clock, events: EventQueue) -> None:
    pacer: Any = None  # The clock that last set a frame rate.
    paced_frame = 0

    class FrameClock:
        """Stands in for `pygame.time.Clock`. Every frame takes exactly the time that the game asks for."""

        def __init__(self) -> None:
            self._last, self._milliseconds, self._busy, self._fps = clock.now, 0, 0, 0.0

        def tick(self, framerate: float = 0) -> int:
            nonlocal pacer, paced_frame
            called = clock.now
            if math.isfinite(framerate) and framerate > 0:  # It raises pygame's error for what is no number.
                pacer, paced_frame, period = self, clock.frame, 1 / framerate
                # A frame in which no time passes is given STEP, after which a faster game is late again.
                late = period < STEP and self._last + period <= called == clock.frame_started
                clock.advance(period if late else self._last + period - called)
            elif pacer not in (None, self) and clock.frame - paced_frame <= 1:
                clock.read()  # This one is only a stopwatch.
            else:
                clock.advance(self._last + STEP - called)
                called = clock.now
            self._milliseconds = int(clock.now * 1000) - int(self._last * 1000)
            self._busy = min(max(int(called * 1000) - int(self._last * 1000), 1), self._milliseconds)
            if clock.now > self._last:
                self._fps = round(1 / (clock.now - self._last), 3)
            self._last = clock.now
            return self._milliseconds

        tick_busy_loop = tick

        def get_time(self) -> int:
            return self._milliseconds

        def get_rawtime(self) -> int:
            """The frame's time without the wait for the frame rate. Its work counts as a millisecond."""
            return self._busy

        def get_fps(self) -> float:
            return self._fps

    def wait(milliseconds: int) -> int:
        clock.sleep(index(milliseconds) / 1000)
        return max(milliseconds, 0)

    def set_timer(event: Any, millis: int, loops: int = 0) -> None:
        event = pygame.event.Event(event) if isinstance(event, int) else event
        events.stop_timer(event.type)
        if millis > 0:
            events.start_timer(event.type, event, millis / 1000, millis / 1000, int(loops))

    module = pygame.time
    module.Clock, module.wait, module.delay, module.set_timer = FrameClock, wait, wait, set_timer
    module.get_ticks = lambda: int(clock.read() * 1000)
    pygame.sprite.get_ticks = module.get_ticks  # `LayeredDirty` times itself.
    if hasattr(pygame, "Clock"):
        pygame.Clock = FrameClock
