"""Changes the ticks in a scenario's file, and leaves its comments and layout as they are."""

import json
from pathlib import Path
from typing import Any

import tomlkit

from simcore.errors import SimcoreError
from simcore.files import atomic_write, read_text
from simcore.formats.writing import format_json
from simcore.model.inputs import Hold
from simcore.model.scenario import Scenario


def write_ticks(file: Path, retimed: Scenario) -> None:
    """`retimed` is the file's own scenario, with other ticks."""
    is_json = file.suffix.lower() == ".json"
    document: Any = (json.loads if is_json else tomlkit.parse)(read_text(file))
    script, expect = _get(document, "script") or [], _get(document, "expect") or {}
    if not isinstance(script, list) or len(script) != len(retimed.script):
        raise SimcoreError(
            f"{file}: its script is in another file; `simcore repair -o` writes a retimed copy"
        )
    _set(document, "ticks", retimed.ticks)
    for table, item in zip(script, retimed.script, strict=True):
        _set(table, "tick", item.tick)
        if isinstance(item, Hold):
            _set(table, "ticks", item.ticks)
    if retimed.expect.by_tick is not None:
        _set(expect, "by_tick", retimed.expect.by_tick)
    for table, checkpoint in zip(_get(expect, "at") or [], retimed.expect.at, strict=True):
        _set(table, "tick", checkpoint.tick)
    with atomic_write(file) as stream:
        stream.write((format_json if is_json else tomlkit.dumps)(document).encode())


def _spelling(table: Any, key: str) -> str:
    return next((name for name in table if name.lower() == key), key)


def _get(table: Any, key: str) -> Any:
    return table.get(_spelling(table, key))


def _set(table: Any, key: str, value: int | None) -> None:
    if _get(table, key) != value:
        table[_spelling(table, key)] = value
