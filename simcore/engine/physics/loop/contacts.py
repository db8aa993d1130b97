"""Notes each contact that Chipmunk finds, and sets its material or rejects it."""

from math import trunc
from typing import Any

from simcore.engine.physics import layout as at
from simcore.engine.physics.chipmunk import Doubles, doubles, lib
from simcore.engine.physics.loop.forces import apply_field
from simcore.engine.physics.loop.primitives import (
    Pointer,
    Run,
    add_felt,
    add_watched,
    record_of,
    shapes_of,
    void_pointer,
)

ContactSet = Any  # A cpContactPointSet.
Vect = Any  # A cpVect.


def pre_solve(arbiter: Pointer, _space: Pointer, run: Run) -> None:
    """Is Chipmunk's callback for two shapes that touch. It runs twice if both ask for it."""
    shape_a, shape_b = shapes_of(arbiter)
    a, b = doubles(lib.cpShapeGetUserData(shape_a)), doubles(lib.cpShapeGetUserData(shape_b))
    if _is_watched(a, b) or _is_watched(b, a):
        one, other = trunc(a[at.COLLIDER]), trunc(b[at.COLLIDER])
        add_watched(run, min(one, other) << 32 | max(one, other))
    flags_a, flags_b = trunc(a[at.FLAGS]), trunc(b[at.FLAGS])
    either, both = flags_a | flags_b, flags_a & flags_b
    if flags_a & at.FIELD:
        _feel_field(run, a, _body_of(shape_a), _body_of(shape_b))
    if flags_b & at.FIELD:
        _feel_field(run, b, _body_of(shape_b), _body_of(shape_a))
    contact = lib.cpArbiterGetContactPointSet(arbiter)
    first, last = contact.points[0], contact.points[contact.count - 1]
    depth = -min(first.distance, last.distance)
    solve = not both & at.GHOST
    if either & at.FILL:
        solve = depth > (b if flags_a & at.FILL else a)[at.SHAPE_HALF_THICKNESS]
    elif either & at.ONE_WAY:
        up = contact.normal.y if flags_a & at.ONE_WAY else -contact.normal.y
        if both & at.ONE_WAY:
            up = abs(up)
        body_a, body_b = _body_of(shape_a), _body_of(shape_b)
        solve = up >= at.ONE_WAY_NORMAL and _is_held(run.world, arbiter, body_a, body_b, contact, depth)
        lib.cpArbiterSetUserData(arbiter, void_pointer(solve))
        if not solve:
            record_of(body_a)[at.PASSING] = record_of(body_b)[at.PASSING] = 1.0
    if either & at.CHARACTER and _is_step(_body_of(shape_a if flags_a & at.CHARACTER else shape_b), contact):
        solve = False
    lib.cpArbiterSetProcessCollision(arbiter, solve)
    x, y = (first.pointA.x + last.pointA.x) / 2.0, (first.pointA.y + last.pointA.y) / 2.0
    friction_a, bounce_a = _material(a, x, y)
    friction_b, bounce_b = _material(b, x, y)
    lib.cpArbiterSetFriction(arbiter, friction_a * friction_b)
    bounce = 0.0 if either & at.CHARACTER else max(bounce_a, bounce_b)
    lib.cpArbiterSetRestitution(arbiter, bounce)
    if bounce > at.ELASTIC:
        run.world[at.ANY_ELASTIC] = 1.0


def _body_of(shape: Pointer) -> Doubles:
    return doubles(lib.cpShapeGetBody(shape))


def _is_watched(first: Doubles, second: Doubles) -> bool:
    return trunc(first[at.WATCH_FIRST]) & trunc(second[at.WATCH_SECOND]) != 0


def _feel_field(run: Run, field: Doubles, zone: Doubles, body: Doubles) -> None:
    """Lets a force field act on a body, once in a step however many of their shapes overlap."""
    record = record_of(body)
    if record[at.KIND] == at.DYNAMIC and trunc(record[at.CATEGORY]) & trunc(field[at.AFFECTS]):
        if body[at.INVERSE_MASS] and add_felt(run, field[at.FIELD_NUMBER], record):
            apply_field(field, zone, body)


def _is_step(proxy: Doubles, contact: ContactSet) -> bool:
    """Tells whether a proxy has met a lip that its character steps over."""
    top = max(contact.points[0].pointA.y, contact.points[contact.count - 1].pointA.y)
    return abs(contact.normal.y) < 0.1 and top <= proxy[at.Y] - record_of(proxy)[at.STEP_DEPTH]


def _is_held(
    world: Doubles, arbiter: Pointer, a: Doubles, b: Doubles, contact: ContactSet, depth: float
) -> bool:
    """Tells whether a one-way platform already holds a body, or one step's approach explains the depth."""
    if lib.cpArbiterGetUserData(arbiter) and not lib.cpArbiterIsFirstContact(arbiter):
        return True
    closing, normal = 0.0, contact.normal
    for number in range(contact.count):
        point = contact.points[number].pointA
        closing = max(closing, _speed_along(a, point, normal) - _speed_along(b, point, normal))
    return depth <= 3.0 * world[at.SLOP] + 1.5 * closing / (world[at.TICK_RATE] * world[at.STEPS])


def _speed_along(body: Doubles, point: Vect, normal: Vect) -> float:
    vx = body[at.VX] - body[at.SPIN] * (point.y - body[at.Y])
    vy = body[at.VY] + body[at.SPIN] * (point.x - body[at.X])
    return vx * normal.x + vy * normal.y


def _material(shape: Doubles, x: float, y: float) -> tuple[float, float]:
    """Returns the root of the friction, and the bounce, at a point. An edge may cross several materials."""
    along = (x - shape[at.FROM_X]) * shape[at.ALONG_X] + (y - shape[at.FROM_Y]) * shape[at.ALONG_Y]
    low, high = 0, trunc(shape[at.SPANS]) - 1
    while low < high:
        middle = (low + high) // 2
        if along > shape[at.FIRST_SPAN + 3 * middle]:
            low = middle + 1
        else:
            high = middle
    return shape[at.FIRST_SPAN + 3 * low + 1], shape[at.FIRST_SPAN + 3 * low + 2]
