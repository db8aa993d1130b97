"""A simulation that starts again and again from a snapshot of its frame 0."""

from simcore.model.base import Table
from simcore.model.scenario import Scenario
from simcore.rng import SeededRandom
from simcore.runner.simulation import Simulation
from simcore.subjects.game.live import LiveGame


class Episodes(Simulation):
    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario.level, scenario.game)  # type: ignore[arg-type]
        self.world = self._world

    def restart(self, seed: int) -> None:
        """Goes back to frame 0, as if the simulation had been made with this seed."""
        self.restore(self._first)
        if isinstance(self.world.game, LiveGame):
            self.world.game.random.state = SeededRandom(seed).state
            self._start = Table.model_copy(self._start, update={"seed": seed or None})  # With no validation.
