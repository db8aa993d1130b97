"""Owns a Chipmunk space with its bodies, shapes and constraints.

Each of them is freed when Python drops its last reference, in any order. So a snapshot keeps alive all that
it can bring back, and nothing more.
"""

import weakref
from collections.abc import Iterable, Sequence
from functools import cache
from math import copysign, inf
from typing import Any, NamedTuple

from simcore.engine.physics import layout, memory
from simcore.engine.physics.chipmunk import check_body_layout, check_version, doubles, ffi, lib, no_integrator
from simcore.engine.physics.fixtures import Fixture
from simcore.engine.physics.memory import Block, SpaceMemory
from simcore.engine.snapshot import Part, Saved, SavedParts, restore_all, save_all
from simcore.geometry.convex import convex, middle
from simcore.geometry.maths import TOUCH, Box, Point, distance


class SpaceBody(NamedTuple):
    """A cpBody, with the step loop's record of it."""

    pointer: Any
    slots: Any  # The same memory as doubles. This reference owns it.
    record: Any
    static: bool


class _Shape(NamedTuple):
    record: Any
    fixture: Fixture
    wall: Any  # Its copy in the space of walls, or None.


class Space:
    """A cpSpace, and a second that holds only copies of its walls, for the test against tunnelling."""

    def __init__(self) -> None:
        check_version()
        check_body_layout()
        memory.check_space_layout()
        self.pointer, self.walls = lib.cpSpaceNew(), lib.cpSpaceNew()
        lib.cpSpaceSetContactSolver(self.pointer, lib.CP_CONTACT_SOLVER_BASELINE)
        self.handler = lib.cpSpaceAddWildcardHandler(self.pointer, layout.PRE_SOLVE)
        self._memory: list[SpaceMemory] = []  # Of both, from the first snapshot on.
        weakref.finalize(self, _free, (self.pointer, self.walls), self._memory).atexit = False
        self._bodies: dict[SpaceBody, None] = {}
        self._moving_shapes: dict[Any, _Shape] = {}
        self._static_shapes: dict[Any, _Shape] = {}
        self.constraints: dict[Any, Any] = {}  # Each with its record.
        # Snapshots share these until something is added or removed.
        self._saved_moving: Saved | None = None
        self._saved_static: Saved | None = None

    def add_body(self, static: bool) -> SpaceBody:
        """Adds a body. One that moves has infinite mass, so is kinematic, until `set_mass`."""
        pointer = lib.cpBodyNewStatic() if static else lib.cpBodyNewKinematic()
        if not static:
            lib.cpBodySetPositionUpdateFunc(pointer, no_integrator())
        slots, record = ffi.gc(doubles(pointer), _free_body), ffi.new("double[]", layout.BODY_SIZE)
        lib.cpBodySetUserData(pointer, record)
        body = SpaceBody(pointer, slots, record, static)
        self._bodies[body], self._saved_moving = None, None
        lib.cpSpaceAddBody(self.pointer, pointer)
        return body

    def remove_body(self, body: SpaceBody) -> None:
        """Removes a body whose shapes and constraints have been removed."""
        lib.cpSpaceRemoveBody(self.pointer, body.pointer)
        del self._bodies[body]
        self._saved_moving = None

    def add_shape(
        self,
        body: SpaceBody,
        fixture: Fixture,
        half_thickness: float,
        watch: tuple[int, int],
        field: Sequence[float] = (),
    ) -> Any:
        """Adds a shape. `field` is the end of the record of a force field's shape."""
        flags = fixture.flags | (layout.FIELD if field else 0)
        shape, spans, line = _new_shape(body.pointer, fixture), fixture.spans, [0.0] * 4
        if len(spans) > 1:
            (x0, y0), (x1, y1) = fixture.points
            length = distance((x0, y0), (x1, y1))
            line = [x0, y0, (x1 - x0) / length, (y1 - y0) / length]
        values = [fixture.collider, flags, half_thickness, *watch, *line, len(spans)]
        record = ffi.new("double[]", values + [value for span in spans for value in span] + list(field))
        lib.cpShapeSetUserData(shape, record)
        lib.cpShapeSetFriction(shape, spans[0][1])
        if fixture.sensor:
            lib.cpShapeSetSensor(shape, True)
        # Of a watched pair, one side is enough to bring the contact to the pre-solve function.
        if flags & ~layout.WALL or len(spans) > 1 or spans[0][2] or watch[1]:
            lib.cpShapeSetCollisionType(shape, layout.PRE_SOLVE)
        wall = None
        if body.static and fixture.flags & (layout.WALL | layout.ONE_WAY):
            group = layout.SOLID_GROUP if fixture.flags & layout.WALL else layout.ONE_WAY_GROUP
            wall = _new_shape(lib.cpSpaceGetStaticBody(self.walls), fixture, group)
        self._changing(body.static)[shape] = _Shape(record, fixture, wall)
        lib.cpSpaceAddShape(self.pointer, shape)
        if wall:
            lib.cpSpaceAddShape(self.walls, wall)
        return shape

    def remove_shapes(self, shapes: Iterable[Any]) -> None:
        for shape in shapes:
            owned = self._changing(shape in self._static_shapes)
            if wall := owned[shape].wall:
                lib.cpSpaceRemoveShape(self.walls, wall)
            lib.cpSpaceRemoveShape(self.pointer, shape)
            del owned[shape]

    def static_fixtures_near(self, box: Box) -> list[Fixture]:
        """Returns the static shapes whose boxes meet this one, but for any that nothing can collide with."""
        found: list[Any] = []
        lib.cpSpaceBBQuery(
            self.pointer, box, (0, 0xFFFFFFFF, 0xFFFFFFFF), _collector(), ffi.new_handle(found)
        )
        return [self._static_shapes[shape].fixture for shape in found if shape in self._static_shapes]

    def add_constraint(self, constraint: Any, settings: dict[int, float]) -> Any:
        """Takes over a new constraint, and returns the reference that owns it.

        `settings` are the slots of its record that differ from a passive constraint's.
        """
        owner = ffi.gc(constraint, lib.cpConstraintFree)
        record, struct = ffi.new("double[]", layout.CONSTRAINT_SIZE), memory.constraint_struct(owner)
        record[layout.IMPULSE_AT], record[layout.IMPULSES] = struct.impulse_at, struct.impulses
        for slot, value in {layout.TOLERANCE: inf, **settings}.items():
            record[slot] = value
        self.constraints[owner], self._saved_moving = record, None
        lib.cpConstraintSetErrorBias(owner, lib.cpSpaceGetCollisionBias(self.pointer))
        lib.cpSpaceAddConstraint(self.pointer, owner)
        return owner

    def remove_constraints(self, constraints: Iterable[Any]) -> None:
        for constraint in constraints:
            lib.cpSpaceRemoveConstraint(self.pointer, constraint)
            del self.constraints[constraint]
            self._saved_moving = None

    def save(self) -> Saved:
        if not self._memory:
            self._memory += SpaceMemory(self.pointer), SpaceMemory(self.walls)
        moving = self._saved_moving = self._saved_moving or (
            self._bodies.copy(),
            self._moving_shapes.copy(),
            self.constraints.copy(),
            self._stepped_regions(),
        )
        self._saved_static = self._saved_static or (self._static_shapes.copy(), self._static_image())
        return moving, self._saved_static, save_all(moving[-1])

    def restore(self, saved: Saved) -> None:
        moving, static, image = saved
        if moving is not self._saved_moving:
            self._saved_moving = None  # Until it is whole, in case of an interrupt.
            self._bodies, self._moving_shapes, self.constraints = (owned.copy() for owned in moving[:-1])
            self._saved_moving = moving
        if static is not self._saved_static:
            self._saved_static = None
            self._static_shapes = static[0].copy()
            restore_all(static[1])
            self._saved_static = static
        restore_all(image)

    def _changing(self, static: bool) -> dict[Any, _Shape]:
        """Returns the static or the moving shapes, for the caller to add or remove one."""
        if static:
            self._saved_static = None
            return self._static_shapes
        self._saved_moving = None
        return self._moving_shapes

    def _stepped_regions(self) -> list[Part]:
        """Returns all the memory that a step can change."""
        regions = [*self._memory[0].stepped]
        for pointer, record in self.constraints.items():
            regions += (
                Block(pointer, memory.constraint_struct(pointer).size),
                Block(record, ffi.sizeof(record)),
            )
        for body in self._bodies:
            regions += Block(body.slots, memory.BODY_BYTES), Block(body.record, ffi.sizeof(body.record))
        for pointer, shape in self._moving_shapes.items():
            regions += memory.shape_blocks(pointer, len(shape.fixture.points))
        return regions

    def _static_image(self) -> SavedParts:
        """Saves the memory that changes only when a static shape comes or goes."""
        space, walls = self._memory
        regions = [*space.static, *walls.static, *walls.stepped]
        for pointer, shape in self._static_shapes.items():
            for copy in filter(None, (pointer, shape.wall)):
                regions += memory.shape_blocks(copy, len(shape.fixture.points))
        return save_all(regions)


