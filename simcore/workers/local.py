"""A pool of worker processes on this machine. Each is a fresh interpreter, watched by a thread.

No library pool serves. The standard one and loky fail every job when one worker dies, and cannot stop a job
that hangs. The standard one and pebble run the caller's script again in each worker. Pebble on loky's
processes breaks when an idle worker is killed, and its workers outlive a killed parent.
"""

import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import LifoQueue
from typing import Any, Self

from simcore.child.process import Child
from simcore.child.watchdog import waits
from simcore.workers.jobs import JobFailed, Result
from simcore.workers.worker import STARTED, receive, send

_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[2:];from simcore.workers.worker import serve; serve(int(sys.argv[1]))"
)


class Worker:
    """One process, started when it is needed and again whenever it is lost."""

    def __init__(self, timeout: float | None, memory: int | None) -> None:
        self._timeout, self._memory = timeout, memory
        self._lock = threading.Lock()
        self._closed = False
        self.process: Child | None = None

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        job = pickle.dumps((function, arguments))
        try:
            process = self._start(job)
        except JobFailed:  # It died while idle, which is no fault of this job's.
            process = self._start(job)
        answer = self._wait_for_answer(process)
        if not answer:
            self.stop()
            limit = f"its limit of {self._memory >> 20:,} MB" if self._memory else "the machine has"
            raise JobFailed(f"it needed more memory than {limit}", "memory")
        succeeded, value = pickle.loads(answer)
        if not succeeded:
            raise value
        result: Result = value
        return result

    def kill(self) -> None:
        """Ends the process for good; safe from any thread."""
        with self._lock:
            self._closed = True
            if self.process:
                self.process.kill()

    def stop(self) -> None:
        process, self.process = self.process, None
        if process:
            process.close()

    def _start(self, job: bytes) -> Child:
        with self._lock:
            if self._closed:
                raise JobFailed("its pool was closed", "died")
            process = self.process = self.process or Child(
                [sys.executable, "-c", _PROGRAM, str(self._memory or 0), *map(str, sys.path)],
                {"OPENBLAS_NUM_THREADS": "1"},  # numpy's idle threads would take the cores.
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
        assert process.stdin and process.stdout
        with suppress(OSError, EOFError):
            send(process.stdin, job)
            if receive(process.stdout) == STARTED:
                return process
        raise self._exit_error(process)

    def _wait_for_answer(self, process: Child) -> bytes:
        answered, expired = threading.Event(), threading.Event()

        def watch() -> None:
            if not any(map(answered.wait, waits(process.pid, self._timeout))):
                expired.set()
                process.kill()

        if self._timeout:
            threading.Thread(target=watch, daemon=True).start()
        try:
            assert process.stdout
            return receive(process.stdout)
        except (OSError, EOFError):
            error = self._exit_error(process)
            if expired.is_set():
                raise JobFailed(f"it took longer than its limit of {self._timeout:g} s", "time") from None
            raise error from None
        finally:
            answered.set()

    def _exit_error(self, process: Child) -> JobFailed:
        process.wait(1.0)  # Its own status says more than that of our kill.
        self.stop()
        return JobFailed(f"its worker {process.ending()}", "died")


class LocalPool:
    """Runs jobs in local processes. Closing it ends unfinished jobs at once.

    `timeout`, in seconds, and `memory`, in bytes, apply to each job. Time in line for a processor is free.
    """

    def __init__(self, workers: int, timeout: float | None = None, memory: int | None = None) -> None:
        self.workers = workers
        self._all = [Worker(timeout, memory) for _ in range(workers)]
        self._idle: LifoQueue[Worker] = LifoQueue()
        for worker in self._all:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(workers, thread_name_prefix="simcore-worker")

    def submit(self, function: Callable[..., Result], /, *arguments: Any) -> Future[Result]:
        return self._threads.submit(self._call, function, arguments)

    def pids(self) -> list[int]:
        return [process.pid for worker in self._all if (process := worker.process)]

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._all:
            worker.kill()
        self._threads.shutdown()
        for worker in self._all:
            worker.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, function: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
        worker = self._idle.get()
        try:
            return worker.call(function, *arguments)
        finally:
            self._idle.put(worker)
