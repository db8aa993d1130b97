"""Draws a program's frames for a picture file: its screen, its bodies outlined, and a golden's as ghosts."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PIL import Image

from simcore.geometry.boxes import corners
from simcore.geometry.convex import Pose
from simcore.geometry.maths import Box, Point
from simcore.replay.frames import BodyState, Frame
from simcore.replay.replay import Replay
from simcore.viewer import palette
from simcore.viewer.drawables import Polyline
from simcore.viewer.drawing import FilledShape, Label, Viewport
from simcore.viewer.run_data import window_of
from simcore.viewer.screens import Source

_LINE_RADIUS = 0.75  # px of the picture.
_DOT = 2.5  # For a body with no size.


class ProgramFrame(NamedTuple):
    backdrop: Image.Image | None  # The game's screen, at the picture's size.
    shapes: list[FilledShape]
    labels: list[Label]


def program_frames(
    replay: Replay,
    source: Source | None,
    ghost: Replay | None,
    ticks: Sequence[int],
    viewport: Viewport,
    scrolls: bool,
) -> Iterator[ProgramFrame]:
    """Yields a frame for each tick.

    If it `scrolls`, the viewport moves with the game's own view.
    """
    window, screens = window_of(replay), source.at(ticks) if source else iter(())
    frames, ghosts = _frames_at(replay, ticks), _frames_at(ghost or replay, ticks)
    for frame, other in zip(frames, ghosts, strict=True):
        screen = next(screens, None)
        dx, dy = screen.info["view"] if screen else (0.0, 0.0)
        x0, y0, x1, y1 = viewport.area
        view = (
            Viewport((x0 + dx, y0 + dy, x1 + dx, y1 + dy), viewport.size, window.y_down)
            if scrolls
            else viewport
        )
        outlines = {name: _outline(state, view) for name, state in frame.bodies.items()}
        moved = [
            line
            for name, state in other.bodies.items()
            if (line := _outline(state, view)) != outlines.get(name)
        ]
        shapes = [
            FilledShape([], moved, palette.GHOST),
            FilledShape([], list(outlines.values()), palette.OUTLINE),
        ]
        if screen and (box := window.box((dx, dy))):
            kind = screen.info.get("kind")
            labels = [Label(kind, (4, view.size[1] - 3))] if kind else []
            yield ProgramFrame(_placed(screen, box, view), shapes, labels)
        else:
            yield ProgramFrame(
                None, shapes, [Label(name, _top_left(line.points)) for name, line in outlines.items()]
            )


def _frames_at(replay: Replay, ticks: Sequence[int]) -> Iterator[Frame]:
    """Yields the frame of each of some rising ticks. After its end, a run stays as it ended."""
    frames = replay.frames(min(ticks[0], replay.ticks))
    frame = next(frames)
    for tick in ticks:
        while frame.tick < min(tick, replay.ticks):
            frame = next(frames)
        yield frame


def _outline(state: BodyState, viewport: Viewport) -> Polyline:
    width, height = state.size or (0.0, 0.0)
    if not width and not height:
        return Polyline(viewport.points([(state.x, state.y)]), _DOT)
    turn = math.radians(state.angle)
    pose = Pose(state.x, state.y, math.cos(turn), math.sin(turn))
    loop = viewport.points(corners((-width / 2.0, -height / 2.0, width / 2.0, height / 2.0)), pose)
    return Polyline([*loop, loop[0]], _LINE_RADIUS)


def _top_left(points: Sequence[Point]) -> Point:
    return min(x for x, _ in points), min(y for _, y in points)


def _placed(screen: Image.Image, box: Box, viewport: Viewport) -> Image.Image:
    """Returns a picture of the viewport's size, with the screen where its box of the world is."""
    left, top = _top_left(viewport.points(corners(box)))
    across, down = (pixels / (box[n + 2] - box[n]) / viewport.scale for n, pixels in enumerate(screen.size))
    to_screen = across, 0.0, -left * across, 0.0, down, -top * down
    return screen.transform(
        viewport.size,
        Image.Transform.AFFINE,
        to_screen,
        Image.Resampling.BILINEAR,
        fillcolor=palette.BACKGROUND,
    )
