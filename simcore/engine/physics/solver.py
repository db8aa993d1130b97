"""Solves an island of bodies to the end, by more passes over Chipmunk's own contacts and constraints.

A plain pass removes about one part in n of the error under a body n times heavier. Nesterov's momentum,
carried from pass to pass, needs only about the root of as many. solver.h is this module's twin.
"""

from math import floor, inf, sqrt
from typing import Any, NamedTuple

from simcore.engine.physics import layout as at
from simcore.engine.physics.chipmunk import ffi

_POINTERS, _INTS = ffi.typeof("double **"), ffi.typeof("int *")
_APPLY_IMPULSE = ffi.typeof("void (*)(void *, double)")


class Arbiter(NamedTuple):
    """Two shapes in contact: a cpArbiter, its two bodies and its one or two cpContacts, all as doubles."""

    slots: Any
    a: Any
    b: Any
    contacts: list[Any]


class Constraint(NamedTuple):
    """A cpConstraint and its two bodies as doubles, with our record of it."""

    slots: Any
    a: Any
    b: Any
    record: Any


class Channel(NamedTuple):
    """The slots of one of Chipmunk's two problems: true velocities, or those that only undo overlaps."""

    vx: int
    vy: int
    spin: int
    impulse: int


VELOCITY = Channel(at.VX, at.VY, at.SPIN, at.NORMAL_IMPULSE)
BIAS = Channel(at.BIAS_VX, at.BIAS_VY, at.BIAS_SPIN, at.BIAS_IMPULSE)


class Island(NamedTuple):
    """Bodies of finite mass that contacts and constraints join."""

    bodies: list[Any]
    arbiters: list[Arbiter]
    constraints: list[Constraint]


def pointer_at(struct: Any, slot: int) -> Any:
    return ffi.cast(_POINTERS, struct)[slot]


def record_of(body: Any) -> Any:
    return pointer_at(body, at.BODY_RECORD)


def arbiters_of(space: Any) -> list[Arbiter]:
    """Returns the contacts that the last step solved."""
    array, found = ffi.cast("cpArray *", pointer_at(space, at.SPACE_ARBITERS)), []
    for slots in ffi.cast(_POINTERS, array.arr)[0 : array.num]:
        pointers = ffi.cast(_POINTERS, slots)
        first, count = pointers[at.ARBITER_CONTACTS], ffi.cast(_INTS, slots)[2 * at.ARBITER_COUNT]
        contacts = [first] if count == 1 else [first, first + at.CONTACT_SIZE]
        found.append(Arbiter(slots, pointers[at.ARBITER_A], pointers[at.ARBITER_B], contacts))
    return found


def contact_error(arbiter: Arbiter, channel: Channel) -> float:
    """Returns the speed by which a contact is still wrong, along its normal."""
    error = 0.0
    for contact in arbiter.contacts:
        error = max(error, abs(_normal_change(arbiter, contact, channel)) / contact[at.NORMAL_MASS])
    return error


def solve_constraint(constraint: Constraint, dt: float, keep: bool) -> float:
    """Has Chipmunk make one pass over a constraint, and returns twice the energy of the change."""
    slots, a, b, record = constraint
    impulses = slice(int(record[at.IMPULSE_AT]), int(record[at.IMPULSE_AT] + record[at.IMPULSES]))
    old_impulses = list(slots[impulses])
    old = [(body, body[at.VX], body[at.VY], body[at.SPIN]) for body in (a, b)]
    ffi.cast(_APPLY_IMPULSE, pointer_at(pointer_at(slots, 0), at.APPLY_IMPULSE))(slots, dt)
    energy = 0.0
    for body, old_vx, old_vy, old_spin in old:
        vx, vy, spin = body[at.VX] - old_vx, body[at.VY] - old_vy, body[at.SPIN] - old_spin
        if body[at.INVERSE_MASS]:
            energy += (vx * vx + vy * vy) * body[at.MASS]
        if body[at.INVERSE_INERTIA]:
            energy += spin * spin * body[at.INERTIA]
        if not keep:
            body[at.VX], body[at.VY], body[at.SPIN] = old_vx, old_vy, old_spin
    if not keep:
        slots[impulses] = old_impulses
    return energy


def solve(island: Island, world: Any, dt: float) -> bool:
    """Solves an island, and tells whether it could be. A jammed one is left as Chipmunk left it."""
    solved = _converge(island, VELOCITY, world, dt)
    if solved:
        _converge(island._replace(constraints=[]), BIAS, world, dt)
    return solved


