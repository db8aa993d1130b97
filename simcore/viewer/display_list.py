"""Lists what there is to draw in a run: the engine's own shapes, and when each left the world."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any, NamedTuple

from simcore.engine.bodies import Body, Collider, DynamicBody
from simcore.engine.build import build_hero, build_stroke
from simcore.engine.character.body import CharacterBody
from simcore.engine.movers import Mover
from simcore.engine.scene import Scene
from simcore.geometry.boxes import box_around, box_of_boxes
from simcore.geometry.convex import Convex
from simcore.geometry.maths import DEGREES, Box, Point
from simcore.geometry.outlines import regions
from simcore.model.base import each
from simcore.model.level import Level
from simcore.viewer import palette


class Polyline(NamedTuple):
    """A polyline with round ends, `radius` thick on each side. With one point it is a disc."""

    points: Sequence[Point]
    radius: float


@dataclass(frozen=True)
class Drawable:
    """Shapes that look alike and leave together: about the body's origin if it moves, else in the world."""

    key: int
    body: str
    kind: str
    moves: bool
    colour: str
    opacity: float
    loops: list[Sequence[Point]]  # Holes run clockwise.
    lines: list[Polyline]
    box: Box
    properties: dict[str, Any]  # For the inspector.


@dataclass(frozen=True)
class JointDrawable:
    """A joint. Each end is a point of a moving body, or of the world if the body is None."""

    key: int
    ends: list[tuple[str | None, Point]]


class DisplayList:
    """The drawables of a level, back to front, and those that its run adds."""

    def __init__(self, level: Level) -> None:
        self.level = level
        self.drawables: list[Drawable] = []
        self.joints: list[JointDrawable] = []
        self.removed_at: dict[int, int] = {}  # From the key of a drawable or joint to the tick that it left.
        self.curves = [curve for body in level.bodies if body.path for curve in body.path.curves()]
        self._keys: dict[str, int] = {}  # By address.
        self._joint_ends: dict[int, list[list[int]]] = {}  # A joint lasts while each end keeps one of these.
        self._colours = cycle(palette.DYNAMIC)
        self._boxes = [layer.box for layer in each(level.tiles)]
        self._boxes += [box_around(curve) for curve in self.curves] + each(level.pen.area)
        scene = Scene(level)
        for body in sorted(scene.bodies.values(), key=lambda body: body.moves + body.dynamic):
            self._add(body, _kind(body))
        if start := level.hero_start():
            self._add(build_hero(level, start, 0.0), "hero")
        if level.joints:
            self._add_joints(scene)

    @property
    def extent(self) -> Box:
        """The box round everything, where it began."""
        return box_of_boxes(self._boxes or [(0.0, 0.0, 0.0, 0.0)])

    def add_stroke(self, name: str, points: Sequence[Point]) -> None:
        self._add(build_stroke(name, points, self.level.pen), "stroke")

    def remove(self, tick: int, address: Mapping[str, Any]) -> None:
        """Records that a collider or a joint has left the world."""
        if (key := self._keys.get(_address_key(address))) is not None:
            self.removed_at.setdefault(key, tick)
            for joint, ends in self._joint_ends.items():
                if any(all(drawable in self.removed_at for drawable in end) for end in ends):
                    self.removed_at.setdefault(joint, tick)

    def _next_key(self, addresses: Iterable[Mapping[str, Any]]) -> int:
        key = len(self.drawables) + len(self.joints)
        self._keys |= dict.fromkeys(map(_address_key, addresses), key)
        return key

    def _add(self, body: Body, kind: str) -> None:
        moves = kind not in ("tiles", "static")
        own = {"hero": palette.HERO, "stroke": palette.INK, "mover": palette.MOVER}.get(kind)
        own = next(self._colours) if kind == "dynamic" else own
        groups: dict[object, list[Collider]] = {}
        for collider in body.colliders:  # Tiles with the same names leave together, so they can merge.
            groups.setdefault(collider if collider.role == "pickup" else collider.names, []).append(collider)
        for colliders in sorted(groups.values(), key=lambda colliders: colliders[0].blocks):
            first = colliders[0]
            sheets = [collider.sheet for collider in colliders for _ in collider.pieces]
            placed = [piece for collider in colliders for piece in collider.placed()]
            pieces = [piece for collider in colliders for piece in collider.pieces] if moves else placed
            self._boxes += [piece.box for piece in placed] if kind != "tiles" else []
            properties = _properties(first, kind)
            solid = palette.TAGGED if kind == "tiles" and "tags" in properties else own
            drawable = Drawable(
                key=self._next_key(collider.address for collider in colliders),
                body=body.id,
                kind=kind,
                moves=moves,
                colour=solid
                if solid and first.role == "solid"
                else palette.ROLES.get(first.role, palette.GUIDE),
                opacity=1.0 if first.blocks else palette.SENSOR_OPACITY,
                loops=_loops(pieces, sheets, merged=not moves),
                lines=_lines(pieces),
                box=box_of_boxes(piece.box for piece in pieces),
                properties=properties,
            )
            self.drawables.append(drawable)

    def _add_joints(self, scene: Scene) -> None:
        from simcore.engine.physics.joints import Joint  # This loads pymunk.

        keys: dict[str, list[int]] = {}
        for drawable in self.drawables:
            keys.setdefault(drawable.body, []).append(drawable.key)
        for definition in self.level.joints:
            joint = Joint(definition, scene)
            names = [end.id if end and end.moves else None for end in joint.ends]
            key = self._next_key([{"joint": definition.id}])
            self.joints.append(JointDrawable(key, list(zip(names, joint.anchors, strict=True))))
            self._joint_ends[key] = [keys[end.id] for end in joint.ends if end]


def _address_key(address: Mapping[str, Any]) -> str:
    return json.dumps(address, sort_keys=True)


def _kind(body: Body) -> str:
    if any("layer" in collider.address for collider in body.colliders):
        return "tiles"
    return "dynamic" if body.dynamic else "mover" if isinstance(body, Mover) else "static"


def _loops(pieces: list[Convex], sheets: list[int | None], merged: bool) -> list[Sequence[Point]]:
    flat = [(piece, sheet) for piece, sheet in zip(pieces, sheets, strict=True) if not piece.radius]
    if not merged or len(flat) < 2:
        return [piece.points for piece, _ in flat]
    found = regions([piece for piece, _ in flat], [sheet for _, sheet in flat])
    return [loop for outer, holes in found for loop in (outer, *holes)]


def _lines(pieces: list[Convex]) -> list[Polyline]:
    """Returns the circles, and the capsules joined end to end."""
    chains: list[tuple[list[Point], float]] = []
    for piece in pieces:
        points, radius = piece.points, piece.radius
        if chains and (chains[-1][0][-1], chains[-1][1]) == (points[0], radius):
            chains[-1][0].extend(points[1:])
        elif radius:
            chains.append((list(points), radius))
    return [Polyline(*chain) for chain in chains]


def _properties(collider: Collider, kind: str) -> dict[str, Any]:
    body = collider.body
    properties: dict[str, Any] = {}
    if kind == "static":
        properties |= {"x": body.start.x, "y": body.start.y, "angle": body.start_angle * DEGREES}
    if kind != "hero":
        properties["role"] = collider.role
        if tags := sorted(collider.names - {body.id, collider.role, "stroke"}):
            properties["tags"] = tags
        if collider.blocks:
            properties |= {"friction": collider.friction, "bounce": collider.bounce}
    if isinstance(body, DynamicBody | CharacterBody):
        properties["mass"] = body.mass
    return properties
