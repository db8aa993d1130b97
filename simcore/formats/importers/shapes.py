"""An editor's figures, once placed, as the shapes of a level. A figure with no size gives none."""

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

_LEAST_AREA = 1e-4
_OVAL_CORNERS = 32


def neat(value: float) -> float:
    """Without the dust that turning and scaling leave in the last digits."""
    return round(value, 9) + 0.0


def pair(point: Point) -> list[float]:
    return [neat(point[0]), neat(point[1])]


def _placed(points: Iterable[Point], place: Affine) -> list[Point]:
    return [(neat(x), neat(y)) for x, y in place.each(points)]


def _at(shape: Data, centre: Point) -> Data:
    return {**shape, "offset": pair(centre)} if any(pair(centre)) else shape


def rectangle(box: Box, place: Affine) -> list[Data]:
    return polygon(corners(box), place)


def polygon(points: Sequence[Point], place: Affine) -> list[Data]:
    """One that crosses or touches itself is cut into pieces."""
    loop = polygons.normalised(_placed(points, place)) if points else []
    if len(loop) < 3:
        return []
    x0, y0, x1, y1 = box = box_around(loop)
    if min(x1 - x0, y1 - y0) < limits.SMALLEST:
        return []
    if len(loop) == 4 and set(loop) == set(corners(box)) and polygons.signed_area(loop):
        return [_at({"box": pair((x1 - x0, y1 - y0))}, ((x0 + x1) / 2.0, (y0 + y1) / 2.0))]
    simple = len(loop) <= limits.POLYGON_POINTS and not polygons.self_contact(loop)
    parts = [loop] if simple else convex_cover([loop], limits.POLYGON_POINTS)
    return [
        {"polygon": [list(point) for point in part]}
        for part in parts
        if polygons.signed_area(part) > _LEAST_AREA
    ]


def oval(box: Box, place: Affine) -> list[Data]:
    """The ellipse in a box: a circle, or else a polygon with its corners on it."""
    x0, y0, x1, y1 = box
    unit = Affine((x1 - x0) / 2.0, 0.0, 0.0, (y1 - y0) / 2.0, (x0 + x1) / 2.0, (y0 + y1) / 2.0).then(place)
    radius = neat(norm(unit.a, unit.b))
    if radius == neat(norm(unit.c, unit.d)) and not neat(unit.a * unit.c + unit.b * unit.d):
        return [_at({"circle": radius}, (unit.x, unit.y))] if radius >= limits.SMALLEST else []
    turns = (sincos_degrees(360.0 * step / _OVAL_CORNERS) for step in range(_OVAL_CORNERS))
    return polygon([(cos, sin) for sin, cos in turns], unit)


def capsule(box: Box, place: Affine) -> list[Data]:
    """A box whose shorter sides are half circles."""
    x0, y0, x1, y1 = box
    across = min(x1 - x0, y1 - y0)
    inset_x, inset_y = (across / 2.0, 0.0) if x1 - x0 > across else (0.0, across / 2.0)
    return [
        *oval((x0, y0, x0 + across, y0 + across), place),
        *rectangle((x0 + inset_x, y0 + inset_y, x1 - inset_x, y1 - inset_y), place),
        *oval((x1 - across, y1 - across, x1, y1), place),
    ]


def line(points: Sequence[Point], place: Affine) -> list[Data]:
    """It hangs just under its points, so that what stands on it is level with a floor beside it."""
    placed = _placed(points, place)
    if line_length(placed) < limits.SMALLEST:
        return []
    return [{"line": [list(p) for p in placed], "width": LINE_WIDTH, "offset": [0.0, -LINE_WIDTH / 2.0]}]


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
