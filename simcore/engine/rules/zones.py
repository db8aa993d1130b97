"""Measures how far bodies are from being inside a zone, for the `inside` condition."""

from math import inf
from typing import Final

from simcore.engine.bodies import Body, MovingBody
from simcore.engine.scene import Scene
from simcore.geometry.boxes import grown
from simcore.geometry.convex import Convex, point_gap
from simcore.geometry.maths import TOUCH, Point

RecheckDistance = tuple[Body, float, float]  # A body, how far it may go and how far it may turn.

_FEW_PIECES: Final = 16  # A static zone with no more is measured whole; a larger one, only near each body.
_SIGHT: Final = 16.0  # In a body's thicknesses. Any distance would do; this one suits the scale.


def enough_inside(scene: Scene, name: str, zone: str, count: int, rechecks: list[RecheckDistance]) -> bool:
    """Tells whether so many bodies have their centres in the zone, and adds when to ask again.

    If it would take n bodies to cross the zone's edge to change the answer, the n - 1 nearest need no watch.
    """
    colliders = scene.named(zone)
    carriers = list(dict.fromkeys(collider.body for collider in colliders if collider.body.moves))
    few = sum(len(collider.pieces) for collider in colliders if not collider.body.moves) <= _FEW_PIECES
    pieces = [(c.body, piece, piece.is_box) for c in colliders if few or c.body.moves for piece in c.placed()]
    inside: list[tuple[float, int]] = []
    outside: list[tuple[float, int]] = []
    bodies = scene.bodies_named(name)
    for number, body in enumerate(bodies):
        centre, nearest, near = body.world_centre(), inf, pieces
        if not few:
            nearest = _SIGHT * max(collider.min_thickness for collider in body.colliders)
            found = scene.static_near(grown((*centre, *centre), nearest))
            near = pieces + [(c.body, piece, False) for c, piece in found if zone in c.names]
        for owner, piece, is_box in near:
            if owner is not body:
                nearest = min(nearest, _gap_at_least(centre, piece, is_box) - TOUCH)
        (inside if nearest <= 0.0 else outside).append((abs(nearest), number))
    holds = len(inside) >= count
    watched = sorted(inside)[len(inside) - count :] if holds else sorted(outside)[count - len(inside) - 1 :]
    for gap, number in watched:
        _add_recheck(rechecks, bodies[number], 0.99 * gap / (2.0 if carriers else 1.0), by_centre=True)
    for carrier in carriers if watched else ():
        _add_recheck(rechecks, carrier, 0.99 * watched[0][0] / 2.0, by_centre=False)
    return holds


def _gap_at_least(point: Point, piece: Convex, is_box: bool) -> float:
    """Returns the signed distance to a piece, or a quick one of the same sign that is no longer."""
    x0, y0, x1, y1 = piece.box
    beyond = max(x0 - point[0], point[0] - x1, y0 - point[1], point[1] - y1)
    return beyond if beyond > 2.0 * TOUCH or (is_box and beyond <= 0.0) else point_gap(point, piece)


def _add_recheck(rechecks: list[RecheckDistance], body: Body, room: float, by_centre: bool) -> None:
    if by_centre and body.dynamic:  # The step loop watches a dynamic body's centre of mass.
        rechecks.append((body, room, inf))
    elif body.moves:
        reach = 2.0 * body.radius if isinstance(body, MovingBody) else inf
        rechecks.append((body, room / 2.0, room / (2.0 * reach) if room < inf else inf))
