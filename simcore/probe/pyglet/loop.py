"""Connects pyglet, and Arcade on top of it, to the session: an event loop on a fixed step."""

from __future__ import annotations

import sys
from functools import partial
from itertools import product
from types import ModuleType
from typing import Any

from ..controls import Input
from ..determinism.clock import STEP
from ..imports import ImportHook
from ..session import Session
from .input import PygletInput


class PygletLibrary:
    """A tick is one turn of the loop: input, scheduled updates, then drawing."""

    def __init__(self, session: Session, pyglet: Any, window: Any) -> None:
        self._session, self._pyglet, self.window = session, pyglet, window
        self.input = PygletInput(pyglet, window, session.playing)
        self._pending: list[Input] = []
        self._pixels = (1, 1, bytes(3))
        self._real_flip, window.flip = window.flip, self._flip

    def deliver(self, item: Input) -> None:
        self._pending.append(item)  # Handlers are the game's code, so they run within the next tick.

    def read_player(self) -> list[Input] | None:
        return self.input.read_player()

    def screenshot(self) -> tuple[int, int, bytes]:
        return self._pixels

    def run_tick(self, interval: float | None) -> None:
        pyglet, window, gl = self._pyglet, self.window, self._pyglet.gl
        window.switch_to()
        # The game's drawing code always runs, since it may change state. Filling the pixels need not.
        (gl.glDisable if self._session.wants_pixels else gl.glEnable)(gl.GL_RASTERIZER_DISCARD)
        pending, self._pending = self._pending, []
        for item in pending:
            self.input.deliver(item)
        step = getattr(window, "_update_rate", None) or interval or STEP
        self._session.clock.advance(step)
        pyglet.clock.tick()
        if interval is not None and window.context:
            window.dispatch_event("on_draw")
            window.dispatch_event("on_refresh", step)
            if window.context:  # The game may have closed it.
                window.flip()
        if window.context:
            self._session.end_tick()

    def _flip(self) -> None:
        if self._session.wants_pixels and (self._session.job["screen"] or not self._session.playing):
            image = self._pyglet.image.get_buffer_manager().get_color_buffer().get_image_data()
            rgba = bytearray(image.get_data("RGBA", -4 * image.width))
            del rgba[3::4]
            self._pixels = (image.width, image.height, bytes(rgba))
        self._real_flip()


def install(session: Session, hook: ImportHook) -> None:
    hook.after("pyglet", partial(_set_options, session))
    hook.after("pyglet.clock", partial(_patch_clock, session))
    hook.after("pyglet.app.base", partial(_patch_loop, session))
    hook.after("pyglet.input", _hide_controllers)
    hook.after("arcade", partial(_patch_arcade, session))


def _set_options(session: Session, pyglet: Any) -> None:
    pyglet.options["vsync"] = False
    if not session.playing:
        pyglet.options["audio"] = ("silent",)
        pyglet.options["headless"] = sys.platform == "linux"  # Elsewhere pyglet needs a real window.
    if pyglet.options["headless"]:
        # Arcade imports `pyglet.input`, and these parts of it cannot be imported without X11.
        for package, part in product(("input", "input.linux"), ("x11_xinput", "x11_xinput_tablet")):
            empty: Any = ModuleType(f"pyglet.{package}.{part}")
            empty.get_tablets = empty.get_devices = lambda display=None: []
            sys.modules[empty.__name__] = empty


def _hide_controllers(module: Any) -> None:
    """Reports no controllers, since a script cannot hold what one does."""
    module.get_joysticks = module.get_controllers = lambda display=None: []
    if hasattr(module, "ControllerManager"):
        module.ControllerManager.__init__ = lambda manager: None
        module.ControllerManager.get_controllers = lambda manager: []


def _patch_clock(session: Session, module: Any) -> None:
    def now() -> float:
        return session.clock.now

    module.Clock.__init__.__defaults__ = (now,)
    module.get_default().__init__()


def _patch_loop(session: Session, module: Any) -> None:
    def run(loop: Any, interval: float | None = STEP) -> None:
        pyglet, arcade = sys.modules["pyglet"], sys.modules.get("arcade")
        windows = list(pyglet.app.windows)
        if not windows:
            return
        window = arcade.get_window() if arcade else windows[0]
        library = session.library = PygletLibrary(session, pyglet, window)
        name = f"arcade {arcade.__version__}" if arcade else f"pyglet {pyglet.version}"
        session.facts.update(library=name, window=window.get_size(), y_down=False, reads_input=True)
        pyglet.window.Window._enable_event_queue = False
        library.input.show_window()
        loop.has_exit, loop.is_running = False, True
        while not loop.has_exit and window.context:
            library.run_tick(interval)

    module.EventLoop.run = run


def _patch_arcade(session: Session, arcade: Any) -> None:
    """Makes a headless window behave as a real one, which runs schedules and fixed updates."""
    real_init, real_draw = arcade.Window.__init__, arcade.SpriteList.draw
    largest = [-1, 0]  # The tick, and the most sprites that one list has drawn in it.

    def init(window: Any, *args: Any, **options: Any) -> None:
        real_init(window, *args, **options)
        window.headless = False

    def draw(sprites: Any, **options: Any) -> None:
        """Takes the camera that draws the most sprites for the one that shows the world."""
        if [session.tick, len(sprites)] > largest:
            largest[:] = session.tick, len(sprites)
            session.view = tuple(arcade.get_window().current_camera.unproject((0, 0)))[:2]
        real_draw(sprites, **options)

    arcade.Window.__init__ = init
    if session.job["pictures"] and hasattr(arcade.Window, "current_camera"):
        arcade.SpriteList.draw = draw
    if not hasattr(arcade, "get_joysticks"):  # Arcade 2 leaves it out when headless.
        arcade.get_joysticks = arcade.get_game_controllers = list
