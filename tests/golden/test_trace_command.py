"""A trace test's `command`."""

import json
import os
import re
import sys

import pytest

from simcore.golden.results import Policy, run_test
from support.commands import posix_only

GAME = """
import json, os
with open(os.environ["SIMCORE_TRACE"], "w") as file:
    print(json.dumps({"tick": 0, "vars": {"score": 100}}), file=file)
"""


def write_test(folder, game, command=(sys.executable, "game.py")):
    (folder / "game.py").write_text(game)
    (folder / "a.trace.toml").write_text(f"command = {json.dumps(command)}")
    return folder / "a.trace.toml"


@pytest.mark.parametrize("command", [[sys.executable, "game.py"], f'"{sys.executable}" game.py'])
def test_an_edit_to_the_game_fails_with_no_step_by_hand(tmp_path, command):
    run_test(write_test(tmp_path, GAME, command), Policy()).accept()
    assert run_test(tmp_path / "a.trace.toml", Policy()).ok
    result = run_test(write_test(tmp_path, GAME.replace("100", "999"), command), Policy())
    assert "vars.score 100 → 999" in result.explanation


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ("print('no trace')", r"command: it did not write .*a\.jsonl\n  no trace"),
        (GAME + "1 / 0", r"(?s)command: it exited with status 1\n.*ZeroDivisionError"),
    ],
)
def test_a_stale_trace_never_passes(tmp_path, game, message):
    run_test(write_test(tmp_path, GAME), Policy()).accept()
    result = run_test(write_test(tmp_path, game), Policy())
    assert not result.ok and not result.acceptable
    assert re.search(message, result.error)


@pytest.mark.parametrize("command", [["no-such-game"], [], "", 3, ["a\0"]])
def test_a_bad_command_is_a_clear_error(tmp_path, command):
    assert "a.trace.toml: command" in run_test(write_test(tmp_path, "", command), Policy()).error


@posix_only
def test_a_command_that_hangs_is_ended_with_its_children(tmp_path):
    """Each of its processes holds the pipe open, so reading it ends only once they have all ended."""
    os.mkfifo(tmp_path / "pipe")
    test = write_test(tmp_path, "", "exec >pipe; (sleep 60; echo late) & sleep 60")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        os.set_blocking(pipe.fileno(), True)
        assert "did not end within the test's limit of 0.2 s" in run_test(test, Policy(), timeout=0.2).error
        assert pipe.read() == b""
