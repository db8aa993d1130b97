"""Bodies and the joints between them."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, SerializationInfo, model_serializer, model_validator

from simcore.limits import SMALLEST
from simcore.model.base import (
    Amount,
    Bounce,
    Coordinate,
    Count,
    Density,
    Flag,
    Friction,
    Large,
    Mass,
    Name,
    OneOrMany,
    OwnName,
    Pair,
    Point,
    Role,
    Size,
    Table,
    Ticks,
    any_case,
    each,
)
from simcore.model.character import Hero
from simcore.model.problems import Problem
from simcore.model.shapes import Path, Shape
from simcore.model.variables import Variables

_CHARACTER_ROLES = ("solid", "hazard", "goal", "pickup", "zone")


class Emitter(Table):
    """Lets out copies of a prefab at a body's position: a tap of water, a stream of balls."""

    prefab: Name
    every: Ticks = Field(1, description="The ticks from one copy to the next.")
    count: Annotated[Count, Field(ge=1)] | None = Field(None, description="How many; no limit if absent.")
    velocity: Point | None = Field(None, description="Of each copy, in the body's own axes.")
    spread: Annotated[Amount, Field(le=180)] = Field(
        0.0, description="Degrees that it may stray, either way."
    )

    @model_validator(mode="after")
    def _spreads_a_velocity(self) -> Self:
        if self.spread and not any(self.velocity or ()):
            raise Problem("turns the `velocity`, so needs one that is not zero", "spread")
        return self


class Body(Table):
    """A static body, a mover, a dynamic body or a character."""

    id: OwnName | None = Field(None, description="`body-N` if absent, by its place in the list.")
    tags: list[OwnName] = []
    shape: OneOrMany[Shape] | None = Field(
        None, description="Required, but for a character or a prefab's copy."
    )
    position: Point = (0.0, 0.0)
    angle: Coordinate = Field(0.0, description="Degrees, counter-clockwise.")
    role: Role = "solid"
    dynamic: Flag = Field(False, description="Whether gravity and collisions move it.")
    velocity: Point = Field((0.0, 0.0), description="In px/s.")
    spin: Coordinate = Field(0.0, description="Degrees a second, counter-clockwise.")
    density: Density = 1.0
    mass: Mass | None = Field(None, description="Of a dynamic body; its area × `density` if absent.")
    friction: Friction = 0.2
    bounce: Bounce = 0.0
    damping: Amount = Field(0.0, description="The rate, per second, at which it loses speed.")
    spin_damping: Amount = Field(0.0, description="The rate, per second, at which it loses spin.")
    gravity_scale: Coordinate = 1.0
    fixed_angle: Flag = Field(False, description="Keeps a dynamic body from turning.")
    group: OwnName | None = Field(None, description="A name for others to list in `collides_with`.")
    collides_with: list[Name] | None = Field(None, description="The only groups or names that it meets.")
    path: Path | None = Field(None, description="Makes it a mover; in place of `position`.")
    waiting: Flag = Field(False, description="Holds it still until it is woken.")
    prefab: Name | None = Field(None, description="Makes it a copy of this prefab, under its own keys.")
    character: Hero | None = Field(None, description="Makes it a character, with the hero's keys.")
    kinematic: Flag | None = Field(None, description="Makes it a mover even at rest, for game code to move.")
    lifetime: Ticks | None = Field(None, description="It is removed after so many frames.")
    vars: Variables | None = Field(None, description="Its variables, with their first values.")
    emitter: Emitter | None = None
    force: Point | None = Field(None, description="A zone's acceleration in px/s², in the body's own axes.")
    attract: Coordinate | None = Field(None, description="A zone's acceleration toward its centre, in px/s².")
    affects: list[Name] | None = Field(None, description="The only groups or names that those two act on.")

    @model_serializer(mode="wrap")
    def _only_own_keys(self, dump: Any, info: SerializationInfo) -> Any:
        """Leaves a copy's defaults out, since they would hide its prefab's keys."""
        if not self.prefab or info.exclude_unset:
            return dump(self)
        return self.model_dump(mode=info.mode, exclude_unset=True, exclude_none=True)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.prefab:  # The level checks a copy, with its prefab filled in.
            self._check_keys()
        return self

    def _check_keys(self) -> None:
        if self.character:
            self._check_character(self.character)
        elif not self.shape:
            raise Problem("is required", "shape")
        if self.kinematic and self.dynamic:
            raise Problem("a body cannot be both kinematic and dynamic; drop one of the two", "kinematic")
        if self.mass and not self.dynamic:
            where = "belongs inside `character`" if self.character else "needs `dynamic = true`"
            raise Problem(where, "mass")
        if self.path and self.dynamic:
            raise Problem("a dynamic body cannot follow a path; drop one of the two", "path")
        for key in ("position", "velocity"):
            if self.path and getattr(self, key) != (0.0, 0.0):
                raise Problem(f"the path gives the {key}; drop one of the two", key)
        if self.fixed_angle and self.spin:
            raise Problem("a body with `fixed_angle` cannot spin", "spin")
        self._check_force_field()

    def _check_force_field(self) -> None:
        keys = [key for key, value in (("force", self.force), ("attract", self.attract)) if value is not None]
        if keys and not any((shape.role or self.role) == "zone" for shape in each(self.shape)):
            raise Problem(
                'acts within a zone, so the body or one of its shapes needs `role = "zone"`', keys[0]
            )
        if self.affects is not None and not keys:
            raise Problem("needs `force` or `attract`", "affects")

    def _check_character(self, character: Hero) -> None:
        for key, value in (("position", character.position), ("vars", character.vars)):
            if value is not None:
                raise Problem("belongs to the body, beside `character`", "character", key)
        for key, value in self:
            if value and key in ("shape", "angle", "dynamic", "spin", "path", "waiting", "kinematic"):
                raise Problem("does not go with `character`, which is an upright box of its `size`", key)
        if self.role not in _CHARACTER_ROLES:
            raise Problem(f"a character's role is one of {', '.join(_CHARACTER_ROLES)}", "role")

    @property
    def is_mover(self) -> bool:
        moves = self.kinematic or self.path or self.spin or any(self.velocity)
        return bool(moves) and not (self.dynamic or self.character)


