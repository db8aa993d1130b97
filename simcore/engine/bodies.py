"""Bodies and their colliders, as the engine holds them."""

from collections.abc import Mapping, Sequence
from copy import copy
from enum import StrEnum
from typing import Any, ClassVar, Final, NamedTuple, Self

from mypy_extensions import mypyc_attr

from simcore.engine.physics.layout import ANGLE, COS, SIN, SPIN, TX, TY, VX, VY
from simcore.engine.snapshot import Saved
from simcore.geometry.boxes import BoxIndex, box_around, box_of_boxes, boxes_meet, corners
from simcore.geometry.convex import Convex, Pose
from simcore.geometry.impact import Track
from simcore.geometry.maths import DEGREES, RADIANS, Box, Point, direction, heading, norm
from simcore.model.base import BLOCKING
from simcore.model.bodies import Emitter
from simcore.model.variables import Value

State = tuple[float, float, float, float, float, float]  # As in frames.STATE.

_AT_ORIGIN: Final = Pose()


class ForceField(NamedTuple):
    """Wind, a fan or a magnet, as accelerations in px/s². `force` and `centre` are in the zone's own axes."""

    force: Point
    attract: float
    centre: Point
    affects: Sequence[str] | None  # Everything, if None.

    def placed(self, pose: Pose) -> "ForceField":
        turn = Pose(0.0, 0.0, pose.cos, pose.sin)
        return self._replace(force=turn.to_world(self.force), centre=pose.to_world(self.centre))

    def acceleration_at(self, point: Point) -> Point:
        x, y = direction(point, self.centre)
        return self.force[0] + self.attract * x, self.force[1] + self.attract * y


class Kind(StrEnum):
    TILES = "tiles"  # All the level's tiles are one body.
    STATIC = "static"
    MOVER = "mover"
    DYNAMIC = "dynamic"
    STROKE = "stroke"  # Dynamic or static, as the pen is.
    HERO = "hero"
    CHARACTER = "character"  # Any other than the hero.


class Collider:
    """The shapes of a body that share a role and tags; or all the tiles of one kind in a layer."""

    def __init__(
        self,
        body: "Body",
        role: str,
        names: frozenset[str],
        pieces: Sequence[Convex],
        min_thickness: float,
        address: dict[str, Any],
        friction: float = 0.0,
        bounce: float = 0.0,
        sheet: int | None = None,
    ) -> None:
        self.body, self.role, self.names = body, role, names
        self.pieces = pieces  # About the body's origin.
        self.min_thickness = min_thickness  # How thick its thinnest shape is.
        self.address = address  # Where a replay's reader finds it in the scenario.
        self.friction, self.bounce = friction, bounce
        self.sheet = sheet  # Colliders on one sheet never overlap.
        self.number = -1
        # Two colliders meet if each one's category has a bit of the other's mask.
        self.category = self.mask = 0
        self.gone = False
        self.cut: set[Convex] | None = None  # Pieces that have been taken out of it, with their tiles.

    def copy_for(self, body: "Body", pieces: Sequence[Convex]) -> "Collider":
        """Returns a collider like this one, but of these pieces, that no scene holds yet."""
        material = self.friction, self.bounce
        return Collider(
            body, self.role, self.names, pieces, self.min_thickness, self.address, *material, self.sheet
        )

    @property
    def blocks(self) -> bool:
        return self.role in BLOCKING

    @property
    def is_obstacle(self) -> bool:
        """Tells whether nothing new may be put on it: it blocks, or solids stop its dynamic body."""
        return self.blocks or (self.body.dynamic and self in self.body.main_colliders())

    @property
    def force_field(self) -> ForceField | None:
        return self.body.force_field if self.role == "zone" else None

    @property
    def design(self) -> tuple[object, ...]:
        """All that a static collider's collision shapes are made from."""
        looks = self.pieces, self.body.start, self.min_thickness, self.sheet, self.friction, self.bounce
        return self.number, self.role, self.category, self.mask, self.cut and frozenset(self.cut), *looks

    def meets(self, other: "Collider") -> bool:
        return bool(self.category & other.mask and other.category & self.mask)

    def placed(self) -> Sequence[Convex]:
        """Returns its pieces where they are now."""
        if self.cut:  # Only tiles are, and they lie at the origin.
            return [piece for piece in self.pieces if piece not in self.cut]
        pose = self.body.pose
        return self.pieces if pose == _AT_ORIGIN else [piece.placed(pose) for piece in self.pieces]


