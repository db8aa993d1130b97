"""The lines that show forces, emitters, sliders and springs."""

import math
from collections.abc import Iterator

from simcore.geometry.maths import Box, Point, direction, distance, lerp, norm
from simcore.model.bodies import Body, Joint

Line = list[Point]

_MAX_ARROWS = 5  # Each way, in a zone.
_ARROW_SPACING = 40.0  # px
_ENDLESS_RAIL = -60.0, 60.0  # px. What is drawn for a slider with no limits.
_COILS = 8
_COIL_RADIUS = 5.0  # px


def force_arrows(spec: Body, box: Box) -> Iterator[Line]:
    """Yields arrows over a zone's box, which is in the body's own axes."""
    x0, y0, x1, y1 = box
    if spec.attract:
        radius, (x, y) = min(x1 - x0, y1 - y0) / 2.0, lerp((x0, y0), (x1, y1), 0.5)
        for turn in (math.tau * n / 8 for n in range(8)):
            edge = x + radius * math.cos(turn), y + radius * math.sin(turn)
            outer, inner = lerp((x, y), edge, 0.85), lerp((x, y), edge, 0.45)
            yield from _arrow(outer, inner) if spec.attract > 0 else _arrow(inner, outer)
    if spec.force and any(spec.force):
        columns, rows = (min(max(int(side / _ARROW_SPACING), 1), _MAX_ARROWS) for side in (x1 - x0, y1 - y0))
        width, height = (x1 - x0) / columns, (y1 - y0) / rows
        dx, dy = (0.3 * min(width, height) * value / norm(*spec.force) for value in spec.force)
        for column in range(columns):
            for row in range(rows):
                x, y = x0 + (column + 0.5) * width, y0 + (row + 0.5) * height
                yield from _arrow((x - dx, y - dy), (x + dx, y + dy))


def emitter_arrows(spec: Body, box: Box) -> Iterator[Line]:
    """Yields an arrow along the stream and one at each edge of its spread; for a still stream, a star."""
    if not (emitter := spec.emitter):
        return
    length = max(map(abs, box)) + 20.0
    if not emitter.velocity or not any(emitter.velocity):
        yield from ([(-x, -y), (x, y)] for x, y in ((6.0, 0.0), (3.0, 5.0), (-3.0, 5.0)))
        return
    heading = math.atan2(emitter.velocity[1], emitter.velocity[0])
    for turn in sorted({heading + side * math.radians(emitter.spread) for side in (-1, 0, 1)}):
        yield from _arrow((0.0, 0.0), (length * math.cos(turn), length * math.sin(turn)))


def rail(spec: Joint, anchor: Point) -> Line:
    """Returns the two ends of a slider's travel, from where its anchor is at frame 0."""
    dx, dy = direction((0.0, 0.0), spec.axis or (1.0, 0.0))
    return [(anchor[0] + dx * reach, anchor[1] + dy * reach) for reach in spec.limits or _ENDLESS_RAIL]


def coil(start: Point, end: Point) -> Line:
    """Returns a spring's zigzag. web/stage/joints.js draws the same."""
    length = distance(start, end) or 1.0
    dx, dy = (start[1] - end[1]) / length * _COIL_RADIUS, (end[0] - start[0]) / length * _COIL_RADIUS
    middles = (lerp(start, end, (n + 1.5) / (2 * _COILS + 2)) for n in range(2 * _COILS))
    return [start, *((x + dx * (-1) ** n, y + dy * (-1) ** n) for n, (x, y) in enumerate(middles)), end]


def _arrow(tail: Point, tip: Point) -> list[Line]:
    share = min(0.35, 7.0 / (distance(tail, tip) or 1.0))
    (x, y), dx, dy = (
        lerp(tip, tail, share),
        (tip[1] - tail[1]) * share * 0.6,
        (tail[0] - tip[0]) * share * 0.6,
    )
    return [[tail, tip], [(x + dx, y + dy), tip, (x - dx, y - dy)]]
