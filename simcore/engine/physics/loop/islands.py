"""Finds the islands of bodies that Chipmunk's ten passes have left unsolved, and hands them to solver.py.

Only what ten passes are known to fail at is looked at: a body under a far heavier one, a weld, an elastic
bounce, a character's landing, and a body that a mover squeezes. Every other island keeps Chipmunk's result.
"""

from math import inf, sqrt, trunc

from simcore.engine.physics import layout as at
from simcore.engine.physics.chipmunk import Doubles
from simcore.engine.physics.loop.primitives import Arbiter, Constraint, Run, read_arbiters, record_of
from simcore.engine.physics.loop.solver import (
    apply_impulse,
    contact_error,
    normal_row,
    solve,
    solve_constraint,
)
from simcore.geometry.maths import norm


def needs_checking(run: Run) -> int:
    """Tells when the islands of these bodies must be looked at, leaving elastic contacts aside."""
    when, heaviest, lightest = at.NEVER, 0.0, inf
    for body in run.bodies[: run.body_count]:
        if record_of(body)[at.KIND] in (at.MOVER, at.PROXY):
            when = at.ON_CONTACT
        if body[at.INVERSE_MASS]:
            heaviest, lightest = max(heaviest, body[at.MASS]), min(lightest, body[at.MASS])
    for constraint in run.constraints[: run.constraint_count]:
        if constraint.record[at.TOLERANCE] < inf:
            return at.ALWAYS
    return at.ALWAYS if heaviest / lightest >= at.HEAVY_RATIO else when


def finish_solving(run: Run, dt: float, always: bool) -> None:
    """Solves, after a step, the islands that need it."""
    world, weight = run.world, 0.0
    for body in run.bodies[: run.body_count]:
        record = record_of(body)
        weight += abs(record[at.FORCE_X]) + abs(record[at.FORCE_Y])
        record[at.PRESSED] = trunc(record[at.PRESSED]) << 1 & 0b111
        record[at.ISLAND_TOLERANCE] = world[at.REST_SPEED] if record[at.LAST_RESULT] == at.JAMMED else inf
        always = always or record[at.LAST_RESULT] != at.LEFT_ALONE
    read_arbiters(run)
    for arbiter in run.arbiters[: run.arbiter_count]:
        tolerance = _tolerance(world, arbiter, weight * dt)
        if tolerance < inf:
            record = record_of(arbiter.a if arbiter.a[at.INVERSE_MASS] else arbiter.b)
            record[at.ISLAND_TOLERANCE], always = min(record[at.ISLAND_TOLERANCE], tolerance), True
    if always:
        _solve_islands(run, dt)
        for arbiter in run.arbiters[: run.arbiter_count]:
            if arbiter.slots[at.ARBITER_BOUNCE] > at.LOSSLESS:
                _conserve_energy(world, arbiter)


def _solve_islands(run: Run, dt: float) -> None:
    for number in range(run.body_count):
        record = record_of(run.bodies[number])
        record[at.PARENT], record[at.UNSOLVED] = number, 0.0
    for arbiter in run.arbiters[: run.arbiter_count]:
        _join(run, arbiter.a, arbiter.b)
    for constraint in run.constraints[: run.constraint_count]:
        _join(run, constraint.a, constraint.b)
    for arbiter in run.arbiters[: run.arbiter_count]:
        heaviest = run.bodies[_root_of_pair(run, arbiter.a, arbiter.b)]
        if _contact_is_unsolved(run.world, arbiter, heaviest, dt):
            record_of(heaviest)[at.UNSOLVED] = 1.0
    for constraint in run.constraints[: run.constraint_count]:
        heaviest = run.bodies[_root_of_pair(run, constraint.a, constraint.b)]
        if _joint_is_unsolved(run.world, constraint, heaviest, dt):
            record_of(heaviest)[at.UNSOLVED] = 1.0
    for body in run.bodies[: run.body_count]:
        record_of(body)[at.LAST_RESULT] = at.LEFT_ALONE
    for number in range(run.body_count):
        if record_of(run.bodies[number])[at.UNSOLVED]:
            _gather_island(run, number)
            _solve_island(run, dt)


