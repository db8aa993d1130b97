"""Collects the tiles, bodies and joints that an importer finds."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore import limits
from simcore.errors import ScenarioError
from simcore.formats.importers.report import ImportReport
from simcore.formats.importers.roles import RoleDecision, Roles
from simcore.formats.importers.shapes import Data, extent, rounded_pair
from simcore.formats.importers.sprites import Sprite
from simcore.geometry.affine import Affine
from simcore.geometry.boxes import box_around, corners
from simcore.geometry.maths import Box, Point
from simcore.model.base import BLOCKING, ROLES, is_reserved

_USUAL_CHARACTERS = {"solid": "#", "one_way": "=", "hazard": "^", "goal": "G", "pickup": "o", "ladder": "H"}
_SPARE_CHARACTERS = "abcdefghijklmnpqrstuvwxyzABCDEFIJKLMNOPQRSTUVWXYZ0123456789"
_CELLS_PER_SORT = 1 << 15
_LONGEST_NAME = 200  # Leaves room for a number within the schema's limit.


class CellType(NamedTuple):
    """The role, shapes and tags of the cells of a layer that hold one value."""

    what: str
    key: str  # What `roles` can call them.
    decision: RoleDecision
    shapes: list[Data] | None = None  # About the cell's centre; None for the full cell.
    tags: tuple[str, ...] = ()
    own_key: str = ""  # What `roles` can call this tile alone, if `key` names its whole layer.


@dataclass
class CellLayer:
    """A grid of codes, top row first. `types` explains every code but 0."""

    name: str
    codes: NDArray[np.uint32]
    types: dict[int, CellType]
    origin: Point
    cell: Point
    material: Data = field(default_factory=dict)

    def mask(self, codes: Iterable[int]) -> NDArray[np.bool_]:
        return np.isin(self.codes, list(codes))

    def code_at(self, point: Point) -> int:
        column, up = (int((point[axis] - self.origin[axis]) // self.cell[axis]) for axis in (0, 1))
        rows, columns = self.codes.shape
        return int(self.codes[rows - 1 - up, column]) if 0 <= up < rows and 0 <= column < columns else 0

    def with_role(self, *roles: str) -> list[int]:
        return [code for code, cells in self.types.items() if cells.decision.role in roles]

    def decide(self, codes: Iterable[int], decision: RoleDecision) -> None:
        self.types |= {code: self.types[code]._replace(decision=decision) for code in codes}


class ObjectName(NamedTuple):
    """What an object's id is made from: its name if that is unique, else its layer and number."""

    name: str
    layer: str
    number: int
    tags: tuple[str, ...] = ()

    @property
    def numbered(self) -> str:
        """What `roles` can call this object alone."""
        return f"{self.layer}={self.number}"


@dataclass(eq=False)
class SourceObject:
    """An object of the imported file, whether or not it becomes a body."""

    label: ObjectName
    what: str
    decision: RoleDecision
    shapes: list[Data]
    position: Point
    angle: float = 0.0
    properties: Mapping[str, object] = field(default_factory=dict)
    is_image: bool = False
    place: str | None = None  # Where it is in the file, if that is not its layer.
    hero_size: Point | None = None  # Where a spawn marker is the hero's own collider.

    @property
    def where(self) -> str:
        return f"layer {self.label.layer!r}" if self.place is None else self.place

    @property
    def box(self) -> Box:
        return box_around(
            Affine().turned(self.angle).moved(*self.position).each(corners(extent(self.shapes)))
        )


class MapNode(NamedTuple):
    """A node of a Cocos scene that shows a Tiled map."""

    name: str
    uuid: str
    anchor: Point  # As a share of the map's size.
    world: Affine


