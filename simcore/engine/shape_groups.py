"""Sorts the shapes of a body or a tile into the groups that become its colliders."""

from collections.abc import Sequence
from typing import NamedTuple

from simcore.geometry.convex import Convex, thickness
from simcore.geometry.polygons import signed_area
from simcore.geometry.strokes import line_length
from simcore.model.shapes import Shape


class ShapeGroup(NamedTuple):
    """Shapes with one role and the same tags."""

    role: str
    tags: tuple[str, ...]
    numbers: list[int]
    pieces: list[Convex]
    thicknesses: list[float]


def shape_groups(shapes: Sequence[Shape], role: str) -> list[ShapeGroup]:
    groups: dict[tuple[str, tuple[str, ...]], ShapeGroup] = {}
    for number, shape in enumerate(shapes):
        key = shape.role or role, tuple(shape.tags)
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
