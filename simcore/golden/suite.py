"""Running many tests, and grouping their failures."""

import time
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from simcore.compare.verdicts import severity
from simcore.golden.cases import golden_of
from simcore.golden.passes import unchanged
from simcore.golden.results import Policy, Result, run_test
from simcore.workers.jobs import JobFailed, cores, run_jobs
from simcore.workers.local import LocalPool

_SAMPLE_SECONDS = 0.2  # Seconds of testing from which to tell how long the rest will take.
_POOL_THRESHOLD_SECONDS = (
    2.0  # Seconds. Less work than this is done before workers have paid for their start.
)


def run_suite(
    tests: Sequence[Path],
    policy: Policy,
    workers: int | None = None,
    timeout: float | None = None,
    only_changed: bool = False,
) -> Iterator[Result]:
    """Yields each result as its test ends. Unless given a count, it starts workers only if they pay."""
    skipped = set(unchanged(tests, policy.options(timeout)) if only_changed and not policy.update else ())
    yield from (Result(test, golden_of(test), policy, skipped=True) for test in skipped)
    tests = [test for test in tests if test not in skipped]
    count, done = workers or cores(), 0
    if timeout is None and (workers is None or count == 1):
        for result in _run_in_process(tests, policy, to_the_end=count == 1):
            done += 1
            yield result
    if rest := tests[done:]:
        with LocalPool(min(count, len(rest)), timeout) as pool:
            for test, found in run_jobs(pool, partial(run_test, policy=policy, timeout=timeout), rest):
                yield found if isinstance(found, Result) else _error_result(test, policy, found)


def _run_in_process(tests: Sequence[Path], policy: Policy, to_the_end: bool) -> Iterator[Result]:
    start = time.perf_counter()
    for number, test in enumerate(tests):
        spent, left = time.perf_counter() - start, len(tests) - number
        if (
            not to_the_end
            and spent > _SAMPLE_SECONDS
            and left > 1
            and spent * left > _POOL_THRESHOLD_SECONDS * number
        ):
            return
        try:
            yield run_test(test, policy)
        except Exception as error:  # Even a fault of our own must not hide the other results.
            yield _error_result(test, policy, error)


def _error_result(test: Path, policy: Policy, error: BaseException) -> Result:
    cause = str(error) if isinstance(error, JobFailed) else f"simcore itself failed: {error!r}"
    return Result(test, golden_of(test), policy, error=f"{test}: {cause}")


def group_by_cause(results: Iterable[Result]) -> dict[str, list[Result]]:
    """Groups the failures by cause: the largest group first, and within a group the worst first."""
    groups: dict[str, list[Result]] = {}
    for result in results:
        if not result.ok:
            groups.setdefault(result.cause, []).append(result)
    for group in groups.values():
        group.sort(key=lambda result: (not result.failed, -severity(result.verdict or "identical")))
    return dict(sorted(groups.items(), key=lambda item: -len(item[1])))
