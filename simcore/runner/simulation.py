"""Runs a scenario, or a level under a caller's own loop."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from threading import RLock
from typing import TYPE_CHECKING, Any, cast

from simcore import limits
from simcore.engine import RULES_VERSION
from simcore.engine.physics.chipmunk import ENGINE
from simcore.engine.snapshot import Log, Saved
from simcore.engine.world import World
from simcore.errors import SimcoreError, SimulationError
from simcore.model.inputs import Input, check_inputs, script_adapter
from simcore.model.level import Level, names_in
from simcore.model.problems import Problem, explained
from simcore.model.scenario import Outcome, Scenario, with_changes
from simcore.replay.frames import Frame
from simcore.replay.recorder import Recorder, header
from simcore.replay.replay import Replay, set_live_scenario
from simcore.subjects.game.errors import GameError
from simcore.subjects.level.canary import canary
from simcore.subjects.level.playback import Playback, ScriptFeed, StoredCommands, build_world
from simcore.usercode.state import ModuleStateError

if TYPE_CHECKING:
    from simcore.subjects.game.game import Game
    from simcore.subjects.game.live import LiveGame

_INTERRUPTED = "it was interrupted part-way; restore a snapshot to go on"


def run(scenario: Scenario) -> Replay:
    """Simulates a scenario to its end. `check` holds the result to the scenario's `expect`."""
    scenario = scenario if isinstance(scenario, Scenario) else Scenario.model_validate(scenario)
    if scenario.program:
        from simcore.subjects.program.running import run_program

        return run_program(scenario)
    return record(scenario, None)


def record(scenario: Scenario, commands: StoredCommands | None) -> Replay:
    """As `run`; but given a replay's commands, it gives those in place of running the game's code."""
    recorder = Recorder(encode=True)
    playback = Playback(scenario, recorder, commands=commands, record_code=True)
    try:
        playback.advance(scenario.ticks)
    except GameError as error:
        error.replay = _replay_of(recorder, playback.world, _cut_short(scenario, recorder))
        raise
    return _replay_of(recorder, playback.world, scenario, live=commands is None)


def _cut_short(scenario: Scenario, recorder: Recorder, **others: Any) -> Scenario:
    """Returns the scenario of the frames recorded so far."""
    return with_changes(scenario, ticks=recorder.last_frame().tick, **others)


def _replay_of(recorder: Recorder, world: World, scenario: Scenario, live: bool = True) -> Replay:
    start = header(scenario, RULES_VERSION, ENGINE, canary())
    replay = recorder.replay(start, world.outcome, world.game.fingerprints() if world.game else None)
    if live:
        set_live_scenario(replay, scenario)
    else:
        replay.scenario = scenario  # Saves validating the header's copy.
    return replay


class Snapshot:
    """A simulation's whole state at one tick, for its `restore`. It lives only in this process."""

    __slots__ = ("_state", "_world", "tick")

    def __init__(self, world: World, state: Saved) -> None:
        self.tick, self._world, self._state = world.tick, world, state


class Simulation:
    """A level that moves a tick at a time, for a game's or an agent's own loop."""

    def __init__(self, level: Level, game: "Game | None" = None, seed: int = 0) -> None:
        level = level if isinstance(level, Level) else Level.model_validate(level)
        self._start = Scenario(level=level, game=game, seed=seed or None)
        self._names = names_in(level)
        self._recorder = Recorder(encode=True)
        self._world = build_world(self._start, self._recorder, record_code=True)
        self._script = Log[Input]()
        self._failure: str | None = None  # Why the world is in no state to go on.
        self._lock = RLock()  # The step loop lets other threads run, and none may touch its memory then.
        self._first = self.snapshot()

    @property
    def tick(self) -> int:
        return self._world.tick

    @property
    def outcome(self) -> Outcome:
        return self._world.outcome

    @property
    def frame(self) -> Frame:
        """The current frame, at full precision."""
        return self._recorder.last_frame()

    def step(self, inputs: Iterable[Input | Mapping[str, Any]] = ()) -> Frame:
        """Applies the inputs in order, runs a tick and returns the new frame.

        If any input is not valid, none is applied. After a win or a loss this is an error.
        """
        return self.advance(1, inputs)

    def advance(self, ticks: int, inputs: Iterable[Input | Mapping[str, Any]] = ()) -> Frame:
        """As `step`, but runs so many ticks, or until a win or a loss."""
        with self._lock:
            self._check_can_run(ticks)
            stamped = self._stamped(list(inputs)) if inputs else []
            self._failure = _INTERRUPTED
            try:
                for item in stamped:
                    self._world.apply(item)
                self._script.items += stamped
                self._world.advance(ticks)
            except SimcoreError as error:
                self._failure = str(error).partition("\n")[0]
                if isinstance(error, GameError):
                    error.replay = self._replay()
                raise
            self._failure = None
            return self.frame

    def snapshot(self) -> Snapshot:
        """Saves the exact state, at any tick, even in the middle of a stroke."""
        with self._lock:
            self._check_not_failed()
            world = self._world
            return Snapshot(world, (world.snapshot(), self._recorder.snapshot(), self._script.save()))

    def restore(self, snapshot: Snapshot) -> None:
        """Goes back, or forward, to one of this simulation's snapshots, even after a win or a failure."""
        if not isinstance(snapshot, Snapshot):
            raise SimulationError(
                f"restore takes what `snapshot()` returned, not a {type(snapshot).__name__}"
            )
        if snapshot._world is not self._world:
            raise SimulationError(
                "the snapshot is of another simulation; only the one that made it can use it"
            )
        with self._lock:
            self._failure = _INTERRUPTED
            try:
                self._restore(snapshot)
            except ModuleStateError:
                if not cast("LiveGame", self._world.game).reload():
                    raise
                # Only playing the same again brings the code's own state to where it was.
                script = self._script.items
                self._restore(self._first)
                ScriptFeed(script).play(self._world, snapshot.tick)
                self._restore(snapshot)
            self._failure = None

    def _restore(self, snapshot: Snapshot) -> None:
        world, recorder, script = snapshot._state
        self._script.restore(script)
        self._recorder.restore(recorder)
        self._world.restore(world)

    def replay(self) -> Replay:
        """Returns all that has led to this tick, with the inputs as its script. The simulation can go on."""
        with self._lock:
            self._check_not_failed()
            return self._replay()

    def _replay(self) -> Replay:
        scenario = _cut_short(self._start, self._recorder, script=list(self._script.items))
        return _replay_of(self._recorder, self._world, scenario)

    def _check_not_failed(self) -> None:
        if self._failure:
            raise SimulationError(f"the run has failed: {self._failure}")

    def _check_can_run(self, ticks: int) -> None:
        self._check_not_failed()
        if self._world.over:
            raise SimulationError(f"the run is over: it was {self.outcome} at tick {self.tick}")
        if not isinstance(ticks, int) or ticks < 1:
            raise SimulationError(f"ticks must be a whole number from 1, not {ticks!r}")
        if self.tick + ticks > limits.TICKS:
            raise SimulationError(f"the run would pass the limit of {limits.TICKS:,} ticks")

    def _stamped(self, inputs: list[Any]) -> list[Input]:
        with explained(inputs, "inputs"):
            valid = script_adapter().validate_python(inputs)
            check_inputs(valid, self._names)
            for number, item in enumerate(valid):
                if item.tick not in (None, self.tick):
                    raise Problem(
                        f"is {item.tick}, but the simulation is at tick {self.tick}", number, "tick"
                    )
        return [replace(item, tick=self.tick) for item in valid]
