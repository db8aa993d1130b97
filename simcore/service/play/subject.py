"""Loads what is played: a level, or a scenario's level and game."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simcore.formats.importers.convert import ImportOptions
from simcore.formats.scenarios import load_scenario_or_level
from simcore.game.game import Game
from simcore.game.loading import GameModule
from simcore.model import inputs
from simcore.model.scenario import Scenario
from simcore.runner.simulation import Simulation
from simcore.service.play.controls import bind_controls


@dataclass(frozen=True)
class Subject:
    file: Path
    scenario: Scenario
    game: Game | None
    options: ImportOptions

    @property
    def source(self) -> GameModule | None:
        """Where the game was loaded from."""
        return self.scenario.game if isinstance(self.scenario.game, GameModule) else None

    def simulation(self) -> Simulation:
        return Simulation(self.scenario.level, self.game, self.scenario.seed or 0)

    def setup(self) -> dict[str, Any]:
        """Returns what the page must know besides the run."""
        return {"controls": bind_controls(self._players(), self.scenario.level.actions or [])}

    def _players(self) -> list[str | None]:
        """Returns the hero, as None, and each other character that the scenario's script gives keys to."""
        keys = (item for item in self.scenario.script if isinstance(item, inputs.Press | inputs.Hold))
        others = dict.fromkeys(item.who for item in keys if item.who not in (None, "hero"))
        return [*([None] if self.scenario.level.hero_start() else []), *others]


def load_subject(file: Path, options: ImportOptions) -> Subject:
    """Reads the files, and runs the game's code, as they are now."""
    scenario = load_scenario_or_level(file, options)
    return Subject(
        file, scenario, scenario.game.load() if isinstance(scenario.game, GameModule) else None, options
    )
