"""The frame sink that hashes each frame and groups the frames into chunks."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, NewType

from simcore.engine.frames import STATE, Note
from simcore.geometry.maths import DEGREES, Point
from simcore.model.scenario import Outcome, Scenario
from simcore.replay.chunk_store import ChunkStore, StoredChunk
from simcore.replay.encoder import Notes, Span, encode_chunk, tick_hashes
from simcore.replay.frames import BodyState, Event, Frame, apply_drawing_change
from simcore.replay.reader import Reader
from simcore.replay.records import FORMAT, MAGIC, pack_with_checksum
from simcore.replay.replay import Replay
from simcore.replay.spool import Spool

_CHUNK_TICKS = 1024
_CHUNK_STATES = 32768  # With many bodies a chunk has fewer ticks, so that memory stays small.

RecorderSnapshot = NewType("RecorderSnapshot", tuple[Any, ...])

# One call of `frames`: the call before it in the chunk, the bodies, the first tick, the states, the notes.
_Batch = tuple["_Batch | None", Sequence[str], int, bytes, tuple[tuple[Note, Any], ...]]


class _ClosedChunk(NamedTuple):
    previous: "_ClosedChunk | None"
    first: int
    hash: int  # Of its last tick.
    stored: StoredChunk | None
    events: list[tuple[int, dict[str, Any]]]  # Only if it is not stored.


def header(scenario: Scenario, rules: int, engine: dict[str, str], canary: str) -> bytes:
    facts = {"rules": rules, "engine": engine, "canary": canary, "scenario": scenario.to_data()}
    return pack_with_checksum({"magic": MAGIC, "format": FORMAT, "type": "header", **facts})


class Recorder:
    """Records a run. Unless told to `encode`, it keeps only the hash, the events and the last frame.

    Its history is a chain of values that never change, so a snapshot copies nothing, and the frames that
    a rewind drops are freed once no snapshot holds them.
    """

    def __init__(self, encode: bool = False) -> None:
        self._encode = encode
        self._store: ChunkStore | None = None
        self._closed: _ClosedChunk | None = None  # The newest.
        self._batch: _Batch | None = None  # The newest in the open chunk.
        self._ids: Sequence[str] = ()
        self._next_tick = 0
        self._room = _CHUNK_TICKS  # How many more ticks the open chunk takes.
        self._pending: tuple[tuple[Note, Any], ...] = ()  # Notes for the next frame.
        self._opening: Notes = ()  # Restates what lasts from earlier chunks, so that each stands alone.
        self._contacts: dict[str, Any] = {}  # The hero's. This and the drawing are as of the last frame.
        self._drawing: list[Point] = []

    def snapshot(self) -> RecorderSnapshot:
        """Returns the recorder's state, which `restore` takes any number of times, in any order."""
        history = self._closed, self._batch, self._next_tick, self._room, self._opening
        return RecorderSnapshot((history, self._ids, self._pending, self._contacts, self._drawing))

    def restore(self, saved: RecorderSnapshot) -> None:
        history, self._ids, self._pending, self._contacts, self._drawing = saved
        self._closed, self._batch, self._next_tick, self._room, self._opening = history

    def set_bodies(self, ids: Sequence[str]) -> None:
        self._ids = ids
        self._room = min(self._room, _CHUNK_STATES // (len(ids) + 1) + 1)

    def note(self, kind: Note, value: Any) -> None:
        self._pending += ((kind, value),)

    def frames(self, states: bytes, count: int) -> None:
        while count > self._room:
            if room := self._room:
                split = len(states) // count * room
                self.frames(states[:split], room)
                states, count = states[split:], count - room
            self._close_chunk()
        if count:
            self._batch = self._batch, self._ids, self._next_tick, states, self._pending
            self._next_tick += count
            self._room -= count
            if self._pending:
                self._apply_notes()

    def last_frame(self) -> Frame:
        """Returns the newest frame, at full precision."""
        assert self._batch
        _, ids, first, states, notes = self._batch
        tick = self._next_tick - 1
        rows = STATE.iter_unpack(states[-STATE.size * len(ids) :])
        bodies = {
            name: BodyState(
                x, y, a * DEGREES, vx, vy, w * DEGREES, **(self._contacts if name == "hero" else {})
            )
            for name, (x, y, a, vx, vy, w) in zip(ids, rows, strict=True)
        }
        if first != tick or not notes:
            return Frame(tick, bodies, [], self._drawing, [])
        events = [Event(value) for kind, value in notes if kind == "events"]
        removed = [dict(value) for kind, value in notes if kind == "removed"]
        return Frame(tick, bodies, events, self._drawing, removed)

    def hash(self) -> str:
        """Returns the hash of all that is recorded so far."""
        return f"{self._hashes(*self._open_chunk())[-1]:016x}"

    def events(self) -> list[tuple[int, dict[str, Any]]]:
        """Returns every event with its tick. Only for a recorder that does not encode."""
        earlier = [event for chunk in self._closed_chunks() for event in chunk.events]
        return earlier + _events_in(self._open_chunk()[1])

    def replay(self, header: bytes, outcome: Outcome) -> Replay:
        """Returns all that is recorded so far, under this header. Recording can go on."""
        spool, index = Spool(header), []
        for chunk in self._closed_chunks():
            assert chunk.stored
            index.append((chunk.first, spool.size - len(header)))
            spool.append(chunk.stored.read())
        spans, notes = self._open_chunk()
        hashes = self._hashes(spans, notes)
        index.append((spans[0].first, spool.size - len(header)))
        footer = {"outcome": outcome, "ticks": self._next_tick - 1, "hash": f"{hashes[-1]:016x}"}
        last_chunk = encode_chunk(spans, [*self._opening, *notes], hashes)
        spool.append(last_chunk + pack_with_checksum({"type": "footer", **footer, "index": index}))
        return Replay(Reader(spool, "the replay"))

    def _apply_notes(self) -> None:
        for kind, value in self._pending:
            if kind == "hero":
                self._contacts = value
            elif kind == "drawing":
                self._drawing = apply_drawing_change(self._drawing, value)
        self._pending = ()

    def _close_chunk(self) -> None:
        spans, notes = self._open_chunk()
        hashes = self._hashes(spans, notes)
        stored = None
        if self._encode:
            self._store = self._store or ChunkStore()
            stored = self._store.add(encode_chunk(spans, [*self._opening, *notes], hashes))
        events = [] if stored else _events_in(notes)
        self._closed = _ClosedChunk(self._closed, spans[0].first, hashes[-1], stored, events)
        self._batch, self._room = None, _CHUNK_TICKS
        self.set_bodies(self._ids)
        self._opening = list(self._lasting_notes())

    def _lasting_notes(self) -> Iterator[tuple[int, Note, Any]]:
        if self._contacts and "hero" in self._ids:
            yield self._next_tick, "hero", self._contacts
        if self._drawing:
            yield self._next_tick, "drawing", (0, self._drawing)

    def _closed_chunks(self) -> list[_ClosedChunk]:
        chunks, chunk = [], self._closed
        while chunk:
            chunks.append(chunk)
            chunk = chunk.previous
        return chunks[::-1]

    def _open_chunk(self) -> tuple[list[Span], Notes]:
        batches, batch = [], self._batch
        while batch:
            batches.append(batch)
            batch = batch[0]
        batches.reverse()
        groups = [(ids, list(group)) for ids, group in groupby(batches, itemgetter(1))]
        ticks = [*(group[0][2] for _, group in groups), self._next_tick]
        spans = [
            Span(ids, ticks[n], ticks[n + 1], b"".join(map(itemgetter(3), group)))
            for n, (ids, group) in enumerate(groups)
        ]
        return spans, [(tick, *note) for _, _, tick, _, notes in batches if notes for note in notes]

    def _hashes(self, spans: list[Span], notes: Notes) -> list[int]:
        return tick_hashes(spans, notes, self._closed.hash if self._closed else 0)


def _events_in(notes: Notes) -> list[tuple[int, dict[str, Any]]]:
    return [(tick, value) for tick, kind, value in notes if kind == "events"]
