"""Redraws a run's picture from its list of what was drawn, and runs nothing.

The list may come from anyone. It leads only to files in the game's folder whose content it already knows.
"""

import io
import math
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageChops, ImageColor, ImageDraw, ImageFont

from simcore.compare.presentation import name_of
from simcore.geometry.maths import Point
from simcore.probe.picture.messages import FILL, IMAGE, SHAPE, TEXT, Item, Look
from simcore.replay.frames import Frame
from simcore.replay.run import Run
from simcore.viewer import palette
from simcore.viewer.drawing import printable

_FORMATS = "PNG", "JPEG", "GIF", "BMP", "WEBP", "TGA"
_MAX_FILE = 32 << 20  # Bytes.
_MAX_PIXELS = 32 << 20  # Of one image. Twice this is kept between frames.
_MAX_TEXT = 1000  # Characters.
_MAX_STEPS = 32
_MAX_OVERDRAW = 40  # How often a frame may fill the window, on average. Items past that are left out.
_ITEM_COST = 1000  # In pixels, besides its own.
_MAX_MATCHED = 100  # Items, and bodies of one size, from which the scroll is found.
_BLENDS = {
    "add": ImageChops.add,
    "sub": ImageChops.subtract,
    "mult": ImageChops.multiply,
    "min": ImageChops.darker,
    "max": ImageChops.lighter,
}
_NOT_DRAWABLE = OSError, ValueError, TypeError, LookupError, ArithmeticError, AttributeError


class Sketcher:
    """Draws images from the files in `folder` that still match, and anything else as a labelled box."""

    def __init__(self, run: Run, window: tuple[int, int], y_down: bool, folder: Path | None) -> None:
        self._run, self._window, self._y_down = run, window, y_down
        self._folder = folder and folder.resolve()
        self._images: dict[str, Image.Image | None] = {}  # By the repr of a look, the oldest first.
        self._held = 0  # Their pixels.
        self._allowance = 4 * _MAX_PIXELS

    def pictures(self, ticks: Collection[int]) -> Iterator[tuple[int, Image.Image]]:
        """As `Subject.pictures`."""
        wanted, view = set(ticks), (0.0, 0.0)
        ticked = zip(range(max(wanted, default=-1) + 1), self._run.presentation.pictures(), strict=False)
        for (tick, shown), frame in zip(ticked, self._run.frames(), strict=False):
            if tick in wanted:
                picture, view = self._draw(shown.items), self._view(frame, shown.items, view)
                picture.info |= {"view": view, "drawn": shown.items}
                yield tick, picture

    def _draw(self, items: list[Item]) -> Image.Image:
        picture, boxes = Image.new("RGB", self._window), 0
        self._allowance += _MAX_OVERDRAW * picture.width * picture.height
        for look, x, y, by in items:
            right, bottom = min(x + look.width, picture.width), min(y + look.height, picture.height)
            box = max(x, 0), max(y, 0), right, bottom
            if box[0] >= right or box[1] >= bottom or self._allowance < 0:
                continue
            self._allowance -= (right - box[0]) * (bottom - box[1]) + _ITEM_COST
            image = self._image(look)
            if not image or -x >= image.width or -y >= image.height:  # The look's size may be untrue.
                boxes += 1
                _draw_box(picture, box, name_of(Item(look, x, y, by)))
                continue
            mode = next((str(step[-1]) for step in look.steps if step[0] == "blend"), "")
            if blend := _BLENDS.get(mode.rpartition("_")[2]):
                part = image.crop((box[0] - x, box[1] - y, right - x, bottom - y))
                picture.paste(blend(picture.crop(box), part.convert("RGB")), box, part)
            else:
                picture.paste(image, (x, y), image)
        picture.info["kind"] = "redrawn from its list" + (", with boxes for missing images" if boxes else "")
        return picture

    def _view(self, frame: Frame, items: list[Item], last: Point) -> Point:
        """Returns how far the game has scrolled: what puts the most bodies on items of their own size.

        A score stays put while the level moves, so any move that fits bodies of two sizes beats none.
        """
        bodies: dict[Any, list[Point]] = {}
        for body in frame.bodies.values():
            width, height = body.size or (0, 0)
            bodies.setdefault((width, height), []).append((body.x - width / 2, body.y - height / 2))
        fits: dict[Point, list[tuple[int, int]]] = {}
        for look, x, y, _ in items[-_MAX_MATCHED:]:
            size, y = (look.width, look.height), y if self._y_down else self._window[1] - y - look.height
            moves = {(round(left - x), round(top - y)) for left, top in bodies.get(size, [])[:_MAX_MATCHED]}
            for move in {(0, 0)} & moves or moves:
                fits.setdefault(move, []).append(size)

        def rank(move: Point) -> tuple[float, ...]:
            sizes = 1.5 if move == (0, 0) else len(set(fits[move]))
            return sizes, len(fits[move]), -math.dist(move, last)

        return max(fits, key=rank, default=last)

    def _image(self, look: Look) -> Image.Image | None:
        """Each step's result is kept, since many looks are cut from one sheet."""
        key = repr(look[:4] if look.kind == IMAGE else look)
        if key in self._images:
            image = self._images.pop(key)
        else:
            image = None
            with suppress(*_NOT_DRAWABLE, Image.DecompressionBombError):
                image = self._make(look)
            self._held += _cost(image)
            self._allowance -= _cost(image)
        while self._held > 2 * _MAX_PIXELS and self._images:
            self._held -= _cost(self._images.pop(next(iter(self._images))))
        self._images[key] = image
        return image

    def _make(self, look: Look) -> Image.Image | None:
        if not look.steps:
            return self._source(look)
        if len(look.steps) > _MAX_STEPS:
            return None
        before = self._image(look._replace(steps=look.steps[:-1]))
        return before and _stepped(before, *look.steps[-1])

    def _source(self, look: Look) -> Image.Image | None:
        if look.kind == FILL:
            return Image.new("RGBA", _checked(look.width, look.height), look.name)
        if look.kind == SHAPE:
            return _shape(look.name, look.width, look.height, *look.source)
        if look.kind == TEXT:
            return self._text(look.name[:_MAX_TEXT], *look.source)
        if look.kind != IMAGE:
            return None
        data = self._read(look.name)
        file = Image.open(io.BytesIO(data), formats=_FORMATS)
        _checked(*file.size)
        image = file.convert("RGBA")
        # Arcade's hash is of the pixels, so an image that it cut from a sheet does not match.
        return (
            image if look.source[0] == _digest(data) or look.source[0] == _digest(image.tobytes()) else None
        )

    def _text(self, text: str, font: str, size: float, style: str, colour: str, *more: Any) -> Image.Image:
        """In the game's font, or else a plain one, stretched to the size that the text had."""
        background, width, height = more
        name, _, content = font.rpartition("#")
        data, size = self._read(name), min(size, 200)
        is_own = data and _digest(data) == content
        face = ImageFont.truetype(io.BytesIO(data), size) if is_own else ImageFont.load_default(size)
        text = "\n".join(map(printable, text.split("\n")))
        right, bottom = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((0, 0), text, face)[2:]
        line = sum(face.getmetrics()) if isinstance(face, ImageFont.FreeTypeFont) else 0
        image = Image.new("RGBA", _checked(right, max(bottom, line)), background or colour[:7] + "00")
        ImageDraw.Draw(image).text((0, 0), text, colour, face)
        return image.resize(_checked(width, height))

    def _read(self, name: str) -> bytes:
        """Returns nothing for a name that is not of a plain file in the game's folder, links followed."""
        if self._folder and (path := (self._folder / name).resolve()).is_relative_to(self._folder):
            if path.is_file() and path.stat().st_size <= _MAX_FILE:
                self._allowance -= path.stat().st_size
                return path.read_bytes()
        return b""


