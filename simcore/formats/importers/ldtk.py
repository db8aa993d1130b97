"""Imports LDtk projects: IntGrid and tile layers, and entities."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from simcore import limits
from simcore.errors import ScenarioError, suggest
from simcore.formats.documents import in_file, read_json, resolve_path
from simcore.formats.importers.builder import CellLayer, CellType, LevelBuilder, ObjectName, SourceObject
from simcore.formats.importers.ldtk_sprites import ldtk_sprites
from simcore.formats.importers.properties import apply_properties
from simcore.formats.importers.records import CellSize, Integer, Length, Number, Record
from simcore.formats.importers.roles import Guess, LayerContext, Metadata
from simcore.formats.importers.shapes import ellipse, rectangle
from simcore.geometry.affine import Affine
from simcore.geometry.maths import Point

_Code = Annotated[int, Field(ge=0, lt=1 << 31)]


class _Value(Record):
    value: int
    identifier: str = ""
    group_uid: int = 0


class _Definition(Record):
    """The definition of a layer, a group of its values, or an entity."""

    uid: int = -1
    identifier: str = ""
    int_grid_values: list[_Value] = []
    int_grid_values_groups: list["_Definition"] = []
    render_mode: str = ""


class _EnumTag(Record):
    enum_value_id: str
    tile_ids: list[int] = []


class _Tileset(Record):
    uid: int = -1
    enum_tags: list[_EnumTag] = []
    rel_path: str = ""
    tile_grid_size: Integer = 16


class _Definitions(Record):
    layers: list[_Definition] = []
    entities: list[_Definition] = []
    tilesets: list[_Tileset] = []


class _Field(Record):
    identifier: str
    value: Any = None


class _Entity(Record):
    identifier: str
    px: tuple[Number, Number]
    pivot: tuple[Number, Number] = (0.0, 0.0)
    width: Number = 0.0
    height: Number = 0.0
    tags: list[str] = []
    field_instances: list[_Field] = []

    @property
    def metadata(self) -> Metadata:
        return Metadata((self.identifier, *self.tags), {f.identifier: f.value for f in self.field_instances})


class _Tile(Record):
    px: tuple[Integer, Integer]
    t: _Code = 0


class _Layer(Record):
    identifier: str
    type: str
    c_wid: Length = 0
    c_hei: Length = 0
    grid_size: CellSize
    px_total_offset_x: Number = 0.0
    px_total_offset_y: Number = 0.0
    layer_def_uid: int | None = None
    tileset_def_uid: int = -1
    int_grid_csv: list[_Code] | None = None
    grid_tiles: list[_Tile] = []
    auto_layer_tiles: list[Any] = []  # Many, and seldom needed.
    entity_instances: list[_Entity] = []


class _Level(Record):
    identifier: str
    iid: str = ""
    px_wid: Number
    px_hei: Number
    external_rel_path: str = ""
    layer_instances: list[Any] | None = None  # Checked only for the level that is chosen.


class _World(Record):
    identifier: str = ""
    levels: list[_Level] = []


class _Project(_World):
    defs: _Definitions = Field(default_factory=_Definitions)
    worlds: list[_World] = []


def read_ldtk(data: Any, file: Path, builder: LevelBuilder, name: str | None) -> None:
    owner = file
    if isinstance(data, dict) and "layerinstances" in map(str.lower, data):  # A separate level file.
        home = file.absolute().parent
        owner = home.parent / f"{home.name}.ldtk"
        defs = _Project.read(read_json(owner)).defs if owner.is_file() else _Definitions()
        project = _Project.model_construct(defs=defs, levels=[_Level.read(data)])
    else:
        project = _Project.read(data)
    level = _choose_level(project, name, builder)
    if level.layer_instances is None and level.external_rel_path:
        other = resolve_path(file, level.external_rel_path)
        content = read_json(other)
        with in_file(other):
            level = _Level.read(content)
    layers = [
        _Layer.read(layer, level.identifier, "layerInstances", number)
        for number, layer in enumerate(level.layer_instances or [])
    ]
    grids = [layer.grid_size for layer in layers if layer.type == "IntGrid"]
    step = max(grids or [layer.grid_size for layer in layers] or [16.0])
    builder.cell, builder.size = (step, step), (level.px_wid, level.px_hei)
    builder.names.update(_name(entity) for layer in layers for entity in layer.entity_instances)
    builder.roles.offer(_defined_names(project.defs))
    builder.art.append(
        lambda: ldtk_sprites(level.layer_instances or [], _images(project.defs, owner), level.px_hei)
    )
    for layer in layers:
        builder.layers.append(layer.identifier)
        corner = layer.px_total_offset_x, level.px_hei - layer.px_total_offset_y
        if layer.type == "Entities":
            _add_entities(layer, corner, project.defs, builder)
            continue
        if layer.c_wid * layer.c_hei > limits.CELLS:
            raise ScenarioError(f"layer {layer.identifier!r}: passes the limit of {limits.CELLS:,} cells")
        codes, cell_types = (
            _int_grid(layer, project.defs, builder, alone=len(grids) == 1)
            if layer.type == "IntGrid"
            else _tiles(layer, project.defs, builder, has_grid=bool(grids))
        )
        origin = corner[0], corner[1] - layer.c_hei * layer.grid_size
        builder.add_cells(CellLayer(layer.identifier, codes, cell_types, origin, (layer.grid_size,) * 2))


def _images(defs: _Definitions, project_file: Path) -> dict[int, tuple[Path, int]]:
    """Returns each tileset's image and tile size, by its uid."""
    return {
        t.uid: (resolve_path(project_file, t.rel_path), t.tile_grid_size) for t in defs.tilesets if t.rel_path
    }


