"""A run made ready to show: packed poses, notes by tick, and scenery."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from pydantic import TypeAdapter, ValidationError

from simcore.errors import ReplayError
from simcore.geometry.maths import Point
from simcore.geometry.strokes import line_length
from simcore.model import base
from simcore.model.level import Level
from simcore.replay import poses
from simcore.replay.frames import Frame
from simcore.replay.poses import Track
from simcore.replay.replay import Replay, reader_of
from simcore.replay.trace import Trace
from simcore.viewer import lanes
from simcore.viewer.scenery import Scenery

_CHUNK_FRAMES = 512
_FARTHEST = float(1 << 40)  # px or degrees. A trace may hold any number, and packed ones must be whole.


class Packed(NamedTuple):
    """The poses of some ticks, as a replay's chunk holds them."""

    first: int
    end: int
    tracks: list[tuple[str, int, int]]  # A body, its first tick, and how many.
    planes: int
    poses: bytes

    def unpacked(self, name: str) -> Iterator[tuple[str, int, Track]]:
        """Each track, with its body and its first tick. `name` is the run's, for errors."""
        try:
            tracks = poses.unpack(self.planes, self.poses, [count for _, _, count in self.tracks])
        except ValueError:
            message = f"the file is damaged: the poses from tick {self.first} do not unpack"
            raise ReplayError(f"{name}: {message}") from None
        return ((body, first, track) for (body, first, _), track in zip(self.tracks, tracks, strict=True))


class Reel:
    """Every list only grows, so that a live play can send what is new."""

    def __init__(self, name: str, level: Level | None) -> None:
        self.name = name
        self.scenery = Scenery(level) if level else None
        self.ticks = 0
        self.outcome = "undecided"
        self.complete = True
        self.chunks: list[Packed] = []
        self.events: list[tuple[int, dict[str, Any]]] = []
        self.stances: list[tuple[int, dict[str, Any]]] = []
        self.drawing: list[tuple[int, tuple[int, list[Point]]]] = []  # The points that stay, and those after.
        self.marks: list[lanes.Mark] = []
        self._line: list[Point] = []

    @classmethod
    def of_replay(cls, name: str, replay: Replay) -> "Reel":
        """The chunks are taken as they are, so this costs little however long the run is."""
        reel = cls(name, replay.scenario.level)
        reel.ticks, reel.outcome, reel.complete = replay.ticks, replay.outcome, replay.complete
        reel.marks = [mark for mark in lanes.marks(replay.scenario.script) if mark.tick < replay.ticks]
        for chunk in reader_of(replay).chunks():
            reel.chunks.append(Packed(chunk.first, chunk.end, chunk.tracks, chunk.planes, chunk.poses))
            reel.stances += [(tick, dict(stance)) for tick, stance in chunk.hero]
            reel.drawing += chunk.drawing
            reel._note(chunk.events, chunk.removed)
        return reel

    @classmethod
    def of_trace(cls, name: str, trace: Trace) -> "Reel":
        reel, frames = cls(name, None), trace.frames()
        while some := list(islice(frames, _CHUNK_FRAMES)):
            reel.add(some)
        reel.outcome = trace.outcome
        return reel

    def add(self, frames: Sequence[Frame]) -> None:
        """Appends frames, in rising order of tick, as one chunk."""
        self.chunks.append(_packed(frames))
        self.ticks = frames[-1].tick
        for frame in frames:
            tick = frame.tick
            self._note([(tick, event) for event in frame.events], [(tick, part) for part in frame.removed])
            if hero := frame.bodies.get("hero"):
                stance = {"grounded": hero.grounded, "climbing": hero.climbing, "touching": hero.touching}
                if not self.stances or stance != self.stances[-1][1]:
                    self.stances.append((tick, stance))
            if frame.drawing != self._line:
                pairs = list(zip(self._line, frame.drawing, strict=False))
                stay = next((n for n, (old, new) in enumerate(pairs) if old != new), len(pairs))
                self.drawing.append((tick, (stay, frame.drawing[stay:])))
                self._line = frame.drawing

    def tracks(self, first: int, last: int) -> Iterator[tuple[str, int, Track]]:
        """The pieces of track between two ticks, inclusive, each with its body and its first tick."""
        for chunk in self.chunks:
            if chunk.first <= last and first < chunk.end:
                for body, start, track in chunk.unpacked(self.name):
                    piece = track[:, max(first - start, 0) : max(last + 1 - start, 0)]
                    if piece.size:
                        yield body, max(first, start), piece

    def _note(
        self, events: Sequence[tuple[int, dict[str, Any]]], removed: Iterable[tuple[int, dict[str, Any]]]
    ) -> None:
        for tick, event in events:
            if event["type"] == "stroke_added":
                if self.scenery and (points := _stroke_in(event)):
                    self.scenery.add_stroke(event["body"], points)
                event = {key: value for key, value in event.items() if key != "points"}
            self.events.append((tick, event))
        if self.scenery:
            for tick, address in removed:
                self.scenery.remove(tick, address)


@cache
def _points_adapter() -> TypeAdapter[list[Point]]:
    return TypeAdapter(list[base.Point])


def _stroke_in(event: dict[str, Any]) -> list[Point] | None:
    """None if the event gives no line, as one from another engine may not."""
    try:
        points = _points_adapter().validate_python(event.get("points"))
    except ValidationError:
        return None
    named = isinstance(event.get("body"), str) and event["body"].startswith("stroke-")
    return points if named and line_length(points) >= 0.001 else None


def _packed(frames: Sequence[Frame]) -> Packed:
    spans: list[tuple[str, int, list[tuple[float, float, float]]]] = []
    latest: dict[str, int] = {}  # A body that is missing for a while starts another span.
    for frame in frames:
        for name, state in frame.bodies.items():
            span = spans[latest[name]] if name in latest else None
            if span is None or span[1] + len(span[2]) != frame.tick:
                latest[name], span = len(spans), (name, frame.tick, [])
                spans.append(span)
            span[2].append((state.x, state.y, state.angle))
    tables = (np.array(rows).T.clip(-_FARTHEST, _FARTHEST) for _, _, rows in spans)
    planes, data = poses.pack([np.rint(table * poses.STEPS).astype(np.int64) for table in tables])
    tracks = [(name, first, len(rows)) for name, first, rows in spans]
    return Packed(frames[0].tick, frames[-1].tick + 1, tracks, planes, data)
