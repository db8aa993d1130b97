"""Solves an island of bodies to the end, by more passes over Chipmunk's own contacts and constraints.

A plain pass removes about one part in n of the error under a body n times heavier. Nesterov's momentum,
carried from pass to pass, needs only about the root of as many.

A `channel` is one of Chipmunk's two problems: VELOCITY for true velocities, or BIAS for those that only undo
overlaps.
"""

from math import inf, sqrt, trunc

from simcore.engine.physics import layout as at
from simcore.engine.physics.chipmunk import Doubles
from simcore.engine.physics.loop.primitives import (
    Arbiter,
    Constraint,
    Island,
    Row,
    apply_constraint,
    record_of,
    sort_rows,
)

Velocity = tuple[float, float, float]  # With the spin.


def solve(island: Island, world: Doubles, dt: float) -> bool:
    """Solves an island, and tells whether it could be. A jammed one is left as Chipmunk left it."""
    if not _converge(island, at.VELOCITY, world, dt):
        return False
    island.constraint_count = 0  # They have no part in undoing overlaps.
    _converge(island, at.BIAS, world, dt)
    return True


def _converge(island: Island, channel: int, world: Doubles, dt: float) -> bool:
    """Makes passes until they change next to nothing, or run out. Returns False if there is no solution."""
    rows = max(island.arbiter_count + island.constraint_count, 1)
    passes = min(max(trunc(at.MAX_WORK / (world[at.STEPS] * rows)), at.MIN_PASSES), at.MAX_PASSES)
    lightest, heaviest, solved = inf, 0.0, at.SOLVED_SPEED * world[at.SLOP]
    for body in island.bodies[: island.body_count]:
        lightest, heaviest = min(lightest, body[at.MASS]), max(heaviest, body[at.MASS])
    patience = at.PATIENCE * (10.0 + rows * sqrt(heaviest / lightest))
    _list_unknowns(island, channel)
    _list_rows(island, channel)
    energy = first = progress = streak = 0.0
    best = least = inf
    for number in range(passes):
        energy = _pass(island, channel, dt)
        if energy <= lightest * solved * solved:
            return True
        if number == 0:
            first = energy
            progress = max(0.01 * energy, lightest * world[at.REST_SPEED] * world[at.REST_SPEED])
        if number == at.UNSORTED_PASSES:
            _sort_into_waves(island)
        if number > patience and best >= progress:
            break
        if energy > 4.0 * least:  # It has overshot, so the momentum starts again.
            least, streak = energy, 0.0
        best, least = min(best, energy), min(least, energy)
        _add_momentum(island, streak / (streak + 3.0) if number < passes - 1 else 0.0)
        streak += 1.0
    cut_short = passes <= patience
    if energy < progress or (cut_short and energy < first):
        return True
    for number in range(island.unknown_count):
        island.unknowns[number][0] = island.saved[number]
    return cut_short


def _list_unknowns(island: Island, channel: int) -> None:
    """Lists the numbers that a pass changes. Velocities are linear in impulses, so momentum fits both."""
    vx, vy, spin, impulse = _slots(channel)
    island.unknown_count = 0
    for body in island.bodies[: island.body_count]:
        _add_unknown(island, body + vx)
        _add_unknown(island, body + vy)
        _add_unknown(island, body + spin)
    for arbiter in island.arbiters[: island.arbiter_count]:
        for contact in arbiter.contacts[: arbiter.contact_count]:
            _add_unknown(island, contact + impulse)
            if channel == at.VELOCITY:
                _add_unknown(island, contact + at.TANGENT_IMPULSE)
    for constraint in island.constraints[: island.constraint_count]:
        for number in range(trunc(constraint.record[at.IMPULSES])):
            _add_unknown(island, constraint.slots + trunc(constraint.record[at.IMPULSE_AT]) + number)


def _add_unknown(island: Island, place: Doubles) -> None:
    number = island.unknown_count
    island.unknowns[number], island.saved[number], island.plain[number] = place, place[0], place[0]
    island.unknown_count += 1


