"""Loads what is played: a level, or a scenario's level and game."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simcore.errors import ScenarioError, SimcoreError
from simcore.files import watching_reads
from simcore.formats.importers.convert import ImportOptions
from simcore.formats.overlay import overlay, without_file_keys
from simcore.formats.scenarios import load_scenario_or_level, open_level
from simcore.geometry.maths import Point
from simcore.model import inputs
from simcore.model.character import Hero
from simcore.model.level import Level, bodies_in
from simcore.model.scenario import Scenario
from simcore.play.watcher import FileWatcher
from simcore.runner.simulation import Simulation
from simcore.subjects.game.game import Game
from simcore.subjects.game.loading import GameModule
from simcore.subjects.level.controls import game_takes_pen, uses_keys
from simcore.viewer.art import load_art

_MOVES = ("left", "right", "up", "down", "jump")
# Each is a `KeyboardEvent.code`. None of the letters is one of the page's own shortcuts.
_ARROWS = ("ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Space")
_LETTERS = ("KeyA", "KeyD", "KeyW", "KeyS", "KeyQ")
_ACTIONS = ("KeyX", "KeyZ", "KeyV", "KeyN", "KeyM", "Digit6", "Digit7", "Digit8", "Digit9")
_SECOND_ACTIONS = ("KeyE", "Digit1", "Digit2", "Digit3", "Digit4", "Digit5")
# Where a hero is tried, in halves of its size from the click. The second has its feet there.
_HERO_SHIFTS = ((0, 0), (0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1))


@dataclass(frozen=True)
class LoadedLevel:
    file: Path
    options: ImportOptions
    scenario: Scenario
    game: Game | None
    placed_hero: Point | None  # Where the player has put a hero, in a level that has none.
    art: dict[str, Any] | None

    @property
    def source(self) -> GameModule | None:
        """Where the game was loaded from."""
        return self.scenario.game if isinstance(self.scenario.game, GameModule) else None

    def simulation(self) -> Simulation:
        return Simulation(self.scenario.level, self.game, self.scenario.seed or 0)

    def setup(self) -> dict[str, Any]:
        """Returns what the page must know besides the run."""
        scenario = self.scenario.model_copy(update={"game": self.game})  # So that it is not loaded again.
        level, players, takes_pen = scenario.level, _players(scenario), game_takes_pen(scenario)
        is_puzzle = not level.tiles or any(body.dynamic for body in bodies_in(level))
        return {
            "controls": bind_controls(players, level.actions or []),
            "canPlaceHero": bool(self.placed_hero or self.options.start or not level.hero_start()),
            "needsHero": not (players or takes_pen or is_puzzle),
            "takesPen": takes_pen,
            "paths": [
                {
                    "body": body.id,
                    "curves": body.path.curves(),
                    "path": body.path.model_dump(mode="json", exclude_unset=True, exclude_none=True),
                }
                for body in level.bodies
                if body.path
            ],
        }


def _players(scenario: Scenario) -> list[str | None]:
    """Returns the first player, as None, and each other character that the script gives keys to."""
    keys = (item for item in scenario.script if isinstance(item, inputs.Press | inputs.Hold))
    others = dict.fromkeys(item.who for item in keys if item.who not in (None, "hero"))
    return [*([None] if uses_keys(scenario) else []), *others]


def load_for_play(
    file: Path, options: ImportOptions, hero: Point | None, watcher: FileWatcher
) -> LoadedLevel:
    """Reads the files and runs the game's code, as they are now. The watcher is told of each file."""
    with watching_reads(lambda read: watcher.watch([read])):
        scenario = load_scenario_or_level(file, options)
    hero = None if scenario.level.hero_start() and not options.start else hero
    if placed := fit_hero(file, options, hero) if hero else None:
        scenario = scenario.model_copy(update={"level": placed})
    elif hero:
        logging.getLogger("simcore").warning("warning: the hero that you placed no longer has room")
    game = _load_game(scenario.game, watcher) if isinstance(scenario.game, GameModule) else None
    hero = placed.hero_start() if placed else None
    return LoadedLevel(file, options, scenario, game, hero, load_art(file, scenario.level, options))


def fit_hero(file: Path, options: ImportOptions, at: Point) -> Level | None:
    """Returns a file's level with a hero at a point or just beside it, or None if there is no room."""
    level, data, _ = open_level(file, options)
    width, height = (level.hero or Hero.model_validate(data.get("hero_defaults", {}))).size
    for dx, dy in _HERO_SHIFTS:
        position = round(at[0] + dx * width / 2.0, 3), round(at[1] + dy * height / 2.0, 3)
        with suppress(ScenarioError):
            level = Level.model_validate(without_file_keys(overlay(data, {"hero": {"position": position}})))
            Simulation(level).close()
            return level
    return None


def _load_game(source: GameModule, watcher: FileWatcher) -> Game:
    try:
        with watching_reads(lambda read: watcher.watch([read])):
            return source.load()
    except SimcoreError:  # What it imports is not known, so any module beside it may be the one to fix.
        watcher.watch([*source.folder.glob("*.py"), *source.folder.glob("*/*.py")])
        raise


def bind_controls(players: Sequence[str | None], actions: Sequence[str]) -> list[dict[str, Any]]:
    """Returns a control for each key of each player. None stands for the hero.

    A lone player has both the arrows and WASD. What no key is left for is played by its button alone.
    """
    layouts = [
        [[code] for code in (*_ARROWS, *_ACTIONS)],
        [[code] for code in (*_LETTERS, *_SECOND_ACTIONS)],
    ]
    if len(players) == 1:
        for codes, letter in zip(layouts[0], _LETTERS[:4], strict=False):
            codes.append(letter)
    controls = []
    for who in players:
        layout = iter(layouts.pop(0) if layouts else [])
        for key in (*_MOVES, *actions):
            codes = next(layout, [])
            # Two keys for one move keep their own names, so that each is held separately.
            names = [code if inputs.meaning_of(code.lower()) == key else key for code in codes]
            controls.append({"key": key, "who": who, "codes": codes, "names": names})
    return controls
