"""2D affine transforms, which importers use to place shapes."""

from collections.abc import Iterable
from typing import NamedTuple

from simcore.geometry.maths import Point, sincos_degrees


class Affine(NamedTuple):
    """A transform that maps the x axis to (a, b), the y axis to (c, d) and the origin to (x, y)."""

    a: float = 1.0
    b: float = 0.0
    c: float = 0.0
    d: float = 1.0
    x: float = 0.0
    y: float = 0.0

    def __call__(self, point: Point) -> Point:
        px, py = point
        return self.a * px + self.c * py + self.x, self.b * px + self.d * py + self.y

    def each(self, points: Iterable[Point]) -> list[Point]:
        return [self(point) for point in points]

    def then(self, outer: "Affine") -> "Affine":
        """Returns this transform followed by another."""
        linear = outer._replace(x=0.0, y=0.0)
        return Affine(*linear((self.a, self.b)), *linear((self.c, self.d)), *outer((self.x, self.y)))

    def moved(self, x: float, y: float) -> "Affine":
        return self._replace(x=self.x + x, y=self.y + y)

    def scaled(self, x: float, y: float) -> "Affine":
        return self.then(Affine(a=x, d=y))

    def turned(self, degrees: float) -> "Affine":
        """Returns this transform followed by a rotation about the origin, from +x toward +y."""
        sin, cos = sincos_degrees(degrees)
        return self.then(Affine(cos, sin, -sin, cos))
