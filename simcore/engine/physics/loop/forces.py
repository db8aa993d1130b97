"""Works the springs, motors, sliders and force fields, on each step."""

from typing import NamedTuple

from simcore.engine.physics import layout as at
from simcore.engine.physics.chipmunk import Doubles
from simcore.engine.physics.loop.poses import set_pose
from simcore.engine.physics.loop.primitives import Constraint
from simcore.geometry.maths import Point, norm


class _Span(NamedTuple):
    """The line from a constraint's first anchor to its second."""

    length: float
    x: float  # Its direction.
    y: float
    lever_a: float  # About each body's centre.
    lever_b: float
    speed: float  # At which it grows.


def drive(constraint: Constraint, world: Doubles, dt: float) -> None:
    """Does what a constraint needs before Chipmunk steps."""
    slots, a, b, record = constraint.slots, constraint.a, constraint.b, constraint.record
    if record[at.DRIVE] == at.TURNING_MOTOR:
        slots[at.MOTOR_RATE] = -_speed_within_limits(record, b[at.ANGLE] - a[at.ANGLE], dt)
    elif record[at.DRIVE] == at.SLIDING_MOTOR:
        slots[at.MAX_BIAS] = _speed_within_limits(record, _span(constraint).length, dt)
    elif record[at.DRIVE] == at.SLIDER_LIMIT:
        _undo_overshoot(constraint, world, dt)
    elif record[at.DRIVE] == at.SPRING:
        _pull(constraint, dt)


def apply_field(field: Doubles, zone: Doubles, body: Doubles) -> None:
    """Adds a force field's pull to a body's force. `field` is a shape's record, and `zone` its body."""
    cos, sin, x, y = zone[at.COS], zone[at.SIN], field[at.FIELD_X], field[at.FIELD_Y]
    ax, ay = x * cos - y * sin, x * sin + y * cos
    x, y = field[at.FIELD_CENTRE_X], field[at.FIELD_CENTRE_Y]
    dx, dy = zone[at.TX] + (x * cos - y * sin) - body[at.X], zone[at.TY] + (x * sin + y * cos) - body[at.Y]
    length = norm(dx, dy)
    if length:
        ax, ay = ax + field[at.ATTRACT] * dx / length, ay + field[at.ATTRACT] * dy / length
    body[at.FX] += body[at.MASS] * ax
    body[at.FY] += body[at.MASS] * ay


def _speed_within_limits(record: Doubles, position: float, dt: float) -> float:
    """Returns a motor's speed, changed so that it stops at a limit and comes back from beyond one."""
    back = min(2.0 * at.CORRECTION_RATE, 1.0 / dt)
    low, high = record[at.LOWER_LIMIT] - position, record[at.UPPER_LIMIT] - position
    least, most = low * back if low > 0.0 else low / dt, high * back if high < 0.0 else high / dt
    return min(max(record[at.MOTOR_SPEED], least), most)


def _arm(body: Doubles, anchor: Doubles) -> Point:
    x, y = anchor[0] - body[at.COG_X], anchor[1] - body[at.COG_Y]
    return x * body[at.COS] - y * body[at.SIN], x * body[at.SIN] + y * body[at.COS]


def _span(constraint: Constraint) -> _Span:
    a, b = constraint.a, constraint.b
    ax, ay = _arm(a, constraint.slots + at.ANCHOR_A)
    bx, by = _arm(b, constraint.slots + at.ANCHOR_B)
    dx, dy = (b[at.X] + bx) - (a[at.X] + ax), (b[at.Y] + by) - (a[at.Y] + ay)
    length = norm(dx, dy)
    x, y = dx / length if length else 0.0, dy / length if length else 0.0
    lever_a, lever_b = ax * y - ay * x, bx * y - by * x
    speed = (b[at.VX] - a[at.VX]) * x + (b[at.VY] - a[at.VY]) * y
    return _Span(length, x, y, lever_a, lever_b, speed + (b[at.SPIN] * lever_b - a[at.SPIN] * lever_a))


def _pull(spring: Constraint, dt: float) -> None:
    """Adds a spring's force. Chipmunk's own damped spring would call the platform's `exp`."""
    a, b, record, span = spring.a, spring.b, spring.record, _span(spring)
    lever_a, lever_b = span.lever_a, span.lever_b
    give = a[at.INVERSE_MASS] + b[at.INVERSE_MASS]
    give += lever_a * lever_a * a[at.INVERSE_INERTIA] + lever_b * lever_b * b[at.INVERSE_INERTIA]
    # The caps keep it stable when even the most steps are too few for it.
    stiffness = min(record[at.STIFFNESS], 0.5 / (give * dt * dt))
    damper = min(record[at.DAMPER] / (1.0 + 0.5 * record[at.DAMPER] * give * dt), 0.75 / (give * dt))
    tension = stiffness * (span.length - record[at.REST_LENGTH]) + damper * span.speed
    _add_force(a, tension, span.x, span.y, lever_a)
    _add_force(b, -tension, span.x, span.y, lever_b)


def _add_force(body: Doubles, force: float, x: float, y: float, lever: float) -> None:
    if body[at.INVERSE_MASS]:
        body[at.FX] += force * x
        body[at.FY] += force * y
        body[at.TORQUE] += force * lever


def _undo_overshoot(limit: Constraint, world: Doubles, dt: float) -> None:
    """Moves a slider back to the limit that it has just passed. Chipmunk's own way would make it rebound.

    It is left a hair beyond, where Chipmunk goes on holding it.
    """
    a, b, record, span = limit.a, limit.b, limit.record, _span(limit)
    hair = 0.01 * world[at.SLOP]
    excess = span.length - min(max(span.length, record[at.LOWER_LIMIT] - hair), record[at.UPPER_LIMIT] + hair)
    if excess:
        most = (abs(span.speed) + at.CORRECTION_RATE * abs(excess)) * dt
        shift = min(max(excess, -most), most) / (a[at.INVERSE_MASS] + b[at.INVERSE_MASS])
        _shift(a, shift * a[at.INVERSE_MASS], span.x, span.y)
        _shift(b, -shift * b[at.INVERSE_MASS], span.x, span.y)


def _shift(body: Doubles, way: float, x: float, y: float) -> None:
    if way:
        set_pose(body, body[at.X] + way * x, body[at.Y] + way * y, body[at.ANGLE])
