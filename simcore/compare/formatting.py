"""Formats values and counts for explanations, and reports progress."""

import json
import logging
from collections.abc import Sequence
from typing import Any

progress = logging.getLogger("simcore.progress")  # The command line shows its messages if work is slow.

GOLDEN, NEW = "golden", "new run"  # What explanations and pages call the two runs.

_MAX_LENGTH = 72
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def format_value(value: Any) -> str:
    """Formats a value as in a scenario file, and shortens it if it is long."""
    text = _to_toml(value)
    return text if len(text) <= _MAX_LENGTH else text[: _MAX_LENGTH - 1] + "…"


def from_difference(a: str, b: str) -> tuple[str, str]:
    """Cuts the start that two texts share, if they would else be shortened to before they differ."""
    shared = next((n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    if max(len(a), len(b)) + 2 <= _MAX_LENGTH or shared <= _MAX_LENGTH // 2:
        return a, b
    start = shared - _MAX_LENGTH // 4
    return f"…{a[start:]}", f"…{b[start:]}"


def _to_toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_to_toml(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_to_toml, value[:_MAX_LENGTH])) + "]"
    return json.dumps(value, ensure_ascii=False, default=repr).removesuffix(".0")


def format_pair(a: float, b: float) -> tuple[str, str]:
    """Formats two numbers with enough digits to show how they differ."""
    for digits in range(6, 17):
        if f"{a:.{digits - 1}g}" != f"{b:.{digits - 1}g}":
            return f"{a:.{digits}g}", f"{b:.{digits}g}"
    return repr(a), repr(b)


def format_size(size: float) -> str:
    return f"{size:,.0f}" if size >= 100 else f"{size:.3g}"


def pluralize(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def spell_number(count: int) -> str:
    return _NUMBERS[count] if count < len(_NUMBERS) else f"{count:,}"


def truncate(items: Sequence[str], most: int) -> list[str]:
    return list(items) if len(items) <= most + 1 else [*items[:most], f"and {len(items) - most:,} more"]
