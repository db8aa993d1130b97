"""Runs a game for a search: fast, with its coverage, and with leads on where to click.

The job's `scout` has `stride` and `draws`. A frame is reported only every `stride` ticks, or if it ran new
code, so the reports depend on the input alone. Each has its `tick`. Unless `draws`, pygame draws next to
nothing. That can mislead a game that reads its own pixels, so whatever a search keeps must be run again.
"""

from __future__ import annotations

import ast
import builtins
import os
from contextlib import suppress
from typing import Any
from weakref import WeakSet

from .coverage import Marks
from .imports import ImportHook
from .instrument import last_name
from .session import Session

_SPY = "__simcore_spy_{}__"
_LEADS = 24  # Of each kind.
_CANVAS_PIXELS = 50_000
_CANVAS_TICKS = 3  # A large surface that is drawn on in so many ticks in a row is only there to be shown.
_READERS = {"get_at", "get_at_mapped", "get_clip", "get_view", "get_buffer", "get_bounding_rect"}
_READING_MODULES = {"surfarray", "mask"}
_MAKERS = {"font": ("Font", "SysFont"), "image": ("load",), "transform": ("scale", "smoothscale", "rotozoom")}


def _insert_spies(tree: ast.Module) -> None:
    """Passes the operands of some calls through `_Drawing`."""
    discarded = set()  # The calls whose results are not used.
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr):
            discarded.add(node.value)
        elif isinstance(node, ast.Call) and isinstance(function := node.func, ast.Attribute):
            method, owner, is_used = function.attr, last_name(function.value), node not in discarded
            is_plain = node.args and not any(isinstance(argument, ast.Starred) for argument in node.args)
            if is_plain and (owner in _READING_MODULES or (owner == "draw" and is_used)):
                node.args[0] = _spy("read", node.args[0])
            elif method in _READERS or (method in ("blit", "fill") and is_used):  # The result is clipped too.
                function.value = _spy("read", function.value)
            elif method in ("blit", "fill"):
                function.value = _spy("drawn_on", function.value)
            elif method == "collidepoint":
                function.value = _spy("tested", function.value)
            elif method in _MAKERS.get(owner, ()):
                node.func = _spy("reusing", function)
            if method == "blit" and is_plain and len(node.args) > 1:
                node.args = [ast.copy_location(ast.Starred(_spy("placed", *node.args), ast.Load()), node)]


def _spy(name: str, *operands: ast.expr) -> ast.expr:
    spy = ast.copy_location(ast.Name(_SPY.format(name), ast.Load()), operands[0])
    return ast.copy_location(ast.Call(spy, list(operands), []), operands[0])


