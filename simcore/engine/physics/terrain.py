"""Turns tiles and static bodies into Chipmunk shapes with no seams.

Polygons that touch become one outline, with a single segment for each straight edge, whatever materials it
crosses. The segments have a radius, since Chipmunk finds false normals at the ends of bare ones, and are
set in by as much, so that their surface is the true edge. The polygons stay behind them as a fill.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from simcore.engine.bodies import Collider
from simcore.engine.physics import layout
from simcore.engine.physics.fixtures import Fixture, Span, fixtures_of, material
from simcore.geometry.boxes import corners, grown
from simcore.geometry.convex import Convex, edges
from simcore.geometry.maths import Point, distance
from simcore.geometry.outlines import Loop, bends, in_pixels, loops
from simcore.geometry.union import Side, Spot, boundary, by_line, on_grid

_SKIN = 1.0  # px. The radius of an outline's segments, unless the shapes are small.
_SKINS_IN_THICKNESS = 12.0

_Placed = tuple[Collider, Convex]


def terrain(colliders: Sequence[Collider], watched: Sequence[Collider]) -> Iterator[Fixture]:
    """Yields the shapes of these static colliders. Contacts of the `watched` ones must be told apart."""
    groups: dict[tuple[str, int, int], list[_Placed]] = {}
    sensed = set(watched)
    for collider in colliders:
        if not collider.blocks and collider not in sensed:
            continue
        pieces = collider.placed()
        polygons = [piece for piece in pieces if collider.blocks and not piece.radius]
        others = [piece for piece in pieces if piece.radius or not collider.blocks]
        yield from fixtures_of(
            collider, others, layout.WALL if collider.blocks else 0, sensor=not collider.blocks
        )
        if collider in sensed:
            yield from fixtures_of(collider, polygons, sensor=True)
        groups.setdefault((collider.role, collider.category, collider.mask), []).extend(
            (collider, piece) for piece in polygons
        )
    for (role, _, _), placed in groups.items():
        yield from _solid(placed) if role == "solid" else _platforms(placed)


def _skin(collider: Collider) -> float:
    return min(_SKIN, collider.min_thickness / _SKINS_IN_THICKNESS)


def _solid(placed: list[_Placed]) -> Iterator[Fixture]:
    union = boundary([piece for _, piece in placed], [collider.sheet for collider, _ in placed])
    sizes = Counter(union.regions)
    starts = Counter(edge[0] for edge in union.edges)
    pinches = {spot for spot, count in starts.items() if count > 1}
    for (collider, piece), region in zip(placed, union.regions, strict=True):
        if sizes[region] == 1:  # Alone, a convex polygon needs none of this.
            points, flags = piece.points, layout.WALL
        else:
            points, flags = (
                corners(grown(piece.box, -_skin(collider))) if piece.is_box else piece.points,
                layout.FILL,
            )
        yield Fixture(points, 0.0, flags, (material(collider),), collider.category, collider.mask)
    for loop in loops(union):
        if sizes[union.regions[loop[0][1]]] > 1:
            yield from _outline(loop, placed, pinches)


def _outline(loop: Loop, placed: list[_Placed], pinches: set[Spot]) -> Iterator[Fixture]:
    marks = bends(loop)
    if len(marks) < 3:
        return
    points = [in_pixels(loop[mark][0]) for mark in marks]
    ways = [_direction(a, b) for a, b in edges(points)]
    twice = loop + loop
    for number, (first, last) in enumerate(pairwise([*marks, marks[0] + len(loop)])):
        a, b = points[number], points[(number + 1) % len(points)]
        before, way, after = ways[number - 1], ways[number], ways[(number + 1) % len(ways)]
        stretches = [(placed[twice[i][1]][0], in_pixels(twice[i + 1][0])) for i in range(first, last)]
        segment = _segment(a, b, stretches, (_mitre(before, way), _mitre(way, after)), layout.WALL)
        (x0, y0), (x1, y1) = segment.points
        yield segment._replace(neighbours=((x0 - before[0], y0 - before[1]), (x1 + after[0], y1 + after[1])))
        if loop[first][0] in pinches:  # Rounded corners would leave a crack where two just touch.
            yield segment._replace(points=(a, (x0, y0)), radius=0.0)


def _direction(a: Point, b: Point) -> Point:
    length = distance(a, b) or 1.0
    return (b[0] - a[0]) / length, (b[1] - a[1]) / length


def _mitre(into: Point, out: Point) -> float:
    """Returns how far a segment's core stops short of a corner, in radii; negative in a concave one."""
    cross, dot = into[0] * out[1] - into[1] * out[0], into[0] * out[0] + into[1] * out[1]
    return max(-1.0, cross / max(1.0 + dot, 1e-9))


def _segment(
    a: Point, b: Point, stretches: list[tuple[Collider, Point]], mitres: tuple[float, float], flags: int
) -> Fixture:
    """Makes the edge from a to b, with the solid on its left. A stretch is a collider and where it ends."""
    ux, uy = _direction(a, b)
    collider = stretches[0][0]
    radius = min(_skin(collider) for collider, _ in stretches) / max(1.0, *mitres)  # A spike keeps its point.
    if (shortening := max(mitres[0], 0.0) + max(mitres[1], 0.0)) > 0.0:
        radius = min(radius, distance(a, b) / (2.0 * shortening))
    start = a[0] + (ux * mitres[0] - uy) * radius, a[1] + (uy * mitres[0] + ux) * radius
    end = b[0] - (ux * mitres[1] + uy) * radius, b[1] - (uy * mitres[1] - ux) * radius
    spans: list[Span] = []
    for owner, (x, y) in stretches:
        span = material(owner, (x - start[0]) * ux + (y - start[1]) * uy)
        if spans and spans[-1][1:] == span[1:]:
            spans.pop()
        spans.append(span)
    return Fixture((start, end), radius, flags, tuple(spans), collider.category, collider.mask)


def _platforms(placed: list[_Placed]) -> Iterator[Fixture]:
    """Yields the upper edges of one-way polygons, joined where they continue each other."""
    tops = [(on_grid(a), on_grid(b), n) for n, (_, piece) in enumerate(placed) for a, b in piece.tops()]
    for _, leftward in by_line(side for side in tops if side[1][0] < side[0][0]):
        runs: list[list[Side]] = []
        for side in leftward:
            if not runs or side[0] > runs[-1][-1][1]:
                runs.append([side])
            elif side[1] > runs[-1][-1][1]:
                runs[-1].append(side)
        for run in runs:
            stretches = [(placed[number][0], in_pixels(left)) for left, _, number in reversed(run)]
            yield _segment(in_pixels(run[-1][1]), in_pixels(run[0][0]), stretches, (1.0, 1.0), layout.ONE_WAY)
