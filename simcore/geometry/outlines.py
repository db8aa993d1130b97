"""Linking the boundary of a union into loops, and loops into regions with holes."""

from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from simcore.geometry.convex import Convex
from simcore.geometry.maths import Point
from simcore.geometry.polygons import from_least
from simcore.geometry.union import GRID, Boundary, Exact, Spot, boundary

Loop = list[tuple[Spot, int]]  # Each corner, with the polygon behind the edge that leaves it.


class Region(NamedTuple):
    """A connected area. The outer loop runs counter-clockwise and holes clockwise."""

    outer: list[Point]
    holes: list[list[Point]]


def regions(pieces: Sequence[Convex], sheets: Sequence[Hashable | None]) -> list[Region]:
    """The union of polygons. Those that touch only at a corner stay apart; no loop repeats a point."""
    union = boundary(pieces, sheets)
    outers: dict[int, list[Point]] = {}
    holes: dict[int, list[list[Point]]] = {}
    for walk in loops(union):
        for loop in _split_at_repeats(walk):
            points = [in_pixels(loop[i][0]) for i in bends(loop)]
            if len(points) < 3:
                continue
            region = union.regions[loop[0][1]]
            if _runs_counter_clockwise(loop):
                outers[region] = from_least(points)
            else:
                holes.setdefault(region, []).append(from_least(points))
    return sorted(Region(outer, sorted(holes.get(region, []))) for region, outer in outers.items())


def _runs_counter_clockwise(loop: Loop) -> bool:
    """A loop turns the way that it runs at its least corner."""
    least = loop.index(min(loop))
    return _products(loop[least - 1][0], loop[least][0], loop[(least + 1) % len(loop)][0])[0] > 0


def in_pixels(spot: Spot) -> Point:
    return float(spot[0] / GRID), float(spot[1] / GRID)


def loops(union: Boundary) -> Iterator[Loop]:
    """Walks round each surface. Where corners touch it keeps to its own side, so it may pass there twice."""
    leaving: dict[Spot, list[int]] = {}
    for number, edge in enumerate(union.edges):
        leaving.setdefault(edge[0], []).append(number)
    walked = bytearray(len(union.edges))
    for number in range(len(union.edges)):
        loop: Loop = []
        while not walked[number]:
            walked[number] = True
            a, b, source = union.edges[number]
            loop.append((a, source))
            ways = leaving[b]
            number = ways[0]
            if len(ways) > 1:
                number = max((_leftness(a, b, union.edges[way][1]), way) for way in ways)[1]
        if loop:
            yield loop


def _products(a: Spot, b: Spot, c: Spot) -> tuple[Exact, Exact]:
    """The cross and the dot product of the steps from a to b and from b to c."""
    ux, uy, vx, vy = b[0] - a[0], b[1] - a[1], c[0] - b[0], c[1] - b[1]
    return ux * vy - uy * vx, ux * vx + uy * vy


def _size(value: Exact) -> Exact:
    return -value if value < 0 else value


def _leftness(a: Spot, b: Spot, c: Spot) -> Fraction:
    """Rises with the angle of the turn at b, from -2 (back, by the right) to 2 (back, by the left)."""
    cross, dot = _products(a, b, c)
    size = 1 - Fraction(dot) / (_size(cross) + _size(dot))
    return size if cross >= 0 else -size


def bends(loop: Loop) -> list[int]:
    """Which corners of a loop are real: not on a straight edge, nor a kink that snapping put there."""
    found = []
    spots = [spot for spot, _ in loop]
    a = spots[-1]
    for number, (b, c) in enumerate(zip(spots, [*spots[1:], spots[0]], strict=True)):
        cross, dot = _products(a, b, c)
        if dot <= 0 or (cross and _size(cross) > 2 * (_size(c[0] - a[0]) + _size(c[1] - a[1]))):
            found.append(number)
            a = b
    return found


def _split_at_repeats(walk: Loop) -> Iterator[Loop]:
    path: Loop = []
    place: dict[Spot, int] = {}
    for spot, source in walk:
        if spot in place:
            start = place[spot]
            yield path[start:]
            for passed, _ in path[start:]:
                del place[passed]
            del path[start:]
        place[spot] = len(path)
        path.append((spot, source))
    yield path
