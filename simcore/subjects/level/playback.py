"""Builds a scenario's world, and feeds its script to it."""

import logging
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache

from simcore import limits
from simcore.engine.bodies import DynamicBody
from simcore.engine.build import build_body
from simcore.engine.cache import BuildCache
from simcore.engine.frames import Command, FrameSink
from simcore.engine.hooks import GameHooks
from simcore.engine.world import World
from simcore.errors import ScenarioError
from simcore.model.inputs import Input
from simcore.model.scenario import Scenario
from simcore.model.timeline import tick_of
from simcore.replay.frames import Frame
from simcore.replay.recorder import Recorder

StoredCommands = Iterable[tuple[int, Command]]


def require_level(scenario: Scenario, user: str) -> None:
    """Refuses a program's scenario, for what can work only on simcore's own physics."""
    if scenario.program:
        raise ScenarioError(f"program: {user} needs a level, and cannot serve a program")


def build_world(
    scenario: Scenario,
    sink: FrameSink,
    cache: BuildCache | None = None,
    commands: StoredCommands | None = None,
    record_code: bool = False,
) -> World:
    """Builds a scenario's world at frame 0, with its game's code loaded.

    Given a replay's `commands`, it loads no code, and gives those in its place. With `record_code`, the
    sink is told what the code does, and `world.game` notes which functions run.
    """
    require_level(scenario, "this command")
    game: GameHooks | None = None
    if scenario.game is not None:  # The imports wait, since most runs need none of them.
        from simcore.subjects.game.live import LiveGame
        from simcore.subjects.game.loading import load_game
        from simcore.subjects.game.recorded import RecordedGame

        if commands is None:
            game = LiveGame(load_game(scenario.game), scenario.seed or 0, record_code)
        else:
            game = RecordedGame(commands)
    world = World(scenario.level, sink, cache, game)
    warn_of_mass_ratio(world)
    return world


class Playback:
    """Runs a scenario's script. The arguments are those of `build_world`."""

    def __init__(
        self,
        scenario: Scenario,
        sink: FrameSink,
        cache: BuildCache | None = None,
        commands: StoredCommands | None = None,
        record_code: bool = False,
    ) -> None:
        self.world = build_world(scenario, sink, cache, commands, record_code)
        self.load(scenario)

    def load(self, scenario: Scenario) -> None:
        """Takes the script and the limits of a scenario of the same level. The world must be at frame 0."""
        self._scenario = scenario
        self._feed = ScriptFeed(item for item in scenario.script if tick_of(item) < scenario.ticks)

    @property
    def over(self) -> bool:
        return self.world.over or self.world.tick >= self._scenario.ticks

    def advance(self, ticks: int) -> None:
        """Runs so many ticks, or until the run is over."""
        end = min(self.world.tick + ticks, self._scenario.ticks)
        self._feed.play(self.world, end, self._scenario.stop_at_rest)


class ScriptFeed:
    """Gives a script's inputs to a world at whatever tick it is, so that the world may be rewound."""

    def __init__(self, script: Iterable[Input]) -> None:
        self._inputs = sorted(script, key=tick_of)
        self.ticks = [tick_of(item) for item in self._inputs]

    def play(self, world: World, end: int, stop_at_rest: bool = False) -> None:
        """Runs the world up to this tick, or until the run is over."""
        first, last = bisect_left(self.ticks, world.tick), bisect_left(self.ticks, end)
        play_inputs(world, self._inputs[first:last], end, stop_at_rest and last == len(self.ticks))


def play_inputs(world: World, inputs: Iterable[Input], end: int, stop_at_rest: bool) -> None:
    """Runs a world up to a tick, or until the run is over. The inputs must be in order, and due before it."""
    for item in inputs:
        world.advance(tick_of(item) - world.tick)
        if world.outcome != "undecided":
            return
        world.apply(item)
    if stop_at_rest:
        world.stop_at_rest()
    world.advance(end - world.tick)


def exact_frames(scenario: Scenario) -> Iterator[Frame]:
    """Simulates, and yields each frame at full precision with its velocities."""
    recorder = Recorder()
    playback = Playback(scenario, recorder)
    yield recorder.last_frame()
    while not playback.over:
        playback.advance(1)
        yield recorder.last_frame()


def warn_of_mass_ratio(world: World) -> None:
    level = world.level
    bodies = {body.id: body for body in world.scene.moving if body.dynamic}
    prefabs = {
        name: build_body(spec, level.tick_rate)
        for name, spec in (level.prefabs or {}).items()
        if spec.dynamic
    }
    masses = [
        (body.mass, name)
        for name, body in (*bodies.items(), *prefabs.items())
        if isinstance(body, DynamicBody)
    ]
    if masses:
        masses += [(character.mass, character.id) for character in world.scene.characters]
        (least, lightest), (most, heaviest) = min(masses), max(masses)
        if most > least * limits.MASS_RATIO * (1.0 + 1e-9):
            _warn_once(heaviest, lightest, round(most / least))


@lru_cache(maxsize=256)  # A batch or a search builds the same world again and again.
def _warn_once(heaviest: str, lightest: str, ratio: int) -> None:
    logging.getLogger("simcore").warning(
        f"warning: {heaviest!r} has {ratio:,} times the mass of {lightest!r}. "
        f"Past {limits.MASS_RATIO:,} times, a body may sink through a lighter one or stretch a joint to it; "
        "bring their densities nearer"
    )
