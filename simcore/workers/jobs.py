"""Defines the interface of a pool, and feeds one with a stream of jobs."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice
from typing import Any, Literal, Protocol, TypeVar

from simcore.errors import SimcoreError

Item = TypeVar("Item")
Result = TypeVar("Result")
Reason = Literal["time", "memory", "died"]


class JobFailed(SimcoreError):
    """A job took too long or too much memory, or its worker died."""

    def __init__(self, message: str, reason: Reason) -> None:
        super().__init__(message, reason)
        self.reason = reason

    def __str__(self) -> str:
        return str(self.args[0])


class Pool(Protocol):
    workers: int

    def submit(self, function: Callable[..., Result], /, *arguments: Any) -> Future[Result]:
        """Starts a job. The function must be importable by name, and the arguments and result must pickle."""


def cores() -> int:
    """Returns how many CPU cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_jobs(
    pool: Pool, function: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[tuple[Item, Result | BaseException]]:
    """Yields each item with its result or its exception, as they finish. Only a few are submitted ahead."""
    waiting, running = iter(items), dict[Future[Result], Item]()
    try:
        while True:
            for item in islice(waiting, 2 * pool.workers - len(running)):
                running[pool.submit(function, item)] = item
            if not running:
                return
            done = wait(running, return_when=FIRST_COMPLETED).done
            for future in [future for future in running if future in done]:
                yield running.pop(future), future.exception() or future.result()
    finally:
        for future in running:
            future.cancel()
