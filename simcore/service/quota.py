"""Keeps a folder within a limit on its size."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from simcore.service.errors import ApiError

_REST_FACTOR = 20  # A measurement is reused for so many times as long as it took.


class Quota:
    """Counts the bytes of a folder's files. With no `limit`, it admits everything.

    Other servers and the owner change the folder too, so it is measured again as often as is cheap,
    and always before a refusal.
    """

    def __init__(self, folder: Path, limit: int | None) -> None:
        self._folder, self.limit = folder, limit
        self._lock = threading.Lock()
        self._used, self._fresh_until = 0, 0.0

    @contextmanager
    def reserve(self, size: int) -> Iterator[None]:
        """Lets the caller write `size` more bytes, or raises an ApiError."""
        if self.limit is None or size <= 0:
            yield
            return
        with self._lock:  # Until the bytes are written, or a measurement would miss them.
            if time.monotonic() > self._fresh_until or self._used + size > self.limit:
                start = time.monotonic()
                self._used = self.measure()
                self._fresh_until = start + _REST_FACTOR * (time.monotonic() - start)
            if self._used + size > self.limit:
                raise ApiError(
                    "store_full",
                    f"the store is full: this replay needs {size:,} bytes, and {self._used:,} of "
                    f"{self.limit:,} are used; the server's owner can delete replays or raise --quota",
                )
            yield
            self._used += size

    def measure(self) -> int:
        """Returns the bytes of the files that are in the folder now."""
        used = 0
        with suppress(FileNotFoundError), os.scandir(self._folder) as entries:
            for entry in entries:
                with suppress(OSError):  # It was deleted meanwhile.
                    used += entry.stat().st_size if entry.is_file() else 0
        return used
