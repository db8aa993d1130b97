"""Sorts the shapes of a body or a tile into the groups that become its colliders."""

from collections.abc import Sequence
from typing import NamedTuple

from simcore.geometry.convex import Convex, thickness
from simcore.geometry.polygons import signed_area
from simcore.geometry.strokes import line_length
from simcore.model.shapes import Shape


class ShapeGroup(NamedTuple):
    """Shapes with one role, the same tags and one material."""

    role: str
    tags: tuple[str, ...]
    material: tuple[float, float]  # Friction and bounce.
    numbers: list[int]
    pieces: list[Convex]
    thicknesses: list[float]


def shape_groups(shapes: Sequence[Shape], role: str, friction: float, bounce: float) -> list[ShapeGroup]:
    """Sorts shapes, given the role and material of those that have none of their own."""
    groups: dict[object, ShapeGroup] = {}
    for number, shape in enumerate(shapes):
        material = (
            friction if shape.friction is None else shape.friction,
            bounce if shape.bounce is None else shape.bounce,
        )
        key = shape.role or role, tuple(shape.tags), material
        group = groups.setdefault(key, ShapeGroup(*key, [], [], []))
        pieces = shape.pieces()
        group.numbers.append(number)
        group.pieces.extend(pieces)
        if shape.polygon and len(pieces) > 1:  # Its pieces may be slivers, though it is not.
            group.thicknesses.append(
                2.0 * abs(signed_area(shape.polygon)) / line_length([*shape.polygon, shape.polygon[0]])
            )
        else:
            group.thicknesses.append(thickness(pieces[0]))
    return list(groups.values())
