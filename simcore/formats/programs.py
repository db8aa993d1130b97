"""Reads and writes the paths of a scenario's `program`, which a file gives relative to itself."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from simcore.formats.documents import relative_path, resolve_path
from simcore.formats.overlay import lowercase_keys
from simcore.formats.writing import inline_toml, toml_script
from simcore.model.program import is_address
from simcore.model.scenario import Scenario

_PATH_KEYS = ("run", "page", "cwd", "python", "saves")


def with_absolute_paths(program: Any, file: Path) -> Any:
    """Returns the `program` table of a scenario file, made to work from any folder."""
    if not isinstance(program, dict):
        return program
    table = lowercase_keys(program)
    if "module" in table or is_address(str(table.get("page"))):
        table.setdefault("cwd", ".")
    return _with_paths(table, lambda path: str(resolve_path(file, path).absolute()))


def with_relative_paths(program: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Returns a `program` table for a scenario file in this folder."""

    def relative(path: str) -> str:
        with suppress(ValueError):  # It is on another drive.
            return relative_path(folder, Path(path))
        return path

    table = _with_paths(program, relative)
    if table.get("python") != program.get("python") and "/" not in table["python"]:
        table["python"] = f"./{table['python']}"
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


def _with_paths(table: dict[str, Any], change: Callable[[str], str]) -> dict[str, Any]:
    """Changes each path. An interpreter with no folder is a command, found on PATH."""

    def changed(value: Any) -> Any:
        return change(value) if isinstance(value, str) and value and not is_address(value) else value

    is_command = Path(str(table.get("python")).replace("\\", "/")).name == table.get("python")
    new = {
        key: changed(table[key]) for key in _PATH_KEYS if key in table and (key != "python" or not is_command)
    }
    if isinstance(table.get("routes"), dict):
        new["routes"] = {address: changed(path) for address, path in table["routes"].items()}
    return table | new
