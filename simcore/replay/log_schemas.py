"""What each of a chunk's change logs may hold: its keys, each with a column of values."""

from functools import cache
from typing import Annotated, Any, Literal

from pydantic import Field, StrictBool, StrictInt, StrictStr, TypeAdapter

from simcore.engine.frames import Source

LogKind = Literal["vars", "properties", "commands"]

_Number = StrictInt | Annotated[float, Field(strict=True, allow_inf_nan=False)]
_Point = tuple[_Number, _Number]
_Name = StrictStr | None

_SCHEMAS: dict[LogKind, Any] = {
    "vars": list[tuple[tuple[_Name, _Name], list[StrictBool | _Number | StrictStr | _Point | None]]],
    "properties": list[
        tuple[tuple[StrictStr, Literal["grounded", "climbing"]], list[StrictBool]]
        | tuple[tuple[StrictStr, Literal["touching"]], list[list[StrictStr]]]
        | tuple[tuple[StrictStr, Literal["prefab"]], list[StrictStr]]
        | tuple[tuple[StrictStr, Literal["size"]], list[_Point]]
        | tuple[tuple[StrictStr, None], list[None]]
    ],
    "commands": list[tuple[tuple[StrictInt, Source | None, StrictStr, _Name, _Name], list[Any]]],
}


@cache
def log_schema(kind: LogKind) -> TypeAdapter[Any]:
    return TypeAdapter(_SCHEMAS[kind])
