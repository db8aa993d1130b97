"""One object in the capture's graph: its entries as last read, and the variables and bodies they give."""

from __future__ import annotations

import enum
from functools import lru_cache, partial
from itertools import compress, repeat
from operator import is_not
from typing import Any

from ..secrets import MASKER
from . import values
from .changes import Address, Changes
from .kinds import Kinds, Leaf
from .notes import ADDED
from .poses import POSE_KEYS, Pose, as_vector, rect_pose
from .readers import ClassReader, Entries, FunctionReader, Indirect, Key, Reader
from .roots import Roots
from .watcher import Watcher

_ABSENT = object()


class Part(enum.IntEnum):
    """The keys of what belongs to a node as a whole. They are negative, as no id is."""

    POSE = -1
    VIEW = -2
    SECOND_VIEW = -3
    THIRD_VIEW = -4
    SAMPLE = -5


_VIEWS = (Part.VIEW, Part.SECOND_VIEW, Part.THIRD_VIEW)
_WATCHED = (Leaf.RECT, Leaf.VECTOR, Leaf.PLAIN, Leaf.OWN_VECTOR, Leaf.ARRAY)  # They can change in place.
_ADDED_LEAVES = (Leaf.STANDARD, Leaf.NAME, Leaf.CLASS, Leaf.ARRAY)


