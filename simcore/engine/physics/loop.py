"""The step loop, in plain Python. _native.c is its twin, function for function, and gives the same bits.

Chipmunk's own integrator calls the platform's sine and cosine, so the loop moves the bodies itself and
leaves Chipmunk the collisions and the solver.
"""

from array import array
from typing import Any

from simcore.engine.frames import STATE
from simcore.engine.physics import layout as at
from simcore.engine.physics.chipmunk import address, doubles, ffi, lib
from simcore.engine.physics.forces import apply_field, drive
from simcore.engine.physics.islands import Bodies, finish_solving, needs_checking
from simcore.engine.physics.poses import probe, set_pose
from simcore.engine.physics.solver import Constraint, pointer_at, record_of
from simcore.engine.physics.steps import choose_steps, set_steps
from simcore.geometry.maths import Point, norm


def run(
    space: int,
    walls: int,
    handler: int,
    settings: int,
    bodies: "array[int]",
    constraints: "array[int]",
    moves: "array[float]",
    contacts: bytes,
    ticks: int,
) -> tuple[int, bytes, bytes]:
    """Runs up to so many ticks, and stops after any that the caller must look at.

    `walls` is a second space that holds only what is static and blocks. `bodies` and `constraints` hold the
    address of each and then of its record. `moves` holds, for each tick and mover, the place that it leaves
    and the one that it reaches. Returns the ticks run, their states, and the last one's watched contacts:
    sorted 64-bit numbers, each made of two colliders' numbers.
    """
    world, cp_space, cp_walls = doubles(settings), ffi.cast("cpSpace *", space), ffi.cast("cpSpace *", walls)
    pairs = [(doubles(bodies[i]), doubles(bodies[i + 1])) for i in range(0, len(bodies), 2)]
    movers = [body for body, record in pairs if record[at.KIND] == at.MOVER]
    joints = [
        Constraint(slots, pointer_at(slots, at.CONSTRAINT_A), pointer_at(slots, at.CONSTRAINT_B), record)
        for slots, record in zip(map(doubles, constraints[::2]), map(doubles, constraints[1::2]), strict=True)
    ]
    checks = needs_checking(pairs, joints)
    touching: set[int] = set()
    felt: set[tuple[float, int]] = set()  # Each force field and body that have met in this step.
    hook, context = ffi.cast("cpCollisionHandler *", handler), ffi.new_handle((world, touching, felt))
    hook.preSolveFunc, hook.userData = _PRE_SOLVE_CALLBACK, context
    states = bytearray()
    for tick in range(ticks):
        plan = moves[tick * 6 * len(movers) : (tick + 1) * 6 * len(movers)]
        touching.clear()
        _start_movers(world, movers, plan)
        steps = choose_steps(world, cp_space, pairs, joints)
        if steps != world[at.STEPS]:
            set_steps(world, cp_space, joints, steps)
        dt = 1.0 / (world[at.TICK_RATE] * steps)
        for step in range(steps):
            if not _integrate(world, cp_walls, pairs, dt):
                return tick + 1, b"", contacts
            if step == steps - 1:
                for number, body in enumerate(movers):
                    set_pose(body, *plan[6 * number + 3 : 6 * number + 6])
            for joint in joints:
                drive(joint, world, dt)
            felt.clear()
            lib.cpSpaceStep(cp_space, dt)
            if checks != at.NEVER or world[at.ANY_ELASTIC]:
                finish_solving(world, cp_space, pairs, joints, dt, checks == at.ALWAYS)
        stop = _write_states(world, pairs, states)
        before, contacts = contacts, array("Q", sorted(touching)).tobytes()
        if stop or contacts != before:
            return tick + 1, bytes(states), contacts
    return ticks, bytes(states), contacts


def _start_movers(world: Any, movers: list[Any], plan: "array[float]") -> None:
    rate = world[at.TICK_RATE]
    for number, body in enumerate(movers):
        x0, y0, a0, x1, y1, a1 = plan[6 * number : 6 * number + 6]
        body[at.X], body[at.Y], body[at.ANGLE] = x0, y0, a0
        body[at.VX], body[at.VY], body[at.SPIN] = (x1 - x0) * rate, (y1 - y0) * rate, (a1 - a0) * rate


def _integrate(world: Any, walls: Any, bodies: Bodies, dt: float) -> bool:
    """Moves each body by one step, and tells whether all are still finite."""
    for number, (body, record) in enumerate(bodies):
        kind = record[at.KIND]
        if kind == at.STATIC:
            continue
        x = body[at.X] + (body[at.VX] + body[at.BIAS_VX]) * dt
        y = body[at.Y] + (body[at.VY] + body[at.BIAS_VY]) * dt
        angle = body[at.ANGLE] + (body[at.SPIN] + body[at.BIAS_SPIN]) * dt
        if not abs(x) + abs(y) + abs(angle) < at.HUGE_STATE:
            world[at.NOT_FINITE] = number + 1
            return False
        set_pose(body, x, y, angle)
        body[at.BIAS_VX] = body[at.BIAS_VY] = body[at.BIAS_SPIN] = 0.0
        body[at.FX], body[at.FY] = record[at.FORCE_X], record[at.FORCE_Y]
        if kind == at.DYNAMIC:
            if record[at.DAMPING] or record[at.SPIN_DAMPING]:
                drag = 1.0 + dt * record[at.DAMPING]
                body[at.VX], body[at.VY] = body[at.VX] / drag, body[at.VY] / drag
                body[at.SPIN] /= 1.0 + dt * record[at.SPIN_DAMPING]
            _prevent_tunnelling(walls, body, record)
    return True


