"""Looks up tiles and templates, and builds their shapes. Tiled's y points down."""

from bisect import bisect_right
from pathlib import Path
from typing import NamedTuple

from simcore.errors import ScenarioError
from simcore.formats.documents import in_file, resolve_path
from simcore.formats.importers import shapes
from simcore.formats.importers.roles import Metadata
from simcore.formats.importers.shapes import Data
from simcore.formats.importers.tiled.cells import ID_BITS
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


def object_metadata(item: Object, tile: Metadata | None = None) -> Metadata:
    """Returns an object's metadata. It has its tile's class and properties, unless it gives its own."""
    tile, kind = tile or Metadata(), item.class_ or item.type
    names = (item.name, *([kind] if kind else tile.names))
    return Metadata(tuple(filter(None, names)), {**tile.properties, **item.properties})


class TileShape(NamedTuple):
    """One of a tile's collision shapes."""

    shape: Data
    metadata: Metadata


class TileInstance(NamedTuple):
    """A tile as a cell or an object uses it."""

    tileset: Tileset
    tile: Tile
    flags: int

    @property
    def metadata(self) -> Metadata:
        properties = self.tileset.tileproperties.get(self.tile.id, {}) | self.tile.properties
        return Metadata(tuple(filter(None, [self.tile.class_ or self.tile.type])), properties)

    @property
    def outlines(self) -> list[Object]:
        return self.tile.objectgroup.objects if self.tile.objectgroup else []

    def size(self, cell: Point) -> Point:
        """Returns the size of its image, once flipped."""
        tile, tileset = self.tile, self.tileset
        width = tile.width or tile.imagewidth or tileset.tilewidth or cell[0]
        height = tile.height or tile.imageheight or tileset.tileheight or cell[1]
        return (height, width) if self.flags & _FLIP_DIAGONAL else (width, height)

    def shapes_in_box(self, cell: Point, size: Point, place: Affine) -> tuple[list[TileShape], list[Data]]:
        """Returns its collision shapes and its image's box, scaled to `size`, top left at `place`."""
        width, height = self.size(cell)
        across, down = size[0] / width, size[1] / height
        if self.tileset.fillmode == "preserve-aspect-fit":
            across = down = min(across, down)
        offset = self.tileset.tileoffset
        image = Affine().moved(offset.x - width / 2.0, offset.y - height / 2.0).scaled(across, down)
        image = image.moved(size[0] / 2.0, size[1] / 2.0).then(place)
        flip = Affine(0.0, 1.0, 1.0, 0.0) if self.flags & _FLIP_DIAGONAL else Affine()
        if self.flags & _FLIP_X:
            flip = flip.scaled(-1.0, 1.0).moved(width, 0.0)
        if self.flags & _FLIP_Y:
            flip = flip.scaled(1.0, -1.0).moved(0.0, height)
        whole = flip.then(image)
        own = [
            TileShape(shape, object_metadata(item))
            for item in self.outlines
            for shape in object_shapes(item, Affine().turned(item.rotation).moved(item.x, item.y).then(whole))
        ]
        return own, shapes.rectangle((0.0, 0.0, width, height), image)


class Tilesets:
    """The tilesets that a map or a template lists."""

    def __init__(self, listed: list[Tileset], file: Path, loaded: dict[Path, Tileset] | None = None) -> None:
        self._file, self._loaded = file, {} if loaded is None else loaded
        listed = sorted(listed, key=lambda tileset: tileset.firstgid)
        self._firsts = [tileset.firstgid for tileset in listed]
        self.tilesets = [self._load_external(tileset) for tileset in listed]
        self._tiles = [{tile.id: tile for tile in tileset.tiles} for tileset in self.tilesets]
        self._templates: dict[str, tuple[Object, Tilesets]] = {}

    def _load_external(self, tileset: Tileset) -> Tileset:
        if not tileset.source:
            return tileset
        file = resolve_path(self._file, tileset.source)
        if file not in self._loaded:
            with in_file("tileset"):
                data = read_part(file, "tileset")
                with in_file(file):
                    self._loaded[file] = Tileset.read(data)
        return self._loaded[file]

    def instance(self, gid: int) -> TileInstance:
        number = gid & ID_BITS
        at = bisect_right(self._firsts, number) - 1
        if at < 0:
            if self._firsts:
                raise ScenarioError(f"tile {number} is in no tileset")
            return TileInstance(Tileset(), Tile(id=number), gid)  # A map made by a script may list none.
        local = number - self._firsts[at]
        return TileInstance(self.tilesets[at], self._tiles[at].get(local) or Tile(id=local), gid)

    def resolved(self, item: Object) -> tuple[Object, TileInstance | None]:
        """Returns the object with its template applied, and its tile if it has one."""
        tilesets = self
        if item.template:
            base, own = self._template(item.template)
            tilesets = self if item.gid else own
            changes = {key: getattr(item, key) for key in item.model_fields_set}
            if not changes.keys().isdisjoint(_OUTLINE_KEYS):
                changes |= {key: getattr(item, key) for key in _OUTLINE_KEYS}
            item = base.model_copy(update={**changes, "properties": base.properties | item.properties})
        return item, tilesets.instance(item.gid) if item.gid & ID_BITS else None

    def _template(self, name: str) -> tuple[Object, "Tilesets"]:
        if name not in self._templates:
            file = resolve_path(self._file, name)
            with in_file("template"):
                data = read_part(file, "template")
                with in_file(file):
                    template = Template.read(data)
                    own = Tilesets([template.tileset] if template.tileset else [], file, self._loaded)
            self._templates[name] = template.object, own
        return self._templates[name]
