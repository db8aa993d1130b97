"""The three kinds of record in a replay file, and their checksums."""

import zlib
from typing import Annotated, Any, Self

import msgpack
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    StrictBool,
    StrictStr,
    model_validator,
)

from simcore import limits
from simcore.model.scenario import Outcome
from simcore.probe.picture.messages import TEXT, Sound
from simcore.usercode import Fingerprints

MAGIC = "simcore-replay"
FORMAT = 3  # What is written. Every earlier format is still read.
PROGRAM_RULES_VERSION = 1  # Rises whenever a program would run otherwise. Levels have their own.
CHECK_BYTES = 2  # Of each tick's hash. The hashes are chained, so a miss at one tick is caught at the next.

_CHECKSUM_BYTES = 4

_Tick = Annotated[int, Field(ge=0, le=limits.TICKS)]
_Count = Annotated[int, Field(ge=1, le=limits.TICKS + 1)]
_Hash = Annotated[str, Field(pattern="^[0-9a-f]{16}$")]
_Int = Annotated[int, Field(strict=True, ge=-(2**63), lt=2**63)]
_Scalars = tuple[
    StrictStr | _Int | StrictBool | Annotated[float, Field(strict=True, allow_inf_nan=False)] | None, ...
]


def _is_line(points: object) -> bool:
    far = 2 * limits.COORDINATE  # A level's default bounds may reach a little past the limit.
    return isinstance(points, list) and all(
        isinstance(p, list) and len(p) == 2 and all(isinstance(n, int | float) and abs(n) <= far for n in p)
        for p in points
    )


def _check_event(event: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(event.get("type"), str):
        raise ValueError("an event has no type")
    bodies = event.get("bodies", [])
    if not isinstance(bodies, list) or not all(isinstance(n, str) for n in (event.get("body", ""), *bodies)):
        raise ValueError("an event's bodies are not names")
    if event["type"] == "stroke_added" and not ("body" in event and _is_line(event.get("points"))):
        raise ValueError("a stroke's event lacks its body or its line")
    return event


def _check_tile(tile: dict[str, Any]) -> dict[str, Any]:
    match tile:
        case {"cell": [int(), int()], "layer": int(), "character": str()}:
            return tile
    raise ValueError("a tile lacks its cell, layer or character")


class _Record(BaseModel):
    model_config = ConfigDict(extra="ignore", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _unpack(cls, data: Any) -> Any:
        """Merges in the keys that are stored compressed."""
        if isinstance(data, dict) and "packed" in data:
            return data | inflate(data["packed"], use_list=True)
        return data


class Engine(_Record):
    name: str
    version: str


class Header(_Record):
    format: int
    rules: int
    engine: Engine
    canary: _Hash
    scenario: dict[str, Any]


class Contacts(BaseModel):
    """The hero's contacts."""

    model_config = ConfigDict(extra="ignore", defer_build=True)

    grounded: bool
    climbing: bool
    touching: list[str]


class Chunk(_Record):
    first: _Tick
    count: _Count
    hash: _Hash
    checks: bytes
    tracks: list[tuple[str, _Tick, _Count]]
    planes: Annotated[int, Field(ge=0, le=8)]
    poses: bytes
    events: list[tuple[_Tick, Annotated[dict[str, JsonValue], AfterValidator(_check_event)]]] = []
    hero: list[tuple[_Tick, Contacts]] = []
    drawing: list[tuple[_Tick, tuple[Annotated[int, Field(ge=0)], list[tuple[float, float]]]]] = []
    removed: list[tuple[_Tick, dict[str, JsonValue]]] = []
    tiles: list[tuple[_Tick, Annotated[dict[str, JsonValue], AfterValidator(_check_tile)]]] = []
    vars: bytes = b""  # These three are change logs, which `Reader.log` unpacks.
    properties: bytes = b""
    commands: bytes = b""
    pixels: list[tuple[_Tick, str]] = []  # These four are read by `Presentation`.
    sounds: list[tuple[_Tick, list[Sound]]] = []
    text_sizes: list[tuple[_Tick, list[_Scalars]]] = []
    draw_list: bytes = b""

    @property
    def end(self) -> int:
        """One past its last tick."""
        return self.first + self.count

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        lists = self.events, self.hero, self.drawing, self.removed, self.tiles, self.pixels, self.sounds
        ticks = [tick for notes in lists for tick, _ in notes]
        ticks += [tick for _, first, count in self.tracks for tick in (first, first + count - 1)]
        if len(self.checks) != self.count * CHECK_BYTES or not all(self.first <= t < self.end for t in ticks):
            raise ValueError("its parts do not cover the same ticks")
        if 3 * 8 * sum(count for _, _, count in self.tracks) > limits.UNPACKED_BYTES:
            raise ValueError(f"its poses pass the limit of {limits.UNPACKED_BYTES >> 20} MB a chunk")
        return self


def _check_look(look: tuple[Any, ...]) -> tuple[Any, ...]:
    kind, _, source, *_ = look
    if kind == TEXT and not (source and isinstance(source[0], str)):
        raise ValueError("a text has no font")
    return look


_Look = Annotated[tuple[str, str, _Scalars, list[_Scalars], _Int, _Int, str], AfterValidator(_check_look)]


class DrawList(_Record):
    """A chunk's `draw_list`, unpacked."""

    looks: list[tuple[_Tick, list[_Look]]] = []
    drawn: list[tuple[_Tick, list[Annotated[list[_Int], Field(min_length=3, max_length=4)]]]] = []


class PresentationFacts(_Record):
    compare: list[str]  # Those of `program.compare` that the run holds.
    has_list: bool = False
    canary: dict[str, str] = {}
    unseen: list[str] = []


class Footer(_Record):
    outcome: Outcome
    ticks: _Tick
    hash: _Hash
    index: list[tuple[_Tick, int]]
    code: Fingerprints | None = None
    data: Fingerprints = {}
    program: dict[str, JsonValue] | None = None  # Only in the replay of a program.
    presentation: PresentationFacts | None = None


def deflate(table: dict[str, Any]) -> bytes:
    return zlib.compress(msgpack.packb(table, unicode_errors="backslashreplace"))


def inflate(packed: bytes, use_list: bool = False) -> dict[str, Any]:
    """Reverses `deflate`. Raises ValueError if the bytes are damaged, or unpack to more than the limit."""
    try:
        raw = zlib.decompressobj().decompress(packed, limits.FILE_BYTES)
        return dict(msgpack.unpackb(raw, use_list=use_list))
    except (zlib.error, TypeError, ValueError, msgpack.UnpackException):
        raise ValueError(f"it does not unpack, within the limit of {limits.FILE_BYTES >> 20} MB") from None


def pack_with_checksum(record: dict[str, Any]) -> bytes:
    """Returns a record's bytes, which end in the CRC-32 of all that comes before it."""
    body = msgpack.packb({**record, "checksum": bytes(_CHECKSUM_BYTES)})[:-_CHECKSUM_BYTES]
    return bytes(body + zlib.crc32(body).to_bytes(_CHECKSUM_BYTES, "big"))


def is_intact(raw: bytes) -> bool:
    return zlib.crc32(raw[:-_CHECKSUM_BYTES]).to_bytes(_CHECKSUM_BYTES, "big") == raw[-_CHECKSUM_BYTES:]
