"""The nodes, components and project settings of Cocos Creator, as either version saves them."""

from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field

from simcore.formats.importers.records import Number, Record, Vector
from simcore.geometry.affine import Affine
from simcore.geometry.maths import Point, heading, wrap

_Large = Annotated[float, Field(allow_inf_nan=False)]
_SAME_ANGLE = 0.001  # Degrees. A quaternion may have been rounded to single precision.


class Size(Record):
    width: Number = 0.0
    height: Number = 0.0


class _Rotation(Vector):
    """A quaternion, or Euler angles."""

    z: Number = 0.0
    w: Number = 0.0


def _array(value: Any) -> Any:
    return value.get("array") if isinstance(value, dict) else value


class NodeRect(Record):
    """The rectangle of a 2.x node or of a 3.x UITransform."""

    content_size: Size = Field(default_factory=Size)
    anchor_point: Vector = Field(default_factory=lambda: Vector(x=0.5, y=0.5))


class NodeData(NodeRect):
    name: str = ""
    active: bool = True
    group_index: Annotated[int, Field(ge=0, le=31)] = 0
    trs: Annotated[Annotated[list[Number], Field(min_length=10)], BeforeValidator(_array)] | None = None
    position: Vector = Field(default_factory=Vector, validation_alias=AliasChoices("lpos", "position"))
    scale: Vector | None = Field(None, validation_alias=AliasChoices("lscale", "scale"))
    quat: _Rotation = Field(default_factory=_Rotation, validation_alias=AliasChoices("lrot", "quat"))
    euler: _Rotation = Field(default_factory=_Rotation, validation_alias=AliasChoices("euler", "eulerangles"))
    scale_x: Number = 1.0
    scale_y: Number = 1.0
    rotation_x: Number = 0.0  # Clockwise; before 2.1.
    skew_x: Number = 0.0
    skew_y: Number = 0.0
    lrot: Any = None

    def _quaternion(self) -> list[float]:
        return self.trs[3:7] if self.trs else [self.quat.x, self.quat.y, self.quat.z, self.quat.w]

    @property
    def angle(self) -> float:
        """The counter-clockwise angle. 2.x goes by its Euler angles, and may leave the quaternion stale."""
        _, _, z, w = self._quaternion()
        turned = round(wrap(2.0 * heading(w, z), 180.0), 9)
        stated = -self.rotation_x or self.euler.z
        agree = abs(wrap(stated - turned, 180.0)) < _SAME_ANGLE
        return stated if agree or (stated and self.lrot is None) else turned

    @property
    def is_flat(self) -> bool:
        return not (self.skew_x or self.skew_y or any(abs(value) > 1e-6 for value in self._quaternion()[:2]))

    @property
    def own_scale(self) -> Point:
        if self.trs:
            return self.trs[7], self.trs[8]
        return (self.scale.x, self.scale.y) if self.scale else (self.scale_x, self.scale_y)

    def transform(self) -> Affine:
        position: Point = (self.trs[0], self.trs[1]) if self.trs else (self.position.x, self.position.y)
        return Affine().scaled(*self.own_scale).turned(self.angle).moved(*position)


class Collider(Record):
    offset: Vector = Field(default_factory=Vector)
    size: Size = Field(default_factory=Size)
    radius: Number = 0.0
    points: list[Vector] = []
    loop: bool = False
    sensor: bool = False
    density: Number = 1.0
    friction: Number = 0.2
    restitution: Number = 0.0
    group: int = 1  # A bit, in 3.x.


class RigidBody(Record):
    type: int = 2
    group: int = 1
    gravity_scale: Number = 1.0
    linear_damping: Number = 0.0
    angular_damping: Number = 0.0
    linear_velocity: Vector = Field(default_factory=Vector)
    angular_velocity: Number = 0.0
    fixed_rotation: bool = False


class _Asset(Record):
    uuid: str = ""


class TiledMap(Record):
    tmx_file: _Asset = Field(default_factory=_Asset)


class Joint(Record):
    anchor: Vector = Field(default_factory=Vector)
    connected_anchor: Vector = Field(default_factory=Vector)
    collide_connected: bool = False
    distance: Number = 0.0
    max_length: Number = 0.0
    auto_calc_distance: bool = False
    frequency: _Large = 0.0
    reference_angle: Number = 0.0
    enable_limit: bool = False
    lower_angle: Number = 0.0
    upper_angle: Number = 0.0
    enable_motor: bool = False
    motor_speed: Number = 0.0
    max_motor_torque: _Large = 0.0
    damping_ratio: Number = 0.0
    local_axis_a: Vector = Field(default_factory=lambda: Vector(x=1.0))  # Of a 2.x slider.
    angle: Number = 0.0  # Of a 3.x slider.
    auto_calc_angle: bool = False
    lower_limit: Number = 0.0
    upper_limit: Number = 0.0
    max_motor_force: _Large = 0.0


class _Group(Record):
    index: int
    name: str


class _Physics(Record):
    gravity: Vector | None = None  # In m/s².
    collision_groups: list[_Group] = []
    collision_matrix: dict[int, int] = {}


class Settings(Record):
    group_list: list[str] = Field([], validation_alias="group-list")
    collision_matrix: list[list[bool | None]] = Field([], validation_alias="collision-matrix")
    physics: _Physics = Field(default_factory=_Physics)


class _Creator(Record):
    version: str = ""


class Package(Record):
    """A 3.x project's package.json."""

    creator: _Creator = Field(default_factory=_Creator)
