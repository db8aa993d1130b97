"""The requests that the play page sends. They are private to this package and viewer/web/play."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter

from simcore import limits
from simcore.model.base import Point, Tick
from simcore.model.problems import explained
from simcore.model.shapes import Path

# Inputs are checked by the simulation, against the level as it is then.
RawInput = dict[str, Any]


class Start(BaseModel):
    """Loads the files, and plays a script on them."""

    type: Literal["start"]
    script: list[RawInput] = []
    ticks: int = Field(0, ge=0, le=limits.TICKS)
    hero: Point | None = None  # Where to put the hero, in a level that has none.


class Step(BaseModel):
    """Runs some ticks, with inputs for the first."""

    type: Literal["step"]
    ticks: int = Field(ge=1, le=600)
    inputs: list[RawInput] = []


class Rewind(BaseModel):
    """Drops all that comes after a tick."""

    type: Literal["rewind"]
    tick: Tick


class Preview(BaseModel):
    """Asks for the events that some inputs would give at a tick, and changes nothing."""

    type: Literal["preview"]
    tick: Tick
    inputs: list[RawInput]


class SampleCurve(BaseModel):
    """Checks a mover's path, and asks for its samples."""

    type: Literal["curve"]
    path: Path


class FitHero(BaseModel):
    """Asks for a place, at or beside a point, where a hero has room to start."""

    type: Literal["hero"]
    at: Point


class Save(BaseModel):
    """Saves the play up to a tick, and by default all of it."""

    type: Literal["save"]
    tick: Tick = limits.TICKS


class CheckFiles(BaseModel):
    """Asks whether the files have changed since they were last loaded."""

    type: Literal["check"]


Request = Start | Step | Rewind | Preview | SampleCurve | FitHero | Save | CheckFiles

_ADAPTER = TypeAdapter[Request](Annotated[Request, Field(discriminator="type")])


def parse_request(text: str) -> Request:
    with explained(None):
        return _ADAPTER.validate_json(text)
