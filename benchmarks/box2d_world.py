"""Plays a level's strokes in real Box2D, set up as Cocos sets it up.

That is 32 px a metre, one step a tick with 10 velocity and 10 position iterations, and a box for each
straight piece of a stroke. Only the shapes come from simcore; the conditions are judged here.
"""

import itertools
import math
import warnings

with warnings.catch_warnings(action="ignore"):  # Its SWIG types raise deprecation warnings.
    import Box2D

import simcore
from simcore.engine.scene import Scene
from simcore.model.base import each

PX = 32.0
ITERATIONS = 10, 10


def metres(point):
    return point[0] / PX, point[1] / PX


def shape_of(piece):
    if len(piece.points) == 1:
        return Box2D.b2CircleShape(pos=metres(piece.points[0]), radius=piece.radius / PX)
    if len(piece.points) == 2:
        return box_along(*piece.points, 2 * piece.radius)
    return Box2D.b2PolygonShape(vertices=[metres(point) for point in piece.points])


def box_along(a, b, width):
    centre, angle = metres(((a[0] + b[0]) / 2, (a[1] + b[1]) / 2)), math.atan2(b[1] - a[1], b[0] - a[0])
    return Box2D.b2PolygonShape(box=(math.dist(a, b) / 2 / PX, width / 2 / PX, centre, angle))


class Box2DRun:
    """One run of a level that has no hero, mover or collision filter, and no joints but pivots."""

    def __init__(self, level: simcore.Level) -> None:
        self.level, self.scene = level, Scene(level)
        self.world = Box2D.b2World(gravity=metres(level.gravity))
        self.bodies, self.fixtures = {"world": self.world.CreateStaticBody()}, {}
        self.tick, self.events, self.out, self.since = 0, set(), set(), {}
        self.rules = list(level.rules)
        specs = {spec.id: spec for spec in level.bodies}
        for body in self.scene.bodies.values():
            self._add_body(body, specs.get(body.id))
        for joint in level.joints:
            self._add_pivot(joint)

    def play(self, strokes: list[tuple[int, list]], ticks: int) -> str:
        """Returns the outcome. Each stroke is a tick and the points that the pen made."""
        for self.tick in range(ticks):
            self.events = set()
            for tick, points in strokes:
                if tick == self.tick:
                    self._add_stroke(points)
            self.world.Step(1 / self.level.tick_rate, *ITERATIONS)
            self._remove_out_of_bounds()
            for rule in [rule for rule in self.rules if self._holds(rule.when)]:
                self.rules.remove(rule)
                for name in each(rule.wake):
                    for body in self._named(name):
                        body.type = Box2D.b2_dynamicBody
            if self.level.lose and self._holds(self.level.lose):
                return "lost"
            if self._holds(self.level.win):
                return "won"
        return "undecided"

    def _add_body(self, body, spec) -> None:
        made = self.bodies[body.id] = self.world.CreateStaticBody(
            position=metres(body.start.position), angle=body.start_angle
        )
        for collider in body.colliders:
            solid = collider.blocks or (body.dynamic and collider in body.main_colliders())
            for piece in collider.pieces:
                density = spec.density if spec and solid else 0.0
                self._add_fixture(made, shape_of(piece), collider.names, collider, density, not solid)
        if body.dynamic and not body.waiting:
            made.type = Box2D.b2_dynamicBody
            made.linearVelocity, made.angularVelocity = metres(spec.velocity), math.radians(spec.spin)
        if body.dynamic:
            made.linearDamping, made.angularDamping = spec.damping, spec.spin_damping

    def _add_fixture(self, body, shape, names, material, density, sensor) -> None:
        fixture = body.CreateFixture(
            shape=shape,
            density=density,
            friction=material.friction,
            restitution=material.bounce,
            isSensor=sensor,
        )
        fixture.userData = names
        for name in names:
            self.fixtures.setdefault(name, []).append(fixture)

    def _add_stroke(self, points) -> None:
        pen = self.level.pen
        body = self.world.CreateDynamicBody() if pen.dynamic else self.world.CreateStaticBody()
        for a, b in itertools.pairwise(points):
            self._add_fixture(body, box_along(a, b, pen.width), {"stroke", "solid"}, pen, pen.density, False)
        self.events.add("stroke_added")

    def _add_pivot(self, joint) -> None:
        assert joint.type == "pivot" and not joint.limits
        first, second = (self.bodies[name] for name in joint.bodies)
        anchor = metres(joint.anchors[0]) if joint.anchors else second.worldCenter
        made = self.world.CreateRevoluteJoint(bodyA=first, bodyB=second, anchor=anchor)
        if joint.motor:
            made.motorEnabled, made.motorSpeed = True, math.radians(joint.motor.speed)
            made.maxMotorTorque = joint.motor.max_torque / PX**4  # Mass is area, so it scales as px² too.

    def _named(self, name):
        return [fixture.body for fixture in self.fixtures.get(name, ()) if fixture.body.active]

    def _remove_out_of_bounds(self) -> None:
        x0, y0, x1, y1 = self.scene.bounds
        for body in self.world.bodies:
            if body.type == Box2D.b2_dynamicBody and body.active:
                x, y = body.worldCenter
                if not (x0 <= x * PX <= x1 and y0 <= y * PX <= y1):
                    body.active = False
                    self.out.update(*(fixture.userData for fixture in body.fixtures))

    def _holds(self, condition) -> bool:
        if not self._is_true(condition):
            self.since.pop(id(condition), None)
            return False
        return self.tick - self.since.setdefault(id(condition), self.tick) >= condition.ticks - 1

    def _is_true(self, condition) -> bool:
        if condition.touch:
            one, other = condition.touch
            contacts = (edge.contact for body in self._named(one) for edge in body.contacts)
            return any(
                (one in a and other in b) or (one in b and other in a)
                for a, b in ((c.fixtureA.userData, c.fixtureB.userData) for c in contacts if c.touching)
            )
        if condition.inside:
            name, zone = condition.inside
            return any(
                f.TestPoint(body.worldCenter) for body in self._named(name) for f in self.fixtures[zone]
            )
        if condition.tilted:
            turns = (abs(math.remainder(body.angle, math.tau)) for body in self._named(condition.tilted))
            return any(math.degrees(turn) > condition.beyond for turn in turns)
        if condition.out or condition.event:
            return condition.out in self.out or condition.event in self.events
        if condition.not_:
            return not self._holds(condition.not_)
        results = [self._holds(inner) for inner in condition.all or condition.any]
        return all(results) if condition.all else any(results)
