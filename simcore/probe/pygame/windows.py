"""Gives a pygame game the same desktop, windows, pointer and clipboard in a play as in a headless run."""

from __future__ import annotations

import ctypes
import os
import weakref
from collections.abc import Callable
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from ..session import Session
from .events import EventQueue

_DESKTOP = (1280, 720)  # What a game that fills the screen gets, on any machine.
_REFRESH_RATE = 60
_CAN_BE_BASE = 1 << 10  # Py_TPFLAGS_BASETYPE.
_GL_RGBA, _GL_UNSIGNED_BYTE = 0x1908, 0x1401


class Windows:
    def __init__(self, pygame: Any, session: Session, events: EventQueue) -> None:
        self.relative_mouse = False
        self._pygame, self._playing = pygame, session.playing
        self._opened: list[weakref.ref[Any]] = []  # The game's `Window` objects.
        self._grabbed = self._hidden = self._fullscreen = False
        self._patch_modes(pygame.display)
        self._patch_pointer(pygame.mouse, pygame.event)
        self._patch_clipboard(pygame.scrap)
        events.on_quit.append(self._reset)

    @property
    def focused(self) -> Any:
        """The `Window` that gets the input, which is the newest. None for the display module's."""
        return next(
            (window for window in (ref() for ref in reversed(self._opened)) if window is not None), None
        )

    @property
    def size(self) -> tuple[int, int]:
        window, surface = self.focused, self._pygame.display.get_surface()
        width, height = surface.get_size() if surface else window.size if window else _DESKTOP
        return width, height

    def nearest_inside(self, point: tuple[int, int]) -> tuple[int, int]:
        x, y = (max(0, min(part, side - 1)) for part, side in zip(point, self.size))
        return x, y

    def opengl_picture(self) -> Any:
        sdl = ctypes.CDLL("SDL2.dll" if os.name == "nt" else self._pygame.base.__file__)  # It links to SDL.
        sdl.SDL_GL_GetProcAddress.restype = ctypes.CFUNCTYPE(None, *[ctypes.c_int] * 6, ctypes.c_void_p)
        width, height = self.size
        pixels = ctypes.create_string_buffer(4 * width * height)
        sdl.SDL_GL_GetProcAddress(b"glReadPixels")(0, 0, width, height, _GL_RGBA, _GL_UNSIGNED_BYTE, pixels)
        return self._pygame.image.fromstring(pixels.raw, (width, height), "RGBX", True)

    def patch_classes(self, flipped: Callable[[Any, Callable[[], Any]], None]) -> None:
        """Makes `Window.flip` and `Renderer.present` call `flipped`, with a way to get the picture."""
        pygame, windows = self._pygame, self
        video: Any = import_module("pygame._sdl2.video")
        real_window = video.Window
        is_final = not real_window.__flags__ & _CAN_BE_BASE  # In pygame-ce 2.3, where it was experimental.

        class Window(object if is_final else real_window):  # type: ignore[misc]
            def __init__(self, *args: Any, **options: Any) -> None:
                if options.get("opengl"):
                    windows._allow_opengl()
                if options.pop("fullscreen_desktop", False):
                    args, options["size"] = args[:1], _DESKTOP
                super().__init__(*args, **{**options, "fullscreen": False, "resizable": False})
                windows._opened.append(weakref.ref(self))

            def destroy(self) -> None:
                windows._opened = [ref for ref in windows._opened if ref() is not self]
                super().destroy()

            def set_fullscreen(self, desktop: bool = False) -> None:
                pass

            def flip(self) -> None:
                flipped(self, windows.opengl_picture if self.opengl else self.get_surface)
                super().flip()

        class Renderer(video.Renderer):  # type: ignore[misc]
            def __init__(
                self,
                window: Any,
                index: int = -1,
                accelerated: int = -1,
                vsync: bool = False,
                *args: Any,
                **options: Any,
            ) -> None:
                super().__init__(window, -1, -1, False, *args, **options)  # Headless, there is only software.

            def present(self) -> None:
                flipped(self, self.to_surface)  # First, since a graphics card may then drop the picture.
                super().present()

        for module in () if is_final else (video, pygame._sdl2, pygame, getattr(pygame, "window", None)):
            if getattr(module, "Window", None) is real_window:
                module.Window = Window  # type: ignore[union-attr]
        video.Renderer = pygame._sdl2.Renderer = Renderer

    def _reset(self) -> None:
        self._opened = []
        self.relative_mouse = self._grabbed = self._hidden = self._fullscreen = False

    def _allow_opengl(self) -> None:
        if os.environ.get("SDL_VIDEODRIVER") == "dummy":
            self._pygame.display.quit()
            os.environ["SDL_VIDEODRIVER"] = "offscreen"
            os.environ["LP_NUM_THREADS"] = "0"  # Mesa's drawing threads would not survive a fork.
            self._pygame.display.init()

    def _patch_modes(self, display: Any) -> None:
        pygame, real_set_mode, real_info = self._pygame, display.set_mode, display.Info
        dropped = pygame.FULLSCREEN | pygame.RESIZABLE | (0 if self._playing else pygame.SCALED)

        def set_mode(size: Any = (0, 0), flags: int = 0, depth: int = 0, *_: Any, **__: Any) -> Any:
            if flags & pygame.OPENGL:
                self._allow_opengl()
            self._fullscreen = bool(flags & pygame.FULLSCREEN)
            return real_set_mode((size[0] or _DESKTOP[0], size[1] or _DESKTOP[1]), flags & ~dropped, depth)

        def info() -> Any:
            real, surface = real_info(), display.get_surface()
            facts = {name: getattr(real, name) for name in dir(real) if not name.startswith("_")}
            facts["current_w"], facts["current_h"] = surface.get_size() if surface else _DESKTOP
            return SimpleNamespace(**facts)

        def toggle_fullscreen() -> int:
            self._fullscreen = not self._fullscreen
            return 1

        _replace(
            display,
            set_mode=set_mode,
            Info=info,
            toggle_fullscreen=toggle_fullscreen,
            is_fullscreen=lambda: self._fullscreen,
            get_desktop_sizes=lambda: [_DESKTOP],
            list_modes=lambda *args, **options: [_DESKTOP],
            get_num_displays=lambda: 1,
            get_window_size=lambda: self.size,
            get_active=lambda: display.get_surface() is not None,
            get_current_refresh_rate=lambda: _REFRESH_RATE,
            get_desktop_refresh_rates=lambda: [_REFRESH_RATE],
        )
        if not self._playing:
            _replace(display, message_box=lambda *args, return_button=0, **options: return_button)

    def _patch_pointer(self, mouse: Any, event: Any) -> None:
        """Headless, SDL has no cursors, and grabs nothing since no window has the focus."""
        real = SimpleNamespace(**vars(mouse), set_grab=event.set_grab)
        cursor = [(0,)]

        def set_cursor(**shape: Any) -> None:
            if self._playing or not self._pygame.display.get_init():
                real._set_cursor(**shape)
            cursor[:] = shape.values()

        def set_grab(grabbed: Any) -> None:
            real.set_grab(grabbed)
            self._grabbed = bool(grabbed and self._pygame.display.get_surface())
            self.relative_mouse = self._grabbed and self._hidden

        def set_visible(visible: Any) -> Any:
            before, self._hidden = real.set_visible(visible), not visible
            self.relative_mouse = self._grabbed and self._hidden
            return before

        def set_relative_mode(enable: Any) -> None:
            if self._playing:
                real.set_relative_mode(enable)
            self.relative_mouse = bool(enable)

        _replace(event, set_grab=set_grab, get_grab=lambda: self._grabbed)
        _replace(
            mouse,
            _set_cursor=set_cursor,
            _get_cursor=lambda: cursor[0],
            set_system_cursor=lambda constant: set_cursor(system=(constant,)),
            set_visible=set_visible,
            get_visible=lambda: not (self._hidden or self.relative_mouse),
            set_relative_mode=set_relative_mode,
            get_relative_mode=lambda: self.relative_mouse,
        )

    def _patch_clipboard(self, scrap: Any) -> None:
        """The game has a clipboard of its own. The player's would not be there in the next run."""
        held: dict[str, bytes] = {}
        text = self._pygame.SCRAP_TEXT
        if type(scrap).__name__ != "MissingModule":
            _replace(
                scrap,
                put=held.__setitem__,
                get=held.get,
                contains=held.__contains__,
                get_types=lambda: list(held),
                lost=lambda: not held,
                put_text=lambda words: held.update({text: words.encode()}),
                get_text=lambda: held.get(text, b"").decode(),
                has_text=lambda: bool(held.get(text)),
            )


def _replace(module: Any, **functions: Any) -> None:
    """Replaces those of the functions that this version of pygame has."""
    for name, function in functions.items():
        if hasattr(module, name):
            setattr(module, name, function)
