"""Lists all that an imported file holds, kept or left out, with its role and its outline."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from simcore.formats.importers.builder import CellLayer, CellType, LevelBuilder, SourceObject
from simcore.formats.importers.roles import RoleDecision, role_choices
from simcore.formats.importers.shapes import Data
from simcore.geometry.affine import Affine
from simcore.geometry.boxes import box_around, corners
from simcore.geometry.grids import character_codes
from simcore.geometry.maths import Box, Point, sincos_degrees
from simcore.model.base import each
from simcore.model.level import Level

_CIRCLE = [sincos_degrees(degrees)[::-1] for degrees in range(0, 360, 15)]
_OWN_CLUE = re.compile(r"(?:name|property) '([^\\]*)'")  # As a reason gives it; `--role` takes either.


@dataclass(eq=False)
class Feature:
    """The cells or objects of one layer that have one name and one role."""

    layer: str
    what: str
    key: str  # What `--role` can call them.
    decision: RoleDecision
    count: int = 0
    loops: list[list[Point]] = field(default_factory=list)
    lines: list[list[Point]] = field(default_factory=list)
    objects: list[SourceObject] = field(default_factory=list)  # None for cells.
    is_key_shared: bool = False  # A role for its key would change the rest of its layer too.

    @property
    def name(self) -> str:
        return f"layer {self.layer!r}" if self.what in ("tile", "object") else self.what

    @property
    def boxes(self) -> list[Box]:
        return [box_around(points) for points in (*self.loops, *self.lines)]

    def add_shapes(self, shapes: list[Data], place: Affine) -> None:
        for shape in shapes:
            placed = Affine().moved(*shape.get("offset", (0.0, 0.0))).then(place)
            if "line" in shape:
                self.lines.append(placed.each(shape["line"]))
            elif "box" in shape:
                x, y = shape["box"][0] / 2.0, shape["box"][1] / 2.0
                self.loops.append(placed.each(corners((-x, -y, x, y))))
            else:
                circle = ((x * shape["circle"], y * shape["circle"]) for x, y in _CIRCLE)
                self.loops.append(placed.each(shape.get("polygon") or circle))


def find_features(builder: LevelBuilder, level: Level) -> list[Feature]:
    """Returns the features of an import: the cells, then the objects."""
    is_text_grid = builder.tiles and not builder.cell_layers
    layers = _text_layers(level) if is_text_grid else builder.cell_layers
    features = [
        *(feature for layer in layers for feature in _cell_features(layer)),
        *_object_features(builder),
    ]
    counts = Counter(feature.layer for feature in features)
    for feature in (f for f in features if f.key == f.layer and counts[f.layer] > 1):
        if clue := _OWN_CLUE.fullmatch(feature.decision.why):
            feature.key = clue[1]
        elif len(feature.objects) == 1:
            feature.key = feature.objects[0].label.numbered
        else:
            feature.is_key_shared = True
    return features


def _text_layers(level: Level) -> Iterator[CellLayer]:
    for layer in each(level.tiles):
        codes = character_codes(layer.rows, layer.columns)
        types = {}
        for character, tile in layer.tiles().items():
            shapes = [shape.model_dump(exclude_none=True) for shape in each(tile.shape)]
            decision = RoleDecision(tile.role, "the legend", given=True)
            if tile.role != "empty" or character not in ". ":
                types[ord(character)] = CellType(f"cell {character!r}", character, decision, shapes)
        yield CellLayer("grid", codes, types, layer.origin, layer.cell)


def _cell_features(layer: CellLayer) -> Iterator[Feature]:
    groups: dict[tuple[str, str, RoleDecision], list[int]] = {}
    for code, cells in layer.types.items():
        groups.setdefault((cells.what, cells.key, cells.decision), []).append(code)
    (width, height), left, top = (
        layer.cell,
        layer.origin[0],
        layer.origin[1] + len(layer.codes) * layer.cell[1],
    )
    for (what, key, decision), codes in groups.items():
        feature = Feature(layer.name, what, key, decision, int(layer.mask(codes).sum()))
        full = np.pad(layer.mask(code for code in codes if not layer.types[code].shapes), ((0, 0), (1, 1)))
        for (row, start), (_, end) in np.argwhere(full[:, 1:] != full[:, :-1]).reshape(-1, 2, 2).tolist():
            run = left + start * width, top - (row + 1) * height, left + end * width, top - row * height
            feature.loops.append(list(corners(run)))
        for row, column in np.argwhere(layer.mask(c for c in codes if layer.types[c].shapes)).tolist():
            centre = Affine().moved(left + (column + 0.5) * width, top - (row + 0.5) * height)
            feature.add_shapes(layer.types[int(layer.codes[row, column])].shapes or [], centre)
        if feature.count:
            yield feature


def _object_features(builder: LevelBuilder) -> list[Feature]:
    features: dict[tuple[str, str, RoleDecision], Feature] = {}
    for item in builder.objects:
        label = item.label
        key = next(iter(label.tags), "") or label.name or label.layer
        feature = features.setdefault(
            (label.layer, item.what, item.decision), Feature(label.layer, item.what, key, item.decision)
        )
        feature.count += 1
        feature.objects.append(item)
        point = [{"circle": min(builder.cell) / 4.0}]
        feature.add_shapes(item.shapes or point, Affine().turned(item.angle).moved(*item.position))
    return list(features.values())


def with_role(features: list[Feature], *roles: str) -> list[Feature]:
    return [feature for feature in features if feature.decision.role in roles]


def centre_of(box: Box) -> Point:
    return (box[0] + box[2]) / 2.0, (box[1] + box[3]) / 2.0


def offer(candidates: list[Feature], role: str) -> str:
    """Returns the end of a warning: the flag for the first candidate, and the names of some others."""
    return role_choices((feature.key for feature in candidates), role)
