"""Spends a budget of ticks on runs, in this process or on a pool, with the same results either way."""

import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import islice
from typing import Protocol, Self, TypeVar

from simcore.batch.running import TIMEOUT, open_pool
from simcore.engine.cache import BuildCache
from simcore.errors import SimcoreError
from simcore.game.game import Game
from simcore.model.scenario import Scenario
from simcore.search import BUDGET, PROGRAM_BUDGET
from simcore.workers.jobs import Pool, cores

_POOL_AFTER_SECONDS = 2.0  # A search that ends sooner is not worth starting processes for.
_BLOCK = 8  # Runs handed out together.


class _HasTicks(Protocol):
    @property
    def ticks(self) -> int: ...


Item = TypeVar("Item")
Result = TypeVar("Result", bound=_HasTicks)
Work = Callable[[Scenario, Item, BuildCache], Result]

_worker_cache = BuildCache()


class SearchBudget:
    """Tracks a search's tick budget and time limit, and runs its jobs.

    A run is charged when its result is consumed, so the answer is the same for any number of workers.
    """

    def __init__(
        self,
        limit: int = BUDGET,
        time_limit: float | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Callable[[int], object] = lambda spent: None,
    ) -> None:
        for name, value in (("budget", limit), ("time_limit", time_limit), ("workers", workers)):
            if value is not None and not value > 0:
                raise SimcoreError(f"{name} must be more than 0, not {value}")
        self.limit, self.spent, self.cache = limit, 0, BuildCache()
        self.timed_out = False
        self._time_limit, self._progress = time_limit, progress
        self._workers, self._scheduler = workers, scheduler
        self._start = time.monotonic()
        self._pool: Pool | None = None
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @property
    def available(self) -> bool:
        """Whether another run may start."""
        if self._time_limit and time.monotonic() - self._start > self._time_limit:
            self.timed_out = True
        return self.spent < self.limit and not self.timed_out

    def charge(self, ticks: int) -> None:
        self.spent += max(ticks, 1)
        self._progress(self.spent)

    @contextmanager
    def limited_to(self, ticks: int) -> Iterator[None]:
        """Allows only so many more ticks while the block runs."""
        whole, self.limit = self.limit, self.spent + ticks
        try:
            yield
        finally:
            self.limit = whole

    def limited_for(self, scenario: Scenario) -> AbstractContextManager[None]:
        """Allows a program only its own default, unless a budget other than the default was given."""
        left = self.limit - self.spent
        return self.limited_to(PROGRAM_BUDGET if scenario.program and left == BUDGET else left)

    @contextmanager
    def uncharged(self) -> Iterator[None]:
        """Lifts both limits while the block runs, and then forgets what it spent."""
        saved = self.limit, self.spent, self._time_limit, self.timed_out
        self.limit, self._time_limit, self.timed_out = sys.maxsize, None, False
        try:
            yield
        finally:
            self.limit, self.spent, self._time_limit, self.timed_out = saved

    def fraction(self, parts: int) -> int:
        """Returns the ticks left, divided by `parts`."""
        return (self.limit - self.spent) // parts

    def map(
        self, work: Work[Item, Result], scenario: Scenario, items: Iterable[Item]
    ) -> Iterator[tuple[Item, Result]]:
        """Yields each item with its result while the budget lasts. Items may be made ahead of need."""
        results = self._results(work, scenario, iter(items))
        while self.available and (found := next(results, None)):
            self.charge(found[1].ticks)
            yield found

    def _results(
        self, work: Work[Item, Result], scenario: Scenario, items: Iterator[Item]
    ) -> Iterator[tuple[Item, Result]]:
        local = isinstance(scenario.game, Game)  # Its handlers may be closures, which no worker can import.
        while local or not (pool := self._open_pool()):
            if not (block := list(islice(items, 1))):
                return
            yield block[0], work(scenario, block[0], self.cache)
        out = deque[tuple[list[Item], Future[list[Result]]]]()
        size = 1 if scenario.program else _BLOCK
        try:
            while True:
                while len(out) < 2 * pool.workers and (block := list(islice(items, size))):
                    out.append((block, pool.submit(run_block, work, scenario, block)))
                if not out:
                    return
                block, future = out.popleft()
                yield from zip(block, future.result(), strict=True)
        finally:
            for _, future in out:
                future.cancel()

    def _open_pool(self) -> Pool | None:
        if self._pool is None:
            long = self._workers or time.monotonic() - self._start > _POOL_AFTER_SECONDS
            if self._scheduler or (long and (self._workers or cores()) > 1):
                self._pool = self._stack.enter_context(open_pool(self._workers, self._scheduler, TIMEOUT))
        return self._pool


def run_block(work: Work[Item, Result], scenario: Scenario, items: list[Item]) -> list[Result]:
    """Runs a block of items in a worker."""
    return [work(scenario, item, _worker_cache) for item in items]
