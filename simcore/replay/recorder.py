"""The frame sink that hashes each frame and groups the frames into chunks."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, Final, NewType

from simcore.engine.frames import STATE, Note
from simcore.geometry.maths import DEGREES, Point
from simcore.model.scenario import Outcome
from simcore.replay.decoder import assembled, body_state
from simcore.replay.encoder import Notes, Span, encode_chunk, tick_hashes, tracks_of
from simcore.replay.frames import Event, Frame, apply_drawing_change
from simcore.replay.history import CHUNK_TICKS, ClosedChunk, build_replay
from simcore.replay.history import header as header
from simcore.replay.replay import Replay
from simcore.replay.spool import ChunkStore, StoredChunk
from simcore.replay.tables import Changes, Tables, apply_changes, as_changes, real_changes
from simcore.usercode import Fingerprints

_CHUNK_STATES: Final = 32768  # With many bodies a chunk has fewer ticks, so that memory stays small.

RecorderSnapshot = NewType("RecorderSnapshot", tuple[Any, ...])

# One call of `frames`: the call before it in the chunk, the bodies, the first tick, the states, the notes.
# The first is a `_Batch` or None; mypyc cannot compile a tuple type that holds itself.
_Batch = tuple[Any, Sequence[str], int, bytes, tuple[tuple[Note, Any], ...]]


class Recorder:
    """Records a run. Unless told to `encode`, it keeps only the hash, the events and the last frame.

    Its history is a chain of values that never change, so a snapshot copies nothing, and the frames that
    a rewind drops are freed once no snapshot holds them.
    """

    def __init__(self, encode: bool = False) -> None:
        self._encode = encode
        self._store: ChunkStore | None = None
        self._closed: ClosedChunk | None = None  # The newest.
        self._batch: _Batch | None = None  # The newest in the open chunk.
        self._ids: Sequence[str] = ()
        self._next_tick = 0
        self._room = CHUNK_TICKS  # How many more ticks the open chunk takes.
        self._bodies_changed = False  # Since the last frame.
        self._pending: list[tuple[Note, Any]] = []  # Notes for the next frame.
        self._opening: Notes = ()  # Restates what lasts from earlier chunks, so that each stands alone.
        self._contacts: dict[str, Any] = {}  # The hero's. This and the rest are as of the last frame.
        self._drawing: list[Point] = []
        self._vars: Tables = {}
        self._properties: Tables = {}

    def snapshot(self) -> RecorderSnapshot:
        """Returns the recorder's state, which `restore` takes any number of times, in any order."""
        history = self._closed, self._batch, self._next_tick, self._room, self._opening
        lasting = self._contacts, self._drawing, self._vars, self._properties
        return RecorderSnapshot((history, lasting, self._ids, self._bodies_changed, tuple(self._pending)))

    def restore(self, saved: RecorderSnapshot) -> None:
        history, lasting, self._ids, self._bodies_changed, self._pending[:] = saved
        self._contacts, self._drawing, self._vars, self._properties = lasting
        self._closed, self._batch, self._next_tick, self._room, self._opening = history

    def set_bodies(self, ids: Sequence[str]) -> None:
        self._ids, self._bodies_changed = ids, True
        self._room = min(self._room, _CHUNK_STATES // (len(ids) + 1) + 1)

    def note(self, kind: Note, value: Any) -> None:
        self._pending.append((kind, value))

    def frames(self, states: bytes, count: int) -> None:
        while count > self._room:
            if room := self._room:
                split = len(states) // count * room
                self.frames(states[:split], room)
                states, count = states[split:], count - room
            self._close_chunk()
        if count:
            notes = self._take_notes() if self._pending or self._bodies_changed else ()
            self._batch = self._batch, self._ids, self._next_tick, states, notes
            self._next_tick += count
            self._room -= count

    def last_frame(self) -> Frame:
        """Returns the newest frame, at full precision."""
        assert self._batch
        _, ids, first, states, notes = self._batch
        tick = self._next_tick - 1
        bodies, start = {}, len(states) - STATE.size * len(ids)
        for name in ids:
            x, y, angle, vx, vy, spin = STATE.unpack_from(states, start)
            motion = {"x": x, "y": y, "angle": angle * DEGREES, "vx": vx, "vy": vy, "spin": spin * DEGREES}
            bodies[name] = body_state(name, motion, self._contacts, self._properties, self._vars)
            start += STATE.size
        notes = notes if first == tick else ()
        fields = {
            "tick": tick,
            "bodies": bodies,
            "events": [Event(value) for kind, value in notes if kind == "events"],
            "drawing": self._drawing,
            "removed": [dict(value) for kind, value in notes if kind == "removed"],
            "vars": dict(self._vars[None]) if None in self._vars else {},
            "tiles": [dict(value) for kind, value in notes if kind == "tiles"],
        }
        return assembled(Frame, fields)

    def hash(self) -> str:
        """Returns the hash of all that is recorded so far."""
        return f"{self._hashes(*self._open_chunk())[-1]:016x}"

    def events(self) -> list[tuple[int, dict[str, Any]]]:
        """Returns every event with its tick. Only for a recorder that does not encode."""
        closed = self._closed.oldest_first() if self._closed else []
        return [event for chunk in closed for event in chunk.events] + _events_in(self._open_chunk()[1])

    def replay(self, header: bytes, outcome: Outcome, code: Fingerprints | None = None) -> Replay:
        """Returns all that is recorded so far, under this header. Recording can go on."""
        return build_replay(header, self._as_closed(None), outcome, code)

    def _take_notes(self) -> tuple[tuple[Note, Any], ...]:
        """Applies the pending notes, and returns them with variables and properties as real changes."""
        notes: list[tuple[Note, Any]] = []
        updates: dict[Note, Changes] = {}
        for note in self._pending:
            kind, value = note
            if kind == "vars" or kind == "properties":
                changes, (owner, table) = updates.setdefault(kind, {}), value
                for name, new in table.items():
                    changes[owner, name] = new
                continue
            notes.append(note)
            if kind == "hero":
                self._contacts = value
            elif kind == "drawing":
                self._drawing = apply_drawing_change(self._drawing, value)
        self._pending.clear()
        if updates or self._bodies_changed:
            self._vars = self._updated(self._vars, "vars", updates, notes)
            self._properties = self._updated(self._properties, "properties", updates, notes)
            self._bodies_changed = False
        return tuple(notes)

    def _updated(
        self, tables: Tables, kind: Note, updates: dict[Note, Changes], notes: list[tuple[Note, Any]]
    ) -> Tables:
        """Returns the tables after their updates, less those of absent bodies, and notes what changed."""
        own = updates.get(kind, {})
        owners = [*(tables if self._bodies_changed else ()), *(o for o, _ in own if o not in tables)]
        present = set(self._ids) if owners else ()
        changes = real_changes(tables, own, (o for o in owners if o is not None and o not in present))
        if not changes:
            return tables
        notes.append((kind, changes))
        return apply_changes(tables, changes)

    def _close_chunk(self) -> None:
        if self._encode:
            self._store = self._store or ChunkStore()
        self._closed = self._as_closed(self._store)
        self._batch, self._room = None, CHUNK_TICKS
        self.set_bodies(self._ids)
        self._opening = list(self._lasting_notes())

    def _as_closed(self, store: ChunkStore | None) -> ClosedChunk:
        """Returns the open chunk as it would be if closed now, and puts it in the store if one is given."""
        spans, notes = self._open_chunk()
        first, hashes = spans[0].first, self._hashes(spans, notes)
        stored: StoredChunk | bytes = b""
        if self._encode:
            data = encode_chunk(first, hashes, tracks_of(spans), [*self._opening, *notes])
            stored = store.add(data) if store else data
        events = [] if self._encode else _events_in(notes)
        return ClosedChunk(self._closed, first, self._next_tick, hashes[-1], stored, events)

    def _lasting_notes(self) -> Iterator[tuple[int, Note, Any]]:
        if self._contacts and "hero" in self._ids:
            yield self._next_tick, "hero", self._contacts
        if self._drawing:
            yield self._next_tick, "drawing", (0, self._drawing)
        if lasting := as_changes(self._vars):
            yield self._next_tick - 1, "vars", lasting
        if lasting := as_changes(self._properties):
            yield self._next_tick - 1, "properties", lasting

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
