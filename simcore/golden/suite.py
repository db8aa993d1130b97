"""Running many tests, and grouping their failures."""

import time
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from simcore.compare.verdicts import severity
from simcore.golden.cases import golden_of
from simcore.golden.results import Policy, Result, judge_file
from simcore.workers.jobs import JobFailed, cores, run_jobs
from simcore.workers.local import LocalPool

_SAMPLE = 0.2  # Seconds of testing from which to tell how long the rest will take.
_WORTH_WORKERS = 2.0  # Seconds. Less work than this is done before workers have paid for their start.


def run_suite(
    tests: Sequence[Path], policy: Policy, workers: int | None = None, timeout: float | None = None
) -> Iterator[Result]:
    """Each test's result, as it finishes. Unless told how many workers, it starts them only if they pay."""
    count, done = workers or cores(), 0
    if timeout is None and (workers is None or count == 1):
        for result in _here(tests, policy, to_the_end=count == 1):
            done += 1
            yield result
    if rest := tests[done:]:
        with LocalPool(min(count, len(rest)), timeout) as pool:
            for test, found in run_jobs(pool, partial(judge_file, policy=policy), rest):
                yield found if isinstance(found, Result) else _crashed(test, policy, found)


def _here(tests: Sequence[Path], policy: Policy, to_the_end: bool) -> Iterator[Result]:
    start = time.perf_counter()
    for number, test in enumerate(tests):
        spent, left = time.perf_counter() - start, len(tests) - number
        if not to_the_end and spent > _SAMPLE and left > 1 and spent * left > _WORTH_WORKERS * number:
            return
        try:
            yield judge_file(test, policy)
        except Exception as error:  # Even a fault of our own must not hide the other results.
            yield _crashed(test, policy, error)


def _crashed(test: Path, policy: Policy, error: BaseException) -> Result:
    cause = str(error) if isinstance(error, JobFailed) else f"simcore itself failed: {error!r}"
    return Result(test, golden_of(test), policy, error=f"{test}: {cause}")


def by_cause(results: Iterable[Result]) -> dict[str, list[Result]]:
    """The failures, the largest group first, and within a group the worst first."""
    groups: dict[str, list[Result]] = {}
    for result in results:
        if not result.ok:
            groups.setdefault(result.cause, []).append(result)
    for group in groups.values():
        group.sort(key=lambda result: (not result.failed, -severity(result.verdict or "identical")))
    return dict(sorted(groups.items(), key=lambda item: -len(item[1])))
