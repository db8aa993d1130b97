"""Writes a scenario that a search has made, with its level written in."""

from pathlib import Path
from typing import Any

from simcore.files import FilePath, atomic_write
from simcore.formats.documents import relative_path
from simcore.formats.programs import with_relative_paths
from simcore.formats.writing import format_json
from simcore.model.game import GameSource, game_name
from simcore.model.inputs import Input, script_adapter
from simcore.model.scenario import Scenario, with_changes
from simcore.subjects.game.game import Game
from simcore.subjects.game.loading import GameFile, GameModule, handlers_of


def input_data(item: Input) -> dict[str, Any]:
    (data,) = script_adapter().dump_python([item], mode="json", exclude_defaults=True)
    return dict(_whole_floats_as_ints(data))


def scenario_data(scenario: Scenario) -> dict[str, Any]:
    """Returns the scenario as plain data with its level written in, less the defaults."""
    rest = with_changes(scenario, script=[]).model_dump(mode="json", by_alias=True, exclude_defaults=True)
    return {
        "ticks": scenario.ticks,
        "script": list(map(input_data, scenario.script)),
        **_whole_floats_as_ints(rest),
    }


def validated(data: dict[str, Any], original: Scenario) -> Scenario:
    """Makes a scenario from data that came from the original, and so may run its code."""
    return Scenario.model_validate(data | {"game": original.game} if original.game else data)


def data_for_file(scenario: Scenario, folder: Path) -> dict[str, Any]:
    """As `scenario_data`, with its paths relative to the folder."""
    data = scenario_data(scenario)
    if scenario.game:
        data["game"] = _name_from(folder, scenario.game)
    if scenario.program:
        data["program"] = with_relative_paths(data["program"], folder)
    return data


def save_scenario(scenario: Scenario, path: FilePath) -> None:
    """Writes the scenario as JSON, with an input, a body or a row of tiles on each line."""
    with atomic_write(path) as file:
        file.write(format_json(data_for_file(scenario, Path(path).parent)).encode())


def _name_from(folder: Path, game: GameSource | str) -> str:
    """Returns what a scenario file in this folder must call the game."""
    file = None
    if isinstance(game, GameModule):
        file = game.path if isinstance(game, GameFile) else game.folder / f"{game.name}.py"
    elif isinstance(game, Game) and (handlers := handlers_of(game)):
        file = Path(getattr(getattr(handlers[0].function, "__code__", None), "co_filename", ""))
    if not (file and file.is_file()):
        return game_name(game)
    try:
        return relative_path(folder, file)
    except ValueError:  # It is on another drive.
        return file.resolve().as_posix()


def _whole_floats_as_ints(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _whole_floats_as_ints(value) for key, value in data.items()}
    if isinstance(data, list):
        return list(map(_whole_floats_as_ints, data))
    is_whole = isinstance(data, float) and repr(data).endswith(".0") and repr(data) != "-0.0"
    return int(data) if is_whole else data
