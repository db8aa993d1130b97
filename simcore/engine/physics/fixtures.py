"""Describes the shapes that go into a space."""

from collections.abc import Callable, Iterator, Sequence
from math import gcd, sqrt
from typing import NamedTuple

from simcore.engine.bodies import Collider
from simcore.engine.physics import layout
from simcore.engine.scene import Scene
from simcore.geometry.convex import Convex
from simcore.geometry.maths import Point, distance

Span = tuple[float, float, float]  # Where it ends along an edge, the root of its friction, and its bounce.
WatchBits = Callable[[Collider], tuple[int, int]]  # The watched pairs in which it is first, and second.

_SHORT_CAPSULE = 6.0  # In radii.
_THIN_BOX = 1e-4  # Of a capsule's radius. Its ends then stand out by less than half as much.


class Stretch(NamedTuple):
    """The part of an edge that is of one material."""

    end: Point
    skin: float  # The radius that the edge's segment may have.
    friction: float
    bounce: float


class Edge(NamedTuple):
    """A straight edge of the terrain's outline, with the solid on its left."""

    start: Point
    stretches: tuple[Stretch, ...]
    before: Point | None = None  # The directions of the edges that adjoin it. A one-way edge has none.
    after: Point | None = None
    pinched: bool = False  # Whether another corner touches its start.

    @property
    def end(self) -> Point:
        return self.stretches[-1].end


class Fixture(NamedTuple):
    """One Chipmunk shape: a circle, a segment or a polygon, by the number of its points."""

    points: tuple[Point, ...]
    radius: float
    flags: int
    spans: tuple[Span, ...]
    category: int
    mask: int
    collider: int = -1  # For contacts to be noted under; outlines and fills have none.
    sensor: bool = False
    neighbours: tuple[Point, Point] | None = None  # Toward what continues a segment, at each end.
    edge: Edge | None = None  # What a segment of an outline was made from.


def material(source: Collider | Stretch, end: float = 0.0) -> Span:
    """Returns a span. Chipmunk multiplies frictions, so their roots give Box2D's mean."""
    return end, sqrt(source.friction), source.bounce


def field_values(collider: Collider, scene: Scene) -> list[float]:
    """Returns what the step loop needs of a collider's force field; nothing if it has none."""
    body, field = collider.body, collider.force_field
    if field is None:
        return []
    field = field if body.moves else field.placed(body.pose)  # Static shapes lie in the world's axes.
    return [body.colliders[0].number, scene.mask(field.affects), *field.force, field.attract, *field.centre]


def fixtures_of(
    collider: Collider, pieces: Sequence[Convex], flags: int = 0, sensor: bool = False
) -> Iterator[Fixture]:
    """Yields a shape for each piece. A fixed line's capsules know their neighbours, so no join is felt."""
    if collider.role == "one_way" and not sensor:
        flags = flags & ~layout.WALL | layout.ONE_WAY
    spans = (material(collider),)
    for number, (points, radius, _, _) in enumerate(pieces):
        neighbours = None
        if len(points) == 2:
            before = pieces[number - 1] if number else None
            after = pieces[number + 1] if number + 1 < len(pieces) else None
            ends = _far_end(before, radius, points[0], 1), _far_end(after, radius, points[1], 0)
            if not collider.body.dynamic:
                neighbours = ends
            elif points[0] == ends[0] or points[1] == ends[1] or distance(*points) > _SHORT_CAPSULE * radius:
                points, radius = (
                    _thin_box(points[0], points[1], radius * _THIN_BOX),
                    radius * (1.0 - _THIN_BOX),
                )
        yield Fixture(
            points,
            radius,
            flags,
            spans,
            collider.category,
            collider.mask,
            collider.number,
            sensor,
            neighbours,
        )


def _thin_box(a: Point, b: Point, half_width: float) -> tuple[Point, ...]:
    """Returns a very thin box round a capsule's core.

    Two of Chipmunk's segments get one contact point unless they are exactly parallel, so a line that lay
    on another, or on an outline, would rock and creep for ever. A polygon gets two, but costs more;
    a short capsule within a line does without, since its neighbours' ends steady it.
    """
    scale = half_width / distance(a, b)
    x, y = (b[0] - a[0]) * scale, (b[1] - a[1]) * scale
    return (
        (a[0] - x + y, a[1] - y - x),
        (b[0] + x + y, b[1] + y - x),
        (b[0] + x - y, b[1] + y + x),
        (a[0] - x - y, a[1] - y + x),
    )


def _far_end(other: Convex | None, radius: float, joint: Point, end: int) -> Point:
    """Returns the far end of a capsule whose `end` is at the joint, or else the joint itself."""
    if other and len(other.points) == 2 and other.radius == radius and other.points[end] == joint:
        return other.points[1 - end]
    return joint


def scattered(fixtures: list[Fixture]) -> list[Fixture]:
    """Shuffles fixtures evenly. Chipmunk's tree never rebalances, and a row of them would make it a list."""
    count = len(fixtures)
    stride = next(n for n in range(int(count * 0.618) + 1, 2 * count + 3) if gcd(n, count) == 1)
    return [fixtures[number * stride % count] for number in range(count)]
