"""Keeps what was built for one world, for the next."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class BuildCache:
    """Holds one value for each key, and builds it again only when its source has changed.

    Worlds that share a cache must be built one after another, from levels that nobody alters in place.
    """

    def __init__(self) -> None:
        self._entries: dict[Hashable, tuple[object, Any]] = {}

    def get(self, key: Hashable, source: object, build: Callable[[], T]) -> T:
        entry = self._entries.get(key)
        value: T = entry[1] if entry and entry[0] == source else build()
        self._entries[key] = source, value  # The newest source, since comparing a thing with itself is free.
        return value
