"""PNG, SVG and GIF pictures of a run, made with no browser."""

import io
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from simcore.errors import ReplayError, SimcoreError
from simcore.geometry.maths import Box
from simcore.replay.frames import frames_of
from simcore.replay.replay import Replay, reader_of
from simcore.viewer import drawing, raster
from simcore.viewer.drawing import Lens
from simcore.viewer.framing import framing
from simcore.viewer.reel import Reel
from simcore.viewer.scenery import Scenery
from simcore.viewer.svg import svg

if TYPE_CHECKING:
    from PIL.Image import Image

KINDS = ("png", "svg", "gif")
LARGEST = 4096  # px, each way.

_GIF_RATE = 20  # Frames a second. A GIF counts in hundredths, and this divides both 100 and 60.
_GIF_FRAMES = 600  # A run that needs more is sped up.
_GIF_PIXELS = 400_000_000  # Pillow holds every frame at once.
_GIF_REST = 1000  # ms on the last frame, before it starts again.
_MOST_ZOOM = 64.0


def picture(
    name: str, replay: Replay, kind: str, ticks: tuple[int, int], width: int, area: Box | None = None
) -> bytes:
    """A GIF plays from the first of `ticks` to the last. A still shows the last, with trails."""
    first, last = ticks
    if not 0 <= first <= last <= replay.ticks:
        wrong = first if not 0 <= first <= replay.ticks else last
        raise ReplayError(f"{name}: there is no tick {wrong}; it runs from 0 to {replay.ticks}")
    reel = Reel.of_replay(name, replay)
    scenery, lens = reel.scenery, _lens(area or framing(reel, first, last), width)
    assert scenery
    file = io.BytesIO()
    if kind == "gif":
        count = min(_GIF_FRAMES, _GIF_PIXELS // math.prod(lens.size))
        stride = max(scenery.level.tick_rate / _GIF_RATE, (last - first) / (count - 1))
        shown = [first + round(n * stride) for n in range(math.ceil((last - first) / stride))] + [last]
        images = _film(replay, scenery, shown, lens)
        durations = [1000 // _GIF_RATE] * (len(shown) - 1) + [_GIF_REST]
        next(images).save(file, "GIF", save_all=True, append_images=images, duration=durations, loop=0)
        return file.getvalue()
    blots = [
        *drawing.fixed_blots(scenery, last, lens),
        *(drawing.trail_blots(reel, scenery, first, last, lens) if first < last else ()),
        *drawing.moving_blots(scenery, replay.frame(last), lens),
    ]
    if kind == "svg":
        return svg(blots, lens.size)
    raster.painted(raster.blank(lens.size), blots).save(file, "PNG")
    return file.getvalue()


def _lens(area: Box, width: int) -> Lens:
    height = min(max(width * (area[3] - area[1]) / (area[2] - area[0]), 1.0), LARGEST)
    lens = Lens(area, (width, round(height)))
    if lens.scale > _MOST_ZOOM:
        raise SimcoreError(f"the area is too small for that width: the limit on zoom is {_MOST_ZOOM:g} times")
    return lens


def _film(replay: Replay, scenery: Scenery, ticks: list[int], lens: Lens) -> Iterator["Image"]:
    reader, waiting = reader_of(replay), ticks[::-1]
    backdrop, removals = raster.blank(lens.size), -1
    for chunk in reader.chunks(ticks[0]):
        tracks = reader.tracks(chunk) if waiting[-1] < chunk.end else []
        while waiting[-1] < chunk.end:
            tick = waiting.pop()
            if removals != (removals := sum(left <= tick for left in scenery.gone.values())):
                backdrop = raster.painted(raster.blank(lens.size), drawing.fixed_blots(scenery, tick, lens))
            frame = next(frames_of(chunk, tracks, tick))
            yield raster.indexed(raster.painted(backdrop, drawing.moving_blots(scenery, frame, lens)))
            if not waiting:
                return
