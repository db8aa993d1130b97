"""Replaces pygame's event queue.

The game sees only scripted input, its timers and what it posts itself. SDL's own queue cannot hold them: it
also gets events of the window and the devices, at other times in every run, and in a play it holds the
player's input until the tick ends. pygame's own functions still check the arguments.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any

from ..determinism.clock import Clock

_CAPACITY = 65535  # SDL's.


class EventQueue:
    def __init__(self, pygame: Any, clock: Clock, polled: Callable[..., None]) -> None:
        self.real_get, self._real_peek = pygame.event.get, pygame.event.peek
        self.on_pump: list[Callable[[], None]] = []
        self.on_clear: list[Callable[[], None]] = []
        self.on_quit: list[Callable[[], None]] = [self._reset]
        self._pygame, self._clock, self._polled = pygame, clock, polled
        self._events: list[Any] = []
        self._timers: dict[Hashable, tuple[float, float, int, Any]] = {}  # Due, interval, times left, event.
        self._block_all = False
        self._exceptions: set[int] = set()  # The types that go against `_block_all`.
        self._on_the_way: list[Any] = []
        clock.listeners.append(self._time_passed)
        for name in ("get", "poll", "peek", "wait", "clear", "pump", "post", "get_blocked"):
            setattr(pygame.event, name, getattr(self, name))
        pygame.event.set_blocked = lambda types: self._block(types, True)
        pygame.event.set_allowed = lambda types: self._block(types, False)
        after(pygame, "quit", lambda: _call(self.on_quit))

    def add(self, kind: int, **attributes: Any) -> None:
        self._append(self._pygame.event.Event(kind, attributes))

    def start_timer(self, key: Hashable, event: Any, delay: float, interval: float, times: int) -> None:
        """Posts an event after a delay and then at an interval: so many times, or for ever if 0."""
        self._timers[key] = (self._clock.now + delay, interval, times, event)

    def stop_timer(self, key: Hashable) -> None:
        self._timers.pop(key, None)

    @contextmanager
    def after_frame(self) -> Iterator[None]:
        """Keeps the input that is added in this block from a `clear` that comes straight after the frame.

        Real input comes while the game waits for its next frame.
        """
        count = len(self._events)
        yield
        self._on_the_way = [event for event in self._events[count:] if event.type < self._pygame.USEREVENT]

    def post(self, event: Any) -> bool:
        self._check()
        if not isinstance(event, self._pygame.event.EventType):
            raise TypeError("argument must be an Event object")
        return self._append(event)

    def pump(self) -> None:
        self._look()

    def get(self, eventtype: Any = None, pump: bool = True, exclude: Any = None) -> list[Any]:
        if eventtype is not None and exclude is not None:
            raise self._pygame.error("Invalid combination of excluded and included event type")
        self._look(exclude if eventtype is None else eventtype, pump)
        if eventtype is not None:
            return self._take(eventtype)
        left = self._take(exclude)
        taken, self._events = self._events, left
        return taken

    def clear(self, eventtype: Any = None, pump: bool = True) -> None:
        self._check(eventtype)
        self._polled()
        if pump and not self._on_the_way:
            _call(self.on_pump)
        if eventtype is None or self._pygame.KEYDOWN in _types(eventtype):
            _call(self.on_clear)
        spared = set(map(id, self._on_the_way))
        self._events = [
            event
            for event in self._events
            if id(event) in spared or (eventtype is not None and event.type not in _types(eventtype))
        ]

    def poll(self) -> Any:
        self._look(may_end_tick=not self._events)
        return self._next()

    def peek(self, eventtype: Any = None, pump: bool = True) -> Any:
        self._look(eventtype, pump)
        if eventtype is not None:
            return any(event.type in _types(eventtype) for event in self._events)
        if isinstance(self._real_peek(pump=False), bool):  # pygame-ce's.
            return bool(self._events)
        return self._events[0] if self._events else self._next()

    def wait(self, timeout: int = 0) -> Any:
        self._look(may_end_tick=False)
        if not self._clock.threads.in_main():
            self._polled()
            self._clock.wait(lambda: self._events, timeout / 1000 if timeout else None)
            return self._next()
        end = self._clock.now + timeout / 1000
        while not self._events and (not timeout or self._clock.now < end):
            self._polled(waiting=True)
            self._look(may_end_tick=False)
        return self._next()

    def get_blocked(self, types: Any) -> bool:
        self._check(types)
        return any(map(self._is_blocked, _types(types)))

    def _check(self, types: Any = ()) -> None:
        """Raises pygame's own error if there is no display, or if these are no event types."""
        self._real_peek(() if types is None else types, False)

    def _look(self, types: Any = (), pump: bool = True, may_end_tick: bool = True) -> None:
        self._check(types)
        if may_end_tick:
            self._polled()
        self._on_the_way = []
        if pump:
            _call(self.on_pump)

    def _append(self, event: Any) -> bool:
        if self._is_blocked(event.type) or len(self._events) >= _CAPACITY:
            return False
        self._events.append(event)
        return True

    def _take(self, types: Any) -> list[Any]:
        """Removes the events of some types, and returns them type by type, as pygame does."""
        kinds = _types(types)
        taken = [event for kind in kinds for event in self._events if event.type == kind]
        self._events = [event for event in self._events if event.type not in kinds]
        return taken

    def _next(self) -> Any:
        return self._events.pop(0) if self._events else self._pygame.event.Event(self._pygame.NOEVENT)

    def _is_blocked(self, kind: int) -> bool:
        return (kind in self._exceptions) != self._block_all

    def _block(self, types: Any, blocked: bool) -> None:
        self._check(types)
        if types is None:
            self._block_all, self._exceptions = blocked, set()
        elif blocked == self._block_all:
            self._exceptions.difference_update(_types(types))
        else:
            self._exceptions.update(_types(types))
        self._events = [event for event in self._events if not self._is_blocked(event.type)]

    def _reset(self) -> None:
        self._events, self._timers, self._block_all, self._exceptions = [], {}, False, set()

    def _time_passed(self) -> None:
        self._on_the_way = []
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


def after(module: Any, name: str, action: Callable[[], object]) -> None:
    """Makes one of pygame's functions, which takes no arguments, also do this."""
    real = getattr(module, name)

    def both() -> Any:
        result = real()
        action()
        return result

    setattr(module, name, both)


def _call(listeners: list[Callable[[], None]]) -> None:
    for listener in listeners:
        listener()


def _types(types: Any) -> list[int]:
    return [] if types is None else [types] if isinstance(types, int) else list(dict.fromkeys(types))
