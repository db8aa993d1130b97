"""Builds the colliders of tile layers, and of single cells."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from simcore.engine.bodies import Body, Collider, Kind
from simcore.engine.shape_groups import shape_groups
from simcore.geometry import grids
from simcore.geometry.convex import Convex, Pose, rectangle
from simcore.model.base import each
from simcore.model.shapes import Shape
from simcore.model.tiles import Tile, TileLayer

Cell = tuple[int, int]  # Column and row, from the top left.


def build_tiles(layers: Sequence[TileLayer]) -> Body:
    """Builds one body for all the layers, with a collider for each kind of tile, and one for each pickup."""
    tiles = Body("tiles", Kind.TILES)
    for number, layer in enumerate(layers):
        codes = grids.character_codes(layer.rows[::-1], layer.columns)
        kinds: dict[str, tuple[Tile, list[str]]] = {}
        for character, tile in layer.tiles().items():
            if _has_colliders(tile):
                kinds.setdefault(repr(tile), (tile, []))[1].append(character)
        for tile, characters in kinds.values():
            marked = np.isin(codes, [ord(character) for character in characters])
            tiles.colliders += _colliders(tiles, layer, number, tile, "".join(characters), marked, (0, 0))
    return tiles


def build_cell(layer: TileLayer, number: int, cell: Cell, character: str) -> Body:
    """Builds a body for one tile, with the very pieces that `build_tiles` gives a cell that stands alone."""
    body, tile = Body("tiles", Kind.TILES), layer.meaning(character)
    if _has_colliders(tile):
        corner = cell[0], len(layer.rows) - 1 - cell[1]
        body.colliders += _colliders(body, layer, number, tile, character, np.ones((1, 1), np.bool_), corner)
    return body


def _has_colliders(tile: Tile) -> bool:
    return not tile.prefab and bool(tile.shape or tile.tags or tile.role not in ("empty", "spawn"))


def _colliders(
    body: Body,
    layer: TileLayer,
    number: int,
    tile: Tile,
    characters: str,
    marked: NDArray[np.bool_],
    corner: tuple[int, int],
) -> Iterator[Collider]:
    """Yields the colliders of the marked cells. Rows count upward here, from the `corner` of `marked`."""
    (x, y), (width, height), (left, bottom) = layer.origin, layer.cell, corner
    whole = Shape.model_construct(box=layer.cell)
    shapes = each(tile.shape) or [whole]
    groups = shape_groups(shapes, tile.role, layer.friction, layer.bounce)
    x0, y0, x1, y1 = groups[0].pieces[0].box
    keeps_to_cell = len(shapes) == len(groups[0].pieces) == 1 and (
        max(-x0, x1) <= width / 2.0 and max(-y0, y1) <= height / 2.0
    )
    sheet = number if keeps_to_cell else None

    def block(c0: int, r0: int, c1: int, r1: int) -> Convex:
        across, up = (left + c0, left + c1), (bottom + r0, bottom + r1)
        return rectangle(
            (x + across[0] * width, y + up[0] * height, x + across[1] * width, y + up[1] * height)
        )

    def in_each_cell(pieces: list[Convex]) -> Iterator[tuple[list[int], list[Convex]]]:
        for row, column in (np.argwhere(marked) + np.array((bottom, left))).tolist():
            centre = Pose(x + (column + 0.5) * width, y + (row + 0.5) * height)
            yield [column, len(layer.rows) - 1 - row], [piece.placed(centre) for piece in pieces]

    for role, tags, material, numbers, pieces, thicknesses in groups:
        names = frozenset(("tiles", role, *tile.tags, *tags))
        address = {"body": "tiles", "layer": number, "characters": characters, "shapes": numbers}
        if role == "pickup":  # Each is collected by itself.
            found = [(placed, {**address, "cell": cell}) for cell, placed in in_each_cell(pieces)]
        elif pieces == whole.pieces():
            # Every row of one-way tiles is a platform, and every column of ladder has one top.
            cover = {"one_way": grids.row_runs, "ladder": grids.column_runs}.get(role, grids.blocks)
            found = [([block(*cells) for cells in cover(marked)], address)]
        else:
            found = [([piece for _, placed in in_each_cell(pieces) for piece in placed], address)]
        for placed, where in found:
            yield Collider(body, role, names, placed, min(thicknesses), where, *material, sheet)
