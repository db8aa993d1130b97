"""Finds the islands of bodies that Chipmunk's ten passes have left unsolved, and hands them to solver.py.

Only what ten passes are known to fail at is looked at: a body under a far heavier one, a weld, an elastic
bounce, a character's landing, and a body that a mover squeezes. Every other island keeps Chipmunk's result.
islands.h is this module's twin.
"""

from math import inf, sqrt
from typing import Any

from simcore.engine.physics import layout as at
from simcore.engine.physics.solver import (
    BIAS,
    VELOCITY,
    Arbiter,
    Constraint,
    Island,
    apply_impulse,
    arbiters_of,
    contact_error,
    record_of,
    solve,
    solve_constraint,
)
from simcore.geometry.maths import norm

Bodies = list[tuple[Any, Any]]  # Each cpBody as doubles, with our record of it.


def needs_checking(bodies: Bodies, constraints: list[Constraint]) -> int:
    """Tells when the islands of these bodies must be looked at, leaving elastic contacts aside."""
    masses = [body[at.MASS] for body, _ in bodies if body[at.INVERSE_MASS]]
    uneven = max(masses, default=0.0) / min(masses, default=1.0) >= at.HEAVY_RATIO
    if uneven or any(constraint.record[at.TOLERANCE] < inf for constraint in constraints):
        return at.ALWAYS
    return at.ON_CONTACT if any(record[at.KIND] in (at.MOVER, at.PROXY) for _, record in bodies) else at.NEVER


def finish_solving(
    world: Any, space: Any, bodies: Bodies, constraints: list[Constraint], dt: float, always: bool
) -> None:
    """Solves, after a step, the islands that need it."""
    arbiters, weight = arbiters_of(space), 0.0
    for _, record in bodies:
        weight += abs(record[at.FORCE_X]) + abs(record[at.FORCE_Y])
        record[at.PRESSED] = int(record[at.PRESSED]) << 1 & 0b111
        record[at.ISLAND_TOLERANCE] = world[at.REST_SPEED] if record[at.LAST_RESULT] == at.JAMMED else inf
        always = always or record[at.LAST_RESULT] != at.LEFT_ALONE
    for arbiter in arbiters:
        if (tolerance := _tolerance(world, arbiter, weight * dt)) < inf:
            record = record_of(arbiter.a if arbiter.a[at.INVERSE_MASS] else arbiter.b)
            record[at.ISLAND_TOLERANCE], always = min(record[at.ISLAND_TOLERANCE], tolerance), True
    if always:
        _solve_islands(world, bodies, arbiters, constraints, dt)
        for arbiter in arbiters:
            if arbiter.slots[at.ARBITER_BOUNCE] > at.LOSSLESS:
                _conserve_energy(world, arbiter)


def _solve_islands(
    world: Any, bodies: Bodies, arbiters: list[Arbiter], constraints: list[Constraint], dt: float
) -> None:
    for number, (_, record) in enumerate(bodies):
        record[at.PARENT] = number
    for _, a, b, _ in (*arbiters, *constraints):
        if a[at.INVERSE_MASS] and b[at.INVERSE_MASS]:
            _join(bodies, _root(bodies, a), _root(bodies, b))

    def root_of(row: Arbiter | Constraint) -> int:
        return _root(bodies, row.a if row.a[at.INVERSE_MASS] else row.b)

    unsolved = {root_of(a) for a in arbiters if _contact_is_unsolved(world, a, *bodies[root_of(a)], dt)}
    unsolved |= {root_of(c) for c in constraints if _joint_is_unsolved(world, c, *bodies[root_of(c)], dt)}
    for _, record in bodies:
        record[at.LAST_RESULT] = at.LEFT_ALONE
    for root in sorted(unsolved):
        members = [body for body, _ in bodies if _root(bodies, body) == root]
        island = Island(
            members,
            [a for a in arbiters if root_of(a) == root],
            [c for c in constraints if root_of(c) == root],
        )
        solved = solve(island, world, dt)
        for record in map(record_of, members):
            record[at.LAST_RESULT] = at.SOLVED if solved else at.JAMMED
            record[at.WAS_JAMMED] = record[at.WAS_JAMMED] or not solved
        for arbiter in () if solved else island.arbiters:
            _give_way(arbiter)


def top_speed(body: Any, record: Any) -> float:
    """Returns how fast the fastest point of a body may be moving."""
    return float(norm(body[at.VX], body[at.VY]) + abs(body[at.SPIN]) * record[at.SWEEP_RADIUS])


def _root(bodies: Bodies, body: Any) -> int:
    """Returns the number of the heaviest body in a body's island; of equals, the first."""
    number = int(record_of(body)[at.PARENT])
    while (parent := int(bodies[number][1][at.PARENT])) != number:
        bodies[number][1][at.PARENT], number = bodies[parent][1][at.PARENT], parent
    return number


def _join(bodies: Bodies, first: int, second: int) -> None:
    first, second = min(first, second), max(first, second)
    if bodies[second][0][at.MASS] > bodies[first][0][at.MASS]:
        first, second = second, first
    root, other = bodies[first][1], bodies[second][1]
    other[at.PARENT], root[at.ISLAND_TOLERANCE] = (
        first,
        min(root[at.ISLAND_TOLERANCE], other[at.ISLAND_TOLERANCE]),
    )


