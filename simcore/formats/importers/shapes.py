"""Converts an editor's transformed shapes to ours. A shape with no size gives none."""

from collections.abc import Iterable, Sequence
from typing import Any

from simcore import limits
from simcore.geometry import polygons
from simcore.geometry.affine import Affine
from simcore.geometry.boxes import box_around, corners
from simcore.geometry.maths import Box, Point, norm, sincos_degrees
from simcore.geometry.slabs import convex_cover
from simcore.geometry.strokes import line_length

Data = dict[str, Any]

LINE_WIDTH = 1.0  # px, for the lines of editors, which have none.

_MIN_AREA = 1e-4
_ELLIPSE_CORNERS = 32


def rounded(value: float) -> float:
    """Rounds away the error that rotating and scaling leave in the last digits."""
    return round(value, 9) + 0.0


def rounded_pair(point: Point) -> list[float]:
    return [rounded(point[0]), rounded(point[1])]


def _placed(points: Iterable[Point], place: Affine) -> list[Point]:
    return [(rounded(x), rounded(y)) for x, y in place.each(points)]


def _at(shape: Data, centre: Point) -> Data:
    return {**shape, "offset": rounded_pair(centre)} if any(rounded_pair(centre)) else shape


def rectangle(box: Box, place: Affine) -> list[Data]:
    return polygon(corners(box), place)


def polygon(points: Sequence[Point], place: Affine) -> list[Data]:
    """Returns a polygon as a box, a polygon, or several pieces if it crosses or touches itself."""
    loop = polygons.normalised(_placed(points, place)) if points else []
    if len(loop) < 3:
        return []
    x0, y0, x1, y1 = box = box_around(loop)
    if min(x1 - x0, y1 - y0) < limits.SMALLEST:
        return []
    if len(loop) == 4 and set(loop) == set(corners(box)) and polygons.signed_area(loop):
        return [_at({"box": rounded_pair((x1 - x0, y1 - y0))}, ((x0 + x1) / 2.0, (y0 + y1) / 2.0))]
    simple = len(loop) <= limits.POLYGON_POINTS and not polygons.self_contact(loop)
    parts = [loop] if simple else convex_cover([loop], limits.POLYGON_POINTS)
    return [
        {"polygon": [list(point) for point in part]}
        for part in parts
        if polygons.signed_area(part) > _MIN_AREA
    ]


def ellipse(box: Box, place: Affine) -> list[Data]:
    """Returns the ellipse in a box, as a circle or else an inscribed polygon."""
    x0, y0, x1, y1 = box
    unit = Affine((x1 - x0) / 2.0, 0.0, 0.0, (y1 - y0) / 2.0, (x0 + x1) / 2.0, (y0 + y1) / 2.0).then(place)
    radius = rounded(norm(unit.a, unit.b))
    if radius == rounded(norm(unit.c, unit.d)) and not rounded(unit.a * unit.c + unit.b * unit.d):
        return [_at({"circle": radius}, (unit.x, unit.y))] if radius >= limits.SMALLEST else []
    turns = (sincos_degrees(360.0 * step / _ELLIPSE_CORNERS) for step in range(_ELLIPSE_CORNERS))
    return polygon([(cos, sin) for sin, cos in turns], unit)


def capsule(box: Box, place: Affine) -> list[Data]:
    """Returns a box whose shorter sides are half circles."""
    x0, y0, x1, y1 = box
    across = min(x1 - x0, y1 - y0)
    inset_x, inset_y = (across / 2.0, 0.0) if x1 - x0 > across else (0.0, across / 2.0)
    return [
        *ellipse((x0, y0, x0 + across, y0 + across), place),
        *rectangle((x0 + inset_x, y0 + inset_y, x1 - inset_x, y1 - inset_y), place),
        *ellipse((x1 - across, y1 - across, x1, y1), place),
    ]


def line(points: Sequence[Point], place: Affine) -> list[Data]:
    """Returns a line that hangs just under its points, so that its top is level with a floor beside it."""
    placed = _placed(points, place)
    if line_length(placed) < limits.SMALLEST:
        return []
    return [{"line": [list(p) for p in placed], "width": LINE_WIDTH, "offset": [0.0, -LINE_WIDTH / 2.0]}]


def scaled(shape: Data, x: float, y: float) -> Data:
    """Returns a shape stretched along each axis. A circle stays round, and a line keeps its width."""
    place = Affine().scaled(x, y)
    changed: Data = {key: rounded_pair(place(shape[key])) for key in ("box", "offset") if key in shape}
    for key in shape.keys() & {"polygon", "line"}:
        changed[key] = list(map(rounded_pair, place.each(shape[key])))
    return shape | changed | ({"circle": rounded(shape["circle"] * x)} if "circle" in shape else {})


def extent(shapes: Iterable[Data]) -> Box:
    points: list[Point] = []
    for shape in shapes:
        dx, dy = shape.get("offset", (0.0, 0.0))
        width, height = shape.get("box") or [2.0 * shape.get("circle", 0.0)] * 2
        own = (
            shape.get("polygon") or shape.get("line") or [(-width / 2, -height / 2), (width / 2, height / 2)]
        )
        points += [(x + dx, y + dy) for x, y in own]
    return box_around(points or [(0.0, 0.0)])
