"""Renders a run as a PNG, SVG or GIF, with no browser."""

import io
import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from pathlib import Path

from PIL.Image import Image, Quantize

from simcore.errors import ReplayError, SimcoreError
from simcore.geometry.maths import Box
from simcore.replay.replay import Replay
from simcore.viewer import drawing, raster
from simcore.viewer.display_list import DisplayList
from simcore.viewer.drawing import Viewport
from simcore.viewer.framing import default_view
from simcore.viewer.program_frames import ProgramFrame, program_frames
from simcore.viewer.run_data import RunData
from simcore.viewer.screens import source_of
from simcore.viewer.svg import to_svg

KINDS = ("png", "svg", "gif")
MAX_SIZE = 4096  # px, each way.

_GIF_FPS = 20  # Frames a second. A GIF counts in hundredths, and this divides both 100 and 60.
_MAX_GIF_FRAMES = 600  # A run that needs more is sped up.
_MAX_GIF_PIXELS = 400_000_000  # Pillow holds every frame at once.
_GIF_PAUSE = 1000  # ms on the last frame, before it starts again.
_MAX_ZOOM = 64.0


def render_picture(
    name: str,
    replay: Replay,
    kind: str,
    ticks: tuple[int, int],
    width: int,
    area: Box | None = None,
    ghost: Replay | None = None,
    folder: Path | None = None,
) -> bytes:
    """Returns a picture file. A GIF plays between two ticks; a still shows the last, with trails.

    `ghost` is drawn only over a game's own window. `folder` has the images of a game that is not to be run.
    """
    first, last = ticks
    if not 0 <= first <= last <= replay.ticks:
        wrong = first if not 0 <= first <= replay.ticks else last
        raise ReplayError(f"{name}: there is no tick {wrong}; it runs from 0 to {replay.ticks}")
    run = RunData.from_replay(name, replay)
    viewport = _viewport(
        area or default_view(run, first, last), width, bool(run.window and run.window.y_down)
    )
    shown = _gif_ticks(first, last, replay.scenario.level.tick_rate, viewport) if kind == "gif" else [last]
    if not (display_list := run.display_list):
        source = source_of(replay, folder)
        frames = program_frames(replay, source, ghost, sorted(set(shown)), viewport, scrolls=not area)
        return _program_picture(frames, kind, viewport)
    if kind == "gif":
        return _gif(_gif_frames(replay, display_list, shown, viewport))
    shapes = [
        *drawing.static_shapes(display_list, last, viewport),
        *(drawing.trail_shapes(run, display_list, first, last, viewport) if first < last else ()),
        *drawing.moving_shapes(display_list, replay.frame(last), viewport),
    ]
    if kind == "svg":
        return to_svg(shapes, viewport.size)
    return _png(raster.paint(raster.blank_image(viewport.size), shapes))


def _program_picture(frames: Iterator[ProgramFrame], kind: str, viewport: Viewport) -> bytes:
    if kind == "svg":
        backdrop, shapes, labels = next(frames)
        return to_svg(shapes, viewport.size, _png(backdrop) if backdrop else b"", labels)
    images = (
        raster.draw_labels(raster.paint(backdrop or raster.blank_image(viewport.size), shapes), labels)
        for backdrop, shapes, labels in frames
    )
    return (
        _gif(image.quantize(method=Quantize.FASTOCTREE) for image in images)
        if kind == "gif"
        else _png(next(images))
    )


def _png(image: Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


def _gif(images: Iterable[Image]) -> bytes:
    file, (first, *rest) = io.BytesIO(), images
    durations = [1000 // _GIF_FPS] * len(rest) + [_GIF_PAUSE]
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return file.getvalue()


def _gif_ticks(first: int, last: int, tick_rate: int, viewport: Viewport) -> list[int]:
    count = min(_MAX_GIF_FRAMES, _MAX_GIF_PIXELS // math.prod(viewport.size))
    stride = max(tick_rate / _GIF_FPS, (last - first) / (count - 1))
    return [first + round(n * stride) for n in range(math.ceil((last - first) / stride))] + [last]


def _viewport(area: Box, width: int, y_down: bool) -> Viewport:
    height = min(max(width * (area[3] - area[1]) / (area[2] - area[0]), 1.0), MAX_SIZE)
    viewport = Viewport(area, (width, round(height)), y_down)
    if viewport.scale > _MAX_ZOOM:
        raise SimcoreError(f"the area is too small for that width: the limit on zoom is {_MAX_ZOOM:g} times")
    return viewport


def _gif_frames(
    replay: Replay, display_list: DisplayList, ticks: list[int], viewport: Viewport
) -> Iterator[Image]:
    reader, waiting = replay.reader, ticks[::-1]
    changes = display_list.static_changes()
    backdrop, version = raster.blank_image(viewport.size), -1
    for chunk in reader.chunks(ticks[0]):
        while waiting[-1] < chunk.end:
            tick = waiting.pop()
            if version != (version := bisect_right(changes, tick)):
                backdrop = raster.paint(
                    raster.blank_image(viewport.size), drawing.static_shapes(display_list, tick, viewport)
                )
            frame = next(reader.frames(chunk, tick))
            yield raster.to_gif_palette(
                raster.paint(backdrop, drawing.moving_shapes(display_list, frame, viewport))
            )
            if not waiting:
                return
