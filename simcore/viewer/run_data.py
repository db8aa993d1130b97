"""Prepares a run for showing: packed poses, notes by tick, and a display list."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import groupby, islice
from operator import itemgetter
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from simcore.errors import ReplayError
from simcore.geometry.maths import Box, Point
from simcore.geometry.strokes import line_length
from simcore.model import base
from simcore.model.level import Level
from simcore.replay import poses
from simcore.replay.frames import Frame
from simcore.replay.poses import Track
from simcore.replay.replay import Replay
from simcore.replay.run import Run, VarKey
from simcore.viewer import lanes
from simcore.viewer.display_list import DisplayList
from simcore.viewer.history import History, Key

_CHUNK_FRAMES = 512
_FIELDS = ("prefab", "size", "grounded", "climbing", "touching")  # Those of a BodyState that rarely change.

_Notes = Sequence[tuple[int, dict[str, Any]]]
_Side = Annotated[int, Field(ge=1, le=1 << 16)]


class Window(BaseModel):
    """What a program's replay says of its window. One that uses only pymunk has none."""

    size: tuple[_Side, _Side] | None = Field(None, alias="window")
    y_down: bool = False

    def box(self, scroll: Point = (0.0, 0.0)) -> Box | None:
        """Returns the part of the game's world that the window shows."""
        return self.size and (*scroll, scroll[0] + self.size[0], scroll[1] + self.size[1])


def window_of(run: Run) -> Window:
    try:
        return Window.model_validate(run.program_facts)
    except ValidationError:
        return Window()


class PoseChunk(NamedTuple):
    """The poses of some ticks, as a replay's chunk holds them."""

    first: int
    end: int
    tracks: list[tuple[str, int, int]]  # A body, its first tick, and how many.
    planes: int
    poses: bytes

    def unpack(self, name: str) -> Iterator[tuple[str, int, Track]]:
        """Yields each track, with its body and its first tick. `name` is the run's, for errors."""
        try:
            tracks = poses.unpack(self.planes, self.poses, [count for _, _, count in self.tracks])
        except ValueError:
            message = f"the file is damaged: the poses from tick {self.first} do not unpack"
            raise ReplayError(f"{name}: {message}") from None
        return ((body, first, track) for (body, first, _), track in zip(self.tracks, tracks, strict=True))


