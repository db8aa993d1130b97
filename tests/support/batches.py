"""Running `simcore batch` in the background, and a Dask cluster on loopback for it."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager

from support.paths import ROOT


def rows_in(file):
    return [json.loads(line) for line in file.read_bytes().split(b"\n")[:-1]] if file.exists() else []


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


@contextmanager
def started(module, *arguments, cwd=ROOT, **options):
    command = [sys.executable, "-m", module, *map(str, arguments)]
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **options}
    with subprocess.Popen(command, cwd=cwd, **options) as process:
        try:
            yield process
        finally:
            process.kill()


LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@contextmanager
def dask_scheduler(folder):
    """Gives its address."""
    file = folder / "scheduler.json"
    with started("dask", "scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", file, cwd=folder):
        wait_until(lambda: file.exists() and file.read_text().strip().endswith("}"))
        yield json.loads(file.read_text())["address"]


def dask_worker(address, folder, *extra):
    options = "--no-nanny", "--nthreads", 1, "--local-directory", folder
    return started("dask", "worker", address, *LOOPBACK, *options, *extra, cwd=folder)


def wait_for_workers(address, count):
    from distributed import Client

    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(count, timeout=120)
