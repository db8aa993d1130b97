"""Turns what is drawn in the world into items on the screen, so that all ways to draw a thing list alike."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ...picture.messages import FILL, IMAGE, PIXELS, SHAPE, TEXT, Item, Look
from ...picture.origins import digest
from ...picture.text_sizes import masked

WHITE = (255, 255, 255, 255)
TRIANGLES = 4
Point = Sequence[float]
Box = tuple[int, int, int, int]  # Left, top, right and bottom.
# A look, its centre, and the vectors along its width and up its height.
Piece = tuple[Look, float, float, float, float, float, float]

_MODES = ("points", "lines", "line loop", "line strip", "polygon", "triangle strip", "polygon", "polygon")
_MOST_POINTS = 200  # A shape with more is a hash of them.
_HALF = 0.5 + 1 / 512  # Rounds a half up, whatever error 32-bit floats have left in it.
_OPAQUE_STEPS = ("scale", "flip", "crop", "pixelated")
_opaque_sources: set[tuple[Any, ...]] = set()


class View(NamedTuple):
    """How a draw call reaches its target, whose y runs down."""

    linear: tuple[float, ...]  # (a, b, c, d) takes a point to (ax + by, cx + dy), to which `shift` is added.
    shift: tuple[float, float]
    clip: Box
    crops: bool  # Whether the clip is less than the window. The window's edge crops nothing.
    blend: str = ""  # Empty for the usual one.
    is_sharp: bool = False  # Whether a texture's pixels grow into squares.


@lru_cache(1 << 12)
def colour_of(red: float, green: float, blue: float, alpha: float = 255) -> str:
    levels = (red, green, blue) if round(alpha) >= 255 else (red, green, blue, alpha)
    return "#" + bytes(max(0, min(255, round(level))) for level in levels).hex()


def fill(colour: str, width: int = 1, height: int = 1) -> Look:
    return Look(FILL, colour, (), (), width, height)


def stepped(look: Look, *step: Any) -> Look:
    is_undone = step[0] == "flip" and look.steps[-1:] == (step,)
    return look._replace(steps=look.steps[:-1] if is_undone else (*look.steps, step))


def cropped(look: Look, x: int, y: int, width: int, height: int) -> Look:
    if (x, y, width, height) == (0, 0, look.width, look.height):
        return look
    look = look if look.kind == FILL else stepped(look, "crop", x, y, width, height)
    return look._replace(width=width, height=height)


def note_opaque(look: Look) -> None:
    _opaque_sources.add(look.source)


def is_opaque(look: Look) -> bool:
    if look.kind == FILL:
        return len(look.name) == 7 and not look.steps
    return look.source in _opaque_sources and all(step[0] in _OPAQUE_STEPS for step in look.steps)


@lru_cache(1 << 14)
def tinted(look: Look, colour: tuple[float, ...]) -> Look | None:
    """Returns a look multiplied by a colour, or None if it is then clear."""
    if look.kind == FILL:
        levels = [a * b / 255 for a, b in zip(bytes.fromhex(f"{look.name[1:]}ff"), colour)]
        return look._replace(name=colour_of(*levels)) if round(levels[3]) else None
    if colour_of(*colour[:3]) != "#ffffff":
        look = stepped(look, "tint", "mult", colour_of(*colour[:3]))
    alpha = round(colour[3])
    return None if not alpha else look if alpha >= 255 else stepped(look, "alpha", alpha)


def quad(look: Look, x: float, y: float, width: float, height: float, degrees: float = 0) -> Piece:
    """Returns a look that is centred on a point, and turned anticlockwise."""
    if not degrees:
        return look, x, y, width, 0, 0, height
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return look, x, y, width * cos, width * sin, -height * sin, height * cos


def turned(points: Iterable[Point], degrees: float, x: float, y: float) -> list[Point]:
    """Turns points anticlockwise about the origin, and then moves them."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return [(p[0] * cos - p[1] * sin + x, p[0] * sin + p[1] * cos + y) for p in points]


def mesh(
    points: Sequence[Point], colours: Iterable[Sequence[float]], mode: int, width: float = 1
) -> list[Piece]:
    """Returns the piece, if any, of untextured vertices. `mode` is OpenGL's, and `width` is a line's."""
    names = [colour_of(*colour) for colour in colours]
    if not points or all(name[7:] == "00" for name in names):
        return []
    xs, ys, filled = [p[0] for p in points], [p[1] for p in points], mode >= TRIANGLES
    left, top, across, down = min(xs), max(ys), max(xs) - min(xs), max(ys) - min(ys)
    if not math.isfinite(across + down) or (filled and not across * down):
        return []
    digits = 1 if max(across, down) >= 8 else 3
    corners = [(round(float(x - left), digits), round(float(top - y), digits)) for x, y in zip(xs, ys)]
    corners = list(dict.fromkeys(corners)) if filled else corners
    steps: list[Any] = [("colours", digest("".join(names).encode()))] if len(set(names)) > 1 else []
    numbers: list[Any] = [number for corner in corners for number in corner]
    if filled and not steps and len(corners) == 4 and len({*numbers[::2]}) == len({*numbers[1::2]}) == 2:
        return [quad(fill(names[0]), left + across / 2, top - down / 2, across, down)]
    if len(corners) > _MOST_POINTS:
        numbers, steps = [], [*steps, ("points", digest(repr(numbers).encode()))]
    source = (names[0], 0 if filled else float(width), *numbers)
    margin = 0 if filled else width
    size = [max(1, int(side + margin + _HALF)) for side in (across, down)]
    look = Look(SHAPE, _MODES[min(mode, len(_MODES) - 1)], source, tuple(steps), *size)
    return [quad(look, left + across / 2, top - down / 2, across + margin, down + margin)]


