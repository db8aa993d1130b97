"""Loads what is played: a level, or a scenario's level and game."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simcore.errors import SimcoreError
from simcore.files import watching_reads
from simcore.formats.documents import in_file
from simcore.formats.importers.convert import ImportOptions
from simcore.formats.overlay import overlay, without_file_keys
from simcore.formats.scenarios import load_scenario_or_level, open_level
from simcore.geometry.maths import Point
from simcore.model import inputs
from simcore.model.level import Level, bodies_in
from simcore.model.scenario import Scenario
from simcore.runner.simulation import Simulation
from simcore.service.play.controls import bind_controls
from simcore.service.play.watcher import FileWatcher
from simcore.subjects.game.game import Game
from simcore.subjects.game.loading import GameModule
from simcore.viewer.art import load_art


@dataclass(frozen=True)
class Subject:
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
        level, players = self.scenario.level, self._players()
        is_puzzle = not level.tiles or any(body.dynamic for body in bodies_in(level))
        return {
            "controls": bind_controls(players, level.actions or []),
            "canPlaceHero": bool(self.placed_hero or self.options.start or not level.hero_start()),
            "needsHero": not players and not is_puzzle,
        }

    def _players(self) -> list[str | None]:
        """Returns the hero, as None, and each other character that the scenario's script gives keys to."""
        keys = (item for item in self.scenario.script if isinstance(item, inputs.Press | inputs.Hold))
        others = dict.fromkeys(item.who for item in keys if item.who not in (None, "hero"))
        return [*([None] if self.scenario.level.hero_start() else []), *others]


def load_subject(file: Path, options: ImportOptions, hero: Point | None, watcher: FileWatcher) -> Subject:
    """Reads the files and runs the game's code, as they are now. The watcher is told of each file."""
    with watching_reads(lambda read: watcher.watch([read])):
        scenario = load_scenario_or_level(file, options)
    hero = None if scenario.level.hero_start() and not options.start else hero
    if hero:
        scenario = scenario.model_copy(update={"level": load_level_with_hero(file, options, hero)})
    game = _load_game(scenario.game, watcher) if isinstance(scenario.game, GameModule) else None
    return Subject(file, options, scenario, game, hero, load_art(file, scenario.level, options))


def load_level_with_hero(file: Path, options: ImportOptions, hero: Point | None) -> Level:
    """Reads a file's level, and puts a hero in it as a scenario's `hero.position` would."""
    level, data, _ = open_level(file, options)
    if hero is None:
        return level
    with in_file(file):
        return Level.model_validate(without_file_keys(overlay(data, {"hero": {"position": hero}})))


def _load_game(source: GameModule, watcher: FileWatcher) -> Game:
    try:
        with watching_reads(lambda read: watcher.watch([read])):
            return source.load()
    except SimcoreError:  # What it imports is not known, so any module beside it may be the one to fix.
        watcher.watch([*source.folder.glob("*.py"), *source.folder.glob("*/*.py")])
        raise
