"""Putting the engine's objects back as they were."""

from collections.abc import Iterable
from typing import Any

Holder = tuple[object, tuple[str, ...]]  # An object, and the containers of its own that it alters in place.


class Snapshot:
    """Every attribute of some objects, so that a new attribute needs no mention here.

    Only the containers that a holder names are copied. Any other must be replaced, never altered.
    """

    __slots__ = ("_kept", "colliders")

    def __init__(self, holders: Iterable[Holder], colliders: int) -> None:
        self.colliders = colliders  # How many the stage had.
        self._kept: list[tuple[dict[str, Any], dict[str, Any], tuple[str, ...]]] = []
        for holder, containers in holders:
            live = vars(holder)
            kept = live.copy()
            for name in containers:
                kept[name] = kept[name].copy()
            self._kept.append((live, kept, containers))

    def put_back(self) -> None:
        for live, kept, containers in self._kept:
            live.update(kept)
            for name in containers:
                live[name] = kept[name].copy()
