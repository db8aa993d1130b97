"""Filters, builds and saves scripts."""

from collections.abc import Iterable
from typing import Any

from simcore.files import FilePath, atomic_write
from simcore.formats.writing import format_json
from simcore.model.inputs import Curve, Hold, Input, Pen, Press, Release, Stroke, script_adapter
from simcore.model.level import Level, PenSettings
from simcore.model.scenario import Scenario

Script = list[Input]
Keys = tuple[str, ...]  # Sorted, as the order in which a script presses them.
Move = tuple[Keys, int]  # The keys that are down, and for how many ticks.

KEY_INPUTS = Press, Release, Hold
PEN_INPUTS = Pen, Stroke, Curve


def with_changes(scenario: Scenario, **changes: Any) -> Scenario:
    """Copies the scenario with these fields changed, unvalidated for speed.

    Whatever a search returns is validated again.
    """
    return Scenario.model_construct(
        scenario.model_fields_set | changes.keys(), **{**dict(scenario), **changes}
    )


def without(script: Script, kinds: tuple[type, ...]) -> Script:
    return [item for item in script if not isinstance(item, kinds)]


def is_drawing_level(level: Level) -> bool:
    """Whether the player is meant to draw: every level has a pen, but a platformer's is left as it comes."""
    return level.pen.strokes != 0 and (level.hero_start() is None or level.pen != PenSettings())


def moves_to_holds(moves: Iterable[Move]) -> Script:
    """Returns a `hold` for each unbroken time that a key is down."""
    spans: list[tuple[int, str, int]] = []
    since: dict[str, int] = {}
    tick = 0
    for keys, ticks in (*moves, ((), 0)):
        spans += [(since.pop(key), key, tick) for key in list(since) if key not in keys]
        since |= {key: tick for key in keys if key not in since}
        tick += ticks
    return [Hold(key, end - start, tick=start) for start, key, end in sorted(spans)]


def input_data(item: Input) -> dict[str, Any]:
    (data,) = script_adapter().dump_python([item], mode="json", exclude_defaults=True)
    return dict(_whole(data))


def scenario_data(scenario: Scenario) -> dict[str, Any]:
    """Returns the scenario as plain data that needs no other file, less the defaults."""
    rest = with_changes(scenario, script=[]).model_dump(mode="json", by_alias=True, exclude_defaults=True)
    return {"ticks": scenario.ticks, "script": list(map(input_data, scenario.script)), **_whole(rest)}


def save_scenario(scenario: Scenario, path: FilePath) -> None:
    """Writes the scenario as JSON, with an input, a body or a row of tiles on each line."""
    with atomic_write(path) as file:
        file.write(format_json(scenario_data(scenario)).encode())


def _whole(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _whole(value) for key, value in data.items()}
    if isinstance(data, list):
        return list(map(_whole, data))
    return (
        int(data) if isinstance(data, float) and repr(data).endswith(".0") and repr(data) != "-0.0" else data
    )
