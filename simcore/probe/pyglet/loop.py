"""Runs pyglet's event loop, or one that the game wrote, on the simulated clock.

A tick is a fixed span of time. Within it the loop wakes for each scheduled function, when that is due.
"""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable
from importlib import import_module
from typing import Any

from ..controls import Input
from ..determinism.clock import STEP
from ..imports import ImportHook
from ..picture.origins import Origins
from ..session import Session
from .input import PygletInput
from .joysticks import Joysticks
from .picture import Picture
from .pixels import Pixels
from .recorder import Recorder
from .windows import Windows

_SHORTEST_WAIT = 1e-4  # Seconds. A function that is due so near the end of a tick runs at its end.
_NESTED_CALLS = 10  # So many polls and flips in one turn of pyglet's loop come from a loop in a handler.
_IDLE_POLLS = 2  # A loop that polls more often than this without drawing is waiting for input.


class PygletLibrary:
    def __init__(self, session: Session, origins: Origins) -> None:
        self._session, self._clock = session, session.clock
        self._pending: deque[Input] = deque()
        self._windows = Windows(self._pending.append)
        self._pixels = Pixels(session)
        self._picture = Picture(session, origins, self._windows.open)
        self._joysticks = Joysticks(session)
        self._input = PygletInput(self._windows, self._joysticks, session.clock)
        self._recorder = Recorder(session, self._windows, self._joysticks, self._input.controls)
        self._tick_end = 0.0
        self._redraws: list[Callable[[], None]] = []
        self._calls = 0  # Of `dispatch_events` and `flip`, since pyglet's loop last waited.
        self._polls = 0  # Since the last flip.

    def install(self, hook: ImportHook) -> None:
        hook.after("pyglet.clock", self._patch_clock)
        hook.after("pyglet.app", self._patch_loop)
        hook.after("pyglet.window", self._patch_window)
        for part in (self._windows, self._pixels, self._picture, self._joysticks):
            part.install(hook)

    def deliver(self, item: Input) -> None:
        self._pending.append(item)  # Handlers are the game's code, so they run within the next tick.

    def read_player(self) -> list[Input] | None:
        return self._recorder.read(self._step_platform)

    def close_window(self) -> None:
        for window in self._windows.open:
            window.dispatch_event("on_close")

    def screenshot(self) -> tuple[int, int, bytes]:
        return self._pixels.shown

    def _patch_clock(self, module: Any) -> None:
        module.Clock.__init__.__defaults__ = (lambda: self._clock.now,)
        module.get_default().__init__()

    def _patch_loop(self, app: Any) -> None:
        self._app, platform = app, app.platform_event_loop
        self._step_platform = platform.step
        platform.start, platform.step, platform.notify = self._start, self._wait, lambda: None
        redraw: Any = getattr(app.EventLoop, "_redraw_windows", None)  # pyglet 1.5 draws after every turn.

        def redraw_last(elapsed: float) -> None:
            """Settles a tie between an update and the drawing, so that a frame shows its own tick."""
            self._redraws.append(lambda: redraw(elapsed))
            if not app.event_loop.is_running:
                self._redraws.pop()()

        def sleep(loop: Any, timeout: float) -> Any:
            self._clock.advance(0 if loop.has_exit else timeout)
            return loop.has_exit

        app.EventLoop.sleep = sleep
        if redraw:
            app.EventLoop._redraw_windows = staticmethod(redraw_last)

    def _patch_window(self, module: Any) -> None:
        real_flip = module.Window.flip

        def flip(window: Any) -> None:
            has_focus = window is self._windows.focus
            if has_focus and window.context:
                self._pixels.keep_frame(window)
                self._picture.keep_frame(window)
            real_flip(window)
            if has_focus:
                self._polls = 0
                self._end_own_tick()

        def dispatch_events(window: Any) -> None:
            if window is self._windows.focus:
                self._polls += 1
                if self._polls > _IDLE_POLLS:
                    self._end_own_tick()
                self._calls += 1
            window.dispatch_pending_events()
            self._dispatch_input()

        module.Window.flip, module.Window.dispatch_events = flip, dispatch_events

    def _start(self) -> None:
        self._join_session()
        self._clock.advance(self._tick_length())
        self._tick_end = self._clock.now

    def _wait(self, timeout: float | None = None) -> bool:
        """Stands for the platform's wait for an event: time passes until the loop has something to do."""
        app, clock = self._app, self._clock
        self._calls = self._polls = 0
        self._windows.dispatch_focus()
        while self._redraws:
            self._redraws.pop()()
        app.platform_event_loop.dispatch_posted_events()
        if clock.now >= self._tick_end and (app.windows or not app.event_loop.has_exit):
            self._end_tick()
            if not app.event_loop.has_exit:
                self._dispatch_input()
            self._tick_end = clock.now + self._tick_length()
        if not app.event_loop.has_exit:
            # A function that runs on every turn makes the timeout 0. It gets the turns that the others need.
            waits = [item.next_ts - clock.now for item in app.event_loop.clock._schedule_interval_items[:1]]
            left = self._tick_end - clock.now
            wait = max(min([timeout or left, *waits]), _SHORTEST_WAIT)
            clock.advance(wait if wait < left - _SHORTEST_WAIT else left)
            app.platform_event_loop.dispatch_posted_events()
        return True

    def _tick_length(self) -> float:
        """Returns Arcade's update rate, or else the interval at which pyglet draws."""
        loop = self._app.event_loop
        redraw = getattr(loop, "_redraw_windows", None)
        drawing = (item.interval for item in loop.clock._schedule_interval_items if item.func is redraw)
        return getattr(self._windows.focus, "_update_rate", None) or next(drawing, STEP)

    def _end_own_tick(self) -> None:
        """Ends a tick if the game runs a loop of its own. One flip before pyglet's loop starts is no loop."""
        self._calls += 1
        if self._calls > (_NESTED_CALLS if self._app.event_loop.is_running else 1):
            self._clock.advance(self._session.tick_started + STEP - self._clock.now)  # As vsync waits.
            self._end_tick()

    def _end_tick(self) -> None:
        self._join_session()
        self._session.end_tick()
        self._pixels.start_tick()

    def _dispatch_input(self) -> None:
        self._windows.dispatch_focus()
        while self._pending:
            self._input.deliver(self._pending.popleft())
        self._input.repeat_key()

    def _join_session(self) -> None:
        session, window = self._session, self._windows.focus
        if session.library is self:
            return
        session.library = self
        self._picture.start()
        arcade = sys.modules.get("arcade")
        name = f"arcade {arcade.__version__}" if arcade else f"pyglet {sys.modules['pyglet'].version}"
        session.facts.update(library=name, y_down=False, reads_input=True)
        if window:
            session.facts["window"] = window.get_size()
        if session.playing:
            import_module("pyglet.input")  # Finds the joysticks now, however late the game asks for them.
