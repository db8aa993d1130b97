"""Fixes the orders that differ from run to run: of objects in a set, and of files in a folder."""

from __future__ import annotations

import builtins
import gc
import itertools
import os
import pathlib
import sys
import weakref
from functools import partial
from typing import Any

from ..imports import ImportHook
from ..instrument import STABLE_HASH
from .builtin_types import replace_method

_LIBRARY_CLASSES = {
    "pygame.sprite": ("Sprite", "AbstractGroup"),
    "pymunk": ("Body", "Shape", "Constraint"),
    "arcade": ("BasicSprite", "SpriteList"),
}

_HASH = "__hash__"
_HASH_SLOT = 15  # The place of `tp_hash` in a type, counted in pointers.
_NONE_HASH = 0xFCA86420  # As from Python 3.12 on.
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
    hook.after("glob", partial(_sort_results, "glob"))
    _sort_results("listdir", os)
    _sort_scandir()
    if sys.version_info < (3, 12):
        _fix_hash_of_none()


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


def _fix_hash_of_none() -> None:
    """Gives `None` a constant hash. Its own is its address, which orders any set of tuples that hold it."""
    try:
        import ctypes
    except ImportError:
        return

    def slot(kind: type) -> Any:
        return ctypes.c_void_p.from_address(id(kind) + _HASH_SLOT * ctypes.sizeof(ctypes.c_void_p))

    def holds_none(key: object) -> bool:
        return key is None or (isinstance(key, tuple) and any(map(holds_none, key)))

    tracked = gc.get_objects()
    tables = {id(one): one for one in tracked + gc.get_referents(*tracked) if type(one) in (dict, set)}
    stale = [
        (table, list(table.items() if type(table) is dict else table))
        for table in tables.values()
        if not {str, int}.issuperset(map(type, table)) and any(map(holds_none, table))
    ]
    replace_method(type(None), _HASH, _NONE_HASH.__int__)
    slot(type(None)).value = slot(type("", (), {_HASH: id})).value  # The function that calls `__hash__`.
    for table, items in stale:
        table.clear()
        table.update(items)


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


def _sort_results(name: str, module: Any) -> None:
    real = getattr(module, name)
    setattr(module, name, partial(lambda *args, **options: sorted(real(*args, **options))))


def _sort_scandir() -> None:
    """Sorts what `os.walk` and pathlib find."""
    real = os.scandir

    class Entries:
        def __init__(self, *args: Any, **options: Any) -> None:
            with real(*args, **options) as entries:
                self._entries = iter(sorted(entries, key=lambda entry: entry.name))

        def __next__(self) -> Any:
            return next(self._entries)

        def __iter__(self) -> Any:
            return self

        def close(self, *exception: object) -> None:
            self._entries = iter(())

        __enter__, __exit__ = __iter__, close

    os.scandir = Entries  # type: ignore[assignment]
    if accessor := getattr(pathlib, "_NormalAccessor", None):  # Before Python 3.11, it keeps the real ones.
        accessor.scandir, accessor.listdir = Entries, staticmethod(os.listdir)
    if globber := getattr(sys.modules.get("glob"), "_StringGlobber", None):  # So does this, from 3.13 on.
        globber.scandir = Entries
