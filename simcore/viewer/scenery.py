"""What there is to draw in a run: the engine's own shapes, and when each one left the world."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any, NamedTuple

from simcore.engine.bodies import Body, Collider, DynamicBody
from simcore.engine.build import build_stroke
from simcore.engine.character.body import CharacterBody
from simcore.engine.movers import Mover
from simcore.engine.scene import Scene
from simcore.geometry.boxes import box_around, box_of_boxes
from simcore.geometry.convex import Convex
from simcore.geometry.maths import DEGREES, Box, Point
from simcore.geometry.outlines import regions
from simcore.model.base import each
from simcore.model.level import Hero, Level
from simcore.viewer import palette


class Line(NamedTuple):
    """All within `radius` of a polyline. With one point it is a disc."""

    points: Sequence[Point]
    radius: float


@dataclass(frozen=True)
class Figure:
    """Shapes that look alike and leave together: about the body's origin if `posed`, else in the world."""

    key: int
    body: str
    posed: bool
    colour: str
    opacity: float
    loops: list[Sequence[Point]]  # Holes run clockwise.
    lines: list[Line]
    box: Box
    facts: dict[str, Any]  # For the inspector.


@dataclass(frozen=True)
class Link:
    """A joint. Each end is a point of a posed body, or of the world if the body is None."""

    key: int
    ends: list[tuple[str | None, Point]]


class Scenery:
    """Starts as frame 0. Figures are listed back to front."""

    def __init__(self, level: Level) -> None:
        self.level = level
        self.figures: list[Figure] = []
        self.links: list[Link] = []
        self.gone: dict[int, int] = {}  # From the key of a figure or link to the tick that it left.
        self.curves = [curve for body in level.bodies if body.path for curve in body.path.curves()]
        self._keys: dict[str, int] = {}  # By address.
        self._holds: dict[int, list[list[int]]] = {}  # A link lasts while each end has one of these figures.
        self._colours = cycle(palette.DYNAMIC)
        self._boxes = [layer.box for layer in each(level.tiles)]
        self._boxes += [box_around(curve) for curve in self.curves] + each(level.pen.area)
        scene = Scene(level)
        for body in sorted(scene.bodies.values(), key=lambda body: body.moves + body.dynamic):
            self._add(body)
        if start := level.hero_start():
            self._add(CharacterBody(level.hero or Hero(), start, level.tick_rate, 0.0))
        if level.joints:
            self._add_links(scene)

    @property
    def extent(self) -> Box:
        """Round everything, where it began."""
        return box_of_boxes(self._boxes or [(0.0, 0.0, 0.0, 0.0)])

    def add_stroke(self, name: str, points: Sequence[Point]) -> None:
        self._add(build_stroke(name, points, self.level.pen))

    def remove(self, tick: int, address: Mapping[str, Any]) -> None:
        """Takes a frame's note that a part or a joint has left."""
        if (key := self._keys.get(_spelt(address))) is not None:
            self.gone.setdefault(key, tick)
            for link, ends in self._holds.items():
                if any(all(figure in self.gone for figure in end) for end in ends):
                    self.gone.setdefault(link, tick)

    def _next_key(self, addresses: Iterable[Mapping[str, Any]]) -> int:
        key = len(self.figures) + len(self.links)
        self._keys |= dict.fromkeys(map(_spelt, addresses), key)
        return key

    def _add(self, body: Body) -> None:
        kind = _kind(body)
        posed = kind not in ("tiles", "static")
        own = {"hero": palette.HERO, "stroke": palette.INK, "mover": palette.MOVER}.get(kind)
        own = next(self._colours) if kind == "dynamic" else own
        groups: dict[object, list[Collider]] = {}
        for part in body.colliders:  # Tiles with the same names leave together, so they merge with no seam.
            groups.setdefault(part if part.role == "pickup" else part.names, []).append(part)
        for parts in sorted(groups.values(), key=lambda parts: parts[0].blocks):
            first = parts[0]
            sheets = [part.sheet for part in parts for _ in part.pieces]
            placed = [piece for part in parts for piece in part.placed()]
            pieces = [piece for part in parts for piece in part.pieces] if posed else placed
            self._boxes += [piece.box for piece in placed] if kind != "tiles" else []
            facts = _facts(first, kind)
            solid = palette.TAGGED if kind == "tiles" and "tags" in facts else own
            figure = Figure(
                key=self._next_key(part.address for part in parts),
                body=body.id,
                posed=posed,
                colour=solid
                if solid and first.role == "solid"
                else palette.ROLES.get(first.role, palette.GUIDE),
                opacity=1.0 if first.blocks else palette.SHEER,
                loops=_loops(pieces, sheets, merged=not posed),
                lines=_lines(pieces),
                box=box_of_boxes(piece.box for piece in pieces),
                facts=facts,
            )
            self.figures.append(figure)

    def _add_links(self, scene: Scene) -> None:
        from simcore.engine.physics.joints import Joint  # This loads pymunk.

        keys: dict[str, list[int]] = {}
        for figure in self.figures:
            keys.setdefault(figure.body, []).append(figure.key)
        for joint in self.level.joints:
            tie = Joint(joint, scene)
            names = [end.id if end and end.moves else None for end in tie.ends]
            link = Link(self._next_key([{"joint": joint.id}]), list(zip(names, tie.anchors, strict=True)))
            self.links.append(link)
            self._holds[link.key] = [keys[end.id] for end in tie.ends if end]


def _spelt(address: Mapping[str, Any]) -> str:
    return json.dumps(address, sort_keys=True)


def _kind(body: Body) -> str:
    if body.id in ("hero", "tiles") or body.id.startswith("stroke-"):
        return body.id.partition("-")[0]
    return "dynamic" if body.dynamic else "mover" if isinstance(body, Mover) else "static"


def _loops(pieces: list[Convex], sheets: list[int | None], merged: bool) -> list[Sequence[Point]]:
    flat = [(piece, sheet) for piece, sheet in zip(pieces, sheets, strict=True) if not piece.radius]
    if not merged or len(flat) < 2:
        return [piece.points for piece, _ in flat]
    found = regions([piece for piece, _ in flat], [sheet for _, sheet in flat])
    return [loop for outer, holes in found for loop in (outer, *holes)]


def _lines(pieces: list[Convex]) -> list[Line]:
    """Circles, and capsules joined end to end."""
    chains: list[tuple[list[Point], float]] = []
    for piece in pieces:
        points, radius = piece.points, piece.radius
        if chains and (chains[-1][0][-1], chains[-1][1]) == (points[0], radius):
            chains[-1][0].extend(points[1:])
        elif radius:
            chains.append((list(points), radius))
    return [Line(*chain) for chain in chains]


def _facts(part: Collider, kind: str) -> dict[str, Any]:
    body = part.body
    facts: dict[str, Any] = {"kind": kind}
    if kind == "static":
        facts |= {"x": body.start.x, "y": body.start.y, "angle": body.start_angle * DEGREES}
    if kind != "hero":
        facts["role"] = part.role
        if tags := sorted(part.names - {body.id, part.role, "stroke"}):
            facts["tags"] = tags
        if part.blocks:
            facts |= {"friction": part.friction, "bounce": part.bounce}
    if isinstance(body, DynamicBody | CharacterBody):
        facts["mass"] = body.mass
    return facts
