"""A frame as flat shapes in a picture's own pixels, for SVG and Pillow to fill."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simcore.geometry.bezier import flatten
from simcore.geometry.boxes import box_around, boxes_meet, corners
from simcore.geometry.convex import Pose
from simcore.geometry.maths import Box, Point
from simcore.replay.frames import Frame
from simcore.replay.poses import STEPS
from simcore.viewer import palette
from simcore.viewer.reel import Reel
from simcore.viewer.scenery import Figure, Line, Scenery

_HAIR = 0.6  # Half the width of a thin line, in the picture's pixels.
_TRAIL_POINTS = 200_000  # In all. Longer trails are thinned.


class Blot(NamedTuple):
    """The union of some shapes, in one colour. Holes run the other way round from other loops."""

    loops: Sequence[Sequence[Point]]
    lines: Sequence[Line]
    colour: str
    opacity: float = 1.0
    body: str | None = None


@dataclass(frozen=True)
class Lens:
    """From an area of the world to a picture, whose y runs down."""

    area: Box
    size: tuple[int, int]

    @property
    def scale(self) -> float:
        x0, y0, x1, y1 = self.area
        return min(self.size[0] / (x1 - x0), self.size[1] / (y1 - y0))

    def points(self, points: Iterable[Point], pose: Pose | None = None) -> list[Point]:
        (x0, y0, x1, y1), scale = self.area, self.scale
        left, top = (self.size[0] - (x0 + x1) * scale) / 2.0, (self.size[1] + (y0 + y1) * scale) / 2.0
        return [
            (left + x * scale, top - y * scale) for x, y in (map(pose.to_world, points) if pose else points)
        ]


def fixed_blots(scenery: Scenery, tick: int, lens: Lens) -> Iterator[Blot]:
    """All that changes only when something is removed."""
    if area := scenery.level.pen.area:
        yield Blot([], [_edge(lens.points(corners(area)))], palette.GUIDE, 0.5)
    for figure in scenery.figures:
        if not figure.posed and _there(scenery, figure.key, tick):
            yield from _figure(figure, figure.colour, None, lens)
    for curve in scenery.curves:
        controls = lens.points(curve)
        yield Blot([], [Line(controls, _HAIR)], palette.GUIDE, 0.375)
        dots = [Line([point], 2.5) for point in controls]
        yield Blot([], [Line(flatten(controls, 0.2), _HAIR), *dots], palette.GUIDE)


def moving_blots(scenery: Scenery, frame: Frame, lens: Lens) -> Iterator[Blot]:
    poses: dict[str | None, Pose] = {None: Pose()}
    for name, state in frame.bodies.items():
        turn = math.radians(state.angle)
        poses[name] = Pose(state.x, state.y, math.cos(turn), math.sin(turn))
    for figure in scenery.figures:
        if figure.posed and figure.body in poses and _there(scenery, figure.key, frame.tick):
            colour = palette.HERO_TOUCHING if frame.bodies[figure.body].touching else figure.colour
            yield from _figure(figure, colour, poses[figure.body], lens)
    for link in scenery.links:
        if _there(scenery, link.key, frame.tick) and all(body in poses for body, _ in link.ends):
            ends = lens.points(poses[body].to_world(point) for body, point in link.ends)
            yield Blot([], [Line(ends, 1.5 * _HAIR), *(Line([end], 2.5) for end in ends)], palette.JOINT)
    if frame.drawing:
        line = Line(lens.points(frame.drawing), scenery.level.pen.width / 2.0 * lens.scale)
        yield Blot([], [line], palette.INK, 0.5)


def trail_blots(reel: Reel, scenery: Scenery, first: int, last: int, lens: Lens) -> Iterator[Blot]:
    """Where each body went, but for movers, whose paths are drawn anyway."""
    colours = {figure.body: figure.colour for figure in scenery.figures if figure.facts["kind"] != "mover"}
    stride = (last - first) * len(reel.chunks[0].tracks) // _TRAIL_POINTS + 1
    trails: dict[str, list[Point]] = {}
    for body, _, track in reel.tracks(first, last):
        way = np.concatenate([track[:2, ::stride], track[:2, -1:]], axis=1).T / STEPS
        trails.setdefault(body, []).extend(way.tolist())
    for body, trail in trails.items():
        if body in colours:
            points = lens.points(trail)
            moved = [point for n, point in enumerate(points) if not n or point != points[n - 1]]
            yield Blot([], [Line(moved, 1.25 * _HAIR)], colours[body], 0.5)


def ring(centre: Point, radius: float) -> list[Point]:
    """A circle as a polygon that strays from it by a small part of a pixel."""
    count = min(max(12, round(8.0 * math.sqrt(radius))), 4096)
    turns = (math.tau * n / count for n in range(count))
    return [(centre[0] + radius * math.cos(turn), centre[1] + radius * math.sin(turn)) for turn in turns]


def _there(scenery: Scenery, key: int, tick: int) -> bool:
    return tick < scenery.gone.get(key, math.inf)


def _edge(loop: Sequence[Point]) -> Line:
    return Line([*loop, loop[0]], _HAIR)


def _figure(figure: Figure, colour: str, pose: Pose | None, lens: Lens) -> Iterator[Blot]:
    if not boxes_meet(box_around(lens.points(corners(figure.box), pose)), (0, 0, *lens.size)):
        return
    loops = [lens.points(loop, pose) for loop in figure.loops]
    lines = [
        Line(lens.points(points, pose), max(radius * lens.scale, _HAIR)) for points, radius in figure.lines
    ]
    yield Blot(loops, lines, colour, figure.opacity, figure.body)
    if figure.opacity < 1.0:
        rings = [ring(points[0], radius) for points, radius in lines if len(points) == 1]
        yield Blot([], [_edge(loop) for loop in loops + rings], colour)
    elif pose:  # A spoke shows how a disc has turned.
        discs = [(*points[0], radius) for points, radius in figure.lines if len(points) == 1]
        if spokes := [Line(lens.points([(x + r / 2, y), (x + r, y)], pose), _HAIR) for x, y, r in discs]:
            yield Blot([], spokes, palette.BACKGROUND)