def _gather_island(run: Run, root: int) -> None:
    island = run.island
    island.body_count = island.arbiter_count = island.constraint_count = 0
    for body in run.bodies[: run.body_count]:
        if _root(run, body) == root:
            island.bodies[island.body_count] = body
            island.body_count += 1
    for arbiter in run.arbiters[: run.arbiter_count]:
        if _root_of_pair(run, arbiter.a, arbiter.b) == root:
            island.arbiters[island.arbiter_count] = arbiter
            island.arbiter_count += 1
    for constraint in run.constraints[: run.constraint_count]:
        if _root_of_pair(run, constraint.a, constraint.b) == root:
            island.constraints[island.constraint_count] = constraint
            island.constraint_count += 1


def _solve_island(run: Run, dt: float) -> None:
    island = run.island
    if solve(island, run.world, dt):
        for body in island.bodies[: island.body_count]:
            record_of(body)[at.LAST_RESULT] = at.SOLVED
        return
    for body in island.bodies[: island.body_count]:
        record_of(body)[at.LAST_RESULT], record_of(body)[at.WAS_JAMMED] = at.JAMMED, 1.0
    # Nothing must be fired out of a jam. Impulses carry over to the next step, and would pile up.
    for arbiter in island.arbiters[: island.arbiter_count]:
        for contact in arbiter.contacts[: arbiter.contact_count]:
            contact[at.NORMAL_IMPULSE] = contact[at.TANGENT_IMPULSE] = 0.0
        _go_with_mover(arbiter.b, arbiter.a)
        _go_with_mover(arbiter.a, arbiter.b)


def top_speed(body: Doubles) -> float:
    """Returns how fast the fastest point of a body may be moving."""
    return norm(body[at.VX], body[at.VY]) + abs(body[at.SPIN]) * record_of(body)[at.SWEEP_RADIUS]


def _root(run: Run, body: Doubles) -> int:
    """Returns the number of the heaviest body in a body's island; of equals, the first."""
    number = trunc(record_of(body)[at.PARENT])
    while True:
        record = record_of(run.bodies[number])
        parent = trunc(record[at.PARENT])
        if parent == number:
            return number
        record[at.PARENT], number = record_of(run.bodies[parent])[at.PARENT], parent


def _root_of_pair(run: Run, a: Doubles, b: Doubles) -> int:
    return _root(run, a if a[at.INVERSE_MASS] else b)


def _join(run: Run, a: Doubles, b: Doubles) -> None:
    """Makes one island of two bodies' islands, if both have finite mass."""
    if not (a[at.INVERSE_MASS] and b[at.INVERSE_MASS]):
        return
    root_a, root_b = _root(run, a), _root(run, b)
    first, second = min(root_a, root_b), max(root_a, root_b)
    if run.bodies[second][at.MASS] > run.bodies[first][at.MASS]:
        first, second = second, first
    root, other = record_of(run.bodies[first]), record_of(run.bodies[second])
    other[at.PARENT] = first
    root[at.ISLAND_TOLERANCE] = min(root[at.ISLAND_TOLERANCE], other[at.ISLAND_TOLERANCE])


def _tolerance(world: Doubles, arbiter: Arbiter, load: float) -> float:
    """Returns the error in speed that a contact allows in its island, whatever the masses.

    `load` is the impulse that it would take to carry every body in the world for a step.
    """
    kind_a, kind_b = record_of(arbiter.a)[at.KIND], record_of(arbiter.b)[at.KIND]
    if arbiter.slots[at.ARBITER_BOUNCE] > at.ELASTIC:
        return world[at.REST_SPEED]
    if at.PROXY in (kind_a, kind_b) and at.DYNAMIC in (kind_a, kind_b):
        return at.LANDING_TOLERANCE * world[at.SLOP] if abs(arbiter.slots[at.NORMAL_Y]) > 0.5 else inf
    if at.MOVER in (kind_a, kind_b):
        mover = arbiter.a if kind_a == at.MOVER else arbiter.b
        pushed = arbiter.b if kind_a == at.MOVER else arbiter.a
        impulse = -load
        for contact in arbiter.contacts[: arbiter.contact_count]:
            impulse += contact[at.NORMAL_IMPULSE]
        speed = top_speed(mover) if impulse > 0.0 else 0.0
        if speed and impulse > at.HEAVY_RATIO * pushed[at.MASS] * speed:
            record = record_of(pushed)
            record[at.PRESSED] = trunc(record[at.PRESSED]) | 1
            if record[at.PRESSED] == 0b111:  # No impact lasts so long, so something is behind that body.
                return max(0.25 * speed, world[at.REST_SPEED])
    return inf


