"""Generates a scenario for a level: a place to start, a script, and what to expect."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from simcore.engine.scene import Scene
from simcore.errors import ScenarioError
from simcore.formats.documents import in_file, relative_path
from simcore.formats.importers.convert import ImportOptions
from simcore.formats.scenarios import open_level
from simcore.formats.writing import format_script, inline_toml
from simcore.model.inputs import Hold
from simcore.model.level import Level
from simcore.model.scenario import Scenario
from simcore.runner.simulation import run
from simcore.search.solve import solve
from simcore.starter.doubts import find_doubts
from simcore.starter.hero_start import place_hero

_BUDGET = 60_000  # Ticks of search: some seconds.
_DEFAULT_SCRIPT = [Hold("right", 90, tick=0), Hold("jump", 10, tick=30)]


class GeneratedScenario(NamedTuple):
    text: str
    notes: list[str]  # What was made up.
    warnings: list[str]


def generate_scenario(file: Path, folder: Path, options: ImportOptions) -> GeneratedScenario:
    """Returns a scenario for `folder`. It names the level's file, so edits to the level reach the test."""
    loaded = open_level(file, options)
    level, notes = loaded.level, []
    with in_file(file):
        doubts = find_doubts(loaded)
        if level.hero_start() is None and level.win is None and (placed := place_hero(loaded)):
            level, options = placed.level, replace(options, start=placed.position)
            notes.append(placed.note)
        scenario, note = _choose_script(level)
        outcome = run(scenario).outcome
    notes.append(note)
    keys = {"source": relative_path(folder, file), **options.source_keys(folder)}
    parts = [
        "".join(map(_comment, [*(f"Warning: {doubt}" for doubt in doubts), *notes]))
        + f"ticks = {scenario.ticks}\n",
        format_script(scenario, as_toml=True),
        "[level]\n" + "".join(f"{key} = {inline_toml(value)}\n" for key, value in keys.items()),
        f'[expect]\noutcome = "{outcome}"\n',
    ]
    return GeneratedScenario("\n".join(parts), notes, doubts)


def _comment(text: str) -> str:
    return f"# {''.join(c if c.isprintable() else ' ' for c in text)}\n"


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
