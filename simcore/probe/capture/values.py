"""Turns a game's plain data into variables: numbers, booleans, text and points."""

from __future__ import annotations

import enum
import math
import numbers
import re
import zlib
from collections import deque
from functools import cache
from typing import Any

from ..masking import MASK
from ..secrets import MASKER

SCALARS = frozenset({bool, int, float, str, type(None)})
SEQUENCES = (list, tuple, deque)
SETS = (set, frozenset)

_CONTAINERS = (*SEQUENCES, *SETS)
_LONGEST_TEXT = 120  # Longer text is cut, and gains a checksum of the whole.
_LARGEST_INT = 2**63
_NAMED_ENTRIES = 64  # A dict of plain data with more entries than this is one variable.
_DEEPEST = 6
_MACHINE_SPECIFIC = re.compile(r" at 0x[0-9a-fA-F]{6,}|^(/[^/\s]+/|[A-Za-z]:[\\/])")  # An address or a path.


def is_number(value: object) -> bool:
    return value is not None and isinstance(value, (int, float, numbers.Real)) and not isinstance(value, bool)


def to_point(value: Any) -> list[float] | None:
    """Returns a pair of finite numbers as a point, and anything else as None."""
    if len(value) == 2:
        x, y = value
        if is_number(x) and is_number(y) and abs(x) < _LARGEST_INT and abs(y) < _LARGEST_INT:
            return [float(x), float(y)]
    return None


def from_scalar(value: Any, name: str = "") -> Any:
    """Returns a number, boolean, text or enum as the value of a variable. None means that there is none."""
    kind = type(value)
    if kind is int:
        return value if -_LARGEST_INT <= value < _LARGEST_INT else _shortened(hex(value))
    if kind is float:
        return value if math.isfinite(value) else repr(value)
    if kind is bool or value is None:
        return value
    if isinstance(value, enum.Enum):
        return str(value.name or value.value)
    if isinstance(value, str):
        if MASKER.hides(name, value := str(value)):
            return MASK
        return None if _MACHINE_SPECIFIC.search(value) else _shortened(MASKER.mask(value))
    if hasattr(value, "item"):  # One of numpy's numbers.
        return from_scalar(value.item()) if type(value.item()) in SCALARS else None
    return from_scalar(int(value) if isinstance(value, int) else float(value))


@cache
def is_scalar(kind: type) -> bool:
    return kind in SCALARS or issubclass(kind, (enum.Enum, numbers.Real, str))


def is_plain(value: Any, depth: int = 0, with_dicts: bool = False) -> bool:
    """Whether a value is made of scalars and containers alone, and so is one variable."""
    if isinstance(value, dict):
        if not with_dicts and (depth or len(value) <= _NAMED_ENTRIES):
            return False
        items: Any = [*value, *value.values()]
        with_dicts = True
    elif isinstance(value, _CONTAINERS):
        items = value
    else:
        return is_scalar(type(value))  # type: ignore[arg-type]
    if SCALARS.issuperset(map(type, items)):
        return True
    return depth < _DEEPEST and all(is_plain(item, depth + 1, with_dicts) for item in items)


def copy_plain(value: Any) -> Any:
    """Returns a deep copy that compares equal to plain data until that changes."""
    if isinstance(value, dict):
        return {key: copy_plain(item) for key, item in value.items()}
    if isinstance(value, SETS):
        return set(value)
    if not isinstance(value, SEQUENCES):
        return value
    kind = next(kind for kind in SEQUENCES if isinstance(value, kind))
    return kind(value if SCALARS.issuperset(map(type, value)) else map(copy_plain, value))


def from_plain(value: Any, name: str = "") -> dict[str, Any]:
    """Returns the variables of a plain container, by what each adds to its name."""
    if isinstance(value, SEQUENCES) and (point := to_point(value)):
        return {"": point}
    found = {"": _shortened(_text(value, name))} if value else {}
    return found if isinstance(value, tuple) else {**found, ".length": len(value)}


def from_standard(value: Any) -> Any:
    """Returns one of the standard library's values, such as a decimal or a date, as that of a variable."""
    kind = type(value).__name__
    if kind == "complex":
        return to_point((value.real, value.imag)) or repr(value)
    if kind == "timedelta":
        return value.total_seconds()
    if kind == "Decimal" and value.is_finite():
        return from_scalar(float(value))
    return str(value.replace(tzinfo=None) if hasattr(value, "tzinfo") else value)  # A zone may be the game's.


def from_array(array: Any) -> Any:
    if not hasattr(array, "shape"):  # One of the standard library's.
        return f"array ({len(array)},), checksum {zlib.crc32(array):08x}"
    point = to_point(array.tolist()) if array.shape == (2,) else None
    return point or f"array {array.shape}, checksum {zlib.crc32(array.tobytes()):08x}"


def _text(value: Any, name: str) -> str:
    if isinstance(value, dict):
        pairs = (f"{_text(key, '')}: {_text(item, f'{name}.{key}')}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, SETS):
        return "{" + ", ".join(sorted(_text(item, name) for item in value)) + "}"
    if isinstance(value, SEQUENCES):
        only_numbers = {int, float, bool}.issuperset(map(type, value))
        return repr(list(value)) if only_numbers else f"[{', '.join(_text(item, name) for item in value)}]"
    return repr(from_scalar(value, name))


def _shortened(text: str) -> str:
    data = text.encode(errors="backslashreplace")
    if len(text) <= _LONGEST_TEXT:
        return data.decode()
    start = data.decode()[: _LONGEST_TEXT // 2]
    mask = (
        MASK if MASK in text and MASK not in start else ""
    )  # A comparison must still see that it is masked.
    return f"{start}…{mask} checksum {zlib.crc32(data):08x}"
