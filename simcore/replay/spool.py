"""A byte buffer that moves from memory to a temporary file when it grows large."""

import weakref
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from threading import Lock

from simcore.files import os_errors_as

BLOCK = 1 << 18
_IN_MEMORY = 1 << 20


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
