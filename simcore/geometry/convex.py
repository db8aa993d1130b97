"""Convex pieces, which every shape is made of, and exact distances and casts against them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from math import sqrt
from typing import NamedTuple, TypeVar

from simcore.geometry.boxes import box_around, corners
from simcore.geometry.maths import TOUCH, Box, Point, distance, norm, orientation, segment_distance

T = TypeVar("T")


class Pose:
    """A body's position and rotation. It is never altered, but is no named tuple, as those compile badly."""

    __slots__ = ("cos", "sin", "x", "y")

    def __init__(self, x: float = 0.0, y: float = 0.0, cos: float = 1.0, sin: float = 0.0) -> None:
        self.x, self.y, self.cos, self.sin = x, y, cos, sin

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Pose):
            return False
        return self.x == other.x and self.y == other.y and self.cos == other.cos and self.sin == other.sin

    @property
    def position(self) -> Point:
        return self.x, self.y

    def to_world(self, point: Point) -> Point:
        (x, y), cos, sin = point, self.cos, self.sin
        return self.x + (x * cos - y * sin), self.y + (x * sin + y * cos)

    def to_local(self, point: Point) -> Point:
        dx, dy = point[0] - self.x, point[1] - self.y
        return dx * self.cos + dy * self.sin, dy * self.cos - dx * self.sin


class Convex(NamedTuple):
    """A convex shape: a circle (one point), a capsule (two) or a polygon (a counter-clockwise loop)."""

    points: tuple[Point, ...]
    radius: float
    box: Box
    seams: int = 0  # A bit for each edge, from the first point's, that lies within a concave polygon.

    @property
    def is_box(self) -> bool:
        return not self.radius and self.points == corners(self.box)

    def placed(self, pose: Pose) -> "Convex":
        return convex([pose.to_world(point) for point in self.points], self.radius, self.seams)

    def unplaced(self, pose: Pose) -> "Convex":
        return convex([pose.to_local(point) for point in self.points], self.radius, self.seams)

    def tops(self) -> list[tuple[Point, Point]]:
        """Returns a polygon's edges that face upward and are not seams, each from right to left."""
        return [
            (a, b) for n, (a, b) in enumerate(edges(self.points)) if b[0] < a[0] and not self.seams >> n & 1
        ]


def convex(points: Iterable[Point], radius: float = 0.0, seams: int = 0) -> Convex:
    core = tuple(points)
    return Convex(core, radius, box_around(core, radius), seams)


def rectangle(box: Box) -> Convex:
    return Convex(corners(box), 0.0, box)


def capsules(line: Sequence[Point], width: float) -> list[Convex]:
    return [convex(ends, width / 2.0) for ends in pairwise(line) if distance(*ends) > 0.0]


def edges(loop: Sequence[T]) -> Iterator[tuple[T, T]]:
    """Returns the edges of a closed loop, as pairs of points."""
    return zip(loop, (*loop[1:], loop[0]), strict=True)


def middle(piece: Convex) -> Point:
    """Returns the mean of the piece's points, which lies inside it."""
    x = y = 0.0
    for px, py in piece.points:
        x, y = x + px, y + py
    return x / len(piece.points), y / len(piece.points)


def thickness(piece: Convex) -> float:
    """Returns the piece's width at its narrowest."""
    core = piece.points
    if len(core) < 3:
        return 2.0 * piece.radius
    widths, far = [], 1
    for a, b in edges(core):  # The farthest point only moves forward as the edge does.
        for _ in core:
            if orientation(a, b, core[(far + 1) % len(core)]) < orientation(a, b, core[far % len(core)]):
                break
            far += 1
        if length := distance(a, b):
            widths.append(orientation(a, b, core[far % len(core)]) / length)
    return max(min(widths, default=0.0), 0.0) + 2.0 * piece.radius


def point_gap(point: Point, piece: Convex) -> float:
    """Returns the signed distance from a point to the piece, negative inside it."""
    core = piece.points
    nearest = min(segment_distance(point, a, b) for a, b in edges(core))
    if len(core) > 2 and all(orientation(a, b, point) >= 0.0 for a, b in edges(core)):
        nearest = -nearest
    return nearest - piece.radius


def gap(first: Convex, second: Convex) -> float:
    """Returns the distance between two pieces, or minus the depth of their overlap."""
    if len(first.points) == 1:
        return point_gap(first.points[0], second) - first.radius
    if len(second.points) == 1:
        return gap(second, first)
    both = ((first.points, second.points), (second.points, first.points))
    apart = max(
        min(-orientation(a, b, point) for point in other) / length
        for core, other in both
        for a, b in edges(core)
        if (length := distance(a, b))
    )
    # Two capsules on one line are separated by no edge, however far apart they are.
    if apart > -TOUCH:
        apart = min(segment_distance(p, a, b) for core, other in both for a, b in edges(core) for p in other)
    return apart - first.radius - second.radius


def cast_disc(start: Point, end: Point, radius: float, piece: Convex) -> float | None:
    """Returns the fraction of a move at which a disc hits the piece; None if it misses or only grazes it."""
    clearance = point_gap(start, piece) - radius
    if clearance < -TOUCH:
        return 0.0
    reach = radius + piece.radius
    if _cast_point(start, end, piece.points, reach - TOUCH) is None:
        return None
    return 0.0 if clearance <= 0.0 else _cast_point(start, end, piece.points, reach) or 0.0


def _cast_point(start: Point, end: Point, core: Sequence[Point], reach: float) -> float | None:
    """Returns the fraction of a move at which a point first comes within `reach` of the core."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    travel = norm(dx, dy)
    if travel == 0.0:
        return None
    ux, uy = dx / travel, dy / travel
    found = []
    for a, b in edges(core):
        px, py = start[0] - a[0], start[1] - a[1]
        ahead, aside = -(px * ux + py * uy), px * uy - py * ux
        if ahead > 0.0 and abs(aside) < reach:
            found.append(ahead - sqrt(reach * reach - aside * aside))
        if length := distance(a, b):
            ex, ey = (b[0] - a[0]) / length, (b[1] - a[1]) / length
            height, closing = px * ey - py * ex, uy * ex - ux * ey
            if closing > 0.0 and height >= 0.0:
                travelled = (height - reach) / closing
                if (
                    0.0 <= (px + ux * travelled) * ex + (py + uy * travelled) * ey <= length
                    and travelled > -TOUCH
                ):
                    found.append(travelled)
    first = min(found, default=travel)
    return max(first, 0.0) / travel if first < travel else None
