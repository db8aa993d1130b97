"""Runs ticks: moves the bodies, has Chipmunk step, and writes the states.

Chipmunk's own integrator calls the platform's sine and cosine, so the loop moves the bodies itself and
leaves Chipmunk the collisions and the solver.
"""

from array import array
from math import trunc

from simcore.engine.physics import layout as at
from simcore.engine.physics.chipmunk import Doubles, lib
from simcore.engine.physics.loop.contacts import pre_solve
from simcore.engine.physics.loop.forces import drive
from simcore.engine.physics.loop.islands import finish_solving, needs_checking
from simcore.engine.physics.loop.poses import probe, set_pose
from simcore.engine.physics.loop.primitives import (
    Pointer,
    Run,
    call_loop,
    clear_felt,
    clear_watched,
    first_hit,
    record_of,
    watched_changed,
)
from simcore.engine.physics.loop.steps import choose_steps, set_steps
from simcore.geometry.maths import Point, norm


def advance(
    addresses: tuple[int, ...],
    bodies: "array[int]",
    constraints: "array[int]",
    moves: "array[float]",
    watched: bytes,
    ticks: int,
) -> tuple[int, bytes, bytes]:
    """Runs up to so many ticks, and stops after any that the caller must look at.

    `addresses` are of the space, a second space that holds only what is static and blocks, the collision
    handler, and the world's settings. `bodies` holds the address of each, and `constraints`
    the four of a `Constraint`. `moves` holds, for each tick and mover, the pose that it leaves and the one
    that it reaches. Returns the ticks run, their states, and the last one's watched contacts: sorted 64-bit
    numbers, each made of two colliders' numbers. `watched` is those of the tick before.
    """
    return call_loop(_run_ticks, pre_solve, addresses, bodies, constraints, moves, watched, ticks)


def _run_ticks(run: Run, ticks: int) -> int:
    world, checks = run.world, needs_checking(run)
    for tick in range(ticks):
        clear_watched(run)
        _start_movers(run)
        steps = choose_steps(run)
        if steps != world[at.STEPS]:
            set_steps(run, steps)
        dt = 1.0 / (world[at.TICK_RATE] * steps)
        for step in range(steps):
            if not _integrate(run, dt):
                return tick + 1
            if step == steps - 1:
                _finish_movers(run)
            for constraint in run.constraints[: run.constraint_count]:
                drive(constraint, world, dt)
            lib.cpSpaceStep(run.space, dt)
            clear_felt(run)
            if checks != at.NEVER or world[at.ANY_ELASTIC]:
                finish_solving(run, dt, checks == at.ALWAYS)
        stop = _write_states(run)
        if watched_changed(run) or stop:
            return tick + 1
    return ticks


def _start_movers(run: Run) -> None:
    rate, move = run.world[at.TICK_RATE], run.moves
    for body in run.bodies[: run.body_count]:
        if record_of(body)[at.KIND] == at.MOVER:
            body[at.X], body[at.Y], body[at.ANGLE] = move[0], move[1], move[2]
            body[at.VX], body[at.VY] = (move[3] - move[0]) * rate, (move[4] - move[1]) * rate
            body[at.SPIN] = (move[5] - move[2]) * rate
            move += 6


def _finish_movers(run: Run) -> None:
    """Puts each mover exactly where its tick ends."""
    for body in run.bodies[: run.body_count]:
        if record_of(body)[at.KIND] == at.MOVER:
            set_pose(body, run.moves[3], run.moves[4], run.moves[5])
            run.moves += 6


def _integrate(run: Run, dt: float) -> bool:
    """Moves each body by one step, and tells whether all are still finite."""
    for number in range(run.body_count):
        body = run.bodies[number]
        record = record_of(body)
        if record[at.KIND] == at.STATIC:
            continue
        x = body[at.X] + (body[at.VX] + body[at.BIAS_VX]) * dt
        y = body[at.Y] + (body[at.VY] + body[at.BIAS_VY]) * dt
        angle = body[at.ANGLE] + (body[at.SPIN] + body[at.BIAS_SPIN]) * dt
        if not abs(x) + abs(y) + abs(angle) < at.HUGE_STATE:
            run.world[at.NOT_FINITE] = number + 1
            return False
        set_pose(body, x, y, angle)
        body[at.BIAS_VX] = body[at.BIAS_VY] = body[at.BIAS_SPIN] = 0.0
        body[at.FX], body[at.FY] = record[at.FORCE_X], record[at.FORCE_Y]
        if record[at.KIND] == at.DYNAMIC:
            if record[at.DAMPING] or record[at.SPIN_DAMPING]:
                drag = 1.0 + dt * record[at.DAMPING]
                body[at.VX], body[at.VY] = body[at.VX] / drag, body[at.VY] / drag
                body[at.SPIN] /= 1.0 + dt * record[at.SPIN_DAMPING]
            _prevent_tunnelling(run.walls, body, record)
    return True


