"""Connects pyglet 1.5 to 2.1, and Arcade on top of it, to the session.

pyglet's own event loop, clock, windows, players and joysticks do the work. Only the platform beneath them is
replaced, and it acts as X11 does on every machine, so that a play and its test agree.
"""

from __future__ import annotations

import os
import sys
import traceback
from functools import partial
from itertools import product
from types import ModuleType
from typing import Any, NoReturn

from ..imports import ImportHook
from ..picture.origins import Origins
from ..session import Session
from . import sound
from .following import around
from .loop import PygletLibrary


def install(session: Session, hook: ImportHook) -> None:
    hook.after("pyglet", partial(_set_options, session))
    hook.after("pyglet.lib", partial(_watch_loading, session))
    hook.after("pyglet.graphics", _keep_order)
    hook.after("pyglet.graphics", partial(_release_before_drawing, session))
    origins = Origins(session.source)
    PygletLibrary(session, origins).install(hook)
    sound.install(session, hook, origins)


def _set_options(session: Session, pyglet: Any) -> None:
    pyglet.options["vsync"] = False
    os.environ.pop("ARCADE_HEADLESS", None)  # It gives Arcade another loop, with no schedules and no input.
    if session.playing or sys.platform != "linux":  # Elsewhere pyglet needs a real window.
        return
    if pyglet.options.get("headless") is None:
        _refuse(session, f"pyglet {pyglet.version} needs a display; pyglet 1.5.31 does not")
    pyglet.options["headless"] = True
    os.environ["LP_NUM_THREADS"] = "0"  # Mesa's drawing threads would not survive a fork.
    # Arcade imports `pyglet.input`, and these parts of it cannot be imported without X11.
    for package, part in product(("input", "input.linux"), ("x11_xinput", "x11_xinput_tablet")):
        empty: Any = ModuleType(f"pyglet.{package}.{part}")
        empty.get_tablets = empty.get_devices = lambda display=None: []
        sys.modules[empty.__name__] = empty


def _watch_loading(session: Session, module: Any) -> None:
    real_load = module.load_library

    def load_library(*names: str, **options: Any) -> Any:
        try:
            return real_load(*names, **options)
        except ImportError:
            if names == ("EGL",):
                _refuse(session, "drawing without a display needs EGL (Debian's libegl1 and libgl1-mesa-dri)")
            raise

    module.load_library = load_library


def _keep_order(graphics: Any) -> None:
    """pyglet 1.5 draws groups that have no order by their addresses. Now it draws the oldest first."""
    if hasattr(graphics, "OrderedGroup"):
        graphics.Group.__lt__ = lambda group, other: False


def _release_before_drawing(session: Session, graphics: Any) -> None:
    """A sprite or shape leaves its batch when nothing refers to it, so the capture must not."""
    first = (-1, 0)  # A tick, and the id of its first batch. A tick may draw its picture several times.

    def draw(real: Any, batch: Any) -> None:
        nonlocal first
        if sys._getframe(2).f_code.co_filename in session.source.files:
            if first[0] != session.tick or first[1] == id(batch):
                first = session.tick, id(batch)
                session.release_dropped()
        real(batch)

    around(graphics.Batch, "draw", draw)


def _refuse(session: Session, why: str) -> NoReturn:
    session.fail("unsupported", why, traceback.extract_stack())
