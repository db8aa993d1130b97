"""A Tiled map's layers as tiles and bodies."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.errors import ScenarioError
from simcore.formats.documents import in_file
from simcore.formats.importers.draft import Draft, Kind, Label, count_codes
from simcore.formats.importers.motion import apply_properties, material
from simcore.formats.importers.roles import Clues, Guess, Setting, Verdict
from simcore.formats.importers.shapes import Data, neat
from simcore.formats.importers.tiled.cells import check_size, read_cells
from simcore.formats.importers.tiled.schema import Layer, Map, Object
from simcore.formats.importers.tiled.tilesets import Library, Outline, Stamp, figure, object_clues
from simcore.formats.importers.words import words_of
from simcore.geometry.affine import Affine
from simcore.geometry.maths import Point
from simcore.model.base import BLOCKING, ROLES

_Y_UP = Affine(d=-1.0)
_BACKDROPS = {"ground", "floor", "terrain"}  # In a top-down map these are what one walks on.
_LEAST_BACKDROP = 8  # Cells each way.


class _Placed(NamedTuple):
    """A layer, with what the groups round it add."""

    layer: Layer
    clues: Clues
    corner: Point  # Where its own (0, 0) is in the level.
    visible: bool = True
    parallax: bool = False

    @property
    def where(self) -> str:
        return f"layer {self.layer.name!r}"


def read_tiled(data: Any, file: Path, draft: Draft) -> None:
    plan = Map.read(data)
    if plan.orientation != "orthogonal":
        raise ScenarioError(f"the map is {plan.orientation}; only orthogonal maps can be imported")
    draft.cell = plan.tilewidth, plan.tileheight
    draft.size = plan.width * plan.tilewidth, plan.height * plan.tileheight
    library = Library(plan.tilesets, file)
    for tileset in library.tilesets:  # So that one `roles` table serves all the maps that share them.
        for tile in tileset.tiles:
            clues = Stamp(tileset, tile, 0).clues
            draft.roles.offer([*clues.names, *clues.properties])
    layers = list(_flattened(plan.layers, _Placed(Layer(), Clues(), (0.0, draft.size[1]))))
    check_size([placed.layer for placed in layers if placed.layer.type == "tilelayer"])
    objects = [[library.resolved(item) for item in placed.layer.objects] for placed in layers]
    draft.names.update(item.name for found in objects for item, _ in found)
    for placed, found in zip(layers, objects, strict=True):
        draft.roles.offer(placed.clues.names)
        if placed.layer.type not in ("tilelayer", "objectgroup"):
            draft.report.leave(placed.where, "", "an image")
            continue
        draft.layers.append(placed.layer.name)
        if placed.layer.type == "tilelayer":
            _add_tiles(placed, plan, library, draft)
        else:
            _add_objects(placed, found, draft)


def _flattened(layers: list[Layer], group: _Placed) -> Iterator[_Placed]:
    for layer in layers:
        names = (*filter(None, (layer.name, layer.class_)), *group.clues.names)
        placed = _Placed(
            layer,
            Clues(names, {**group.clues.properties, **layer.properties}),
            (group.corner[0] + layer.offsetx, group.corner[1] - layer.offsety),
            group.visible and layer.visible,
            group.parallax or (layer.parallaxx, layer.parallaxy) != (1.0, 1.0),
        )
        yield from _flattened(layer.layers, placed) if layer.type == "group" else [placed]


def _setting(placed: _Placed, things: list[Clues]) -> Setting:
    setting = Setting.of(placed.clues, things)
    if placed.parallax and not setting.guess:
        setting.guess = Guess("decor", "its parallax")
    return setting


def _add_tiles(placed: _Placed, plan: Map, library: Library, draft: Draft) -> None:
    name, cell = placed.layer.name, draft.cell
    with in_file(placed.where):
        codes, column, row = read_cells(placed.layer)
        stamps = {gid: library.stamp(gid) for gid in count_codes(codes) if gid}
    setting = _setting(placed, [stamp.clues for stamp in stamps.values()])
    vague = not setting.guess or setting.guess.meaning == "solid"
    backdrop = vague and placed.visible and _is_backdrop(name, codes, plan)
    if vague and not placed.visible:
        setting.guess = Guess("decor", "being hidden")
    elif backdrop:
        setting.guess = None
    kinds = {}
    for gid, stamp in stamps.items():
        size = cell if stamp.tileset.tilerendersize == "grid" else stamp.size(cell)
        # An image stands on its cell's bottom left corner, whatever its size.
        own, _ = stamp.drawn(cell, size, _Y_UP.moved(-cell[0] / 2.0, size[1] - cell[1] / 2.0))
        verdict = draft.roles.decide(stamp.clues, setting, shaped=bool(own))
        if backdrop and verdict.role == "empty" and not verdict.given:
            verdict = verdict._replace(why="it fills the map, as a top-down floor does")
        if not own and size != cell and verdict.role != "empty":
            draft.report.guess(placed.where, "", "tiles of another size fill just their cell", 0)
        shapes = _with_roles(own, verdict, placed.where, draft)
        kinds[gid] = Kind("tile", verdict, shapes or None, stamp.clues.names)
    origin = placed.corner[0] + column * cell[0], placed.corner[1] - (row + len(codes)) * cell[1]
    before = len(draft.tiles)
    draft.add_cells(name, codes, kinds, origin, cell)
    for layer in draft.tiles[before:]:
        layer |= {key: value for key, value in material(placed.clues.properties).items() if key != "density"}
        if any(material(stamp.clues.properties) for stamp in stamps.values()):
            draft.report.leave(placed.where, "", "the materials of single tiles; set them on the layer")


def _is_backdrop(name: str, codes: NDArray[np.uint32], plan: Map) -> bool:
    """One unbroken rectangle as large as the map. An infinite map's layer may be larger still."""
    if _BACKDROPS.isdisjoint(words_of(name)) or min(plan.width, plan.height) < _LEAST_BACKDROP:
        return False
    width, height = (int(codes.any(axis=axis).sum()) for axis in (0, 1))
    return width >= plan.width and height >= plan.height and int(np.count_nonzero(codes)) == width * height


