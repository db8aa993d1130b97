"""One object in the capture's graph: its entries as last read, and the variables and bodies they give."""

from __future__ import annotations

from typing import Any

from ..secrets import MASKER
from . import values
from .changes import Address, Changes
from .kinds import Kinds, Leaf
from .poses import POSE_KEYS, Pose, as_vector, rect_pose
from .readers import Entries, Key, Reader
from .watcher import Watcher

_ABSENT = object()
_POSE = -1  # The key under which a node publishes its own pose.
WHOLE = (-2, -3, -4)  # The keys under which its views and its sampler are watched.


class Node:
    def __init__(self, value: Any, reader: Reader, kinds: Kinds, watcher: Watcher, changes: Changes) -> None:
        self.value, self.reader = value, reader
        self.links: dict[Key, tuple[Any, Reader]] = {}  # The entries that are nodes themselves.
        self.pose: Pose = None
        self.is_read = False
        self.name: str | None = None  # None while nothing with a name leads to it.
        self.numbered_name = ""
        self.link: tuple[Node, Key] | None = None  # The one that it is named through.
        self.collection = ""  # The name of that link's holder.
        self.body: str | None = None  # Whose its variables are,
        self.prefix = ""  # and what their names start with.
        self.depth = 0
        self._kinds, self._watcher, self._changes = kinds, watcher, changes
        self._constant = False
        self._entries: Entries = {}
        self._attributes = reader.attributes(value)
        self._attribute_names: tuple[str, ...] = ()
        self._leaves: dict[Key, Leaf] = {}
        self._reassigned: set[Key] = set()
        self._stale: list[Key] = []
        self._published: dict[Key, list[Address]] = {}

    def is_constant(self, key: Key) -> bool:
        """Whether an entry is a constant that has never changed.

        Constants are left out, so that an edit to one fails a test only where it has an effect.
        """
        looks_constant = self._constant or (isinstance(key, str) and key.rpartition(".")[2].isupper())
        return looks_constant and key not in self._reassigned

    def update_scalars(self) -> bool:
        """Publishes attributes that went from one scalar to another, and returns whether that was all.

        This is a shortcut for the commonest change by far, such as a timer on each of a thousand tiles.
        """
        held = self._attributes
        places = self._watcher.replaced((self, WHOLE[0])) if held is not None else None
        if held is None or places is None or tuple(held) != self._attribute_names:
            return False
        for place in places:
            name = self._attribute_names[place]
            key, item = f".{name}", held[name]
            if (
                type(item) not in values.SCALARS
                or key in POSE_KEYS
                or self._leaves.get(key) is not Leaf.SCALAR
            ):
                return False
            if not (addresses := self._published.get(key)):
                return False
            self._entries[key] = item
            self._changes.pending[addresses[0]] = values.from_scalar(item, addresses[0][1] or "")
        return True

    def refresh(self, touched: list[Key]) -> tuple[list[tuple[Key, Any]], list[Key]]:
        """Reads the object again, and returns the links that it lost and the keys of those that it gained."""
        old = new = self._entries
        changed = [key for key in touched if key not in WHOLE]
        if len(changed) < len(touched):
            new = self._entries = self.reader.entries(self.value)
            self._watch_whole()
            changed += [key for key, item in new.items() if old.get(key, _ABSENT) is not item]
            changed += [key for key in old if key not in new] if old.keys() != new.keys() else ()
        lost, gained = [], []
        for key in dict.fromkeys(changed):
            if key in old and isinstance(key, str):
                self._reassigned.add(key)
            if key in self.links:
                lost.append((key, self.links.pop(key)[0]))
            elif self._leaves.pop(key, None) not in (None, Leaf.SCALAR):
                self._watcher.forget((self, key))
            if key in new and self._take(key, new[key]):
                gained.append(key)
        self._stale += changed
        self.pose = self.reader.pose(self.value, new, self.pose)
        self.is_read = True
        return lost, gained

    def place(self, name: str, body: str | None, prefix: str, depth: int, constant: bool) -> None:
        """Gives the node its name, and publishes all that it holds."""
        self.name, self.body, self.prefix, self.depth, self._constant = name, body, prefix, depth, constant
        self.publish_all()

    def publish_all(self) -> None:
        self._stale = list(self._leaves)
        self.publish()

    def publish(self) -> None:
        """Reports the entries that have changed, and the pose."""
        pending, published = self._changes.pending, self._published
        for key in self._stale:
            for address in published.pop(key, ()):
                pending[address] = None
            if key in self._leaves and not self.is_constant(key):
                found = self._outputs(key)
                pending.update(found)
                published[key] = list(found)
        self._stale = []
        if self.pose is not None:
            pending[self.name, None] = self.pose
            published[_POSE] = [(self.name, None)]

    def withdraw(self) -> None:
        """Takes away the node's name, and all that it published."""
        for addresses in self._published.values():
            self._changes.pending.update(dict.fromkeys(addresses))
        self.name, self.link, self._published = None, None, {}

    def close(self) -> None:
        for key in (*WHOLE, *self._leaves):
            self._watcher.forget((self, key))

    def _watch_whole(self) -> None:
        self._attribute_names = tuple(self._attributes or ())
        for key, view in zip(WHOLE, self.reader.views(self.value)):
            self._watcher.watch_items((self, key), view)
        if sampler := self.reader.sampler(self.value):
            self._watcher.watch_sample((self, WHOLE[2]), sampler)

    def _take(self, key: Key, item: Any) -> bool:
        """Files a new entry as a leaf or a link, and returns whether it is a link."""
        if type(item) in values.SCALARS:
            self._leaves[key] = Leaf.SCALAR
            if type(item) is str and isinstance(
                key, str
            ):  # A constant is not published, but may be a secret.
                MASKER.learn_named(key, item)
            return False
        kind = self._kinds.of_attribute(item) if isinstance(key, str) else self._kinds.of(item)
        if isinstance(kind, Reader):
            self.links[key] = (item, kind)
            return True
        if kind is not Leaf.SKIPPED:
            self._leaves[key] = kind
        watcher, token = self._watcher, (self, key)
        if kind is Leaf.RECT or kind is Leaf.VECTOR:
            watcher.watch_value(token, item, tuple(item) if type(item).__name__ == "Color" else _copy(item))
        elif kind is Leaf.PLAIN and not (
            isinstance(item, tuple) and values.SCALARS.issuperset(map(type, item))
        ):
            watcher.watch_value(token, item, values.copy_plain(item))
        elif kind is Leaf.OWN_VECTOR:
            watcher.watch_value(token, vars(item), dict(vars(item)))
        elif kind is Leaf.ARRAY:
            watcher.watch_sample(token, item.tobytes)
        return False

    def _outputs(self, key: Key) -> dict[Address, Any]:
        kind, item, body = self._leaves[key], self._entries[key], self.body
        name = f"{self.prefix}{key}".lstrip(".")
        if kind is Leaf.SCALAR:
            return {(body, name): values.from_scalar(item, name)}
        if kind is Leaf.RECT:
            if body is None:
                return {(name, None): rect_pose(item)}
            return {} if name == "rect" else {(body, name): repr(list(item))}
        if kind is Leaf.ARRAY:
            return {(body, name): values.from_array(item)}
        if kind is Leaf.OWN_VECTOR:
            return {(body, name): as_vector(item)}
        found = values.from_plain(tuple(item) if kind is Leaf.VECTOR else item, name)
        return {(body, name + ending): value for ending, value in found.items()}


def _copy(item: Any) -> Any:
    """Copies a rect or a vector as pygame's own type, so that no `__init__` of the game's runs."""
    return next(base for base in reversed(type(item).__mro__) if "pygame" in base.__module__)(item)
