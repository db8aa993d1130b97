"""What every part of the engine does so that a world can be rewound.

A part declares its state by returning it from `save`, and takes it back in `restore`. It copies any
container that it alters in place, both ways, since one saved state may be restored many times.
"""

from collections.abc import Iterable
from typing import Any, Generic, Protocol, TypeVar

T = TypeVar("T")

Saved = tuple[Any, ...]  # Only the part that made it looks inside.


class Part(Protocol):
    def save(self) -> Any: ...
    def restore(self, saved: Any) -> None: ...


SavedParts = list[tuple[Part, Any]]  # It keeps the parts alive.


def save_all(parts: Iterable[Part]) -> SavedParts:
    return [(part, part.save()) for part in parts]


def restore_all(saved: SavedParts) -> None:
    for part, state in saved:
        part.restore(state)


class Log(Generic[T]):
    """A list that only grows, so that saving it copies nothing."""

    def __init__(self) -> None:
        self.items: list[T] = []  # To be read and appended to. `restore` replaces the list.

    def save(self) -> Saved:
        return self.items, len(self.items)

    def restore(self, saved: Saved) -> None:
        items, length = saved
        if items is not self.items or length != len(items):
            self.items = items[:length]
