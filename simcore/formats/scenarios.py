"""Loads scenario and level files, and the other files that they name."""

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from simcore.errors import ScenarioError
from simcore.files import FilePath, read_text
from simcore.formats.documents import in_file, parse_document, read_document, resolve_path
from simcore.formats.importers.convert import NO_OPTIONS, ImportOptions, identify
from simcore.formats.overlay import lowercase_keys, without_file_keys
from simcore.formats.programs import with_absolute_paths
from simcore.formats.scripts import read_script, with_drawings
from simcore.formats.sources import LevelLoader, SourceKeys, top_table
from simcore.model.game import GameSource
from simcore.model.inputs import KeyInput
from simcore.model.level import Level, bodies_in
from simcore.model.problems import explained
from simcore.model.scenario import Scenario


class LoadedLevel(NamedTuple):
    level: Level
    data: dict[str, Any]  # The same level as a file of its own would hold it.
    loader: LevelLoader


def load_scenario(path: FilePath) -> Scenario:
    """Reads a TOML or JSON scenario. The result holds its level and script, and needs no file again."""
    return _load_scenario(Path(path), NO_OPTIONS)


def _load_scenario(file: Path, options: ImportOptions) -> Scenario:
    data, loader = _scenario_table(file), LevelLoader()
    named: dict[str, list[Path]] = {"level": loader.files, "script": []}
    if "level" in data:
        data["level"] = _complete(loader.resolved(data["level"], file, options), file)
    home = file
    if isinstance(data.get("script"), str):
        with in_file(f"{file}: script"):
            named["script"] = [home := resolve_path(file, data["script"])]
            data["script"] = read_script(home)
    if isinstance(data.get("script"), list):
        with in_file(_describe_files(file, named["script"])):
            data["script"] = with_drawings(data["script"], home, data.get("level"))
    if isinstance(data.get("game"), str) and data["game"]:
        with in_file(f"{file}: game"):
            data["game"] = _game_source(data["game"], file)
    if "program" in data:
        with in_file(f"{file}: program"):
            data["program"] = with_absolute_paths(data["program"], file)
    try:
        scenario = Scenario.model_validate(data)
    except ScenarioError as error:
        raise ScenarioError(
            "\n".join(_prefix_files(line, file, named) for line in str(error).split("\n"))
        ) from None
    if loader.imported and not scenario.game and any(isinstance(item, KeyInput) for item in scenario.script):
        level, report = scenario.level, loader.imported.report
        if not (report.warning or level.hero_start() or any(body.character for body in bodies_in(level))):
            report.warning = (
                f"{file}: the script presses keys, but the level has no hero; give `hero.position`"
            )
    loader.warn()
    return scenario


def _game_source(name: str, file: Path) -> GameSource:
    """Finds the game that a scenario file names. Its code runs only when the scenario does."""
    from simcore.subjects.game.loading import GameFile, GameModule

    if not name.lower().endswith(".py"):
        if not all(part.isidentifier() for part in name.split(".")):
            raise ScenarioError(f'{name!r} is neither a file that ends in ".py" nor the name of a module')
        return GameModule(name, file.resolve().parent)
    source = read_text(path := resolve_path(file, name))
    return GameFile(name, path.resolve().parent, path=path.resolve(), source=source)


def load_scenario_or_level(file: Path, options: ImportOptions = NO_OPTIONS, **settings: Any) -> Scenario:
    """Loads a scenario, or a level as a scenario with these settings. `options` win over the file's own."""
    if is_scenario(file):
        return _load_scenario(file, options)
    loaded = open_level(file, options)
    loaded.loader.warn()
    return Scenario(level=loaded.level, **settings)


def is_scenario(file: Path) -> bool:
    with suppress(ScenarioError):  # It may be a level in another format; `load_level` will say.
        data = read_document(file)
        return isinstance(data, dict) and not {"level", "program"}.isdisjoint(lowercase_keys(data))
    return ".sim." in file.name


def load_level(
    path: FilePath,
    *,
    name: str | None = None,
    roles: dict[str, str] | None = None,
    legend: FilePath | None = None,
) -> Level:
    """Reads a level file of any format, or the level of a scenario file.

    `name`, `roles` and `legend` mean what they do beside a scenario's `source`.
    """
    loaded = open_level(Path(path), import_options(name, roles, legend))
    loaded.loader.warn()
    return loaded.level


def import_options(name: str | None, roles: dict[str, str] | None, legend: FilePath | None) -> ImportOptions:
    given = {"name": name, "roles": roles or {}}
    with explained(given):
        keys = SourceKeys.model_validate(given)
    return ImportOptions(keys.name, dict(keys.roles) or None, Path(legend) if legend else None)


def open_level(file: Path, options: ImportOptions = NO_OPTIONS) -> LoadedLevel:
    loader = LevelLoader()
    data = loader.level_in(file, options, {})
    level = _complete(data, file)
    with in_file(_describe_files(file, loader.files)):
        return LoadedLevel(Level.model_validate(level), data, loader)


def _complete(level: Any, file: Path) -> Any:
    with in_file(file), explained(level, "level"):
        return without_file_keys(level) if isinstance(level, dict) else level


def _scenario_table(file: Path) -> dict[str, Any]:
    text, suffix = read_text(file), file.suffix.lower()
    with in_file(file):
        kind, data = identify(text, suffix)
        if kind == "grid" and suffix != ".txt":
            kind, data = "own", parse_document(text, suffix)  # A scenario with no key spelt right.
        table = top_table(data) if kind == "own" else None
        if table is None or (
            {"level", "program"}.isdisjoint(table) and not table.keys().isdisjoint(Level.model_fields)
        ):
            raise ScenarioError(f'this is a level, not a scenario; name it in one: level = "{file.name}"')
    return table


def _prefix_files(line: str, file: Path, sources: dict[str, list[Path]]) -> str:
    named = next((files for key, files in sources.items() if line.startswith(key)), [])
    return f"{_describe_files(file, named)}: {line}"


def _describe_files(file: Path, sources: list[Path]) -> str:
    return f"{file} (with {', '.join(map(str, sources))})" if sources else str(file)
