"""Takes a trip: some walks from one state, each for as long as it gains."""

import time
from collections.abc import Set
from functools import partial
from typing import NamedTuple

from simcore.rng import SeededRandom
from simcore.search.explore.player import Heading, Lore, Player
from simcore.search.explore.walker import Walk, Walker, Way
from simcore.subjects.protocol import STRIDE, Line, Scout

_WALK_TICKS = 100, 160, 260, 400  # For which a walk goes on with nothing gained,
_PUSH_TICKS = 40, 60, 80  # and one with a heading.
_LONGEST_PUSH = 6  # In trips.
_AFTER_NEW_CODE = 120  # Ticks, at the least. A scene may be playing.
_IDLE_TICKS = 700


class Trip(NamedTuple):
    start: Way
    style: str  # given, idle, wide or narrow.
    seed: object = None
    lore: Lore = Lore()
    horizon: int = 0
    ticks: int = 0
    heading: Heading | None = None
    known: Set[Line] = frozenset()  # The statements that had been reached.


def take(walker: Walker, trip: Trip, seconds: float) -> list[Walk]:
    """With a heading, each walk starts near the farthest point so far, and a new record earns more walks."""
    start, walks, gains = trip.start, list[Walk](), _Gains(trip, seconds)
    if trip.style == "given":
        return [walker.follow(start, notes_cells=True)]
    if trip.style == "idle":
        end = min(start.tick + _IDLE_TICKS, trip.horizon)
        return [walker.walk(start, end, lambda scout, until: (), goes_on=partial(gains.goes_on, _IDLE_TICKS))]
    heading, wide, misses, spent = trip.heading, trip.style == "wide", 0, 0
    allowed = trip.ticks // 2 if heading else trip.ticks
    while spent < allowed and not gains.is_late:
        rng, gains.code_tick = SeededRandom(trip.seed, len(walks)), 0
        patience = rng.choice(_PUSH_TICKS if heading else [trip.ticks] if wide else _WALK_TICKS)
        back = STRIDE * rng.randint(0, misses)
        way = start.until(start.tick - back) if back < start.tick else start
        player, fare = Player(rng, way, trip.lore, wide, heading), walker.fare(way)
        end = min(way.tick + max(2 * trip.ticks, fare), trip.horizon)  # A dear rewind must be worth its fare.
        walk = walker.walk(way, end, player.inputs, goes_on=partial(gains.goes_on, max(patience, fare)))
        walk.style, spent = player.style, spent + walk.ticks
        walks.append(walk)
        if heading:
            reach, tick = heading.farthest(walk)
            misses += 1
            if reach > heading.record:
                heading, start = heading._replace(record=reach), walk.way.until(min(tick, walk.sound_until))
                misses, allowed = 2, min(spent + trip.ticks, _LONGEST_PUSH * trip.ticks)
    return walks


class _Gains:
    """Follows a trip's new code, and how far it gets along its heading."""

    def __init__(self, trip: Trip, seconds: float) -> None:
        self._heading, self._known, self._counted = trip.heading, set(trip.known), 0
        self.code_tick, self._deadline = 0, time.monotonic() + seconds

    @property
    def is_late(self) -> bool:
        return time.monotonic() > self._deadline

    def goes_on(self, patience: int, walk: Walk, scout: Scout) -> bool:
        if len(ran := scout.coverage().ran) != self._counted:
            new, self._counted = ran.keys() - self._known, len(ran)
            self._known |= new
            self.code_tick = max((ran[line] for line in new), default=self.code_tick)
        end = max(walk.start, self._heading.farthest(walk)[1] if self._heading else 0) + patience
        if self.code_tick:
            end = max(end, self.code_tick + max(patience, _AFTER_NEW_CODE))
        return scout.tick < end and not self.is_late
