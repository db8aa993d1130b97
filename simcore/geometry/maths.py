"""Portable maths: only + - * / and sqrt, which IEEE 754 defines exactly.

The platform's sine, arctangent and power differ in their last bits from machine to machine, so
nothing that feeds the simulation may call them.
"""

from math import floor, fmod, pi, sqrt
from typing import Final

Point = tuple[float, float]
Box = tuple[float, float, float, float]  # x0, y0, x1, y1

TOUCH: Final = 1e-6  # px. Things this close touch; only a deeper overlap counts as one.
RADIANS: Final = pi / 180.0
DEGREES: Final = 180.0 / pi


def sincos(radians: float) -> tuple[float, float]:
    """Returns the sine and cosine, from their Taylor series about the nearest quarter turn."""
    size = abs(radians)
    quarters = floor(size * 0.6366197723675814 + 0.5)
    # pi/2 is taken off as a short head, whose multiples are exact, and then the rest.
    x = (size - quarters * 1.5707963109016418) - quarters * 1.5893254773528196e-08
    q = x * x
    s = 1 / 39916800.0 - q * (1 / 6227020800.0 - q * (1 / 1307674368000.0))
    s = 1 / 6.0 - q * (1 / 120.0 - q * (1 / 5040.0 - q * (1 / 362880.0 - q * s)))
    s = x - x * q * s
    c = 1 / 479001600.0 - q * (1 / 87178291200.0 - q * (1 / 20922789888000.0))
    c = 1 / 2.0 - q * (1 / 24.0 - q * (1 / 720.0 - q * (1 / 40320.0 - q * (1 / 3628800.0 - q * c))))
    c = 1.0 - q * c
    if quarters & 1:
        s, c = c, -s
    if quarters & 2:
        s, c = -s, -c
    return (-s if radians < 0.0 else s), c


def sincos_degrees(degrees: float) -> tuple[float, float]:
    """Returns the sine and cosine, exact at every right angle."""
    angle = fmod(degrees, 360.0)
    if fmod(angle, 90.0) == 0.0:
        return ((0.0, 1.0), (1.0, 0.0), (0.0, -1.0), (-1.0, 0.0))[int(angle / 90.0) % 4]
    return sincos(angle * RADIANS)


def heading(dx: float, dy: float) -> float:
    """Returns the direction of a vector in degrees, in (-180, 180]; 0 for no vector."""
    across, up = abs(dx), abs(dy)
    if across == up:
        angle = 45.0 if up else 0.0
    else:
        angle = _arctangent(up / across) if up < across else 90.0 - _arctangent(across / up)
    if dx < 0.0:
        angle = 180.0 - angle
    return -angle if dy < 0.0 and 0.0 < angle < 180.0 else angle


def _arctangent(ratio: float) -> float:
    """Returns the arctangent in degrees of a ratio from 0 to 1."""
    for _ in range(2):  # Halving the angle twice makes the series short.
        ratio /= 1.0 + sqrt(1.0 + ratio * ratio)
    series = 0.0
    for odd in range(23, 0, -2):
        series = 1.0 / odd - ratio * ratio * series
    return 4.0 * ratio * series * DEGREES


def wrap(angle: float, half_turn: float = pi) -> float:
    """Returns the same angle, within half a turn of zero."""
    return angle - 2.0 * half_turn * round(angle / (2.0 * half_turn))


def norm(dx: float, dy: float) -> float:
    return sqrt(dx * dx + dy * dy)


def distance(a: Point, b: Point) -> float:
    return norm(b[0] - a[0], b[1] - a[1])


def direction(a: Point, b: Point) -> Point:
    """Returns the unit vector from a toward b; zero if they are one point."""
    length = distance(a, b) or 1.0
    return (b[0] - a[0]) / length, (b[1] - a[1]) / length


def lerp(a: Point, b: Point, t: float) -> Point:
    return b if t == 1.0 else (a[0] + (b[0] - a[0]) * t, a[1] + (b[1] - a[1]) * t)


def orientation(a: Point, b: Point, c: Point) -> float:
    """Returns twice the signed area of a triangle, which is positive when a, b, c turn left."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def segment_distance(point: Point, a: Point, b: Point) -> float:
    ex, ey, px, py = b[0] - a[0], b[1] - a[1], point[0] - a[0], point[1] - a[1]
    along, squared = px * ex + py * ey, ex * ex + ey * ey
    if along <= 0.0 or squared == 0.0:
        return norm(px, py)
    if along >= squared:
        return distance(point, b)
    return abs(px * ey - py * ex) / sqrt(squared)
