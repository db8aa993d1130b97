"""Keeps a graph of everything that the game can reach, and reports what changed in it at each tick.

The graph is remembered, so a tick reads again only the objects that the `Watcher` found changed. Each object
is named for one path to it, as in `game.player`, and keeps that name while the path leads to it. A member of
a collection is named for its class, as in `Goomba#3`, and keeps that name for life. One that replaces
another within a tick takes its name, since many games rebuild their labels or tiles on every frame.

An indirect path, such as one through a closure, never affects the names that ordinary paths give: an object
that has only such a path is a node apart, with numbers of its own, as in `spawner.Goomba#1`.
"""

from __future__ import annotations

import heapq
import itertools
from collections import Counter, deque
from typing import Any

from ..secrets import MASKER
from ..source import GameSource
from .changes import Changes
from .kinds import Kinds
from .nodes import Node, Part
from .readers import Key, Reader
from .roots import Roots
from .watcher import Watcher

_LONGEST_PATH = 8  # An object further than this from a root is named for its class.
_DEEPEST = 24  # Containers within containers, further than this, are left out.


class Capture:
    def __init__(self, source: GameSource, watch: list[str], ignore: list[str]) -> None:
        self._kinds, self._watcher, self._changes = Kinds(source), Watcher(), Changes(watch, ignore)
        self._roots = Roots(source, self._changes.note)
        self._root = self._new_node(None, self._roots)
        self._root.place("", None, "", depth=0)
        self._nodes: dict[int, Node] = {}  # By the object's id.
        self._holders: dict[int, dict[tuple[Node, Key], None]] = {}  # The links to each object, in order.
        self._counts: Counter[str] = Counter()
        self._order = itertools.count()
        # Members that left a collection in this tick.
        self._replaced: dict[tuple[str, type], deque[Node]] = {}

    def changes(self) -> dict[str, Any]:
        """Returns what has changed since the last call."""
        self._roots.is_mid_tick = False
        self._update()
        return self._changes.take()

    def release(self) -> None:
        """Lets go, within a tick, of what the game has dropped, so that its finalizers run."""
        self._roots.is_mid_tick = True
        self._update()

    def _update(self) -> None:
        secrets = len(MASKER.known)
        touched: dict[Node, list[Key]] = {self._root: [Part.VIEW]}
        for node, key in self._watcher.changed():
            if key is not Part.VIEW or not node.update_scalars():
                touched.setdefault(node, []).append(key)
        new_links: list[tuple[Node, Key]] = []
        orphans: list[Node] = []
        for node, keys in touched.items():
            self._refresh(node, keys, new_links, orphans)
        # All that goes must go before anything is named, since a new object may take an old one's name.
        detached = self._detach(orphans)
        for node in touched:
            if node.name is not None:
                node.publish()
        for node in detached:
            new_links += self._holders.get(id(node.value), ())
        self._attach(new_links, detached)
        for node in detached:
            if node.name is None and self._nodes.get(id(node.value)) is node:
                self._discard(node)
        self._replaced.clear()
        if len(MASKER.known) > secrets:  # What was published before the new one was found may hold it.
            for node in (self._root, *self._nodes.values()):
                if node.name is not None:
                    node.publish_all()

    def _new_node(self, value: Any, reader: Reader) -> Node:
        return Node(value, reader, self._kinds, self._watcher, self._changes)

    def _refresh(
        self, node: Node, keys: list[Key], new_links: list[tuple[Node, Key]], orphans: list[Node]
    ) -> None:
        was_body = node.pose is not None
        lost, gained = node.refresh(keys)
        for key, value in lost:
            self._unlink(node, key, value)
            child = self._nodes.get(id(value))
            if child and child.link == (node, key):
                orphans.append(child)
        for key in gained:
            self._holders.setdefault(id(node.links[key][0]), {})[node, key] = None
            new_links.append((node, key))
        if was_body != (node.pose is not None):  # Its variables now belong elsewhere.
            orphans.append(node)

    def _unlink(self, node: Node, key: Key, value: Any) -> None:
        holders = self._holders[id(value)]
        del holders[node, key]
        if not holders:
            del self._holders[id(value)]

    def _detach(self, orphans: list[Node]) -> list[Node]:
        """Takes the names from these nodes, and from all that were named through them."""
        detached = []
        for node in orphans:  # It grows.
            if node.name is not None:
                if node.numbered_name:
                    self._replaced.setdefault((node.collection, type(node.value)), deque()).append(node)
                node.withdraw()
                detached.append(node)
                for key, (value, _) in node.links.items():
                    child = self._nodes.get(id(value))
                    if child and child.link == (node, key):
                        orphans.append(child)
        return detached

    def _attach(self, links: list[tuple[Node, Key]], detached: list[Node]) -> None:
        """Names whatever these links lead to that has no name, by the best link first."""
        queue = [self._ranked(holder, key) for holder, key in links if holder.name is not None]
        heapq.heapify(queue)
        while queue:
            indirect, *_, holder, key = heapq.heappop(queue)
            if holder.name is None:
                continue
            value, reader = holder.links[key]
            node = self._nodes.get(id(value))
            if holder.depth > _DEEPEST and not reader.is_object:
                self._changes.note(f"containers more than {_DEEPEST} deep", holder.name)
                continue
            if node and node.name is not None:
                if indirect or not node.is_indirect:
                    continue
                for lost in self._detach([node]):  # An ordinary path has been found to it.
                    detached.append(lost)
                    for link in self._holders.get(id(lost.value), ()):
                        if link[0].name is not None and link[0].leads_indirectly(link[1]):
                            heapq.heappush(queue, self._ranked(*link))
            if node and node.is_indirect != indirect:
                self._discard(node)
                node = None
            node = self._nodes[id(value)] = node or self._new_node(value, reader)
            node.is_indirect = indirect
            name, depth = self._name(node, holder, key)
            if self._changes.ignored(name):
                self._discard(node)
                node = self._nodes[id(value)] = self._new_node(value, reader)
                # It is never read, and its name keeps other links from reaching it.
                node.name, node.is_indirect = name, indirect
            else:
                if not node.is_read:
                    self._refresh(node, [Part.VIEW], [], [])
                self._place(node, name, depth, holder, key)
                for inner in node.links:
                    heapq.heappush(queue, self._ranked(node, inner))
            node.link, node.collection = (holder, key), holder.name

    def _ranked(self, holder: Node, key: Key) -> tuple[bool, int, int, int, Node, Key]:
        value = holder.links[key][0]
        if holder is self._root and key in self._roots.weak:
            rank = 4
        elif isinstance(key, str):
            rank = 0
        elif (holder.name, type(value)) in self._replaced and self._is_new(value):
            rank = 3  # By then it is known which of the old members are gone.
        else:
            rank = 2 if holder.reader.is_group else 1
        return holder.leads_indirectly(key), rank, holder.depth, next(self._order), holder, key

    def _is_new(self, value: Any) -> bool:
        return id(value) not in self._nodes or self._nodes[id(value)].is_indirect

    def _name(self, node: Node, holder: Node, key: Key) -> tuple[str, int]:
        if not node.numbered_name and isinstance(key, str):
            if holder.depth < _LONGEST_PATH or not node.reader.is_object:
                return f"{holder.name}{key}".lstrip("."), holder.depth + 1
        replaced = self._replaced.get((holder.name or "", type(node.value)))
        while replaced and not node.numbered_name:
            if (old := replaced.popleft()).name is None and old.is_indirect == node.is_indirect:
                node.numbered_name, old.numbered_name = old.numbered_name, ""
        if not node.numbered_name:
            kind = type(node.value).__name__
            if node.is_indirect:
                kind = f"{(holder.name or '').partition('.')[0].partition('#')[0]}.{kind}"
            self._counts[kind] += 1
            node.numbered_name = f"{kind}#{self._counts[kind]}"
        return node.numbered_name, 1

    def _place(self, node: Node, name: str, depth: int, holder: Node, key: Key) -> None:
        if node.pose is not None:
            body, prefix = name, ""
        elif holder.body and not node.numbered_name:
            body, prefix = holder.body, f"{holder.prefix}{key}"
        else:
            body, prefix = None, name
        node.inherit(holder, key)
        node.place(name, body, prefix, depth)

    def _discard(self, node: Node) -> None:
        del self._nodes[id(node.value)]
        for key, (value, _) in node.links.items():
            self._unlink(node, key, value)
        node.close()
