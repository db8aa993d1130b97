"""What a tick reports, and to whom."""

from collections.abc import Sequence
from struct import Struct
from typing import Any, Literal, Protocol

# One body in one frame: x, y, angle in radians, vx, vy, spin in radians a second.
STATE = Struct("<6d")

Event = dict[str, Any]
Note = Literal["events", "hero", "drawing", "removed"]


class FrameSink(Protocol):
    """Takes the engine's frames. It may keep what it is given, which is never altered afterwards."""

    def set_bodies(self, ids: Sequence[str]) -> None:
        """Names the bodies in the frames that follow."""

    def note(self, kind: Note, value: Any) -> None:
        """Adds plain data to the next frame."""

    def frames(self, states: bytes, count: int) -> None:
        """Takes so many frames, each a STATE for every body named."""
