"""Looks up tiles and templates, and builds their shapes. Tiled's y points down."""

import os
from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from simcore.errors import ScenarioError
from simcore.formats.documents import in_file, resolve_path
from simcore.formats.importers import shapes
from simcore.formats.importers.roles import Metadata
from simcore.formats.importers.shapes import Data
from simcore.formats.importers.tiled.cells import ID_BITS
from simcore.formats.importers.tiled.classes import Classes
from simcore.formats.importers.tiled.schema import Object, Template, Tile, Tileset
from simcore.formats.importers.tiled.tmx import read_part
from simcore.geometry.affine import Affine
from simcore.geometry.maths import Point

_FLIP_X, _FLIP_Y, _FLIP_DIAGONAL = 1 << 31, 1 << 30, 1 << 29
_OUTLINE_KEYS = ("ellipse", "capsule", "point", "polygon", "polyline")


def object_shapes(item: Object, place: Affine) -> list[Data]:
    """Returns an object's own shapes; `place` takes it from the object's origin."""
    if item.polygon is not None:
        return shapes.polygon([(point.x, point.y) for point in item.polygon], place)
    if item.polyline is not None:
        return shapes.line([(point.x, point.y) for point in item.polyline], place)
    if item.point or item.text is not None:
        return []
    draw = shapes.ellipse if item.ellipse else shapes.capsule if item.capsule else shapes.rectangle
    return draw((0.0, 0.0, item.width, item.height), place)


class TileShape(NamedTuple):
    """One of a tile's collision shapes."""

    shape: Data
    metadata: Metadata


class TileInstance(NamedTuple):
    """A tile as a cell or an object uses it."""

    tileset: Tileset
    tile: Tile
    flags: int
    metadata: Metadata
    collision_objects: list[tuple[Object, Metadata]]
    file: Path = Path()  # Its tileset's, which names images relative to itself.

    @property
    def alignment(self) -> Point:
        """Where an object's origin is in its box, as shares of the way across and down."""
        align = self.tileset.objectalignment.replace("unspecified", "") or "bottomleft"
        across = 0.0 if "left" in align else 1.0 if "right" in align else 0.5
        return across, 0.0 if "top" in align else 1.0 if "bottom" in align else 0.5

    def size(self, cell: Point) -> Point:
        """Returns the size of its image, once flipped."""
        tile, tileset = self.tile, self.tileset
        width = tile.width or tile.imagewidth or tileset.tilewidth or cell[0]
        height = tile.height or tile.imageheight or tileset.tileheight or cell[1]
        return (height, width) if self.flags & _FLIP_DIAGONAL else (width, height)

    def flip(self, cell: Point) -> Affine:
        """Returns the transform from its image's pixels to those of the flipped image."""
        width, height = self.size(cell)
        flip = Affine(0.0, 1.0, 1.0, 0.0) if self.flags & _FLIP_DIAGONAL else Affine()
        if self.flags & _FLIP_X:
            flip = flip.scaled(-1.0, 1.0).moved(width, 0.0)
        if self.flags & _FLIP_Y:
            flip = flip.scaled(1.0, -1.0).moved(0.0, height)
        return flip

    def fit(self, cell: Point, size: Point) -> Affine:
        """Returns the transform from the flipped image to a box of that size, with its top left at (0, 0)."""
        width, height = self.size(cell)
        across, down = size[0] / width, size[1] / height
        if self.tileset.fillmode == "preserve-aspect-fit":
            across = down = min(across, down)
        offset = self.tileset.tileoffset
        image = Affine().moved(offset.x - width / 2.0, offset.y - height / 2.0).scaled(across, down)
        return image.moved(size[0] / 2.0, size[1] / 2.0)

    def shapes_in_box(self, cell: Point, size: Point, place: Affine) -> tuple[list[TileShape], list[Data]]:
        """Returns its collision shapes and its image's box, scaled to `size`, top left at `place`."""
        width, height = self.size(cell)
        image = self.fit(cell, size).then(place)
        whole = self.flip(cell).then(image)
        own = [
            TileShape(shape, metadata)
            for item, metadata in self.collision_objects
            for shape in object_shapes(item, Affine().turned(item.rotation).moved(item.x, item.y).then(whole))
        ]
        return own, shapes.rectangle((0.0, 0.0, width, height), image)


class ResolvedObject(NamedTuple):
    """An object with its template applied."""

    item: Object
    instance: TileInstance | None
    metadata: Metadata


