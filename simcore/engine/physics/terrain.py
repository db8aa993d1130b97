"""Turns tiles and static bodies into Chipmunk shapes with no seams.

Polygons that touch become one outline, with a single segment for each straight edge, whatever materials it
crosses. The segments have a radius, since Chipmunk finds false normals at the ends of bare ones, and are
set in by as much, so that their surface is the true edge. The polygons stay behind them as a fill.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from simcore.engine.bodies import Collider
from simcore.engine.physics import layout
from simcore.engine.physics.fixtures import Edge, Fixture, Span, Stretch, fixtures_of, material
from simcore.geometry.boxes import corners, grown
from simcore.geometry.convex import Convex, edges
from simcore.geometry.maths import Point, direction, distance
from simcore.geometry.outlines import Loop, corner_indices, in_pixels, loops
from simcore.geometry.union import ExactPoint, Side, boundary, by_line, on_grid

MAX_SKIN = 1.0  # px. The radius of an outline's segments, unless the shapes are small.
_SKINS_IN_THICKNESS = 12.0

Placed = tuple[Collider, Convex]


class Group(NamedTuple):
    """What polygons must share to merge into one outline."""

    role: str
    category: int
    mask: int


def group_of(collider: Collider) -> Group:
    return Group(collider.role, collider.category, collider.mask)


def merges(collider: Collider, piece: Convex) -> bool:
    return collider.blocks and not piece.radius


def terrain(colliders: Sequence[Collider], watched: Sequence[Collider]) -> Iterator[Fixture]:
    """Yields the shapes of these static colliders. Contacts of the `watched` ones must be told apart."""
    groups: dict[Group, list[Placed]] = {}
    sensed = set(watched)
    for collider in colliders:
        yield from own_fixtures(collider, collider in sensed)
        if collider.blocks:
            polygons = [(collider, piece) for piece in collider.placed() if not piece.radius]
            groups.setdefault(group_of(collider), []).extend(polygons)
    for group, placed in groups.items():
        joined, outline = trace(group, placed)
        if group.role == "solid":
            yield from (polygon_fixture(*item, fill) for item, fill in zip(placed, joined, strict=True))
        for edge in outline:
            yield from edge_fixtures(group, edge)


def own_fixtures(collider: Collider, watched: bool) -> Iterator[Fixture]:
    """Yields the shapes that merge with nothing: round ones, and sensors."""
    if collider.blocks or watched:
        pieces = collider.placed()
        others = [piece for piece in pieces if not merges(collider, piece)]
        yield from fixtures_of(collider, others, layout.WALL if collider.blocks else 0, not collider.blocks)
        if watched:
            yield from fixtures_of(
                collider, [piece for piece in pieces if merges(collider, piece)], sensor=True
            )


def trace(group: Group, placed: list[Placed], outlined: Iterable[int] = ()) -> tuple[list[bool], list[Edge]]:
    """Returns, for each polygon, whether it is part of an outline; and the edges of the outlines.

    A solid polygon that touches no other needs none, unless its number is in `outlined`.
    """
    if group.role != "solid":
        return [True] * len(placed), list(_platforms(placed))
    union = boundary([piece for _, piece in placed], [collider.sheet for collider, _ in placed])
    sizes = Counter(union.regions + [union.regions[number] for number in outlined])
    starts = Counter(edge[0] for edge in union.edges)
    pinches = {point for point, count in starts.items() if count > 1}
    joined = [sizes[region] > 1 for region in union.regions]
    return joined, [e for loop in loops(union) if joined[loop[0][1]] for e in _edges(loop, placed, pinches)]


def polygon_fixture(collider: Collider, piece: Convex, fill: bool) -> Fixture:
    """Returns a solid polygon's shape: by itself, or as the fill behind an outline."""
    points = corners(grown(piece.box, -_skin(collider))) if fill and piece.is_box else piece.points
    flags = layout.FILL if fill else layout.WALL
    return Fixture(points, 0.0, flags, (material(collider),), collider.category, collider.mask)


def edge_fixtures(group: Group, edge: Edge) -> Iterator[Fixture]:
    a, b, before, after = edge.start, edge.end, edge.before, edge.after
    ux, uy = way = direction(a, b)
    mitres = (_mitre(before, way), _mitre(way, after)) if before and after else (1.0, 1.0)
    radius = min(stretch.skin for stretch in edge.stretches) / max(1.0, *mitres)  # A spike keeps its point.
    if (shortening := max(mitres[0], 0.0) + max(mitres[1], 0.0)) > 0.0:
        radius = min(radius, distance(a, b) / (2.0 * shortening))
    x0, y0 = a[0] + (ux * mitres[0] - uy) * radius, a[1] + (uy * mitres[0] + ux) * radius
    x1, y1 = b[0] - (ux * mitres[1] + uy) * radius, b[1] - (uy * mitres[1] - ux) * radius
    spans: list[Span] = []
    for stretch in edge.stretches:
        span = material(stretch, (stretch.end[0] - x0) * ux + (stretch.end[1] - y0) * uy)
        if spans and spans[-1][1:] == span[1:]:
            spans.pop()
        spans.append(span)
    flags = layout.WALL if group.role == "solid" else layout.ONE_WAY
    segment = Fixture(((x0, y0), (x1, y1)), radius, flags, tuple(spans), group.category, group.mask)
    # The main segment stays the same shape, with its contacts, when a pinch comes or goes.
    main = segment._replace(edge=edge._replace(pinched=False))
    if before and after:
        yield main._replace(neighbours=((x0 - before[0], y0 - before[1]), (x1 + after[0], y1 + after[1])))
    else:
        yield main
    if edge.pinched:  # Rounded corners would leave a crack where two just touch.
        yield segment._replace(points=(a, (x0, y0)), radius=0.0)


def merged(stretches: Iterable[Stretch]) -> tuple[Stretch, ...]:
    """Joins neighbouring stretches that are alike."""
    found: list[Stretch] = []
    for stretch in stretches:
        if found and found[-1][1:] == stretch[1:]:
            found.pop()
        found.append(stretch)
    return tuple(found)


def _skin(collider: Collider) -> float:
    return min(MAX_SKIN, collider.min_thickness / _SKINS_IN_THICKNESS)


def _stretch(collider: Collider, end: ExactPoint) -> Stretch:
    return Stretch(in_pixels(end), _skin(collider), collider.friction, collider.bounce)


def _edges(loop: Loop, placed: list[Placed], pinches: set[ExactPoint]) -> Iterator[Edge]:
    marks = corner_indices(loop)
    if len(marks) < 3:
        return
    points = [in_pixels(loop[mark][0]) for mark in marks]
    ways = [direction(a, b) for a, b in edges(points)]
    twice = loop + loop
    for number, (first, last) in enumerate(pairwise([*marks, marks[0] + len(loop)])):
        stretches = merged(_stretch(placed[twice[i][1]][0], twice[i + 1][0]) for i in range(first, last))
        before, after = ways[number - 1], ways[(number + 1) % len(ways)]
        yield Edge(points[number], stretches, before, after, loop[first][0] in pinches)


def _mitre(into: Point, out: Point) -> float:
    """Returns how far a segment's core stops short of a corner, in radii; negative in a concave one."""
    cross, dot = into[0] * out[1] - into[1] * out[0], into[0] * out[0] + into[1] * out[1]
    return max(-1.0, cross / max(1.0 + dot, 1e-9))


def _platforms(placed: list[Placed]) -> Iterator[Edge]:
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
            stretches = merged(_stretch(placed[number][0], left) for left, _, number in reversed(run))
            yield Edge(in_pixels(run[-1][1]), stretches)
