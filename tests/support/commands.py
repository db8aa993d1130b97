"""Runs the `simcore` command."""

import os
import subprocess
import sys

import pytest

from support.paths import ROOT

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


def cli(*arguments, env=None, cwd=ROOT):
    command = [sys.executable, "-m", "simcore_cli", *map(str, arguments)]
    environment = {**os.environ, "PYTHONIOENCODING": "utf-8", **(env or {})}
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", env=environment, cwd=cwd, check=False
    )