def _contact_is_unsolved(world: Doubles, arbiter: Arbiter, heaviest: Doubles, dt: float) -> bool:
    record = record_of(heaviest)
    ratio = heaviest[at.MASS] / min(arbiter.a[at.MASS], arbiter.b[at.MASS])
    if ratio < at.HEAVY_RATIO and record[at.ISLAND_TOLERANCE] == inf:
        return False
    error = contact_error(arbiter, at.VELOCITY)
    if error > record[at.ISLAND_TOLERANCE]:
        return True
    return ratio >= at.HEAVY_RATIO and (
        _would_sink(world, error, ratio, heaviest, dt)
        or (
            record[at.LAST_RESULT] == at.SOLVED
            and contact_error(arbiter, at.BIAS) * ratio * dt > at.MAX_SINK * world[at.SLOP]
        )
    )


def _joint_is_unsolved(world: Doubles, constraint: Constraint, heaviest: Doubles, dt: float) -> bool:
    lighter, tolerance = min(constraint.a[at.MASS], constraint.b[at.MASS]), constraint.record[at.TOLERANCE]
    ratio = heaviest[at.MASS] / lighter
    if ratio < at.HEAVY_RATIO and tolerance == inf:
        return False
    error = sqrt(solve_constraint(constraint, dt, keep=False) / lighter)
    if error > tolerance * world[at.SLOP]:
        constraint.record[at.TOLERANCE] = at.SOLVED_SPEED  # A weld that has given way once would again.
        return True
    return ratio >= at.HEAVY_RATIO and _would_sink(world, error, ratio, heaviest, dt)


def _would_sink(world: Doubles, error: float, ratio: float, heaviest: Doubles, dt: float) -> bool:
    """Tells whether an error in speed would show. A heavy body at rest is not what causes one."""
    return min(error, 4.0 * top_speed(heaviest)) * ratio * dt > at.MAX_SINK * world[at.SLOP]


def _go_with_mover(body: Doubles, other: Doubles) -> None:
    """Gives a jammed body the velocity of what presses it, if that is a mover."""
    if record_of(other)[at.KIND] == at.MOVER:
        body[at.VX] = other[at.VX] - other[at.SPIN] * (body[at.Y] - other[at.Y])
        body[at.VY] = other[at.VY] + other[at.SPIN] * (body[at.X] - other[at.X])
        body[at.SPIN] = other[at.SPIN] if body[at.INVERSE_INERTIA] else 0.0
        body[at.BIAS_VX] = body[at.BIAS_VY] = body[at.BIAS_SPIN] = 0.0


def _conserve_energy(world: Doubles, arbiter: Arbiter) -> None:
    """Keeps the bounce of a corner from adding energy, which a tumbling body would pile up.

    The bounce ends the overlap, so the push out of it would only lift the body for nothing. And Chipmunk
    books the impulse again, without applying it, if the corner comes back within a few steps.
    """
    nx, ny, slop = arbiter.slots[at.NORMAL_X], arbiter.slots[at.NORMAL_Y], world[at.SLOP]
    weight_a, weight_b = record_of(arbiter.a)[at.FORCE_Y], record_of(arbiter.b)[at.FORCE_Y]
    for contact in arbiter.contacts[: arbiter.contact_count]:
        lever_a = contact[at.ARM_A_X] * ny - contact[at.ARM_A_Y] * nx if weight_a else 0.0
        lever_b = contact[at.ARM_B_X] * ny - contact[at.ARM_B_Y] * nx if weight_b else 0.0
        if abs(lever_a) + abs(lever_b) > slop and abs(contact[at.BOUNCE_SPEED]) > at.MAX_KICK * slop:
            apply_impulse(normal_row(arbiter, contact), -contact[at.BIAS_IMPULSE], at.BIAS)
            contact[at.NORMAL_IMPULSE] = contact[at.TANGENT_IMPULSE] = 0.0