def _tolerance(world: Any, arbiter: Arbiter, load: float) -> float:
    """Returns the error in speed that a contact allows in its island, whatever the masses.

    `load` is the impulse that it would take to carry every body in the world for a step.
    """
    slots, a, b, contacts = arbiter
    kinds = record_of(a)[at.KIND], record_of(b)[at.KIND]
    if slots[at.ARBITER_BOUNCE] > at.ELASTIC:
        return float(world[at.REST_SPEED])
    if at.PROXY in kinds and at.DYNAMIC in kinds and abs(slots[at.NORMAL_Y]) > 0.5:
        return float(at.LANDING_TOLERANCE * world[at.SLOP])
    if at.MOVER in kinds:
        mover, pushed = (a, b) if kinds[0] == at.MOVER else (b, a)
        impulse = -load
        for contact in contacts:
            impulse += contact[at.NORMAL_IMPULSE]
        speed = top_speed(mover, record_of(mover)) if impulse > 0.0 else 0.0
        if speed and impulse > at.HEAVY_RATIO * pushed[at.MASS] * speed:
            record = record_of(pushed)
            record[at.PRESSED] = int(record[at.PRESSED]) | 1
            if record[at.PRESSED] == 0b111:  # No impact lasts so long, so something is behind that body.
                return float(max(0.25 * speed, world[at.REST_SPEED]))
    return inf


def _contact_is_unsolved(world: Any, arbiter: Arbiter, heaviest: Any, record: Any, dt: float) -> bool:
    ratio = heaviest[at.MASS] / min(arbiter.a[at.MASS], arbiter.b[at.MASS])
    if ratio < at.HEAVY_RATIO and record[at.ISLAND_TOLERANCE] == inf:
        return False
    error = contact_error(arbiter, VELOCITY)
    if error > record[at.ISLAND_TOLERANCE]:
        return True
    return ratio >= at.HEAVY_RATIO and (
        _would_sink(world, error, ratio, heaviest, record, dt)
        or (
            record[at.LAST_RESULT] == at.SOLVED
            and contact_error(arbiter, BIAS) * ratio * dt > at.MAX_SINK * world[at.SLOP]
        )
    )


def _joint_is_unsolved(world: Any, constraint: Constraint, heaviest: Any, record: Any, dt: float) -> bool:
    lighter, tolerance = min(constraint.a[at.MASS], constraint.b[at.MASS]), constraint.record[at.TOLERANCE]
    ratio = heaviest[at.MASS] / lighter
    if ratio < at.HEAVY_RATIO and tolerance == inf:
        return False
    error = sqrt(solve_constraint(constraint, dt, keep=False) / lighter)
    if error > tolerance * world[at.SLOP]:
        constraint.record[at.TOLERANCE] = at.SOLVED_SPEED  # A weld that has given way once would again.
        return True
    return ratio >= at.HEAVY_RATIO and _would_sink(world, error, ratio, heaviest, record, dt)


def _would_sink(world: Any, error: float, ratio: float, heaviest: Any, record: Any, dt: float) -> bool:
    """Tells whether an error in speed would show. A heavy body at rest is not what causes one."""
    return bool(min(error, 4.0 * top_speed(heaviest, record)) * ratio * dt > at.MAX_SINK * world[at.SLOP])


def _give_way(arbiter: Arbiter) -> None:
    """Eases a contact of a jammed island, so that nothing is fired out of it.

    Impulses carry over to the next step, and would pile up. A body that a mover presses goes with the mover.
    """
    _, a, b, contacts = arbiter
    for contact in contacts:
        contact[at.NORMAL_IMPULSE] = contact[at.TANGENT_IMPULSE] = 0.0
    for mover, body in ((a, b), (b, a)):
        if record_of(mover)[at.KIND] == at.MOVER:
            body[at.VX] = mover[at.VX] - mover[at.SPIN] * (body[at.Y] - mover[at.Y])
            body[at.VY] = mover[at.VY] + mover[at.SPIN] * (body[at.X] - mover[at.X])
            body[at.SPIN] = mover[at.SPIN] if body[at.INVERSE_INERTIA] else 0.0
            body[at.BIAS_VX] = body[at.BIAS_VY] = body[at.BIAS_SPIN] = 0.0


def _conserve_energy(world: Any, arbiter: Arbiter) -> None:
    """Keeps the bounce of a corner from adding energy, which a tumbling body would pile up.

    The bounce ends the overlap, so the push out of it would only lift the body for nothing. And Chipmunk
    books the impulse again, without applying it, if the corner comes back within a few steps.
    """
    slots, a, b, contacts = arbiter
    nx, ny, slop = slots[at.NORMAL_X], slots[at.NORMAL_Y], world[at.SLOP]
    for contact in contacts:
        lever_a = (contact[at.ARM_A_X] * ny - contact[at.ARM_A_Y] * nx) * bool(record_of(a)[at.FORCE_Y])
        lever_b = (contact[at.ARM_B_X] * ny - contact[at.ARM_B_Y] * nx) * bool(record_of(b)[at.FORCE_Y])
        if abs(lever_a) + abs(lever_b) > slop and abs(contact[at.BOUNCE_SPEED]) > at.MAX_KICK * slop:
            apply_impulse(
                arbiter, contact, -nx * contact[at.BIAS_IMPULSE], -ny * contact[at.BIAS_IMPULSE], BIAS
            )
            contact[at.NORMAL_IMPULSE] = contact[at.TANGENT_IMPULSE] = 0.0
