"""Converts a scene's nodes to bodies."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from simcore.formats.importers import shapes
from simcore.formats.importers.builder import LevelBuilder, ObjectName
from simcore.formats.importers.cocos.graph import Component, Node, Project, SceneFile
from simcore.formats.importers.cocos.groups import Groups
from simcore.formats.importers.cocos.joints import METRE, JointEnd, add_joint
from simcore.formats.importers.cocos.schema import Collider, NodeData, NodeRect, RigidBody
from simcore.formats.importers.roles import Metadata, RoleDecision
from simcore.formats.importers.shapes import Data, rounded, rounded_pair
from simcore.geometry.affine import Affine
from simcore.geometry.maths import norm
from simcore.model.base import BLOCKING

_COLLIDER = re.compile(r"cc\.(?:Physics)?(Box|Circle|Polygon|Chain)Collider(?:2D)?")
_MARKER = re.compile(r"player|hero|(player|hero)?[ _-]?(spawn([ _-]?point)?|start[ _-]?point)", re.IGNORECASE)
_HERO = re.compile("player|hero", re.IGNORECASE)  # A collider named "start" is where the hero stands.
_STATIC, _DYNAMIC = 0, 2
_TRIGGERS = ("hazard", "goal", "pickup", "ladder", "zone", "no_draw")


class _PlacedNode(NamedTuple):
    """A node in the world."""

    node: Node
    own: NodeData
    parents: tuple[str, ...]  # The nearest first.
    world: Affine
    angle: float
    active: bool

    @property
    def where(self) -> str:
        return f"under {self.parents[0]!r}" if self.parents else ""

    @property
    def what(self) -> str:
        return f"node {self.own.name!r}" if self.own.name else "node"

    @property
    def parts(self) -> list[Component]:
        return [part for part in self.node.components if part.values.get("enabled", True)]

    @property
    def local(self) -> Affine:
        """The transform from the node to its body, which is turned but not scaled."""
        return self.world._replace(x=0.0, y=0.0).turned(-self.angle)


def read_cocos(data: Any, file: Path, builder: LevelBuilder) -> None:
    root = SceneFile(data, Project(file, builder.report)).root()
    # A scene's own transform is only where the editor was looking.
    tops = root.children if root.kind == "cc.Scene" else [root]
    nodes = list(_placed(tops, _PlacedNode(root, NodeData(), (), Affine(), 0.0, True), ()))
    if root.kind != "cc.Scene":
        builder.origin = nodes[0].world[4:]
    builder.names.update(placed.own.name for placed in nodes)
    builder.roles.offer(placed.own.name for placed in nodes)
    builder.layers += [placed.own.name for placed in nodes if placed.own.name and not placed.node.children]
    scene = _SceneImporter(builder, Groups(file))
    for placed in nodes:
        scene.add(placed)
    scene.groups.apply(scene.grouped, scene.hero_group, builder.report)
    for placed in nodes:
        scene.add_joints(placed)


def _placed(nodes: list[Node], parent: _PlacedNode, names: tuple[str, ...]) -> Iterator[_PlacedNode]:
    for node in nodes:
        own = NodeData.read(node.values, f"node {node.values.get('name')!r}")
        mirrored = parent.world.a * parent.world.d < parent.world.b * parent.world.c
        angle = rounded(parent.angle + (-own.angle if mirrored else own.angle))
        placed = _PlacedNode(
            node, own, names, own.transform().then(parent.world), angle, parent.active and own.active
        )
        yield placed
        yield from _placed(node.children, placed, (own.name, *names) if own.name else names)


class _SceneImporter:
    def __init__(self, builder: LevelBuilder, groups: Groups) -> None:
        self.builder, self.groups = builder, groups
        self.grouped: list[tuple[Data, int]] = []
        self.hero_group: int | None = None
        self._ends: dict[Component | None, JointEnd] = {}
        self._counts: Counter[str] = Counter()

    def add(self, placed: _PlacedNode) -> None:
        report, parts = self.builder.report, placed.parts
        colliders = [
            (match[1], Collider.read(part.values, placed.what, part.kind))
            for part in parts
            if (match := _COLLIDER.fullmatch(part.kind))
        ]
        if not placed.active:
            if colliders:
                report.leave_out(placed.where, placed.what, "it is not active")
            return
        for part in placed.node.components:
            if not part.kind.startswith(("cc.", "sp.", "dragonBones.")):
                report.leave_out(placed.where, placed.what, "what its script does")
            elif part.kind == "cc.TiledMap":
                report.leave_out(placed.where, placed.what, "its Tiled map; import that file itself")
            elif "Collider" in part.kind and not (part in parts and _COLLIDER.fullmatch(part.kind)):
                report.leave_out(
                    placed.where, placed.what, f"its {part.kind}, which is not enabled or not 2D"
                )
        motion = next((part for part in parts if part.kind in ("cc.RigidBody", "cc.RigidBody2D")), None)
        rigid = RigidBody.read(motion.values, placed.what, motion.kind) if motion else None
        body = self._add_body(placed, colliders, rigid) if colliders else self._add_rectangle(placed)
        if body and colliders:
            body |= self._material(placed, [collider for _, collider in colliders], rigid)
        if motion and rigid:
            if body and rigid.type != _STATIC:
                body |= _motion(rigid, motion.kind.endswith("2D"))
            name = body["id"] if body else "world" if rigid.type == _STATIC else None
            self._ends[motion] = JointEnd(name, placed.world[4:], placed.angle, rigid.type == _DYNAMIC)

    def _label(self, placed: _PlacedNode) -> ObjectName:
        layer = placed.parents[0] if placed.parents else "scene"
        self._counts[layer] += 1
        return ObjectName(placed.own.name, layer, self._counts[layer])

    def _add_body(
        self, placed: _PlacedNode, colliders: list[tuple[str, Collider]], rigid: RigidBody | None
    ) -> Data | None:
        builder = self.builder
        bit = rigid.group if rigid and rigid.group != 1 else colliders[0][1].group
        group = placed.own.group_index or min(max(bit.bit_length() - 1, 0), 31)
        sensors = [collider.sensor for _, collider in colliders]
        decision = self._decide_role(placed, group, all(sensors), rigid)
        outlines, main = [], _main_collider([collider for _, collider in colliders])
        for (kind, collider), sensor in zip(colliders, sensors, strict=True):
            if not (sensor and decision.role == "spawn" and not all(sensors)):
                role = {"role": "zone"} if sensor and decision.role in BLOCKING and not all(sensors) else {}
                own = role or {
                    key: value for key, value in _surface(collider).items() if value != _surface(main)[key]
                }
                outlines += [
                    shape | ({} if sensor and not role else own)
                    for shape in _outline(kind, collider, placed.local)
                ]
        if not placed.own.is_flat:
            builder.report.leave_out(placed.where, placed.what, "its skew, and any turn out of the plane")
        others = {self.groups.name(index) for index in range(32) if index != group}
        label, position = self._label(placed), placed.world[4:]
        body = builder.add_body(
            label, placed.what, decision, outlines, position, placed.angle, where=placed.where, avoid=others
        )
        if body:
            self.grouped.append((body, group))
        elif decision.role == "spawn" and outlines:
            x0, y0, x1, y1 = builder.markers[-1].box
            builder.markers[-1] = builder.markers[-1]._replace(size=(x1 - x0, y1 - y0))
            self.hero_group = group if self.hero_group is None else self.hero_group
        return body

    def _decide_role(
        self, placed: _PlacedNode, group: int, sensor: bool, rigid: RigidBody | None
    ) -> RoleDecision:
        dynamic = rigid is not None and rigid.type == _DYNAMIC
        own = Metadata(tuple(filter(None, (placed.own.name, self.groups.stated(group)))))
        if given := self.builder.roles.given(own, Metadata(placed.parents)):
            return given._replace(dynamic=dynamic)
        if not sensor and any(
            key in part.values for part in placed.parts for key in ("jumpspeed", "jumpheight")
        ):
            return RoleDecision("spawn", "the jump in its script")
        possible = _TRIGGERS if sensor else ("spawn",) if dynamic else (*_TRIGGERS[:4], "one_way", "spawn")
        inherited = [guess for guess in Metadata(placed.parents[:1]).by_names() if guess.meaning != "spawn"]
        for guess in (*own.by_names(), *inherited)[:1]:
            if guess.meaning in possible and (guess.meaning != "spawn" or _HERO.search(guess.reason)):
                return RoleDecision(guess.meaning, guess.reason, dynamic)
        return (
            RoleDecision("zone", "being a sensor", dynamic)
            if sensor
            else RoleDecision("solid", "its collider", dynamic)
        )

    def _add_rectangle(self, placed: _PlacedNode) -> Data | None:
        """Adds a node without a collider by its rectangle, if the user names it or it marks the start."""
        name = placed.own.name
        decision = self.builder.roles.named([name])
        if any(_COLLIDER.fullmatch(part.kind) for node in placed.node.walk() for part in node.components):
            return None
        if not decision and _MARKER.fullmatch(name):
            decision = RoleDecision("spawn", f"name {name!r}")
        if not decision:
            if any(part.kind == "cc.Sprite" for part in placed.parts):
                self.builder.report.leave_out(placed.where, placed.what, "a sprite with no collider")
            return None
        frames = (
            NodeRect.read(part.values, placed.what) for part in placed.parts if part.kind == "cc.UITransform"
        )
        frame = next(frames, placed.own)
        width, height = frame.content_size.width, frame.content_size.height
        x, y = -frame.anchor_point.x * width, -frame.anchor_point.y * height
        outline = shapes.rectangle((x, y, x + width, y + height), placed.local)
        return self.builder.add_body(
            self._label(placed),
            placed.what,
            decision,
            outline,
            placed.world[4:],
            placed.angle,
            where=placed.where,
        )

    def _material(self, placed: _PlacedNode, colliders: list[Collider], rigid: RigidBody | None) -> Data:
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

    def add_joints(self, placed: _PlacedNode) -> None:
        own = next((self._ends[part] for part in placed.parts if part in self._ends), JointEnd(None))
        for part in placed.parts:
            if placed.active and part.kind.startswith("cc.") and "Joint" in part.kind:
                # With no other body, 3.x ties it to the world.
                free = part.connected is None and part.kind.endswith("2D")
                other = JointEnd("world") if free else self._ends.get(part.connected, JointEnd(None))
                add_joint(part, placed.what, own, other, self.builder)


def _outline(kind: str, collider: Collider, local: Affine) -> list[Data]:
    place = Affine().moved(collider.offset.x, collider.offset.y).then(local)
    if kind == "Box":
        x, y = collider.size.width / 2.0, collider.size.height / 2.0
        return shapes.rectangle((-x, -y, x, y), place)
    if kind == "Circle":  # It stays round however its node is scaled.
        radius = collider.radius * norm(local.a, local.b)
        return shapes.ellipse((-radius, -radius, radius, radius), Affine().moved(place.x, place.y))
    points = [(point.x, point.y) for point in collider.points]
    if kind == "Polygon":
        return shapes.polygon(points, place)
    return shapes.line(points + points[:1] * collider.loop, place)


def _main_collider(colliders: list[Collider]) -> Collider:
    return next((collider for collider in colliders if not collider.sensor), colliders[0])


def _surface(collider: Collider) -> Data:
    return {"friction": collider.friction, "bounce": collider.restitution}


def _motion(rigid: RigidBody, is_3x: bool) -> Data:
    """Converts a body's motion. 2.x has px/s and a clockwise spin; 3.x m/s and a counter-clockwise one."""
    scale, sense = (METRE, 1.0) if is_3x else (1.0, -1.0)
    velocity = rounded_pair((rigid.linear_velocity.x * scale, rigid.linear_velocity.y * scale))
    fixed = rigid.fixed_rotation and rigid.type == _DYNAMIC
    found: Data = {
        "velocity": any(velocity) and velocity,
        "spin": not fixed and sense * rigid.angular_velocity,
    }
    if rigid.type == _DYNAMIC:
        found |= {
            "damping": rigid.linear_damping,
            "spin_damping": rigid.angular_damping,
            "fixed_angle": fixed,
        }
    scaled = {"gravity_scale": rigid.gravity_scale} if rigid.gravity_scale != 1.0 else {}
    return {key: value for key, value in found.items() if value} | scaled
