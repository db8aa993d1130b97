"""What a tick reports, and to whom."""

from collections.abc import Sequence
from struct import Struct
from typing import Any, Final, Literal, NamedTuple, Protocol

from simcore.model.variables import Value as Value

# One body in one frame: x, y, angle in radians, vx, vy, spin in radians a second.
STATE: Final = Struct("<6d")

Event = dict[str, Any]
Note = Literal["events", "hero", "drawing", "removed", "vars", "properties", "tiles", "commands"]


class Source(NamedTuple):
    """A place in game code."""

    file: str
    function: str
    line: int


class Command(NamedTuple):
    """One thing that game code did to the world."""

    phase: int  # When in the tick.
    source: Source | None
    action: str
    target: str | None  # A body's id, or None for the world.
    key: str | None  # The variable or field that it sets.
    value: Any


class FrameSink(Protocol):
    """Takes the engine's frames. It may keep what it is given, which is never altered afterwards."""

    def set_bodies(self, ids: Sequence[str]) -> None:
        """Names the bodies in the frames that follow."""

    def note(self, kind: Note, value: Any) -> None:
        """Adds plain data to the next frame."""

    def frames(self, states: bytes, count: int) -> None:
        """Takes so many frames, each a STATE for every body named."""
