"""The engine's tape: it hashes each frame and packs the frames into chunks."""

from collections.abc import Callable, Sequence
from struct import pack
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from simcore.engine.frames import STATE, Note
from simcore.geometry.maths import DEGREES, Point
from simcore.model.scenario import Outcome, Scenario
from simcore.replay import poses
from simcore.replay.frames import BodyState, Event, Frame, redrawn
from simcore.replay.records import CHECK_BYTES, FORMAT, MAGIC, seal

_CHUNK_TICKS = 1024
_CHUNK_STATES = 32768  # With many bodies a chunk has fewer ticks, so that memory stays small.


def header(scenario: Scenario, rules: int, engine: dict[str, str], canary: str) -> bytes:
    facts = {"rules": rules, "engine": engine, "canary": canary, "scenario": scenario.to_data()}
    return seal({"magic": MAGIC, "format": FORMAT, "type": "header", **facts})


class Recorder:
    """Calls `write` with each full chunk. `ending` gives the rest of the file, at any time.

    With no `write` it encodes nothing, and keeps only the hash and the events.
    """

    def __init__(self, write: Callable[[bytes], object] | None) -> None:
        self._write = write
        self._index: list[tuple[int, int]] = []
        self._written = 0
        self._hash = 0  # Of the last tick in a full chunk.
        self._first = self._next = 0  # The open chunk's first tick, and the tick to come.
        self._room = _CHUNK_TICKS
        self._runs: list[tuple[Sequence[str], int, list[bytes]]] = []  # A cast, its first tick, its states.
        self._states: list[bytes] = []
        self._notes: list[tuple[int, Note, Any]] = []
        self._stance: dict[str, Any] = {}  # These two as of the last note.
        self._drawing: list[Point] = []
        self._opening: dict[str, Any] = {}  # The same as the open chunk began: each chunk stands alone.
        self._events: list[tuple[int, dict[str, Any]]] = []
        self._coming: list[tuple[Note, Any]] = []

    def set_bodies(self, ids: Sequence[str]) -> None:
        self._states = []
        self._runs.append((ids, self._next, self._states))
        self._room = min(self._room, _CHUNK_STATES // (len(ids) + 1) + 1)

    def note(self, kind: Note, value: Any) -> None:
        self._coming.append((kind, value))

    def frames(self, states: bytes, count: int) -> None:
        while count:
            if not self._room:
                self._close_chunk()
            if self._coming:
                self._take_notes()
            if count <= self._room:
                self._states.append(states)
                self._next += count
                self._room -= count
                return
            split = len(states) // count * self._room
            self._states.append(states[:split])
            self._next += self._room
            states, count, self._room = states[split:], count - self._room, 0

    def last_frame(self) -> Frame:
        """The newest frame, at full precision."""
        ids, tick = self._runs[-1][0], self._next - 1
        row = self._states[-1][-STATE.size * len(ids) :]
        bodies = {
            name: BodyState(
                x, y, a * DEGREES, vx, vy, w * DEGREES, **(self._stance if name == "hero" else {})
            )
            for name, (x, y, a, vx, vy, w) in zip(ids, STATE.iter_unpack(row), strict=True)
        }
        start = len(self._notes)
        while start and self._notes[start - 1][0] == tick:
            start -= 1
        events = [Event(value) for _, kind, value in self._notes[start:] if kind == "events"]
        removed = [dict(value) for _, kind, value in self._notes[start:] if kind == "removed"]
        return Frame(tick, bodies, events, self._drawing, removed)

    def hash(self) -> str:
        """The hash of all that is recorded so far."""
        return f"{self._hashes()[-1]:016x}"

    def events(self) -> list[tuple[int, dict[str, Any]]]:
        """Each with its tick: all of them if nothing is encoded, and else those of the open chunk."""
        return self._events + self._open_events()

    def _open_events(self) -> list[tuple[int, dict[str, Any]]]:
        return [(tick, value) for tick, kind, value in self._notes if kind == "events"]

    def ending(self, outcome: Outcome) -> bytes:
        """The open chunk and the footer."""
        chunk, last = self._chunk()
        index = [*self._index, (self._first, self._written)]
        footer = {"outcome": outcome, "ticks": self._next - 1, "hash": f"{last:016x}", "index": index}
        return chunk + seal({"type": "footer", **footer})

    def _take_notes(self) -> None:
        for kind, value in self._coming:
            self._notes.append((self._next, kind, value))
            if kind == "hero":
                self._stance = value
            elif kind == "drawing":
                self._drawing = redrawn(self._drawing, value)
        self._coming = []

    def _close_chunk(self) -> None:
        if self._write:
            chunk, self._hash = self._chunk()
            self._write(chunk)
            self._index.append((self._first, self._written))
            self._written += len(chunk)
        else:
            self._hash = self._hashes()[-1]
            self._events += self._open_events()
        ids = self._runs[-1][0]
        self._first, self._room, self._runs, self._notes = self._next, _CHUNK_TICKS, [], []
        self.set_bodies(ids)
        self._opening = {
            "hero": "hero" in ids and self._stance,
            "drawing": self._drawing and (0, self._drawing),
        }

    def _spans(self) -> list[tuple[Sequence[str], int, int, bytes]]:
        """Each cast of the open chunk, with its first tick, one past its last, and its states."""
        ends = [*(first for _, first, _ in self._runs[1:]), self._next]
        return [
            (ids, first, end, b"".join(rows))
            for (ids, first, rows), end in zip(self._runs, ends, strict=True)
        ]

    def _hashes(self) -> list[int]:
        removals: dict[int, int] = {}
        for tick, kind, _ in self._notes:
            if kind == "removed":
                removals[tick] = removals.get(tick, 0) + 1
        hashes, last = [], self._hash
        for ids, first, end, states in self._spans():
            size, start = STATE.size * len(ids), 0
            for tick in range(first, end):
                row = states[start : start + size]
                last = xxh3_64_intdigest(row + pack("<d", removals[tick]) if tick in removals else row, last)
                hashes.append(last)
                start += size
        return hashes

    def _chunk(self) -> tuple[bytes, int]:
        starts: dict[str, int] = {}
        pieces: dict[str, list[poses.Track]] = {}
        for ids, first, end, states in self._spans():
            if first < end:
                table = np.frombuffer(states, "<f8").reshape(end - first, len(ids), 6)
                for name, track in zip(ids, poses.rounded(table), strict=True):
                    starts.setdefault(name, first)
                    pieces.setdefault(name, []).append(track)
        tracks = [np.concatenate(parts, axis=1) for parts in pieces.values()]
        planes, packed = poses.pack(tracks)
        hashes = self._hashes()
        notes = {kind: [(self._first, value)] for kind, value in self._opening.items() if value}
        for tick, kind, value in self._notes:
            notes.setdefault(kind, []).append((tick, value))
        record = {
            "type": "chunk",
            "first": self._first,
            "count": len(hashes),
            "hash": f"{hashes[-1]:016x}",
            "checks": np.array(hashes, np.uint64).astype(f"<u{CHECK_BYTES}").tobytes(),
            "tracks": [
                (name, starts[name], track.shape[1]) for name, track in zip(pieces, tracks, strict=True)
            ],
            "planes": planes,
            "poses": packed,
        }
        return seal(record | notes), hashes[-1]
