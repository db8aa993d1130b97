"""Chooses and sets the count of steps in a tick."""

from math import ceil, trunc

from simcore.engine.physics import layout as at
from simcore.engine.physics.chipmunk import Doubles, lib
from simcore.engine.physics.loop.islands import top_speed
from simcore.engine.physics.loop.primitives import Run, read_arbiters, record_of
from simcore.geometry.maths import norm


def choose_steps(run: Run) -> int:
    """Chooses enough steps that nothing travels more than half its thickness in one.

    The count falls by at most one a tick: a sudden long step turns the solver's memory into a kick.
    """
    world = run.world
    rate, need = world[at.TICK_RATE], 0.0
    for body in run.bodies[: run.body_count]:
        record = record_of(body)
        speed = top_speed(body)
        speed += norm(record[at.FORCE_X], record[at.FORCE_Y]) * body[at.INVERSE_MASS] / rate
        room = record[at.HALF_THICKNESS] + (world[at.THINNEST] if record[at.KIND] == at.MOVER else 0.0)
        need = max(need, speed / (room * rate))
        if record[at.KIND] == at.MOVER:
            need = max(need, _closing_steps(run, body, record, rate))
    for constraint in run.constraints[: run.constraint_count]:
        need = max(need, constraint.record[at.STEP_RATE] / rate)
    height = _tallest_stack(run) if run.body_count >= at.TALL_STACK else 0
    if height >= at.TALL_STACK:
        need = max(need, at.STEPS_PER_STOREY * height)
    return ceil(max(min(need, at.MAX_STEPS), world[at.MIN_STEPS], world[at.STEPS] - 1.0))


def set_steps(run: Run, steps: int) -> None:
    """Changes the count of steps in a tick."""
    world = run.world
    scale = world[at.STEPS] / steps
    read_arbiters(run)
    if _would_kick(run, scale):
        for arbiter in run.arbiters[: run.arbiter_count]:
            for contact in arbiter.contacts[: arbiter.contact_count]:
                contact[at.NORMAL_IMPULSE] *= scale
                contact[at.TANGENT_IMPULSE] *= scale
        for constraint in run.constraints[: run.constraint_count]:
            for number in range(trunc(constraint.record[at.IMPULSES])):
                constraint.slots[trunc(constraint.record[at.IMPULSE_AT]) + number] *= scale
        lib.cpSpaceSetCurrentTimeStep(run.space, 1.0 / (world[at.TICK_RATE] * steps))
    world[at.STEPS] = steps
    bias = world[at.FIRST_BIAS + steps - 1]
    lib.cpSpaceSetCollisionBias(run.space, bias)
    for constraint in run.constraints[: run.constraint_count]:
        constraint.slots[at.ERROR_BIAS] = bias


def _would_kick(run: Run, scale: float) -> bool:
    """Tells whether Chipmunk's own way of changing the step would turn an impact into a rebound.

    It begins a step by applying the last one's impulses, scaled, but books them unscaled. So it cannot take
    all of them back.
    """
    most = at.MAX_KICK * run.world[at.SLOP]
    for arbiter in run.arbiters[: run.arbiter_count]:
        excess = abs(scale - 1.0) if arbiter.slots[at.ARBITER_BOUNCE] > at.ELASTIC else scale - 1.0
        for contact in arbiter.contacts[: arbiter.contact_count]:
            if excess * contact[at.NORMAL_IMPULSE] > most * contact[at.NORMAL_MASS]:
                return True
    return False


def _closing_steps(run: Run, mover: Doubles, mover_record: Doubles, rate: float) -> float:
    """Returns the steps in which no dynamic body near a mover could cross its middle."""
    need = 0.0
    for body in run.bodies[: run.body_count]:
        record = record_of(body)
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


def _tallest_stack(run: Run) -> int:
    """Counts the longest run of bodies in which each lies flat on the next, and on no other."""
    for number in range(run.body_count):
        record = record_of(run.bodies[number])
        record[at.NUMBER], record[at.SUPPORT] = number, at.NO_SUPPORT
    read_arbiters(run)
    for arbiter in run.arbiters[: run.arbiter_count]:
        a, b, up = arbiter.a, arbiter.b, arbiter.slots[at.NORMAL_Y]
        if arbiter.contact_count == 2 and abs(up) > 0.9 and a[at.INVERSE_MASS] and b[at.INVERSE_MASS]:
            lower, upper = record_of(a if up > 0.0 else b), record_of(b if up > 0.0 else a)
            alone = upper[at.SUPPORT] in (at.NO_SUPPORT, lower[at.NUMBER])
            upper[at.SUPPORT] = lower[at.NUMBER] if alone else at.MANY_SUPPORTS
    tallest = 0
    for body in run.bodies[: run.body_count]:
        record = record_of(body)
        height, below = 1, record[at.SUPPORT]
        while below >= 0.0 and height < at.MAX_STEPS:
            height, below = height + 1, record_of(run.bodies[trunc(below)])[at.SUPPORT]
        tallest = max(tallest, height)
    return tallest
