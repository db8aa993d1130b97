"""A program's window, and the pictures of it that a page holds. They are made by running the program."""

import io
import math
from base64 import b64encode
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from simcore.geometry.maths import Box, Point
from simcore.model.scenario import Scenario
from simcore.replay.replay import Replay
from simcore.subjects import subject_of

if TYPE_CHECKING:
    from PIL.Image import Image

_MAX_WIDTH = 960  # px of a picture in a page.
_QUALITY = 60
_NEAR_TICKS = 30  # On each side of the tick of interest, every tick has a picture.

_Side = Annotated[int, Field(ge=1, le=1 << 16)]


class ProgramWindow(BaseModel):
    """What a program's replay says of its window. One that uses only pymunk has none."""

    window: tuple[_Side, _Side] | None = None
    y_down: bool = False

    def box(self, scroll: Point = (0.0, 0.0)) -> Box | None:
        """Returns the part of the game's world that the window shows."""
        return self.window and (*scroll, scroll[0] + self.window[0], scroll[1] + self.window[1])


def window_of(replay: Replay) -> ProgramWindow:
    try:
        return ProgramWindow.model_validate(replay.program_facts)
    except ValidationError:
        return ProgramWindow()


def screens_of(program: Scenario, ticks: Iterable[int]) -> Iterator[tuple[int, "Image", Point]]:
    """Runs a program, and yields its picture at each of these ticks, with how far it has scrolled."""
    return ((tick, image, image.info["view"]) for tick, image in subject_of(program).pictures(ticks))


def encode_screens(program: Scenario, last: int, count: int, focus: int | None) -> dict[str, Any]:
    """Returns about `count` pictures, spread over the run, and one of every tick near `focus`."""
    ticks = {*range(0, last, max(math.ceil(last / count), 1)), last}
    if focus is not None:
        ticks.update(range(max(focus - _NEAR_TICKS, 0), min(focus + _NEAR_TICKS, last)))
    images: dict[str, int] = {}  # A picture that comes again is kept once.
    shots = [
        (tick, (images.setdefault(as_url(image), len(images)), scroll))
        for tick, image, scroll in screens_of(program, ticks)
    ]
    return {"images": list(images), "shots": shots}


def as_url(image: "Image") -> str:
    file = io.BytesIO()
    image.thumbnail((_MAX_WIDTH, _MAX_WIDTH))
    image.save(file, "WEBP", quality=_QUALITY, method=0)
    return f"data:image/webp;base64,{b64encode(file.getvalue()).decode()}"
