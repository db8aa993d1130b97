"""Converts a Tiled map's layers to tiles and bodies."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.errors import ScenarioError
from simcore.formats.documents import in_file
from simcore.formats.importers.builder import (
    CellLayer,
    CellType,
    LevelBuilder,
    MapNode,
    ObjectName,
    SourceObject,
    count_codes,
)
from simcore.formats.importers.properties import apply_properties, material, numbers
from simcore.formats.importers.roles import Guess, LayerContext, Metadata, RoleDecision
from simcore.formats.importers.shapes import Data, rounded, scaled
from simcore.formats.importers.tiled.cells import ID_BITS, check_size, read_cells
from simcore.formats.importers.tiled.classes import Classes
from simcore.formats.importers.tiled.schema import Layer, Map, Object
from simcore.formats.importers.tiled.sprites import tiled_sprites
from simcore.formats.importers.tiled.tilesets import (
    ResolvedObject,
    TileInstance,
    Tilesets,
    TileShape,
    object_shapes,
)
from simcore.formats.importers.vocabulary import words_of
from simcore.geometry.affine import Affine
from simcore.geometry.maths import Point
from simcore.model.base import BLOCKING, ROLES

_Y_UP = Affine(d=-1.0)
_BACKDROPS = {"ground", "floor", "terrain"}  # In a top-down map these are what one walks on.
_MAX_ROUTE_WIDTH = 0.5  # In cells.
_MIN_BACKDROP = 8  # Cells each way.


class _PlacedLayer(NamedTuple):
    """A layer, with what the groups round it add."""

    layer: Layer
    metadata: Metadata
    corner: Point  # Where its own (0, 0) is in the map, with y up.
    frame: Affine  # From the map to the level.
    visible: bool = True
    parallax: bool = False

    @property
    def where(self) -> str:
        return f"layer {self.layer.name!r}"

    def scaled(self, shapes: list[Data]) -> list[Data]:
        scale = self.frame.a, self.frame.d
        return shapes if scale == (1.0, 1.0) else [scaled(shape, *scale) for shape in shapes]


def read_tiled(data: Any, file: Path, builder: LevelBuilder, node: MapNode | None) -> None:
    tiled_map = Map.read(data)
    if tiled_map.orientation != "orthogonal":
        raise ScenarioError(f"the map is {tiled_map.orientation}; only orthogonal maps can be imported")
    cell = tiled_map.tilewidth, tiled_map.tileheight
    width, height = tiled_map.width * cell[0], tiled_map.height * cell[1]
    frame = _frame(node, width, height) if node else Affine()
    builder.cell, builder.size = Affine(a=frame.a, d=frame.d).each([cell, (width, height)])
    classes = Classes(file)
    tilesets = Tilesets(tiled_map.tilesets, file, classes)
    builder.roles.offer(tilesets.names())
    for source in tilesets.missing:
        builder.report.leave_out("", f"tileset {source!r}", "its file was not found")
    to_level = _Y_UP.moved(0.0, height).then(frame)
    builder.art.append(partial(tiled_sprites, tiled_map.layers, tilesets, file, cell, to_level))
    root = _PlacedLayer(Layer(), Metadata(), (0.0, height), frame)
    layers = list(_flattened(tiled_map.layers, root, classes))
    check_size([placed.layer for placed in layers if placed.layer.type == "tilelayer"])
    objects = [[tilesets.resolve(item) for item in placed.layer.objects] for placed in layers]
    builder.names.update(item.name for found in objects for item, _, _ in found)
    for placed, found in zip(layers, objects, strict=True):
        builder.roles.offer(placed.metadata.names)
        if placed.layer.type not in ("tilelayer", "objectgroup"):
            builder.report.leave_out(placed.where, "", "an image")
            continue
        builder.layers.append(placed.layer.name)
        if placed.layer.type == "tilelayer":
            _add_tiles(placed, tiled_map, tilesets, builder)
        else:
            _add_objects(placed, found, cell, builder)


def _frame(node: MapNode, width: float, height: float) -> Affine:
    """Returns the transform from a map to the scene whose node shows it."""
    a, b, c, d, x, y = map(rounded, node.world)
    if b or c or min(a, d) <= 0.0:
        raise ScenarioError(f"node {node.name!r} turns or mirrors this map, so its tiles cannot be placed")
    return Affine().moved(-node.anchor[0] * width, -node.anchor[1] * height).scaled(a, d).moved(x, y)


def _flattened(layers: list[Layer], group: _PlacedLayer, classes: Classes) -> Iterator[_PlacedLayer]:
    for layer in layers:
        names = (*filter(None, (layer.name, layer.class_)), *group.metadata.names)
        properties = classes.properties(layer.class_, "layer", layer.properties)
        placed = _PlacedLayer(
            layer,
            Metadata(names, {**group.metadata.properties, **properties}),
            (group.corner[0] + layer.offsetx, group.corner[1] - layer.offsety),
            group.frame,
            group.visible and layer.visible,
            group.parallax or (layer.parallaxx, layer.parallaxy) != (1.0, 1.0),
        )
        yield from _flattened(layer.layers, placed, classes) if layer.type == "group" else [placed]


def _layer_context(placed: _PlacedLayer, items: list[Metadata]) -> LayerContext:
    context = LayerContext.of(placed.metadata, items)
    if placed.parallax and not context.guess:
        context.guess = Guess("decor", "its parallax")
    return context


def _add_tiles(placed: _PlacedLayer, tiled_map: Map, tilesets: Tilesets, builder: LevelBuilder) -> None:
    name, cell = placed.layer.name, (tiled_map.tilewidth, tiled_map.tileheight)
    with in_file(placed.where):
        codes, column, row = read_cells(placed.layer)
        instances = {gid: tilesets.instance(gid) for gid in count_codes(codes) if gid}
    context = _layer_context(placed, [instance.metadata for instance in instances.values()])
    vague = not context.guess or context.guess.meaning == "solid"
    backdrop = vague and placed.visible and _is_backdrop(name, codes, tiled_map)
    if vague and not placed.visible:
        context.guess = Guess("decor", "being hidden")
    elif backdrop:
        context.guess = None
    cell_types = {}
    for gid, instance in instances.items():
        size = cell if instance.tileset.tilerendersize == "grid" else instance.size(cell)
        # An image stands on its cell's bottom left corner, whatever its size.
        own, _ = instance.shapes_in_box(cell, size, _Y_UP.moved(-cell[0] / 2.0, size[1] - cell[1] / 2.0))
        key = f"{name}={gid & ID_BITS}"
        decision = builder.roles.named([key]) or builder.roles.decide(
            instance.metadata, context, shaped=bool(own)
        )
        if backdrop and decision.role == "empty" and not decision.given:
            decision = RoleDecision("empty", "it fills the map, as a top-down floor does", meaning="decor")
        if instance.tileset.source and not decision.given and decision.meaning != "decor":
            builder.missing_tilesets[name] = instance.tileset.source
        if not own and size != cell and decision.role != "empty":
            builder.report.guess(placed.where, "", "tiles of another size fill just their cell", 0)
        shapes = placed.scaled(_with_roles(own, decision, placed.where, builder))
        cell_types[gid] = CellType("tile", name, decision, shapes or None, instance.metadata.names, key)
    origin = placed.corner[0] + column * cell[0], placed.corner[1] - (row + len(codes)) * cell[1]
    surface = {key: value for key, value in material(placed.metadata.properties).items() if key != "density"}
    builder.add_cells(CellLayer(name, codes, cell_types, placed.frame(origin), builder.cell, surface))
    if any(material(instance.metadata.properties) for instance in instances.values()):
        builder.report.leave_out(placed.where, "", "the materials of single tiles; set them on the layer")


def _is_backdrop(name: str, codes: NDArray[np.uint32], tiled_map: Map) -> bool:
    """Tells whether a layer named as ground fills the whole map, as a top-down floor does."""
    if _BACKDROPS.isdisjoint(words_of(name)) or min(tiled_map.width, tiled_map.height) < _MIN_BACKDROP:
        return False
    width, height = (int(codes.any(axis=axis).sum()) for axis in (0, 1))
    return (
        width >= tiled_map.width
        and height >= tiled_map.height
        and int(np.count_nonzero(codes)) == width * height
    )


def _with_roles(
    outlines: list[TileShape], decision: RoleDecision, where: str, builder: LevelBuilder
) -> list[Data]:
    """Returns a tile's shapes. One may have a role of its own, such as the spikes on a solid tile."""
    shapes = []
    for shape, metadata in outlines:
        own, guess = builder.roles.given(metadata, Metadata()), metadata.guess()
        if not own and guess and guess.meaning in ROLES and not decision.given:
            own = RoleDecision(guess.meaning, guess.reason)
        if own and decision.role in BLOCKING and own.role in ROLES and own.role not in ("solid", "spawn"):
            builder.report.decision(where, "a tile's shape", own, 0)
            shape = shape | {"role": own.role}
        shapes.append(shape)
    return shapes