Contact = tuple[Collider, Collider]


@mypyc_attr(serializable=True)  # So that `copy` works on the compiled class.
class Body:
    """A static body, and the base of those that move."""

    moves: ClassVar[bool] = False
    dynamic: ClassVar[bool] = False

    def __init__(self, id: str, kind: Kind, start: Pose = _AT_ORIGIN, start_angle: float = 0.0) -> None:
        self.id, self.kind, self.start = id, kind, start
        self.start_angle = start_angle  # Radians.
        self.centre: Point = (0.0, 0.0)  # Of mass, about the origin.
        self.colliders: list[Collider] = []
        self.group = "default"
        self.collides_with: Sequence[str] | None = None  # Everything, if None.
        self.waiting = False
        self.force_field: ForceField | None = None  # Of its colliders that are zones.
        self.prefab: str | None = None
        self.lifetime: int | None = None  # In frames.
        self.emitter: Emitter | None = None
        self.vars: Mapping[str, Value] = {}  # Replaced, never altered.

    @property
    def pose(self) -> Pose:
        return self.start

    @property
    def gone(self) -> bool:
        return all(collider.gone for collider in self.colliders)

    def save(self) -> Saved:
        return self.waiting, self.vars

    def restore(self, saved: Saved) -> None:
        self.waiting, self.vars = saved

    def clone(self) -> Self:
        """Copies a body that no world has used, for a world to use."""
        clone = copy(self)
        clone.colliders = [collider.copy_for(clone, collider.pieces) for collider in self.colliders]
        return clone

    def main_colliders(self) -> list[Collider]:
        """Returns those that give it its weight and that solids stop: the ones that block, or else all."""
        return [collider for collider in self.colliders if collider.blocks] or self.colliders

    def state(self) -> State:
        return self.start.x, self.start.y, self.start_angle, 0.0, 0.0, 0.0

    def current_velocity(self) -> Point:
        """Returns the velocity with which it goes into the next tick."""
        _, _, _, vx, vy, _ = self.state()
        return vx, vy

    def current_spin(self) -> float:
        """Returns the spin with which it goes into the next tick, in degrees a second."""
        return self.state()[5] * DEGREES

    def track(self) -> Track:
        """Returns the way that it took in the last tick."""
        x, y = self.start.position
        return (0.0, x, y, self.start_angle), (1.0, x, y, self.start_angle)

    def world_centre(self) -> Point:
        return self.pose.to_world(self.centre)