class RunData:
    """A run's data. Every list only grows, so that a live play can send what is new."""

    def __init__(self, name: str, level: Level | None) -> None:
        self.name = name
        self.display_list = DisplayList(level) if level else None
        self.window: Window | None = None
        self.ticks = 0
        self.outcome = "undecided"
        self.complete = True
        self.hero: str | None = None  # Its id, if there is one.
        self.chunks: list[PoseChunk] = []
        self.events: list[tuple[int, dict[str, Any]]] = []
        self.variables = History()
        self.fields = History()  # Those of _FIELDS.
        self.drawing: list[tuple[int, tuple[int, list[Point]]]] = []  # How many points stay, and those after.
        self.lane_events: list[lanes.LaneEvent] = []
        self._line: list[Point] = []

    @classmethod
    def from_replay(cls, name: str, replay: Replay, leave_out: Collection[VarKey] = ()) -> "RunData":
        """Takes a replay's chunks as they are, so it costs little however long the run is."""
        run = cls(name, replay.level)
        window = run.window = None if run.display_list else window_of(replay)
        run.ticks, run.outcome, run.complete = replay.ticks, replay.outcome, replay.complete
        run.lane_events = [
            event
            for event in lanes.lane_events(replay.scenario.script, aliases=not window)
            if event.tick < replay.ticks
        ]
        for tick, changes in replay.var_changes():
            run.variables.update(tick, (pair for pair in changes.items() if pair[0] not in leave_out))
        for tick, body, field, value in replay.property_changes():
            run.fields.update(tick, [((body, field), value)])
        for chunk in replay.reader.chunks():
            run._add_chunk(PoseChunk(chunk.first, chunk.end, chunk.tracks, chunk.planes, chunk.poses))
            for tick, contacts in chunk.hero:
                run.fields.update(tick, ((("hero", field), value) for field, value in contacts))
            run.drawing += chunk.drawing
            run._add_notes(chunk.events, chunk.removed, chunk.tiles)
        return run

    @classmethod
    def from_frames(cls, name: str, trace: Run) -> "RunData":
        run, frames = cls(name, None), trace.frames()
        while some := list(islice(frames, _CHUNK_FRAMES)):
            run.add(some)
        run.outcome = trace.outcome
        return run

    def add(self, frames: Sequence[Frame]) -> None:
        """Appends frames, in rising order of tick, as one chunk."""
        for frame in frames:
            self._add_values(frame)
            self._add_drawing(frame)
        self._add_chunk(_pack_frames(frames))
        self._add_notes(
            [(frame.tick, event) for frame in frames for event in frame.events],
            [(frame.tick, address) for frame in frames for address in frame.removed],
            [(frame.tick, tile) for frame in frames for tile in frame.tiles],
        )
        self.ticks = frames[-1].tick

    def tracks(self, first: int, last: int) -> Iterator[tuple[str, int, Track]]:
        """Yields the pieces of track between two ticks, inclusive, each with its body and first tick."""
        for chunk in self.chunks:
            if chunk.first <= last and first < chunk.end:
                for body, start, track in chunk.unpack(self.name):
                    piece = track[:, max(first - start, 0) : max(last + 1 - start, 0)]
                    if piece.size:
                        yield body, max(first, start), piece

    def _add_values(self, frame: Frame) -> None:
        variables: dict[Key, Any] = {(None, name): value for name, value in frame.vars.items()}
        for body, state in frame.bodies.items():
            variables.update(((body, name), value) for name, value in state.vars.items())
            self.fields.update(frame.tick, (((body, field), getattr(state, field)) for field in _FIELDS))
        self.variables.replace(frame.tick, variables)

    def _add_drawing(self, frame: Frame) -> None:
        if frame.drawing != self._line:
            pairs = list(zip(self._line, frame.drawing, strict=False))
            kept = next((n for n, (old, new) in enumerate(pairs) if old != new), len(pairs))
            self.drawing.append((frame.tick, (kept, frame.drawing[kept:])))
            self._line = frame.drawing

    def _add_chunk(self, chunk: PoseChunk) -> None:
        self.chunks.append(chunk)
        for body, _, _ in chunk.tracks:
            if body == "hero":
                self.hero = body
            if self.display_list and (prefab := self.fields.latest((body, "prefab"))):
                self.display_list.add_copy(body, prefab)

    def _add_notes(self, events: _Notes, removed: _Notes, tiles: _Notes) -> None:
        for tick, event in events:
            if event["type"] == "stroke_added":
                if self.display_list and (points := _stroke_points(event)):
                    self.display_list.add_stroke(event["body"], points)
                    event = {**event, "end": points[-1]}
                event = {key: value for key, value in event.items() if key != "points"}
            self.events.append((tick, event))
        if self.display_list:
            for tick, note in sorted([*removed, *tiles], key=itemgetter(0)):
                if "character" in note:
                    self.display_list.set_tile(tick, note["layer"], tuple(note["cell"]), note["character"])
                else:
                    self.display_list.remove(tick, note)


@cache
def _points_adapter() -> TypeAdapter[list[Point]]:
    return TypeAdapter(list[base.Point])


def _stroke_points(event: dict[str, Any]) -> list[Point] | None:
    """Returns a stroke's points; or None, since an event from another engine may give none."""
    try:
        points = _points_adapter().validate_python(event.get("points"))
    except ValidationError:
        return None
    return points if isinstance(event.get("body"), str) and line_length(points) >= 0.001 else None


def _pack_frames(frames: Sequence[Frame]) -> PoseChunk:
    return PoseChunk(frames[0].tick, frames[-1].tick + 1, *poses.pack_tracks(_track_pieces(frames)))


def _track_pieces(frames: Sequence[Frame]) -> Iterator[tuple[str, int, Track]]:
    """Yields the tracks of each stretch of frames that has the same bodies and skips no tick."""
    for (_, bodies), group in groupby(enumerate(frames), lambda e: (e[1].tick - e[0], list(e[1].bodies))):
        stretch = [frame for _, frame in group]
        rows = [[(state.x, state.y, state.angle) for state in frame.bodies.values()] for frame in stretch]
        table = np.array(rows, float).reshape(len(stretch), len(bodies), 3)
        for body, track in zip(bodies, poses.quantize(table, degrees=True), strict=True):
            yield body, stretch[0].tick, track
