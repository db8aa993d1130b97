"""The shapes that pages and pictures draw, and how they are made from the engine's colliders."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from simcore.engine.bodies import Collider, DynamicBody, Kind
from simcore.engine.character.body import CharacterBody
from simcore.geometry.boxes import box_of_boxes
from simcore.geometry.convex import Convex
from simcore.geometry.maths import DEGREES, Box, Point
from simcore.geometry.outlines import regions
from simcore.model import bodies as schema
from simcore.viewer import palette
from simcore.viewer.styles import Style, tags_of
from simcore.viewer.symbols import Line, emitter_arrows, force_arrows


class Polyline(NamedTuple):
    """A polyline with round ends, `radius` thick on each side. With one point it is a disc."""

    points: Sequence[Point]
    radius: float


@dataclass(frozen=True)
class Drawable:
    """Shapes that look alike and leave together: about the body's origin if it moves, else in the world."""

    key: int
    body: str
    kind: Kind
    moves: bool
    since: int  # The tick at which it came.
    label: str  # What the legend calls it.
    colour: str
    opacity: float
    loops: list[Sequence[Point]]  # Holes run clockwise.
    lines: list[Polyline]
    symbols: list[Line]  # Thin lines, such as the arrows of a force.
    box: Box
    properties: dict[str, Any]  # For the inspector.


@dataclass(frozen=True)
class JointDrawable:
    """A joint. Each end is a point of a moving body, or of the world if the body is None.

    A line joins the first two ends. For a slider those are its rail's, and a third is what slides.
    """

    key: int
    type: str
    ends: list[tuple[str | None, Point]]


def make_drawable(
    key: int, colliders: Sequence[Collider], style: Style, moves: bool, since: int, spec: schema.Body | None
) -> Drawable:
    """Joins colliders of one body that have the same names. `spec` is its entry in the level, if any."""
    first = colliders[0]
    sheets = [collider.sheet for collider in colliders for _ in collider.pieces]
    pieces = [piece for collider in colliders for piece in (collider.pieces if moves else collider.placed())]
    is_opaque = first.blocks or isinstance(first.body, CharacterBody)
    return Drawable(
        key=key,
        body=first.body.id,
        kind=first.body.kind,
        moves=moves,
        since=since,
        label=style.label,
        colour=style.colour,
        opacity=1.0 if is_opaque else palette.SENSOR_OPACITY,
        loops=_loops(pieces, sheets, merged=not moves),
        lines=_lines(pieces),
        symbols=_symbols(first, spec, moves) if spec else [],
        box=box_of_boxes(piece.box for piece in pieces),
        properties=_properties(first, moves) | (_effects(spec) if spec else {}),
    )


def _symbols(collider: Collider, spec: schema.Body, moves: bool) -> list[Line]:
    body, box = collider.body, box_of_boxes(piece.box for piece in collider.pieces)
    lines = [*force_arrows(spec, box)] if collider.role == "zone" else []
    lines += emitter_arrows(spec, box) if collider is body.colliders[0] else ()
    return lines if moves else [list(map(body.start.to_world, line)) for line in lines]


def _effects(spec: schema.Body) -> dict[str, Any]:
    effects = {"force": spec.force, "attract": spec.attract, "emits": spec.emitter and spec.emitter.prefab}
    return {key: value for key, value in effects.items() if value}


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


def _properties(collider: Collider, moves: bool) -> dict[str, Any]:
    body = collider.body
    properties: dict[str, Any] = {}
    if not moves and body.kind is not Kind.TILES:
        properties |= {"x": body.start.x, "y": body.start.y, "angle": body.start_angle * DEGREES}
    if tags := tags_of(collider):
        properties["tags"] = tags
    if not isinstance(body, CharacterBody):
        properties["role"] = collider.role
        if collider.blocks:
            properties |= {"friction": collider.friction, "bounce": collider.bounce}
    if isinstance(body, DynamicBody | CharacterBody):
        properties["mass"] = body.mass
    return properties
