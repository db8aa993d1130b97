"""Linking the boundary of a union into loops, and loops into regions with holes."""

from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from simcore.geometry.contours import contours
from simcore.geometry.convex import Convex
from simcore.geometry.maths import Point
from simcore.geometry.polygons import start_at_min
from simcore.geometry.union import GRID, Boundary, Exact, ExactPoint, boundary

Loop = list[tuple[ExactPoint, int]]  # Each corner, with the polygon behind the edge that leaves it.

_MANY_BOXES = 32  # Fewer are quicker without numpy.
_CELLS_PER_BOX = 100


class Region(NamedTuple):
    """A connected area. The outer loop runs counter-clockwise and holes clockwise."""

    outer: list[Point]
    holes: list[list[Point]]


def regions(pieces: Sequence[Convex], sheets: Sequence[Hashable | None]) -> list[Region]:
    """Merges polygons into regions. Those that touch only at a corner stay apart. No point repeats."""
    if (traced := _regions_of_boxes(pieces)) is not None:
        return traced
    union = boundary(pieces, sheets)
    outers: dict[int, list[Point]] = {}
    holes: dict[int, list[list[Point]]] = {}
    for walk in loops(union):
        for loop in _split_at_repeats(walk):
            points = [in_pixels(loop[i][0]) for i in corner_indices(loop)]
            if len(points) < 3:
                continue
            region = union.regions[loop[0][1]]
            if _runs_counter_clockwise(loop):
                outers[region] = start_at_min(points)
            else:
                holes.setdefault(region, []).append(start_at_min(points))
    return sorted(Region(outer, sorted(holes.get(region, []))) for region, outer in outers.items())


def _regions_of_boxes(pieces: Sequence[Convex]) -> list[Region] | None:
    """Merges many upright boxes whose edges share few lines, as tiles do. Returns None for anything else."""
    if len(pieces) < _MANY_BOXES or not all(piece.is_box for piece in pieces):
        return None
    boxes = np.rint(np.array([piece.box for piece in pieces]) * GRID).astype(np.int64)
    xs, columns = np.unique(boxes[:, ::2].ravel(), return_inverse=True)
    ys, rows = np.unique(boxes[:, 1::2].ravel(), return_inverse=True)
    if len(xs) * len(ys) > _CELLS_PER_BOX * len(pieces):
        return None
    cover = np.zeros((len(xs), len(ys)), np.int32)
    for across, up, sign in ((0, 0, 1), (1, 0, -1), (0, 1, -1), (1, 1, 1)):
        np.add.at(cover, (columns[across::2], rows[up::2]), sign)
    x_pixels, y_pixels = xs / GRID, ys / GRID
    found: dict[int, Region] = {}
    for columns, rows, number in contours(cover.cumsum(axis=0).cumsum(axis=1)[:-1, :-1] > 0):
        points = list(zip(x_pixels[columns].tolist(), y_pixels[rows].tolist(), strict=True))
        if number in found:
            found[number].holes.append(points)
        else:
            found[number] = Region(points, [])
    return sorted(Region(outer, sorted(holes)) for outer, holes in found.values())


def _runs_counter_clockwise(loop: Loop) -> bool:
    """Tests a loop's winding, by the turn at its least corner."""
    least = loop.index(min(loop))
    return _cross_and_dot(loop[least - 1][0], loop[least][0], loop[(least + 1) % len(loop)][0])[0] > 0


def in_pixels(point: ExactPoint) -> Point:
    return float(point[0] / GRID), float(point[1] / GRID)


def loops(union: Boundary) -> Iterator[Loop]:
    """Yields each closed loop of a boundary.

    Where corners touch, a loop keeps to its own side, so it may pass there twice.
    """
    leaving: dict[ExactPoint, list[int]] = {}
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
                number = max((_turn_order(a, b, union.edges[way][1]), way) for way in ways)[1]
        if loop:
            yield loop


def _cross_and_dot(a: ExactPoint, b: ExactPoint, c: ExactPoint) -> tuple[Exact, Exact]:
    """Returns the cross and the dot product of the steps from a to b and from b to c."""
    ux, uy, vx, vy = b[0] - a[0], b[1] - a[1], c[0] - b[0], c[1] - b[1]
    return ux * vy - uy * vx, ux * vx + uy * vy


def _abs(value: Exact) -> Exact:
    return -value if value < 0 else value


def _turn_order(a: ExactPoint, b: ExactPoint, c: ExactPoint) -> Fraction:
    """Returns a sort key for the turn at b, from -2 (back, by the right) to 2 (back, by the left)."""
    cross, dot = _cross_and_dot(a, b, c)
    size = 1 - Fraction(dot) / (_abs(cross) + _abs(dot))
    return size if cross >= 0 else -size


def corner_indices(loop: Loop) -> list[int]:
    """Returns the indices of a loop's corners, without points on straight edges or kinks from snapping."""
    found = []
    points = [point for point, _ in loop]
    a = points[-1]
    for number, (b, c) in enumerate(zip(points, [*points[1:], points[0]], strict=True)):
        cross, dot = _cross_and_dot(a, b, c)
        if dot <= 0 or (cross and _abs(cross) > 2 * (_abs(c[0] - a[0]) + _abs(c[1] - a[1]))):
            found.append(number)
            a = b
    return found


def _split_at_repeats(walk: Loop) -> Iterator[Loop]:
    path: Loop = []
    place: dict[ExactPoint, int] = {}
    for point, source in walk:
        if point in place:
            start = place[point]
            yield path[start:]
            for passed, _ in path[start:]:
                del place[passed]
            del path[start:]
        place[point] = len(path)
        path.append((point, source))
    yield path
