"""Turns a frame into flat shapes in a picture's own pixels, for SVG and Pillow to fill."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simcore.engine.bodies import Kind
from simcore.geometry.bezier import flatten
from simcore.geometry.boxes import box_around, boxes_meet, corners
from simcore.geometry.convex import Pose
from simcore.geometry.maths import Box, Point
from simcore.replay.frames import Frame
from simcore.replay.poses import STEPS
from simcore.viewer import palette
from simcore.viewer.display_list import DisplayList
from simcore.viewer.drawables import Drawable, Polyline
from simcore.viewer.run_data import RunData
from simcore.viewer.symbols import coil

_HAIRLINE = 0.6  # Half the width of a thin line, in the picture's pixels.
_MAX_TRAIL_POINTS = 200_000  # In all. Longer trails are thinned.


class FilledShape(NamedTuple):
    """The union of some shapes, in one colour. Holes run the other way round from other loops."""

    loops: Sequence[Sequence[Point]]
    lines: Sequence[Polyline]
    colour: str
    opacity: float = 1.0
    body: str | None = None


class Label(NamedTuple):
    text: str
    at: Point  # Its bottom left corner.


@dataclass(frozen=True)
class Viewport:
    """Maps an area of the world to a picture, whose y runs down."""

    area: Box
    size: tuple[int, int]
    y_down: bool = False  # Whether the world's y runs down too.

    @property
    def scale(self) -> float:
        x0, y0, x1, y1 = self.area
        return min(self.size[0] / (x1 - x0), self.size[1] / (y1 - y0))

    def points(self, points: Iterable[Point], pose: Pose | None = None) -> list[Point]:
        (x0, y0, x1, y1), scale = self.area, self.scale
        down = scale if self.y_down else -scale
        left, top = (self.size[0] - (x0 + x1) * scale) / 2.0, (self.size[1] - (y0 + y1) * down) / 2.0
        return [
            (left + x * scale, top + y * down) for x, y in (map(pose.to_world, points) if pose else points)
        ]


def static_shapes(display_list: DisplayList, tick: int, viewport: Viewport) -> Iterator[FilledShape]:
    """Yields the shapes that change only when something is removed."""
    level = display_list.level
    for area in filter(None, (level.pen.area, level.place.area if level.place else None)):
        yield FilledShape([], [_outline(viewport.points(corners(area)))], palette.GUIDE, 0.5)
    for drawable in display_list.drawables:
        if not drawable.moves and display_list.has(drawable, tick):
            yield from _drawable_shapes(drawable, drawable.colour, None, viewport)
    for curve in display_list.curves:
        controls = viewport.points(curve)
        yield FilledShape([], [Polyline(controls, _HAIRLINE)], palette.GUIDE, 0.375)
        dots = [Polyline([point], 2.5) for point in controls]
        yield FilledShape([], [Polyline(flatten(controls, 0.2), _HAIRLINE), *dots], palette.GUIDE)


def moving_shapes(display_list: DisplayList, frame: Frame, viewport: Viewport) -> Iterator[FilledShape]:
    """Yields the shapes of the moving bodies, the joints and the unfinished stroke."""
    poses: dict[str | None, Pose] = {None: Pose()}
    for name, state in frame.bodies.items():
        turn = math.radians(state.angle)
        poses[name] = Pose(state.x, state.y, math.cos(turn), math.sin(turn))
    for drawable in display_list.drawables:
        if drawable.moves and drawable.body in poses and display_list.has(drawable, frame.tick):
            is_tinted = drawable.kind is Kind.HERO and frame.bodies[drawable.body].touching
            colour = palette.HERO_TOUCHING if is_tinted else drawable.colour
            yield from _drawable_shapes(drawable, colour, poses[drawable.body], viewport)
    for joint in display_list.joints:
        if display_list.has(joint, frame.tick) and all(body in poses for body, _ in joint.ends):
            ends = [poses[body].to_world(point) for body, point in joint.ends]
            path = viewport.points(coil(*ends) if joint.type == "spring" else ends[:2])
            dots = (Polyline([end], 2.5) for end in viewport.points(ends))
            yield FilledShape([], [Polyline(path, 1.5 * _HAIRLINE), *dots], palette.JOINT)
    if frame.drawing:
        line = Polyline(viewport.points(frame.drawing), display_list.level.pen.width / 2.0 * viewport.scale)
        yield FilledShape([], [line], palette.INK, 0.5)


def trail_shapes(
    run: RunData, display_list: DisplayList, first: int, last: int, viewport: Viewport
) -> Iterator[FilledShape]:
    """Yields the path that each body took, except for movers, whose paths are drawn anyway."""
    colours = {
        drawable.body: drawable.colour
        for drawable in display_list.drawables
        if drawable.kind is not Kind.MOVER
    }
    stride = (last - first) * len(run.chunks[0].tracks) // _MAX_TRAIL_POINTS + 1
    trails: dict[str, list[Point]] = {}
    for body, _, track in run.tracks(first, last):
        path = np.concatenate([track[:2, ::stride], track[:2, -1:]], axis=1).T / STEPS
        trails.setdefault(body, []).extend(path.tolist())
    for body, trail in trails.items():
        if body in colours:
            points = viewport.points(trail)
            moved = [point for n, point in enumerate(points) if not n or point != points[n - 1]]
            yield FilledShape([], [Polyline(moved, 1.25 * _HAIRLINE)], colours[body], 0.5)


def printable(name: str) -> str:
    """Escapes a name's control characters, most of which XML cannot hold."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in name)


def circle_polygon(centre: Point, radius: float) -> list[Point]:
    """Returns a polygon that strays from a circle by a small part of a pixel."""
    count = min(max(12, round(8.0 * math.sqrt(radius))), 4096)
    turns = (math.tau * n / count for n in range(count))
    return [(centre[0] + radius * math.cos(turn), centre[1] + radius * math.sin(turn)) for turn in turns]


def _outline(loop: Sequence[Point]) -> Polyline:
    return Polyline([*loop, loop[0]], _HAIRLINE)


def _drawable_shapes(
    drawable: Drawable, colour: str, pose: Pose | None, viewport: Viewport
) -> Iterator[FilledShape]:
    if not boxes_meet(box_around(viewport.points(corners(drawable.box), pose)), (0, 0, *viewport.size)):
        return
    loops = [viewport.points(loop, pose) for loop in drawable.loops]
    lines = [
        Polyline(viewport.points(points, pose), max(radius * viewport.scale, _HAIRLINE))
        for points, radius in drawable.lines
    ]
    yield FilledShape(loops, lines, colour, drawable.opacity, drawable.body)
    if symbols := [Polyline(viewport.points(line, pose), 1.3 * _HAIRLINE) for line in drawable.symbols]:
        yield FilledShape([], symbols, palette.SYMBOL)
    x0, y0, x1, y1 = drawable.box
    is_thin = drawable.properties.get("role") == "one_way" or min(x1 - x0, y1 - y0) * viewport.scale < 1.0
    if drawable.opacity < 1.0 or (is_thin and loops):
        circles = [circle_polygon(points[0], radius) for points, radius in lines if len(points) == 1]
        yield FilledShape([], [_outline(loop) for loop in loops + circles], colour)
    elif pose:  # A spoke shows how a disc has turned.
        discs = [(*points[0], radius) for points, radius in drawable.lines if len(points) == 1]
        if spokes := [
            Polyline(viewport.points([(x + r / 2, y), (x + r, y)], pose), _HAIRLINE) for x, y, r in discs
        ]:
            yield FilledShape([], spokes, palette.BACKGROUND)
