"""Chooses and sets the count of steps in a tick. steps.h is this module's twin."""

from math import ceil
from typing import Any

from simcore.engine.physics import layout as at
from simcore.engine.physics.chipmunk import ffi, lib
from simcore.engine.physics.islands import Bodies, top_speed
from simcore.engine.physics.solver import Arbiter, Constraint, arbiters_of, record_of
from simcore.geometry.maths import norm


def choose_steps(world: Any, space: Any, bodies: Bodies, constraints: list[Constraint]) -> int:
    """Chooses enough steps that nothing travels more than half its thickness in one.

    The count falls by at most one a tick: a sudden long step turns the solver's memory into a kick.
    """
    rate, need = world[at.TICK_RATE], 0.0
    for body, record in bodies:
        speed = top_speed(body, record)
        speed += norm(record[at.FORCE_X], record[at.FORCE_Y]) * body[at.INVERSE_MASS] / rate
        room = record[at.HALF_THICKNESS] + (world[at.THINNEST] if record[at.KIND] == at.MOVER else 0.0)
        need = max(need, speed / (room * rate))
        if record[at.KIND] == at.MOVER:
            need = max(need, _closing_steps(bodies, body, record, rate))
    for constraint in constraints:
        need = max(need, constraint.record[at.STEP_RATE] / rate)
    if len(bodies) >= at.TALL_STACK and (height := _tallest_stack(space, bodies)) >= at.TALL_STACK:
        need = max(need, at.STEPS_PER_STOREY * height)
    return int(max(ceil(min(need, at.MAX_STEPS)), world[at.MIN_STEPS], world[at.STEPS] - 1.0))


def set_steps(world: Any, space: Any, constraints: list[Constraint], steps: int) -> None:
    """Changes the count of steps in a tick."""
    scale, arbiters = world[at.STEPS] / steps, arbiters_of(space)
    if any(_would_kick(world, arbiter, scale) for arbiter in arbiters):
        for contact in (contact for arbiter in arbiters for contact in arbiter.contacts):
            contact[at.NORMAL_IMPULSE] *= scale
            contact[at.TANGENT_IMPULSE] *= scale
        for slots, _, _, record in constraints:
            for number in range(int(record[at.IMPULSES])):
                slots[int(record[at.IMPULSE_AT]) + number] *= scale
        lib.cpSpaceSetCurrentTimeStep(space, 1.0 / (world[at.TICK_RATE] * steps))
    world[at.STEPS] = steps
    bias = world[at.FIRST_BIAS + steps - 1]
    lib.cpSpaceSetCollisionBias(space, bias)
    for constraint in constraints:
        lib.cpConstraintSetErrorBias(ffi.cast("cpConstraint *", constraint.slots), bias)


def _would_kick(world: Any, arbiter: Arbiter, scale: float) -> bool:
    """Tells whether Chipmunk's own way of changing the step would turn an impact into a rebound.

    It begins a step by applying the last one's impulses, scaled, but books them unscaled. So it cannot take
    all of them back.
    """
    excess = abs(scale - 1.0) if arbiter.slots[at.ARBITER_BOUNCE] > at.ELASTIC else scale - 1.0
    most = at.MAX_KICK * world[at.SLOP]
    return any(excess * c[at.NORMAL_IMPULSE] > most * c[at.NORMAL_MASS] for c in arbiter.contacts)


def _closing_steps(bodies: Bodies, mover: Any, mover_record: Any, rate: float) -> float:
    """Returns the steps in which no dynamic body near a mover could cross its middle."""
    need = 0.0
    for body, record in bodies:
        if record[at.KIND] != at.DYNAMIC:
            continue
        dx, dy = body[at.X] - mover[at.X], body[at.Y] - mover[at.Y]
        vx, vy = body[at.VX] - mover[at.VX], body[at.VY] - mover[at.VY]
        room = record[at.HALF_THICKNESS] + mover_record[at.HALF_THICKNESS]
        reach = record[at.SWEEP_RADIUS] + mover_record[at.SWEEP_RADIUS] + room + (abs(vx) + abs(vy)) / rate
        if dx * dx + dy * dy <= reach * reach:
            speed = norm(vx + mover[at.SPIN] * dy, vy - mover[at.SPIN] * dx)
            speed += abs(body[at.SPIN]) * record[at.SWEEP_RADIUS]
            need = max(need, speed / (room * rate))
    return need


def _tallest_stack(space: Any, bodies: Bodies) -> int:
    """Counts the longest run of bodies in which each lies flat on the next, and on no other."""
    for number, (_, record) in enumerate(bodies):
        record[at.PARENT], record[at.SCRATCH] = number, at.NO_SUPPORT  # SCRATCH is the one beneath it.
    for slots, a, b, contacts in arbiters_of(space):
        if len(contacts) == 2 and abs(slots[at.NORMAL_Y]) > 0.9 and a[at.INVERSE_MASS] and b[at.INVERSE_MASS]:
            lower, upper = map(record_of, (a, b) if slots[at.NORMAL_Y] > 0.0 else (b, a))
            alone = upper[at.SCRATCH] in (at.NO_SUPPORT, lower[at.PARENT])
            upper[at.SCRATCH] = lower[at.PARENT] if alone else at.MANY_SUPPORTS
    tallest = 0
    for _, record in bodies:
        height, below = 1, record[at.SCRATCH]
        while below >= 0.0 and height < at.MAX_STEPS:
            height, below = height + 1, bodies[int(below)][1][at.SCRATCH]
        tallest = max(tallest, height)
    return tallest
