"""Finds whether a character went right through a hazard, a pickup or a zone within a tick."""

from itertools import accumulate, pairwise

from simcore.engine.bodies import Collider, MovingBody
from simcore.engine.character.body import CharacterBody
from simcore.engine.character.movement import Obstacles
from simcore.geometry.impact import meet_in_passing
from simcore.geometry.maths import TOUCH, Point, distance
from simcore.geometry.sweeps import Obstacle, sweep


def passed_through(
    character: CharacterBody, sensor: Obstacle[Collider], path: list[Point], solids: Obstacles
) -> bool:
    """Tells whether it met a sensor that it touches at neither end of the tick.

    `path` holds where it started, and each point at which a slope turned it.
    """
    body = sensor.owner.body
    points = _round_corners(character, [*path, (character.x, character.y)], solids)
    lengths = list(accumulate((distance(a, b) for a, b in pairwise(points)), initial=0.0))
    times = [length / lengths[-1] for length in lengths[:-1]] + [1.0] if lengths[-1] else [0.0, 1.0]
    if isinstance(body, MovingBody) and body.turn():
        track = [(time, x, y, 0.0) for time, (x, y) in zip(times, points, strict=False)]
        (box,) = character.collider.pieces
        return meet_in_passing(box, track, sensor.piece.unplaced(body.pose), body.track())
    # Seen from the sensor in its new place, the character's earlier points lie where that has dragged them.
    sx, sy = body.shift_at(points[0]) if isinstance(body, MovingBody) else (0.0, 0.0)
    seen = [
        (x + sx * (1.0 - time), y + sy * (1.0 - time)) for time, (x, y) in zip(times, points, strict=False)
    ]
    return sensor.nearest_plane(*seen[0])[0] > TOUCH and any(
        sensor.crossing(x0, y0, x1 - x0, y1 - y0) for (x0, y0), (x1, y1) in pairwise(seen)
    )


def _round_corners(character: CharacterBody, points: list[Point], solids: Obstacles) -> list[Point]:
    """Where the last stretch would cut through a static solid, makes it go across and then up or down."""
    (x0, y0), (x1, y1) = points[-2:]
    if x0 == x1 or y0 == y1:
        return points
    walls = [o for o in solids if not (o.one_way or o.owner.body.moves)]
    least = character.box.floor_normal
    cuts = sweep(walls, x0, y0, x1 - x0, y1 - y0, least) and not sweep(walls, x0, y0, x1 - x0, 0.0, least)
    return [*points[:-1], (x1, y0), points[-1]] if cuts else points
