"""Solves an island of bodies to the end, by more passes over Chipmunk's own contacts and constraints.

A plain pass removes about one part in n of the error under a body n times heavier. Nesterov's momentum,
carried from pass to pass, needs only about the root of as many.

A `channel` is one of Chipmunk's two problems: VELOCITY for true velocities, or BIAS for those that only undo
overlaps.
"""

from math import inf, sqrt, trunc

from simcore.engine.physics import layout as at
from simcore.engine.physics.chipmunk import Doubles
from simcore.engine.physics.loop.primitives import Arbiter, Constraint, Island, apply_constraint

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
    energy = first = progress = streak = 0.0
    best = least = inf
    for number in range(passes):
        energy = _pass(island, channel, dt)
        if energy <= lightest * solved * solved:
            return True
        if number == 0:
            first = energy
            progress = max(0.01 * energy, lightest * world[at.REST_SPEED] * world[at.REST_SPEED])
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


def _pass(island: Island, channel: int, dt: float) -> float:
    """Makes one pass, and returns twice the energy of its changes."""
    energy = 0.0
    for arbiter in island.arbiters[: island.arbiter_count]:
        energy += _solve_contacts(arbiter, channel)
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
        error = max(error, abs(_normal_change(arbiter, contact, channel)) / contact[at.NORMAL_MASS])
    return error


def _solve_contacts(arbiter: Arbiter, channel: int) -> float:
    """Makes one pass over an arbiter's contacts, and returns twice the energy of the changes."""
    slots, impulse, energy = arbiter.slots, _slots(channel)[3], 0.0
    nx, ny, friction = slots[at.NORMAL_X], slots[at.NORMAL_Y], slots[at.ARBITER_FRICTION]
    for contact in arbiter.contacts[: arbiter.contact_count]:
        change = _normal_change(arbiter, contact, channel)
        contact[impulse] += change
        apply_impulse(arbiter, contact, nx * change, ny * change, channel)
        energy += change * change / contact[at.NORMAL_MASS]
        if friction and channel == at.VELOCITY:
            most, old = friction * contact[at.NORMAL_IMPULSE], contact[at.TANGENT_IMPULSE]
            wanted = old - _relative_speed(arbiter, contact, -ny, nx, channel) * contact[at.TANGENT_MASS]
            contact[at.TANGENT_IMPULSE] = min(max(wanted, -most), most)
            change = contact[at.TANGENT_IMPULSE] - old
            apply_impulse(arbiter, contact, -ny * change, nx * change, channel)
            energy += change * change / contact[at.TANGENT_MASS]
    return energy


def _normal_change(arbiter: Arbiter, contact: Doubles, channel: int) -> float:
    """Returns the change of impulse that would put a contact right, without making it pull."""
    speed = _relative_speed(arbiter, contact, arbiter.slots[at.NORMAL_X], arbiter.slots[at.NORMAL_Y], channel)
    target = contact[at.BIAS_SPEED] if channel == at.BIAS else -contact[at.BOUNCE_SPEED]
    return max((target - speed) * contact[at.NORMAL_MASS], -contact[_slots(channel)[3]])


def _relative_speed(arbiter: Arbiter, contact: Doubles, nx: float, ny: float, channel: int) -> float:
    a, b = arbiter.a, arbiter.b
    vx, vy, spin, _ = _slots(channel)
    x = (b[vx] - b[spin] * contact[at.ARM_B_Y]) - (a[vx] - a[spin] * contact[at.ARM_A_Y])
    y = (b[vy] + b[spin] * contact[at.ARM_B_X]) - (a[vy] + a[spin] * contact[at.ARM_A_X])
    return x * nx + y * ny


def apply_impulse(arbiter: Arbiter, contact: Doubles, jx: float, jy: float, channel: int) -> None:
    a, b = arbiter.a, arbiter.b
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
