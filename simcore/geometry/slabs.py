"""Cutting any area into convex pieces along level lines, so that no flat floor has a seam in it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from simcore.geometry.boxes import BoxIndex, box_around
from simcore.geometry.convex import capsules, edges
from simcore.geometry.hull import hull
from simcore.geometry.maths import TOUCH, Point, distance, orientation
from simcore.geometry.polygons import signed_area

_Side = tuple[Point, Point]  # Lower end first.

_TAN_22_5 = 0.41421356237309503  # tan 22.5°: half the side of an octagon round a unit circle.
_STRAIGHT = 1e-9  # px. A corner this near the line between its neighbours is only rounding.


def convex_cover(loops: Sequence[Sequence[Point]], max_corners: int) -> list[list[Point]]:
    """Splits the area within the loops, by the even-odd rule, into counter-clockwise convex pieces.

    The loops may be holes, and may touch or cross.
    """
    pieces: list[list[Point]] = []
    tops: dict[tuple[Point, Point], int] = {}
    for corners in sorted(_trapezoids(loops), key=lambda corners: corners[0][::-1]):
        if len(piece := _corners(corners)) < 3 or signed_area(piece) < TOUCH:
            continue
        below = tops.pop((corners[0], corners[1]), None) if corners[0] != corners[1] else None
        if below is not None and (joined := _joined(pieces[below], piece, max_corners)):
            pieces[below] = joined
        else:
            below = len(pieces)
            pieces.append(piece)
        tops[corners[3], corners[2]] = below
    return pieces


def _corners(points: Sequence[Point]) -> list[Point]:
    loop = hull(points)
    for point in list(loop):
        at = loop.index(point)
        before, after = loop[at - 1], loop[(at + 1) % len(loop)]
        if len(loop) > 2 and orientation(before, point, after) <= _STRAIGHT * distance(before, after):
            del loop[at]
    return loop


def _joined(first: list[Point], second: list[Point], max_corners: int) -> list[Point] | None:
    both = _corners(first + second)
    convex = signed_area(both) - signed_area(first) - signed_area(second) < TOUCH
    return both if convex and 2 < len(both) <= max_corners else None


def _trapezoids(loops: Sequence[Sequence[Point]]) -> Iterator[list[Point]]:
    """Yields the area as trapezoids, each from its bottom left corner and as tall as its two sides allow."""
    sides = [(a, b) if a[1] < b[1] else (b, a) for loop in loops for a, b in edges(loop) if a[1] != b[1]]
    heights = sorted({y for side in sides for _, y in side} | set(_crossings(sides)))
    waiting = sorted(sides, key=lambda side: -side[0][1])
    active: list[_Side] = []
    growing: dict[tuple[_Side, _Side], float] = {}
    for low, high in pairwise([*heights, *heights[-1:]]):
        active = [side for side in active if side[1][1] > low]
        while waiting and waiting[-1][0][1] <= low:
            active.append(waiting.pop())
        middle = (low + high) / 2.0
        active.sort(key=lambda side: _at(side, middle))
        pairs = {pair: growing.pop(pair, low) for pair in zip(active[::2], active[1::2], strict=True)}
        for (left, right), bottom in growing.items():
            yield [_at(left, bottom), _at(right, bottom), _at(right, low), _at(left, low)]
        growing = pairs


def _at(side: _Side, y: float) -> Point:
    (x0, y0), (x1, y1) = side
    return (x1 if y == y1 else x0 + (x1 - x0) * (y - y0) / (y1 - y0)), y


def _crossings(sides: list[_Side]) -> Iterator[float]:
    """Yields the heights at which sides cross. Two upright sides never do, which spares most of a map."""
    slanted = [side for side in sides if side[0][0] != side[1][0]]
    index = BoxIndex((box_around(side), side) for side in sides)
    for a, b in slanted:
        for c, d in index.near(box_around((a, b))):
            from_a, from_b = orientation(c, d, a), orientation(c, d, b)
            if from_a * from_b < 0.0 and orientation(a, b, c) * orientation(a, b, d) < 0.0:
                yield a[1] + (b[1] - a[1]) * from_a / (from_a - from_b)


def octagons(line: Sequence[Point], width: float) -> list[list[Point]]:
    """Returns an octagon that fits closely round each segment of a line with round ends."""
    found = []
    for piece in capsules(line, width):
        start, end = piece.points
        scale = piece.radius / distance(start, end)
        ux, uy = (end[0] - start[0]) * scale, (end[1] - start[1]) * scale
        found.append(
            [
                (x + sign * (ahead * ux - aside * uy), y + sign * (ahead * uy + aside * ux))
                for (x, y), sign in ((end, 1.0), (start, -1.0))
                for ahead, aside in ((_TAN_22_5, -1.0), (1.0, -_TAN_22_5), (1.0, _TAN_22_5), (_TAN_22_5, 1.0))
            ]
        )
    return found