def _digest(data: bytes) -> str:
    return f"{zlib.crc32(data):08x}"


def _cost(image: Image.Image | None) -> int:
    return _ITEM_COST + (image.width * image.height if image else 0)


def _checked(width: float, height: float) -> tuple[int, int]:
    if not (width >= 1 and height >= 1 and width * height <= _MAX_PIXELS):
        raise ValueError
    return int(width), int(height)


def _stepped(image: Image.Image, name: str, *values: Any) -> Image.Image:
    match name, values:
        case "crop", (x, y, width, height):
            _checked(width, height)
            return image.crop((x, y, x + width, y + height))
        case "scale" | "smoothscale", (width, height):
            return image.resize(_checked(width, height), Image.Resampling.NEAREST)
        case "flip", (across, down):
            return Image.fromarray(np.asarray(image)[:: -1 if down else 1, :: -1 if across else 1])
        case "rotate", (degrees,):
            _checked(sum(image.size) / 2, sum(image.size))
            return image.rotate(degrees, expand=True)
        case "alpha", (alpha,):
            return ImageChops.multiply(image, Image.new("RGBA", image.size, (255, 255, 255, int(alpha))))
        case "key", (colour,):
            pixels = np.array(image)
            pixels[(pixels[..., :3] == ImageColor.getrgb(colour)[:3]).all(axis=2), 3] = 0
            return Image.fromarray(pixels)
        case "opaque", _:
            return image.convert("RGB").convert("RGBA")
    return image


def _shape(name: str, width: int, height: int, colour: str, line: float, *numbers: float) -> Image.Image:
    is_round = name in ("circle", "ellipse", "arc", "pie")
    size = numbers[:2] if is_round or name == "rect" else (width, height)
    image = Image.new("RGBA", _checked(*size))
    draw, box = ImageDraw.Draw(image), (0, 0, image.width - 1, image.height - 1)
    fill, thickness = None if line else colour, min(max(round(line), 1), max(image.size))
    points: Sequence[Point] = list(zip(numbers[::2], numbers[1::2], strict=False))
    if name == "arc":
        draw.arc(box, -math.degrees(numbers[3]), -math.degrees(numbers[2]), colour, thickness)
    elif is_round:
        draw.ellipse(box, fill, colour, thickness)
    elif name == "rect":
        draw.rounded_rectangle(box, min(max(numbers[2:], default=0), *size), fill, colour, thickness)
    elif max(map(abs, numbers)) > 1 << 16:
        raise ValueError
    elif fill:
        draw.polygon(points, fill)
    else:
        draw.line([*points, points[0]] if name == "polygon" else points, colour, thickness)
    return image


def _draw_box(picture: Image.Image, box: tuple[int, int, int, int], label: str) -> None:
    """What is under it shows through, and its label is cut to its size."""
    part = picture.crop(box)
    draw = ImageDraw.Draw(part, "RGBA")
    draw.rectangle((0, 0, part.width - 1, part.height - 1), palette.GUIDE + "50", palette.JOINT)
    draw.text((3, 1), printable(label.rpartition("/")[2][: min(part.width // 4, 60)]), palette.HERO)
    picture.paste(part, box)
