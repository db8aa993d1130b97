"""Recognises the bugs that play can meet in a level and its game."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from simcore.engine.cache import BuildCache
from simcore.engine.world import World
from simcore.errors import SimulationError
from simcore.formats.writing import inline_toml
from simcore.game.errors import GameError
from simcore.model.conditions import is_broken
from simcore.model.scenario import Scenario, with_changes
from simcore.runner.playback import Playback
from simcore.runner.repeatability import check_repeatability
from simcore.search.attempts import collected
from simcore.search.inside_solid import overlaps
from simcore.search.scripts import Script
from simcore.search.sinks import InkSink

BugKind = Literal["crash", "broken_always", "unrepeatable", "inside_solid"]


class Bug(NamedTuple):
    kind: BugKind
    place: str  # Tells it from others of its kind, however it is reached.
    tick: int
    text: str  # Its first line sums it up.


class Observation(NamedTuple):
    ticks: int
    bugs: list[Bug]  # The first sight of each.
    collected: frozenset[int] = frozenset()


class BugDetector:
    """Looks at a world after each tick, and notes the first sight of each bug."""

    def __init__(self, scenario: Scenario, world: World) -> None:
        self._world, self._always = world, scenario.expect.always or []
        self._joined = {frozenset(joint.bodies) for joint in scenario.level.joints if not joint.collide}
        self._seen: dict[tuple[str, str], Bug] = {}

    def check(self) -> None:
        for bug in self._bugs():
            self._seen.setdefault((bug.kind, bug.place), bug)

    def note_failure(self, error: SimulationError) -> None:
        if isinstance(error, GameError) and error.tick is not None:
            bug = Bug("crash", error.cause, error.tick, f"the game crashes {error}")
            self._seen.setdefault((bug.kind, bug.place), bug)

    def take(self) -> list[Bug]:
        bugs, self._seen = list(self._seen.values()), {}
        return bugs

    def _bugs(self) -> Iterator[Bug]:
        scene, tick = self._world.scene, self._world.tick
        for number, condition in enumerate(self._always):
            if is_broken(condition, scene.variable):
                names = dict.fromkeys(inner.var for _, inner in condition.walk() if inner.var)
                values = " and ".join(f"{name} is {inline_toml(scene.variable(name))}" for name in names)
                place = f"expect.always[{number}]"
                yield Bug("broken_always", place, tick, f"{place} is broken at tick {tick}, where {values}")
        for body, solid in overlaps(scene) if tick else ():
            if frozenset((body.id, solid.id)) not in self._joined:
                place = f"{body.prefab or body.id} in {solid.prefab or solid.id}"
                yield Bug("inside_solid", place, tick, f"{body.id} is inside {solid.id} at tick {tick}")


def observe(scenario: Scenario, kind: str, cache: BuildCache) -> Observation:
    """Runs a scenario, and looks for bugs of this kind."""
    return observe_repeat(scenario, cache) if kind == "unrepeatable" else _watch(scenario, cache)


def observe_repeat(scenario: Scenario, cache: BuildCache) -> Observation:
    """Runs a level or a program more than once, and reports a difference as a bug."""
    ticks, difference = check_repeatability(scenario, cache)
    return Observation(ticks, [Bug("unrepeatable", "", *difference)] if difference else [])


def observe_script(scenario: Scenario, script: Script, cache: BuildCache) -> Observation:
    """Runs a scenario with this script, and looks for bugs of every kind."""
    scenario = with_changes(scenario, script=script)
    ticks, bugs, pickups = _watch(scenario, cache)
    repeated = observe_repeat(scenario, cache) if scenario.game else Observation(0, [])
    return Observation(ticks + repeated.ticks, bugs + repeated.bugs, pickups)


def _watch(scenario: Scenario, cache: BuildCache) -> Observation:
    playback = Playback(scenario, InkSink(), cache)
    detector = BugDetector(scenario, playback.world)
    try:
        detector.check()
        while not playback.over:
            playback.advance(1)
            detector.check()
    except SimulationError as error:
        detector.note_failure(error)
    return Observation(playback.world.tick, detector.take(), collected(playback.world))
