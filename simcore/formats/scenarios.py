"""Scenario and level files, and the other files that they name."""

from pathlib import Path
from typing import Any

from simcore.errors import ScenarioError
from simcore.files import FilePath
from simcore.formats.documents import in_file, read_document
from simcore.formats.overlay import lowered, overlay
from simcore.model.level import Level
from simcore.model.problems import explained
from simcore.model.scenario import Scenario, check_format

_MOST_SOURCES = 16  # In a chain of files that each name the next.


def load_scenario(path: FilePath) -> Scenario:
    """Reads a TOML or JSON scenario. The result holds its level and script, and needs no file again."""
    file = Path(path)
    data = _table(file)
    if "level" not in data and not data.keys().isdisjoint(Level.model_fields):
        raise ScenarioError(f'{file}: this is a level, not a scenario; name it in one: level = "{file.name}"')
    sources: dict[str, list[Path]] = {"level": [], "script": []}
    if "level" in data:
        data["level"] = _resolved(data["level"], file, sources["level"])
    if isinstance(data.get("script"), str):
        sources["script"] = [_beside(file, data["script"])]
        with in_file(f"{file}: script"):
            data["script"] = _script(sources["script"][0])
    try:
        return Scenario.model_validate(data)
    except ScenarioError as error:
        raise ScenarioError(
            "\n".join(_blame(line, file, sources) for line in str(error).split("\n"))
        ) from None


def load_level(path: FilePath) -> Level:
    """Reads a level file, or the level of a scenario file."""
    file, sources = Path(path), list[Path]()
    data = _level_in(file, sources)
    with in_file(_with(file, sources)):
        return Level.model_validate(data)


def _blame(line: str, file: Path, sources: dict[str, list[Path]]) -> str:
    named = next((files for key, files in sources.items() if line.startswith(key)), [])
    return f"{_with(file, named)}: {line}"


def _with(file: Path, sources: list[Path]) -> str:
    return f"{file} (with {', '.join(map(str, sources))})" if sources else str(file)


def _table(file: Path) -> dict[str, Any]:
    data = read_document(file)
    if not isinstance(data, dict):
        raise ScenarioError(
            f"{file}: must hold a table, not a {'list' if isinstance(data, list) else 'value'}"
        )
    data = lowered(data)
    with in_file(file), explained(data):
        check_format(data.get("format"))
    return data


def _beside(file: Path, name: str) -> Path:
    return file.parent / name.replace("\\", "/")  # A scenario written on Windows must open everywhere.


def _script(file: Path) -> Any:
    data = read_document(file)
    script = lowered(data).get("script") if isinstance(data, dict) else data
    if not isinstance(script, list):
        raise ScenarioError(f"{file}: must hold a list of inputs, by itself or as `script`")
    return script


def _level_in(file: Path, sources: list[Path]) -> Any:
    data = _table(file)
    level = (
        data["level"]
        if "level" in data
        else {k: v for k, v in data.items() if k not in ("format", "$schema")}
    )
    return _resolved(level, file, sources)


def _resolved(level: Any, file: Path, sources: list[Path]) -> Any:
    """A level's data with its `source` read in. `sources` gains each file that is read."""
    changes = (
        {"source": level} if isinstance(level, str) else lowered(level) if isinstance(level, dict) else {}
    )
    if "source" not in changes:
        return level
    name = changes.pop("source")
    with in_file(f"{file}: level.source"):
        if not isinstance(name, str):
            raise ScenarioError("must be the path of a level file")
        source = _beside(file, name)
        if source in sources or len(sources) == _MOST_SOURCES:
            raise ScenarioError(f"level files name each other in a ring, or more than {_MOST_SOURCES} deep")
        sources.append(source)
        base = _level_in(source, sources)
        if not isinstance(base, dict):
            raise ScenarioError(f"{source}: its level must be a table")
    with in_file(file), explained(changes, "level"):
        return overlay(base, changes)
