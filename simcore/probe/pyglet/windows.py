"""Gives a window the state and events that it has on X11, whether it is headless or real.

A real window's own events arrive at different times in every run, so the game gets none of them.
"""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from typing import Any
from weakref import WeakKeyDictionary, ref

from ..controls import Input, pen_input
from ..imports import ImportHook

_DESKTOP = (1920, 1080)  # The size of pyglet's headless screen.
_KEPT = {  # The setters that a headless window ignores, and where a real one keeps their values.
    "set_caption": "_caption",
    "set_exclusive_mouse": "_mouse_exclusive",
    "set_exclusive_keyboard": "_keyboard_exclusive",
}
_REAL = {"_mouse_x": 0, "_mouse_y": 0, "_mouse_in_window": False, "_fullscreen": False, "_resizable": False}


class _OpenWindows(WeakKeyDictionary):  # type: ignore[type-arg]
    """`pyglet.app.windows`, in the order of opening. pyglet's own set goes by address."""

    def add(self, window: Any) -> None:
        self[window] = None

    def remove(self, window: Any) -> None:
        del self[window]

    def __iter__(self) -> Iterator[Any]:
        return iter(list(self.keys()))


class Windows:
    def __init__(self, deliver: Callable[[Input], None]) -> None:
        self.open = _OpenWindows()
        self._deliver = deliver
        self._raised: list[ref[Any]] = []  # In the order in which they were activated.
        self._told: Callable[[], Any] = lambda: None  # The window that last got `on_activate`.
        self._clipboard = ""  # Not the user's.

    @property
    def focus(self) -> Any:
        """The window that gets the input and gives the picture: the last to be shown or activated."""
        raised = (window for reference in reversed(self._raised) if (window := reference()))
        shown = (window for window in raised if window.context and window.visible)
        return next(shown, None) or next(iter(self.open), None)

    def dispatch_focus(self) -> None:
        old, new = self._told(), self.focus
        if new and new is not old:
            self._told = ref(new)
            if old and old.context:
                old.dispatch_event("on_deactivate")
            new.dispatch_event("on_activate")

    def install(self, hook: ImportHook) -> None:
        hook.after("pyglet.app", self._patch_app)
        hook.after("pyglet.window", self._patch_window)
        hook.after("pyglet.gl.headless", _patch_config)
        for package in ("canvas", "display"):  # Renamed in 2.1.
            hook.after(f"pyglet.{package}.base", _patch_screen)
            hook.after(f"pyglet.{package}.headless", _keep_display)

    def _patch_app(self, app: Any) -> None:
        app.windows = self.open

    def _patch_window(self, module: Any) -> None:
        kind, pyglet = module.Window, sys.modules["pyglet"]
        self._headless = kind.__name__ == "HeadlessWindow"
        pyglet.options["headless"] = False  # pyglet has chosen. Arcade 2 would leave out its mouse.
        import_module("pyglet.window.mouse")  # As a real window's module does, and games count on it.
        self._module, self._create = module, kind._create
        self._resized = "_on_internal_resize" if hasattr(kind, "_on_internal_resize") else "on_resize"
        self._real_resize = kind.set_size
        stand_ins: dict[str, Callable[..., Any]] = {
            "_create": lambda real, window: real(),
            "_recreate": self._recreate,
            "_set_fullscreen_mode": _fullscreen_size,
            "set_size": self._set_size,
            "set_visible": self._set_visible,
            "activate": self._activate,
            "maximize": lambda real, window: None,
            "set_location": _set_location,
            "get_location": lambda real, window: vars(window).get("_probe_location", (0, 0)),
            "set_mouse_position": self._set_mouse_position,
            "set_clipboard_text": lambda real, window, text: setattr(self, "_clipboard", text),
            "get_clipboard_text": lambda real, window: self._clipboard,
            "dispatch_pending_events": self._dispatch_pending_events,
            **{name: partial(_keep, attribute) for name, attribute in _KEPT.items()},
        }
        if self._headless:
            kind.set_mouse_position = kind.set_mouse_passthrough = kind.set_wm_class = lambda *args: None
        for name, stand_in in stand_ins.items():
            if hasattr(kind, name):
                setattr(kind, name, _method(getattr(kind, name), stand_in))

    def _dispatch_pending_events(self, real: Any, window: Any) -> None:
        while window._event_queue:
            event = window._event_queue[0]
            del window._event_queue[0]
            self._module.EventDispatcher.dispatch_event(window, *event)

    def _activate(self, real: Any, window: Any) -> None:
        real()
        self._raised = [*(other for other in self._raised if other() not in (None, window)), ref(window)]

    def _set_visible(self, real: Any, window: Any, visible: bool = True) -> None:
        was_visible = window._visible
        real(visible)
        window._visible = visible
        if visible and not was_visible:
            self._activate(lambda: None, window)
            self._announce(window)
        elif was_visible and not visible:
            window.dispatch_event("on_hide")

    def _announce(self, window: Any) -> None:
        window.dispatch_event(self._resized, window._width, window._height)
        window.dispatch_event("on_show")
        window.dispatch_event("on_expose")

    def _set_size(self, real: Any, window: Any, width: int, height: int) -> None:
        if window._fullscreen:
            raise self._module.WindowException("Cannot set size of fullscreen window.")
        self._resize(window, width, height)
        window.dispatch_event(self._resized, width, height)

    def _recreate(self, real: Any, window: Any, changes: Any) -> None:
        """Enters or leaves full screen, which is a window of the desktop's size."""
        self._resize(window, window._width, window._height)
        if window._visible:
            self._announce(window)

    def _resize(self, window: Any, width: int, height: int) -> None:
        with diverted(window):
            if not self._headless:
                self._real_resize(window, width, height)
                return
            with suppress(NotImplementedError):  # pyglet 1.5 has no checks.
                self._module.BaseWindow.set_size(window, width, height)
            old, window._egl_surface = window._egl_surface, None
            window._width, window._height = width, height
            self._create(window)
            sys.modules["pyglet.libs.egl.egl"].eglDestroySurface(window._egl_display_connection, old)

    def _set_mouse_position(self, real: Any, window: Any, x: int, y: int) -> None:
        real(x, y)
        window._probe_real.update(_mouse_x=x, _mouse_y=y - 1)  # So the real pointer's jump is not recorded.
        self._deliver(pen_input("move", (x, y - 1)))


