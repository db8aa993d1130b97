"""Records a run that is reported as changes, as a user's own program is."""

from collections.abc import Iterable, Mapping
from copy import copy
from itertools import takewhile
from typing import Any, Self

import numpy as np
from xxhash import xxh3_64_intdigest

from simcore.geometry.maths import Point
from simcore.model.scenario import Outcome, Scenario
from simcore.model.variables import Value
from simcore.replay import poses
from simcore.replay.encoder import NamedTrack, canonical_bytes, encode_chunk
from simcore.replay.frames import BodyState, Event, Frame
from simcore.replay.history import CHUNK_TICKS, ClosedChunk, build_replay, header
from simcore.replay.records import PROGRAM_RULES_VERSION
from simcore.replay.replay import Replay
from simcore.replay.spool import ChunkStore
from simcore.replay.tables import Changes, Tables, apply_changes, as_changes, real_changes
from simcore.usercode import Fingerprints

Pose = tuple[float, float, float]  # x, y, and the angle in degrees.

_CHUNK_POSES = 1 << 20  # With very many bodies a chunk has fewer ticks, so that memory stays small.
_NO_ENGINE = {"name": "program", "version": ""}


class _Stay:
    """The poses of one body in the open chunk, each with the tick from which it holds."""

    def __init__(self, name: str, tick: int, pose: Pose) -> None:
        self.name, self.ticks, self.poses = name, [tick], [pose]
        self.end: int | None = None  # The tick at which it left.

    def copy(self) -> Self:
        twin = copy(self)
        twin.ticks, twin.poses = self.ticks[:], self.poses[:]
        return twin

    def track(self, chunk_end: int) -> NamedTrack:
        lengths = np.diff([*self.ticks, self.end or chunk_end])
        (track,) = poses.quantize(np.array(self.poses, np.float64)[:, None], degrees=True)
        return self.name, self.ticks[0], track.repeat(lengths, axis=1)


class ChangeRecorder:
    """Writes a replay. A tick costs only as much as what changed in it."""

    def __init__(self) -> None:
        self.vars: Tables = {}  # As of the last frame.
        self._properties: Tables = {}
        self._store = ChunkStore()
        self._closed: ClosedChunk | None = None
        self.hash = 0
        self._present: dict[str, _Stay] = {}
        self._open_chunk(0)

    def add(
        self,
        poses: Mapping[str, Pose],
        sizes: Mapping[str, Point],
        gone: Iterable[str],
        vars: Mapping[tuple[str | None, str], Value | None],
        events: Iterable[dict[str, Any]],
    ) -> None:
        """Records the next frame. A body that is `gone` but has a pose is replaced by one of its name."""
        tick = self._first + len(self._hashes)
        if len(self._hashes) == CHUNK_TICKS or self._pose_count > _CHUNK_POSES:
            self._closed = self._close_chunk(store=True)
            self._open_chunk(tick)
        gone = [name for name in dict.fromkeys(gone) if name in self._present]
        left = [name for name in gone if name not in poses]
        moves = self._move(tick, poses, left)
        updates: Changes = {(name, "size"): tuple(size) for name, size in sizes.items()}
        resized = real_changes(self._properties, updates, left)
        updates = {(body, key): None for body in gone for key in self.vars.get(body, ())} | dict(vars.items())
        changed = real_changes(self.vars, updates, left)
        if resized:
            self._properties = apply_changes(self._properties, resized)
            self._notes.append((tick, "properties", resized))
        if changed:
            self.vars = apply_changes(self.vars, changed)
            self._notes.append((tick, "vars", changed))
        self._notes += ((tick, "events", event) for event in events)
        self.hash = xxh3_64_intdigest(canonical_bytes(moves | resized) + canonical_bytes(changed), self.hash)
        self._hashes.append(self.hash)
        self._pose_count += len(self._present)

    def add_presentation(self, parts: Mapping[str, Any]) -> None:
        """Adds to the last frame what is seen and heard, by the keys of a chunk. None of it is hashed."""
        self._notes += ((self._first + len(self._hashes) - 1, *part) for part in parts.items())

    def copy(self) -> Self:
        """Returns a recorder that goes on apart from this one. They share only what is never altered."""
        twin, stays = copy(self), {stay: stay if stay.end else stay.copy() for stay in self._stays}
        twin._stays, twin._hashes, twin._notes = list(stays.values()), self._hashes[:], self._notes[:]
        twin._present = {name: stays[stay] for name, stay in self._present.items()}
        return twin

    def poses(self) -> dict[str, Pose]:
        return {name: stay.poses[-1] for name, stay in self._present.items()}

    def last_frame(self) -> Frame:
        tick, sizes = self._first + len(self._hashes) - 1, self._properties
        bodies = {
            name: BodyState(*pose, size=sizes.get(name, {}).get("size"), vars=dict(self.vars.get(name, {})))
            for name, pose in self.poses().items()
        }
        recent = takewhile(lambda note: note[0] == tick, reversed(self._notes))
        events = [Event(event) for _, kind, event in recent if kind == "events"]
        return Frame(tick, bodies, events[::-1], [], [], dict(self.vars.get(None, {})))

    def replay(
        self,
        scenario: Scenario,
        outcome: Outcome,
        code: Fingerprints | None = None,
        program: Mapping[str, Any] | None = None,
        presentation: Mapping[str, Any] | None = None,
    ) -> Replay:
        """Returns all that is recorded so far, which must be a frame or more. Recording can go on."""
        facts = {"program": program or {}} | ({"presentation": presentation} if presentation else {})
        start = header(scenario, PROGRAM_RULES_VERSION, _NO_ENGINE, "0" * 16)
        return build_replay(start, self._close_chunk(store=False), outcome, code, **facts)

    def _move(self, tick: int, poses: Mapping[str, Pose], gone: list[str]) -> Changes:
        """Stores the poses that are new, and returns them with the bodies that left, for the hash."""
        moves: Changes = {}
        for name in gone:
            self._present.pop(name).end = tick
            moves[name, "pose"] = None
        for name, given in poses.items():
            pose = given[0], given[1], given[2]
            if (stay := self._present.get(name)) is None:
                self._present[name] = _Stay(name, tick, pose)
                self._stays.append(self._present[name])
            elif stay.poses[-1] != pose:
                stay.ticks.append(tick)
                stay.poses.append(pose)
            else:
                continue
            moves[name, "pose"] = pose
        return moves

    def _open_chunk(self, tick: int) -> None:
        self._first, self._pose_count = tick, 0
        self._hashes: list[int] = []
        self._present = {name: _Stay(name, tick, stay.poses[-1]) for name, stay in self._present.items()}
        self._stays = list(self._present.values())
        self._notes: list[tuple[int, str, Any]] = []
        if lasting := as_changes(self._properties):
            self._notes.append((tick - 1, "properties", lasting))
        if lasting := as_changes(self.vars):
            self._notes.append((tick - 1, "vars", lasting))

    def _close_chunk(self, store: bool) -> ClosedChunk:
        end = self._first + len(self._hashes)
        tracks = [stay.track(end) for stay in self._stays if stay.end != self._first]
        data = encode_chunk(self._first, self._hashes, tracks, self._notes)
        return ClosedChunk(
            self._closed, self._first, end, self.hash, self._store.add(data) if store else data, []
        )
