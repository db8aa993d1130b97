"""The base of the schemas of other editors' files."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from simcore import limits
from simcore.model.problems import explained

Number = Annotated[float, Field(allow_inf_nan=False, ge=-limits.COORDINATE, le=limits.COORDINATE)]
Integer = Annotated[int, Field(ge=-limits.COORDINATE, le=limits.COORDINATE)]
Length = Annotated[int, Field(ge=0, le=limits.CELLS)]
CellSize = Annotated[float, Field(allow_inf_nan=False, ge=1, le=limits.COORDINATE)]
Keyword = Annotated[
    str, BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
]


def normalized_key(key: str) -> str:
    return key.replace("_", "").lower()


class Record(BaseModel):
    """A record of an editor's file, reduced to the keys that affect a simulation.

    Letter case and underscores in keys do not matter, a null is as good as absent, and numbers may be text.
    """

    model_config = ConfigDict(alias_generator=normalized_key, coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _normalize_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {normalized_key(key): value for key, value in data.items() if value is not None}

    @classmethod
    def read(cls, data: Any, *place: str | int) -> Self:
        with explained(data, *place):
            return cls.model_validate(data)


class Vector(Record):
    x: Number = 0.0
    y: Number = 0.0
