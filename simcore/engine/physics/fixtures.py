"""Descriptions of the shapes that go into a space."""

from collections.abc import Iterator, Sequence
from math import sqrt
from typing import NamedTuple

from simcore.engine.physics import layout
from simcore.engine.things import Part
from simcore.geometry.convex import Convex
from simcore.geometry.maths import Point

Span = tuple[float, float, float]  # Where it ends along an edge, the root of its friction, and its bounce.


class Fixture(NamedTuple):
    """One Chipmunk shape: a circle, a segment or a polygon, by the number of its points."""

    points: tuple[Point, ...]
    radius: float
    flags: int
    spans: tuple[Span, ...]
    category: int
    mask: int
    part: int = -1  # For contacts to be noted under; outlines and fills have none.
    sensor: bool = False
    neighbours: tuple[Point, Point] | None = None  # Toward what continues a segment, at each end.


def material(part: Part, end: float = 0.0) -> Span:
    """Chipmunk multiplies frictions, so their roots give Box2D's mean."""
    return end, sqrt(part.friction), part.bounce


def fixtures_of(
    part: Part, pieces: Sequence[Convex], flags: int = 0, sensor: bool = False
) -> Iterator[Fixture]:
    """A shape for each piece. The capsules of a line know their neighbours, so its joins are not felt."""
    if part.role == "one_way" and not sensor:
        flags = flags & ~layout.WALL | layout.ONE_WAY
    spans = (material(part),)
    for number, (points, radius, _) in enumerate(pieces):
        neighbours = None
        if len(points) == 2:
            before = pieces[number - 1] if number else None
            after = pieces[number + 1] if number + 1 < len(pieces) else None
            neighbours = _beyond(before, radius, points[0], 1), _beyond(after, radius, points[1], 0)
        yield Fixture(points, radius, flags, spans, part.category, part.mask, part.number, sensor, neighbours)


def _beyond(other: Convex | None, radius: float, joint: Point, end: int) -> Point:
    """The far end of a capsule whose `end` is at the joint; the joint itself if there is none."""
    if other and len(other.points) == 2 and other.radius == radius and other.points[end] == joint:
        return other.points[1 - end]
    return joint
