"""Fixes the orders that differ from run to run: of objects in a set, and of files in a folder."""

from __future__ import annotations

import builtins
import itertools
import sys
import weakref
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from types import FunctionType
from typing import Any

from ..imports import ImportHook
from ..instrument import STABLE_HASH
from .builtin_types import fix_hash_of_none, replace_iter, replace_method

_LIBRARY_CLASSES = {
    "pygame.sprite": ("Sprite", "AbstractGroup"),
    "pymunk": ("Body", "Shape", "Constraint"),
    "arcade": ("BasicSprite", "SpriteList"),
}

_HASH = "__hash__"
_NAMED, _REAL_POP = (type, FunctionType), set.pop
_SWEEP_EVERY = 4096  # New objects in `_slotted`.

_numbers: dict[int, int] = {}  # By the object's id.
_references: dict[int, weakref.ref[Any]] = {}
_counter = itertools.count(1)
_slotted: dict[
    int, tuple[object, int]
] = {}  # By id: objects that take no weak reference, with their numbers.
_slotted_counter = itertools.count(1)


def install(hook: ImportHook) -> None:
    setattr(builtins, STABLE_HASH, _give_stable_hash)
    for module, names in _LIBRARY_CLASSES.items():
        hook.after(module, partial(_patch_classes, names))
    hook.after("glob", _sort_glob)
    with suppress(ImportError):  # A Python may lack ctypes.
        if sys.version_info < (3, 12):
            fix_hash_of_none()
        for kind in (set, frozenset):
            replace_iter(kind, _in_order_of_names(kind.__iter__))
        replace_method(set, "pop", _pop)


def _in_order_of_names(real: Callable[[Any], Iterator[Any]]) -> Callable[[Any], Iterator[Any]]:
    """A class or function is hashed by its address, and another hash would slow every look-up of a type."""

    def __iter__(self: Any) -> Iterator[Any]:
        if issubclass(type(next(real(self), None)), _NAMED):
            if all(issubclass(type(item), _NAMED) for item in real(self)):
                return iter(sorted(real(self), key=_name_and_line))
        return real(self)

    return __iter__


def _name_and_line(item: Any) -> tuple[str, int]:
    return item.__qualname__, item.__code__.co_firstlineno if type(item) is FunctionType else 0


def _pop(self: set[Any]) -> Any:
    item = _REAL_POP(self)
    if issubclass(type(item), _NAMED):
        set.add(self, item)
        set.remove(self, item := next(set.__iter__(self)))
    return item


def _stable_hash(self: object) -> int:
    """Numbers objects in the order in which they are first hashed. Python's own hash is their address."""
    key = id(self)
    if not type(self).__weakrefoffset__:
        return _slotted[key][1] if key in _slotted else _number_slotted(self)
    if key not in _numbers:
        _numbers[key] = next(_counter)
        _references[key] = weakref.ref(self, partial(_forget, key))
    return _numbers[key]


def _number_slotted(item: object) -> int:
    """Keeps the object, so that no other gets its id, until a sweep finds that nothing else refers to it."""
    number = next(_slotted_counter)
    if number % _SWEEP_EVERY == 0:
        for key in [key for key, kept in _slotted.items() if sys.getrefcount(kept[0]) <= 2]:
            del _slotted[key]
    _slotted[id(item)] = item, number
    return number


def _forget(key: int, reference: object) -> None:
    del _numbers[key], _references[key]


def _give_stable_hash(kind: Any) -> Any:
    if not isinstance(kind, type):  # Another decorator has replaced the class.
        return kind
    hashes = (vars(base)[_HASH] for base in kind.__mro__ if _HASH in vars(base))
    inherited: object = kind.__hash__
    own = next(method for method in hashes if method is not _stable_hash)
    if own is object.__hash__:
        setattr(kind, _HASH, _stable_hash)
    elif inherited is _stable_hash:  # One base's stable hash must not hide another's real one.
        setattr(kind, _HASH, own)
    return kind


def _patch_classes(names: tuple[str, ...], module: Any) -> None:
    for name in names:
        _give_stable_hash(getattr(module, name, None))


def _sort_glob(module: Any) -> None:
    """Sorts by whole paths. Each folder's own listing comes sorted from the overlay."""
    real = module.glob
    module.glob = partial(lambda *args, **options: sorted(real(*args, **options)))
