"""Lists the sprites of a Tiled map, back to front."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from simcore.formats.documents import resolve_path
from simcore.formats.importers.sprites import Sprite, SpriteImage
from simcore.formats.importers.tiled.cells import read_cells
from simcore.formats.importers.tiled.schema import Layer, Object
from simcore.formats.importers.tiled.tilesets import TileInstance, Tilesets
from simcore.geometry.affine import Affine
from simcore.geometry.maths import Point


def tiled_sprites(
    layers: list[Layer], tilesets: Tilesets, file: Path, cell: Point, to_level: Affine, opacity: float = 1.0
) -> Iterator[Sprite]:
    """Yields the sprites of the visible layers. `to_level` is from the coordinates of what holds them."""
    for layer in layers:
        place, alpha = Affine().moved(layer.offsetx, layer.offsety).then(to_level), opacity * layer.opacity
        if not layer.visible:
            continue
        if layer.type == "group":
            yield from tiled_sprites(layer.layers, tilesets, file, cell, place, alpha)
        elif layer.type == "tilelayer":
            yield from _cell_sprites(layer, tilesets, cell, place, alpha)
        elif layer.image and layer.imagewidth:
            image = SpriteImage(resolve_path(file, layer.image), None, layer.transparentcolor)
            yield Sprite(image, Affine(a=layer.imagewidth, d=layer.imageheight).then(place), alpha)
        objects = [tilesets.resolve(item) for item in layer.objects]
        for item, instance, _ in sorted(
            objects, key=lambda one: one.item.y if layer.draworder == "topdown" else 0
        ):
            if instance and item.visible and (own := _image_of(instance)):
                yield Sprite(own, _object_transform(item, instance, cell).then(place), alpha)


def _cell_sprites(
    layer: Layer, tilesets: Tilesets, cell: Point, place: Affine, opacity: float
) -> Iterator[Sprite]:
    codes, left, top = read_cells(layer)
    known: dict[int, tuple[SpriteImage | None, Affine]] = {}
    for row, column in np.argwhere(codes).tolist():
        gid = int(codes[row, column])
        if gid not in known:
            instance = tilesets.instance(gid)
            size = cell if instance.tileset.tilerendersize == "grid" else instance.size(cell)
            known[gid] = _image_of(instance), _in_box(instance, cell, size).moved(0.0, cell[1] - size[1])
        image, transform = known[gid]
        if image:
            yield Sprite(
                image, transform.moved((left + column) * cell[0], (top + row) * cell[1]).then(place), opacity
            )


def _object_transform(item: Object, instance: TileInstance, cell: Point) -> Affine:
    size = item.width or instance.size(cell)[0], item.height or instance.size(cell)[1]
    across, down = instance.alignment
    return (
        _in_box(instance, cell, size)
        .moved(-across * size[0], -down * size[1])
        .turned(item.rotation)
        .moved(item.x, item.y)
    )


def _in_box(instance: TileInstance, cell: Point, size: Point) -> Affine:
    """Returns the transform from the unit square to the tile, flipped and scaled into a box at (0, 0)."""
    width, height = instance._replace(flags=0).size(cell)
    return Affine(a=width, d=height).then(instance.flip(cell)).then(instance.fit(cell, size))


def _image_of(instance: TileInstance) -> SpriteImage | None:
    tile, tileset = instance.tile, instance.tileset
    if tile.image:
        region = (round(tile.x), round(tile.y), round(tile.width), round(tile.height)) if tile.width else None
        return SpriteImage(resolve_path(instance.file, tile.image), region)
    width, height = round(tileset.tilewidth), round(tileset.tileheight)
    across, down = width + tileset.spacing, height + tileset.spacing
    if not tileset.image or min(width, across) <= 0:
        return None
    columns = tileset.columns or round(tileset.imagewidth - 2 * tileset.margin + tileset.spacing) // across
    row, column = divmod(tile.id, max(columns, 1))
    region = tileset.margin + column * across, tileset.margin + row * down, width, height
    return SpriteImage(resolve_path(instance.file, tileset.image), region, tileset.transparentcolor)
