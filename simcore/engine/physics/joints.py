"""Turns a level's joints into Chipmunk constraints."""

from collections.abc import Iterator
from math import inf
from typing import Any

from simcore.engine.bodies import Body, DynamicBody, Kind
from simcore.engine.physics.chipmunk import lib
from simcore.engine.scene import Scene
from simcore.geometry.maths import RADIANS, distance, lerp
from simcore.model import bodies as schema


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

    def make(self, first: Any, second: Any) -> list[Any]:
        """Makes the constraints that it needs now.

        One between bodies that cannot give way would divide by zero, so it is left out.
        """
        awake = [end for end in self.ends if isinstance(end, DynamicBody) and not end.waiting]
        constraints = [self._linear(first, second)] if awake else []
        if any(end.inertia < inf for end in awake):
            constraints += self._angular(first, second)
        for constraint in constraints:
            lib.cpConstraintSetCollideBodies(constraint, self.spec.collide)
        return constraints

    def _linear(self, first: Any, second: Any) -> Any:
        if self.spec.type == "rope":
            return lib.cpSlideJointNew(first, second, *self.anchors, 0.0, self._length)
        if self.spec.type == "rod" and self._length:
            rod = lib.cpPinJointNew(first, second, *self.anchors)
            lib.cpPinJointSetDist(rod, self._length)
            return rod
        return lib.cpPivotJointNew2(first, second, *self.anchors)

    def _angular(self, first: Any, second: Any) -> Iterator[Any]:
        spec = self.spec
        if spec.type == "weld":
            yield lib.cpGearJointNew(first, second, self._angle, 1.0)
        if spec.motor:
            motor = lib.cpSimpleMotorNew(first, second, -spec.motor.speed * RADIANS)
            lib.cpConstraintSetMaxForce(
                motor, inf if spec.motor.max_torque is None else spec.motor.max_torque
            )
            yield motor
        if spec.limits:  # After the motor, so that the limit has the last word in each pass of the solver.
            low, high = (self._angle + limit * RADIANS for limit in spec.limits)
            yield lib.cpRotaryLimitJointNew(first, second, low, high)
