"""Shapes, and the paths that movers follow."""

from typing import Annotated, Literal, Self

from pydantic import Discriminator, Field, Tag, field_validator, model_validator

from simcore import limits
from simcore.geometry import polygons
from simcore.geometry.convex import Convex, capsules, convex, edges, rectangle
from simcore.geometry.strokes import line_length
from simcore.model.base import (
    Bounce,
    Controls,
    Friction,
    OwnName,
    Pair,
    Point,
    Role,
    Size,
    Table,
    Ticks,
    any_case,
    one_of,
)
from simcore.model.problems import Problem

_Line = Annotated[list[Point], Field(min_length=2, max_length=limits.STROKE_POINTS)]
_MIN_AREA = 1e-6  # px², that of the smallest box.


class Shape(Table):
    """One of a circle, a box, a polygon or a line."""

    circle: Size | None = Field(None, description="The radius.")
    box: Pair[Size] | None = Field(None, description="Width and height.")
    polygon: Annotated[list[Point], Field(min_length=3, max_length=limits.POLYGON_POINTS)] | None = Field(
        None, description="The corners, in either direction. It may be concave."
    )
    line: _Line | None = Field(None, description="An open line with round ends; needs `width`.")
    width: Size | None = Field(None, description="The full width of a line.")
    offset: Point = Field((0.0, 0.0), description="From the body's position, or the cell's centre.")
    role: Role | None = Field(None, description="In place of the body's role.")
    tags: list[OwnName] = Field([], description="Names for this shape alone.")
    friction: Friction | None = Field(None, description="In place of the body's or the layer's.")
    bounce: Bounce | None = Field(None, description="In place of the body's or the layer's.")

    @field_validator("polygon")
    @classmethod
    def _simple(cls, points: list[Point] | None) -> list[Point] | None:
        if points is None:
            return None
        loop = polygons.normalised(points)
        if len(loop) > 3 and (edge := polygons.self_contact(loop)):
            raise Problem(f"crosses or touches itself, at the edge from {list(edge[0])} to {list(edge[1])}")
        if len(loop) < 3 or polygons.signed_area(loop) < _MIN_AREA:
            raise Problem("has no area; its corners lie on one line")
        return points

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if one_of(self, "circle", "box", "polygon", "line") == "line" and self.width is None:
            raise Problem("is required for a line", "width")
        if self.line is None and self.width is not None:
            raise Problem("only a line has a width", "width")
        if self.line and line_length(self.line) < limits.SMALLEST:
            raise Problem("has no length; use a circle for a dot", "line")
        return self

    def pieces(self) -> list[Convex]:
        """Returns the shape as convex pieces, about the origin of its body."""
        x, y = self.offset
        if self.circle:
            return [convex([(x, y)], self.circle)]
        if self.box:
            w, h = self.box[0] / 2.0, self.box[1] / 2.0
            return [rectangle((x - w, y - h, x + w, y + h))]
        if self.line and self.width:
            return capsules([(x + px, y + py) for px, py in self.line], self.width)
        loop = polygons.normalised(self.polygon or [])
        rim = set(edges(loop))
        return [
            convex(
                [(x + px, y + py) for px, py in part],
                seams=sum((edge not in rim) << number for number, edge in enumerate(edges(part))),
            )
            for part in polygons.convex_parts(loop)
        ]


def _holds_curves(value: object) -> bool:
    for _ in range(2):
        if not isinstance(value, list | tuple) or not value:
            return False
        value = value[0]
    return isinstance(value, list | tuple)


_Curves = Annotated[
    Annotated[Controls, Tag("<one>")] | Annotated[list[Controls], Tag("<many>")],
    Discriminator(lambda value: "<many>" if _holds_curves(value) else "<one>"),
]
_Pace = Literal["distance", "parameter"]
_Repeat = Literal["once", "loop", "ping_pong"]


class Path(Table):
    """Where a mover goes, in world coordinates."""

    bezier: _Curves | None = Field(None, description="The control points of a curve, or a list of curves.")
    points: _Line | None = Field(None, description="Corners, joined by straight lines.")
    speed: Size | None = Field(None, description="In px/s.")
    ticks: Ticks | None = Field(None, description="How long one way takes, in place of `speed`.")
    pace: Annotated[_Pace, any_case(_Pace)] = Field("distance", description="What advances evenly.")
    repeat: Annotated[_Repeat, any_case(_Repeat)] = Field("once", description="What happens at the end.")
    face: bool = Field(False, strict=True, description="Turns the body along the curve.")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        one_of(self, "bezier", "points")
        one_of(self, "speed", "ticks")
        curves = self.curves()
        for number in range(1, len(curves)):
            if curves[number][0] != curves[number - 1][-1]:
                end = list(curves[number - 1][-1])
                raise Problem(f"must start at {end}, where the curve before it ends", "bezier", number)
        return self

    def curves(self) -> list[list[Point]]:
        if self.points:
            return [self.points[i : i + 2] for i in range(len(self.points) - 1)]
        items = self.bezier or []
        return [c for c in items if isinstance(c, list)] or [[p for p in items if isinstance(p, tuple)]]
