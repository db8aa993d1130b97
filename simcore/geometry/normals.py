"""Finds the normal of a contact between two convex pieces."""

from collections.abc import Iterator

from simcore.geometry.convex import Convex, edges
from simcore.geometry.maths import TOUCH, Point, distance


def contact_normal(first: Convex, second: Convex, shift: Point) -> Point:
    """Returns the unit normal from the second piece to the first, which has just moved by `shift`.

    If they rest on each other it is that of the touching face. Else it is that of the face by which the
    first came in, however deep it has gone; and with no such face, that of the shallowest overlap.
    """
    candidates = []
    for nx, ny in _axes(first, second, shift):
        low = min(x * nx + y * ny for x, y in first.points) - first.radius
        apart = low - max(x * nx + y * ny for x, y in second.points) - second.radius
        before = apart - (shift[0] * nx + shift[1] * ny)
        entry = before / (before - apart) if before > TOUCH >= apart else -1.0
        candidates.append((apart, entry, (nx + 0.0, ny + 0.0)))
    widest = max(apart for apart, _, _ in candidates)
    if abs(widest) <= 2.0 * TOUCH:
        candidates = [candidate for candidate in candidates if candidate[0] >= -2.0 * TOUCH]
    return max(candidates, key=lambda candidate: (candidate[1], candidate[0], candidate[2][1]))[2]


def _axes(first: Convex, second: Convex, shift: Point) -> Iterator[Point]:
    """Yields every direction along which the two could be apart, now or before the shift."""
    yield 0.0, 1.0
    for piece, sign in ((second, 1.0), (first, -1.0)):
        for a, b in edges(piece.points):
            if length := distance(a, b):
                yield sign * (b[1] - a[1]) / length, sign * (a[0] - b[0]) / length
    if first.radius or second.radius:
        for dx, dy in dict.fromkeys(((0.0, 0.0), shift)):
            points = [(x - dx, y - dy) for x, y in first.points]
            a, b = min(((a, b) for a in second.points for b in points), key=lambda pair: distance(*pair))
            if length := distance(a, b):
                yield (b[0] - a[0]) / length, (b[1] - a[1]) / length
