"""Reads and writes the paths of a scenario's `program`, which a file gives relative to itself."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from simcore.formats.documents import relative_path, resolve_path
from simcore.formats.overlay import lowercase_keys
from simcore.formats.writing import inline_toml, toml_script
from simcore.model.scenario import Scenario

_PATH_KEYS = ("run", "cwd", "python", "saves")


def with_absolute_paths(program: Any, file: Path) -> Any:
    """Returns the `program` table of a scenario file, made to work from any folder."""
    if not isinstance(program, dict):
        return program
    table = lowercase_keys(program)
    if "module" in table:
        table.setdefault("cwd", ".")
    return table | {key: str(resolve_path(file, table[key]).absolute()) for key in _paths_in(table)}


def with_relative_paths(program: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Returns a `program` table for a scenario file in this folder."""
    table = dict(program)
    for key in _paths_in(table):
        with suppress(ValueError):  # It is on another drive.
            path = relative_path(folder, Path(table[key]))
            table[key] = f"./{path}" if key == "python" and "/" not in path else path
    return table


def format_program_scenario(scenario: Scenario, folder: Path) -> str:
    """Returns a program's scenario as the text of a TOML file in this folder."""
    data = scenario.model_dump(mode="json", by_alias=True, exclude_none=True, exclude_defaults=True)
    lines = [f"ticks = {scenario.ticks}", *([f"seed = {scenario.seed}"] if scenario.seed else [])]
    lines.append(toml_script(map(_in_whole_pixels, data.get("script", ()))))
    tables = {"program": with_relative_paths(data["program"], folder), "expect": data.get("expect")}
    for name, table in tables.items():
        if table:
            lines += ["", f"[{name}]", *(f"{key} = {inline_toml(value)}" for key, value in table.items())]
    return "\n".join(lines) + "\n"


def _in_whole_pixels(item: dict[str, Any]) -> dict[str, Any]:
    """Writes the mouse's place in whole pixels, as the game gets it."""
    return item | {"at": [round(part) for part in item["at"]]} if "at" in item else item


def _paths_in(table: dict[str, Any]) -> list[str]:
    """Returns the keys that hold a path. An interpreter with no folder is a command, found on PATH."""
    texts = (key for key in _PATH_KEYS if isinstance(table.get(key), str) and table[key])
    return [key for key in texts if key != "python" or "/" in table[key] or "\\" in table[key]]
