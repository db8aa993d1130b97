"""Frames, as users see them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from simcore.geometry.maths import Point
from simcore.model.variables import Value


class Event(dict[str, Any]):
    """Something that happened. It is a plain table whose keys also read as attributes: `event.type`."""

    def __getattr__(self, key: str) -> Any:
        if key in self or key == "body":
            return self.get(key)
        raise AttributeError(key)


@dataclass(frozen=True)
class BodyState:
    """A body in one frame, in px and degrees. Stored frames lack velocities; characters have contacts."""

    x: float
    y: float
    angle: float
    vx: float | None = None
    vy: float | None = None
    spin: float | None = None
    grounded: bool | None = None
    climbing: bool | None = None
    touching: list[str] | None = None
    prefab: str | None = None  # Of a spawned copy.
    size: Point | None = None  # Of a program's body, which is a box about its position.
    vars: Mapping[str, Value] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Frame:
    """The world at one tick."""

    tick: int
    bodies: Mapping[str, BodyState]
    events: list[Event]
    drawing: list[Point]  # The stroke that is not finished yet.
    removed: list[dict[str, Any]]  # What left the world in this tick.
    vars: Mapping[str, Value] = field(default_factory=dict)  # Those of the world.
    tiles: list[dict[str, Any]] = field(default_factory=list)  # The cells that code set in this tick.


def apply_drawing_change(line: list[Point], change: tuple[int, list[Point]]) -> list[Point]:
    kept, points = change
    return line[:kept] + points
