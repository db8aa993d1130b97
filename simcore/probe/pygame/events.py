"""Replaces pygame's event queue.

The game sees only scripted input, its timers and what it posts itself. SDL's own queue also holds events of
the window and the devices, which come at other times in every run.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

from ..determinism.clock import Clock

_CAPACITY = 65535  # SDL's.


class EventQueue:
    def __init__(self, pygame: Any, clock: Clock, polled: Callable[..., None]) -> None:
        self.real_get = pygame.event.get
        self._pygame, self._clock, self._polled = pygame, clock, polled
        self._events: list[Any] = []
        self._timers: dict[Hashable, tuple[float, float, int, Any]] = {}  # Due, interval, times left, event.
        self._block_all = False
        self._exceptions: set[int] = set()  # The types that go against `_block_all`.
        clock.listeners.append(self._fire_timers)
        for name in ("get", "poll", "peek", "wait", "clear", "pump", "post", "get_blocked"):
            setattr(pygame.event, name, getattr(self, name))
        pygame.event.set_blocked = lambda types: self._block(types, True)
        pygame.event.set_allowed = lambda types: self._block(types, False)

    def add(self, kind: int, **attributes: Any) -> None:
        self.post(self._pygame.event.Event(kind, attributes))

    def start_timer(self, key: Hashable, event: Any, delay: float, interval: float, times: int) -> None:
        """Posts an event after a delay and then at an interval: so many times, or for ever if 0."""
        self._timers[key] = (self._clock.now + delay, interval, times, event)

    def stop_timer(self, key: Hashable) -> None:
        self._timers.pop(key, None)

    def post(self, event: Any) -> bool:
        if self.get_blocked(event.type) or len(self._events) >= _CAPACITY:
            return False
        self._events.append(event)
        return True

    def pump(self) -> None:
        if not self._pygame.display.get_init():
            raise self._pygame.error("video system not initialized")
        self._polled()

    def get(self, eventtype: Any = None, pump: bool = True, exclude: Any = None) -> list[Any]:
        self.pump()
        wanted, unwanted = _types(eventtype), _types(exclude)
        taken: list[Any] = []
        left: list[Any] = []
        for event in self._events:
            matches = (eventtype is None or event.type in wanted) and event.type not in unwanted
            (taken if matches else left).append(event)
        self._events = left
        return taken

    def clear(self, eventtype: Any = None, pump: bool = True) -> None:
        self.get(eventtype)

    def poll(self) -> Any:
        if not self._events:
            self.pump()
        return self._events.pop(0) if self._events else self._no_event()

    def peek(self, eventtype: Any = None, pump: bool = True) -> Any:
        self.pump()
        if eventtype is None:
            return self._events[0] if self._events else self._no_event()
        return any(event.type in _types(eventtype) for event in self._events)

    def wait(self, timeout: int = 0) -> Any:
        end = self._clock.now + timeout / 1000
        while not self._events and (not timeout or self._clock.now < end):
            self._polled(waiting=True)
        return self._events.pop(0) if self._events else self._no_event()

    def get_blocked(self, types: Any) -> bool:
        return any((kind in self._exceptions) != self._block_all for kind in _types(types))

    def _block(self, types: Any, blocked: bool) -> None:
        if types is None:
            self._block_all, self._exceptions = blocked, set()
        elif blocked == self._block_all:
            self._exceptions -= _types(types)
        else:
            self._exceptions |= _types(types)

    def _no_event(self) -> Any:
        return self._pygame.event.Event(self._pygame.NOEVENT)

    def _fire_timers(self) -> None:
        while self._timers:
            key = min(self._timers, key=lambda key: self._timers[key][0])
            due, interval, times, event = self._timers[key]
            if due > self._clock.now:
                return
            self.add(event.type, **event.dict)
            if times == 1:
                del self._timers[key]
            else:
                self._timers[key] = (due + interval, interval, max(times - 1, 0), event)


def _types(types: Any) -> set[int]:
    return set() if types is None else {types} if isinstance(types, int) else set(types)
