"""Runs one script, with nothing recorded, and measures how close it comes to the goal."""

from math import fsum, inf
from typing import NamedTuple

from simcore.engine.cache import BuildCache
from simcore.engine.world import World
from simcore.errors import SimulationError
from simcore.model.scenario import Outcome, Scenario, with_changes
from simcore.runner.playback import Playback, build_world
from simcore.search.controls import Controls, scripted_characters
from simcore.search.heuristic import Heuristic
from simcore.search.scripts import Script
from simcore.search.sinks import InkSink

_SAMPLE_TICKS = 8
_FINAL_WEIGHT = 0.1  # How much the end of a run counts, beside its best moment.


class Attempt(NamedTuple):
    ticks: int
    outcome: Outcome
    remaining: float  # By the heuristic; 0 if, and only if, the goal was reached.
    ink: float
    collected: frozenset[int]  # Collider numbers.
    refused: bool = False  # Whether a stroke or a placement was.


class RunOutcome(NamedTuple):
    ticks: int
    outcome: Outcome
    ink: float


class Candidate(NamedTuple):
    """The best script that a search has found."""

    script: Script
    remaining: float
    collected: frozenset[int] = frozenset()  # By any run of the search.


def controls_for(scenario: Scenario, cache: BuildCache) -> Controls:
    source = scenario.level, scenario.game, scripted_characters(scenario)
    return cache.get("controls", source, lambda: Controls(scenario, cache))


def heuristic_for(scenario: Scenario, pickup: int | None, cache: BuildCache) -> Heuristic:
    controls = controls_for(scenario, cache)

    def make() -> Heuristic:
        return Heuristic(scenario.level, build_world(scenario, InkSink(), cache).scene, controls, pickup)

    return cache.get("heuristic", (controls, pickup), make)


def collected(world: World) -> frozenset[int]:
    """Returns the pickups that were picked up, rather than removed by a rule or lost out of bounds."""
    return frozenset(collider.number for collider in world.rules.context.pickups)


def attempt(scenario: Scenario, script: Script, cache: BuildCache, pickup: int | None = None) -> Attempt:
    """Runs the scenario with this script, and scores the run by the heuristic."""
    heuristic, sink = heuristic_for(scenario, pickup, cache), InkSink()
    playback = Playback(with_changes(scenario, script=script), sink, cache)
    world, best, last = playback.world, inf, inf
    try:
        while not playback.over and best:
            playback.advance(_SAMPLE_TICKS)
            if world.outcome != "lost" or heuristic.reached(world):
                last = heuristic.remaining(world)
                best = min(best, last)
    except SimulationError:  # A script that breaks the run is only a bad script.
        return Attempt(world.tick, "undecided", inf, 0.0, frozenset())
    remaining = best + _FINAL_WEIGHT * (last - best) if best < inf else inf
    return Attempt(world.tick, world.outcome, remaining, fsum(sink.lengths), collected(world), sink.refused)


def play(scenario: Scenario, script: Script, cache: BuildCache) -> RunOutcome:
    """Runs the scenario with this script, for its outcome alone."""
    sink = InkSink()
    playback = Playback(with_changes(scenario, script=script), sink, cache)
    try:
        playback.advance(scenario.ticks)
    except SimulationError:
        return RunOutcome(playback.world.tick, "undecided", 0.0)
    return RunOutcome(playback.world.tick, playback.world.outcome, fsum(sink.lengths))
