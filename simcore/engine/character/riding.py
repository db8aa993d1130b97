"""Lets moving bodies carry, push and crush a character.

The carrier says where the character would go. Each obstacle in the way then adds the one face that it must
stay outside, and it goes to the nearest place that satisfies them all at once. So the order in which bodies
are written does not matter, and a squeeze shows as there being no such place.
"""

from typing import Final

from simcore.engine.bodies import Collider, DynamicBody, MovingBody
from simcore.engine.character.body import CharacterBody, Support
from simcore.engine.character.movement import Obstacles, snap_to_floor
from simcore.geometry.maths import TOUCH, Point, distance, lerp, norm
from simcore.geometry.sweeps import FACET_GAP, Obstacle, Plane, nearest_free

_MAX_LEVERAGE: Final = 2.0  # A wedge that would throw it this many times faster than it closes is a crush.
_MAX_PUSH: Final = 1.5  # How many times as far as its proxy rigid bodies may push it.
_MAX_SQUEEZE: Final = 1 / 3  # Of its narrower side: how far a heavier body may be pressed into it.


def carrier(character: CharacterBody) -> tuple[MovingBody, Point] | None:
    """Returns the body that a character moves with, and the point by which it holds on.

    Of several floors, the one that ends up highest carries; then the one nearest under its
    centre; then one that moves; then the first written.
    """

    def rank(support: Support) -> tuple[float, float, bool, int]:
        collider, foot = support.obstacle.owner, character.foot(support)
        rise = collider.body.shift_at(foot)[1] if isinstance(collider.body, MovingBody) else 0.0
        return (
            round(rise / TOUCH),
            -round(abs(foot[0] - character.x) / TOUCH),
            collider.body.moves,
            -collider.number,
        )

    if character.climbing:
        collider, point = character.ladders[0].owner, (character.x, character.y)
    elif supports := [support for support in character.supports if not support.obstacle.owner.gone]:
        support = max(supports, key=rank)
        collider, point = support.obstacle.owner, character.foot(support)
    else:
        return None
    return (collider.body, point) if isinstance(collider.body, MovingBody) and not collider.gone else None


def ride(character: CharacterBody, obstacles: Obstacles, shove: float, jammed: bool) -> None:
    """Moves the character as the bodies about it have moved in this tick, or marks it crushed.

    `shove` is how far the physics moved its proxy, beyond its own motion. Rigid bodies move it
    little farther than that, so a pebble that shoots from underfoot cannot throw it. If the proxy is
    `jammed`, even a light body has something behind it, and can crush.
    """
    start = character.x, character.y
    held = carrier(character)
    shift = held[0].shift_at(held[1]) if held else (0.0, 0.0)
    wanted = start[0] + shift[0], start[1] + shift[1]
    base = start if held and held[0].dynamic else wanted
    pressing = obstacles
    if character.climbing:  # The ladder bears a load, so the load does not push it.
        obstacles = [obstacle for obstacle in obstacles if not _is_load(character, obstacle, wanted)]
    place = _nearest_free_place(character, obstacles, wanted)
    firm = [obstacle for obstacle in obstacles if not obstacle.owner.body.dynamic]
    give = _MAX_PUSH * shove + 2.0 * character.step_height
    if len(firm) < len(obstacles) and (place is None or distance(base, place) > give):
        aim = (
            place
            or _nearest_free_place(character, [o for o in obstacles if o.owner.body.dynamic], wanted)
            or wanted
        )
        place = _nearest_free_place(character, firm, lerp(base, aim, give / max(distance(base, aim), give)))
    if place is None:  # One-way platforms let the character through.
        place = _nearest_free_place(character, [obstacle for obstacle in firm if not obstacle.one_way], base)
    if place and any(_squeezes(character, obstacle, place, jammed) for obstacle in pressing):
        place = None
    if place is None:
        character.crushed = True
        return
    character.x, character.y = place
    if character.supports and not character.climbing:
        slack = max(_slack(character, support.obstacle, support.swing) for support in character.supports)
        if most := slack + distance(place, wanted) * character.max_gradient:
            snap_to_floor(character, obstacles, most)


def _is_load(character: CharacterBody, obstacle: Obstacle[Collider], place: Point) -> bool:
    return obstacle.owner.body.dynamic and obstacle.nearest_plane(*place)[1][1] <= -character.box.floor_normal


def _squeezes(character: CharacterBody, obstacle: Obstacle[Collider], place: Point, jammed: bool) -> bool:
    body = obstacle.owner.body
    heavy = isinstance(body, DynamicBody) and (jammed or body.mass >= character.mass) and not obstacle.one_way
    return heavy and obstacle.nearest_plane(*place)[0] < -_MAX_SQUEEZE * character.collider.min_thickness


def _slack(character: CharacterBody, obstacle: Obstacle[Collider], last_swing: float = 0.0) -> float:
    """Returns how far a body's turn can open or close a gap to a box that moves with it but stays upright."""
    body = obstacle.owner.body
    if not isinstance(body, MovingBody):
        return 0.0
    swing = last_swing if body.gone else body.swing()  # No snapshot holds a removed body's pose.
    slack = 2.0 * swing * norm(character.box.half_width, character.box.half_height)
    if slack and obstacle.piece.radius:
        slack += max(FACET_GAP, obstacle.piece.radius * 1e-4)
    return slack + (character.step_height if body.dynamic else 0.0)


def _nearest_free_place(character: CharacterBody, obstacles: Obstacles, wanted: Point) -> Point | None:
    start = character.x, character.y
    # Seen from each obstacle in its new place, it sets out from where that has dragged it.
    origins = {}
    for obstacle in obstacles:
        body = obstacle.owner.body
        shift = body.shift_at(start) if isinstance(body, MovingBody) else (0.0, 0.0)
        origins[obstacle] = start[0] + shift[0], start[1] + shift[1]
    planes: list[Plane] = []
    place: Point | None = wanted
    drive = distance(start, wanted)
    while place:
        met = [
            (found, o)
            for o, origin in origins.items()
            if (found := _crossed_face(character, o, origin, place))
        ]
        if not met:
            return place if distance(start, place) <= _MAX_LEVERAGE * drive + TOUCH else None
        (_, plane), obstacle = min(met, key=lambda item: item[0][0])
        origin = origins.pop(obstacle)
        sunk = max(0.0, -obstacle.nearest_plane(*origin)[0])
        if not obstacle.owner.body.dynamic:  # A mover that has appeared on top of it has no leverage.
            sunk = min(sunk, _slack(character, obstacle) + FACET_GAP)
        drive = max(drive, distance(start, origin) + sunk)
        planes.append(plane)
        place = nearest_free(wanted, planes)
    return None


def _crossed_face(
    character: CharacterBody, obstacle: Obstacle[Collider], origin: Point, place: Point
) -> tuple[float, Plane] | None:
    """Returns the face of an obstacle that it would cross, and how early; a sunk one is earliest."""
    outside, plane = obstacle.nearest_plane(*origin)
    if outside >= -TOUCH:
        return obstacle.entry(*origin, place[0] - origin[0], place[1] - origin[1], character.box.floor_normal)
    if obstacle.one_way and (plane[1] < character.box.floor_normal or -outside > _slack(character, obstacle)):
        return None
    return (outside, plane) if plane[0] * place[0] + plane[1] * place[1] < plane[2] - TOUCH else None