def _with_roles(outlines: list[Outline], verdict: Verdict, where: str, draft: Draft) -> list[Data]:
    """One shape of a solid tile may be something else, such as the spikes on top of it."""
    shapes = []
    for shape, clues in outlines:
        own, guess = draft.roles.given(clues, Clues()), clues.guess()
        if not own and guess and guess.meaning in ROLES and not verdict.given:
            own = Verdict(guess.meaning, guess.clue)
        if own and verdict.role in BLOCKING and own.role not in ("solid", "spawn"):
            draft.report.verdict(where, "a tile's shape", own, 0)
            shape = shape | {"role": own.role}
        shapes.append(shape)
    return shapes


def _add_objects(placed: _Placed, objects: list[tuple[Object, Stamp | None]], draft: Draft) -> None:
    every = [object_clues(item, stamp.clues if stamp else None) for item, stamp in objects]
    setting = _setting(placed, every)
    for number, ((item, stamp), clues) in enumerate(zip(objects, every, strict=True), 1):
        verdict = _refined(draft.roles.decide(clues, setting, placed=True), item, setting)
        origin = placed.corner[0] + item.x, placed.corner[1] - item.y
        own, whole, centre, angle = _outline(item, stamp, draft.cell)
        shapes = _with_roles(own, verdict, placed.where, draft) or whole
        label = Label(item.name, placed.layer.name, item.id or number, clues.names)
        what = f"object {clues.names[0]!r}" if clues.names else "object"
        position = origin[0] + centre[0], origin[1] + centre[1]
        if body := draft.add_body(label, what, verdict, shapes, position, angle):
            properties = {**placed.clues.properties, **clues.properties}
            apply_properties(body, properties, draft.report, placed.where)


def _refined(verdict: Verdict, item: Object, setting: Setting) -> Verdict:
    """Text is for reading, and melonJS has two conventions of its own."""
    if item.text is not None:
        return Verdict("empty", "text")
    if verdict.given:
        return verdict
    in_collision = setting.guess is not None and setting.guess.meaning == "collision"
    if verdict.role == "solid" and (item.class_ or item.type).lower() == "platform" and in_collision:
        return Verdict("one_way", "class 'platform' in a collision layer")
    if verdict.role == "zone" and "to" in item.properties:
        return Verdict("goal", "being a trigger with the property 'to'")
    return verdict


def _outline(
    item: Object, stamp: Stamp | None, cell: Point
) -> tuple[list[Outline], list[Data], Point, float]:
    """Its tile's shapes and its own; their origin, as seen from the object's; and their angle."""
    if not stamp and (item.polygon is not None or item.polyline is not None):
        return [], figure(item, Affine().turned(item.rotation).then(_Y_UP)), (0.0, 0.0), 0.0
    width, height = item.width, item.height
    across = down = 0.0  # Where the object's origin is in its box.
    if stamp:
        width, height = width or stamp.size(cell)[0], height or stamp.size(cell)[1]
        align = stamp.tileset.objectalignment.replace("unspecified", "") or "bottomleft"
        across = 0.0 if "left" in align else 1.0 if "right" in align else 0.5
        down = 0.0 if "top" in align else 1.0 if "bottom" in align else 0.5
    place = _Y_UP.moved(-width / 2.0, height / 2.0)
    own, whole = stamp.drawn(cell, (width, height), place) if stamp else ([], figure(item, place))
    centre = Affine().turned(item.rotation).then(_Y_UP)(((0.5 - across) * width, (0.5 - down) * height))
    return own, whole, centre, neat(-item.rotation)