class Node:
    def __init__(self, value: Any, reader: Reader, kinds: Kinds, watcher: Watcher, changes: Changes) -> None:
        self.value, self.reader = value, reader
        self.links: dict[Key, tuple[Any, Reader]] = {}  # The entries that are nodes themselves.
        self.pose: Pose = None
        self.is_read = False
        self.is_indirect = False  # No ordinary path leads to it.
        self.name: str | None = None  # None while nothing with a name leads to it.
        self.numbered_name = ""
        self.link: tuple[Node, Key] | None = None  # The one that it is named through.
        self.collection = ""  # The name of that link's holder.
        self.body: str | None = None  # Whose its variables are,
        self.prefix = ""  # and what their names start with.
        self.depth = 0
        self._kinds, self._watcher, self._changes = kinds, watcher, changes
        self._constant = False  # It is a class, or a container that a constant holds.
        self._added = False  # See `ADDED`.
        self._entries: Entries = {}
        self._attributes = reader.attributes(value)
        self._attribute_names: tuple[str, ...] = ()
        self._leaves: dict[Key, Leaf] = {}
        self._skipped: dict[Key, type] = {}
        self._reassigned: set[Key] = set()
        self._stale: list[Key] = []
        self._published: dict[Key, list[Address]] = {}

    def is_constant(self, key: Key) -> bool:
        """Whether an entry is a constant that has never changed.

        Constants are left out, so that an edit to one fails a test only where it has an effect.
        """
        return (self._constant or (self.depth == 0 and _is_upper(key))) and key not in self._reassigned

    def leads_indirectly(self, key: Key) -> bool:
        return self.is_indirect or type(key) is Indirect or self.links[key][1].is_indirect

    def inherit(self, holder: Node, key: Key) -> None:
        """Takes on what follows from the link that it is named through."""
        is_class, is_data = isinstance(self.reader, ClassReader), not self.reader.is_object
        self._constant = is_class or (is_data and not self.reader.is_indirect and holder.is_constant(key))
        self._added = self.is_indirect or is_class or (is_data and (holder._added or _is_upper(key)))

    def update_scalars(self) -> bool:
        """Publishes attributes that went from one scalar to another, and returns whether that was all.

        This is a shortcut for the commonest change by far, such as a timer on each of a thousand tiles.
        """
        held = self._attributes
        places = self._watcher.replaced((self, Part.VIEW)) if held is not None else None
        if held is None or places is None or tuple(held) != self._attribute_names:
            return False
        for place in places:
            name = self._attribute_names[place]
            key, item = f".{name}", held[name]
            if self._skipped.get(key) is type(item) and self._kinds.of(item) is Leaf.SKIPPED:
                self._entries[key] = item  # Such as the next image of an animation.
                continue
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
        changed = [key for key in touched if type(key) is not Part]
        if len(changed) < len(touched):
            new = self._entries = self.reader.entries(self.value)
            self._watch_whole()
            changed += compress(new, map(is_not, map(old.get, new, repeat(_ABSENT)), new.values()))
            changed += [key for key in old if key not in new] if old.keys() != new.keys() else ()
        lost, gained = [], []
        for key in dict.fromkeys(changed):
            if isinstance(key, str) and (key in old or (self._constant and self.is_read)):
                self._reassigned.add(key)
            if key in self.links:
                lost.append((key, self.links.pop(key)[0]))
            if self._leaves.pop(key, None) in _WATCHED:
                self._watcher.forget((self, key))
            self._skipped.pop(key, None)
            if key in new and self._take(key, new[key]):
                gained.append(key)
        self._stale += changed
        self.pose = self.reader.pose(self.value, new, self.pose)
        self.is_read = True
        return lost, gained

    def place(self, name: str, body: str | None, prefix: str, depth: int) -> None:
        """Gives the node its name, and publishes all that it holds."""
        self.name, self.body, self.prefix, self.depth = name, body, prefix, depth
        self.publish_all()

    def publish_all(self) -> None:
        self._stale = [*self._leaves, *self._skipped]
        self.publish()

    def publish(self) -> None:
        """Reports the entries that have changed, and the pose."""
        pending, published = self._changes.pending, self._published
        for key in self._stale:
            before = published.pop(key, ())
            for address in before:
                pending[address] = None
            if key in self._skipped:
                self._note_skipped(key)
            elif key in self._leaves and not self.is_constant(key):
                found = self._outputs(key)
                pending.update(found)
                published[key] = addresses = list(found)
                if addresses != before and self._is_added(key):
                    for address in addresses:
                        self._changes.note(ADDED, ".".join(filter(None, address)))
        self._stale = []
        if self.pose is not None:
            pending[self.name, None] = self.pose
            if self.is_indirect and Part.POSE not in published:
                self._changes.note(ADDED, self.name or "")
            published[Part.POSE] = [(self.name, None)]

    def withdraw(self) -> None:
        """Takes away the node's name, and all that it published."""
        for addresses in self._published.values():
            self._changes.pending.update(dict.fromkeys(addresses))
        self.name, self.link, self._published = None, None, {}

    def close(self) -> None:
        for key in (*_VIEWS, Part.SAMPLE, *(key for key, leaf in self._leaves.items() if leaf in _WATCHED)):
            self._watcher.forget((self, key))

    def _is_added(self, key: Key) -> bool:
        return self._added or type(key) is Indirect or _is_upper(key) or self._leaves[key] in _ADDED_LEAVES

    def _note_skipped(self, key: Key) -> None:
        """Says why an entry is left out: once for an attribute of a class, and once for a container."""
        item, is_named = self._entries[key], self.reader.is_object or self.depth == 0
        token = (self.reader, key, type(item)) if is_named else (self.name, type(item))
        if token not in self._kinds.reported:
            self._kinds.reported.add(token)
            name = f"{self.name}{key if is_named and isinstance(key, str) else '[*]'}".lstrip(".")
            self._changes.note(self._kinds.why_skipped(item), name)

    def _watch_whole(self) -> None:
        self._attribute_names = tuple(self._attributes or ())
        for key, view in zip(_VIEWS, self.reader.views(self.value)):
            self._watcher.watch_items((self, key), view)
        if sampler := self.reader.sampler(self.value):
            self._watcher.watch_sample((self, Part.SAMPLE), sampler)

    def _take(self, key: Key, item: Any) -> bool:
        """Files a new entry as a leaf or a link, and returns whether it is a link."""
        if type(item) in values.SCALARS:
            self._leaves[key] = Leaf.SCALAR
            if type(item) is str and isinstance(key, str):
                MASKER.learn_named(key, item)  # A constant is not published, but may be a secret.
            return False
        kind = self._kinds.of_attribute(item) if isinstance(key, str) else self._kinds.of(item)
        if isinstance(kind, Reader):
            self.links[key] = (item, kind)
            if isinstance(kind, (ClassReader, FunctionReader)):
                self._leaves[key] = Leaf.NAME
            elif kind.is_object and isinstance(key, str):
                if not (isinstance(self.reader, Roots) and key in self.reader.passing):
                    self._leaves[key] = Leaf.CLASS
            return True
        if kind is Leaf.SKIPPED:
            self._skipped[key] = type(item)
            return False
        self._leaves[key] = kind
        watcher, token = self._watcher, (self, key)
        if kind is Leaf.RECT or kind is Leaf.VECTOR:
            watcher.watch_value(token, item, tuple(item) if type(item).__name__ == "Color" else _copy(item))
            if reader := self._kinds.attributes_reader(item):
                self.links[key] = (item, reader)
        elif kind is Leaf.PLAIN and not (
            isinstance(item, tuple) and values.SCALARS.issuperset(map(type, item))
        ):
            watcher.watch_value(token, item, values.copy_plain(item))
        elif kind is Leaf.OWN_VECTOR:
            watcher.watch_value(token, vars(item), dict(vars(item)))
        elif kind is Leaf.ARRAY:
            watcher.watch_sample(token, getattr(item, "tobytes", None) or partial(bytes, item))
        return key in self.links

    def _outputs(self, key: Key) -> dict[Address, Any]:
        kind, item, body = self._leaves[key], self._entries[key], self.body
        name = f"{self.prefix}{key}".lstrip(".")
        if kind is Leaf.SCALAR:
            value = values.from_scalar(item, name)
            if value is None and item is not None:
                self._changes.note("text with a path or an address in it", f"{self.name}{key}".lstrip("."))
            return {(body, name): value}
        if kind is Leaf.CLASS:
            return {(body, f"{name}.class"): type(item).__name__}
        if kind is Leaf.NAME:  # A definition says nothing, and nor does a lambda's name.
            is_telling = item.__name__ not in (name.rpartition(".")[2], "<lambda>")
            return {(body, name): item.__name__} if is_telling else {}
        if kind is Leaf.STANDARD:
            return {(body, name): values.from_standard(item)}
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


@lru_cache(maxsize=4096)
def _is_upper(key: Key) -> bool:
    return isinstance(key, str) and key.rpartition(".")[2].isupper()


def _copy(item: Any) -> Any:
    """Copies a rect or a vector as pygame's own type, so that no `__init__` of the game's runs."""
    return next(base for base in reversed(type(item).__mro__) if "pygame" in base.__module__)(item)