def _choose_level(project: _Project, name: str | None, builder: LevelBuilder) -> _Level:
    levels = [
        (f"{world.identifier}/{level.identifier}".removeprefix("/"), level)
        for world in (project, *project.worlds)
        for level in world.levels
    ]
    if not levels:
        raise ScenarioError("the project has no level")
    if name is None:
        if others := ", ".join(path for path, _ in levels[1:]):
            builder.report.guess(
                "", f"level {levels[0][0]!r}", "it is the first; choose with `name` or --name"
            )
            builder.report.leave_out("", "the other levels", others)
        return levels[0][1]
    for fold in (str, str.casefold):
        found = [
            (path, level)
            for path, level in levels
            if fold(name) in map(fold, (path, level.identifier, level.iid))
        ]
        if len(found) > 1:
            raise ScenarioError(f"name: {name!r} may be {' or '.join(path for path, _ in found)}; say which")
        if found:
            return found[0][1]
    raise ScenarioError(f"name: no level is named {name!r}{suggest(name, (path for path, _ in levels))}")


def _defined_names(defs: _Definitions) -> Iterator[str]:
    """Yields every name in the project, so that one `roles` table serves all its levels."""
    for item in (*defs.layers, *defs.entities):
        yield item.identifier
        yield from (value.identifier for value in item.int_grid_values)
        yield from (group.identifier for group in item.int_grid_values_groups)
        for value in item.int_grid_values:
            yield from (f"{item.identifier}={value.value}", str(value.value))


def _int_grid(
    layer: _Layer, defs: _Definitions, builder: LevelBuilder, alone: bool
) -> tuple[NDArray[np.uint32], dict[int, CellType]]:
    name, cells = layer.identifier, layer.int_grid_csv
    if cells is None:
        raise ScenarioError(f"layer {name!r}: has no intGridCsv; save the project with LDtk 1.0 or newer")
    if len(cells) != layer.c_wid * layer.c_hei:
        raise ScenarioError(f"layer {name!r}: has {len(cells):,} cells, not {layer.c_wid}×{layer.c_hei}")
    own_definitions = (d for d in defs.layers if d.uid == layer.layer_def_uid or d.identifier == name)
    definition = next(own_definitions, _Definition())
    if not definition.int_grid_values:
        builder.report.leave_out(
            f"layer {name!r}", "", "the names of its values, which the project does not give"
        )
    groups = {group.uid: group.identifier for group in definition.int_grid_values_groups}
    names = {v.value: (v.identifier, groups.get(v.group_uid, "")) for v in definition.int_grid_values}
    context = LayerContext.of(Metadata((name,)))
    if alone and not context.guess:
        context.guess = Guess("solid", "being in the only IntGrid layer")
    cell_types = {}
    for value in set(cells) - {0}:
        own = tuple(filter(None, names.get(value, ())))
        decision = builder.roles.decide(Metadata((*own, str(value))), context)
        decision = builder.roles.named([f"{name}={value}"]) or decision
        what = f"value {value} {own[0]!r}" if own else f"value {value}"
        cell_types[value] = CellType(what, f"{name}={value}", decision, None, own)
    return np.array(cells, np.uint32).reshape(layer.c_hei, layer.c_wid), cell_types


