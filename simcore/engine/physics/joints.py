"""Turns a level's joints into Chipmunk constraints."""

from collections.abc import Iterator
from math import fsum, inf, sqrt, tau
from typing import Any

from simcore.engine.bodies import Body, DynamicBody, Kind
from simcore.engine.physics import layout as at
from simcore.engine.physics.chipmunk import lib
from simcore.engine.scene import Scene
from simcore.geometry.maths import RADIANS, Point, direction, distance, lerp
from simcore.model import bodies as schema

Made = tuple[Any, dict[int, float]]  # A new cpConstraint, and the settings of its record.

FAR = 1073741824.0  # px. To anything in a level, a circle round an anchor this far off is a straight line.

# A motor that can add this much spin in a step, in radians a second, would tear its pivot if it pressed on a
# limit, so the step loop stops it there.
_STRONG_MOTOR = 2.0

_RIGID_JOINTS = ("weld", "slider")
_SPRING_TURN = 0.25  # Radians of a spring's cycle in one step. Its period is then right to 0.3%.


class Joint:
    """A joint, measured at frame 0. The world, if it is one of the two, always counts as the first."""

    def __init__(self, spec: schema.Joint, scene: Scene) -> None:
        self.spec = spec
        ends = [scene.bodies.get(name) for name in spec.bodies]
        centres = [end.world_centre() for end in ends if end]
        if spec.anchors:
            anchors = [spec.anchors[0], spec.anchors[-1]]
        elif spec.type in schema.SPANNING_JOINTS:
            anchors = centres
        else:
            anchors = [lerp(centres[0], centres[-1], 0.5) if spec.type == "weld" else centres[-1]] * 2
        if ends[1] is None:
            ends, anchors = ends[::-1], anchors[::-1]
        self.ends: list[Body | None] = ends
        self._length = spec.length or distance(*anchors)
        # In Chipmunk every static body lies unturned at the origin.
        frames = [end if end and end.moves else Body("world", Kind.STATIC) for end in ends]
        self.anchors = [frame.start.to_local(anchor) for frame, anchor in zip(frames, anchors, strict=True)]
        self._angle = frames[1].start_angle - frames[0].start_angle
        if (
            spec.type == "slider"
        ):  # It is made of rods to far anchors: one off to its side, and one behind it.
            ux, uy = direction((0.0, 0.0), spec.axis or (1.0, 0.0))
            (x, y), (to_x, to_y) = anchors
            back = FAR - ((to_x - x) * ux + (to_y - y) * uy)
            self._beside = frames[0].start.to_local((x + FAR * uy, y - FAR * ux))
            self._behind = frames[0].start.to_local((x - back * ux, y - back * uy))

    def make(self, first: Any, second: Any, step: float) -> list[Made]:
        """Makes the constraints that it needs now. `step` is the longest that a step can be, in seconds.

        One between bodies that cannot give way would divide by zero, so it is left out.
        """
        awake = [end for end in self.ends if isinstance(end, DynamicBody) and not end.waiting]
        made = list(self._linear(first, second, awake)) if awake else []
        if (inertia := min((end.inertia for end in awake), default=inf)) < inf:
            made += self._angular(first, second, inertia / step)
        for constraint, settings in made:
            lib.cpConstraintSetCollideBodies(constraint, self.spec.collide)
            if self.spec.type in _RIGID_JOINTS:
                settings[at.TOLERANCE] = at.WELD_TOLERANCE
        return made

    def _linear(self, first: Any, second: Any, awake: list[DynamicBody]) -> Iterator[Made]:
        kind = self.spec.type
        if kind == "slider":
            yield from self._slider(first, second)
        elif kind == "spring":  # A slack rope carries the anchors, and keeps the two from colliding.
            yield lib.cpSlideJointNew(first, second, *self.anchors, 0.0, inf), self._spring(awake)
        elif kind == "rope":
            yield lib.cpSlideJointNew(first, second, *self.anchors, 0.0, self._length), {}
        elif kind == "rod" and self._length:
            yield _rod(first, second, self.anchors, self._length), {}
        else:
            yield lib.cpPivotJointNew2(first, second, *self.anchors), {}

    def _spring(self, awake: list[DynamicBody]) -> dict[int, float]:
        spec = self.spec
        rate = tau * (spec.frequency or schema.SPRING_FREQUENCY)
        ratio = schema.SPRING_DAMPING_RATIO if spec.damping_ratio is None else spec.damping_ratio
        mass = 1.0 / fsum(1.0 / end.mass for end in awake)
        # An anchor away from the centre gives way more easily, by turning the body, and so swings faster.
        arms = [
            (distance(anchor, end.centre), end)
            for end, anchor in zip(self.ends, self.anchors, strict=True)
            if isinstance(end, DynamicBody)
        ]
        give = 1.0 + mass * fsum(arm * arm / end.inertia for arm, end in arms)
        return {
            at.DRIVE: at.SPRING,
            at.REST_LENGTH: self._length,
            at.STIFFNESS: mass * rate * rate,
            at.DAMPER: 2.0 * ratio * mass * rate,
            at.STEP_RATE: max(rate * sqrt(give) / _SPRING_TURN, 2.0 * ratio * rate * give),
        }

    def _slider(self, first: Any, second: Any) -> Iterator[Made]:
        motor, along = self.spec.motor, [self._behind, self.anchors[1]]
        low, high = (FAR + limit for limit in self.spec.limits or (-inf, inf))
        limits = {at.LOWER_LIMIT: low, at.UPPER_LIMIT: high}
        yield _rod(first, second, [self._beside, self.anchors[1]], FAR), {}
        if motor:  # A rod that is far too short. The step loop sets how fast it may grow.
            rod = _rod(first, second, along, 2.0 * FAR)
            lib.cpConstraintSetMaxForce(rod, inf if motor.max_force is None else motor.max_force)
            yield rod, {at.DRIVE: at.SLIDING_MOTOR, at.MOTOR_SPEED: motor.speed, **limits}
        if self.spec.limits:
            stop = lib.cpSlideJointNew(first, second, *along, low, high)
            lib.cpConstraintSetMaxBias(stop, 0.0)
            yield stop, {at.DRIVE: at.SLIDER_LIMIT, **limits}

    def _angular(self, first: Any, second: Any, torque_per_spin: float) -> Iterator[Made]:
        spec = self.spec
        low, high = (self._angle + limit * RADIANS for limit in spec.limits or (-inf, inf))
        if spec.type in _RIGID_JOINTS:
            yield lib.cpGearJointNew(first, second, self._angle, 1.0), {}
            return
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


def _rod(first: Any, second: Any, anchors: list[Point], length: float) -> Any:
    rod = lib.cpPinJointNew(first, second, *anchors)
    lib.cpPinJointSetDist(rod, length)
    return rod
