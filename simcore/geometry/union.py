"""The boundary of a union of convex polygons, in exact arithmetic.

Corners are snapped to whole millionths of a pixel, so that flush shapes really are flush, and crossings
are fractions. An edge is on the boundary wherever no other polygon lies just outside it.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from math import gcd
from typing import NamedTuple

from simcore.geometry.boxes import BoxIndex, box_around, grown
from simcore.geometry.convex import Convex, edges
from simcore.geometry.hull import hull
from simcore.geometry.maths import Point

GRID = 1_000_000  # Steps to the pixel.

Exact = int | Fraction
ExactPoint = tuple[Exact, Exact]
GridPoint = tuple[int, int]
Side = tuple[GridPoint, GridPoint, int]  # From, to, and the polygon on its left.


class Boundary(NamedTuple):
    """Edges with the union on their left: from, to, and the polygon that each came from."""

    edges: list[tuple[ExactPoint, ExactPoint, int]]
    regions: list[int]  # For each polygon, a number that it shares with all that it is joined to.


def on_grid(point: Point) -> GridPoint:
    return round(point[0] * GRID), round(point[1] * GRID)


def _snapped(piece: Convex) -> Sequence[GridPoint]:
    """Returns the polygon snapped to the grid; empty if nothing is left of it."""
    if piece.is_box:
        x0, y0, x1, y1 = (round(value * GRID) for value in piece.box)
        return ((x0, y0), (x1, y0), (x1, y1), (x0, y1)) if x0 < x1 and y0 < y1 else ()
    loop = hull(map(on_grid, piece.points))
    return loop if len(loop) > 2 else ()


def boundary(pieces: Sequence[Convex], sheets: Sequence[Hashable | None]) -> Boundary:
    """Returns the boundary of the polygons' union.

    Polygons on one sheet, such as the cells of a layer, are known not to overlap; None is no sheet.
    """
    loops = [_snapped(piece) for piece in pieces]
    sets = UnionFind(len(loops))
    if len(set(sheets)) > 1 or None in sheets:
        _drop_duplicates(loops, sets)
    members: dict[Hashable | None, list[int]] = {}
    for number, sheet in enumerate(sheets):
        if loops[number]:
            members.setdefault(sheet, []).append(number)
    indexes: dict[Hashable | None, BoxIndex[int]] = {}
    if len(members) > 1 or None in members:
        indexes = {sheet: BoxIndex((box_around(loops[n]), n) for n in own) for sheet, own in members.items()}
    found: list[tuple[ExactPoint, ExactPoint, int]] = []
    for sheet, own in members.items():
        sides: Iterable[Side] = ((a, b, number) for number in own for a, b in edges(loops[number]))
        if sheet is not None:
            sides = _cancel_shared_edges(sides, sets)
        other_sheets = [index for other, index in indexes.items() if other is None or other != sheet]
        if not other_sheets:
            found += sides
            continue
        for side in sides:
            box = box_around(side[:2])
            near = [number for index in other_sheets for number in index.near(box) if number != side[2]]
            found += _uncovered(side, near, loops, sets) if near else (side,)
    vertices = {
        corner for piece, loop in zip(pieces, loops, strict=True) if not piece.is_box for corner in loop
    }
    if vertices:
        index = BoxIndex(((*vertex, *vertex), vertex) for vertex in vertices)
        found = [part for edge in found for part in _split_at_vertices(edge, index)]
    return Boundary(found, [sets.root(number) for number in range(len(loops))])


def _drop_duplicates(loops: list[Sequence[GridPoint]], sets: "UnionFind") -> None:
    """Empties all but the first of identical polygons, which would take quadratic time to compare."""
    firsts: dict[tuple[GridPoint, ...], int] = {}
    for number, loop in enumerate(loops):
        if loop and (first := firsts.setdefault(tuple(loop), number)) != number:
            loops[number] = ()
            sets.join(number, first)


def _split_at_vertices(
    edge: tuple[ExactPoint, ExactPoint, int], vertices: BoxIndex[GridPoint]
) -> list[tuple[ExactPoint, ExactPoint, int]]:
    """Splits an edge wherever another polygon's corner lies on it, so that loops can turn there."""
    a, b, number = edge
    low, high = min(a, b), max(a, b)
    near = vertices.near(grown(box_around([(float(x), float(y)) for x, y in (a, b)]), 1.0))
    on = [
        vertex
        for vertex in near
        if low < vertex < high and (b[0] - a[0]) * (vertex[1] - a[1]) == (b[1] - a[1]) * (vertex[0] - a[0])
    ]
    return [(p, q, number) for p, q in pairwise([a, *sorted(on, reverse=b < a), b])]


