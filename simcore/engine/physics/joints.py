"""Turns a level's joints into Chipmunk constraints."""

from collections.abc import Iterator
from math import inf
from typing import Any

from simcore.engine.bodies import Body, DynamicBody, Kind
from simcore.engine.physics import layout as at
from simcore.engine.physics.chipmunk import lib
from simcore.engine.scene import Scene
from simcore.geometry.maths import RADIANS, distance, lerp
from simcore.model import bodies as schema

Made = tuple[Any, dict[int, float]]  # A new cpConstraint, and the settings of its record.

FAR = 1073741824.0  # px. To anything in a level, a circle round an anchor this far off is a straight line.

# A motor that can add this much spin in a step, in radians a second, would tear its pivot if it pressed on a
# limit, so the step loop stops it there.
_STRONG_MOTOR = 2.0


class Joint:
    """A joint, measured at frame 0. The world, if it is one of the two, always counts as the first."""

    def __init__(self, spec: schema.Joint, scene: Scene) -> None:
        self.spec = spec
        ends = [scene.bodies.get(name) for name in spec.bodies]
        centres = [end.world_centre() for end in ends if end]
        if spec.anchors:
            anchors = [spec.anchors[0], spec.anchors[-1]]
        elif spec.type in ("rod", "rope"):
            anchors = centres
        else:
            anchors = [centres[-1] if spec.type == "pivot" else lerp(centres[0], centres[-1], 0.5)] * 2
        if ends[1] is None:
            ends, anchors = ends[::-1], anchors[::-1]
        self.ends: list[Body | None] = ends
        self._length = spec.length or distance(*anchors)
        # In Chipmunk every static body lies unturned at the origin.
        frames = [end if end and end.moves else Body("world", Kind.STATIC) for end in ends]
        self.anchors = [frame.start.to_local(anchor) for frame, anchor in zip(frames, anchors, strict=True)]
        self._angle = frames[1].start_angle - frames[0].start_angle

    def make(self, first: Any, second: Any, step: float) -> list[Made]:
        """Makes the constraints that it needs now. `step` is the longest that a step can be, in seconds.

        One between bodies that cannot give way would divide by zero, so it is left out.
        """
        awake = [end for end in self.ends if isinstance(end, DynamicBody) and not end.waiting]
        made: list[Made] = [(self._linear(first, second), {})] if awake else []
        if (inertia := min((end.inertia for end in awake), default=inf)) < inf:
            made += self._angular(first, second, inertia / step)
        for constraint, settings in made:
            lib.cpConstraintSetCollideBodies(constraint, self.spec.collide)
            if self.spec.type == "weld":
                settings[at.TOLERANCE] = at.WELD_TOLERANCE
        return made

    def _linear(self, first: Any, second: Any) -> Any:
        if self.spec.type == "rope":
            return lib.cpSlideJointNew(first, second, *self.anchors, 0.0, self._length)
        if self.spec.type == "rod" and self._length:
            rod = lib.cpPinJointNew(first, second, *self.anchors)
            lib.cpPinJointSetDist(rod, self._length)
            return rod
        return lib.cpPivotJointNew2(first, second, *self.anchors)

    def _angular(self, first: Any, second: Any, torque_per_spin: float) -> Iterator[Made]:
        spec = self.spec
        low, high = (self._angle + limit * RADIANS for limit in spec.limits or (-inf, inf))
        if spec.type == "weld":
            yield lib.cpGearJointNew(first, second, self._angle, 1.0), {}
        if spec.motor:
            speed = spec.motor.speed * RADIANS
            torque = inf if spec.motor.max_torque is None else spec.motor.max_torque
            motor = lib.cpSimpleMotorNew(first, second, -speed)
            lib.cpConstraintSetMaxForce(motor, torque)
            drive = {
                at.DRIVE: at.TURNING_MOTOR,
                at.MOTOR_SPEED: speed,
                at.LOWER_LIMIT: low,
                at.UPPER_LIMIT: high,
            }
            yield motor, drive if spec.limits and torque > _STRONG_MOTOR * torque_per_spin else {}
        if spec.limits:  # After the motor, so that the limit has the last word in each pass of the solver.
            yield lib.cpRotaryLimitJointNew(first, second, low, high), {}
