"""Connects pygame and pygame-ce to the session: the window, and where a tick ends."""

from __future__ import annotations

import os
import subprocess
import sys
from types import SimpleNamespace
from typing import Any

from ..controls import Input
from ..determinism.clock import STEP
from ..session import Session
from . import scroll, sound, time
from .events import EventQueue
from .input import PygameInput

_DESKTOP = (1280, 720)  # What a game that fills the screen gets, on any machine.
_IDLE_POLLS = 100  # So many looks for input, with no frame and no wait, are a tick.
_PARTIAL_UPDATES = 1000  # Likewise for updates of parts of the screen.


class PygameLibrary:
    """A tick ends when the game shows a frame, or when it comes round for input without having shown one."""

    def __init__(self, session: Session, pygame: Any) -> None:
        self._session, self._pygame = session, pygame
        self.events = EventQueue(pygame, session.clock, self.polled)
        self._input = PygameInput(pygame, self.events)
        self._window: Any = None  # A pygame-ce Window.
        self._polls = self._updates = 0
        self._first_poll = 0.0
        self._last_flip: object = None  # The place in the game's code.
        self._has_drawn = self._has_read_input = False

    def deliver(self, item: Input) -> None:
        self._input.deliver(item)

    def read_player(self) -> list[Input] | None:
        return self._input.read_player()

    def screenshot(self) -> tuple[int, int, bytes]:
        surface = self._surface() or self._pygame.Surface((1, 1))
        if self._is_opengl(surface):
            return 1, 1, bytes(3)
        return surface.get_width(), surface.get_height(), self._pygame.image.tostring(surface, "RGB")

    def flipped(self, whole_screen: bool, window: Any = None) -> None:
        """Ends a tick, unless this is a second update within the same frame."""
        caller = sys._getframe(2)
        place = (caller.f_code, caller.f_lasti)
        self._window = window
        self._updates += 1
        new_frame = self._polls or self._session.clock.now > self._session.tick_started or not self._has_drawn
        if new_frame or (whole_screen and place == self._last_flip) or self._updates > _PARTIAL_UPDATES:
            if not self._has_drawn and (surface := self._surface()):
                self._has_drawn = True
                self._session.facts.update(
                    window=surface.get_size(), y_down=self._session.flipped_space is None
                )
            self._last_flip = place
            self.end_tick()

    def polled(self, waiting: bool = False) -> None:
        """Notes that the game looked for input."""
        if not self._has_read_input:
            self._has_read_input = self._session.facts["reads_input"] = True
        now = self._session.clock.now
        if waiting or (self._polls and now > self._first_poll) or self._polls > _IDLE_POLLS:
            self.end_tick()
        if not self._polls:
            self._first_poll = self._session.clock.now
        self._polls += 1

    def end_tick(self) -> None:
        session = self._session
        if session.clock.now == session.tick_started and session.tick:  # The loop has no clock of its own.
            session.clock.advance(STEP)
        self._polls = self._updates = 0
        session.library = self
        self._input.start_tick()
        session.end_tick()

    def _surface(self) -> Any:
        return self._window.get_surface() if self._window else self._pygame.display.get_surface()

    def _is_opengl(self, surface: Any) -> bool:
        return bool(surface.get_flags() & self._pygame.OPENGL)


def install(session: Session, pygame: Any) -> None:
    name = "pygame-ce" if getattr(pygame, "IS_CE", False) else "pygame"
    session.facts["library"] = f"{name} {pygame.version.ver}"
    library = PygameLibrary(session, pygame)
    _patch_flips(session, pygame, library)
    _patch_modes(session, pygame)
    _let_font_search_finish(pygame)
    time.install(pygame, session.clock, library.events)
    sound.install(pygame, session, library.events)
    scroll.install(pygame, session)


def _patch_flips(session: Session, pygame: Any, library: PygameLibrary) -> None:
    real_flip, real_update = pygame.display.flip, pygame.display.update

    def flip() -> None:
        if session.playing or not pygame.display.get_surface():  # With no window, it raises pygame's error.
            real_flip()
        library.flipped(True)

    def update(*areas: Any, **options: Any) -> None:
        if session.playing or not pygame.display.get_surface():
            real_update(*areas, **options)
        library.flipped(not areas and not options)

    pygame.display.flip, pygame.display.update = flip, update
    if hasattr(pygame, "Window"):

        class Window(pygame.Window):  # type: ignore[misc]
            def flip(self) -> None:
                super().flip()
                library.flipped(True, self)

        pygame.Window = Window


def _patch_modes(session: Session, pygame: Any) -> None:
    """Gives the game a window of the same fixed size, whether it is played or run headless."""
    display = pygame.display
    real_set_mode, real_info = display.set_mode, display.Info
    dropped = pygame.FULLSCREEN | pygame.RESIZABLE | (0 if session.playing else pygame.SCALED)

    def set_mode(size: Any = (0, 0), flags: int = 0, depth: int = 0, *_: Any, **__: Any) -> Any:
        if flags & pygame.OPENGL and os.environ.get("SDL_VIDEODRIVER") == "dummy":
            display.quit()
            os.environ["SDL_VIDEODRIVER"] = "offscreen"
            display.init()
        return real_set_mode((size[0] or _DESKTOP[0], size[1] or _DESKTOP[1]), flags & ~dropped, depth)

    def info() -> Any:
        real, surface = real_info(), display.get_surface()
        facts = {name: getattr(real, name) for name in dir(real) if not name.startswith("_")}
        facts["current_w"], facts["current_h"] = surface.get_size() if surface else _DESKTOP
        return SimpleNamespace(**facts)

    display.set_mode, display.Info = set_mode, info
    display.get_desktop_sizes = lambda: [_DESKTOP]
    display.list_modes = lambda *args, **options: [_DESKTOP]
    display.toggle_fullscreen = lambda: 1
    display.get_active = lambda: display.get_surface() is not None


def _let_font_search_finish(pygame: Any) -> None:
    """Lifts the second that `SysFont` gives `fc-list`. On a busy machine the game would get other fonts."""

    def run(*args: Any, timeout: float | None = None, **options: Any) -> Any:
        return subprocess.run(*args, **options)

    if hasattr(getattr(pygame, "sysfont", None), "subprocess"):
        pygame.sysfont.subprocess = SimpleNamespace(**{**vars(subprocess), "run": run})
