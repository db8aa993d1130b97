"""Where an editor's file puts its images. The viewer draws them; a simulation never needs them."""

from pathlib import Path
from typing import NamedTuple

from simcore.geometry.affine import Affine


class SpriteImage(NamedTuple):
    """An image file, or one tile of it."""

    file: Path
    region: tuple[int, int, int, int] | None = None  # Left, top, width and height.
    transparent: str = ""  # A colour that stands for none, in hexadecimal.


class Sprite(NamedTuple):
    image: SpriteImage
    transform: Affine  # From the unit square, whose y runs down the image, to the level.
    opacity: float = 1.0
