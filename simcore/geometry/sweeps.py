"""Sweeping an upright box against convex pieces.

Each piece is grown by the box's half size, which shrinks the box to its centre point and the piece to a
set of half-planes. Round parts become a fan of tangents, never more than `FACET_GAP` outside the curve.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from math import inf
from typing import Final, Generic, NamedTuple, TypeVar

from simcore.geometry.convex import Convex, convex
from simcore.geometry.maths import TOUCH, Point, distance, sincos_degrees

T = TypeVar("T")

Plane = tuple[float, float, float]  # Outward unit normal and offset: inside, nx·x + ny·y < offset.
Floor = tuple[float, float, float, float]  # Left x, right x, the height at the left, and the slope.

FACET_GAP: Final = 0.02  # px
_TIE: Final = 1e-10  # Of a move.
_ROUNDING: Final = 1e-8  # px. More than the rounding error of any coordinate, and far less than TOUCH.


class Sweeper(NamedTuple):
    """The box that is swept, and the least upward part of a normal that makes a face a floor."""

    half_width: float
    half_height: float
    floor_normal: float


class Obstacle(Generic[T]):
    """A piece grown by the swept box: the area that the box's centre cannot enter.

    A one-way obstacle stops it only at its floors.
    """

    __slots__ = ("floors", "one_way", "owner", "piece", "planes", "upright", "x0", "x1", "y0", "y1")

    def __init__(self, piece: Convex, box: Sweeper, owner: T, one_way: bool = False) -> None:
        self.piece, self.owner, self.one_way = piece, owner, one_way
        x0, y0, x1, y1 = piece.box
        self.x0, self.x1 = x0 - box.half_width, x1 + box.half_width
        self.y0, self.y1 = y0 - box.half_height, y1 + box.half_height
        self.planes: list[Plane] = []
        self.floors: list[Floor] = []
        self.upright = piece.is_box
        if self.upright:
            self.planes += (
                (0.0, 1.0, self.y1),
                (1.0, 0.0, self.x1),
                (-1.0, 0.0, -self.x0),
                (0.0, -1.0, -self.y0),
            )
            self.floors.append((self.x0, self.x1, self.y1, 0.0))
        else:
            self._grow(box)

    def _grow(self, box: Sweeper) -> None:
        half_width, half_height, floor_normal = box
        radius = self.piece.radius
        faces = _faces(self.piece)
        for number in range(len(faces)):
            nx, ny, x, y = faces[number]
            self.planes.append(
                (nx, ny, nx * x + ny * y + radius + half_width * abs(nx) + half_height * abs(ny))
            )
            if ny >= floor_normal:
                left, height = _corner(faces, number, radius, half_width)
                right, _ = _corner(faces, number - 1, radius, half_width)
                self.floors.append((left, right, height + half_height, -nx / ny))

    def nearest_plane(self, x: float, y: float) -> tuple[float, Plane]:
        """Returns a point's separation, negative within, and the plane that it is farthest outside."""
        best, nearest = -inf, self.planes[0]
        for plane in self.planes:
            outside = plane[0] * x + plane[1] * y - plane[2]
            if outside > best:
                best, nearest = outside, plane
        return best, nearest

    def holds(self, x: float, y: float) -> bool:
        """Tests whether a point is within it or on its top."""
        inside = self.x0 + TOUCH < x < self.x1 - TOUCH and y > self.y0 + TOUCH
        return inside and self.nearest_plane(x, y)[0] <= TOUCH

    def floor_under(self, x: float, y: float, sunk: bool) -> float | None:
        """Returns the slope of the gentlest floor that a point is on or, if `sunk`, just under."""
        gentlest = None
        if self.x0 + TOUCH < x < self.x1 - TOUCH:
            for left, right, height, slope in self.floors:
                if left - TOUCH <= x <= right + TOUCH and (gentlest is None or abs(slope) < abs(gentlest)):
                    above = (y - height - slope * (x - left)) / (1.0 + abs(slope))
                    if above <= TOUCH and (
                        above >= -2.0 * TOUCH or (sunk and self.nearest_plane(x, y)[1][1] > 0.0)
                    ):
                        gentlest = slope
        return gentlest

    def crossing(self, x: float, y: float, dx: float, dy: float) -> tuple[float, Plane | None] | None:
        """Returns the fraction of a move at which it enters the obstacle, and the plane that it crosses.

        At a corner the more upward face counts. There is no plane if it starts within.
        """
        enter, leave = -1.0, 1.0
        crossed: Plane | None = None
        for plane in self.planes:
            nx, ny, offset = plane
            outside, rate = nx * x + ny * y - offset + TOUCH, nx * dx + ny * dy
            if outside >= 0.0:
                if outside + rate >= 0.0:
                    return None
                fraction = outside / -rate
                if fraction > enter + _TIE or (fraction > enter - _TIE and crossed and ny > crossed[1]):
                    enter, crossed = fraction, plane
            elif outside + rate > 0.0 and (fraction := -outside / rate) < leave:
                leave = fraction
        return (max(enter, 0.0), crossed) if enter < leave else None

    def entry(
        self, x: float, y: float, dx: float, dy: float, floor_normal: float
    ) -> tuple[float, Plane] | None:
        """Returns the crossing that stops a move. From within, only a move that goes deeper is stopped."""
        crossing = self.crossing(x, y, dx, dy)
        if crossing is None:
            return None
        fraction, plane = crossing
        if plane is None:
            outside, plane = self.nearest_plane(x, y)
            if plane[0] * dx + plane[1] * dy > -_ROUNDING or (self.one_way and outside < -2.0 * TOUCH):
                return None
        return None if self.one_way and plane[1] < floor_normal else (fraction, plane)


