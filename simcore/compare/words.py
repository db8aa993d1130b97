"""Values and counts, as they read in an explanation."""

import json
from collections.abc import Sequence
from typing import Any

_LONGEST = 72
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def shown(value: Any) -> str:
    """As it would be written in a scenario, and cut short if it is long."""
    text = _written(value)
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"


def _written(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_written(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_written, value[:_LONGEST])) + "]"
    return json.dumps(value, ensure_ascii=False, default=repr).removesuffix(".0")


def told_apart(a: float, b: float) -> tuple[str, str]:
    """Two numbers, with digits enough to show how they differ."""
    for digits in range(6, 17):
        if f"{a:.{digits - 1}g}" != f"{b:.{digits - 1}g}":
            return f"{a:.{digits}g}", f"{b:.{digits}g}"
    return repr(a), repr(b)


def amount(size: float) -> str:
    return f"{size:,.0f}" if size >= 100 else f"{size:.3g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def spelt(count: int) -> str:
    return _NUMBERS[count] if count < len(_NUMBERS) else f"{count:,}"


def few(items: Sequence[str], most: int) -> list[str]:
    return list(items) if len(items) <= most + 1 else [*items[:most], f"and {len(items) - most:,} more"]
