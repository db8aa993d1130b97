"""A pool on a Dask cluster. Jobs carry all that they need, so no file system is shared."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Self

from simcore.engine import RULES_VERSION
from simcore.errors import SimcoreError
from simcore.runner.canary import canary
from simcore.workers.jobs import JobFailed, Result
from simcore.workers.local import Worker

_PATIENCE = 30  # Seconds to wait for the scheduler, and then for a first worker.

_own = threading.local()  # The process that each thread of a Dask worker runs its jobs in.


class Refused(SimcoreError):
    """A worker would give other bits than this machine does."""


def _build() -> tuple[int, str]:
    return RULES_VERSION, canary()


def _check(build: tuple[int, str], worker: str, found: tuple[int, str]) -> None:
    if found != build:
        raise Refused(
            f"the worker {worker} is refused: it has rules version {found[0]} and canary {found[1]}, "
            f"and this machine {build[0]} and {build[1]}; run `simcore doctor` on both"
        )


def _isolated(
    build: tuple[int, str], timeout: float | None, function: Callable[..., Result], *arguments: Any
) -> Result:
    """Runs on a Dask worker. A child process does the job, so that one can be stopped or lost."""
    from distributed import get_worker

    _check(build, get_worker().address, _build())  # It may have joined since the start.
    if getattr(_own, "key", None) != (os.getpid(), timeout):
        if hasattr(_own, "worker"):
            _own.worker.stop()
        _own.key, _own.worker = (os.getpid(), timeout), Worker(timeout, None)
    result: Result = _own.worker.call(function, *arguments)
    return result


class ClusterPool:
    """If a Dask worker is lost, the scheduler gives its jobs to another."""

    def __init__(self, address: str, timeout: float | None = None) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise SimcoreError(
                'a scheduler needs Dask: install simcore with its extra, ".[cluster]"'
            ) from None
        self._address, self._timeout, self._build = address, timeout, _build()
        self._jobs: dict[Any, Future[Any]] = {}
        try:
            self._client = Client(address, timeout=_PATIENCE, set_as_default=False)
        except (OSError, ValueError) as error:
            raise SimcoreError(f"{address}: no Dask scheduler answers there: {error}") from None
        try:
            self.workers = self._admit()
        except BaseException:
            self.close()
            raise

    def _admit(self) -> int:
        try:
            self._client.wait_for_workers(1, timeout=_PATIENCE)
            builds = self._client.run(_build)
        except TimeoutError:
            raise SimcoreError(
                f"{self._address}: the scheduler has no worker; start one with `dask worker`"
            ) from None
        except Exception as error:  # Whatever a worker without this simcore raises on unpickling.
            raise Refused(
                f"{self._address}: a worker cannot run simcore; install it there: {error}"
            ) from None
        for worker, found in builds.items():
            _check(self._build, worker, tuple(found))
        return max(1, sum(self._client.nthreads().values()))

    def submit(self, function: Callable[..., Result], /, *arguments: Any) -> Future[Result]:
        future: Future[Result] = Future()
        future.set_running_or_notify_cancel()
        try:
            job = self._client.submit(_isolated, self._build, self._timeout, function, *arguments, pure=False)
        except Exception as error:
            raise self._lost(error) from None
        self._jobs[job] = future  # Dask drops a job that nobody holds.
        job.add_done_callback(self._settle)
        return future

    def _settle(self, job: Any) -> None:
        from distributed import KilledWorker

        future = self._jobs.pop(job)
        try:
            future.set_result(job.result())
        except KilledWorker:
            future.set_exception(JobFailed("several workers died while they held it", "died"))
        except BaseException as error:
            future.set_exception(error if job.status == "error" else self._lost(error))

    def _lost(self, error: BaseException) -> SimcoreError:
        return SimcoreError(f"{self._address}: the scheduler was lost ({error}); run this again to resume")

    def close(self) -> None:
        self._client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