def sweep(
    obstacles: Iterable[Obstacle[T]], x: float, y: float, dx: float, dy: float, floor_normal: float
) -> tuple[float, Plane, Obstacle[T]] | None:
    """Returns the free fraction of a move, and the plane and obstacle that it hits. Ties go to the first."""
    left, right = (x, x + dx) if dx > 0.0 else (x + dx, x)
    low, high = (y, y + dy) if dy > 0.0 else (y + dy, y)
    left, right, low, high = left + TOUCH, right - TOUCH, low + TOUCH, high - TOUCH
    first = None
    for obstacle in obstacles:
        if left < obstacle.x1 and right > obstacle.x0 and low < obstacle.y1 and high > obstacle.y0:
            entry = obstacle.entry(x, y, dx, dy, floor_normal)
            if entry and (first is None or entry[0] < first[0]):
                first = entry[0], entry[1], obstacle
    if first is None:
        return None
    _, plane, obstacle = first
    nx, ny, offset = plane
    return max(0.0, (offset - nx * x - ny * y) / (nx * dx + ny * dy)), plane, obstacle


def nearest_free(target: Point, planes: Sequence[Plane]) -> Point | None:
    """Returns the point nearest the target that is outside every plane, if there is any."""
    x, y = target
    options = [target]
    for number, (nx, ny, offset) in enumerate(planes):
        depth = offset - nx * x - ny * y
        options.append((x + nx * depth, y + ny * depth))
        for mx, my, other in planes[:number]:
            if abs(cross := nx * my - ny * mx) > 1e-9:
                other_depth = other - mx * x - my * y
                options.append(
                    (x + (depth * my - other_depth * ny) / cross, y + (other_depth * nx - depth * mx) / cross)
                )
    free = [p for p in options if all(nx * p[0] + ny * p[1] >= d - TOUCH / 2.0 for nx, ny, d in planes)]
    return min(free, key=lambda point: distance(point, target), default=None)


def faceted(piece: Convex) -> Convex:
    """Returns a polygon that fits closely round a piece."""
    if not piece.radius:
        return piece
    faces = _faces(piece)
    return convex([_corner(faces, number, piece.radius) for number in range(len(faces))])


_Face = tuple[float, float, float, float]  # An outward normal, and the core's point at the face's far end.


def _faces(piece: Convex) -> list[_Face]:
    """Returns the faces for the piece's own edges and a fan of fixed directions, counter-clockwise."""
    normals: dict[float, tuple[Point, Point | None]] = dict(_fan(_fan_size(piece.radius)))
    a, point = piece.points[0], piece.points[0]
    for b in (*piece.points[1:], a):
        if length := distance(a, b):
            normal = (b[1] - a[1]) / length, (a[0] - b[0]) / length
            normals[_pseudo_angle(normal)] = normal, b
        a = b
    ordered = [normals[angle] for angle in sorted(normals)]
    for _, end in ordered:
        point = end or point
    faces = []
    for (nx, ny), end in ordered:
        point = end or point
        faces.append((nx, ny, point[0], point[1]))
    return faces


def _corner(faces: list[_Face], number: int, radius: float, half_width: float = 0.0) -> Point:
    """Returns where a face meets the next, moved outwards by a half width."""
    (nx, ny, x, y), (mx, my, _, _) = faces[number], faces[(number + 1) % len(faces)]
    out = radius / (1.0 + nx * mx + ny * my)
    x += (nx + mx) * out
    return (x + (half_width if nx + mx > 0.0 else -half_width) if half_width else x), y + (ny + my) * out


def _fan_size(radius: float) -> int:
    size = 32 if radius else 4
    while size < 256 and radius * 5.0 > FACET_GAP * size * size:  # n tangents stand r·π²/2n² off.
        size *= 2
    return size


@cache
def _fan(size: int) -> dict[float, tuple[Point, None]]:
    quarter = [sincos_degrees(360.0 * step / size) for step in range(size // 4 + 1)]
    normals = [(sx * cos + 0.0, sy * sin + 0.0) for sin, cos in quarter for sx in (1, -1) for sy in (1, -1)]
    return {_pseudo_angle(normal): (normal, None) for normal in sorted(normals, key=_pseudo_angle)}


def _pseudo_angle(normal: Point) -> float:
    """Returns a sort key that rises with the normal's angle, from 0 to 4."""
    x, y = normal
    fraction = x / (abs(x) + abs(y))
    return 1.0 - fraction if y >= 0.0 else 3.0 + fraction
