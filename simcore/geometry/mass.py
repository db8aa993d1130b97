"""Area, centre and inertia of pieces, at density 1."""

from collections.abc import Iterable
from math import fsum, pi
from typing import NamedTuple

from simcore.geometry.convex import Convex, edges
from simcore.geometry.maths import Point, distance, lerp


class Mass(NamedTuple):
    area: float
    centre: Point
    inertia: float  # About the centre.


def mass_of(pieces: Iterable[Convex]) -> Mass:
    """Returns the combined area, centre and inertia of the pieces.

    A capsule counts as its width times its length, so a line weighs the same however it is divided.
    """
    return _combine([_of_piece(piece) for piece in pieces])


def _of_piece(piece: Convex) -> Mass:
    core, radius = piece.points, piece.radius
    if len(core) == 1:
        area = pi * radius * radius
        return Mass(area, core[0], area * radius * radius / 2.0)
    if len(core) == 2:
        length, width = distance(*core), 2.0 * radius
        area = length * width
        return Mass(area, lerp(core[0], core[1], 0.5), area * (length * length + width * width) / 12.0)
    x0, y0, x1, y1 = piece.box
    x, y = (x0 + x1) / 2.0, (y0 + y1) / 2.0  # Measured from here, a symmetric shape balances exactly.
    triangles = []
    for (ax, ay), (bx, by) in edges([(px - x, py - y) for px, py in core]):
        area = (ax * by - ay * bx) / 2.0
        sides = ax * ax + ay * ay + bx * bx + by * by + (ax - bx) * (ax - bx) + (ay - by) * (ay - by)
        triangles.append(Mass(area, ((ax + bx) / 3.0, (ay + by) / 3.0), area * sides / 36.0))
    area, (cx, cy), inertia = _combine(triangles)
    return Mass(area, (x + cx, y + cy), inertia)


def _combine(masses: list[Mass]) -> Mass:
    area = fsum(mass.area for mass in masses)
    if len(masses) == 1 or area <= 0.0:
        return masses[0]
    x = fsum(mass.area * mass.centre[0] for mass in masses) / area
    y = fsum(mass.area * mass.centre[1] for mass in masses) / area
    inertia = fsum(own + a * ((cx - x) * (cx - x) + (cy - y) * (cy - y)) for a, (cx, cy), own in masses)
    return Mass(area, (x, y), inertia)