@contextmanager
def diverted(window: Any, listener: Callable[..., None] = lambda *event: None) -> Iterator[None]:
    """Lets the platform work on a window, with its own idea of the window's state, unseen by the game."""
    state = vars(window)
    real = state.setdefault("_probe_real", dict(_REAL))
    swapped = {**real, "_event_queue": deque(), "dispatch_event": listener, "_probe_diverted": True}
    own = {name: state[name] for name in swapped if name in state}
    state.update(swapped)
    try:
        yield
    finally:
        real.update({name: state[name] for name in real})
        for name in swapped:
            del state[name]
        state.update(own)


def _method(real: Any, stand_in: Callable[..., Any]) -> Any:
    """Returns a method that calls `stand_in`, first giving it the real one to call diverted."""

    def call_real(window: Any, *args: Any) -> Any:
        with diverted(window):
            return real(window, *args)

    def method(window: Any, *args: Any, **options: Any) -> Any:
        if "_probe_diverted" in vars(window):  # The platform is calling itself.
            return real(window, *args, **options)
        return stand_in(partial(call_real, window), window, *args, **options)

    return method


def _keep(attribute: str, real: Any, window: Any, *args: Any, **options: Any) -> None:
    value = [*args, *options.values(), True][0]
    real(value)
    setattr(window, attribute, value)


def _set_location(real: Any, window: Any, x: int, y: int) -> None:
    real(x, y)
    window._probe_location = (x, y)


def _fullscreen_size(real: Any, window: Any, mode: Any, width: Any, height: Any) -> tuple[int, int]:
    size = (mode.width, mode.height) if mode else _DESKTOP
    return width or size[0], height or size[1]


def _patch_config(module: Any) -> None:
    """Asks for a desktop's 8 bits a colour. EGL would give 5."""
    real_match = module.HeadlessConfig.match

    def match(config: Any, canvas: Any) -> Any:
        for name in ("red_size", "green_size", "blue_size"):
            setattr(config, name, getattr(config, name) or 8)
        return real_match(config, canvas)

    module.HeadlessConfig.match = match


def _keep_display(module: Any) -> None:
    """All displays share one EGL connection, which the first to be collected would close."""
    del module.HeadlessDisplay.__del__


def _patch_screen(module: Any) -> None:
    real_init = module.Screen.__init__

    def init(screen: Any, display: Any, x: int, y: int, width: int, height: int) -> None:
        real_init(screen, display, x, y, *_DESKTOP)

    module.Screen.__init__ = init
