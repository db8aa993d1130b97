"""The one explorer: it sends out trips from the archive's states, and takes in what they find.

A trip is planned from what was known some trips earlier, and results are taken in order. So any number of
workers gives the same archive.
"""

import logging
import threading
import time
import uuid
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, wait
from contextlib import ExitStack
from itertools import count

from simcore.compare.formatting import pluralize
from simcore.model.scenario import Scenario
from simcore.model.timeline import tick_of
from simcore.rng import SeededRandom
from simcore.search.core.budget import Budget
from simcore.search.explore.archive import Archive
from simcore.search.explore.player import Lore
from simcore.search.explore.trips import Trip, take
from simcore.search.explore.walker import Sort, Walk, Walker, Way, kind_of
from simcore.search.scripts import before
from simcore.subjects import subject_of
from simcore.workers.jobs import Pool

MAX_TICK = 36_000  # Exploring may go on past the scenario's own `ticks`, as a player would.
_TRIP_TICKS = 120, 500  # The least and the most. A small budget has short trips.
_FEWEST_TRIPS = 30
_IDLE_TRIP = 3  # This one waits at the start. Others do by chance.
_OPENINGS = _IDLE_TRIP, 12, 60, 200  # Each starts a program with another seed, which is dear.
_LOADING_TICKS = 3  # Many games show a first frame and then load, which few trips should wait for.
_LONG_PLAYS, _LONG_PLAY = 0.2, 5_000  # This share of trips go on with the longest play, up to this tick.
_GUIDE_HABITS = 40  # Inputs.
_PATIENCE = 60  # Trips that find nothing, after which it ends; or as many as it took to find the last thing.
_FIRST_AHEAD, _MOST_AHEAD, _TRIPS_PER_STEP = 4, 256, 24  # A longer search has more trips under way at once.
_IDLE_SECONDS = 5.0  # After so long without a trip, a worker ends its games.

progress = logging.getLogger("simcore.progress").info


