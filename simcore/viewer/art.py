"""Encodes the art of a Tiled or LDtk level for a page: each image once, and where each copy goes."""

import io
import logging
import math
from base64 import b64encode
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageColor

from simcore.errors import SimcoreError
from simcore.formats.importers.convert import NO_OPTIONS, ImportOptions
from simcore.formats.importers.sprites import Sprite, SpriteImage
from simcore.formats.scenarios import open_level
from simcore.geometry.affine import Affine
from simcore.geometry.maths import Point, distance
from simcore.model.level import Level, bodies_in

_MAX_SPRITES = 200_000
_MAX_BYTES = 32 << 20  # Of the images, as the page holds them.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP")
_SAME_PLACE = 0.5  # px between the middle of a sprite and the body that was made from it.


def load_art(file: Path, level: Level, options: ImportOptions = NO_OPTIONS) -> dict[str, Any] | None:
    """Returns the art of the map that a file is or names. None if it has none, or is not of this level."""
    try:
        own, _, loader = open_level(file, options)
        if not loader.imported or (own.tiles, len(own.bodies)) != (level.tiles, len(level.bodies)):
            return None
        return _encode(loader.imported.builder.sprites(), level)
    except SimcoreError as error:
        logging.getLogger("simcore").warning("warning: the level's art is not shown: %s", error)
        return None


def _encode(sprites: Iterable[Sprite], level: Level) -> dict[str, Any] | None:
    listed = list(islice(sprites, _MAX_SPRITES + 1))
    if len(listed) > _MAX_SPRITES:
        raise SimcoreError(f"it has more than {_MAX_SPRITES:,} sprites")
    urls = _data_urls(dict.fromkeys(sprite.image for sprite in listed))
    numbers = {image: number for number, image in enumerate(urls)}
    movers = _moving_bodies(level)
    placements, attached = [], {}
    for image, transform, opacity in (sprite for sprite in listed if sprite.image in numbers):
        centre = transform((0.5, 0.5))
        owner = next((body for body, (at, _) in movers.items() if distance(at, centre) < _SAME_PLACE), None)
        if owner:
            (x, y), angle = movers.pop(owner)
            attached[owner] = [numbers[image], opacity, *transform.moved(-x, -y).turned(-angle)]
        else:
            placements.append([numbers[image], opacity, *_rounded(transform)])
    return {"sprites": list(urls.values()), "placements": placements, "attached": attached} if urls else None


def _rounded(transform: Affine) -> list[float]:
    return [round(value) if value == math.floor(value) else round(value, 3) for value in transform]


def _moving_bodies(level: Level) -> dict[str, tuple[Point, float]]:
    """Returns where each body that has poses starts, and at what angle."""
    moving = (
        body for body in bodies_in(level) if body.dynamic or body.is_mover or body.character or body.vars
    )
    return {
        body.id or "": (body.path.curves()[0][0] if body.path else body.position, body.angle)
        for body in moving
    }


def _data_urls(images: Iterable[SpriteImage]) -> dict[SpriteImage, str]:
    """Returns a PNG of each image that can be read. No byte of a file goes into the page undecoded."""
    urls, size, open_once = {}, 0, cache(_open)
    for image in images:
        if sheet := open_once(image.file, image.transparent):
            left, top, width, height = image.region or (0, 0, *sheet.size)
            if (
                0 <= left < sheet.width
                and 0 <= top < sheet.height
                and 0 < width <= sheet.width
                and 0 < height <= sheet.height
            ):
                file = io.BytesIO()
                sheet.crop((left, top, left + width, top + height)).save(file, "PNG")
                urls[image] = f"data:image/png;base64,{b64encode(file.getvalue()).decode()}"
                if (size := size + len(urls[image])) > _MAX_BYTES:
                    raise SimcoreError(f"its images take more than {_MAX_BYTES >> 20} MB")
    return urls


def _open(file: Path, transparent: str) -> Image.Image | None:
    with suppress(OSError, ValueError, Image.DecompressionBombError):
        if file.is_file():
            with Image.open(file, formats=_FORMATS) as opened:
                pixels = np.array(opened.convert("RGBA"))
            if transparent:
                pixels[
                    (pixels[:, :, :3] == ImageColor.getrgb(f"#{transparent.lstrip('#')}")[:3]).all(axis=2)
                ] = 0
            return Image.fromarray(pixels)
    return None
