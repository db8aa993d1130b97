"""Runs a scenario, or steps its subject under a caller's own loop."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from threading import RLock
from typing import TYPE_CHECKING, Any, Self

from simcore import limits
from simcore.errors import SimulationError
from simcore.model.inputs import Input, script_adapter
from simcore.model.level import Level
from simcore.model.problems import Problem, explained
from simcore.model.scenario import Outcome, Scenario, unscripted
from simcore.replay.frames import Frame
from simcore.replay.replay import Replay
from simcore.subjects import subject_of
from simcore.subjects.protocol import Detail, Snapshot

if TYPE_CHECKING:
    from simcore.subjects.game.game import Game


def run(scenario: Scenario) -> Replay:
    """Simulates a scenario to its end. `check` holds the result to the scenario's `expect`."""
    return subject_of(scenario if isinstance(scenario, Scenario) else Scenario.model_validate(scenario)).run()


class Simulation:
    """A level or a scenario's subject that moves a tick at a time, for a game's or an agent's own loop.

    A scenario gives its seed, but not its script. Closing or dropping a simulation ends its processes.
    """

    def __init__(self, level: Level | Scenario, game: "Game | None" = None, seed: int = 0) -> None:
        if isinstance(level, Scenario):
            given = {key: value for key, value in (("game", game), ("seed", seed)) if value}
            scenario = unscripted(level.model_copy(update=given) if given else level)
        else:
            level = level if isinstance(level, Level) else Level.model_validate(level)
            scenario = Scenario(level=level, game=game, seed=seed or None)
        self._subject = subject_of(scenario)
        self._playthrough = self._subject.start(Detail.GOLDEN)
        self._lock = RLock()  # The step loop lets other threads run, and none may touch its memory then.

    @property
    def tick(self) -> int:
        return self._playthrough.tick

    @property
    def outcome(self) -> Outcome:
        return self._playthrough.outcome

    @property
    def frame(self) -> Frame:
        """The current frame, at full precision."""
        return self._playthrough.frame()

    def step(self, inputs: Iterable[Input | Mapping[str, Any]] = ()) -> Frame:
        """Applies the inputs in order, runs a tick and returns the new frame.

        If any input is not valid, none is applied. After a win or a loss this is an error.
        """
        return self.advance(1, inputs)

    def advance(self, ticks: int, inputs: Iterable[Input | Mapping[str, Any]] = ()) -> Frame:
        """As `step`, but runs so many ticks, or until a win or a loss."""
        with self._lock:
            playthrough = self._playthrough
            if playthrough.over:
                playthrough.check_usable()
                raise SimulationError(f"the run is over: it was {self.outcome} at tick {self.tick}")
            if not isinstance(ticks, int) or ticks < 1:
                raise SimulationError(f"ticks must be a whole number from 1, not {ticks!r}")
            if (until := playthrough.tick + ticks) > limits.TICKS:
                raise SimulationError(f"the run would pass the limit of {limits.TICKS:,} ticks")
            playthrough.play(self._stamped(list(inputs)) if inputs else (), until)
            return playthrough.frame()

    def snapshot(self) -> Snapshot:
        """Saves the exact state, at any tick, even in the middle of a stroke."""
        with self._lock:
            return self._playthrough.snapshot()

    def restore(self, snapshot: Snapshot) -> None:
        """Goes back, or forward, to one of this simulation's snapshots, even after a win or a failure."""
        with self._lock:
            self._playthrough.restore(snapshot)

    def replay(self) -> Replay:
        """Returns all that has led to this tick, with the inputs as its script. The simulation can go on."""
        with self._lock:
            return self._playthrough.replay()

    def close(self) -> None:
        """Ends a program's processes. The simulation cannot go on."""
        with self._lock:
            self._playthrough.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _stamped(self, inputs: list[Any]) -> list[Input]:
        with explained(inputs, "inputs"):
            valid = script_adapter().validate_python(inputs)
            self._subject.check_inputs(valid)
            for number, item in enumerate(valid):
                if item.tick not in (None, self.tick):
                    raise Problem(
                        f"is {item.tick}, but the simulation is at tick {self.tick}", number, "tick"
                    )
        return [replace(item, tick=self.tick) for item in valid]
