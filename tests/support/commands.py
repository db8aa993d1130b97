"""Runs the `simcore` command in a process of its own."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import forkserver
from unittest.mock import patch

import pytest

from simcore.subjects.program.process import GameProcess
from support.paths import ROOT

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")
# Taken before any test changes it. The server gets no `sys.path` from this process.
_SERVER_ENVIRONMENT = os.environ | {
    "PYTHONPATH": os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(ROOT / "tests")]))
}


def cli(*arguments, env=None, cwd=ROOT, first=None):
    """Runs the command and returns its CompletedProcess.

    Imports take most of a short command's time, so it is forked from a server that has done them.
    Give `env`, even an empty one, to start a new interpreter. The fork calls `first` before the command.
    """
    environment = {**os.environ, "PYTHONIOENCODING": "utf-8", **(env or {})}
    return run_command(arguments, environment, cwd, fork=env is None, first=first)


def forbid_games():
    """As `first`, makes a command exit with 99 if it starts a game. What a game writes is hidden."""
    GameProcess.start = lambda *_: os._exit(99)


def run_command(arguments, environment, cwd, *, fork=True, first=None):
    """Runs the command with exactly this environment."""
    command = [sys.executable, "-m", "simcore_cli", *map(str, arguments)]
    if not first and (not fork or sys.platform != "linux"):
        return subprocess.run(
            command, capture_output=True, encoding="utf-8", env=environment, cwd=cwd, check=False
        )
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["support.warm"])
    with patch.dict(os.environ, _SERVER_ENVIRONMENT, clear=True):
        forkserver.ensure_running()
    readers, writers = zip(context.Pipe(duplex=False), context.Pipe(duplex=False), strict=True)
    process = context.Process(target=_run_forked, args=(command[3:], environment, cwd, writers, first))
    process.start()
    for writer in writers:
        writer.close()
    with ThreadPoolExecutor() as threads:
        texts = list(threads.map(_read, readers))
    process.join()
    return subprocess.CompletedProcess(command, process.exitcode, *texts)


def _read(pipe):
    with pipe, open(pipe.fileno(), encoding="utf-8", closefd=False) as stream:
        return stream.read()


def _run_forked(arguments, environment, cwd, outputs, first):
    from simcore_cli.main import main

    for number, (name, pipe) in enumerate(zip(("stdout", "stderr"), outputs, strict=True), 1):
        with pipe:
            os.dup2(pipe.fileno(), number)
        setattr(sys, name, os.fdopen(number, "w", encoding="utf-8", closefd=False))
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(cwd)
    sys.argv = ["simcore", *arguments]
    if first:
        first()
    main()
