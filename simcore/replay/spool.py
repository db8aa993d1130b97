"""Holds a replay's bytes, in memory at first and in a temporary file once they grow large."""

import weakref
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from threading import Lock

from simcore.files import os_errors_as

BLOCK = 1 << 18
_IN_MEMORY = 1 << 20
_PAGE_BYTES = 1024


class Spool:
    """A thread-safe byte buffer that spills to disk."""

    def __init__(self, data: bytes = b"") -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._lock = Lock()
        self.size = 0
        self.append(data)

    def append(self, data: bytes) -> None:
        self.overwrite(self.size, data)

    def overwrite(self, start: int, data: bytes) -> None:
        with self._lock, os_errors_as("the replay's temporary file", "written"):
            self._file.seek(start)
            self._file.write(data)
            self._file.flush()
            self.size = max(self.size, start + len(data))

    def read(self, start: int, end: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(end - start)

    def blocks(self) -> Iterator[bytes]:
        return (self.read(start, start + BLOCK) for start in range(0, self.size, BLOCK))


class ChunkStore:
    """Holds chunks in the pages of one spool, and reuses the pages of those that nothing refers to."""

    def __init__(self) -> None:
        self.spool = Spool()
        self.free_pages: list[int] = []  # As offsets in the spool.

    def add(self, data: bytes) -> "StoredChunk":
        chunk = StoredChunk(self, len(data))
        start = 0
        while self.free_pages and start < len(data):
            chunk.pages.append(self.free_pages.pop())
            self.spool.overwrite(chunk.pages[-1], data[start : start + _PAGE_BYTES])
            start += _PAGE_BYTES
        if rest := data[start:]:
            end = self.spool.size
            self.spool.append(rest + bytes(-len(rest) % _PAGE_BYTES))
            chunk.pages += range(end, self.spool.size, _PAGE_BYTES)
        return chunk


class StoredChunk:
    """One chunk in a store. Its pages are freed when the last reference to it goes."""

    __slots__ = ("_store", "pages", "size")

    def __init__(self, store: ChunkStore, size: int) -> None:
        self._store, self.size = store, size
        self.pages: list[int] = []

    def read(self) -> bytes:
        return b"".join(self._store.spool.read(page, page + _PAGE_BYTES) for page in self.pages)[: self.size]

    def __del__(self) -> None:
        self._store.free_pages += self.pages
