"""Movers: bodies whose pose is a function of the time since they started."""

from math import fmod, inf
from typing import Final, Self

from simcore.engine.bodies import Kind, MovingBody, State
from simcore.engine.snapshot import Saved
from simcore.geometry.bezier import Route
from simcore.geometry.convex import Pose
from simcore.geometry.maths import DEGREES, RADIANS, Point, sincos, sincos_degrees
from simcore.model import bodies as schema

Place = tuple[float, float, float]  # x, y, and the angle in radians.

_ON_TIME: Final = 1e-9  # Ticks. A journey that rounding makes this much longer still ends on its tick.


class Mover(MovingBody):
    """Moves in a straight line within each tick, from the place of one frame to that of the next."""

    def __init__(self, spec: schema.Body, tick_rate: int) -> None:
        super().__init__(spec.id or "", Kind.MOVER)
        self._spec, self._rate = spec, tick_rate
        self._route = Route(spec.path.curves()) if spec.path else None
        self._duration = inf  # Of one way along the path, in ticks.
        self._jumps_back = False
        if spec.path and self._route:
            curves, speed = spec.path.curves(), spec.path.speed or 1.0
            self._duration = spec.path.ticks or self._route.length / speed * tick_rate or 1.0
            if abs(self._duration - round(self._duration)) < _ON_TIME * self._duration:
                self._duration = float(round(self._duration))
            self._jumps_back = spec.path.repeat == "loop" and curves[0][0] != curves[-1][-1]
        self._origin = spec.position, spec.angle, spec.velocity, spec.spin  # As of tick 0 of its own clock.
        self._heading = 0.0
        self._planned_to = 0  # The last tick, by its own clock, whose place is worked out.
        self._plan: list[tuple[Place, Place]] = []
        self._last = self._place(0)
        self._move = self._last, self._last
        x, y, self.start_angle = self._last
        sin, cos = sincos_degrees(spec.angle + self._heading)
        self.start = self._pose = Pose(x, y, cos, sin)

    def save(self) -> Saved:
        plan = self._plan.copy(), self._planned_to, self._last, self._heading
        return self.waiting, self.vars, self.before, self._pose, self._move, self._origin, plan

    def restore(self, saved: Saved) -> None:
        self.waiting, self.vars, self.before, self._pose, self._move, self._origin, plan = saved
        planned, self._planned_to, self._last, self._heading = plan
        self._plan = planned.copy()

    def clone(self) -> Self:
        clone = super().clone()
        clone._plan = []
        return clone

    @property
    def pose(self) -> Pose:
        return self._pose

    @property
    def moved(self) -> bool:
        return self._move[0] != self._move[1]

    def turn(self) -> float:
        return self._move[1][2] - self._move[0][2]

    def state(self) -> State:
        (x0, y0, a0), (x, y, angle) = self._move
        return x, y, angle, (x - x0) * self._rate, (y - y0) * self._rate, (angle - a0) * self._rate

    @property
    def follows_path(self) -> bool:
        return self._route is not None

    def current_velocity(self) -> Point:
        return super().current_velocity() if self._route else self._origin[2]

    def set_velocity(self, velocity: Point) -> None:
        """Sends it on from where it is. Not for one that follows a path."""
        x, y, angle = self._move[1]
        self._restart(((x, y), angle * DEGREES, velocity, self._origin[3]))

    def current_spin(self) -> float:
        return super().current_spin() if self._route else self._origin[3]

    def set_spin(self, degrees: float) -> None:
        """Turns it on from where it is. Not for one that follows a path."""
        x, y, angle = self._move[1]
        self._restart(((x, y), angle * DEGREES, self._origin[2], degrees))

    def set_pose(self, position: Point, degrees: float) -> None:
        """Puts it somewhere else at once. Not for one that follows a path."""
        self._restart((position, degrees, self._origin[2], self._origin[3]))
        sin, cos = sincos_degrees(degrees)
        self._move = self._last, self._last
        self.before = self._pose = Pose(*position, cos, sin)

    def _restart(self, origin: tuple[Point, float, Point, float]) -> None:
        self._origin, self._planned_to, self._plan = origin, 0, []
        self._last = self._place(0)

    def plan(self, ticks: int) -> list[tuple[Place, Place]]:
        """Returns where each coming tick takes it from and to, for at least so many ticks."""
        if self.waiting:
            return [(self._last, self._last)] * ticks
        while len(self._plan) < ticks:
            self._planned_to += 1
            place = self._place(self._planned_to)
            # A loop that is not closed starts again at once, and drags nothing back with it.
            laps = [tick // self._duration for tick in (self._planned_to - 1, self._planned_to)]
            self._plan.append((place if self._jumps_back and laps[0] != laps[1] else self._last, place))
            self._last = place
        return self._plan

    def advance(self, ticks: int) -> None:
        reached = self._move[1]
        self._move = origin, place = self.plan(ticks)[ticks - 1]
        del self._plan[:ticks]
        self.before = self._pose
        if place[2] == reached[2]:
            self._pose = Pose(place[0], place[1], self._pose.cos, self._pose.sin)
        else:
            sin, cos = sincos(place[2])
            self._pose = Pose(place[0], place[1], cos, sin)
        if origin == place:
            self.before = self._pose

    def _place(self, tick: int) -> Place:
        path, seconds = self._spec.path, tick / self._rate
        position, angle, velocity, spin = self._origin
        x, y = position[0] + velocity[0] * seconds, position[1] + velocity[1] * seconds
        if path and self._route:
            curve, t = self._route.locate(self._progress(tick, path.repeat), path.pace == "distance")
            x, y = curve.point(t)
            if path.face:  # Whole turns are added so that the angle never leaps at 180°.
                heading = curve.heading(t)
                self._heading = heading + 360.0 * round((self._heading - heading) / 360.0)
        return x, y, (angle + self._heading + spin * seconds) * RADIANS

    def _progress(self, tick: int, repeat: str) -> float:
        duration = self._duration
        if repeat == "once":
            return tick / duration
        if repeat == "loop":
            return fmod(tick, duration) / duration
        elapsed = fmod(tick, 2.0 * duration)
        return min(elapsed, 2.0 * duration - elapsed) / duration
