"""Carrying what was built for one world over to the next."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class BuildCache:
    """One thing in each slot, made again only when what it is made from has changed.

    Worlds that share a memo must be built one after another, from levels that nobody alters in place.
    """

    def __init__(self) -> None:
        self._slots: dict[Hashable, tuple[object, Any]] = {}

    def get(self, slot: Hashable, source: object, make: Callable[[], T]) -> T:
        kept = self._slots.get(slot)
        made: T = kept[1] if kept and kept[0] == source else make()
        self._slots[slot] = source, made  # The newest source, since comparing a thing with itself is free.
        return made
