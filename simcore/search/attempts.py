"""Running one script for how near it comes, with nothing recorded."""

from collections.abc import Sequence
from math import fsum, inf
from typing import Any, NamedTuple

from simcore.engine.cache import BuildCache
from simcore.engine.frames import Note
from simcore.engine.world import World
from simcore.errors import SimulationError
from simcore.model.level import Level
from simcore.model.scenario import Outcome, Scenario
from simcore.runner.playback import Playback
from simcore.search.guide import Guide
from simcore.search.scripts import Script, changed

_LOOK_EVERY = 8  # Ticks.
_END_SHARE = 0.1  # How much the end of a run counts, beside its best moment.


class InkTape:
    """A tape that keeps only the lengths of the strokes."""

    def __init__(self) -> None:
        self.lengths: list[float] = []

    def set_bodies(self, ids: Sequence[str]) -> None:
        pass

    def note(self, kind: Note, value: Any) -> None:
        if kind == "events" and value["type"] == "stroke_added":
            self.lengths.append(value["length"])

    def frames(self, states: bytes, count: int) -> None:
        pass


class Attempt(NamedTuple):
    ticks: int
    outcome: Outcome
    remaining: float  # By the guide; 0 if, and only if, the goal was reached.
    ink: float
    collected: frozenset[int]  # Part numbers.


class Lead(NamedTuple):
    """The best script that a search has found."""

    script: Script
    remaining: float
    collected: frozenset[int] = frozenset()  # By any run of the search.


def guide_for(level: Level, pickup: int | None, memo: BuildCache) -> Guide:
    return memo.get(
        "guide", (level, pickup), lambda: Guide(level, World(level, InkTape(), memo).scene, pickup)
    )


def collected(world: World) -> frozenset[int]:
    """Pickups that were picked up, rather than removed by a rule or lost out of bounds."""
    return frozenset(collider.number for collider in world.rules.context.pickups)


def attempt(scenario: Scenario, script: Script, memo: BuildCache, pickup: int | None = None) -> Attempt:
    guide, sink = guide_for(scenario.level, pickup, memo), InkTape()
    playback = Playback(changed(scenario, script=script), sink, memo)
    world, best, last = playback.world, inf, inf
    try:
        while not playback.over and best:
            playback.advance(_LOOK_EVERY)
            if world.outcome != "lost" or guide.reached(world):
                last = guide.remaining(world)
                best = min(best, last)
    except SimulationError:  # A script that breaks the run is only a bad script.
        return Attempt(world.tick, "undecided", inf, 0.0, frozenset())
    remaining = best + _END_SHARE * (last - best) if best < inf else inf
    return Attempt(world.tick, world.outcome, remaining, fsum(sink.lengths), collected(world))
