"""Making and freeing Chipmunk's objects."""

import weakref
from collections.abc import Iterable
from math import inf
from typing import Any

from simcore.engine.physics import layout
from simcore.engine.physics.chipmunk import ffi, lib, no_integrator
from simcore.engine.physics.fixtures import Fixture
from simcore.geometry.convex import convex, middle
from simcore.geometry.maths import TOUCH, Point, distance


class Objects:
    """A cpSpace and all that is made for it, freed together when this is collected."""

    def __init__(self) -> None:
        self.space = lib.cpSpaceNew()
        self.walls = lib.cpSpaceNew()  # Never stepped. Searching it passes over no moving shape.
        lib.cpSpaceSetContactSolver(self.space, lib.CP_CONTACT_SOLVER_BASELINE)
        self.handler = lib.cpSpaceAddWildcardHandler(self.space, layout.SPECIAL)
        self._bodies: list[Any] = []
        self._shapes: dict[Any, Any] = {}  # Each keeps its record alive.
        self.constraints: dict[Any, None] = {}
        self._twins: dict[Any, Any] = {}  # From a wall to its copy in `walls`.
        owned = self._bodies, self._shapes, self._twins, self.constraints
        weakref.finalize(self, _free, (self.space, self.walls), *owned).atexit = False

    def static_body(self) -> Any:
        self._bodies.append(lib.cpSpaceAddBody(self.space, lib.cpBodyNewStatic()))
        return self._bodies[-1]

    def moving_body(self) -> Any:
        """Of infinite mass, which to Chipmunk is kinematic, until `set_mass`."""
        body = lib.cpBodyNewKinematic()
        lib.cpBodySetPositionUpdateFunc(body, no_integrator())
        lib.cpSpaceAddBody(self.space, body)
        self._bodies.append(body)
        return body

    def remove_body(self, body: Any) -> None:
        """Its shapes and constraints must have gone first."""
        lib.cpSpaceRemoveBody(self.space, body)

    def add_shape(self, body: Any, fixture: Fixture, core: float, watch: tuple[int, int]) -> Any:
        shape, spans, line = _new_shape(body, fixture), fixture.spans, [0.0] * 4
        if len(spans) > 1:
            (x0, y0), (x1, y1) = fixture.points
            length = distance((x0, y0), (x1, y1))
            line = [x0, y0, (x1 - x0) / length, (y1 - y0) / length]
        values = [fixture.collider, fixture.flags, core, *watch, *line, len(spans)]
        record = ffi.new("double[]", values + [value for span in spans for value in span])
        lib.cpShapeSetUserData(shape, record)
        lib.cpShapeSetFriction(shape, spans[0][1])
        if fixture.sensor:
            lib.cpShapeSetSensor(shape, True)
        # Of a watched pair, one side is enough to bring the contact to the pre-solve function.
        if fixture.flags & ~layout.WALL or len(spans) > 1 or spans[0][2] or watch[1]:
            lib.cpShapeSetCollisionType(shape, layout.SPECIAL)
        self._shapes[lib.cpSpaceAddShape(self.space, shape)] = record
        if fixture.flags & layout.WALL:
            twin = _new_shape(lib.cpSpaceGetStaticBody(self.walls), fixture)
            self._twins[shape] = lib.cpSpaceAddShape(self.walls, twin)
        return shape

    def remove_shapes(self, shapes: Iterable[Any]) -> None:
        for shape in shapes:
            if twin := self._twins.pop(shape, None):
                lib.cpSpaceRemoveShape(self.walls, twin)
                lib.cpShapeFree(twin)
            lib.cpSpaceRemoveShape(self.space, shape)
            del self._shapes[shape]
            lib.cpShapeFree(shape)

    def add_constraint(self, constraint: Any) -> None:
        self.constraints[constraint] = None
        lib.cpConstraintSetErrorBias(constraint, lib.cpSpaceGetCollisionBias(self.space))
        lib.cpSpaceAddConstraint(self.space, constraint)

    def remove_constraints(self, constraints: Iterable[Any]) -> None:
        for constraint in constraints:
            lib.cpSpaceRemoveConstraint(self.space, constraint)
            lib.cpConstraintFree(constraint)
            del self.constraints[constraint]


def _new_shape(body: Any, fixture: Fixture) -> Any:
    points = fixture.points
    radius = fixture.radius + TOUCH / 2.0  # Chipmunk reports overlaps, and touching must count too.
    if len(points) == 1:
        shape = lib.cpCircleShapeNew(body, radius, points[0])
    elif len(points) == 2:
        shape = lib.cpSegmentShapeNew(body, points[0], points[1], radius)
        if fixture.neighbours:
            lib.cpSegmentShapeSetNeighbors(shape, *fixture.neighbours)
    else:
        shape = lib.cpPolyShapeNewRaw(body, len(points), _off_grid(points), radius)
    lib.cpShapeSetFilter(shape, (0, fixture.category, fixture.mask))
    return shape


def _off_grid(points: tuple[Point, ...]) -> list[Point]:
    """A polygon's corners, drawn in by far less than TOUCH.

    Chipmunk takes a ball whose centre lies exactly on the line of an edge, even beyond the edge's end,
    to be sunk into it by its whole radius. In a level of round numbers that is no rare accident.
    """
    mx, my = middle(convex(points))
    return [(x + 1.2345e-7 * ((x < mx) - (x > mx)), y + 1.7321e-7 * ((y < my) - (y > my))) for x, y in points]


def set_mass(slots: Any, mass: float, inertia: float = inf) -> None:
    slots[layout.MASS], slots[layout.INVERSE_MASS] = mass, 1.0 / mass
    slots[layout.INERTIA], slots[layout.INVERSE_INERTIA] = inertia, 1.0 / inertia


def _free(
    spaces: Iterable[Any],
    bodies: list[Any],
    shapes: Iterable[Any],
    twins: dict[Any, Any],
    constraints: Iterable[Any],
) -> None:
    for space in spaces:  # First: a space still walks its bodies.
        lib.cpSpaceFree(space)
    for constraint in constraints:
        lib.cpConstraintFree(constraint)
    for shape in (*shapes, *twins.values()):
        lib.cpShapeFree(shape)
    for body in bodies:
        lib.cpBodyFree(body)
