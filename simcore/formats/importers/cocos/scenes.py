"""Converts a scene's nodes to bodies."""

import re
from collections import Counter
from math import pi
from pathlib import Path
from typing import Any

from simcore import limits
from simcore.formats.importers import shapes
from simcore.formats.importers.builder import LevelBuilder, MapNode, ObjectName, SourceObject
from simcore.formats.importers.cocos.colliders import (
    COLLIDER,
    PlacedNode,
    collider_shapes,
    is_physics,
    place_nodes,
)
from simcore.formats.importers.cocos.graph import Component, Project, SceneFile
from simcore.formats.importers.cocos.joints import METRE, JointEnd, add_joint
from simcore.formats.importers.cocos.schema import Collider, NodeData, RigidBody, TiledMap
from simcore.formats.importers.cocos.settings import Groups, read_settings, read_version
from simcore.formats.importers.roles import Metadata, RoleDecision
from simcore.formats.importers.shapes import Data, rounded, rounded_pair
from simcore.formats.importers.vocabulary import meaning_of
from simcore.model.base import BLOCKING

_MARKER = re.compile(r"player|hero|(player|hero)?[ _-]?(spawn([ _-]?point)?|start[ _-]?point)", re.IGNORECASE)
_FIRST_WITH_RADIANS = (3, 8, 3)
_RIGID = ("cc.RigidBody", "cc.RigidBody2D")
_STATIC, _DYNAMIC = 0, 2
_TRIGGERS = ("hazard", "goal", "pickup", "ladder", "zone", "no_draw")


def read_cocos(data: Any, file: Path, builder: LevelBuilder) -> None:
    project = Project(file, builder.report)
    root = SceneFile(data, project).root()
    # A scene's own transform is only where the editor was looking.
    tops = root.children if root.kind == "cc.Scene" else [root]
    nodes = list(place_nodes(tops, PlacedNode(root, NodeData())))
    if root.kind != "cc.Scene":
        builder.origin = nodes[0].world[4:]
    builder.names.update(placed.own.name for placed in nodes)
    builder.roles.offer(placed.own.name for placed in nodes)
    builder.layers += [placed.own.name for placed in nodes if placed.own.name and not placed.node.children]
    settings = read_settings(file)
    if gravity := settings.physics.gravity:
        builder.settings["gravity"] = rounded_pair((gravity.x * METRE, gravity.y * METRE))
    scene = _SceneImporter(builder, Groups(settings), file, project.one_way_scripts)
    scene.has_physics = _has_physics_player(nodes, builder)
    for placed in nodes:
        scene.add(placed)
    scene.groups.apply(scene.grouped, scene.hero_group, builder)
    for placed in nodes:
        scene.add_joints(placed)


def _jumps(placed: PlacedNode) -> bool:
    return any(key in part.values for part in placed.components for key in ("jumpspeed", "jumpheight"))


def _has_physics_player(nodes: list[PlacedNode], builder: LevelBuilder) -> bool:
    """Tells whether Box2D moves the player, or with no player anything. It never meets a plain collider."""

    def is_player(placed: PlacedNode) -> bool:
        given = builder.roles.named([placed.own.name])
        return given.role == "spawn" if given else _jumps(placed) or meaning_of(placed.own.name) == "player"

    active = [placed for placed in nodes if placed.active and placed.colliders]
    return any(
        is_physics(kind)
        for placed in list(filter(is_player, active)) or active
        if any(
            part.kind in _RIGID and part.values.get("type", _DYNAMIC) == _DYNAMIC
            for part in placed.components
        )
        for kind, _ in placed.colliders
    )


