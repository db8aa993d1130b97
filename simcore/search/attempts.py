"""Runs one script in a level, with nothing recorded, and measures how close it comes to the goal."""

from collections.abc import Sequence
from math import fsum, inf
from typing import Any, NamedTuple

from simcore.engine.cache import BuildCache
from simcore.engine.frames import Note
from simcore.engine.world import World
from simcore.errors import SimulationError
from simcore.model.scenario import Scenario, with_changes
from simcore.search.heuristic import Heuristic
from simcore.search.players import Players, scripted_characters
from simcore.search.scripts import Script
from simcore.subjects.level.playback import Playback, build_world

_SAMPLE_TICKS = 8
_FINAL_WEIGHT = 0.1  # How much the end of a run counts, beside its best moment.


class Attempt(NamedTuple):
    script: Script
    cost: float = inf  # What is left to do. It is 0 if, and only if, the goal was reached.
    collected: frozenset[int] = frozenset()  # The pickups' collider numbers.
    ticks: int = 0
    won: bool = False
    ink: float = 0.0
    refused: bool = False  # Whether a stroke or a placement was.


class InkSink:
    """A frame sink that keeps only the lengths of the strokes, and whether the level refused an input."""

    def __init__(self) -> None:
        self.lengths: list[float] = []
        self.refused = False

    def set_bodies(self, ids: Sequence[str]) -> None:
        pass

    def note(self, kind: Note, value: Any) -> None:
        if kind == "events" and value["type"] == "stroke_added":
            self.lengths.append(value["length"])
        elif kind == "events" and value["type"] in ("stroke_refused", "place_refused"):
            self.refused = True

    def frames(self, states: bytes, count: int) -> None:
        pass


def players_of(scenario: Scenario, cache: BuildCache) -> Players:
    source = scenario.level, scenario.game, scripted_characters(scenario)
    return cache.get("players", source, lambda: Players(scenario, build_world(scenario, InkSink(), cache)))


def heuristic_of(scenario: Scenario, pickup: int | None, cache: BuildCache) -> Heuristic:
    source = players_of(scenario, cache), pickup
    return cache.get("heuristic", source, lambda: Heuristic(build_world(scenario, InkSink(), cache), *source))


def collected(world: World) -> frozenset[int]:
    """Returns the pickups that were picked up, rather than removed by a rule or lost out of bounds."""
    return frozenset(collider.number for collider in world.rules.context.pickups)


def attempt(scenario: Scenario, script: Script, cache: BuildCache, pickup: int | None = None) -> Attempt:
    """Runs the scenario with this script, and costs the run by its distance from the win or the pickup."""
    return play(scenario, script, cache, heuristic_of(scenario, pickup, cache))


def play(
    scenario: Scenario, script: Script, cache: BuildCache, heuristic: Heuristic | None = None
) -> Attempt:
    """Runs the scenario with this script. With no heuristic it is faster, and the cost is unknown."""
    playback = Playback(with_changes(scenario, script=script), sink := InkSink(), cache)
    world, best, last = playback.world, inf, inf
    try:
        while not playback.over and best:
            playback.advance(_SAMPLE_TICKS if heuristic else scenario.ticks)
            if heuristic and (world.outcome != "lost" or heuristic.reached(world)):
                last = heuristic.remaining(world)
                best = min(best, last)
    except SimulationError:  # A script that breaks the run is only a bad script.
        return Attempt(script, ticks=world.tick)
    cost, won = best + _FINAL_WEIGHT * (last - best) if best < inf else inf, world.outcome == "won"
    return Attempt(script, cost, collected(world), world.tick, won, fsum(sink.lengths), sink.refused)
