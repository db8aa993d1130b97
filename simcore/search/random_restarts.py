"""Search for a hero among dynamic bodies, where a state is reached again only by simulating again.

It keeps the quickest known way to each coarse state. A run follows one such way and then plays on at
random, so that the cost of going back buys many new states.
"""

from collections import Counter
from collections.abc import Hashable
from contextlib import suppress
from functools import partial
from itertools import count
from math import inf
from typing import NamedTuple

from simcore.engine.cache import BuildCache
from simcore.errors import SimulationError
from simcore.model.base import each
from simcore.model.level import Hero, Level
from simcore.model.scenario import Scenario
from simcore.rng import SeededRandom
from simcore.runner.playback import Playback
from simcore.search.attempts import Candidate, InkSink, collected, heuristic_for
from simcore.search.budget import SearchBudget
from simcore.search.scripts import Move, moves_to_holds, with_changes

_ROUND_SIZE = 16  # Runs that set out from the same knowledge.
_ROLLOUT_TICKS = 200
_SAMPLE_TICKS = 8
_REVISIT_COST = 12.0  # px that a state is charged for each run that has set out from it.


class _Visit(NamedTuple):
    remaining: float
    tick: int
    moves: list[Move]  # They may go on past `tick`.


class _Rollout(NamedTuple):
    ticks: int
    states: dict[Hashable, tuple[float, int]]
    collected: frozenset[int]


def vertical_keys(level: Level) -> list[tuple[str, ...]]:
    """What `random_moves` may hold besides left and right. This reads every cell."""
    used = {layer.tiles()[c].role for layer in each(level.tiles) for c in set("".join(layer.rows))}
    used |= {body.role for body in level.bodies}
    return [(), (), ("up",), ("down",)] if {"ladder", "one_way"} & used else [()]


def random_moves(vertical: list[tuple[str, ...]], rng: SeededRandom, ticks: int) -> list[Move]:
    moves: list[Move] = []
    while ticks > 0:
        keys = (*rng.choice([("right",), ("right",), ("left",), ("left",), ()]), *rng.choice(vertical))
        length = rng.choice([8, 16, 24, 48, 96])
        moves += [((*keys, "jump"), 8)] * (rng.random() < 0.4) + [(keys, length)]
        ticks -= length
    return moves


def search_by_restarts(scenario: Scenario, budget: SearchBudget, pickup: int | None, seed: int) -> Candidate:
    """The scenario's own script is played in every run, and is not part of the result."""
    known: dict[Hashable, _Visit] = {None: _Visit(inf, 0, [])}
    tried: Counter[Hashable] = Counter()
    best, found, vertical = known[None], frozenset[int](), vertical_keys(scenario.level)
    for number in count():
        if not best.remaining or not budget.available:
            break
        rng, plans = SeededRandom(seed, "roam", number), []
        ranked = sorted(known, key=lambda state: known[state].remaining + _REVISIT_COST * tried[state])
        for turn in range(_ROUND_SIZE):
            state = rng.biased_choice(ranked[:_ROUND_SIZE]) if turn % 4 else rng.choice(ranked)
            tried[state] += 1
            _, tick, moves = known[state]
            plans.append((tick, _until(moves, tick) + random_moves(vertical, rng, _ROLLOUT_TICKS)))
        for (_, moves), rollout in budget.map(partial(roll_out, pickup=pickup), scenario, plans):
            found |= rollout.collected
            for state, (remaining, tick) in rollout.states.items():
                visit = _Visit(remaining, tick, moves)
                if state not in known or tick < known[state].tick:
                    known[state] = visit
                best = min(best, visit, key=lambda visit: visit[:2])
            if not best.remaining:
                break
    return Candidate(moves_to_holds(_until(best.moves, best.tick)), best.remaining, found)


def roll_out(
    scenario: Scenario, plan: tuple[int, list[Move]], cache: BuildCache, pickup: int | None
) -> _Rollout:
    """Plays the moves, and notes the states from the plan's tick on."""
    (start, moves), heuristic = plan, heuristic_for(scenario.level, pickup, cache)
    end = min(scenario.ticks, start + _ROLLOUT_TICKS)
    playback = Playback(
        with_changes(scenario, script=scenario.script + moves_to_holds(moves), ticks=end), InkSink(), cache
    )
    world, size = playback.world, max((scenario.level.hero or Hero()).size)
    states: dict[Hashable, tuple[float, int]] = {}
    with suppress(SimulationError):  # What it saw before the run broke still stands.
        playback.advance(start)
        while not playback.over:
            playback.advance(_SAMPLE_TICKS)
            if heuristic.reached(world):
                states["goal"] = 0.0, world.tick
                break
            if world.outcome == "undecided" and (hero := world.scene.hero):
                places = tuple((b.pose.x // size, b.pose.y // size) for b in (hero, *world.scene.moving))
                wait = min(world.rules.context.due - world.tick, scenario.ticks) // (2 * _SAMPLE_TICKS)
                state = places, wait, heuristic.progress(world)
                if state not in states:
                    states[state] = heuristic.remaining(world), world.tick
    return _Rollout(world.tick, states, collected(world))


def _until(moves: list[Move], tick: int) -> list[Move]:
    kept = []
    for keys, ticks in moves:
        if tick > 0:
            kept.append((keys, min(ticks, tick)))
        tick -= ticks
    return kept
