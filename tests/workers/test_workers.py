import itertools
import math
import os
import signal
import sys
import time

import pytest

from simcore.workers.jobs import JobFailed, run_jobs
from simcore.workers.local import LocalPool


def test_results_and_exceptions_come_back_with_their_items():
    with LocalPool(2) as pool:
        found = dict(run_jobs(pool, math.sqrt, [4, 9, -1, 16]))
    assert isinstance(found.pop(-1), ValueError)
    assert found == {4: 2, 9: 3, 16: 4}


def test_an_endless_stream_of_jobs_is_taken_up_lazily():
    numbers = itertools.count()
    with LocalPool(2) as pool:
        assert len(list(itertools.islice(run_jobs(pool, abs, numbers), 5))) == 5
    assert next(numbers) < 12


@pytest.mark.parametrize(
    ("job", "reason", "words"),
    [
        ((time.sleep, 600), "time", "limit of 0.5 s"),
        ((os._exit, 3), "died", "status 3"),
        pytest.param(
            (bytearray, 1 << 30),
            "memory",
            "limit of 64 MB",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits memory"),
        ),
    ],
)
def test_a_bad_job_fails_alone(job, reason, words):
    with LocalPool(1, timeout=0.5, memory=64 << 20) as pool:
        before, bad, after = pool.submit(abs, -1), pool.submit(*job), pool.submit(abs, -2)
        with pytest.raises(JobFailed, match=words) as failure:
            bad.result()
        assert (before.result(), failure.value.reason, after.result()) == (1, reason, 2)


def test_a_worker_killed_while_idle_costs_no_job():
    with LocalPool(1) as pool:
        first = pool.submit(os.getpid).result()
        assert pool.pids() == [first]
        os.kill(first, signal.SIGTERM)
        assert pool.submit(os.getpid).result() != first


def test_what_a_job_prints_does_not_upset_the_pool():
    with LocalPool(1) as pool:
        assert pool.submit(os.write, 1, b"noise\n").result() == 6


def test_closing_ends_a_job_that_hangs():
    with LocalPool(1) as pool:
        pool.submit(abs, 0).result()
        stuck = pool.submit(time.sleep, 600)
    assert stuck.cancelled() or isinstance(stuck.exception(), JobFailed)
    assert pool.pids() == []