class Explorer(ExitStack):
    """`to_win` steers it to the subject's goal by that tick. Leaving its `with` ends its processes."""

    def __init__(self, budget: Budget, scenario: Scenario, seed: int, to_win: int | None = None) -> None:
        super().__init__()
        self.archive, self.scenario = Archive(), scenario
        self.history: list[tuple[int, int]] = []  # The ticks spent, and the statements reached by then.
        self.walker = self.enter_context(Walker(scenario, budget.cache))
        self._budget, self._seed, self._to_win = budget, seed, to_win
        self._subject, self._name = subject_of(scenario), uuid.uuid4().hex
        self._guides: list[Way] = []
        self._trip_ticks = 0

    def walks(self, guides: Iterable[Way] = ()) -> Generator[Walk, None, None]:
        """Follows the guides, and then explores. It yields each walk once the archive has it."""
        budget, archive, planned = self._budget, self.archive, deque(Trip(way, "given") for way in guides)
        self._guides = [trip.start for trip in planned if trip.start.script]
        self._trip_ticks = min(
            max((budget.limit - budget.spent) // _FEWEST_TRIPS, _TRIP_TICKS[0]), _TRIP_TICKS[1]
        )
        given, last_find, began, spent = len(planned), 0, time.monotonic(), budget.spent
        under_way, pool, plans = deque[Future[list[Walk]]](), None, map(self._plan, count())
        try:
            for number in count():
                if number >= given and (
                    not budget.available or number > last_find + max(_PATIENCE, last_find)
                ):
                    return
                ahead = min(_FIRST_AHEAD + number // _TRIPS_PER_STEP, _MOST_AHEAD)
                while number >= given and len(planned) + len(under_way) < ahead:
                    planned.append(next(plans))
                left = budget.seconds_left
                while planned and (pool := budget.pool_for(self.scenario)):
                    under_way.append(
                        pool.submit(_in_worker, self._name, self.scenario, planned.popleft(), left)
                    )
                for walk in (
                    under_way.popleft().result() if under_way else take(self.walker, planned.popleft(), left)
                ):
                    budget.charge(walk.ticks)
                    last_find = number if archive.add(walk) else last_find
                    yield walk
                self.history.append((ticks := budget.spent - spent, len(archive.lines)))
                speed, bugs = ticks / (time.monotonic() - began + 1e-3), len(archive.sightings)
                covered = f"{archive.share:.0%} of statements, " if archive.statements else ""
                progress(f"{covered}{archive.cells:,} states, {speed:,.0f} ticks/s, {pluralize(bugs, 'bug')}")
        finally:
            if pool:
                _dismiss(pool, under_way)

    def _plan(self, number: int) -> Trip:
        rng, archive, own = SeededRandom(self._seed, "explore", number), self.archive, self.scenario.seed or 0
        roamers, start, heading = archive.roamers()[:3], None, None
        sorts: list[Sort | None] = [None, "code", "code", "code", "axis", "axis", "place", "value", "value"]
        if self._to_win is not None:
            goal = self._subject.goal
            names = [kind_of(part.var or "") for _, part in goal.walk()] if goal else []
            named = [body for body in archive.roamers() if any(one.startswith(f"{body}.") for one in names)]
            roamers, sorts = named or roamers, sorts + ["axis"] * 60 + ["place"] * 2
            sorts += ["goal"] * (20 if len(archive.groups.get(("goal", ""), ())) > 2 else 1)
        sort: Sort | None
        if self._to_win is None and archive.longest.tick and rng.random() < _LONG_PLAYS:
            sort, end = "code", archive.longest.tick
            start = archive.longest.until(end if end < _LONG_PLAY else rng.randrange(_LONG_PLAY))
        elif sort := rng.choice(sorts):
            bodies = [rng.biased_choice(roamers)] if sort in ("axis", "place") and roamers else []
            start, heading = archive.pick(rng, sort, bodies) or (None, None)
        guide = rng.choice(self._guides) if self._guides else None
        if guide and not start:  # Just after one of its inputs, which may have led past a menu.
            start = guide.until(min(tick_of(rng.choice(guide.script)) + rng.randint(1, 60), guide.tick))
        varies, is_dear = self._to_win is None and self._subject.has_code, bool(self._subject.start_ticks)
        if not start or (not sort and rng.random() < 0.5):
            seeds = sum(number > one or not is_dear for one in _OPENINGS) if varies else 1
            start = Way((own + rng.randrange(seeds)) % 2**63, [], 0)
        if varies and is_dear and number in _OPENINGS:
            start, heading = Way((own + _OPENINGS.index(number)) % 2**63, [], 0), None
        if start.tick < _LOADING_TICKS and is_dear and rng.random() < 0.97:
            start = start._replace(tick=_LOADING_TICKS)
        wide = rng.random() < (0.1 if sort in ("axis", "place", "goal") else 0.6)
        wide |= self._subject.restores_by_replay and number < _IDLE_TRIP  # It may get few trips.
        waits = number == _IDLE_TRIP or (rng.random() < 0.04 and not heading)
        style = "idle" if waits else "wide" if wide else "narrow"
        habits = [*(guide.script[:_GUIDE_HABITS] if guide else ()), *archive.habits]
        lore = Lore(habits, archive.styles, frozenset(archive.quitting_keys))
        horizon = MAX_TICK if self._to_win is None else self._to_win
        seed, known = (self._seed, number), frozenset(archive.lines)
        return Trip(start, style, seed, lore, horizon, self._trip_ticks, heading, known)


def way_of(scenario: Scenario) -> Way:
    script = sorted(before(scenario.script, scenario.ticks), key=tick_of)
    return Way(scenario.seed or 0, script, scenario.ticks)


class _Station:
    """The walker that a worker keeps from one trip to the next."""

    def __init__(self) -> None:
        self.lock, self.name, self.timer = threading.RLock(), "", threading.Timer(0, self.close)
        self.walker: Walker | None = None

    def close(self) -> None:
        with self.lock:
            if self.walker:
                self.walker.scout.close()
            self.walker = None


_station = _Station()


def _in_worker(name: str, scenario: Scenario, trip: Trip, seconds: float) -> list[Walk]:
    _station.timer.cancel()
    with _station.lock:
        if name != _station.name or not _station.walker:
            _station.close()
            _station.name, _station.walker = name, Walker(scenario)
        try:
            return take(_station.walker, trip, seconds)
        finally:  # A cluster's worker outlives the search, and may never be told that it is over.
            _station.timer = threading.Timer(_IDLE_SECONDS, _station.close)
            _station.timer.daemon = True
            _station.timer.start()


def _close_station() -> None:
    _station.close()
    time.sleep(0.05)  # So that the next of these goes to another worker.


def _dismiss(pool: Pool, under_way: Iterable[Future[list[Walk]]]) -> None:
    wait([future for future in under_way if not future.cancel()], _IDLE_SECONDS)
    wait([pool.submit(_close_station) for _ in range(pool.workers)], _IDLE_SECONDS)
