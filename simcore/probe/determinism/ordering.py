"""Fixes the orders that differ from run to run: of objects in a set, and of files in a folder."""

from __future__ import annotations

import builtins
import itertools
import os
import weakref
from functools import partial
from typing import Any

from ..imports import ImportHook
from ..instrument import STABLE_HASH

_LIBRARY_CLASSES = {
    "pygame.sprite": ("Sprite", "AbstractGroup"),
    "pymunk": ("Body", "Shape", "Constraint"),
    "arcade": ("BasicSprite", "SpriteList"),
}

_HASH = "__hash__"

_numbers: dict[int, int] = {}  # By the object's id.
_references: dict[int, weakref.ref[Any]] = {}
_counter = itertools.count(1)


def install(hook: ImportHook) -> None:
    setattr(builtins, STABLE_HASH, _give_stable_hash)
    for module, names in _LIBRARY_CLASSES.items():
        hook.after(module, partial(_patch_classes, names))
    hook.after("glob", partial(_sort_results, "glob"))
    _sort_results("listdir", os)
    _sort_walk()


def _stable_hash(self: object) -> int:
    """Numbers objects in the order in which they are first hashed. Python's own hash is their address."""
    key = id(self)
    if key not in _numbers:
        _numbers[key] = next(_counter)
        _references[key] = weakref.ref(self, partial(_forget, key))
    return _numbers[key]


def _forget(key: int, reference: object) -> None:
    del _numbers[key], _references[key]


def _give_stable_hash(kind: Any) -> Any:
    if not isinstance(kind, type):  # Another decorator has replaced the class.
        return kind
    hashes = (vars(base)[_HASH] for base in kind.__mro__ if _HASH in vars(base))
    inherited: object = kind.__hash__
    own = next(method for method in hashes if method is not _stable_hash)
    if own is object.__hash__ and kind.__weakrefoffset__:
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


def _sort_walk() -> None:
    real = os.walk

    def walk(*args: Any, **options: Any) -> Any:
        for folder, folders, files in real(*args, **options):
            folders.sort()
            yield folder, folders, sorted(files)

    os.walk = walk
