"""Lists what there is to draw in a run: the engine's own shapes, and when each came and left."""

import json
from collections.abc import Iterable, Mapping, Sequence
from math import inf
from typing import Any

from simcore.engine.bodies import Body, Collider, Kind
from simcore.engine.build import build_body, build_hero, build_stroke
from simcore.engine.scene import Scene
from simcore.engine.tile_map import TileMap
from simcore.engine.tiles import Cell
from simcore.geometry.boxes import box_around, box_of_boxes
from simcore.geometry.convex import Convex, Pose
from simcore.geometry.maths import Box, Point
from simcore.model import bodies as schema
from simcore.model.base import each
from simcore.model.level import Level, bodies_in
from simcore.model.prefabs import copy_of
from simcore.viewer.drawables import Drawable, JointDrawable, make_drawable
from simcore.viewer.styles import Styles
from simcore.viewer.symbols import rail


class DisplayList:
    """The drawables of a level, back to front, and those that its run adds. Its lists only grow."""

    def __init__(self, level: Level) -> None:
        self.level = level
        self.drawables: list[Drawable] = []
        self.joints: list[JointDrawable] = []
        self.removed_at: dict[int, int] = {}  # From the key of a drawable or joint to the tick that it left.
        self.cleared: list[tuple[int, Point]] = []  # The middle of each cell or static body that has left.
        self.curves = [curve for body in level.bodies if body.path for curve in body.path.curves()]
        self._scene = scene = Scene(level)
        self._tiles = TileMap(each(level.tiles), scene)
        self._bodies: dict[str, Body] = {}
        self._specs = {spec.id: spec for spec in bodies_in(level)}
        self._colliders: dict[str, list[Collider]] = {}  # By address.
        self._groups: dict[Collider, tuple[int, list[Collider]]] = {}  # A drawable, and all that it shows.
        self._pieces: dict[Collider, dict[Convex, int]] = {}  # The keys of tiles that are drawn one by one.
        self._joint_keys: dict[str | None, int] = {}
        self._joint_ends: dict[int, list[Body]] = {}
        bodies = sorted(
            scene.bodies.values(), key=lambda body: (body.kind is Kind.CHARACTER, body.moves + body.dynamic)
        )
        if start := level.hero_start():
            bodies.append(build_hero(level, start, scene.slop))
        terrain = (collider for body in bodies if not body.moves for collider in body.colliders)
        self._styles = Styles(terrain)
        has_poses = {*scene.recorded, *scene.characters}
        for body in bodies:
            self._add_body(body, moves=body in has_poses or body.kind is Kind.HERO)
        self.extent = self._extent(bodies)  # The box round everything, where it began.
        self.bounds = scene.bounds
        if level.joints:
            self._add_joints()

    def has(self, drawable: Drawable | JointDrawable, tick: int) -> bool:
        """Tells whether a drawable is in the world at a tick."""
        since = drawable.since if isinstance(drawable, Drawable) else 0
        return since <= tick < self.removed_at.get(drawable.key, inf)

    def static_changes(self) -> list[int]:
        """Returns the ticks at which what does not move may look different, in order."""
        static = [drawable for drawable in self.drawables if not drawable.moves]
        return sorted({tick for one in static for tick in (one.since, self.removed_at.get(one.key, 0))})

    def add_stroke(self, name: str, points: Sequence[Point]) -> None:
        self._add_body(build_stroke(name, points, self.level.pen), moves=True)

    def add_copy(self, name: str, prefab: str) -> None:
        """Adds a spawned copy of a prefab, unless it is here already."""
        if name not in self._bodies and prefab in (self.level.prefabs or {}):
            self._specs[name] = spec = self._copy_of(prefab, name)
            self._add_body(build_body(spec, self.level.tick_rate, self._scene.slop), moves=True)

    def prefab_drawables(self, prefab: str) -> list[Drawable]:
        """Returns how a copy of a prefab looks, about its origin, without adding one."""
        spec = self._copy_of(prefab, prefab)
        colliders = build_body(spec, self.level.tick_rate, self._scene.slop).colliders
        return [make_drawable(-1, [one], self._styles.of(one), True, 0, spec) for one in colliders]

    def _copy_of(self, prefab: str, name: str) -> schema.Body:
        return copy_of(self.level.prefabs or {}, {"id": name, "prefab": prefab})

    def remove(self, tick: int, address: Mapping[str, Any]) -> None:
        """Records that a collider or a joint has left the world."""
        keys = [self._joint_keys[joint] for joint in each(address.get("joint")) if joint in self._joint_keys]
        for collider in self._colliders.pop(_address_key(address), ()):
            collider.gone = True
            self.cleared += ((tick, point) for point in self._places_of(collider))
            keys += (
                self._pieces[collider].values() if collider in self._pieces else [self._groups[collider][0]]
            )
        keys += [joint for joint, ends in self._joint_ends.items() if any(end.gone for end in ends)]
        for key in keys:
            self.removed_at.setdefault(key, tick)

    def set_tile(self, tick: int, layer: int, cell: Cell, character: str) -> None:
        """Records that code has set a cell. The engine's own tile map says which pieces that replaces."""
        if not self._is_valid_tile(layer, cell, character):
            return
        if change := self._tiles.change(layer, cell, character):
            for collider, piece in change.cut:
                if collider not in self._pieces:
                    self._split(collider, tick)
                self.removed_at.setdefault(self._pieces[collider][piece], tick)
            self._scene.replace_tiles(*change)
            self.cleared += [(tick, self._tiles.centre_of(layer, cell))] if change.cut else []
            for collider in change.added.colliders:
                self._colliders.setdefault(_address_key(collider.address), []).append(collider)
                self._add_pieces(collider, tick)

    def _places_of(self, collider: Collider) -> list[Point]:
        """Returns the middle of each of a collider's cells, or of its body if that is static."""
        body = collider.body
        if body.kind is not Kind.TILES:
            return [(body.start.x, body.start.y)] if body.kind is Kind.STATIC and not body.prefab else []
        cells = self._tiles.cells_near(collider, box_of_boxes(piece.box for piece in collider.pieces))
        return [self._tiles.centre_of(collider.address["layer"], cell) for cell in dict(cells)]

    def _is_valid_tile(self, number: int, cell: Cell, character: str) -> bool:
        """Tells whether the level has such a cell and tile. A damaged file may name any."""
        layer = self._tiles.layers[number] if 0 <= number < len(self._tiles.layers) else None
        if layer is None or character not in layer.characters:
            return False
        return 0 <= cell[0] < layer.columns and 0 <= cell[1] < len(layer.rows)

    def _split(self, collider: Collider, tick: int) -> None:
        """Replaces a merged drawable by one for each piece, so that later changes cost little."""
        key, group = self._groups[collider]
        self.removed_at.setdefault(key, tick)
        for member in group:
            self._add_pieces(member, tick)

    def _add_pieces(self, collider: Collider, tick: int) -> None:
        self._pieces[collider] = {
            piece: self._add([collider.copy_for(collider.body, [piece])], moves=False, since=tick)
            for piece in collider.pieces
        }

    def _add_body(self, body: Body, moves: bool) -> None:
        self._bodies[body.id] = body
        groups: dict[object, list[Collider]] = {}
        for collider in body.colliders:  # Tiles with the same names leave together, so they can merge.
            groups.setdefault(collider if collider.role == "pickup" else collider.names, []).append(collider)
            self._colliders.setdefault(_address_key(collider.address), []).append(collider)
        for group in sorted(groups.values(), key=lambda group: group[0].blocks):
            self._groups |= dict.fromkeys(group, (self._add(group, moves, since=0), group))

    def _add(self, colliders: list[Collider], moves: bool, since: int) -> int:
        key = len(self.drawables) + len(self.joints)
        style, spec = self._styles.of(colliders[0]), self._specs.get(colliders[0].body.id)
        self.drawables.append(make_drawable(key, colliders, style, moves, since, spec))
        return key

    def _add_joints(self) -> None:
        from simcore.engine.physics.joints import Joint  # This loads pymunk.

        for definition in self.level.joints:
            joint, key = Joint(definition, self._scene), len(self.drawables) + len(self.joints)
            names = [end.id if end and end.moves else None for end in joint.ends]
            ends = list(zip(names, joint.anchors, strict=True))
            if definition.type == "slider":
                holder, slider = (end.start if end and end.moves else Pose() for end in joint.ends)
                travel = rail(definition, slider.to_world(joint.anchors[1]))
                ends[:1] = ((names[0], holder.to_local(point)) for point in travel)
            self.joints.append(JointDrawable(key, definition.type, ends))
            self._joint_keys[definition.id] = key
            self._joint_ends[key] = [end for end in joint.ends if end]

    def _extent(self, bodies: Iterable[Body]) -> Box:
        boxes = [layer.box for layer in each(self.level.tiles)]
        boxes += [box_around(curve) for curve in self.curves] + each(self.level.pen.area)
        boxes += each(self.level.place.area if self.level.place else None)
        for body in bodies:
            if body.kind is not Kind.TILES:
                boxes += [piece.box for collider in body.colliders for piece in collider.placed()]
        return box_of_boxes(boxes or [(0.0, 0.0, 0.0, 0.0)])


def _address_key(address: Mapping[str, Any]) -> str:
    return json.dumps(address, sort_keys=True)