class UnionFind:
    """Tracks which of some numbered things have been joined into one set."""

    def __init__(self, count: int) -> None:
        self._parent = list(range(count))

    def root(self, number: int) -> int:
        parent = self._parent
        while parent[number] != number:
            parent[number] = parent[parent[number]]
            number = parent[number]
        return number

    def join(self, first: int, second: int) -> None:
        self._parent[self.root(first)] = self.root(second)


def by_line(sides: Iterable[Side]) -> Iterable[tuple[list[Side], list[Side]]]:
    """Groups sides by the line that they lie on: those that run up it, and those that run down it.

    Both lists are sorted, and hold each side with its lesser end first.
    """
    lines: dict[tuple[int, int, int], tuple[list[Side], list[Side]]] = {}
    for a, b, number in sides:
        backward = b < a
        if backward:
            a, b = b, a
        dx, dy = b[0] - a[0], b[1] - a[1]
        step = gcd(dx, dy)
        dx, dy = dx // step, dy // step
        key = dx, dy, dx * a[1] - dy * a[0]
        if key not in lines:
            lines[key] = [], []
        lines[key][backward].append((a, b, number))
    for forward, back in lines.values():
        forward.sort()
        back.sort()
    return lines.values()


def _cancel_shared_edges(sides: Iterable[Side], sets: UnionFind) -> Iterator[Side]:
    """Yields what is left when sides that lie back to back cancel."""
    for forward, back in by_line(sides):
        yield from _subtract(forward, back, sets)
        yield from ((b, a, number) for a, b, number in _subtract(back, forward, sets))


def _subtract(sides: list[Side], covers: list[Side], sets: UnionFind) -> Iterator[Side]:
    first = 0
    for start, end, number in sides:
        while first < len(covers) and covers[first][1] <= start:
            first += 1
        at = first
        while at < len(covers) and covers[at][0] < end:
            low, high, other = covers[at]
            sets.join(number, other)
            if start < low:
                yield start, low, number
            start, at = high, at + 1
        if start < end:
            yield start, end, number


def _uncovered(
    side: Side, near: list[int], loops: list[Sequence[GridPoint]], sets: UnionFind
) -> Iterator[tuple[ExactPoint, ExactPoint, int]]:
    a, b, number = side
    covered = []
    for other in near:
        if span := _cover(a, b, loops[other], wins_ties=other < number):
            sets.join(number, other)
            covered.append(span)
    reached: Exact = 0
    for low, high in [*sorted(covered), (1, 1)]:
        if reached < low:
            yield _along(a, b, reached), _along(a, b, low), number
        reached = max(reached, high)


def _cover(
    a: GridPoint, b: GridPoint, loop: Sequence[GridPoint], wins_ties: bool
) -> tuple[Exact, Exact] | None:
    """Returns the fractions of the way from a to b between which the polygon hides that side.

    Where the two have a side in common, facing the same way, one must hide the other: `wins_ties`.
    """
    (ax, ay), (bx, by) = a, b
    low, low_of, high, high_of = 0, 1, 1, 1  # Two fractions, kept unreduced for speed.
    px, py = loop[-1]
    for qx, qy in loop:
        ex, ey = qx - px, qy - py
        at_a, at_b = ex * (ay - py) - ey * (ax - px), ex * (by - py) - ey * (bx - px)
        px, py = qx, qy
        if at_a == at_b == 0:
            if not wins_ties and ex * (bx - ax) + ey * (by - ay) > 0:
                return None
        elif at_a <= 0 and at_b <= 0:
            return None
        elif at_a < 0 and -at_a * low_of > low * (at_b - at_a):
            low, low_of = -at_a, at_b - at_a
        elif at_b < 0 and at_a * high_of < high * (at_a - at_b):
            high, high_of = at_a, at_a - at_b
    if low * high_of >= high * low_of:
        return None
    return low and Fraction(low, low_of), 1 if high == high_of else Fraction(high, high_of)


def _along(a: GridPoint, b: GridPoint, share: Exact) -> ExactPoint:
    x, y = a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share
    return (x.numerator if x.denominator == 1 else x), (y.numerator if y.denominator == 1 else y)
