"""The convex hull. It is exact for integers, so it is never compiled: that would make floats of them."""

from collections.abc import Iterable
from typing import TypeVar

from simcore.geometry.maths import Point

P = TypeVar("P", bound=Point)


def hull(points: Iterable[P]) -> list[P]:
    """Returns the convex hull, counter-clockwise, with no point in the middle of an edge."""
    ordered = sorted(set(points))
    if len(ordered) < 3:
        return ordered
    loop: list[P] = []
    for side in (ordered, ordered[::-1]):
        start = len(loop)
        for point in side:
            while len(loop) >= start + 2 and not _turns_left(loop[-2], loop[-1], point):
                loop.pop()
            loop.append(point)
        loop.pop()
    return loop


def _turns_left(a: Point, b: Point, c: Point) -> bool:
    return (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0])