class _Drawing:
    """Gives the window and the game's canvases an empty clip, and notes what looks like a button."""

    def __init__(self) -> None:
        self.pygame: Any = None
        self.looking = True  # Whether this tick's blits are noted.
        self._drawn_on: dict[int, Any] = {}  # By id.
        self._streaks: dict[int, int] = {}
        self._blank, self._read = WeakSet[Any](), WeakSet[Any]()
        self._placed: dict[int, tuple[Any, ...]] = {}  # The last blit of each image.
        self._tested: dict[tuple[int, ...], None] = {}
        self._made: dict[object, Any] = {}  # Each of this tick's costly calls: its result, and its operands.
        self._made_before: dict[object, Any] = {}
        for spy in (self.read, self.drawn_on, self.tested, self.placed, self.reusing):
            setattr(builtins, _SPY.format(spy.__name__), spy)

    def read(self, surface: Any) -> Any:
        if self.pygame and isinstance(surface, self.pygame.Surface):
            self._read.add(surface)
            if surface in self._blank:
                self._blank.remove(surface)
                surface.set_clip(None)
        return surface

    def drawn_on(self, surface: Any) -> Any:
        self._drawn_on[id(surface)] = surface
        return surface

    def tested(self, rect: Any) -> Any:
        if self.pygame and isinstance(rect, self.pygame.Rect):
            self._tested.pop(key := tuple(rect), None)
            self._tested[key] = None
        return rect

    def placed(self, *arguments: Any) -> tuple[Any, ...]:
        if self.looking:
            self._placed[id(arguments[0])] = arguments
        return arguments

    def reusing(self, make: Any) -> Any:
        """Many games open a font, or load or scale a whole backdrop, on every frame. Once will do."""
        if not self.pygame or not getattr(make, "__module__", "").startswith("pygame."):
            return make
        surface = self.pygame.Surface

        def call(*args: Any, **options: Any) -> Any:
            operands = (id(one) if isinstance(one, surface) else repr(one) for one in (*args, options))
            known = self._made_before.get(key := (make, *operands))
            result = known[0] if known and known[0] not in self._read else make(*args, **options)
            if not isinstance(result, surface) or _is_canvas(result):
                self._made[key] = result, args
            return result

        return call

    def watch_widgets(self, module: Any) -> None:
        """pygame_gui tests the mouse against its widgets in its own code, where there are no spies."""
        real_check = module.UIElement.check_hover

        def check_hover(widget: Any, *args: Any, **options: Any) -> Any:
            if self.looking and widget.is_enabled and widget.can_hover():
                self.tested(widget.rect)
            return real_check(widget, *args, **options)

        module.UIElement.check_hover = check_hover

    def blank(self) -> None:
        self._made_before, self._made = self._made, {}
        drawn_on, self._drawn_on = self._drawn_on, {}
        self._streaks = {key: self._streaks.get(key, 0) + 1 for key in drawn_on}
        if not self.pygame:
            return
        steady = [drawn_on[key] for key, ticks in self._streaks.items() if ticks >= _CANVAS_TICKS]
        for surface in (self.pygame.display.get_surface(), *steady):
            if isinstance(surface, self.pygame.Surface) and surface not in self._read:
                with suppress(self.pygame.error):  # Its window has gone.
                    if _is_canvas(surface):
                        surface.set_clip((0, 0, 0, 0))
                        self._blank.add(surface)

    def report(self, message: dict[str, Any]) -> None:
        """Adds `leads`: the middles of the rectangles that were last tested, and of the topmost images."""
        if self.looking:
            self._tested = dict.fromkeys(list(self._tested)[-_LEADS:])
            placed, self._placed = list(self._placed.values())[-_LEADS:], {}
            boxes = list(self._tested)
            for image, place, *_ in placed:
                with suppress(Exception):  # It was some other `blit` than pygame's.
                    boxes.append((int(place[0]), int(place[1]), *image.get_size()))
            message["leads"] = [(x + width // 2, y + height // 2) for x, y, width, height in boxes]


def _is_canvas(surface: Any) -> bool:
    return bool(surface.get_width() * surface.get_height() >= _CANVAS_PIXELS)


def install(session: Session, hook: ImportHook) -> None:
    # A search forks very often, and a fork loses the thread of Mesa's cache, perhaps with a lock held.
    os.environ["MESA_SHADER_CACHE_DISABLE"] = "true"
    stride, marks = session.job["scout"]["stride"], Marks()
    drawing = None if session.job["scout"]["draws"] else _Drawing()

    def rewrite(tree: ast.Module, file: str) -> None:
        if drawing:
            _insert_spies(tree)
        marks.insert(tree, file)

    def is_quiet() -> bool:
        if drawing:
            drawing.blank()
            drawing.report(leads)
            drawing.looking = (session.tick + 1) % stride == 0
        return bool(session.tick % stride) and not marks.new

    def sign(message: dict[str, Any]) -> None:
        marks.report(message)
        message.update(leads, tick=session.tick)
        leads.clear()

    leads: dict[str, Any] = {}
    session.source.rewriters.append(rewrite)
    session.is_quiet, session.sign = is_quiet, sign
    if drawing:
        hook.after("pygame", lambda pygame: setattr(drawing, "pygame", pygame))
        hook.after("pygame_gui.core.ui_element", drawing.watch_widgets)