def _prevent_tunnelling(walls: Pointer, body: Doubles, record: Doubles) -> None:
    """Puts back a body whose middle has gone into a wall, as one does when a far heavier body hits it."""
    x, y = probe(body, record)
    dx, dy = x - record[at.SAFE_X], y - record[at.SAFE_Y]
    if 16.0 * (dx * dx + dy * dy) <= record[at.HALF_THICKNESS] * record[at.HALF_THICKNESS]:
        return
    entered, nx, ny = _find_wall(walls, record, (x, y))
    if not entered:
        record[at.SAFE_X], record[at.SAFE_Y], record[at.PASSING] = x, y, 0.0
        return
    set_pose(body, body[at.X] - dx, body[at.Y] - dy, body[at.ANGLE])
    inward = min(body[at.VX] * nx + body[at.VY] * ny, 0.0)
    body[at.VX] -= inward * nx
    body[at.VY] -= inward * ny


def _find_wall(walls: Pointer, record: Doubles, end: Point) -> tuple[bool, float, float]:
    """Tells whether a body's probe has entered a solid, or a one-way platform from above, and its normal."""
    start = record[at.SAFE_X], record[at.SAFE_Y]
    category, mask = trunc(record[at.CATEGORY]), trunc(record[at.MASK])
    if not first_hit(walls, start, end, (0, category, mask)).shape:
        return False, 0.0, 0.0
    hit = first_hit(walls, start, end, (at.ONE_WAY_GROUP, category, mask))
    if hit.shape and hit.alpha:  # A body that started inside a wall must be let out.
        return True, hit.normal.x, hit.normal.y
    if not record[at.PASSING]:
        hit = first_hit(walls, start, end, (at.SOLID_GROUP, category, mask))
        if hit.shape and hit.alpha:
            return hit.normal.y >= at.ONE_WAY_NORMAL, hit.normal.x, hit.normal.y
    return False, 0.0, 0.0


def _write_states(run: Run) -> bool:
    """Writes the tick's states, and tells whether the caller must look at it."""
    world, stop, at_rest = run.world, False, True
    for number in range(run.body_count):
        body = run.bodies[number]
        record = record_of(body)
        if record[at.KIND] == at.PROXY:
            continue
        x, y, angle = body[at.X], body[at.Y], body[at.ANGLE]
        vx, vy, spin = body[at.VX], body[at.VY], body[at.SPIN]
        state = run.states
        state[0], state[1], state[2] = body[at.TX], body[at.TY], angle
        state[3], state[4], state[5] = vx, vy, spin
        run.states += 6
        if not abs(vx) + abs(vy) + abs(spin) < at.HUGE_STATE:
            world[at.NOT_FINITE], stop = number + 1, True
        if not (world[at.LEFT] <= x <= world[at.RIGHT] and world[at.BOTTOM] <= y <= world[at.TOP]):
            world[at.OUT_OF_BOUNDS], stop = 1.0, True
        moved = abs(x - record[at.RECHECK_X]) + abs(y - record[at.RECHECK_Y])
        turned = abs(angle - record[at.RECHECK_ANGLE])
        if moved >= record[at.RECHECK_DISTANCE] or turned >= record[at.RECHECK_TURN]:
            stop = True
        rest = 0.0 if record[at.KIND] == at.MOVER else 1.0
        if norm(vx, vy) > rest * world[at.REST_SPEED] or abs(spin) > rest * world[at.REST_SPIN]:
            at_rest = False
    world[at.REST_TICKS] = world[at.REST_TICKS] + 1.0 if at_rest else 0.0
    return stop or world[at.REST_TICKS] == world[at.REST_GOAL]
