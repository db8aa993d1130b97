"""The chunks that a recording has closed, and the replay file that they make."""

from typing import Any, NamedTuple

from simcore.model.scenario import Outcome, Scenario
from simcore.replay.reader import Reader
from simcore.replay.records import FORMAT, MAGIC, deflate, pack_with_checksum
from simcore.replay.replay import Replay
from simcore.replay.spool import Spool, StoredChunk
from simcore.usercode import Fingerprints

CHUNK_TICKS = 1024


class ClosedChunk(NamedTuple):
    """A link in the chain of a recording's chunks, which runs from the newest to the oldest."""

    previous: "ClosedChunk | None"
    first: int
    end: int  # One past its last tick.
    hash: int  # Of its last tick.
    stored: StoredChunk | bytes  # Empty if the recording is not encoded.
    events: list[tuple[int, dict[str, Any]]]  # Only if it is not encoded.

    def oldest_first(self) -> "list[ClosedChunk]":
        chunks = [self]
        while chunks[-1].previous:
            chunks.append(chunks[-1].previous)
        return chunks[::-1]


def header(scenario: Scenario, rules: int, engine: dict[str, str], canary: str) -> bytes:
    facts = {"rules": rules, "engine": engine, "canary": canary, "scenario": scenario.to_data()}
    return pack_with_checksum({"magic": MAGIC, "format": FORMAT, "type": "header", **facts})


def build_replay(
    header: bytes,
    last: ClosedChunk,
    outcome: Outcome,
    code: Fingerprints | None = None,
    **facts: Any,
) -> Replay:
    """Joins a header, the chunks up to `last` and a footer, which also gets the `facts`."""
    spool, index = Spool(header), []
    for chunk in last.oldest_first():
        index.append((chunk.first, spool.size - len(header)))
        spool.append(chunk.stored if isinstance(chunk.stored, bytes) else chunk.stored.read())
    footer: dict[str, Any] = {
        "outcome": outcome,
        "ticks": last.end - 1,
        "hash": f"{last.hash:016x}",
        "index": index,
    }
    if code is not None:
        facts["code"] = {}
        for name, one in code.items():
            facts.setdefault("data" if one.kind == "data" else "code", {})[name] = one
    if facts:
        footer["packed"] = deflate(facts)
    spool.append(pack_with_checksum({"type": "footer", **footer}))
    return Replay(Reader(spool, "the replay"))
