"""Puts `pygame.time` on the game's clock."""

from __future__ import annotations

from typing import Any

from ..determinism.clock import STEP, Clock
from .events import EventQueue


def install(pygame: Any, clock: Clock, events: EventQueue) -> None:
    class FrameClock:
        """Stands in for `pygame.time.Clock`. Every frame takes exactly the time that the game asks for."""

        def __init__(self) -> None:
            self._last, self._milliseconds, self._fps = clock.now, 0, 0.0

        def tick(self, framerate: float = 0) -> int:
            clock.advance(self._last + (1 / framerate if framerate > 0 else STEP) - clock.now)
            self._milliseconds = int(clock.now * 1000) - int(self._last * 1000)
            self._fps = round(1 / (clock.now - self._last), 3)
            self._last = clock.now
            return self._milliseconds

        tick_busy_loop = tick

        def get_time(self) -> int:
            return self._milliseconds

        get_rawtime = get_time

        def get_fps(self) -> float:
            return self._fps

    def wait(milliseconds: int) -> int:
        clock.advance(milliseconds / 1000)
        return max(milliseconds, 0)

    def set_timer(event: Any, millis: int, loops: int = 0) -> None:
        event = pygame.event.Event(event) if isinstance(event, int) else event
        events.stop_timer(event.type)
        if millis > 0:
            events.start_timer(event.type, event, millis / 1000, millis / 1000, int(loops))

    module = pygame.time
    module.Clock, module.wait, module.delay, module.set_timer = FrameClock, wait, wait, set_timer
    module.get_ticks = lambda: int(clock.read() * 1000)
    if hasattr(pygame, "Clock"):
        pygame.Clock = FrameClock
