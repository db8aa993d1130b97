"""Frames, as users see them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

from simcore.geometry.maths import Point
from simcore.replay.poses import STEPS, Track
from simcore.replay.records import Chunk


class Event(dict[str, Any]):
    """Something that happened. It is a plain table whose keys also read as attributes: `event.type`."""

    def __getattr__(self, key: str) -> Any:
        if key in self or key == "body":
            return self.get(key)
        raise AttributeError(key)


@dataclass(frozen=True, slots=True)
class BodyState:
    """A body in one frame, in px and degrees. Stored frames lack velocities; only the hero has contacts."""

    x: float
    y: float
    angle: float
    vx: float | None = None
    vy: float | None = None
    spin: float | None = None
    grounded: bool | None = None
    climbing: bool | None = None
    touching: list[str] | None = None


@dataclass(frozen=True, slots=True)
class Frame:
    """The world at one tick."""

    tick: int
    bodies: Mapping[str, BodyState]
    events: list[Event]
    drawing: list[Point]  # The stroke that is not finished yet.
    removed: list[dict[str, Any]]  # What left the world in this tick.


def apply_drawing_change(line: list[Point], change: tuple[int, list[Point]]) -> list[Point]:
    stay, points = change
    return line[:stay] + points


def frames_of(chunk: Chunk, tracks: list[Track], start: int) -> Iterator[Frame]:
    """Yields a chunk's frames from a tick on."""
    spans = [(name, first, track.T) for (name, first, _), track in zip(chunk.tracks, tracks, strict=True)]
    events: dict[int, list[Event]] = {}
    removed: dict[int, list[dict[str, Any]]] = {}
    changes: dict[int, list[tuple[int, list[Point]]]] = {}
    for tick, event in chunk.events:
        events.setdefault(tick, []).append(Event(event))
    for tick, address in chunk.removed:
        removed.setdefault(tick, []).append(address)
    for tick, change in chunk.drawing:
        changes.setdefault(tick, []).append(change)
    contact_changes = dict(chunk.hero)
    contacts: dict[str, Any] = {}
    drawing: list[Point] = []
    for tick in range(chunk.first, chunk.end):
        contacts = dict(contact_changes[tick]) if tick in contact_changes else contacts
        drawing = reduce(apply_drawing_change, changes.get(tick, ()), drawing)
        if tick < start:
            continue
        bodies = {}
        for name, first, poses in spans:
            if 0 <= tick - first < len(poses):
                x, y, angle = poses[tick - first].tolist()
                bodies[name] = BodyState(
                    x / STEPS, y / STEPS, angle / STEPS, **(contacts if name == "hero" else {})
                )
        yield Frame(tick, bodies, events.get(tick, []), drawing, removed.get(tick, []))
