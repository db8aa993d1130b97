"""Hands jobs to the workers, and rejects requests when too many wait."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from simcore.service.errors import ApiError
from simcore.workers.jobs import JobFailed, Pool, Result

_MAX_ATTEMPTS = 3  # Of a job whose worker dies. A job changes nothing, so trying again is safe.


class Dispatcher:
    """Runs jobs for one event loop. `queue` requests may wait, besides those that the workers have."""

    def __init__(self, pool: Pool, queue: int) -> None:
        self._pool, self._slots = pool, pool.workers + queue
        self.jobs = 0

    @contextmanager
    def slot(self) -> Iterator[None]:
        """Reserves a place in the queue while a request is read and worked on."""
        if self.jobs >= self._slots:
            raise ApiError("queue_full", "the queue is full; try again in a moment")
        self.jobs += 1
        try:
            yield
        except asyncio.CancelledError:  # Only the server's own shutdown cancels a request.
            raise ApiError("stopping", "the server is stopping; send this again once it is back") from None
        finally:
            self.jobs -= 1

    async def call(self, job: Callable[..., Result], *arguments: Any) -> Result:
        for _ in range(_MAX_ATTEMPTS):
            try:
                return await asyncio.wrap_future(self._pool.submit(job, *arguments))
            except JobFailed as failure:
                if failure.reason != "died":
                    code = "timeout" if failure.reason == "time" else "out_of_memory"
                    raise ApiError(code, f"the job was stopped: {failure}") from None
                cause = str(failure)
        raise ApiError("failed", f"the job failed {_MAX_ATTEMPTS} times: {cause}")
