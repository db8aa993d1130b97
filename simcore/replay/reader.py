"""Reads a replay file: checks its records, and finds its chunks."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Any, TypeVar

import msgpack
from pydantic import BaseModel, ValidationError

from simcore import limits
from simcore.errors import ReplayError
from simcore.replay import poses
from simcore.replay.change_log import Entry, LogKind, unpack_log
from simcore.replay.decoder import decode_frames
from simcore.replay.frames import Frame
from simcore.replay.records import FORMAT, MAGIC, Chunk, Footer, Header, is_intact
from simcore.replay.spool import BLOCK, Spool
from simcore.replay.tables import by_tick

Record = TypeVar("Record", bound=BaseModel)

_RECENT_CHUNKS = 4  # A comparison reads poses, commands and contacts at once, each a little ahead.
_DECODE_ERRORS = (ValueError, TypeError, msgpack.UnpackException)


def check_start(start: bytes, name: str) -> None:
    """Refuses, by its first bytes, a file that is not a replay or is of a later format."""
    unpacker = msgpack.Unpacker(max_buffer_size=128)
    unpacker.feed(start[:64])
    try:
        unpacker.read_map_header()
        found = [unpacker.unpack() for _ in range(4)]
    except _DECODE_ERRORS:
        found = []
    if found[:3] != ["magic", MAGIC, "format"] or not isinstance(found[3], int) or found[3] < 1:
        problem = "this is not a simcore replay" if start else "the file is empty"
        raise ReplayError(f"{name}: {problem}; `simcore run SCENARIO -o X.replay` makes one")
    if found[3] > FORMAT:
        raise ReplayError(
            f"{name}: its format version, {found[3]}, is newer than this simcore reads ({FORMAT}); "
            "upgrade simcore"
        )


class Reader:
    """Checks every record's checksum at once, and unpacks a chunk when it is asked for."""

    def __init__(self, spool: Spool, name: str) -> None:
        self.spool, self.name = spool, name
        self.footer: Footer | None = None  # None if the file is cut short.
        self._chunks: list[tuple[int, int, int]] = []  # The first tick, and where it starts and ends.
        self._recent: dict[int, Chunk] = {}  # By number. Replaced, never altered.
        self.ticks = -1  # The last one read.
        self._unpacked: tuple[Chunk, list[poses.Track], Any, Any] | None = None  # For frames taken singly.
        check_start(spool.read(0, 64), name)
        records = self._records()
        for start, _, data in records:
            self.header = self._validate(Header, data, start)
            break
        for start, end, data in records:
            if data.get("type") == "footer":
                self.footer = self._validate(Footer, data, start)
                if end < spool.size:
                    raise self._damaged(end, "there is more after the footer")
            elif data.get("type") == "chunk":
                chunk = self._validate(Chunk, data, start)
                if chunk.first != self.ticks + 1:
                    raise self._damaged(start, f"the ticks before {chunk.first} are missing or repeated")
                self._recent, self.ticks, self.hash = {len(self._chunks): chunk}, chunk.end - 1, chunk.hash
                self._chunks.append((chunk.first, start, end))
        if not self._chunks:
            raise ReplayError(f"{name}: the file is cut short, or damaged, before its first frame")
        if self.footer:
            self._check_footer(self.footer)

    def chunks(self, tick: int = 0) -> Iterator[Chunk]:
        """Yields the chunks, starting with the one that holds this tick."""
        for number in range(
            bisect_right(self._chunks, tick, key=lambda place: place[0]) - 1, len(self._chunks)
        ):
            if (chunk := self._recent.get(number)) is None:
                _, start, end = self._chunks[number]
                chunk = self._validate(Chunk, msgpack.unpackb(self.spool.read(start, end)), start)
                self._recent = dict([*self._recent.items(), (number, chunk)][-_RECENT_CHUNKS:])
            yield chunk

    def tracks(self, chunk: Chunk) -> list[poses.Track]:
        try:
            return poses.unpack(chunk.planes, chunk.poses, [count for _, _, count in chunk.tracks])
        except ValueError:
            raise self.not_unpacked(chunk, "poses") from None

    def log(self, chunk: Chunk, kind: LogKind) -> list[Entry]:
        """Unpacks one of a chunk's change logs. Entries before its first tick restate what lasts."""
        if not (packed := getattr(chunk, kind)):
            return []
        try:
            return unpack_log(packed, range(chunk.first - 1, chunk.end), kind)
        except ValueError:
            raise self.not_unpacked(chunk, kind) from None

    def entries(self, kind: LogKind) -> Iterator[Entry]:
        """Yields the entries of one change log over the whole run, without those that only restate."""
        for chunk in self.chunks():
            yield from (entry for entry in self.log(chunk, kind) if entry[0] >= chunk.first)

    def frames(self, chunk: Chunk, start: int = 0) -> Iterator[Frame]:
        """Yields a chunk's frames from a tick on."""
        unpacked = self._unpacked
        if unpacked is None or unpacked[0] is not chunk:
            variables, properties = by_tick(self.log(chunk, "vars")), by_tick(self.log(chunk, "properties"))
            unpacked = self._unpacked = chunk, self.tracks(chunk), variables, properties
        _, tracks, variables, properties = unpacked
        return decode_frames(chunk, tracks, variables, properties, start)

    def not_unpacked(self, chunk: Chunk, part: str) -> ReplayError:
        return ReplayError(
            f"{self.name}: the file is damaged: the {part} from tick {chunk.first} do not unpack"
        )

    def _records(self) -> Iterator[tuple[int, int, dict[str, Any]]]:
        unpacker, start = msgpack.Unpacker(max_buffer_size=limits.UNPACKED_BYTES, read_size=BLOCK), 0
        try:
            for block in self.spool.blocks():
                unpacker.feed(block)
                while _skip(unpacker):  # Nothing is built from a record until its checksum is right.
                    raw = self.spool.read(start, unpacker.tell())
                    if not is_intact(raw):
                        raise self._damaged(start, "a checksum is wrong")
                    yield start, unpacker.tell(), dict(msgpack.unpackb(raw))
                    start = unpacker.tell()
                if unpacker.tell() - start > limits.UNPACKED_BYTES:
                    raise msgpack.BufferFull
        except msgpack.BufferFull:
            raise self._damaged(
                start, f"a record passes the limit of {limits.UNPACKED_BYTES >> 20} MB"
            ) from None
        except _DECODE_ERRORS:
            raise self._damaged(start, "it is not msgpack") from None

    def _validate(self, kind: type[Record], data: object, start: int) -> Record:
        try:
            return kind.model_validate(data)
        except ValidationError as error:
            found = error.errors()[0]
            place = ".".join(map(str, (kind.__name__.lower(), *found["loc"][:3])))
            raise self._damaged(start, f"{place}: {found['msg']}") from None

    def _check_footer(self, footer: Footer) -> None:
        origin = self._chunks[0][1]
        if footer.ticks != self.ticks or footer.index != [
            (first, at - origin) for first, at, _ in self._chunks
        ]:
            raise self._damaged(self._chunks[-1][2], "the footer does not match the chunks")

    def _damaged(self, offset: int, cause: str) -> ReplayError:
        after = f", after tick {self.ticks}" if self._chunks else ""
        return ReplayError(f"{self.name}: the file is damaged at byte {offset:,}{after}: {cause}")


def _skip(unpacker: Any) -> bool:
    try:
        unpacker.skip()
    except msgpack.OutOfData:
        return False
    return True
