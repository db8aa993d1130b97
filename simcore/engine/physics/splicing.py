"""Joins the edges traced in a window to what is left of the old edges outside it."""

from typing import NamedTuple

from simcore.engine.physics.fixtures import Edge
from simcore.engine.physics.terrain import merged
from simcore.geometry.boxes import clip_segment
from simcore.geometry.maths import Box, Point, direction, distance, lerp

_SAME_PLACE = 1e-4  # px. More than snapping to the grid moves an edge.


class _Crossing(NamedTuple):
    """An edge that meets the window, and where it comes in and goes out; None where it ends inside."""

    edge: Edge
    entry: Point | None
    exit: Point | None


def splice(old: list[Edge], traced: list[Edge], window: Box) -> tuple[list[Edge], list[Edge]] | None:
    """Returns the edges to remove and those to add, given that nothing outside the window has changed.

    `traced` is true only inside the window. Returns None if the two do not meet at the window's border, as
    when a corner lies right on it.
    """
    before, after = _crossings(old, window), _crossings(traced, window)
    heads = [(crossing.entry, crossing.edge) for crossing in before if crossing.entry]
    tails = [(crossing.exit, crossing.edge) for crossing in before if crossing.exit]
    spliced = []
    for edge, entry, leaving in after:
        way = direction(edge.start, edge.end)
        if entry:
            if not (head := _take(heads, entry, way)):
                return None
            edge = _joined(head, edge, entry, way)
        if leaving:
            if not (tail := _take(tails, leaving, way)):
                return None
            edge = _joined(edge, tail, leaving, way)
        spliced.append(edge)
    return None if heads or tails else ([crossing.edge for crossing in before], spliced)


def _crossings(edges: list[Edge], window: Box) -> list[_Crossing]:
    found = []
    for edge in edges:
        if inside := clip_segment(edge.start, edge.end, window):
            ends = [lerp(edge.start, edge.end, part) if 0.0 < part < 1.0 else None for part in inside]
            found.append(_Crossing(edge, *ends))
    return found


def _take(crossings: list[tuple[Point, Edge]], point: Point, way: Point) -> Edge | None:
    """Removes and returns the edge that crosses the border at this point, going this way."""
    for number, (place, edge) in enumerate(crossings):
        if distance(place, point) + distance(direction(edge.start, edge.end), way) < _SAME_PLACE:
            return crossings.pop(number)[1]
    return None


def _joined(first: Edge, second: Edge, point: Point, way: Point) -> Edge:
    """Returns the edge that is the first as far as a point on both, and the second from there on."""

    def is_past(end: Point) -> bool:
        return (end[0] - point[0]) * way[0] + (end[1] - point[1]) * way[1] > 0.0

    stretches = [s for s in first.stretches if not is_past(s.end)] + [
        s for s in second.stretches if is_past(s.end)
    ]
    return first._replace(stretches=merged(stretches), after=second.after)
