"""Runs the `simcore` command in a process of its own."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from support.paths import ROOT

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


def cli(*arguments, env=None, cwd=ROOT):
    """Runs the command and returns its CompletedProcess.

    Imports take most of a short command's time, so it is forked from a server that has done them.
    Give `env`, even an empty one, to start a new interpreter.
    """
    environment = {**os.environ, "PYTHONIOENCODING": "utf-8", **(env or {})}
    return run_command(arguments, environment, cwd, fork=env is None)


def run_command(arguments, environment, cwd, *, fork=True):
    """Runs the command with exactly this environment."""
    command = [sys.executable, "-m", "simcore_cli", *map(str, arguments)]
    if not fork or sys.platform != "linux":
        return subprocess.run(
            command, capture_output=True, encoding="utf-8", env=environment, cwd=cwd, check=False
        )
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["pytest", "simcore_cli.main", "simcore.runner.simulation"])
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, "stdout"), Path(folder, "stderr")]
        process = context.Process(target=_run_forked, args=(command[3:], environment, cwd, outputs))
        process.start()
        process.join()
        texts = [file.read_text("utf-8") for file in outputs]
    return subprocess.CompletedProcess(command, process.exitcode, *texts)


def _run_forked(arguments, environment, cwd, outputs):
    from simcore_cli.main import main

    for stream, file in zip((sys.stdout, sys.stderr), outputs, strict=True):
        with file.open("wb") as opened:
            os.dup2(opened.fileno(), stream.fileno())
        stream.reconfigure(encoding="utf-8")
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(cwd)
    sys.argv = ["simcore", *arguments]
    main()