def _converge(island: Island, channel: Channel, world: Any, dt: float) -> bool:
    """Makes passes until they change next to nothing, or run out. Returns False if there is no solution."""
    rows = max(len(island.arbiters) + len(island.constraints), 1)
    passes = int(min(max(floor(at.MAX_WORK / (world[at.STEPS] * rows)), at.MIN_PASSES), at.MAX_PASSES))
    masses = [body[at.MASS] for body in island.bodies]
    lightest, solved = min(masses), at.SOLVED_SPEED * world[at.SLOP]
    patience = at.PATIENCE * (10.0 + rows * sqrt(max(masses) / lightest))
    unknowns = _unknowns(island, channel)
    saved = plain = [struct[slot] for struct, slot in unknowns]  # `plain` is without the momentum.
    energy = first = progress = streak = 0.0
    best = least = inf
    for number in range(passes):
        energy = _pass(island, channel, dt)
        if energy <= lightest * solved * solved:
            return True
        if number == 0:
            first, progress = (
                energy,
                max(0.01 * energy, lightest * world[at.REST_SPEED] * world[at.REST_SPEED]),
            )
        if number > patience and best >= progress:
            break
        if energy > 4.0 * least:  # It has overshot, so the momentum starts again.
            least, streak = energy, 0.0
        best, least = min(best, energy), min(least, energy)
        momentum = streak / (streak + 3.0) if number < passes - 1 else 0.0
        streak += 1.0
        before, plain = plain, [struct[slot] for struct, slot in unknowns]
        for (struct, slot), old, new in zip(unknowns, before, plain, strict=True):
            struct[slot] = new + momentum * (new - old)
    cut_short = passes <= patience
    if energy < progress or (cut_short and energy < first):
        return True
    for (struct, slot), value in zip(unknowns, saved, strict=True):
        struct[slot] = value
    return bool(cut_short)


def _pass(island: Island, channel: Channel, dt: float) -> float:
    energy = 0.0
    for arbiter in island.arbiters:
        energy += _solve_contacts(arbiter, channel)
    for constraint in island.constraints:
        energy += solve_constraint(constraint, dt, keep=True)
    return energy


def _unknowns(island: Island, channel: Channel) -> list[tuple[Any, int]]:
    """Lists the numbers that a pass changes. Velocities are linear in impulses, so momentum fits both."""
    impulses = (channel.impulse,) if channel is BIAS else (channel.impulse, at.TANGENT_IMPULSE)
    found = [(body, slot) for body in island.bodies for slot in channel[:3]]
    found += [(c, slot) for arbiter in island.arbiters for c in arbiter.contacts for slot in impulses]
    for slots, _, _, record in island.constraints:
        found += [(slots, int(record[at.IMPULSE_AT]) + n) for n in range(int(record[at.IMPULSES]))]
    return found


def _solve_contacts(arbiter: Arbiter, channel: Channel) -> float:
    """Makes one pass over an arbiter's contacts, and returns twice the energy of the changes."""
    slots, energy = arbiter.slots, 0.0
    nx, ny, friction = slots[at.NORMAL_X], slots[at.NORMAL_Y], slots[at.ARBITER_FRICTION]
    for contact in arbiter.contacts:
        change = _normal_change(arbiter, contact, channel)
        contact[channel.impulse] += change
        apply_impulse(arbiter, contact, nx * change, ny * change, channel)
        energy += change * change / contact[at.NORMAL_MASS]
        if friction and channel is VELOCITY:
            most, old = friction * contact[at.NORMAL_IMPULSE], contact[at.TANGENT_IMPULSE]
            wanted = old - _relative_speed(arbiter, contact, -ny, nx, channel) * contact[at.TANGENT_MASS]
            contact[at.TANGENT_IMPULSE] = min(max(wanted, -most), most)
            change = contact[at.TANGENT_IMPULSE] - old
            apply_impulse(arbiter, contact, -ny * change, nx * change, channel)
            energy += change * change / contact[at.TANGENT_MASS]
    return energy


def _normal_change(arbiter: Arbiter, contact: Any, channel: Channel) -> float:
    """Returns the change of impulse that would put a contact right, without making it pull."""
    speed = _relative_speed(arbiter, contact, arbiter.slots[at.NORMAL_X], arbiter.slots[at.NORMAL_Y], channel)
    target = contact[at.BIAS_SPEED] if channel is BIAS else -contact[at.BOUNCE_SPEED]
    return float(max((target - speed) * contact[at.NORMAL_MASS], -contact[channel.impulse]))


def _relative_speed(arbiter: Arbiter, contact: Any, nx: float, ny: float, channel: Channel) -> float:
    (_, a, b, _), (vx, vy, spin, _) = arbiter, channel
    x = (b[vx] - b[spin] * contact[at.ARM_B_Y]) - (a[vx] - a[spin] * contact[at.ARM_A_Y])
    y = (b[vy] + b[spin] * contact[at.ARM_B_X]) - (a[vy] + a[spin] * contact[at.ARM_A_X])
    return float(x * nx + y * ny)


def apply_impulse(arbiter: Arbiter, contact: Any, jx: float, jy: float, channel: Channel) -> None:
    (_, a, b, _), (vx, vy, spin, _) = arbiter, channel
    if a[at.INVERSE_MASS]:
        a[vx] -= jx * a[at.INVERSE_MASS]
        a[vy] -= jy * a[at.INVERSE_MASS]
        a[spin] -= (contact[at.ARM_A_X] * jy - contact[at.ARM_A_Y] * jx) * a[at.INVERSE_INERTIA]
    if b[at.INVERSE_MASS]:
        b[vx] += jx * b[at.INVERSE_MASS]
        b[vy] += jy * b[at.INVERSE_MASS]
        b[spin] += (contact[at.ARM_B_X] * jy - contact[at.ARM_B_Y] * jx) * b[at.INVERSE_INERTIA]
