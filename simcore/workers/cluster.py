"""A pool on a Dask cluster. Jobs carry all that they need, so no file system is shared."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Self

from simcore.engine import RULES_VERSION
from simcore.errors import SimcoreError
from simcore.subjects.level.canary import canary
from simcore.workers.jobs import JobFailed, Result
from simcore.workers.local import Worker

_CONNECT_SECONDS = 30  # Seconds to wait for the scheduler, and then for a first worker.

_thread_state = threading.local()  # The process that each thread of a Dask worker runs its jobs in.


class IncompatibleWorker(SimcoreError):
    """A worker would give other bits than this machine does."""


def _engine_version() -> tuple[int, str]:
    return RULES_VERSION, canary()


def _check_version(version: tuple[int, str], worker: str, found: tuple[int, str]) -> None:
    if found != version:
        raise IncompatibleWorker(
            f"the worker {worker} is refused: it has rules version {found[0]} and canary {found[1]}, "
            f"and this machine {version[0]} and {version[1]}; run `simcore doctor` on both"
        )


def _run_isolated(
    version: tuple[int, str], timeout: float | None, function: Callable[..., Result], *arguments: Any
) -> Result:
    """Runs a job in a child process of the Dask worker, so that the job can be stopped or lost."""
    from distributed import get_worker

    _check_version(version, get_worker().address, _engine_version())  # It may have joined since the start.
    if getattr(_thread_state, "key", None) != (os.getpid(), timeout):
        if hasattr(_thread_state, "worker"):
            _thread_state.worker.stop()
        _thread_state.key, _thread_state.worker = (os.getpid(), timeout), Worker(timeout, None)
    result: Result = _thread_state.worker.call(function, *arguments)
    return result


class ClusterPool:
    """Runs jobs on a Dask cluster. If a worker is lost, the scheduler gives its jobs to another."""

    def __init__(self, address: str, timeout: float | None = None) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise SimcoreError(
                'a scheduler needs Dask: install simcore with its extra, ".[cluster]"'
            ) from None
        self._address, self._timeout, self._engine_version = address, timeout, _engine_version()
        self._jobs: dict[Any, Future[Any]] = {}
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise SimcoreError(f"{address}: no Dask scheduler answers there: {error}") from None
        try:
            self.workers = self._check_workers()
        except BaseException:
            self.close()
            raise

    def _check_workers(self) -> int:
        try:
            self._client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
            versions = self._client.run(_engine_version)
        except TimeoutError:
            raise SimcoreError(
                f"{self._address}: the scheduler has no worker; start one with `dask worker`"
            ) from None
        except Exception as error:  # Whatever a worker without this simcore raises on unpickling.
            raise IncompatibleWorker(
                f"{self._address}: a worker cannot run simcore; install it there: {error}"
            ) from None
        for worker, found in versions.items():
            _check_version(self._engine_version, worker, tuple(found))
        return max(1, sum(self._client.nthreads().values()))

    def submit(self, function: Callable[..., Result], /, *arguments: Any) -> Future[Result]:
        future: Future[Result] = Future()
        future.set_running_or_notify_cancel()
        try:
            job = self._client.submit(
                _run_isolated, self._engine_version, self._timeout, function, *arguments, pure=False
            )
        except Exception as error:
            raise self._connection_error(error) from None
        self._jobs[job] = future  # Dask drops a job that nobody holds.
        job.add_done_callback(self._on_done)
        return future

    def _on_done(self, job: Any) -> None:
        from distributed import KilledWorker

        future = self._jobs.pop(job)
        try:
            future.set_result(job.result())
        except KilledWorker:
            future.set_exception(JobFailed("several workers died while they held it", "died"))
        except BaseException as error:
            future.set_exception(error if job.status == "error" else self._connection_error(error))

    def _connection_error(self, error: BaseException) -> SimcoreError:
        return SimcoreError(f"{self._address}: the scheduler was lost ({error}); run this again to resume")

    def close(self) -> None:
        self._client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
