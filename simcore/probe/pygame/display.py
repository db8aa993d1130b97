"""Connects pygame and pygame-ce to the session: what ends a tick."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Callable
from contextlib import nullcontext, suppress
from types import SimpleNamespace
from typing import Any

from ..controls import Input
from ..determinism.clock import STEP
from ..imports import ImportHook
from ..picture.origins import Origins
from ..picture.pygame import Screen
from ..picture.sounds import Listener
from ..session import Session
from . import scroll, sound, time
from .events import EventQueue
from .input import PygameInput
from .windows import Windows

_IDLE_POLLS = 100  # So many looks for input, with no frame and no wait, are a tick.
_PARTIAL_UPDATES = 1000  # Likewise for updates of parts of the screen.


class PygameLibrary:
    """A tick ends when the game shows a frame, or when it comes round for input without having shown one."""

    def __init__(self, session: Session, pygame: Any) -> None:
        self._session, self._pygame = session, pygame
        self.events = EventQueue(pygame, session.clock, self.polled)
        self._windows = Windows(pygame, session, self.events)
        self._windows.patch_classes(lambda shown, picture: self.flipped(True, shown, picture, depth=3))
        self._input = PygameInput(pygame, session, self.events, self._windows)
        self._picture: Callable[[], Any] | None = None  # Of a `Window` or a `Renderer` that was last shown.
        self.events.on_quit.append(lambda: setattr(self, "_picture", None))
        self._polls = self._updates = 0
        self._first_poll = 0.0
        self._last_flip: object = None  # The place in the game's code.
        self._has_drawn = self._has_read_input = False

    def deliver(self, item: Input) -> None:
        self._input.deliver(item)

    def read_player(self) -> list[Input] | None:
        return self._input.read_player()

    def shown(self) -> tuple[Any, bool]:
        """Returns the window's surface or None, and whether it is a copy of what a graphics card drew."""
        surface = None
        with suppress(RuntimeError):  # The game has destroyed the window.
            surface = (self._picture or self._pygame.display.get_surface)()
        if surface is not None and surface.get_flags() & self._pygame.OPENGL:
            return self._windows.opengl_picture(), True
        return surface, getattr(self._picture, "__name__", "get_surface") != "get_surface"

    def close_window(self) -> None:
        self.events.add(self._pygame.WINDOWCLOSE, window=None)
        self.events.add(self._pygame.QUIT)

    def screenshot(self) -> tuple[int, int, bytes]:
        surface, _ = self.shown()
        if surface is None:
            return 1, 1, bytes(3)
        return surface.get_width(), surface.get_height(), self._pygame.image.tostring(surface, "RGB")

    def flipped(self, whole_screen: bool, shown: object = None, picture: Any = None, depth: int = 2) -> None:
        """Ends a tick, unless this is a second update within the same frame."""
        caller = sys._getframe(depth)
        place = (caller.f_code, caller.f_lasti, id(shown))
        self._picture = picture
        self._updates += 1
        new_frame = self._polls or self._session.clock.now > self._session.tick_started or not self._has_drawn
        if new_frame or (whole_screen and place == self._last_flip) or self._updates > _PARTIAL_UPDATES:
            if not self._has_drawn:
                self._has_drawn = True
                self._session.facts.update(
                    window=self._windows.size, y_down=self._session.flipped_space is None
                )
            self._last_flip = place
            self.end_tick(after_frame=True)

    def polled(self, waiting: bool = False) -> None:
        """Notes that the game looked for input."""
        if not self._has_read_input:
            self._has_read_input = self._session.facts["reads_input"] = True
        if not self._session.clock.threads.in_main():  # It runs beside the frames, so it ends none.
            self._session.clock.read()
            return
        now = self._session.clock.now
        if waiting or (self._polls and now > self._first_poll) or self._polls > _IDLE_POLLS:
            self.end_tick()
        if not self._polls:
            self._first_poll = self._session.clock.now
        self._polls += 1

    def end_tick(self, after_frame: bool = False) -> None:
        session = self._session
        if session.clock.now == session.tick_started and session.tick:  # The loop has no clock of its own.
            session.clock.advance(STEP)
        self._polls = self._updates = 0
        session.library = self
        self._input.start_tick()
        with self.events.after_frame() if after_frame else nullcontext():
            session.end_tick()


def install(session: Session, hook: ImportHook, pygame: Any) -> None:
    name = "pygame-ce" if getattr(pygame, "IS_CE", False) else "pygame"
    session.facts["library"] = f"{name} {pygame.version.ver}"
    library = PygameLibrary(session, pygame)
    _patch_flips(session, pygame, library)
    _let_font_search_finish(pygame)
    time.install(pygame, session.clock, library.events)
    origins = Origins(session.source)
    listener = Listener(session.clock, origins) if session.job.get("sound") else None
    sound.install(pygame, session, library.events, listener)
    if listener:
        session.reporters.append(listener.report)
    if session.job.get("pixels") or session.job.get("drawn") or session.job.get("text_sizes"):
        screen = Screen(session, hook, pygame, origins, library.shown)
        # A game in another library may import pygame for its mixer alone.
        session.reporters.append(
            lambda message: screen.report(message) if session.library is library else None
        )
    if session.job["pictures"]:
        scroll.install(pygame, session)


def _patch_flips(session: Session, pygame: Any, library: PygameLibrary) -> None:
    real_flip, real_update = pygame.display.flip, pygame.display.update

    def flip() -> None:
        if not pygame.display.get_surface():
            real_flip()  # It raises pygame's error.
        library.flipped(True)  # First, since OpenGL drops a picture once it is shown.
        if session.playing:
            real_flip()

    def update(*areas: Any, **options: Any) -> None:
        if session.playing or not pygame.display.get_surface():
            real_update(*areas, **options)
        library.flipped(not areas and not options)

    pygame.display.flip, pygame.display.update = flip, update


def _let_font_search_finish(pygame: Any) -> None:
    """Lifts the second that `SysFont` gives `fc-list`. On a busy machine the game would get other fonts."""

    def run(*args: Any, timeout: float | None = None, **options: Any) -> Any:
        return subprocess.run(*args, **options)

    if hasattr(getattr(pygame, "sysfont", None), "subprocess"):
        pygame.sysfont.subprocess = SimpleNamespace(**{**vars(subprocess), "run": run})
