"""Generates a scenario for a level: a place to start, a script, and what to expect."""

from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from simcore.engine.outlines import merged_outlines
from simcore.engine.scene import Scene
from simcore.errors import ScenarioError
from simcore.formats.documents import in_file, relative_path
from simcore.formats.overlay import with_hero_defaults
from simcore.formats.scenarios import LoadedLevel, open_level
from simcore.formats.writing import format_script, inline_toml
from simcore.geometry.maths import Point
from simcore.model.base import BLOCKING
from simcore.model.inputs import Hold
from simcore.model.level import Hero, Level
from simcore.model.scenario import Scenario
from simcore.runner.simulation import Simulation, run
from simcore.search.solving import solve

_BUDGET = 60_000  # Ticks of search: some seconds.
_MAX_FLOORS = 20
_DEFAULT_SCRIPT = [Hold("right", 90, tick=0), Hold("jump", 10, tick=30)]


class GeneratedScenario(NamedTuple):
    text: str
    notes: list[str]  # What was made up.


def generate_scenario(
    file: Path, folder: Path, name: str | None, roles: dict[str, str], legend: Path | None
) -> GeneratedScenario:
    """Returns a scenario for `folder`. It names the level's file, so edits to the level reach the test."""
    loaded = open_level(file, name, roles, legend)
    source = {"source": _path_from(folder, file), "name": name, "roles": roles}
    keys: dict[str, object] = {**source, "legend": legend and _path_from(folder, legend)}
    level, notes = loaded.level, []
    with in_file(file):
        if level.hero_start() is None and level.win is None and (placed := _with_hero(loaded)):
            level, (x, y) = placed
            keys["hero"] = {"position": [x, y]}
            notes.append(f"The level marks no start, so the hero is on its widest floor, at [{x:g}, {y:g}].")
        scenario, note = _choose_script(level)
        outcome = run(scenario).outcome
    notes.append(note)
    parts = [
        "".join(f"# {line}\n" for line in notes) + f"ticks = {scenario.ticks}\n",
        format_script(scenario, as_toml=True),
        "[level]\n" + "".join(f"{key} = {inline_toml(value)}\n" for key, value in keys.items() if value),
        f'[expect]\noutcome = "{outcome}"\n',
    ]
    return GeneratedScenario("\n".join(parts), notes)


def _path_from(folder: Path, file: Path) -> str:
    try:
        return relative_path(folder, file)
    except ValueError:
        return (file.parent.resolve() / file.name).as_posix()


def _with_hero(loaded: LoadedLevel) -> tuple[Level, Point] | None:
    """Returns the level with a hero near the left end of the widest floor that it can stand on."""
    width, height = Hero.model_validate(loaded.data.get("hero_defaults", {})).size
    for left, right, y in _floors(loaded.level)[:_MAX_FLOORS]:
        start = round(min(left + 1.5 * width, (left + right) / 2.0), 3), y + height / 2.0
        with suppress(ScenarioError):  # There is no room for it here.
            level = Level.model_validate(with_hero_defaults({**loaded.data, "hero": {"position": start}}))
            trial = Simulation(level)
            if trial.step().bodies["hero"].grounded and trial.outcome == "undecided":
                return level, start
    return None


def _floors(level: Level) -> list[tuple[float, float, float]]:
    """Returns the flat edges that face up, widest first. The topmost come last, as they may be a roof."""
    edges = [
        (x1, x0, y0)
        for role, (outer, holes) in merged_outlines(level)
        if role in BLOCKING
        for loop in (outer, *holes)
        for (x0, y0), (x1, y1) in pairwise([*loop, loop[0]])
        if y0 == y1 and x1 < x0
    ]
    top = max((y for _, _, y in edges), default=0.0)
    return sorted(edges, key=lambda edge: (edge[2] == top, edge[0] - edge[1]))


def _choose_script(level: Level) -> tuple[Scenario, str]:
    has_hero, scene = level.hero_start() is not None, Scene(level)
    if not has_hero and not scene.moving and level.win is None:
        raise ScenarioError(
            "nothing in it moves, and there is no floor for a hero; `simcore import` shows what was read"
        )
    why = "The level has no goal"
    if level.win or (has_hero and scene.named("goal")):
        result = solve(Scenario(level=level), budget=_BUDGET, workers=1)
        if result.found:
            return result.scenario, "The script was found by `simcore solve`."
        why = f"No solution was found in {result.searched:,} ticks of search"
    what = "only runs and jumps" if has_hero else "is empty"
    scenario = Scenario(level=level, script=[*_DEFAULT_SCRIPT] if has_hero else [], ticks=180)
    return scenario, f"{why}, so the script {what}. Record your own with `simcore play`."