def _add_objects(
    placed: _PlacedLayer, objects: list[ResolvedObject], cell: Point, builder: LevelBuilder
) -> None:
    name, context = placed.layer.name, _layer_context(placed, [metadata for _, _, metadata in objects])
    for number, (item, instance, metadata) in enumerate(objects, 1):
        label = ObjectName(item.name, name, item.id or number, metadata.names)
        decision = builder.roles.named([label.numbered]) or builder.roles.decide(
            metadata, context, placed=True
        )
        decision = _apply_conventions(decision, item, metadata, context, cell)
        if instance and instance.tileset.source and not decision.given and decision.meaning != "decor":
            builder.missing_tilesets[name] = instance.tileset.source
        origin = placed.corner[0] + item.x, placed.corner[1] - item.y
        own, whole, centre, angle = _outline(item, instance, cell)
        shapes = placed.scaled(_with_roles(own, decision, placed.where, builder) or whole)
        what = f"object {metadata.names[0]!r}" if metadata.names else "object"
        position = placed.frame((origin[0] + centre[0], origin[1] + centre[1]))
        source = SourceObject(
            label, what, decision, shapes, position, angle, metadata.properties, bool(instance)
        )
        if body := builder.add_object(source):
            properties = {**placed.metadata.properties, **metadata.properties}
            apply_properties(body, properties, builder.report, placed.where)