class Motor(Table):
    """Drives the second body of a pivot or a slider against its first."""

    speed: Coordinate = Field(description="Degrees a second counter-clockwise, or px/s along the axis.")
    max_torque: Large | None = Field(None, description="Of a pivot. No limit if absent.")
    max_force: Large | None = Field(None, description="Of a slider. No limit if absent.")


def _points(value: Any) -> Any:
    lone = isinstance(value, list | tuple) and value and isinstance(value[0], int | float)
    return [value] if lone else value


_JointType = Literal["pivot", "rod", "rope", "weld", "spring", "slider"]
_Anchors = Annotated[
    list[Point],
    Field(min_length=1, max_length=2),
    BeforeValidator(_points, json_schema_input_type=list[Point] | Point),
]
SPANNING_JOINTS = ("rod", "rope", "spring")  # Those with a length.
SPRING_FREQUENCY, SPRING_DAMPING_RATIO = 5.0, 0.7
_JOINT_KEYS = {
    "length": SPANNING_JOINTS,
    "limits": ("pivot", "slider"),
    "motor": ("pivot", "slider"),
    "axis": ("slider",),
    "frequency": ("spring",),
    "damping_ratio": ("spring",),
}


class Joint(Table):
    """Ties two bodies together, or one to the world."""

    id: OwnName | None = Field(None, description="`joint-N` if absent, by its place in the list.")
    type: Annotated[_JointType, any_case(_JointType)]
    bodies: Pair[Name] = Field(description="Two ids; one may be `world`.")
    anchors: _Anchors | None = Field(None, description="World points at frame 0: one for both, or one each.")
    length: Size | None = Field(
        None, description="Of a rod, rope or spring; the anchors' distance if absent."
    )
    limits: Pair[Coordinate] | None = Field(
        None, description="Each way: a pivot's degrees, or a slider's px."
    )
    motor: Motor | None = None
    collide: Flag = Field(False, description="Whether the two bodies still meet each other.")
    axis: Point | None = Field(None, description="A slider's direction at frame 0; [1, 0] if absent.")
    frequency: Size | None = Field(None, description="Of a spring, in cycles a second; 5 if absent.")
    damping_ratio: Amount | None = Field(
        None, description="Of a spring: 0 never stops, 1 never swings. 0.7 if absent."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for key, types in _JOINT_KEYS.items():
            if getattr(self, key) is not None and self.type not in types:
                raise Problem(f"is for a {' or '.join(types)}, not a {self.type}", key)
        if self.bodies[0] == self.bodies[1]:
            raise Problem("must be two different bodies", "bodies")
        if self.limits and self.limits[0] > self.limits[1]:
            raise Problem("must be [least, most]", "limits")
        if self.axis and max(map(abs, self.axis)) < SMALLEST:
            raise Problem("must point some way, such as [1, 0]", "axis")
        if self.motor and self.type == "slider" and self.motor.max_torque is not None:
            raise Problem("is for a pivot; a slider's motor has `max_force`", "motor", "max_torque")
        if self.motor and self.type == "pivot" and self.motor.max_force is not None:
            raise Problem("is for a slider; a pivot's motor has `max_torque`", "motor", "max_force")
        if self.type in SPANNING_JOINTS:
            if self.anchors and len(self.anchors) != 2:
                raise Problem(f"a {self.type} needs a point for each end", "anchors")
            if not self.anchors and "world" in self.bodies:
                raise Problem(f"is required for a {self.type} to the world", "anchors")
        return self
