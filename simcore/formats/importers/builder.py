"""Collects the tiles, bodies and joints that an importer finds."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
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
    decision: RoleDecision
    shapes: list[Data] | None = None  # About the cell's centre; None for the full cell.
    tags: tuple[str, ...] = ()


class ObjectName(NamedTuple):
    """What an object's id is made from: its name if that is unique, else its layer and number."""

    name: str
    layer: str
    number: int
    tags: tuple[str, ...] = ()


class SpawnMarker(NamedTuple):
    """Where the hero may start."""

    box: Box
    where: str
    what: str
    decision: RoleDecision
    size: Point | None = None  # The hero's own, where the file gives it.


class PrefabCopy(NamedTuple):
    """A body that copies a prefab, with what the file says of it."""

    body: Data
    box: Box
    properties: Mapping[str, object]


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
    markers: list[SpawnMarker] = field(default_factory=list)
    copies: list[PrefabCopy] = field(default_factory=list)
    has_solid: bool = False
    _ids: set[str] = field(default_factory=set)
    _cells: int = 0

    def add_cells(
        self,
        name: str,
        codes: NDArray[np.uint32],
        cell_types: Mapping[int, CellType],
        origin: Point,
        cell: Point,
    ) -> None:
        """Adds a tile layer, top row first. `kinds` explains every code but 0."""
        where, legend = f"layer {name!r}", _Legend()
        counts = count_codes(codes)
        values = np.array(list(counts), np.uint32)
        characters = np.full(len(values), ord("."), "<u4")
        for number, (value, count) in enumerate(counts.items()):
            if not value:
                continue
            what, decision, shapes, tags = cell_types[value]
            if decision.role == "spawn" or decision.dynamic or decision.role not in ROLES:
                for centre in _centres(codes == value, origin, cell):
                    label = ObjectName("", name, len(self.bodies) + 1, tags)
                    self.add_body(label, what, decision, shapes or [{"box": list(cell)}], centre)
                continue
            self.report.decision(where, what, decision, count)
            if decision.role != "empty":
                self.has_solid |= decision.role in BLOCKING
                own = None if shapes == [{"box": list(cell)}] else shapes
                characters[number] = ord(legend.character(decision.role, own, valid_tags((name, *tags))))
        if not legend.entries:
            return
        self._cells += codes.size
        if self._cells > limits.CELLS:
            raise ScenarioError(f"{where}: the layers in use pass the limit of {limits.CELLS:,} cells")
        rows = [characters[values.searchsorted(row)].tobytes().decode("utf-32-le") for row in codes]
        size = cell[0] if cell[0] == cell[1] else list(cell)
        self.tiles.append(
            {"size": size, "origin": rounded_pair(origin), "legend": legend.entries, "rows": rows}
        )

    def add_body(
        self,
        label: ObjectName,
        what: str,
        decision: RoleDecision,
        shapes: list[Data],
        position: Point,
        angle: float = 0.0,
        *,
        where: str | None = None,
        avoid: Collection[str] = (),
        properties: Mapping[str, object] | None = None,
    ) -> Data | None:
        """Adds an object as its role asks. Returns its body, unless it has none or is a prefab's copy."""
        where = f"layer {label.layer!r}" if where is None else where
        if decision.role == "spawn":
            place = Affine().turned(angle).moved(*position)
            self.markers.append(
                SpawnMarker(box_around(place.each(corners(extent(shapes)))), where, what, decision)
            )
            return None
        if not shapes and decision.role in BLOCKING:
            decision = RoleDecision("empty", f"it has no area to be {decision.role}")
        self.report.decision(where, what, decision)
        if decision.role == "empty":
            return None
        if not shapes and decision.role in ROLES:
            self.report.guess(where, what, "one tile in size, as it is a point")
        if len(self.bodies) == limits.BODIES:
            raise ScenarioError(f"{where}: its objects pass the limit of {limits.BODIES:,} bodies")
        self.has_solid |= decision.role in BLOCKING
        name = self._id(label, decision.role, avoid)
        tags = [
            tag for tag in valid_tags((label.name, *label.tags, label.layer)) if tag not in (name, *avoid)
        ]
        if decision.role not in ROLES:
            box = box_around(Affine().turned(angle).moved(*position).each(corners(extent(shapes))))
            self.bodies.append({"id": name, "prefab": decision.role, "tags": tags, "angle": angle})
            self.copies.append(PrefabCopy(self.bodies[-1], box, properties or {}))
            return None
        shapes = shapes or [{"box": list(self.cell)}]
        body = {"id": name, "role": decision.role, "position": rounded_pair(position)}
        extras = {"angle": angle, "dynamic": decision.dynamic, "tags": tags}
        self.bodies.append(
            {**body, **{k: v for k, v in extras.items() if v}, "shape": shapes if shapes[1:] else shapes[0]}
        )
        return self.bodies[-1]

    def _id(self, label: ObjectName, role: str, avoid: Collection[str]) -> str:
        name = label.name
        if self.names[name] != 1 or name in avoid or not (name == role or valid_tags([name])):
            stem = label.layer[:_LONGEST_NAME] or "object"
            name = f"{'_' * is_reserved(f'{stem}-')}{stem}-{label.number}"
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
