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

from simcore.batch.dice import Dice
from simcore.engine.cache import BuildCache
from simcore.errors import SimulationError
from simcore.model.base import each
from simcore.model.level import Hero, Level
from simcore.model.scenario import Scenario
from simcore.runner.playback import Playback
from simcore.search.attempts import InkTape, Lead, collected, guide_for
from simcore.search.lab import Lab
from simcore.search.scripts import Move, changed, holds

_ROUND = 16  # Runs that set out from the same knowledge.
_ROAM_TICKS = 200
_LOOK_EVERY = 8
_BOREDOM = 12.0  # px that a state is charged for each run that has set out from it.


class _Visit(NamedTuple):
    remaining: float
    tick: int
    moves: list[Move]  # They may go on past `tick`.


class _Outing(NamedTuple):
    ticks: int
    states: dict[Hashable, tuple[float, int]]
    collected: frozenset[int]


def climbs_in(level: Level) -> list[tuple[str, ...]]:
    """What `random_moves` may hold besides left and right. This reads every cell."""
    used = {layer.tiles()[c].role for layer in each(level.tiles) for c in set("".join(layer.rows))}
    used |= {body.role for body in level.bodies}
    return [(), (), ("up",), ("down",)] if {"ladder", "one_way"} & used else [()]


def random_moves(climbs: list[tuple[str, ...]], dice: Dice, ticks: int) -> list[Move]:
    moves: list[Move] = []
    while ticks > 0:
        keys = (*dice.pick([("right",), ("right",), ("left",), ("left",), ()]), *dice.pick(climbs))
        length = dice.pick([8, 16, 24, 48, 96])
        moves += [((*keys, "jump"), 8)] * (dice.share() < 0.4) + [(keys, length)]
        ticks -= length
    return moves


def roam(scenario: Scenario, lab: Lab, pickup: int | None, seed: int) -> Lead:
    """The scenario's own script is played in every run, and is not part of the result."""
    known: dict[Hashable, _Visit] = {None: _Visit(inf, 0, [])}
    tried: Counter[Hashable] = Counter()
    best, found, climbs = known[None], frozenset[int](), climbs_in(scenario.level)
    for number in count():
        if not best.remaining or not lab.open:
            break
        dice, plans = Dice(seed, "roam", number), []
        ranked = sorted(known, key=lambda state: known[state].remaining + _BOREDOM * tried[state])
        for turn in range(_ROUND):
            state = dice.favour(ranked[:_ROUND]) if turn % 4 else dice.pick(ranked)
            tried[state] += 1
            _, tick, moves = known[state]
            plans.append((tick, _until(moves, tick) + random_moves(climbs, dice, _ROAM_TICKS)))
        for (_, moves), outing in lab.each(partial(go_out, pickup=pickup), scenario, plans):
            found |= outing.collected
            for state, (remaining, tick) in outing.states.items():
                visit = _Visit(remaining, tick, moves)
                if state not in known or tick < known[state].tick:
                    known[state] = visit
                best = min(best, visit, key=lambda visit: visit[:2])
            if not best.remaining:
                break
    return Lead(holds(_until(best.moves, best.tick)), best.remaining, found)


def go_out(scenario: Scenario, plan: tuple[int, list[Move]], memo: BuildCache, pickup: int | None) -> _Outing:
    """Plays the moves, and notes the states from the plan's tick on."""
    (start, moves), guide = plan, guide_for(scenario.level, pickup, memo)
    end = min(scenario.ticks, start + _ROAM_TICKS)
    playback = Playback(changed(scenario, script=scenario.script + holds(moves), ticks=end), InkTape(), memo)
    world, size = playback.world, max((scenario.level.hero or Hero()).size)
    states: dict[Hashable, tuple[float, int]] = {}
    with suppress(SimulationError):  # What it saw before the run broke still stands.
        playback.advance(start)
        while not playback.over:
            playback.advance(_LOOK_EVERY)
            if guide.reached(world):
                states["goal"] = 0.0, world.tick
                break
            if world.outcome == "undecided" and (hero := world.scene.hero):
                places = tuple((b.pose.x // size, b.pose.y // size) for b in (hero, *world.scene.moving))
                wait = min(world.rules.context.due - world.tick, scenario.ticks) // (2 * _LOOK_EVERY)
                state = places, wait, guide.progress(world)
                if state not in states:
                    states[state] = guide.remaining(world), world.tick
    return _Outing(world.tick, states, collected(world))


def _until(moves: list[Move], tick: int) -> list[Move]:
    kept = []
    for keys, ticks in moves:
        if tick > 0:
            kept.append((keys, min(ticks, tick)))
        tick -= ticks
    return kept