@dataclass
class LevelBuilder:
    roles: Roles
    report: ImportReport = field(default_factory=ImportReport)
    cell: Point = (32.0, 32.0)
    size: Point | None = None  # Of the map, in pixels.
    origin: Point = (0.0, 0.0)  # Of a Cocos prefab: where its root is.
    layers: list[str] = field(default_factory=list)  # What to offer if nothing is solid.
    names: Counter[str] = field(default_factory=Counter)  # Of every object, imported or not.
    tiles: list[Data] = field(default_factory=list)
    bodies: list[Data] = field(default_factory=list)
    joints: list[Data] = field(default_factory=list)
    settings: Data = field(default_factory=dict)  # The level's other keys.
    cell_layers: list[CellLayer] = field(default_factory=list)
    objects: list[SourceObject] = field(default_factory=list)
    markers: list[SourceObject] = field(default_factory=list)
    copies: list[tuple[Data, SourceObject]] = field(default_factory=list)  # Of prefabs, not yet placed.
    missing_tilesets: dict[str, str] = field(default_factory=dict)  # By a layer that uses one.
    doubts: list[str] = field(default_factory=list)
    has_solid: bool = False
    map_nodes: list[MapNode] = field(default_factory=list)  # Those whose map has not been read.
    art: list[Callable[[], Iterable[Sprite]]] = field(default_factory=list)  # For each file.
    _ids: set[str] = field(default_factory=set)

    def sprites(self) -> Iterator[Sprite]:
        """Lists the art. Only the viewer asks for it."""
        return chain.from_iterable(sprites() for sprites in self.art)

    def add_cells(self, layer: CellLayer) -> None:
        """Adds a tile layer. Its roles may change until `finish`, but its loose cells are bodies now."""
        self.report.begin(f"layer {layer.name!r}")
        self.cell_layers.append(layer)
        for code, (what, _, decision, shapes, tags, _) in sorted(layer.types.items()):
            if decision.role == "spawn" or decision.dynamic or decision.role not in ROLES:
                for centre in _centres(layer.codes == code, layer.origin, layer.cell):
                    label = ObjectName("", layer.name, len(self.bodies) + 1, tags)
                    outline = shapes or [{"box": list(layer.cell)}]
                    self.add_object(SourceObject(label, what, decision, outline, centre))
                del layer.types[code]

    def finish(self) -> None:
        """Writes the tile layers and the report, once every role is settled."""
        for item in self.objects:
            if item.decision.role != "spawn":
                self.report.decision(item.where, item.what, item.decision)
        total = 0
        for layer in self.cell_layers:
            where, legend, counts = f"layer {layer.name!r}", _Legend(), count_codes(layer.codes)
            characters = np.full(len(counts), ord("."), "<u4")
            for number, (code, count) in enumerate(counts.items()):
                if code not in layer.types:
                    continue
                what, _, decision, shapes, tags, _ = layer.types[code]
                self.report.decision(where, what, decision, count)
                if decision.role != "empty":
                    self.has_solid |= decision.role in BLOCKING
                    own = None if shapes == [{"box": list(layer.cell)}] else shapes
                    characters[number] = ord(
                        legend.character(decision.role, own, valid_tags((layer.name, *tags)))
                    )
            if not legend.entries:
                continue
            if (total := total + layer.codes.size) > limits.CELLS:
                raise ScenarioError(f"{where}: the layers in use pass the limit of {limits.CELLS:,} cells")
            codes = np.array(list(counts), np.uint32)
            rows = [characters[codes.searchsorted(row)].tobytes().decode("utf-32-le") for row in layer.codes]
            size = layer.cell[0] if layer.cell[0] == layer.cell[1] else list(layer.cell)
            place = {"size": size, "origin": rounded_pair(layer.origin)}
            self.tiles.append({**place, "legend": legend.entries, "rows": rows, **layer.material})

    def add_object(self, item: SourceObject, avoid: Collection[str] = ()) -> Data | None:
        """Adds an object as its role asks. Returns its body, unless it has none or is a prefab's copy."""
        if not item.shapes and item.decision.role in BLOCKING:
            why = f"it has no area to be {item.decision.role}"
            item.decision = RoleDecision("empty", why, meaning="empty")
        self.report.begin(item.where)
        self.objects.append(item)
        if item.decision.role == "spawn":
            self.markers.append(item)
        return None if item.decision.role in ("spawn", "empty") else self.make_body(item, avoid)

    def make_body(self, item: SourceObject, avoid: Collection[str] = ()) -> Data | None:
        """Adds an object's body, with no id or tag that is in `avoid`."""
        if len(self.bodies) == limits.BODIES:
            raise ScenarioError(f"{item.where}: its objects pass the limit of {limits.BODIES:,} bodies")
        label, role = item.label, item.decision.role
        name = self._id(label, role, avoid)
        tags = [t for t in valid_tags((label.name, *label.tags, label.layer)) if t not in (name, *avoid)]
        if role not in ROLES:
            self.bodies.append({"id": name, "prefab": role, "tags": tags})
            self.copies.append((self.bodies[-1], item))
            return None
        if not item.shapes:
            self.report.guess(item.where, item.what, "one tile in size, as it is a point")
        self.has_solid |= role in BLOCKING
        shapes = item.shapes or [{"box": list(self.cell)}]
        extras = {"angle": item.angle, "dynamic": item.decision.dynamic, "tags": tags}
        body: Data = {"id": name, "role": role, "position": rounded_pair(item.position)}
        body |= {key: value for key, value in extras.items() if value}
        self.bodies.append({**body, "shape": shapes if shapes[1:] else shapes[0]})
        return self.bodies[-1]

    def _id(self, label: ObjectName, role: str, avoid: Collection[str]) -> str:
        name = label.name
        is_taken = self.names[name] != 1 or name in avoid or name in self._ids
        if is_taken or not (name == role or valid_tags([name])):
            stem = label.layer[:_LONGEST_NAME] or "object"
            name = f"{'_' if is_reserved(f'{stem}-') else ''}{stem}-{label.number}"
            while self.names[name] or name in self._ids:
                name += "+"
        self._ids.add(name)
        return name


