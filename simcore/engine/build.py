"""Builds the engine's bodies from a level's bodies, tiles and hero, and from drawn lines."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.engine.bodies import Body, Collider, DynamicBody, Kind, MovingBody
from simcore.engine.character.body import CharacterBody
from simcore.engine.movers import Mover
from simcore.geometry import grids
from simcore.geometry.convex import Convex, Pose, capsules, rectangle, thickness
from simcore.geometry.mass import mass_of
from simcore.geometry.maths import RADIANS, Point, sincos_degrees
from simcore.geometry.polygons import signed_area
from simcore.geometry.strokes import line_length
from simcore.model import bodies as schema
from simcore.model.base import each
from simcore.model.level import Hero, Level, PenSettings
from simcore.model.shapes import Shape
from simcore.model.tiles import Tile, TileLayer


class _Group(NamedTuple):
    """Shapes with one role and the same tags."""

    role: str
    tags: tuple[str, ...]
    numbers: list[int]
    pieces: list[Convex]
    thicknesses: list[float]


def _groups(shapes: Sequence[Shape], role: str) -> list[_Group]:
    groups: dict[tuple[str, tuple[str, ...]], _Group] = {}
    for number, shape in enumerate(shapes):
        key = shape.role or role, tuple(shape.tags)
        group = groups.setdefault(key, _Group(*key, [], [], []))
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


def build_body(spec: schema.Body, tick_rate: int) -> Body:
    body: Body
    if spec.is_mover:
        body = Mover(spec, tick_rate)
    else:
        sin, cos = sincos_degrees(spec.angle)
        pose, angle = Pose(*spec.position, cos, sin), spec.angle * RADIANS
        name = spec.id or ""
        body = (
            DynamicBody(name, Kind.DYNAMIC, pose, angle)
            if spec.dynamic
            else Body(name, Kind.STATIC, pose, angle)
        )
    body.group, body.collides_with, body.waiting = spec.group or "default", spec.collides_with, spec.waiting
    for role, tags, numbers, pieces, thicknesses in _groups(each(spec.shape), spec.role):
        names = frozenset((body.id, role, *spec.tags, *tags))
        address = {"body": body.id, "shapes": numbers}
        body.colliders.append(
            Collider(body, role, names, pieces, min(thicknesses), address, spec.friction, spec.bounce)
        )
    mass = mass_of(piece for collider in body.main_colliders() for piece in collider.pieces)
    body.centre = mass.centre
    if isinstance(body, DynamicBody):
        body.mass = mass.area * spec.density
        body.inertia = inf if spec.fixed_angle else mass.inertia * spec.density
        body.velocity, body.spin = spec.velocity, spec.spin * RADIANS
        body.damping, body.spin_damping = spec.damping, spec.spin_damping
        body.gravity_scale = spec.gravity_scale
    if isinstance(body, MovingBody):
        body.index_pieces()
    return body


def build_hero(level: Level, position: Point, slop: float) -> CharacterBody:
    return CharacterBody(level.hero or Hero(), position, level.tick_rate, slop)


def build_stroke(name: str, line: Sequence[Point], pen: PenSettings) -> Body:
    area, (x, y), inertia = mass_of(capsules(line, pen.width))
    body = (DynamicBody if pen.dynamic else Body)(name, Kind.STROKE, Pose(x, y))
    pieces = capsules([(px - x, py - y) for px, py in line], pen.width)
    names = frozenset((name, "stroke", "solid"))
    body.colliders.append(
        Collider(body, "solid", names, pieces, pen.width, {"body": name}, pen.friction, pen.bounce)
    )
    if isinstance(body, DynamicBody):
        body.mass, body.inertia = area * pen.density, inertia * pen.density
        body.index_pieces()
    return body


def build_tiles(layers: Sequence[TileLayer]) -> Body:
    tiles = Body("tiles", Kind.TILES)
    for number, layer in enumerate(layers):
        text = "".join(row.ljust(layer.columns, "\0") for row in reversed(layer.rows))
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
        codes = codes.reshape(len(layer.rows), layer.columns)
        kinds: dict[str, tuple[Tile, list[str]]] = {}
        for character, tile in layer.tiles().items():
            if tile.shape or tile.tags or tile.role not in ("empty", "spawn"):
                kinds.setdefault(repr(tile), (tile, []))[1].append(character)
        for tile, characters in kinds.values():
            marked = np.isin(codes, [ord(character) for character in characters])
            tiles.colliders += _tile_colliders(tiles, layer, number, tile, "".join(characters), marked)
    return tiles


def _tile_colliders(
    tiles: Body, layer: TileLayer, number: int, tile: Tile, characters: str, marked: NDArray[np.bool_]
) -> Iterator[Collider]:
    (x, y), (width, height) = layer.origin, layer.cell
    whole = Shape.model_construct(box=layer.cell)
    (cell,) = whole.pieces()
    shapes = each(tile.shape) or [whole]
    groups = _groups(shapes, tile.role)
    x0, y0, x1, y1 = groups[0].pieces[0].box
    keeps_to_cell = len(shapes) == len(groups[0].pieces) == 1 and (
        max(-x0, x1) <= width / 2.0 and max(-y0, y1) <= height / 2.0
    )

    def block(cells: grids.Cells) -> Convex:
        return rectangle(
            (x + cells[0] * width, y + cells[1] * height, x + cells[2] * width, y + cells[3] * height)
        )

    def in_cell(pieces: list[Convex], row: int, column: int) -> list[Convex]:
        return [piece.placed(Pose(x + (column + 0.5) * width, y + (row + 0.5) * height)) for piece in pieces]

    for role, tags, numbers, pieces, thicknesses in groups:
        names = frozenset(("tiles", role, *tile.tags, *tags))
        address = {"body": "tiles", "layer": number, "characters": characters, "shapes": numbers}
        if role == "pickup":  # Each is collected by itself.
            groups_of_cells = [
                (in_cell(pieces, row, column), {**address, "cell": [column, len(layer.rows) - 1 - row]})
                for row, column in np.argwhere(marked).tolist()
            ]
        elif pieces == [cell]:
            # Every row of one-way tiles is a platform, and every column of ladder has one top.
            cover = {"one_way": grids.row_runs, "ladder": grids.column_runs}.get(role, grids.blocks)
            groups_of_cells = [([block(cells) for cells in cover(marked)], address)]
        else:
            groups_of_cells = [
                (
                    [p for row, column in np.argwhere(marked).tolist() for p in in_cell(pieces, row, column)],
                    address,
                )
            ]
        sheet = number if keeps_to_cell else None
        for placed, where in groups_of_cells:
            yield Collider(
                tiles, role, names, placed, min(thicknesses), where, layer.friction, layer.bounce, sheet
            )
