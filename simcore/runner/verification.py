"""Checking a replay against a new run of its own scenario."""

import json
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import NamedTuple

from simcore.engine import RULES_VERSION
from simcore.errors import one_line
from simcore.replay.frames import BodyState, Frame
from simcore.replay.reader import Reader
from simcore.replay.records import CHECK_BYTES, Chunk
from simcore.replay.replay import Replay
from simcore.runner.resimulation import resimulate
from simcore.subjects.level.canary import canary


@dataclass(frozen=True)
class Verification:
    """The result of `verify`. If it failed, it has the first tick and the field that differ."""

    ok: bool
    message: str
    tick: int | None = None
    field: str | None = None  # hash, outcome, ticks, `vars.NAME`, or a field of a frame or a body.
    body: str | None = None

    def __bool__(self) -> bool:
        return self.ok


class _Mismatch(NamedTuple):
    message: str
    tick: int
    field: str
    body: str | None


def verify(replay: Replay) -> Verification:
    """Simulates again, and compares every tick's hash, poses, variables and events, and the outcome.

    No game code is run. A program's replay cannot be simulated, so it is only checked for damage.
    """
    stored = replay.reader
    remark = ""
    if not replay.can_resimulate:
        for chunk in stored.chunks():
            next(stored.frames(chunk))  # Unpacks all of it.
        deque(replay.presentation.pictures(), maxlen=0)
        remark = "; the file is whole, but only `simcore test` can run the program again"
    elif found := _compare(replay, resimulate(replay)):
        message = f"differs at tick {found.tick}: {one_line(found.message)}{likely_cause(replay)}"
        return Verification(False, message, found.tick, found.field, found.body)
    if not replay.complete:
        message = f"the file is cut short after tick {replay.ticks}; up to there it is right"
        return Verification(False, message, replay.ticks, "ticks")
    return Verification(True, f"{replay.outcome} at tick {replay.ticks}, hash {replay.hash}{remark}")


def likely_cause(replay: Replay) -> str:
    """Returns a sentence to append on how this simcore or machine differs from the one that recorded it."""
    header = replay.reader.header
    if header.rules != RULES_VERSION:
        return f". It was recorded under rules version {header.rules}, and this simcore has {RULES_VERSION}"
    if header.canary != canary():
        return ". It was recorded on another engine build; `simcore doctor` tells which machine is off"
    return ""


def _mismatch(tick: int, field: str, stored: object, fresh: object, body: str | None = None) -> _Mismatch:
    subject = f"{body}.{field}" if body else field
    shown = [json.dumps(value, ensure_ascii=False)[:400] for value in (stored, fresh)]
    return _Mismatch(f"{subject}: the file has {shown[0]}, a new run gives {shown[1]}", tick, field, body)


def _compare(stored: Replay, fresh: Replay) -> _Mismatch | None:
    return _first_difference(stored.reader, fresh.reader) or _compare_endings(stored, fresh)


def _first_difference(stored: Reader, fresh: Reader) -> _Mismatch | None:
    for chunk in stored.chunks():
        if chunk.first > fresh.ticks:
            break
        # The same chunk is the usual case. Another zlib or chunk size is no fault, so look closer.
        if chunk != next(fresh.chunks(chunk.first)) and (found := _compare_chunk(chunk, stored, fresh)):
            return found
    return None


def _compare_chunk(chunk: Chunk, stored: Reader, fresh: Reader) -> _Mismatch | None:
    frames = stored.frames(chunk)
    for other in fresh.chunks(chunk.first):
        for new, old in zip(fresh.frames(other, chunk.first), frames, strict=False):
            if old != new:
                return _compare_frames(old, new)
            hashes = [
                _hash_at(one, old.tick, whole=old.tick + 1 == chunk.end == other.end)
                for one in (chunk, other)
            ]
            if hashes[0] != hashes[1]:
                return _mismatch(old.tick, "hash", *hashes)
        if other.end >= chunk.end:
            break
    return None


def _hash_at(chunk: Chunk, tick: int, whole: bool) -> str:
    start = (tick - chunk.first) * CHECK_BYTES
    check = chunk.checks[start : start + CHECK_BYTES][::-1].hex()
    return (
        f"…{check}"
        if not whole
        else chunk.hash
        if chunk.hash.endswith(check)
        else f"{chunk.hash} and …{check}"
    )


def _compare_frames(old: Frame, new: Frame) -> _Mismatch:
    if old.bodies.keys() != new.bodies.keys():
        one_sided = [
            sorted(one.bodies.keys() - other.bodies.keys()) for one, other in ((old, new), (new, old))
        ]
        return _mismatch(old.tick, "bodies", one_sided[0], one_sided[1])
    for name, state in old.bodies.items():
        if state.vars != new.bodies[name].vars:
            return _compare_vars(old.tick, state.vars, new.bodies[name].vars, name)
        for field in fields(BodyState):
            values = getattr(state, field.name), getattr(new.bodies[name], field.name)
            if values[0] != values[1]:
                return _mismatch(old.tick, field.name, *values, body=name)
    if old.vars != new.vars:
        return _compare_vars(old.tick, old.vars, new.vars, None)
    lists = "events", "drawing", "removed", "tiles"
    key = next(key for key in lists if getattr(old, key) != getattr(new, key))
    return _mismatch(old.tick, key, getattr(old, key), getattr(new, key))


def _compare_vars(
    tick: int, old: Mapping[str, object], new: Mapping[str, object], body: str | None
) -> _Mismatch:
    name = next(name for name in (*old, *new) if old.get(name) != new.get(name))
    return _mismatch(tick, f"vars.{name}", old.get(name), new.get(name), body)


def _compare_endings(stored: Replay, fresh: Replay) -> _Mismatch | None:
    if stored.complete or stored.ticks > fresh.ticks:
        for field in ("ticks", "outcome", "hash"):
            if getattr(stored, field) != getattr(fresh, field):
                return _mismatch(
                    min(stored.ticks, fresh.ticks), field, getattr(stored, field), getattr(fresh, field)
                )
    return None
