"""Converts Cocos joints to ours."""

from typing import NamedTuple

from simcore.formats.importers.builder import LevelBuilder
from simcore.formats.importers.cocos.graph import Component
from simcore.formats.importers.cocos.schema import Joint
from simcore.formats.importers.shapes import Data, rounded, rounded_pair
from simcore.geometry.affine import Affine
from simcore.geometry.maths import Point

METRE = 32.0  # px

# A density is per px² here and per m² there, so masses are METRE² times as large, and torques METRE⁴.
_TORQUE = METRE * METRE * METRE * METRE
_TYPES = {
    "cc.RevoluteJoint": "pivot", "cc.DistanceJoint": "rod", "cc.RopeJoint": "rope", "cc.WeldJoint": "weld",
    "cc.HingeJoint2D": "pivot", "cc.SpringJoint2D": "rod", "cc.DistanceJoint2D": "rope",
    "cc.FixedJoint2D": "weld",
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
    kind, spec = _TYPES.get(part.kind), Joint.read(part.values, where, part.kind)
    if kind is None:
        return builder.report.leave_out(where, part.kind, "simcore has no such joint")
    if None in (first.id, second.id) or first.id == second.id or not (first.dynamic or second.dynamic):
        return builder.report.leave_out(
            where, part.kind, "it does not tie an imported dynamic body to another"
        )
    if spec.frequency and kind in ("rod", "weld"):
        builder.report.leave_out(where, part.kind, "its springiness; it is rigid here")
    anchors = [
        first.point(spec.anchor.x, spec.anchor.y),
        second.point(spec.connected_anchor.x, spec.connected_anchor.y),
    ]
    joint: Data = {"type": kind, "bodies": [first.id, second.id], "anchors": anchors}
    length = {"rod": spec.distance, "rope": spec.max_length}.get(kind, 0.0)
    if length > 0.0 and not spec.auto_calc_distance:
        joint["length"] = length
    if spec.collide_connected:
        joint["collide"] = True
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
