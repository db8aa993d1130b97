"""What every schema shares: the base class, and the kinds of number and name."""

from collections.abc import Collection, Mapping
from functools import cache
from typing import Annotated, Any, Literal, Self, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Strict,
    Tag,
    model_validator,
)

from simcore import limits
from simcore.errors import suggest
from simcore.model.problems import Problem, check_nesting, explained

T = TypeVar("T")

_FAR = limits.COORDINATE
_FINITE = Field(strict=True, allow_inf_nan=False)


def _pair(value: object) -> object:
    if isinstance(value, list | tuple) and len(value) != 2:
        raise Problem(f"must be a pair, such as [0, 0], but has {len(value)} items")
    return value


WHOLE = BeforeValidator(
    lambda value: int(value) if isinstance(value, float) and value.is_integer() else value
)


Flag = Annotated[bool, Strict()]
Coordinate = Annotated[float, _FINITE, Field(ge=-_FAR, le=_FAR)]
Amount = Annotated[float, _FINITE, Field(ge=0, le=_FAR)]
Size = Annotated[float, _FINITE, Field(ge=limits.SMALLEST, le=2 * _FAR)]
Density = Annotated[float, _FINITE, Field(ge=1e-9, le=1e9)]
Friction = Annotated[float, _FINITE, Field(ge=0, le=_FAR)]
Bounce = Annotated[float, _FINITE, Field(ge=0, le=limits.BOUNCE)]
Large = Annotated[float, _FINITE, Field(ge=0, le=1e30)]
Mass = Annotated[Large, Field(ge=1e-9)]
Count = Annotated[int, Field(strict=True, ge=0, le=limits.CELLS), WHOLE]
Tick = Annotated[int, Field(strict=True, ge=0, le=limits.TICKS), WHOLE]
Ticks = Annotated[int, Field(strict=True, ge=1, le=limits.TICKS), WHOLE]
Name = Annotated[str, Field(strict=True, min_length=1, max_length=256)]
Pair = Annotated[tuple[T, T], BeforeValidator(_pair)]
Point = Annotated[tuple[Coordinate, Coordinate], BeforeValidator(_pair)]
Controls = Annotated[list[Point], Field(min_length=2, max_length=limits.CONTROL_POINTS)]

OneOrMany = Annotated[
    Annotated[T, Tag("<one>")] | Annotated[list[T], Field(min_length=1), Tag("<many>")],
    Discriminator(lambda value: "<many>" if isinstance(value, list | tuple) else "<one>"),
]


def each(value: T | list[T] | None) -> list[T]:
    """Returns one, many or none, as a list."""
    return value if isinstance(value, list) else [] if value is None else [value]


def _ordered(box: tuple[float, float, float, float]) -> tuple[float, float, float, float]:
    if box[0] >= box[2] or box[1] >= box[3]:
        raise Problem("must be [x0, y0, x1, y1], with x0 < x1 and y0 < y1")
    return box


Area = Annotated[tuple[Coordinate, Coordinate, Coordinate, Coordinate], AfterValidator(_ordered)]


def any_case(words: Any) -> BeforeValidator:
    """Makes a Literal of words accept any letter case, and suggest one for a near miss."""
    known = get_args(words)

    def fold(value: object) -> object:
        if not isinstance(value, str):
            return value
        if value.lower() not in known:
            raise Problem(f"unknown value {value!r}{suggest(value, known)}")
        return value.lower()

    return BeforeValidator(fold)


_BodyRoles = Literal["solid", "one_way", "hazard", "goal", "pickup", "ladder", "zone", "no_draw", "empty"]
_TileRoles = Literal[_BodyRoles, "spawn"]
Role = Annotated[_BodyRoles, any_case(_BodyRoles)]
TileRole = Annotated[_TileRoles, any_case(_TileRoles)]
ROLES: tuple[str, ...] = get_args(_TileRoles)
BLOCKING = frozenset({"solid", "one_way"})


def is_reserved(name: str) -> bool:
    return name in ("hero", "stroke", "tiles", "world") or name.startswith(("hero-", "stroke-"))


def _unreserved(name: str) -> str:
    if is_reserved(name):
        raise Problem(f"the name {name!r} is reserved; choose another")
    return name


OwnName = Annotated[Name, AfterValidator(_unreserved)]


def fold_keys(data: Mapping[Any, Any], known: Collection[str]) -> dict[str, Any]:
    """Returns the table with its keys in lower case. An unknown key is refused."""
    folded: dict[str, Any] = {}
    for key, value in data.items():
        name = str(key).lower()
        if name not in known:
            raise Problem(f"unknown key{suggest(name, known)}", str(key))
        if name in folded:
            raise Problem("is given twice, in different letter case", str(key))
        folded[name] = value
    return folded


@cache
def _keys_of(model: type[BaseModel]) -> frozenset[str]:
    return frozenset(field.alias or name for name, field in model.model_fields.items())


class Table(BaseModel):
    """A table in a scenario: frozen, with no unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        return fold_keys(data, _keys_of(cls)) if isinstance(data, Mapping) else data

    def to_data(self) -> dict[str, Any]:
        """Returns the table as plain JSON data, with every default written out."""
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)


def one_of(table: Table, *keys: str) -> str:
    """Returns which of these keys is given; exactly one must be."""
    given = [key.rstrip("_") for key in keys if getattr(table, key) is not None]
    if len(given) != 1:
        choices = ", ".join(key.rstrip("_") for key in keys)
        raise Problem(f"needs exactly one of {choices}; found {' and '.join(given) or 'none'}")
    return given[0]


class Document(Table):
    """A table that users validate themselves. However they do, a fault is a ScenarioError."""

    def __init__(self, /, **data: Any) -> None:
        with explained(data):
            check_nesting(data)
            super().__init__(**data)

    # Without this mark pydantic would call the method above for a nested table too.
    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]

    @classmethod
    def model_validate(cls, obj: Any, **options: Any) -> Self:
        with explained(obj):
            check_nesting(obj)
            return super().model_validate(obj, **options)

    @classmethod
    def model_validate_json(cls, json_data: str | bytes | bytearray, **options: Any) -> Self:
        with explained(None):
            return super().model_validate_json(json_data, **options)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Makes a copy. Unlike pydantic's own, it validates the update."""
        copy = super().model_copy(deep=deep)
        return self.model_validate({**dict(copy), **update}) if update else copy