def _add_momentum(island: Island, momentum: float) -> None:
    """Carries each unknown on in the way that the last pass took it. `plain` keeps it without that."""
    unknowns, plain = island.unknowns, island.plain
    for number in range(island.unknown_count):
        old, new = plain[number], unknowns[number][0]
        plain[number], unknowns[number][0] = new, new + momentum * (new - old)


def _list_rows(island: Island, channel: int) -> None:
    """Lists what a pass solves: of each arbiter's one or two contacts, the normal and then the friction."""
    island.row_count = 0
    for number in range(island.arbiter_count):
        arbiter, place = island.arbiters[number], 4 * number
        a, b, nx, ny = arbiter.a, arbiter.b, arbiter.slots[at.NORMAL_X], arbiter.slots[at.NORMAL_Y]
        friction = arbiter.slots[at.ARBITER_FRICTION] if channel == at.VELOCITY else 0.0
        island.energies[place + 1] = island.energies[place + 2] = island.energies[place + 3] = 0.0
        for contact in arbiter.contacts[: arbiter.contact_count]:
            _add_row(island, Row(a, b, contact, nx, ny, 0.0, place, 0))
            if friction:
                _add_row(island, Row(a, b, contact, -ny, nx, friction, place + 1, 0))
            place += 2


def _add_row(island: Island, row: Row) -> None:
    island.rows[island.row_count] = row
    island.row_count += 1


def _sort_into_waves(island: Island) -> None:
    """Puts each row in the wave after the last that moves either of its bodies.

    Rows that share no body give the same bits in either order, and the processor works on several at once.
    """
    for body in island.bodies[: island.body_count]:
        record_of(body)[at.WAVE] = 0.0
    for number in range(island.row_count):
        a, b = island.rows[number].a, island.rows[number].b
        wave = max(_last_wave(a), _last_wave(b)) + 1
        island.rows[number].wave = wave
        record_of(a)[at.WAVE] = record_of(b)[at.WAVE] = wave
    sort_rows(island)


def _last_wave(body: Doubles) -> int:
    return trunc(record_of(body)[at.WAVE]) if body[at.INVERSE_MASS] else 0


def _pass(island: Island, channel: int, dt: float) -> float:
    """Makes one pass, and returns twice the energy of its changes."""
    energy, energies = 0.0, island.energies
    for row in island.rows[: island.row_count]:
        energies[row.place] = _solve_friction(row) if row.friction else _solve_normal(row, channel)
    for first in range(0, 4 * island.arbiter_count, 4):  # In one order, however the rows are sorted.
        energy += energies[first] + energies[first + 1] + energies[first + 2] + energies[first + 3]
    for constraint in island.constraints[: island.constraint_count]:
        energy += solve_constraint(constraint, dt, keep=True)
    return energy


def solve_constraint(constraint: Constraint, dt: float, keep: bool) -> float:
    """Has Chipmunk make one pass over a constraint, and returns twice the energy of the change."""
    a, b, record = constraint.a, constraint.b, constraint.record
    impulses, last = constraint.slots + trunc(record[at.IMPULSE_AT]), trunc(record[at.IMPULSES]) - 1
    old_a, old_b, old_impulses = _velocity(a), _velocity(b), (impulses[0], impulses[last])  # One or two.
    apply_constraint(constraint.slots, dt)
    energy = _add_change(_add_change(0.0, a, old_a), b, old_b)
    if not keep:
        a[at.VX], a[at.VY], a[at.SPIN] = old_a
        b[at.VX], b[at.VY], b[at.SPIN] = old_b
        impulses[0], impulses[last] = old_impulses
    return energy


def _velocity(body: Doubles) -> Velocity:
    return body[at.VX], body[at.VY], body[at.SPIN]


def _add_change(energy: float, body: Doubles, old: Velocity) -> float:
    """Adds twice the energy of the change in a body's velocity."""
    vx, vy, spin = body[at.VX] - old[0], body[at.VY] - old[1], body[at.SPIN] - old[2]
    if body[at.INVERSE_MASS]:
        energy += (vx * vx + vy * vy) * body[at.MASS]
    if body[at.INVERSE_INERTIA]:
        energy += spin * spin * body[at.INERTIA]
    return energy