def _tiles(
    layer: _Layer, defs: _Definitions, builder: LevelBuilder, has_grid: bool
) -> tuple[NDArray[np.uint32], dict[int, CellType]]:
    """Reads a tile layer or auto-layer. A tile's names are the enum values that it is tagged with."""
    context = LayerContext.of(Metadata((layer.identifier,)))
    if layer.type != "Tiles":
        context.guess = Guess("decor", "being an auto-layer")
    elif has_grid and not context.guess:
        context.guess = Guess("art", "lying over an IntGrid layer")
    tagged = [tag for item in defs.tilesets if item.uid == layer.tileset_def_uid for tag in item.enum_tags]
    painted = [_Tile.read(tile, layer.identifier, "autoLayerTiles") for tile in layer.auto_layer_tiles]
    codes, cell_types = np.zeros((layer.c_hei, layer.c_wid), np.uint32), dict[int, CellType]()
    for tile in (*painted, *layer.grid_tiles):
        if tile.t + 1 not in cell_types:
            own = tuple(tag.enum_value_id for tag in tagged if tile.t in tag.tile_ids)
            key = f"{layer.identifier}={tile.t}"
            decision = builder.roles.named([key]) or builder.roles.decide(Metadata(own), context)
            cell_types[tile.t + 1] = CellType("tile", layer.identifier, decision, None, own, key)
        column, row = (int(value // layer.grid_size) for value in tile.px)
        if 0 <= row < layer.c_hei and 0 <= column < layer.c_wid:
            is_art = cell_types[tile.t + 1].decision.role == "empty"
            if not (is_art and codes[row, column]):  # Tiles can be stacked.
                codes[row, column] = tile.t + 1
    return codes, cell_types


def _name(entity: _Entity) -> str:
    """Returns an entity's `name` or `id` field, or else its kind."""
    fields = (f.value for f in entity.field_instances if f.identifier.lower() in ("name", "id"))
    return next((value for value in fields if value and isinstance(value, str)), entity.identifier)


def _add_entities(layer: _Layer, corner: Point, defs: _Definitions, builder: LevelBuilder) -> None:
    context = LayerContext.of(Metadata((layer.identifier,)))
    ellipses = {item.identifier for item in defs.entities if item.render_mode == "Ellipse"}
    for number, entity in enumerate(layer.entity_instances, 1):
        metadata, width, height = entity.metadata, entity.width, entity.height
        label = ObjectName(_name(entity), layer.identifier, number, metadata.names)
        decision = builder.roles.named([label.numbered]) or builder.roles.decide(
            metadata, context, placed=True
        )
        x = corner[0] + entity.px[0] + (0.5 - entity.pivot[0]) * width
        y = corner[1] - entity.px[1] - (0.5 - entity.pivot[1]) * height
        outline = ellipse if entity.identifier in ellipses else rectangle
        shapes = outline((-width / 2.0, -height / 2.0, width / 2.0, height / 2.0), Affine())
        item = SourceObject(
            label, f"entity {entity.identifier!r}", decision, shapes, (x, y), 0.0, metadata.properties
        )
        if body := builder.add_object(item):
            apply_properties(body, metadata.properties, builder.report, item.where)
