"""Hashing the frames of one chunk, and encoding them as its record."""

from collections.abc import Iterator, Sequence
from struct import pack
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from simcore.engine.frames import STATE, Note
from simcore.replay import poses
from simcore.replay.records import CHECK_BYTES, pack_with_checksum

Notes = Sequence[tuple[int, Note, Any]]  # Each with its tick.


class Span(NamedTuple):
    """Consecutive frames that have the same bodies."""

    ids: Sequence[str]
    first: int
    end: int  # One past its last tick.
    states: bytes


def tick_hashes(spans: Sequence[Span], notes: Notes, previous: int) -> list[int]:
    """Returns each tick's hash, chained on from that of the tick before the first."""
    removals: dict[int, int] = {}
    for tick, kind, _ in notes:
        if kind == "removed":
            removals[tick] = removals.get(tick, 0) + 1
    hashes, last = [], previous
    for ids, first, end, states in spans:
        size, start = STATE.size * len(ids), 0
        for tick in range(first, end):
            row = states[start : start + size]
            last = xxh3_64_intdigest(row + pack("<d", removals[tick]) if tick in removals else row, last)
            hashes.append(last)
            start += size
    return hashes


def encode_chunk(spans: Sequence[Span], notes: Notes, hashes: Sequence[int]) -> bytes:
    packed = poses.pack_tracks(piece for span in spans for piece in _track_pieces(span))
    record: dict[str, Any] = {
        "type": "chunk",
        "first": spans[0].first,
        "count": len(hashes),
        "hash": f"{hashes[-1]:016x}",
        "checks": np.array(hashes, np.uint64).astype(f"<u{CHECK_BYTES}").tobytes(),
        **packed._asdict(),
    }
    for tick, kind, value in notes:
        record.setdefault(kind, []).append((tick, value))
    return pack_with_checksum(record)


def _track_pieces(span: Span) -> Iterator[tuple[str, int, poses.Track]]:
    table = np.frombuffer(span.states, "<f8").reshape(span.end - span.first, len(span.ids), 6)
    return ((body, span.first, track) for body, track in zip(span.ids, poses.quantize(table), strict=True))
