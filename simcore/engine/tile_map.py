"""Knows which tile is in each cell, and which pieces of the merged colliders stand for it."""

from collections.abc import Iterator
from functools import lru_cache
from math import floor
from typing import NamedTuple

from simcore.engine.bodies import Body, Collider
from simcore.engine.scene import Scene
from simcore.engine.snapshot import Saved
from simcore.engine.tiles import Cell, build_cell
from simcore.geometry.convex import Convex, rectangle
from simcore.geometry.maths import Box, Point
from simcore.model.tiles import TileLayer


class TileChange(NamedTuple):
    """What it takes to change one cell. Only the blocks that hold the cell are split."""

    cut: list[tuple[Collider, Convex]]
    added: Body  # The new tile, and what is left of those blocks.


class TileMap:
    def __init__(self, layers: list[TileLayer], scene: Scene) -> None:
        self.layers, self._scene = layers, scene
        self._boxes = [layer.box for layer in layers]
        self.edits: dict[tuple[int, Cell], str] = {}  # By layer and cell. Replaced, never altered.
        self._cache = lru_cache(4096)(
            lambda number, cell, tile: build_cell(layers[number], number, cell, tile)
        )

    def save(self) -> Saved:
        return (self.edits,)

    def restore(self, saved: Saved) -> None:
        (self.edits,) = saved

    def character_at(self, layer: int, cell: Cell) -> str:
        """Returns the character last written in a cell, even if its tile has been collected since."""
        return self.edits.get((layer, cell)) or self.layers[layer].rows[cell[1]][cell[0] : cell[0] + 1] or "."

    def empty_character(self, number: int) -> str:
        layer = self.layers[number]
        return next((c for c in (".", " ", *layer.legend) if layer.meaning(c).role == "empty"), ".")

    def centre_of(self, layer: int, cell: Cell) -> Point:
        (left, _, _, top), (width, height) = self._boxes[layer], self.layers[layer].cell
        return left + (cell[0] + 0.5) * width, top - (cell[1] + 0.5) * height

    def cell_at(self, layer: int, point: Point, normal: Point) -> Cell:
        """Returns the cell just behind a point on a tile's surface."""
        (left, _, _, top), (width, height) = self._boxes[layer], self.layers[layer].cell
        x, y = point[0] - normal[0] * width / 1024.0, point[1] - normal[1] * height / 1024.0
        return floor((x - left) / width), floor((top - y) / height)

    def change(self, layer: int, cell: Cell, character: str) -> TileChange | None:
        """Writes a character in a cell, and returns what the scene must do; None if that tile is there."""
        old, cut = self.character_at(layer, cell), []
        added = build_cell(self.layers[layer], layer, cell, character)
        wanted = len(added.colliders)
        for own, piece in self._pieces(layer, cell):
            for collider, block in self._scene.static_near(piece.box):
                if _same_tile(collider, own) and (block == piece or _holds(block, piece)):
                    cut.append((collider, block))
                    if rest := [] if block == piece else _around(block.box, piece.box):
                        added.colliders.append(collider.copy_for(added, rest))
                    break
        if old == character and (cut or not wanted):
            return None
        self.edits = {**self.edits, (layer, cell): character}
        return TileChange(cut, added)

    def cells_near(self, collider: Collider, box: Box) -> Iterator[tuple[Cell, Convex]]:
        """Yields the pieces, cell by cell, of this collider's kind of tile in and round a box."""
        number = collider.address["layer"]
        layer = self.layers[number]
        (x, y), (width, height), top = layer.origin, layer.cell, len(layer.rows) - 1
        if cell := collider.address.get("cell"):
            yield from ((tuple(cell), piece) for piece in collider.pieces)
            return
        columns = range(
            max(floor((box[0] - x) / width) - 1, 0), min(floor((box[2] - x) / width) + 2, layer.columns)
        )
        for row in range(
            min(floor((box[3] - y) / height) + 1, top), max(floor((box[1] - y) / height) - 2, -1), -1
        ):
            for column in columns:
                for own, piece in self._pieces(number, (column, top - row)):
                    if _same_tile(collider, own):
                        yield (column, top - row), piece

    def _pieces(self, layer: int, cell: Cell) -> list[tuple[Collider, Convex]]:
        alone = self._cache(layer, cell, self.character_at(layer, cell))
        return [(collider, piece) for collider in alone.colliders for piece in collider.pieces]


def _same_tile(one: Collider, other: Collider) -> bool:
    alike = (one.names, one.friction, one.bounce) == (other.names, other.friction, other.bounce)
    return alike and one.address.get("layer") == other.address["layer"]


def _holds(block: Convex, piece: Convex) -> bool:
    (x0, y0, x1, y1), (left, bottom, right, top) = block.box, piece.box
    return block.is_box and piece.is_box and x0 <= left and y0 <= bottom and right <= x1 and top <= y1


def _around(block: Box, hole: Box) -> list[Convex]:
    """Returns a block less a hole in it, as up to four rectangles."""
    (x0, y0, x1, y1), (left, bottom, right, top) = block, hole
    boxes = (x0, y0, x1, bottom), (x0, bottom, left, top), (right, bottom, x1, top), (x0, top, x1, y1)
    return [rectangle(box) for box in boxes if box[0] < box[2] and box[1] < box[3]]