@cache
def _collector() -> Any:
    """Returns the callback that adds each shape of a query to a list."""
    return ffi.callback("cpSpaceBBQueryFunc", lambda shape, found: ffi.from_handle(found).append(shape))


def _new_shape(body: Any, fixture: Fixture, group: int = 0) -> Any:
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
    lib.cpShapeSetFilter(shape, (group, fixture.category, fixture.mask))
    return ffi.gc(shape, lib.cpShapeFree)


def _off_grid(points: tuple[Point, ...]) -> list[Point]:
    """Returns a polygon's corners, drawn in by far less than TOUCH.

    Chipmunk takes a ball whose centre lies exactly on the line of an edge, even beyond the edge's end,
    to be sunk into it by its whole radius. In a level of round numbers that is no rare accident.
    """
    mx, my = middle(convex(points))
    return [(x + 1.2345e-7 * _sign(mx - x), y + 1.7321e-7 * _sign(my - y)) for x, y in points]


def _sign(number: float) -> float:
    return copysign(1.0, number) if number else 0.0


def set_mass(slots: Any, mass: float, inertia: float = inf) -> None:
    slots[layout.MASS], slots[layout.INVERSE_MASS] = mass, 1.0 / mass
    slots[layout.INERTIA], slots[layout.INVERSE_INERTIA] = inertia, 1.0 / inertia


def _free_body(slots: Any) -> None:
    lib.cpBodyFree(ffi.cast("cpBody *", slots))


def _free(spaces: Iterable[Any], seen: list[SpaceMemory]) -> None:
    for space_memory in seen:
        space_memory.release_buffers()
    for space in spaces:
        memory.free_space(space)
