"""Lists the sprites of an LDtk level, back to front."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from simcore.formats.importers.records import CellSize, Integer, Number, Record
from simcore.formats.importers.sprites import Sprite, SpriteImage
from simcore.geometry.affine import Affine

_FLIP_X, _FLIP_Y = 1, 2


class _Tile(Record):
    px: tuple[Number, Number]
    src: tuple[Integer, Integer] = (0, 0)
    f: int = 0
    a: Number = 1.0


class _Region(Record):
    tileset_uid: int
    x: Integer
    y: Integer
    w: Integer
    h: Integer


class _Entity(Record):
    px: tuple[Number, Number]
    pivot: tuple[Number, Number] = (0.0, 0.0)
    width: Number = 0.0
    height: Number = 0.0
    tile: _Region | None = None


class _Layer(Record):
    grid_size: CellSize
    visible: bool = True
    opacity: Number = 1.0
    px_total_offset_x: Number = 0.0
    px_total_offset_y: Number = 0.0
    tileset_def_uid: int = -1
    grid_tiles: list[_Tile] = []
    auto_layer_tiles: list[_Tile] = []
    entity_instances: list[_Entity] = []


def ldtk_sprites(
    layers: list[Any], tilesets: Mapping[int, tuple[Path, int]], height: float
) -> Iterator[Sprite]:
    """Yields the sprites of the visible layers. `tilesets` gives each one's image and tile size, by uid."""
    for layer in map(_Layer.read, reversed(layers)):
        if not layer.visible:
            continue
        place = Affine(d=-1.0, x=layer.px_total_offset_x, y=height - layer.px_total_offset_y)
        if layer.tileset_def_uid in tilesets:
            file, size = tilesets[layer.tileset_def_uid]
            for tile in (*layer.auto_layer_tiles, *layer.grid_tiles):
                flip = (
                    Affine()
                    .moved(-0.5, -0.5)
                    .scaled(-1.0 if tile.f & _FLIP_X else 1.0, -1.0 if tile.f & _FLIP_Y else 1.0)
                )
                transform = flip.moved(0.5, 0.5).scaled(size, size).moved(*tile.px).then(place)
                yield Sprite(SpriteImage(file, (*tile.src, size, size)), transform, layer.opacity * tile.a)
        for entity in layer.entity_instances:
            if (region := entity.tile) and region.tileset_uid in tilesets:
                image = SpriteImage(tilesets[region.tileset_uid][0], (region.x, region.y, region.w, region.h))
                box = Affine().moved(-entity.pivot[0], -entity.pivot[1]).scaled(entity.width, entity.height)
                yield Sprite(image, box.moved(*entity.px).then(place), layer.opacity)