def as_pieces(items: Iterable[Item], x: float = 0, y: float = 0) -> list[Piece]:
    """Returns what was drawn to a texture, as it is when the texture's bottom left corner is at a point."""
    return [
        quad(look, x + left + look.width / 2, y - top - look.height / 2, look.width, look.height)
        for look, left, top, _ in items
    ]


def summary(items: Iterable[Item]) -> str:
    return digest(repr([(safe(look).identity, x, y) for look, x, y, _ in items]).encode())


def safe(look: Look) -> Look:
    return look._replace(name=masked(look.name)) if look.kind == TEXT else look


def unlisted(name: str, content: str, width: int, height: int) -> Look:
    return Look(PIXELS, name, (content,), (), width, height)


class Layer:
    """The pieces of one draw call. One that is kept does no work again until its view changes."""

    def __init__(self, pieces: list[Piece]) -> None:
        self._pieces = pieces
        self._turned_for: Any = None
        self._placed_for: Any = None

    def items(self, view: View, by: str) -> list[Item]:
        if self._turned_for != (manner := (*view.linear, view.blend, view.is_sharp)):
            self._turned_for = manner
            a, b, c, d = view.linear
            self._boxes = [
                (look, left, top, left + look.width, top + look.height)
                for source, x, y, *sides in self._pieces
                if (look := _on_screen(source, *sides, manner))
                for left, top in [(a * x + b * y - look.width / 2, c * x + d * y - look.height / 2)]
            ]
        if self._placed_for != (view, by):
            self._placed_for = view, by
            dx, dy, floor = view.shift[0] + _HALF, view.shift[1] + _HALF, math.floor
            x0, y0, x1, y1 = (
                view.clip[0] + 1 - dx,
                view.clip[1] + 1 - dy,
                view.clip[2] - dx,
                view.clip[3] - dy,
            )
            self._items = [
                tuple.__new__(Item, (look, floor(left + dx), floor(top + dy), by))
                for look, left, top, right, bottom in self._boxes
                if left < x1 and right >= x0 and top < y1 and bottom >= y0
            ]
            if view.crops:
                self._items = [_clipped(item, view.clip) for item in self._items]
        return self._items


def _clipped(item: Item, clip: Box) -> Item:
    look, x, y, by = item
    left, top = max(x, clip[0]), max(y, clip[1])
    right, bottom = min(x + look.width, clip[2]), min(y + look.height, clip[3])
    return Item(cropped(look, left - x, top - y, right - left, bottom - top), left, top, by)


@lru_cache(1 << 14)
def _on_screen(look: Look, ux: float, uy: float, vx: float, vy: float, manner: Any) -> Look | None:
    """Returns a look as it is scaled, flipped and turned on the screen, or None if it has no size."""
    a, b, c, d, blend, is_sharp = manner
    ux, uy, vx, vy = a * ux + b * uy, -c * ux - d * uy, a * vx + b * vy, -c * vx - d * vy  # Here y runs up.
    area = ux * vy - uy * vx
    if not area or not math.isfinite(area):
        return None
    size = max(1, int(math.hypot(ux, uy) + _HALF)), max(1, int(math.hypot(vx, vy) + _HALF))
    across, down = area < 0, False
    degrees = round(math.degrees(math.atan2(-vx, vy)), 1)
    if not -90 < degrees <= 90:  # Half a turn is both flips.
        across, down, degrees = not across, True, round(degrees - math.copysign(180, degrees), 1)
    is_round = look.kind == SHAPE and look.name == "circle" and size[0] == size[1]
    if look.kind != FILL and size != (look.width, look.height):
        is_blocky = is_sharp and look.kind == IMAGE and size > (look.width, look.height)
        look = stepped(stepped(look, "pixelated") if is_blocky else look, "scale", *size)
    if (across or down) and look.kind != FILL and not is_round:
        look = stepped(look, "flip", int(across), int(down))
    if degrees and not is_round:
        look = look if look.kind != FILL else stepped(look, "scale", *size)
        look = stepped(look, "rotate", degrees)
        cos, sin = math.cos(math.radians(degrees)), abs(math.sin(math.radians(degrees)))
        size = int(size[0] * cos + size[1] * sin + _HALF), int(size[0] * sin + size[1] * cos + _HALF)
    if blend == "off":
        if look.kind == FILL:
            look = look._replace(name=look.name[:7])
        elif not is_opaque(look) and (look.kind != SHAPE or len(look.source[0]) > 7):
            look = stepped(look, "opaque")
    elif blend:
        look = stepped(look, "blend", blend)
    return look._replace(width=size[0], height=size[1])
