"""Runs a game for a search: fast, with its coverage, and with leads on where to click.

The job's `scout` has `stride` and `draws`. A frame is reported only every `stride` ticks, or if it ran new
code, so the reports depend on the input alone. Each has its `tick`. Unless `draws`, pygame draws next to
nothing. That can mislead a game that reads its own pixels, so whatever a search keeps must be run again.
"""

from __future__ import annotations

import ast
import builtins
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


class _Spies(ast.NodeTransformer):
    """Passes the operands of some calls through `_Drawing`. The game still makes the call itself."""

    def __init__(self) -> None:
        self._discarded: ast.AST | None = None  # The latest call whose result is not used.

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        self._discarded = node.value
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        is_used, function = node is not self._discarded, node.func
        self.generic_visit(node)
        if not isinstance(function, ast.Attribute):
            return node
        method, owner = function.attr, last_name(function.value)
        is_plain = node.args and not any(isinstance(argument, ast.Starred) for argument in node.args)
        if is_plain and (owner in _READING_MODULES or (owner == "draw" and is_used)):
            node.args[0] = _spy("read", node.args[0])
        elif method in _READERS or (method in ("blit", "fill") and is_used):  # The result is clipped too.
            function.value = _spy("read", function.value)
        elif method in ("blit", "fill"):
            function.value = _spy("drawn_on", function.value)
        elif method == "collidepoint":
            function.value = _spy("tested", function.value)
        if method == "blit" and is_plain and len(node.args) > 1:
            node.args = [ast.Starred(_spy("placed", *node.args), ast.Load())]
        return node


def _spy(name: str, *operands: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(_SPY.format(name), ast.Load()), list(operands), [])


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
        for spy in (self.read, self.drawn_on, self.tested, self.placed):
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

    def blank(self) -> None:
        drawn_on, self._drawn_on = self._drawn_on, {}
        self._streaks = {key: self._streaks.get(key, 0) + 1 for key in drawn_on}
        if not self.pygame:
            return
        steady = [drawn_on[key] for key, ticks in self._streaks.items() if ticks >= _CANVAS_TICKS]
        for surface in (self.pygame.display.get_surface(), *steady):
            if isinstance(surface, self.pygame.Surface) and surface not in self._read:
                with suppress(self.pygame.error):  # Its window has gone.
                    if surface.get_width() * surface.get_height() >= _CANVAS_PIXELS:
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


def install(session: Session, hook: ImportHook) -> None:
    stride, marks = session.job["scout"]["stride"], Marks()
    drawing = None if session.job["scout"]["draws"] else _Drawing()

    def rewrite(tree: ast.Module, file: str) -> None:
        marks.insert(_Spies().visit(tree) if drawing else tree, file)
        ast.fix_missing_locations(tree)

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