def count_codes(codes: NDArray[np.uint32]) -> dict[int, int]:
    """Counts the cells that hold each code, in the codes' order. Sorting in batches keeps the time linear."""
    counts, flat = Counter[int](), codes.ravel()
    for start in range(0, len(flat), _CELLS_PER_SORT):
        values, found = np.unique(flat[start : start + _CELLS_PER_SORT], return_counts=True)
        counts.update(dict(zip(values.tolist(), found.tolist(), strict=True)))
    return dict(sorted(counts.items()))


def valid_tags(names: Iterable[str]) -> list[str]:
    """Returns the names that can be tags. A role's name cannot: the body would count as that role."""
    return [
        name
        for name in dict.fromkeys(names)
        if 0 < len(name) <= _LONGEST_NAME and name not in (*ROLES, "default") and not is_reserved(name)
    ]


def _centres(marked: NDArray[np.bool_], origin: Point, cell: Point) -> Iterator[Point]:
    for row, column in np.argwhere(marked)[: limits.BODIES + 1].tolist():
        yield origin[0] + (column + 0.5) * cell[0], origin[1] + (len(marked) - row - 0.5) * cell[1]


class _Legend:
    """Gives each distinct meaning a character: the usual one where it can."""

    def __init__(self) -> None:
        self.entries: dict[str, Data] = {}
        self._known: dict[str, str] = {}
        self._spare = chain(
            _SPARE_CHARACTERS, map(chr, chain(range(0x4E00, 0xA000), range(0x20000, 0x110000)))
        )

    def character(self, role: str, shapes: list[Data] | None, tags: list[str]) -> str:
        entry = {key: value for key, value in (("role", role), ("tags", tags), ("shape", shapes)) if value}
        key = repr(entry)
        if key not in self._known:
            usual = None if shapes else _USUAL_CHARACTERS.get(role)
            character = usual if usual and usual not in self.entries else next(self._spare, None)
            if character is None:
                raise ScenarioError("a layer has more kinds of tile than there are characters to write them")
            self._known[key], self.entries[character] = character, entry
        return self._known[key]
