"""Converts Cocos joints to ours."""

from typing import NamedTuple

from simcore import limits
from simcore.formats.importers.builder import LevelBuilder
from simcore.formats.importers.cocos.graph import Component
from simcore.formats.importers.cocos.schema import Joint
from simcore.formats.importers.shapes import Data, rounded, rounded_pair
from simcore.geometry.affine import Affine
from simcore.geometry.maths import Point, distance, heading, sincos_degrees

METRE = 32.0  # px

# A density is per px² here and per m² there, so masses are METRE² times as large, and forces METRE³.
_FORCE = METRE * METRE * METRE
_TORQUE = _FORCE * METRE
_TYPES = {
    "cc.RevoluteJoint": "pivot", "cc.DistanceJoint": "rod", "cc.RopeJoint": "rope", "cc.WeldJoint": "weld",
    "cc.HingeJoint2D": "pivot", "cc.SpringJoint2D": "rod", "cc.DistanceJoint2D": "rope",
    "cc.FixedJoint2D": "weld", "cc.PrismaticJoint": "slider", "cc.SliderJoint2D": "slider",
}  # fmt: skip


class JointEnd(NamedTuple):
    """A rigid body that a joint can hold."""

    id: str | None  # `world` for a static one without shapes; None for one that is left out.
    position: Point = (0.0, 0.0)
    angle: float = 0.0
    dynamic: bool = False

    def point(self, x: float, y: float) -> list[float]:
        """Returns an anchor in world coordinates. It turns with its body, but is not scaled."""
        return rounded_pair(Affine().turned(self.angle).moved(*self.position)((x, y)))


def add_joint(part: Component, where: str, first: JointEnd, second: JointEnd, builder: LevelBuilder) -> None:
    if (kind := _TYPES.get(part.kind)) is None:
        return builder.report.leave_out(where, part.kind, "simcore has no such joint")
    if None in (first.id, second.id) or first.id == second.id or not (first.dynamic or second.dynamic):
        return builder.report.leave_out(
            where, part.kind, "it does not tie an imported dynamic body to another"
        )
    spec = Joint.read(part.values, where, part.kind)
    if spec.frequency and kind == "weld":
        builder.report.leave_out(where, part.kind, "its springiness; it is rigid here")
    anchors = [
        first.point(spec.anchor.x, spec.anchor.y),
        second.point(spec.connected_anchor.x, spec.connected_anchor.y),
    ]
    joint: Data = {"type": kind, "bodies": [first.id, second.id], "anchors": anchors}
    length = {"rod": spec.distance, "rope": spec.max_length}.get(kind, 0.0)
    if kind in ("rod", "rope") and spec.auto_calc_distance:  # From node to node, whatever the anchors.
        length = rounded(distance(first.position, second.position))
    if length >= limits.SMALLEST:
        joint["length"] = length
    if spec.collide_connected:
        joint["collide"] = True
    if kind == "rod" and spec.frequency > 0.0:
        joint |= {
            "type": "spring",
            "frequency": spec.frequency,
            "damping_ratio": max(spec.damping_ratio, 0.0),
        }
    if kind == "slider":
        joint |= _slider(spec, part.kind.endswith("2D"), first, second, anchors)
    if kind == "pivot":
        joint |= _pivot_limits_and_motor(spec, 1.0 if part.kind.endswith("2D") else -1.0, first, second)
    builder.joints.append(joint)
    return None


def _pivot_limits_and_motor(spec: Joint, sense: float, first: JointEnd, second: JointEnd) -> Data:
    """Converts limits and motor. 2.x runs clockwise; ours count from the start, with the world first."""
    order = -1.0 if second.id == "world" else 1.0
    found: Data = {}
    if spec.enable_limit:
        start = second.angle - first.angle
        ends = (
            sense * (spec.reference_angle + limit) - start for limit in (spec.lower_angle, spec.upper_angle)
        )
        found["limits"] = sorted(rounded(order * end) for end in ends)
    if spec.enable_motor:
        torque = max(spec.max_motor_torque, 0.0) * _TORQUE
        found["motor"] = {"speed": rounded(order * sense * spec.motor_speed), "max_torque": min(torque, 1e30)}
    return found


def _slider(spec: Joint, is_3x: bool, first: JointEnd, second: JointEnd, anchors: list[list[float]]) -> Data:
    """Converts a slider. Box2D's limits count from anchor to anchor; ours count from the start."""
    angle = spec.angle if is_3x else heading(spec.local_axis_a.x, spec.local_axis_a.y)
    if is_3x and spec.auto_calc_angle:
        angle = heading(second.position[0] - first.position[0], second.position[1] - first.position[1])
    sin, cos = sincos_degrees(angle + first.angle)
    order = -1.0 if second.id == "world" else 1.0  # The world always counts as the first body.
    (x0, y0), (x1, y1) = anchors
    found: Data = {"axis": rounded_pair((cos, sin)), "anchors": [anchors[0 if order < 0.0 else 1]]}
    if spec.enable_limit:
        start = (x1 - x0) * cos + (y1 - y0) * sin
        found["limits"] = sorted(
            rounded(order * (end - start)) for end in (spec.lower_limit, spec.upper_limit)
        )
    if spec.enable_motor:  # Both versions hand Box2D the speed as it is, so it is in m/s.
        speed = min(max(order * spec.motor_speed * METRE, -limits.COORDINATE), limits.COORDINATE)
        force = min(max(spec.max_motor_force, 0.0) * _FORCE, 1e30)
        found["motor"] = {"speed": rounded(speed), "max_force": force}
    return found
