"""Handing jobs to the workers, and turning requests away when too many wait."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from simcore.service.refusals import Refusal
from simcore.workers.jobs import JobFailed, Pool, Result

_TRIES = 3  # Of a job whose worker dies. A job changes nothing, so trying again is safe.


class Dispatcher:
    """For one event loop. `queue` requests may wait, besides those that the workers have."""

    def __init__(self, pool: Pool, queue: int) -> None:
        self._pool, self._places = pool, pool.workers + queue
        self.jobs = 0

    @contextmanager
    def place(self) -> Iterator[None]:
        """Held while a request is read and worked on, which bounds the memory that requests take."""
        if self.jobs >= self._places:
            raise Refusal("queue_full", "the queue is full; try again in a moment")
        self.jobs += 1
        try:
            yield
        except asyncio.CancelledError:  # Only the server's own shutdown cancels a request.
            raise Refusal("stopping", "the server is stopping; send this again once it is back") from None
        finally:
            self.jobs -= 1

    async def call(self, job: Callable[..., Result], *arguments: Any) -> Result:
        for _ in range(_TRIES):
            try:
                return await asyncio.wrap_future(self._pool.submit(job, *arguments))
            except JobFailed as failure:
                if failure.reason != "died":
                    code = "timeout" if failure.reason == "time" else "out_of_memory"
                    raise Refusal(code, f"the job was stopped: {failure}") from None
                cause = str(failure)
        raise Refusal("failed", f"the job failed {_TRIES} times: {cause}")
