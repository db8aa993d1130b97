"""Batches on a real Dask scheduler and workers, all on loopback."""

import pytest

from simcore.engine import RULES_VERSION
from support.batches import dask_scheduler, dask_worker, rows_in, wait_for_workers
from support.commands import cli

pytestmark = pytest.mark.cluster

# The workers run in an empty folder, where this path leads nowhere.
COMMAND = "batch", "replays/meeting.sim.toml", "--strokes", 60, "--keep", "lost"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with dask_scheduler(tmp_path_factory.mktemp("scheduler")) as address:
        yield address


def test_a_cluster_that_loses_a_worker_gives_the_rows_of_local_processes(address, tmp_path):
    assert cli(*COMMAND, "-o", tmp_path / "local.jsonl").returncode == 0
    output = tmp_path / "dask.jsonl"
    (dies := tmp_path / "dies.py").write_text(
        "import os, simcore.workers.cluster as cluster\ncluster._run_isolated = lambda *job: os._exit(9)\n"
    )
    with dask_worker(address, tmp_path), dask_worker(address, tmp_path, "--preload", dies) as doomed:
        wait_for_workers(address, 2)
        assert cli(*COMMAND, "-o", output, "--scheduler", address).returncode == 0
        assert doomed.wait(120) == 9
    assert output.read_bytes() == (tmp_path / "local.jsonl").read_bytes()
    local, remote = (
        {file.name: file.read_bytes() for file in (tmp_path / f"{name}-replays").iterdir()}
        for name in ("local", "dask")
    )
    assert local and remote == local


def test_a_worker_with_another_canary_is_refused(address, tmp_path):
    (tmp_path / "other_build.py").write_text(
        "import simcore.subjects.level.canary as c\nc.canary = lambda: 'f' * 16\n"
    )
    with dask_worker(address, tmp_path, "--preload", tmp_path / "other_build.py"):
        wait_for_workers(address, 1)
        done = cli(*COMMAND, "-o", tmp_path / "x.jsonl", "--scheduler", address)
    assert (done.returncode, rows_in(tmp_path / "x.jsonl")) == (2, [])
    assert f"is refused: it has rules version {RULES_VERSION} and canary ffffffffffffffff" in done.stderr
