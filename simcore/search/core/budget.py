"""Spends a budget of ticks on trials, in this process or on a pool, with the same results either way."""

import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import islice
from math import inf
from typing import Protocol, TypeVar

from simcore.batch.running import TIMEOUT, open_pool
from simcore.engine.cache import BuildCache
from simcore.errors import SimcoreError
from simcore.model.scenario import Scenario
from simcore.search import LEVEL_BUDGET, PROGRAM_BUDGET
from simcore.subjects import subject_of
from simcore.subjects.game.game import Game
from simcore.workers.jobs import Pool, cores

_BLOCK = 8  # Trials that are handed to a worker together, if they cost nothing to start.
_POOL_AFTER_SECONDS = 2.0  # A search that ends sooner is not worth starting processes for.


class _HasTicks(Protocol):
    @property
    def ticks(self) -> int: ...


Item = TypeVar("Item")
Result = TypeVar("Result", bound=_HasTicks)
# Runs a scenario from its start with one item, most often a script. A worker must be able to import it.
Trial = Callable[[Scenario, Item, BuildCache], Result]

_worker_cache = BuildCache()


class Budget(ExitStack):
    """Tracks a search's ticks and time limit, and runs its trials. Leaving its `with` ends its workers.

    A trial is charged when its result is consumed, so the answer is the same for any number of workers.
    """

    clock: Callable[[], float] = time.monotonic  # What the time limit is measured by.

    def __init__(
        self,
        ticks: int | None = None,
        time_limit: float | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Callable[[int], object] = lambda spent: None,
    ) -> None:
        super().__init__()
        for name, value in (("budget", ticks), ("time_limit", time_limit), ("workers", workers)):
            if value is not None and not value > 0:
                raise SimcoreError(f"{name} must be more than 0, not {value}")
        self.limit, self.spent, self.timed_out, self.cache = ticks or LEVEL_BUDGET, 0, False, BuildCache()
        self.reducer_runs = self.reducer_hits = 0  # Candidates that were tried, and those already known.
        self._given, self._progress = ticks, progress
        self._workers, self._scheduler, self._start = workers, scheduler, self.clock()
        self._deadline = self._start + (time_limit or inf)
        self._pool: Pool | None = None

    @property
    def available(self) -> bool:
        """Whether another trial may start."""
        self.timed_out |= (late := self.clock() > self._deadline)
        return self.spent < self.limit and not late

    @property
    def seconds_left(self) -> float:
        return self._deadline - self.clock()

    def charge(self, ticks: int) -> None:
        self.spent += max(ticks, 1)
        self._progress(self.spent)

    def renewed_for(self, scenario: Scenario) -> AbstractContextManager[None]:
        """Allows the block the whole budget that was given, or else this scenario's default."""
        return self._limited_to(self.allowance(scenario))

    def allowance(self, scenario: Scenario) -> int:
        return self._given or (LEVEL_BUDGET if subject_of(scenario).has_level else PROGRAM_BUDGET)

    def share(self, part: float = 1.0, at_most: float = sys.maxsize) -> AbstractContextManager[None]:
        """Allows the block only this part of the ticks left."""
        return self._limited_to(int(min(part * (self.limit - self.spent), at_most)))

    @contextmanager
    def time_share(self, part: float) -> Iterator[None]:
        """Allows the block only this part of the time left."""
        whole, now = self._deadline, self.clock()
        self._deadline = now + part * (whole - now)
        try:
            yield
        finally:
            self._deadline = whole

    @contextmanager
    def _limited_to(self, ticks: int) -> Iterator[None]:
        whole, self.limit = self.limit, self.spent + ticks
        try:
            yield
        finally:
            self.limit = whole

    @contextmanager
    def uncharged(self) -> Iterator[None]:
        """Lifts both limits while the block runs, and then forgets what it spent."""
        saved = self.limit, self.spent, self._deadline, self.timed_out
        self.limit, self._deadline, self.timed_out = sys.maxsize, inf, False
        try:
            yield
        finally:
            self.limit, self.spent, self._deadline, self.timed_out = saved

    def run(self, trial: Trial[Item, Result], scenario: Scenario, item: Item) -> Result:
        """Runs one trial in this process, even if the budget is spent."""
        result = trial(scenario, item, self.cache)
        self.charge(result.ticks + subject_of(scenario).start_ticks)
        return result

    def map(self, trial: Trial[Item, Result], scenario: Scenario, items: Iterable[Item]) -> Iterator[Result]:
        """Yields each item's result in order, while the budget lasts. Items may be made ahead of need."""
        results = self._results(trial, scenario, iter(items))
        while self.available and (result := next(results, None)):
            self.charge(result.ticks + subject_of(scenario).start_ticks)
            yield result

    def _results(
        self, trial: Trial[Item, Result], scenario: Scenario, items: Iterator[Item]
    ) -> Iterator[Result]:
        while not (pool := self.pool_for(scenario)):
            if not (block := list(islice(items, 1))):
                return
            yield trial(scenario, block[0], self.cache)
        out, size = deque[Future[list[Result]]](), 1 if subject_of(scenario).start_ticks else _BLOCK
        try:
            while True:
                while len(out) < 2 * pool.workers and (block := list(islice(items, size))):
                    out.append(pool.submit(run_block, trial, scenario, block))
                if not out:
                    return
                yield from out.popleft().result()
        finally:
            for future in out:
                future.cancel()

    def pool_for(self, scenario: Scenario) -> Pool | None:
        """Returns the workers, if there are to be any by now."""
        if isinstance(scenario.game, Game):  # Its handlers may be closures, which no worker can import.
            return None
        if self._pool is None:
            long = self._workers or self.clock() - self._start > _POOL_AFTER_SECONDS
            if self._scheduler or (long and (self._workers or cores()) > 1):
                self._pool = self.enter_context(open_pool(self._workers, self._scheduler, TIMEOUT))
        return self._pool


def run_block(trial: Trial[Item, Result], scenario: Scenario, items: list[Item]) -> list[Result]:
    """Runs a block of items in a worker."""
    return [trial(scenario, item, _worker_cache) for item in items]
