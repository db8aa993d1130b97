"""Places nodes and their colliders in the world, as each of Cocos's collision systems does."""

import re
from collections.abc import Iterator
from math import copysign
from typing import NamedTuple

from simcore.formats.importers import shapes
from simcore.formats.importers.cocos.graph import Component, Node
from simcore.formats.importers.cocos.schema import Collider, NodeData, NodeRect
from simcore.formats.importers.shapes import LINE_WIDTH, Data, rounded
from simcore.geometry.affine import Affine
from simcore.geometry.maths import Point, norm

COLLIDER = re.compile(r"cc\.(?:Physics)?(Box|Circle|Polygon|Chain)Collider(?:2D)?")


def is_physics(kind: str) -> bool:
    """Tells Box2D's colliders from the plain ones of 2.x, which only report overlaps to scripts."""
    return kind.startswith("cc.Physics") or kind.endswith("2D")


class PlacedNode(NamedTuple):
    """A node in the world."""

    node: Node
    own: NodeData
    parents: tuple[str, ...] = ()  # The nearest first.
    world: Affine = Affine()
    drawn_angle: float = 0.0  # Reversed under a mirrored parent.
    summed_angle: float = 0.0
    multiplied_scale: Point = (1.0, 1.0)
    active: bool = True

    @property
    def where(self) -> str:
        return f"under {self.parents[0]!r}" if self.parents else ""

    @property
    def what(self) -> str:
        return f"node {self.own.name!r}" if self.own.name else "node"

    @property
    def components(self) -> list[Component]:
        return [component for component in self.node.components if component.values.get("enabled", True)]

    @property
    def colliders(self) -> list[tuple[str, Data]]:
        return [(part.kind, part.values) for part in self.components if COLLIDER.fullmatch(part.kind)]

    @property
    def rect(self) -> NodeRect:
        frame = next((part for part in self.components if part.kind == "cc.UITransform"), None)
        return NodeRect.read(frame.values, self.what) if frame else self.own

    @property
    def _has_2x_physics(self) -> bool:
        return any(c.kind == "cc.RigidBody" or c.kind.startswith("cc.Physics") for c in self.components)

    @property
    def angle(self) -> float:
        """Its body's angle. The physics of 2.x adds its ancestors' angles, whatever their scales."""
        return self.summed_angle if self._has_2x_physics else self.drawn_angle

    @property
    def local(self) -> Affine:
        """The transform from the node to its body, which is turned but not scaled."""
        return self.world._replace(x=0.0, y=0.0).turned(-self.angle)

    @property
    def physics_scale(self) -> Point:
        """The scale that Box2D's shapes get. 2.x multiplies its ancestors' scales, whatever their angles."""
        if self._has_2x_physics:
            return self.multiplied_scale
        a, b, c, d, _, _ = self.local
        return copysign(norm(a, b), a), copysign(norm(c, d), d)


def place_nodes(nodes: list[Node], parent: PlacedNode, names: tuple[str, ...] = ()) -> Iterator[PlacedNode]:
    """Yields the nodes and their descendants, each after its parent."""
    mirrored = parent.world.a * parent.world.d < parent.world.b * parent.world.c
    for node in nodes:
        own = NodeData.read(node.values, f"node {node.values.get('name')!r}")
        (scale_x, scale_y), (parent_x, parent_y) = own.own_scale, parent.multiplied_scale
        placed = PlacedNode(
            node,
            own,
            names,
            own.transform().then(parent.world),
            rounded(parent.drawn_angle + (-own.angle if mirrored else own.angle)),
            rounded(parent.summed_angle + own.angle),
            (scale_x * parent_x, scale_y * parent_y),
            parent.active and own.active,
        )
        yield placed
        yield from place_nodes(node.children, placed, (own.name, *names) if own.name else names)


def collider_shapes(kind: str, collider: Collider, placed: PlacedNode) -> list[Data]:
    """Returns the shapes of a collider component, about its body."""
    local = Affine().scaled(*placed.physics_scale) if is_physics(kind) else placed.local
    if is_physics(kind) and ("Box" in kind or "Circle" in kind):  # Only polygons and chains are mirrored.
        local = Affine().scaled(abs(local.a), abs(local.d))
    points = [(point.x, point.y) for point in collider.points]
    if "Chain" in kind:  # It ignores its offset.
        return shapes.line(points + points[:1] if collider.loop else points, local)
    place = Affine().moved(collider.offset.x, collider.offset.y).then(local)
    if "Polygon" in kind:
        return shapes.polygon(points, place)
    centre = Affine().moved(place.x, place.y)
    if "Circle" in kind:  # It stays round however its node is scaled.
        radius = collider.radius * norm(local.a, local.b)
        return shapes.ellipse((-radius, -radius, radius, radius), centre)
    x, y = collider.size.width / 2.0, collider.size.height / 2.0
    if is_physics(kind):
        x, y, place = x * local.a, y * local.d, centre
        if bool(x) != bool(y):  # Box2D keeps a box with no thickness, and its skin blocks.
            x, y = x or LINE_WIDTH / 2.0, y or LINE_WIDTH / 2.0
    return shapes.rectangle((-x, -y, x, y), place)
