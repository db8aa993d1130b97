"""Simple polygons: their checks, and their division into convex pieces."""

from collections.abc import Sequence
from math import fsum

from simcore.geometry.boxes import BoxIndex, box_around
from simcore.geometry.convex import edges
from simcore.geometry.maths import Point, orientation


def signed_area(loop: Sequence[Point]) -> float:
    """Returns a loop's area, which is negative if it runs clockwise."""
    return fsum(orientation(loop[0], a, b) for a, b in edges(loop)) / 2.0


def normalised(points: Sequence[Point]) -> list[Point]:
    """Returns the loop counter-clockwise, without repeated points or points in the middle of an edge."""
    loop = [a for a, b in edges(points) if a != b]
    loop = [b for i, b in enumerate(loop) if not _is_straight(loop[i - 1], b, loop[(i + 1) % len(loop)])]
    return loop[::-1] if len(loop) > 2 and signed_area(loop) < 0.0 else loop


def _is_straight(a: Point, b: Point, c: Point) -> bool:
    return orientation(a, b, c) == 0.0 and (b[0] - a[0]) * (c[0] - b[0]) + (b[1] - a[1]) * (c[1] - b[1]) > 0.0


def self_contact(loop: Sequence[Point]) -> tuple[Point, Point] | None:
    """Returns an edge of a normalised loop that crosses or touches another, if there is one."""
    sides = list(edges(loop))
    index = BoxIndex((box_around(side), number) for number, side in enumerate(sides))
    for number, (a, b) in enumerate(sides):
        for other in index.near(box_around((a, b))):
            if 1 < other - number < len(sides) - 1:
                c, d = sides[other]
                if (
                    orientation(a, b, c) * orientation(a, b, d) <= 0.0
                    and orientation(c, d, a) * orientation(c, d, b) <= 0.0
                ):
                    return a, b
    return None


def convex_parts(loop: Sequence[Point]) -> list[list[Point]]:
    """Splits a normalised, simple polygon into convex ones. A mirrored polygon gets the mirrored parts."""
    if all(orientation(loop[i - 2], loop[i - 1], loop[i]) > 0.0 for i in range(len(loop))):
        return [list(loop)]
    own, mirror = start_at_min(loop), start_at_min(_mirrored(loop))
    return _decompose(own) if own <= mirror else [_mirrored(part) for part in _decompose(mirror)]


def start_at_min(loop: Sequence[Point]) -> list[Point]:
    first = loop.index(min(loop))
    return [*loop[first:], *loop[:first]]


def _mirrored(loop: Sequence[Point]) -> list[Point]:
    return [(0.0 - x, y) for x, y in reversed(loop)]


def _decompose(loop: Sequence[Point]) -> list[list[Point]]:
    """Triangulates a polygon, then merges neighbours wherever the result is convex."""
    triangles = _clip_ears(loop)
    # Each directed edge leads to the next and the previous corner of its piece.
    after = {(t[i - 2], t[i - 1]): t[i] for t in triangles for i in range(3)}
    before = {(t[i - 1], t[i]): t[i - 2] for t in triangles for i in range(3)}
    for a, b in [edge for edge in after if edge[0] < edge[1] and edge[::-1] in after]:
        joins = ((before[a, b], a, after[b, a]), (before[b, a], b, after[a, b]))
        if all(orientation(loop[p], loop[q], loop[r]) > 0.0 for p, q, r in joins):
            del after[a, b], after[b, a]
            for p, q, r in joins:
                after[p, q], before[q, r] = r, p
    parts = []
    for a, b in list(after):
        part = []
        while (a, b) in after:
            part.append(loop[a])
            a, b = b, after.pop((a, b))
        if part and signed_area(part) > 0.0:
            parts.append(part)
    return parts


def _clip_ears(loop: Sequence[Point]) -> list[tuple[int, int, int]]:
    ring = list(range(len(loop)))
    reflex = BoxIndex(
        ((*point, *point), point)
        for i, point in enumerate(loop)
        if orientation(loop[i - 1], point, loop[(i + 1) % len(loop)]) <= 0.0
    )
    triangles, at, misses = [], 0, 0
    while len(ring) > 3:
        at %= len(ring)
        ear = ring[at - 1], ring[at], ring[(at + 1) % len(ring)]
        a, b, c = (loop[i] for i in ear)
        clear = orientation(a, b, c) > 0.0 and not any(
            p not in (a, b, c)
            and orientation(a, b, p) >= 0.0
            and orientation(b, c, p) >= 0.0
            and orientation(c, a, p) >= 0.0
            for p in reflex.near(box_around((a, b, c)))
        )
        # A whole round without an ear means that rounding hides it: what is left has no area to speak of.
        if clear or misses > len(ring):
            triangles.append(ear)
            del ring[at]
            misses = 0
        else:
            misses += 1
        at += 1
    return [*triangles, (ring[0], ring[1], ring[2])]
