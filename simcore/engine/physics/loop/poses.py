"""Writes and reads the pose of a cpBody, with portable maths."""

from simcore.engine.physics import layout as at
from simcore.engine.physics.chipmunk import Doubles
from simcore.geometry.maths import sincos


def set_pose(body: Doubles, x: float, y: float, angle: float) -> None:
    """Puts a body's centre of gravity at (x, y)."""
    sin, cos = sincos(angle)
    body[at.X], body[at.Y], body[at.ANGLE] = x, y, angle
    body[at.COS], body[at.SIN], body[at.MINUS_SIN], body[at.COS_AGAIN] = cos, sin, -sin, cos
    body[at.TX] = x - (body[at.COG_X] * cos - body[at.COG_Y] * sin)
    body[at.TY] = y - (body[at.COG_X] * sin + body[at.COG_Y] * cos)


def probe(body: Doubles, record: Doubles) -> tuple[float, float]:
    x, y, cos, sin = record[at.PROBE_X], record[at.PROBE_Y], body[at.COS], body[at.SIN]
    return body[at.X] + (x * cos - y * sin), body[at.Y] + (x * sin + y * cos)