class _SceneImporter:
    def __init__(self, builder: LevelBuilder, groups: Groups, file: Path, one_way: dict[str, str]) -> None:
        self.builder, self.groups, self._file, self._one_way_scripts = builder, groups, file, one_way
        self.grouped: list[tuple[Data, int]] = []
        self.hero_group: int | None = None
        self.has_physics = False
        self._ends: dict[Component | None, JointEnd] = {}
        self._counts: Counter[str] = Counter()

    def add(self, placed: PlacedNode) -> None:
        report, parts = self.builder.report, placed.components
        colliders = [(kind, Collider.read(values, placed.what, kind)) for kind, values in placed.colliders]
        for kind, collider in colliders:
            collider.sensor |= self.has_physics and not is_physics(kind)
        if not placed.active:
            if colliders:
                report.leave_out(placed.where, placed.what, "it is not active")
            return
        for part in placed.node.components:
            if not part.kind.startswith(("cc.", "sp.", "dragonBones.")):
                report.leave_out(placed.where, placed.what, "what its script does")
            elif part.kind == "cc.TiledMap":
                uuid = TiledMap.read(part.values, placed.what, part.kind).tmx_file.uuid
                anchor = placed.rect.anchor_point
                node = MapNode(placed.own.name, uuid, (anchor.x, anchor.y), placed.world)
                self.builder.map_nodes.append(node)
            elif "Collider" in part.kind and not (part in parts and COLLIDER.fullmatch(part.kind)):
                report.leave_out(
                    placed.where, placed.what, f"its {part.kind}, which is not enabled or not 2D"
                )
        motion = next((part for part in parts if part.kind in _RIGID), None)
        rigid = RigidBody.read(motion.values, placed.what, motion.kind) if motion else None
        body = self._add_body(placed, colliders, rigid) if colliders else self._add_rectangle(placed)
        if body and colliders:
            body |= self._material(placed, [collider for _, collider in colliders], rigid)
            if any(collider.restitution > limits.BOUNCE for _, collider in colliders):
                report.guess(
                    placed.where, placed.what, f"bounce {limits.BOUNCE}, the most that simcore takes"
                )
        if motion and rigid:
            if body and rigid.type != _STATIC:
                body |= _motion(rigid, *self._motion_units(placed, motion, rigid))
            name = body["id"] if body else "world" if rigid.type == _STATIC else None
            self._ends[motion] = JointEnd(name, placed.world[4:], placed.angle, rigid.type == _DYNAMIC)

    def _motion_units(self, placed: PlacedNode, motion: Component, rigid: RigidBody) -> tuple[float, float]:
        """Returns one unit of the body's speed in px/s, and of its spin in counter-clockwise degrees."""
        if not motion.kind.endswith("2D"):
            return 1.0, -1.0
        version = read_version(self._file) if rigid.angular_velocity else _FIRST_WITH_RADIANS
        if not version:
            text = "its spin is in degrees, as before Creator 3.8.3; no package.json gives the version"
            self.builder.report.guess(placed.where, placed.what, text)
        return METRE, 180.0 / pi if version >= _FIRST_WITH_RADIANS else 1.0

    def _label(self, placed: PlacedNode) -> ObjectName:
        layer = placed.parents[0] if placed.parents else "scene"
        self._counts[layer] += 1
        return ObjectName(placed.own.name, layer, self._counts[layer])

    def _add_body(
        self, placed: PlacedNode, colliders: list[tuple[str, Collider]], rigid: RigidBody | None
    ) -> Data | None:
        builder = self.builder
        bit = rigid.group if rigid and colliders[0][1].group == 1 else colliders[0][1].group
        group = placed.own.group_index or min(max(bit.bit_length() - 1, 0), 31)
        sensors = [collider.sensor for _, collider in colliders]
        label = self._label(placed)
        decision = self._decide_role(placed, label, group, all(sensors), rigid)
        outlines, main = [], _surface(_main_collider([collider for _, collider in colliders]))
        for kind, collider in colliders:
            own: Data = {key: value for key, value in _surface(collider).items() if value != main[key]}
            if collider.sensor and not all(sensors):
                if decision.role == "spawn":
                    continue  # The hero's feelers are no part of its size.
                own = {"role": "zone"} if decision.role in BLOCKING else {}
            outlines += [shape | own for shape in collider_shapes(kind, collider, placed)]
        if not placed.own.is_flat:
            builder.report.leave_out(placed.where, placed.what, "its skew, and any turn out of the plane")
        others = {self.groups.name(index) for index in range(32) if index != group}
        item = SourceObject(
            label, placed.what, decision, outlines, placed.world[4:], placed.angle, place=placed.where
        )
        if body := builder.add_object(item, avoid=others):
            self.grouped.append((body, group))
        elif decision.role == "spawn" and outlines:
            x0, y0, x1, y1 = item.box
            item.hero_size = x1 - x0, y1 - y0
            self.hero_group = group if self.hero_group is None else self.hero_group
        return body

    def _decide_role(
        self, placed: PlacedNode, label: ObjectName, group: int, sensor: bool, rigid: RigidBody | None
    ) -> RoleDecision:
        dynamic = rigid is not None and rigid.type == _DYNAMIC
        own = Metadata(tuple(filter(None, (placed.own.name, self.groups.stated(group)))))
        if given := self.builder.roles.named([label.numbered]) or self.builder.roles.given(
            own, Metadata(placed.parents)
        ):
            return given._replace(dynamic=dynamic)
        if not sensor and _jumps(placed):
            return RoleDecision("spawn", "the jump in its script", meaning="player")
        for part in () if sensor or dynamic else placed.components:
            if script := self._one_way_scripts.get(part.kind):
                return RoleDecision("one_way", f"its script {script!r}", meaning="one_way")
        possible: tuple[str, ...] = (
            _TRIGGERS if sensor else ("player",) if dynamic else (*_TRIGGERS[:4], "one_way")
        )
        if not sensor and not (rigid and rigid.type == _STATIC and placed.own.name.lower() != "player"):
            possible += ("player",)  # A static "PlayerWall" is no hero.
        inherited = [guess for guess in Metadata(placed.parents[:1]).by_names() if guess.meaning != "player"]
        # A sensor named "wall" is no wall, so its group may still say what it is.
        named = [
            guess for guess in own.by_names() if not sensor or guess.meaning in possible
        ] or own.by_names()
        for guess in (*named, *inherited)[:1]:
            if guess.meaning in possible:  # Not `spawn`: a collider named "start" is where the hero stands.
                if guess.meaning == "player":
                    return RoleDecision("spawn", guess.reason, meaning="player")
                return RoleDecision(guess.meaning, guess.reason, dynamic, meaning=guess.meaning)
        return (
            RoleDecision("zone", "being a sensor", dynamic)
            if sensor
            else RoleDecision("solid", "its collider", dynamic)
        )

    def _add_rectangle(self, placed: PlacedNode) -> Data | None:
        """Adds a node without a collider by its rectangle, if the user names it or it marks the start."""
        name = placed.own.name
        decision = self.builder.roles.named([name])
        if any(COLLIDER.fullmatch(part.kind) for node in placed.node.walk() for part in node.components):
            return None
        if not decision and _MARKER.fullmatch(name):
            decision = RoleDecision("spawn", f"name {name!r}", meaning="spawn")
        if not decision:
            if any(part.kind == "cc.Sprite" for part in placed.components):
                self.builder.report.leave_out(placed.where, placed.what, "a sprite with no collider")
            return None
        frame = placed.rect
        width, height = frame.content_size.width, frame.content_size.height
        x, y = -frame.anchor_point.x * width, -frame.anchor_point.y * height
        outline = shapes.rectangle((x, y, x + width, y + height), placed.local)
        label, position = self._label(placed), placed.world[4:]
        item = SourceObject(label, placed.what, decision, outline, position, placed.angle, place=placed.where)
        return self.builder.add_object(item)

    def _material(self, placed: PlacedNode, colliders: list[Collider], rigid: RigidBody | None) -> Data:
        """Returns the body's material. A collider with another friction or bounce gives its shapes that."""
        main = _main_collider(colliders)
        if not rigid or rigid.type != _DYNAMIC:
            return _surface(main)
        if any(collider.density != main.density and not collider.sensor for collider in colliders):
            self.builder.report.leave_out(
                placed.where, placed.what, "the density of all but its first collider"
            )
        if main.density <= 0.0:
            self.builder.report.guess(placed.where, placed.what, "density 1, as it has none")
            return _surface(main)
        return _surface(main) | {"density": main.density}

    def add_joints(self, placed: PlacedNode) -> None:
        own = next((self._ends[part] for part in placed.components if part in self._ends), JointEnd(None))
        for part in placed.components:
            if placed.active and part.kind.startswith("cc.") and "Joint" in part.kind:
                # With no other body, 3.x ties it to the world.
                free = part.connected is None and part.kind.endswith("2D")
                other = JointEnd("world") if free else self._ends.get(part.connected, JointEnd(None))
                add_joint(part, placed.what, own, other, self.builder)


def _main_collider(colliders: list[Collider]) -> Collider:
    return next((collider for collider in colliders if not collider.sensor), colliders[0])


def _surface(collider: Collider) -> Data:
    return {
        "friction": max(collider.friction, 0.0),
        "bounce": min(max(collider.restitution, 0.0), limits.BOUNCE),
    }


def _motion(rigid: RigidBody, speed_unit: float, spin_unit: float) -> Data:
    velocity = rounded_pair((rigid.linear_velocity.x * speed_unit, rigid.linear_velocity.y * speed_unit))
    fixed = rigid.fixed_rotation and rigid.type == _DYNAMIC
    found: Data = {
        "velocity": any(velocity) and velocity,
        "spin": not fixed and rounded(spin_unit * rigid.angular_velocity),
    }
    if rigid.type == _DYNAMIC:
        found |= {
            "damping": rigid.linear_damping,
            "spin_damping": rigid.angular_damping,
            "fixed_angle": fixed,
        }
    scaled = {"gravity_scale": rigid.gravity_scale} if rigid.gravity_scale != 1.0 else {}
    return {key: value for key, value in found.items() if value} | scaled