def _apply_conventions(
    decision: RoleDecision, item: Object, metadata: Metadata, context: LayerContext, cell: Point
) -> RoleDecision:
    """Leaves out text and movers' routes, and applies melonJS's conventions for platforms and triggers."""
    if item.text is not None:
        return RoleDecision("empty", "text", meaning="decor")
    if decision.given:
        return decision
    in_collision = context.guess is not None and context.guess.meaning == "collision"
    if decision.role == "solid" and (item.class_ or item.type).lower() == "platform" and in_collision:
        return RoleDecision("one_way", "class 'platform' in a collision layer")
    if decision.role == "solid" and not item.gid and not in_collision:
        is_line = (
            item.polyline is not None or 0.0 < min(item.width, item.height) < min(cell) * _MAX_ROUTE_WIDTH
        )
        if is_line and "speed" in numbers(metadata.properties):
            return RoleDecision("empty", "a mover's route, by being a line with a `speed`", meaning="route")
    if decision.role == "zone" and "to" in item.properties:
        return RoleDecision("goal", "being a trigger with the property 'to'")
    return decision


def _outline(
    item: Object, instance: TileInstance | None, cell: Point
) -> tuple[list[TileShape], list[Data], Point, float]:
    """Returns the tile's shapes, the object's own, their offset from the object, and their angle."""
    if not instance and (item.polygon is not None or item.polyline is not None):
        return [], object_shapes(item, Affine().turned(item.rotation).then(_Y_UP)), (0.0, 0.0), 0.0
    width, height = item.width, item.height
    across = down = 0.0  # Where the object's origin is in its box.
    if instance:
        width, height = width or instance.size(cell)[0], height or instance.size(cell)[1]
        across, down = instance.alignment
    place = _Y_UP.moved(-width / 2.0, height / 2.0)
    own, whole = (
        instance.shapes_in_box(cell, (width, height), place) if instance else ([], object_shapes(item, place))
    )
    centre = Affine().turned(item.rotation).then(_Y_UP)(((0.5 - across) * width, (0.5 - down) * height))
    return own, whole, centre, rounded(-item.rotation)