class Tilesets:
    """The tilesets that a map or a template lists."""

    def __init__(
        self, listed: list[Tileset], file: Path, classes: Classes, loaded: dict[Path, Tileset] | None = None
    ) -> None:
        self._file, self._classes, self._loaded = file, classes, {} if loaded is None else loaded
        listed = sorted(listed, key=lambda tileset: tileset.firstgid)
        self._firsts = [tileset.firstgid for tileset in listed]
        self._files = [resolve_path(file, tileset.source) if tileset.source else file for tileset in listed]
        self._tilesets = list(map(self._load_external, listed, self._files))
        self._tiles = [{tile.id: tile for tile in tileset.tiles} for tileset in self._tilesets]
        self._templates: dict[Path, tuple[Object, Tilesets]] = {}

    def _load_external(self, tileset: Tileset, file: Path) -> Tileset:
        """Reads a tileset's own file. One whose file is missing keeps its `source`, and has no tiles."""
        if not tileset.source or not os.path.lexists(file):
            return tileset
        if file not in self._loaded:
            with in_file("tileset"):
                data = read_part(file, "tileset")
                with in_file(file):
                    self._loaded[file] = Tileset.read(data).model_copy(update={"source": ""})
        return self._loaded[file]

    @property
    def missing(self) -> list[str]:
        return [tileset.source for tileset in self._tilesets if tileset.source]

    def names(self) -> Iterator[str]:
        """Yields the classes and properties of all tiles, so that one `roles` table serves every map."""
        for tileset in self._tilesets:
            for tile in tileset.tiles:
                metadata = self._tile_metadata(tileset, tile)
                yield from (*metadata.names, *metadata.properties)

    def _tile_metadata(self, tileset: Tileset, tile: Tile) -> Metadata:
        kind, own = tile.class_ or tile.type, tileset.tileproperties.get(tile.id, {}) | tile.properties
        return Metadata((kind,) if kind else (), self._classes.properties(kind, "tile", own))

    def instance(self, gid: int) -> TileInstance:
        number = gid & ID_BITS
        at = bisect_right(self._firsts, number) - 1
        if at < 0:
            if self._firsts:
                raise ScenarioError(f"tile {number} is in no tileset")
            return TileInstance(Tileset(), Tile(id=number), gid, Metadata(), [])  # Scripts may list none.
        local, tileset = number - self._firsts[at], self._tilesets[at]
        tile = self._tiles[at].get(local) or Tile(id=local)
        drawn = tile.objectgroup.objects if tile.objectgroup else []
        objects = [self._apply_template(item, self._files[at])[0] for item in drawn]
        shaped = [(item, self._object_metadata(item, None)) for item in objects]
        return TileInstance(tileset, tile, gid, self._tile_metadata(tileset, tile), shaped, self._files[at])

    def resolve(self, item: Object) -> ResolvedObject:
        item, tilesets = self._apply_template(item, self._file)
        instance = tilesets.instance(item.gid) if item.gid & ID_BITS else None
        return ResolvedObject(item, instance, self._object_metadata(item, instance))

    def _object_metadata(self, item: Object, instance: TileInstance | None) -> Metadata:
        """Returns an object's metadata. It has its tile's class and properties, unless it gives its own."""
        kind, own = item.class_ or item.type, item.properties
        if instance:
            tile, tileset = instance.tile, instance.tileset
            kind = kind or tile.class_ or tile.type
            own = tileset.tileproperties.get(tile.id, {}) | tile.properties | own
        return Metadata(tuple(filter(None, (item.name, kind))), self._classes.properties(kind, "object", own))

    def _apply_template(self, item: Object, file: Path) -> tuple[Object, "Tilesets"]:
        """Returns the object that `file` holds with its template applied, and the tilesets of its tile."""
        if not item.template:
            return item, self
        base, tilesets = self._template(resolve_path(file, item.template))
        changes = {key: getattr(item, key) for key in item.model_fields_set}
        if not changes.keys().isdisjoint(_OUTLINE_KEYS):
            changes |= {key: getattr(item, key) for key in _OUTLINE_KEYS}
        merged = base.model_copy(update={**changes, "properties": base.properties | item.properties})
        return merged, self if item.gid else tilesets

    def _template(self, file: Path) -> tuple[Object, "Tilesets"]:
        if file not in self._templates:
            with in_file("template"):
                data = read_part(file, "template")
                with in_file(file):
                    template = Template.read(data)
                    listed = [template.tileset] if template.tileset else []
                    self._templates[file] = (
                        template.object,
                        Tilesets(listed, file, self._classes, self._loaded),
                    )
        return self._templates[file]
