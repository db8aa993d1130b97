"""Runs a batch: hands out blocks of jobs, and writes their rows in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager
from itertools import groupby, islice
from pathlib import Path
from typing import Any, get_args

from simcore.batch.blocks import Block, Keep, Row, error_row, run_block
from simcore.batch.plan import Job, Plan
from simcore.batch.results import ResultsFile
from simcore.batch.summary import BatchStats, BatchSummary
from simcore.errors import SimcoreError
from simcore.files import FilePath
from simcore.workers.jobs import JobFailed, Pool, cores
from simcore.workers.local import LocalPool

TIMEOUT = 300.0

_BLOCK_SECONDS = 0.25  # Long enough to hide the cost of handing a block out, short enough to lose.
_MAX_BLOCK_JOBS = 256
_BLOCKS_AHEAD = 4  # For each worker.

_BlockResult = tuple[list[tuple[Row, bytes | None]], float]


def run_batch(
    paths: FilePath | Iterable[FilePath],
    output: FilePath,
    *,
    vary: Mapping[str, Sequence[Any]] | None = None,
    strokes: int | FilePath | None = None,
    placements: int | None = None,
    seed: int = 0,
    keep: Keep | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    timeout: float = TIMEOUT,
) -> BatchSummary:
    """Runs scenarios × values × strokes or placements, and writes a JSON row for each to `output`.

    Called again with the same inputs, it goes on from the last row that was written.
    """
    plan = Plan(
        [paths] if isinstance(paths, str | os.PathLike) else paths, vary or {}, strokes, seed, placements
    )
    return execute(plan, Path(output), keep, lambda: open_pool(workers, scheduler, timeout)).summary


def open_pool(workers: int | None, scheduler: str | None, timeout: float) -> AbstractContextManager[Pool]:
    if not timeout > 0 or (workers is not None and workers < 1):
        raise SimcoreError("workers and timeout must be more than 0")
    if scheduler is None:
        return LocalPool(workers or cores(), timeout)
    from simcore.workers.cluster import ClusterPool

    return ClusterPool(scheduler, timeout)


def execute(
    plan: Plan,
    output: Path,
    keep: Keep | None,
    pool: Callable[[], AbstractContextManager[Pool]],
    progress: Callable[[int], object] = lambda done: None,
) -> BatchStats:
    if keep is not None and keep not in get_args(Keep):
        raise SimcoreError(f"keep must be won, lost or all, not {keep!r}")
    stats = BatchStats(plan)
    with ResultsFile(output, plan.fingerprint) as results:
        for row in results.resume():
            if not stats.matches_plan(row):
                raise SimcoreError(f"{output}: the scenario or values of job {row['job']} have been edited")
            stats.add(row)
            if row["outcome"] and keep in ("all", row["outcome"]):
                stats.not_kept += not results.replay_file(row).exists()
        progress(stats.summary.total.jobs)
        if stats.summary.total.jobs < plan.total:
            with pool() as opened:
                for rows in _Dispatcher(opened, plan.seed, keep).rows(plan.jobs(stats.summary.total.jobs)):
                    results.write(rows)
                    for row, _ in rows:
                        stats.add(row)
                    progress(stats.summary.total.jobs)
    return stats


class _Dispatcher:
    def __init__(self, pool: Pool, seed: int, keep: Keep | None) -> None:
        self._pool, self._seed, self._keep = pool, seed, keep
        self._sizes: dict[str, int] = {}  # Of a block, for each scenario whose jobs have been timed.

    def rows(self, jobs: Iterator[Job]) -> Iterator[list[tuple[Row, bytes | None]]]:
        blocks, out = self._blocks(jobs), deque[tuple[list[Job], Future[_BlockResult]]]()
        while True:
            out += map(self._send, islice(blocks, max(0, _BLOCKS_AHEAD * self._pool.workers - len(out))))
            if not out:
                return
            block, future = out.popleft()
            try:
                rows, seconds = future.result()
            except Exception as error:
                if isinstance(error, SimcoreError) and not isinstance(error, JobFailed):
                    raise  # The pool's own trouble, not a job's.
                if len(block) > 1:  # Run singly, the one at fault costs the others nothing.
                    out.extendleft([self._send([job]) for job in block][::-1])
                    continue
                cause = str(error) if isinstance(error, JobFailed) else f"simcore failed: {error!r}"
                yield [(error_row(block[0], cause), None)]
            else:
                fits = _BLOCK_SECONDS * len(block) / max(seconds, 1e-6)
                self._sizes[block[0].source.name] = int(min(max(fits, 1), _MAX_BLOCK_JOBS, 8 * len(block)))
                yield rows

    def _send(self, block: list[Job]) -> tuple[list[Job], Future[_BlockResult]]:
        return block, self._pool.submit(run_block, Block(block, self._seed, self._keep))

    def _blocks(self, jobs: Iterator[Job]) -> Iterator[list[Job]]:
        for name, own in groupby(jobs, lambda job: job.source.name):
            while block := list(islice(own, self._sizes.get(name, 1))):
                yield block