def _prevent_tunnelling(walls: Any, body: Any, record: Any) -> None:
    """Puts back a body whose middle has gone into a wall, as one does when a far heavier body hits it."""
    x, y = probe(body, record)
    dx, dy = x - record[at.SAFE_X], y - record[at.SAFE_Y]
    if 16.0 * (dx * dx + dy * dy) <= record[at.HALF_THICKNESS] * record[at.HALF_THICKNESS]:
        return
    hit = _find_wall(walls, record, (x, y))
    if hit is None:
        record[at.SAFE_X], record[at.SAFE_Y], record[at.PASSING] = x, y, 0.0
        return
    set_pose(body, body[at.X] - dx, body[at.Y] - dy, body[at.ANGLE])
    inward = min(body[at.VX] * hit.normal.x + body[at.VY] * hit.normal.y, 0.0)
    body[at.VX] -= inward * hit.normal.x
    body[at.VY] -= inward * hit.normal.y


def _find_wall(walls: Any, record: Any, end: Point) -> Any:
    """Returns where a body's probe has entered a solid, or a one-way platform from above; or else None."""
    hit, start = ffi.new("cpSegmentQueryInfo *"), (record[at.SAFE_X], record[at.SAFE_Y])

    def query(but_group: int) -> Any:
        meets = but_group, int(record[at.CATEGORY]), int(record[at.MASK])
        return lib.cpSpaceSegmentQueryFirst(walls, start, end, 0.0, meets, hit)

    if not query(0):
        return None
    if query(at.ONE_WAY_GROUP) and hit.alpha:  # A body that started inside a wall must be let out.
        return hit
    landed = not record[at.PASSING] and query(at.SOLID_GROUP) and hit.alpha
    return hit if landed and hit.normal.y >= at.ONE_WAY_NORMAL else None


def _write_states(world: Any, bodies: Bodies, states: bytearray) -> bool:
    """Writes the tick's states, and tells whether the caller must look at it."""
    stop, at_rest = False, True
    for number, (body, record) in enumerate(bodies):
        kind = record[at.KIND]
        if kind == at.PROXY:
            continue
        x, y, angle, vx, vy, spin = (
            body[at.X],
            body[at.Y],
            body[at.ANGLE],
            body[at.VX],
            body[at.VY],
            body[at.SPIN],
        )
        states += STATE.pack(body[at.TX], body[at.TY], angle, vx, vy, spin)
        if not abs(vx) + abs(vy) + abs(spin) < at.HUGE_STATE:
            world[at.NOT_FINITE], stop = number + 1, True
        if not (world[at.LEFT] <= x <= world[at.RIGHT] and world[at.BOTTOM] <= y <= world[at.TOP]):
            world[at.OUT_OF_BOUNDS], stop = 1.0, True
        moved = abs(x - record[at.RECHECK_X]) + abs(y - record[at.RECHECK_Y])
        if (
            moved >= record[at.RECHECK_DISTANCE]
            or abs(angle - record[at.RECHECK_ANGLE]) >= record[at.RECHECK_TURN]
        ):
            stop = True
        rest = 0.0 if kind == at.MOVER else 1.0
        if norm(vx, vy) > rest * world[at.REST_SPEED] or abs(spin) > rest * world[at.REST_SPIN]:
            at_rest = False
    world[at.REST_TICKS] = world[at.REST_TICKS] + 1.0 if at_rest else 0.0
    return stop or world[at.REST_TICKS] == world[at.REST_GOAL]


