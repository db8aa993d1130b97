"""Finds which of many things have changed, with the loops in C.

This runs on everything that a game holds at every tick, so its cost is the cost of capture.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from itertools import chain, compress, count, repeat
from operator import is_not, ne
from typing import Any


class Watcher:
    """Each thing is watched under a token, which `changed` returns. A token is then watched afresh."""

    def __init__(self) -> None:
        self._views: dict[Hashable, Any] = {}
        self._items: dict[Hashable, tuple[Any, ...]] = {}
        self._lengths: dict[Hashable, int] = {}
        self._values: dict[Hashable, Any] = {}
        self._copies: dict[Hashable, Any] = {}
        self._samplers: dict[Hashable, Callable[[], Any]] = {}
        self._samples: dict[Hashable, Any] = {}

    def watch_items(self, token: Hashable, view: Any) -> None:
        """Watches a list, or a live view of a dict, for any item to be added, removed or replaced."""
        self._views[token], self._items[token], self._lengths[token] = view, tuple(view), len(view)

    def replaced(self, token: Hashable) -> list[int] | None:
        """Returns the places of the replaced items, and watches afresh. None if the length changed."""
        old, new = self._items[token], tuple(self._views[token])
        if len(old) != len(new):
            return None
        self._items[token] = new
        return list(compress(count(), map(is_not, old, new)))

    def watch_value(self, token: Hashable, value: Any, copy: Any) -> None:
        """Watches a mutable value until it differs from its copy."""
        self._values[token], self._copies[token] = value, copy

    def watch_sample(self, token: Hashable, sampler: Callable[[], Any]) -> None:
        """Watches what a function returns. This is the slowest way."""
        self._samplers[token], self._samples[token] = sampler, sampler()

    def forget(self, token: Hashable) -> None:
        if token in self._views:
            del self._views[token], self._items[token], self._lengths[token]
        if token in self._values:
            del self._values[token], self._copies[token]
        if token in self._samplers:
            del self._samplers[token], self._samples[token]

    def changed(self) -> list[Any]:
        views = self._views
        resized = map(ne, map(len, views.values()), self._lengths.values())
        replaced = map(any, map(map, repeat(is_not), views.values(), self._items.values()))
        samples = [sampler() for sampler in self._samplers.values()]
        found = chain(
            compress(views, resized),
            compress(views, replaced),
            _unequal(self._values, self._values.values(), self._copies),
            _unequal(self._samplers, samples, self._samples),
        )
        return list(dict.fromkeys(found))


def _unequal(tokens: dict[Hashable, Any], now: Any, before: dict[Hashable, Any]) -> list[Hashable]:
    try:
        return list(compress(tokens, map(ne, now, before.values())))
    except Exception:  # Something such as an array has been put into plain data, and will not be compared.
        return list(tokens)
