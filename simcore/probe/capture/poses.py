"""Works out where an object is, from its rect, its position or its shapes."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Any, Optional

from . import values

Pose = Optional[tuple[float, float, float, float, float]]  # The centre's x and y, angle, width and height.

POSE_KEYS = frozenset({".rect", ".x", ".y", ".pos", ".position", ".radius", ".width", ".height", ".w", ".h"})

_FARTHEST = 1e9


def attributes_of(value: Any) -> dict[str, Any]:
    try:
        held: dict[str, Any] = object.__getattribute__(value, "__dict__")
    except AttributeError:
        return {}
    return held


@cache
def _is_rect(kind: type) -> bool:
    return any(base.__name__ in ("Rect", "FRect") and "pygame" in base.__module__ for base in kind.__mro__)


def rect_pose(rect: Any) -> Pose:
    x, y, width, height = rect
    return checked_pose(x + width / 2, y + height / 2, 0.0, width, height)


def as_vector(value: Any) -> list[float] | None:
    """Returns a pair, one of pygame's vectors, or an object that has only an x and a y, as a point."""
    if isinstance(value, values.SEQUENCES) or (
        type(value).__name__ == "Vector2" and not attributes_of(value)
    ):
        return values.to_point(value)
    held = attributes_of(value)
    return values.to_point((held["x"], held["y"])) if held.keys() == {"x", "y"} else None


def pose_of(entries: Mapping[Any, Any]) -> Pose:
    """Returns the pose of anything with a rect or a position."""
    rect = entries.get(".rect")
    kind: type = type(rect)
    if _is_rect(kind):
        return rect_pose(rect)
    point = values.to_point((entries.get(".x"), entries.get(".y")))
    point = point or as_vector(entries.get(".pos", entries.get(".position")))
    if not point:
        return None
    x, y = point
    if values.is_number(radius := entries.get(".radius", "")):
        return checked_pose(x, y, 0.0, 2 * radius, 2 * radius)
    sides = (entries.get(".width", entries.get(".w")), entries.get(".height", entries.get(".h")))
    width, height = values.to_point(sides) or (0.0, 0.0)
    # As in pygame, x and y are a corner.
    return checked_pose(x + width / 2, y + height / 2, 0.0, width, height)


def size_of_shapes(body: Any) -> tuple[float, float]:
    """Returns the size of the smallest box about a pymunk body's position that holds its shapes."""
    width = height = 0.0
    for shape in body.shapes if body.body_type != body.STATIC else ():
        for x, y in _corners(shape):
            width, height = max(width, 2 * (abs(x) + shape.radius)), max(height, 2 * (abs(y) + shape.radius))
    return width, height


def describe_shape(shape: Any) -> str:
    """Returns the corners and the radius of a pymunk shape that never moves, and nothing for another."""
    if shape.body is None or shape.body.body_type != shape.body.STATIC:
        return ""
    return " ".join([*(f"({x:g}, {y:g})" for x, y in _corners(shape)), f"radius {shape.radius:g}"])


def _corners(shape: Any) -> Any:
    if hasattr(shape, "get_vertices"):
        return shape.get_vertices()
    return [shape.offset] if hasattr(shape, "offset") else [shape.a, shape.b]


def checked_pose(x: Any, y: Any, angle: Any, width: Any, height: Any) -> Pose:
    pose = (float(x), float(y), float(angle), abs(float(width)), abs(float(height)))
    return pose if sum(map(abs, pose)) < _FARTHEST else None  # This is false for NaN too.
