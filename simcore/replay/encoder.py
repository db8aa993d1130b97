"""Hashes the frames of one chunk, and encodes them as its record."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from struct import pack
from typing import Any, Final, NamedTuple

import msgpack
import numpy as np
from xxhash import xxh3_64_intdigest

from simcore.engine.frames import STATE
from simcore.replay import poses
from simcore.replay.change_log import Entry, pack_log
from simcore.replay.records import CHECK_BYTES, deflate, pack_with_checksum
from simcore.replay.tables import Changes

Notes = Sequence[tuple[int, str, Any]]  # Each with its tick. Variables and properties are `Changes`.
NamedTrack = tuple[str, int, poses.Track]  # A body's id, a first tick, and its poses from then on.

_EXACT_INTEGERS: Final = 1 << 53


class Span(NamedTuple):
    """Consecutive frames that have the same bodies."""

    ids: Sequence[str]
    first: int
    end: int  # One past its last tick.
    states: bytes


def tick_hashes(spans: Sequence[Span], notes: Notes, previous: int) -> list[int]:
    """Returns each tick's hash, chained on from that of the tick before the first."""
    removals: dict[int, int] = {}
    extras: dict[int, bytes] = {}
    variables: dict[int, Changes] = {}
    for tick, kind, value in notes:
        if kind == "removed":
            removals[tick] = removals.get(tick, 0) + 1
        elif kind == "vars":
            variables[tick] = value
        elif kind == "tiles":
            extras[tick] = extras.get(tick, b"") + msgpack.packb(sorted(value.items()))
    for tick, count in removals.items():
        extras[tick] = pack("<d", count) + extras.get(tick, b"")
    hashes, last = [], previous
    for ids, first, end, states in spans:
        if variables:
            places = {body: place for place, body in enumerate((None, *ids))}
            for tick in filter(variables.__contains__, range(first, end)):
                # Bodies go by their places, so that renaming one keeps the hash.
                named = variables[tick].items()
                placed = {(places[body], name): value for (body, name), value in named if name is not None}
                extras[tick] = extras.get(tick, b"") + canonical_bytes(placed)
        size, start = STATE.size * len(ids), 0
        for tick in range(first, end):
            row = states[start : start + size]
            last = xxh3_64_intdigest(row + extras[tick] if tick in extras else row, last)
            hashes.append(last)
            start += size
    return hashes


def canonical_bytes(changes: Mapping[Any, Any]) -> bytes:
    """Encodes changes for hashing, so that neither their order nor 1 against 1.0 counts."""
    items = sorted(
        ("" if owner is None else owner, name or "", _canonical(value))
        for (owner, name), value in changes.items()
    )
    return bytes(msgpack.packb(items, unicode_errors="backslashreplace"))


def _canonical(value: Any) -> Any:
    if type(value) is float:
        return int(value) if value.is_integer() and abs(value) < _EXACT_INTEGERS else value
    return [_canonical(part) for part in value] if type(value) is tuple else value


def stays_of(spans: Sequence[Span]) -> list[tuple[str, int, poses.Table]]:
    """Returns each unbroken stay of a body: its id, its first tick and its states.

    All are sorted out at once, since a game that spawns has a span for nearly every tick.
    """
    starts: list[tuple[str, int]] = []
    numbers: dict[str, int] = {}  # Of the last span's stays.
    owners = array("I")  # The stay of each state.
    for ids, first, end, _ in spans:
        before, numbers = numbers, {}
        for body in ids:
            if body not in before:
                starts.append((body, first))
            numbers[body] = before.get(body, len(starts) - 1)
        owners += array("I", numbers.values()) * (end - first)
    states = np.frombuffer(b"".join([span.states for span in spans]), "<f8").reshape(-1, 6)
    states, edges = states[np.argsort(owners, kind="stable")], [0, *np.bincount(owners).cumsum().tolist()]
    return [(body, first, states[edges[n] : edges[n + 1]]) for n, (body, first) in enumerate(starts)]


def tracks_of(spans: Sequence[Span]) -> list[NamedTrack]:
    return [(body, first, poses.quantize(states[:, None])[0]) for body, first, states in stays_of(spans)]


def encode_chunk(first: int, hashes: Sequence[int], tracks: Iterable[NamedTrack], notes: Notes) -> bytes:
    """Returns a chunk's record."""
    record: dict[str, Any] = {
        "type": "chunk",
        "first": first,
        "count": len(hashes),
        "hash": f"{hashes[-1]:016x}",
        "checks": np.array(hashes, np.uint64).astype(f"<u{CHECK_BYTES}").tobytes(),
        **poses.pack_tracks(tracks)._asdict(),
    }
    lists: dict[str, list[Any]] = {}
    logs: dict[str, list[Entry]] = {}
    for tick, kind, value in notes:
        if kind in ("vars", "properties"):
            logs.setdefault(kind, []).extend((tick, key, new) for key, new in value.items())
        elif kind == "commands":
            logs.setdefault(kind, []).append((tick, value[:-1], value[-1]))
        else:
            lists.setdefault(kind, []).append((tick, value))
    draw_list: dict[str, Any] = {kind: lists.pop(kind) for kind in ("looks", "drawn") if kind in lists}
    if draw_list:
        record["draw_list"] = deflate(draw_list)  # Apart, since most comparisons never unpack it.
    record["packed"] = deflate({"tracks": record.pop("tracks"), **lists})
    return pack_with_checksum(record | {kind: pack_log(log, first - 1) for kind, log in logs.items()})