def contact_error(arbiter: Arbiter, channel: int) -> float:
    """Returns the speed by which a contact is still wrong, along its normal."""
    error = 0.0
    for contact in arbiter.contacts[: arbiter.contact_count]:
        change = _normal_change(normal_row(arbiter, contact), channel)
        error = max(error, abs(change) / contact[at.NORMAL_MASS])
    return error


def normal_row(arbiter: Arbiter, contact: Doubles) -> Row:
    return Row(
        arbiter.a, arbiter.b, contact, arbiter.slots[at.NORMAL_X], arbiter.slots[at.NORMAL_Y], 0.0, 0, 0
    )


def _solve_normal(row: Row, channel: int) -> float:
    """Stops a contact from closing, and returns twice the energy of the change."""
    change = _normal_change(row, channel)
    row.contact[_slots(channel)[3]] += change
    return _apply_change(row, change, channel, row.contact[at.NORMAL_MASS])


def _solve_friction(row: Row) -> float:
    """Stops a contact from sliding, if friction can, and returns twice the energy of the change."""
    contact = row.contact
    most, old = row.friction * contact[at.NORMAL_IMPULSE], contact[at.TANGENT_IMPULSE]
    new = min(max(old - _relative_speed(row, at.VELOCITY) * contact[at.TANGENT_MASS], -most), most)
    contact[at.TANGENT_IMPULSE], change = new, new - old
    return _apply_change(row, change, at.VELOCITY, contact[at.TANGENT_MASS])


def _apply_change(row: Row, change: float, channel: int, mass: float) -> float:
    """Many rows of a heap are slack, and passing them over lets the processor go on to the next.

    That keeps the bits. Adding a zero alters only a -0.0, and Chipmunk's step has left no velocity so.
    """
    if not change:
        return 0.0
    apply_impulse(row, change, channel)
    return change * change / mass


def _normal_change(row: Row, channel: int) -> float:
    """Returns the change of impulse that would put a contact right, without making it pull."""
    contact, speed = row.contact, _relative_speed(row, channel)
    target = contact[at.BIAS_SPEED] if channel == at.BIAS else -contact[at.BOUNCE_SPEED]
    return max((target - speed) * contact[at.NORMAL_MASS], -contact[_slots(channel)[3]])


def _relative_speed(row: Row, channel: int) -> float:
    a, b, contact = row.a, row.b, row.contact
    vx, vy, spin, _ = _slots(channel)
    x = (b[vx] - b[spin] * contact[at.ARM_B_Y]) - (a[vx] - a[spin] * contact[at.ARM_A_Y])
    y = (b[vy] + b[spin] * contact[at.ARM_B_X]) - (a[vy] + a[spin] * contact[at.ARM_A_X])
    return x * row.x + y * row.y


def apply_impulse(row: Row, impulse: float, channel: int) -> None:
    a, b, contact, jx, jy = row.a, row.b, row.contact, row.x * impulse, row.y * impulse
    vx, vy, spin, _ = _slots(channel)
    if a[at.INVERSE_MASS]:
        a[vx] -= jx * a[at.INVERSE_MASS]
        a[vy] -= jy * a[at.INVERSE_MASS]
        a[spin] -= (contact[at.ARM_A_X] * jy - contact[at.ARM_A_Y] * jx) * a[at.INVERSE_INERTIA]
    if b[at.INVERSE_MASS]:
        b[vx] += jx * b[at.INVERSE_MASS]
        b[vy] += jy * b[at.INVERSE_MASS]
        b[spin] += (contact[at.ARM_B_X] * jy - contact[at.ARM_B_Y] * jx) * b[at.INVERSE_INERTIA]


def _slots(channel: int) -> tuple[int, int, int, int]:
    """Returns where a channel keeps a body's vx, vy and spin, and a contact's impulse."""
    if channel == at.BIAS:
        return at.BIAS_VX, at.BIAS_VY, at.BIAS_SPIN, at.BIAS_IMPULSE
    return at.VX, at.VY, at.SPIN, at.NORMAL_IMPULSE