def _pre_solve(arbiter: Any, _space: Any, data: Any) -> None:
    """Notes a contact, and sets its material or rejects it. Runs twice if both shapes ask for it."""
    world, touching, felt = ffi.from_handle(data)
    shapes = ffi.new("cpShape *[2]")
    lib.cpArbiterGetShapes(arbiter, shapes, shapes + 1)
    a, b = doubles(lib.cpShapeGetUserData(shapes[0])), doubles(lib.cpShapeGetUserData(shapes[1]))
    if int(a[at.WATCH_FIRST]) & int(b[at.WATCH_SECOND]) or int(b[at.WATCH_FIRST]) & int(a[at.WATCH_SECOND]):
        touching.add(
            int(min(a[at.COLLIDER], b[at.COLLIDER])) << 32 | int(max(a[at.COLLIDER], b[at.COLLIDER]))
        )
    flags_a, flags_b = int(a[at.FLAGS]), int(b[at.FLAGS])
    if flags_a & at.FIELD:
        _feel_field(felt, a, shapes[0], shapes[1])
    if flags_b & at.FIELD:
        _feel_field(felt, b, shapes[1], shapes[0])
    contact = lib.cpArbiterGetContactPointSet(arbiter)
    first, last = contact.points[0], contact.points[contact.count - 1]
    depth = -min(first.distance, last.distance)
    x, y = (first.pointA.x + last.pointA.x) / 2.0, (first.pointA.y + last.pointA.y) / 2.0
    solve = not flags_a & flags_b & at.GHOST
    if (flags_a | flags_b) & at.FILL:
        solve = depth > (b if flags_a & at.FILL else a)[at.SHAPE_HALF_THICKNESS]
    elif (flags_a | flags_b) & at.ONE_WAY:
        up = contact.normal.y if flags_a & at.ONE_WAY else -contact.normal.y
        if flags_a & flags_b & at.ONE_WAY:
            up = abs(up)
        solve = up >= at.ONE_WAY_NORMAL and _came_from_above(world, arbiter, shapes, contact, depth)
        lib.cpArbiterSetUserData(arbiter, ffi.cast("void *", int(solve)))
        if not solve:
            for shape in shapes:
                record_of(lib.cpShapeGetBody(shape))[at.PASSING] = 1.0
    if (flags_a | flags_b) & at.CHARACTER:
        proxy = doubles(lib.cpShapeGetBody(shapes[0 if flags_a & at.CHARACTER else 1]))
        solve = solve and not _is_step(proxy, contact)
    lib.cpArbiterSetProcessCollision(arbiter, solve)
    (friction_a, bounce_a), (friction_b, bounce_b) = _material(a, x, y), _material(b, x, y)
    lib.cpArbiterSetFriction(arbiter, friction_a * friction_b)
    bounce = 0.0 if (flags_a | flags_b) & at.CHARACTER else max(bounce_a, bounce_b)
    lib.cpArbiterSetRestitution(arbiter, bounce)
    if bounce > at.ELASTIC:
        world[at.ANY_ELASTIC] = 1.0


def _feel_field(felt: set[tuple[float, int]], field: Any, zone: Any, shape: Any) -> None:
    """Lets a force field act on a shape's body, once in a step however many of their shapes overlap."""
    body = doubles(lib.cpShapeGetBody(shape))
    record, pair = record_of(body), (field[at.FIELD_NUMBER], address(body))
    affected = record[at.KIND] == at.DYNAMIC and int(record[at.CATEGORY]) & int(field[at.AFFECTS])
    if affected and body[at.INVERSE_MASS] and pair not in felt:
        felt.add(pair)
        apply_field(field, doubles(lib.cpShapeGetBody(zone)), body)


def _is_step(proxy: Any, contact: Any) -> bool:
    """Tells whether a proxy has met a lip that its character steps over."""
    top = max(contact.points[0].pointA.y, contact.points[contact.count - 1].pointA.y)
    low = top <= proxy[at.Y] - record_of(proxy)[at.STEP_DEPTH]
    return bool(abs(contact.normal.y) < 0.1 and low)


def _came_from_above(world: Any, arbiter: Any, shapes: Any, contact: Any, depth: float) -> bool:
    """Tells whether the platform already holds the body, or one step's approach explains the depth."""
    if lib.cpArbiterGetUserData(arbiter) and not lib.cpArbiterIsFirstContact(arbiter):
        return True
    a, b = doubles(lib.cpShapeGetBody(shapes[0])), doubles(lib.cpShapeGetBody(shapes[1]))
    closing = 0.0
    for number in range(contact.count):
        point = contact.points[number].pointA
        closing = max(
            closing, _speed_along(a, point, contact.normal) - _speed_along(b, point, contact.normal)
        )
    return bool(depth <= 3.0 * world[at.SLOP] + 1.5 * closing / (world[at.TICK_RATE] * world[at.STEPS]))


def _speed_along(body: Any, point: Any, normal: Any) -> float:
    vx = body[at.VX] - body[at.SPIN] * (point.y - body[at.Y])
    vy = body[at.VY] + body[at.SPIN] * (point.x - body[at.X])
    return float(vx * normal.x + vy * normal.y)


def _material(shape: Any, x: float, y: float) -> tuple[float, float]:
    """Returns the root of the friction, and the bounce, at a point. An edge may cross several materials."""
    along = (x - shape[at.FROM_X]) * shape[at.ALONG_X] + (y - shape[at.FROM_Y]) * shape[at.ALONG_Y]
    low, high = 0, int(shape[at.SPANS]) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if along > shape[at.FIRST_SPAN + 3 * middle] else (low, middle)
    return shape[at.FIRST_SPAN + 3 * low + 1], shape[at.FIRST_SPAN + 3 * low + 2]


_PRE_SOLVE_CALLBACK = ffi.callback("cpCollisionPreSolveFunc", _pre_solve)
