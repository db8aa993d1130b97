"""Changes methods of types that are written in C. A subclass would show in `type`, `repr` and pickles."""

from __future__ import annotations

import gc
import sys
from types import CodeType, FunctionType
from typing import Any

_NONE_HASH = 0xFCA86420  # As from Python 3.12 on.
# The places of `ob_type`, `tp_hash` and `tp_iter`, in pointers, in a CPython that has a GIL.
_TYPE_SLOT, _HASH_SLOT, _ITER_SLOT = 1, 15, 27

_replaced: list[Any] = []  # The interpreter's caches may still point at these.


def replace_method(kind: type, name: str, method: Any) -> None:
    (attributes,) = gc.get_referents(vars(kind))
    _replaced.append(attributes.get(name))
    attributes[name] = method
    getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()


def replace_iter(kind: type, method: Any) -> None:
    calls_the_method = _slot(type("", (), {"__iter__": id}), _ITER_SLOT).value
    if calls_the_method and not _slot(type("", (), {}), _ITER_SLOT).value:  # Else the layout is another.
        replace_method(kind, "__iter__", method)
        _slot(kind, _ITER_SLOT).value = calls_the_method


def _slot(item: object, place: int) -> Any:
    import ctypes

    return ctypes.c_void_p.from_address(id(item) + place * ctypes.sizeof(ctypes.c_void_p))


def fix_hash_of_none() -> None:
    """Gives `None` a constant hash. Before Python 3.12 it is an address, which orders sets of tuples."""
    calls_the_method = _slot(type("", (), {"__hash__": id}), _HASH_SLOT).value
    stale = [(table, list(table.items() if type(table) is dict else table)) for table in _tables_with_none()]
    replace_method(type(None), "__hash__", _NONE_HASH.__int__)
    _slot(type(None), _HASH_SLOT).value = calls_the_method
    for table, items in stale:
        kind = type(table)
        _slot(table, _TYPE_SLOT).value = id(dict if kind is dict else set)  # Thaws a frozen set.
        table.clear()
        table.update(items)
        _slot(table, _TYPE_SLOT).value = id(kind)


def _tables_with_none() -> list[Any]:
    """Returns the dicts and sets that have stored a hash of `None`, those among constants included."""
    found = gc.get_objects()
    codes = [one.__code__ for one in found if type(one) is FunctionType]
    for code in codes:
        codes += (one for one in code.co_consts if type(one) is CodeType)
        found += code.co_consts
    found += gc.get_referents(*(one for one in found if type(one) in (dict, list, tuple)))
    tables = {id(one): one for one in found if type(one) in (dict, set, frozenset)}
    return [one for one in tables.values() if _holds_none(one)]


def _holds_none(keys: Any) -> bool:
    kinds = set(map(type, keys))
    return type(None) in kinds or (
        tuple in kinds and any(_holds_none(key) for key in keys if type(key) is tuple)
    )
