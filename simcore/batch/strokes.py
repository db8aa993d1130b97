"""Makes the strokes of a batch's jobs: seeded random ones, or real drawings fitted to the pen's area."""

from simcore.engine.scene import Scene
from simcore.geometry.boxes import box_around, grown
from simcore.geometry.maths import Box, Point, norm, sincos_degrees
from simcore.model.level import Level
from simcore.rng import SeededRandom

Drawing = list[list[Point]]

_DIGITS = 2  # Points are rounded, so that a row is short and still holds its strokes exactly.


def pen_area(level: Level) -> Box:
    """Returns where the pen's centre may go: in its area, or else the stated bounds, or else the extent."""
    x0, y0, x1, y1 = area = level.pen.area or level.bounds or Scene(level).extent
    return grown(area, -min(level.pen.width / 2.0 + 0.01, (x1 - x0) / 2.0, (y1 - y0) / 2.0))


def random_drawing(seed: int, number: int, area: Box) -> Drawing:
    """Returns one stroke of one to three legs, in all a tenth to a half of the area's diagonal."""
    draw = SeededRandom(seed, number).random
    x0, y0, x1, y1 = area
    x, y, heading = x0 + draw() * (x1 - x0), y0 + draw() * (y1 - y0), 360.0 * draw()
    legs = 1 + int(3.0 * draw())
    leg = (0.1 + 0.4 * draw()) * norm(x1 - x0, y1 - y0) / legs
    points = [(x, y)]
    for _ in range(legs):
        sin, cos = sincos_degrees(heading)
        x, y = min(max(x + leg * cos, x0), x1), min(max(y + leg * sin, y0), y1)
        points.append((x, y))
        heading += 180.0 * draw() - 90.0
    return [[(round(x, _DIGITS), round(y, _DIGITS)) for x, y in points]]


def fit_drawing(drawing: Drawing, area: Box) -> Drawing:
    """Centres the drawing in the area, and shrinks it if it is too large."""
    if not drawing:
        return []
    left, bottom, right, top = box_around(point for stroke in drawing for point in stroke)
    x0, y0, x1, y1 = area
    scale = min(1.0, (x1 - x0) / (right - left or 1.0), (y1 - y0) / (top - bottom or 1.0))
    dx, dy = (x0 + x1 - (left + right) * scale) / 2.0, (y0 + y1 - (bottom + top) * scale) / 2.0
    return [[(round(x * scale + dx, _DIGITS), round(y * scale + dy, _DIGITS)) for x, y in s] for s in drawing]
