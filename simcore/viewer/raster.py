"""Rasterises shapes. Pillow does not smooth edges, so they are drawn large and then shrunk."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from PIL import Image, ImageColor, ImageDraw

from simcore.geometry.boxes import box_around, box_of_boxes
from simcore.geometry.maths import Point, distance
from simcore.geometry.polygons import signed_area
from simcore.viewer import palette
from simcore.viewer.drawables import Polyline
from simcore.viewer.drawing import FilledShape, Label, circle_polygon, printable

_SUPERSAMPLING = 3  # Samples to the pixel, each way.
_MIN_ROUND_RADIUS = 1.0  # px. A line with a smaller radius needs no round joins.
_SHADES = 7  # Of each colour in a GIF, from the background to itself.
_SMALL_MASK = 64 * 64  # Pixels.


class _Mark(NamedTuple):
    points: tuple[tuple[int, int], ...]
    fill: int
    line_width: int | None = None  # None for a polygon.


def blank_image(size: tuple[int, int]) -> Image.Image:
    return Image.new("RGB", size, palette.BACKGROUND)


def paint(image: Image.Image, shapes: Iterable[FilledShape]) -> Image.Image:
    """Returns a copy of the image with the shapes drawn on it."""
    image = image.copy()
    for shape in shapes:
        boxes = [*map(box_around, shape.loops), *(box_around(*line) for line in shape.lines)]
        x0, y0, x1, y1 = box_of_boxes(boxes or [(0.0, 0.0, 0.0, 0.0)])
        left, top = max(math.floor(x0), 0), max(math.floor(y0), 0)
        right, bottom = min(math.ceil(x1), image.width), min(math.ceil(y1), image.height)
        if left < right and top < bottom:
            image.paste(shape.colour, (left, top), _mask(shape, left, top, right - left, bottom - top))
    return image


def draw_labels(image: Image.Image, labels: Iterable[Label]) -> Image.Image:
    """Writes labels on the image itself, and returns it."""
    draw = ImageDraw.Draw(image)
    for text, (x, y) in labels:
        if -image.width < x < image.width and 0 < y < image.height:
            draw.text((x, y - 12), printable(text), fill=palette.JOINT)
    return image


def to_gif_palette(image: Image.Image) -> Image.Image:
    """Converts a frame to the one palette that all share, so that nothing flickers."""
    return image.quantize(palette=_gif_palette(), dither=Image.Dither.NONE)


def _mask(shape: FilledShape, left: int, top: int, width: int, height: int) -> Image.Image:
    def to_mask(points: Sequence[Point]) -> tuple[tuple[int, int], ...]:  # Pillow too drops the fractions.
        return tuple((int((x - left) * _SUPERSAMPLING), int((y - top) * _SUPERSAMPLING)) for x, y in points)

    # The largest first, so that an island in a hole comes after the hole. y runs down, so holes are positive.
    loops = sorted(((signed_area(loop), loop) for loop in shape.loops), key=lambda e: -abs(e[0]))
    full = round(255 * shape.opacity)
    marks = [_Mark(to_mask(loop), 0 if area > 0.0 else full) for area, loop in loops]
    for line in shape.lines:
        if line.radius < _MIN_ROUND_RADIUS and len(line.points) > 1:
            marks.append(_Mark(to_mask(line.points), full, round(2 * line.radius * _SUPERSAMPLING)))
        else:
            marks += (_Mark(to_mask(loop), full) for loop in _line_polygons(line))
    return (_drawn_often if width * height <= _SMALL_MASK else _drawn)(width, height, *marks)


def _drawn(width: int, height: int, *marks: _Mark) -> Image.Image:
    mask = Image.new("L", (width * _SUPERSAMPLING, height * _SUPERSAMPLING))
    draw = ImageDraw.Draw(mask)
    for points, fill, line_width in marks:
        draw.polygon(points, fill) if line_width is None else draw.line(points, fill, line_width)
    return mask.reduce(_SUPERSAMPLING)


_drawn_often = lru_cache(maxsize=256)(_drawn)  # A small body has few looks, and a resting one has one.


def _line_polygons(line: Polyline) -> Iterator[list[Point]]:
    yield from (circle_polygon(point, line.radius) for point in line.points)
    for a, b in pairwise(line.points):
        if length := distance(a, b):
            x, y = (b[1] - a[1]) / length * line.radius, (a[0] - b[0]) / length * line.radius
            yield [(a[0] + x, a[1] + y), (b[0] + x, b[1] + y), (b[0] - x, b[1] - y), (a[0] - x, a[1] - y)]


@cache
def _gif_palette() -> Image.Image:
    own = palette.HERO, palette.HERO_TOUCHING, palette.INK, palette.MOVER, *palette.TERRAIN
    background = ImageColor.getrgb(palette.BACKGROUND)
    shades = [
        tuple(
            round(a + (b - a) * n / _SHADES)
            for a, b in zip(background, ImageColor.getrgb(colour), strict=True)
        )
        for colour in (
            *own,
            palette.JOINT,
            palette.GUIDE,
            palette.SYMBOL,
            *palette.ROLES.values(),
            *palette.DYNAMIC,
        )
        for n in range(_SHADES + 1)
    ]
    image = Image.new("P", (1, 1))
    image.putpalette([channel for shade in dict.fromkeys(shades) for channel in shade])
    return image