class MovingBody(Body):
    """A body whose pieces are somewhere else each tick."""

    moves: ClassVar[bool] = True
    before: Pose  # Its pose as the tick began. Kept only in a world with a character.
    radius: float  # How far from its origin it reaches.
    _index: BoxIndex[tuple[int, Convex]]  # Each piece, with its collider's place in `colliders`.

    def index_pieces(self) -> None:
        """Prepares `pieces_near`, once its colliders are all there."""
        self.before = self.start
        self._index = BoxIndex(
            (piece.box, (n, piece)) for n, collider in enumerate(self.colliders) for piece in collider.pieces
        )
        extent = box_of_boxes(piece.box for collider in self.colliders for piece in collider.pieces)
        self.radius = max(norm(*corner) for corner in corners(extent))

    def pieces_near(self, box: Box) -> list[tuple[Collider, Convex]]:
        """Returns its pieces, where they are now, whose boxes meet this one."""
        pose, radius = self.pose, self.radius
        if not boxes_meet(box, (pose.x - radius, pose.y - radius, pose.x + radius, pose.y + radius)):
            return []
        local = box_around([pose.to_local(corner) for corner in corners(box)])
        placed = [(self.colliders[number], piece.placed(pose)) for number, piece in self._index.near(local)]
        return [
            (collider, piece)
            for collider, piece in placed
            if not collider.gone and boxes_meet(box, piece.box)
        ]

    def shift_at(self, point: Point) -> Point:
        """Returns how far the tick has moved the point of this body that was here."""
        old, new = self.before, self.pose
        if old.cos == new.cos and old.sin == new.sin:
            return new.x - old.x, new.y - old.y
        x, y = new.to_world(old.to_local(point))
        return x - point[0], y - point[1]

    def swing(self) -> float:
        """Returns how far the tick's turn has moved a point, for each pixel from the origin."""
        old, new = self.before, self.pose
        return norm(new.cos - old.cos, new.sin - old.sin)

    def turn(self) -> float:
        """Returns the angle by which the tick has turned it."""
        old, new = self.before, self.pose
        cos, sin = new.cos * old.cos + new.sin * old.sin, new.sin * old.cos - new.cos * old.sin
        return heading(cos, sin) * RADIANS if sin else 0.0

    def track(self) -> Track:
        x, y, angle, _, _, _ = self.state()
        return (0.0, self.before.x, self.before.y, angle - self.turn()), (1.0, x, y, angle)

    def velocity_at(self, point: Point) -> Point:
        x, y, _, vx, vy, spin = self.state()
        if self.dynamic:
            x, y = self.world_centre()
        return vx - spin * (point[1] - y), vy + spin * (point[0] - x)


class DynamicBody(MovingBody):
    """A dynamic body. Once it is in the physics, its state lives there."""

    dynamic: ClassVar[bool] = True

    def __init__(self, id: str, kind: Kind, start: Pose, start_angle: float = 0.0) -> None:
        super().__init__(id, kind, start, start_angle)
        self.mass = 1.0
        self.inertia = 1.0  # Infinite for a fixed angle.
        self.velocity: Point = (0.0, 0.0)  # What it starts or wakes with.
        self.spin = self.damping = self.spin_damping = 0.0
        self.gravity_scale = 1.0
        self.slots: Any = None  # The cpBody as doubles; see physics/layout.py.
        self._cache: Pose | None = None  # Its pose, which is slow to read from the slots.

    def save(self) -> Saved:
        return self.waiting, self.vars, self.before, self.velocity, self.spin

    def restore(self, saved: Saved) -> None:
        self.waiting, self.vars, self.before, self.velocity, self.spin = saved
        self._cache = None

    def note_moved(self) -> None:
        """Is to be called whenever the physics has changed its pose."""
        self._cache = None

    def current_velocity(self) -> Point:
        return self.velocity if self.waiting else (self.slots[VX], self.slots[VY])

    def set_velocity(self, velocity: Point) -> None:
        self.velocity = velocity
        if not self.waiting:
            self.slots[VX], self.slots[VY] = velocity

    def current_spin(self) -> float:
        return (self.spin if self.waiting else self.state()[5]) * DEGREES

    def set_spin(self, degrees: float) -> None:
        self.spin = degrees * RADIANS
        if not self.waiting:
            self.slots[SPIN] = self.spin

    @property
    def pose(self) -> Pose:
        if self._cache is None:
            if (slots := self.slots) is None:
                return self.start
            self._cache = Pose(slots[TX], slots[TY], slots[COS], slots[SIN])
        return self._cache

    def state(self) -> State:
        slots = self.slots
        return slots[TX], slots[TY], slots[ANGLE], slots[VX], slots[VY], slots[SPIN]
