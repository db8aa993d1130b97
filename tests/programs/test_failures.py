"""A game that fails gives a clear error, and a run that tests nothing does not pass."""

import ast
import sys
from pathlib import Path

import pytest

import simcore
from programs.games import START, failure, loop, run, write
from support.paths import ROOT


def test_a_crash_gives_its_tick_traceback_and_output(tmp_path):
    write(tmp_path, "def share(frame):\n    return 1 / (3 - frame)", "maths.py")
    error = failure(tmp_path, loop("import maths", "print('frame', frame)\nmaths.share(frame)"))
    lines = str(error).splitlines()
    assert (
        lines[0] == "the game crashed at tick 3, in maths.py:2 (share): ZeroDivisionError: division by zero"
    )
    assert [Path(line.split('"')[1]).name for line in lines if line.startswith("  File")] == [
        "main.py",
        "maths.py",
    ]
    assert lines[-1] == "frame 3"
    assert error.replay.ticks == 2


def test_output_is_kept_quiet_when_all_is_well(tmp_path, capfd):
    run(
        tmp_path,
        loop("import os, sys", "print('{}'); os.write(1, b'{}\\n'); print('noise', file=sys.stderr)"),
    )
    assert capfd.readouterr() == ("", "")


FAULTS = {
    "exit": (
        loop("", "if frame == 4: raise SystemExit"),
        "exited at tick 4\nIf it is meant to",
        "`ticks = 3`",
    ),
    "error exit": ("raise SystemExit('no levels')", "crashed before its first frame", "no levels"),
    "no library": ("import arcadia", "No module named 'arcadia'", "`program.python`"),
    "syntax": ("def (:", "SyntaxError", "line 1"),
    "no game": ("print('hello')", "exited before its first frame", "pygame.display.flip()"),
    "prompt": ("input('Name? ')", "simcore cannot run this game", "reads from the terminal"),
    "sleeps": ("import time\nwhile True: time.sleep(1)", "went on waiting", "main.py:2"),
    "killed": ("import os\nos._exit(7)", "process ended before its first frame", "status 7"),
    "never draws": (f"{START}n = 0\nwhile True: n += 1; pygame.event.get()", "tests nothing", "never drew"),
    "no state": (
        f"{START}while True: pygame.display.flip()",
        "nothing changed in 10 ticks",
        "give it a script",
    ),
    "still": (
        f"{START}n = 0\nwhile True: pygame.display.flip()",
        "nothing changed in 10 ticks",
        "simcore play",
    ),
    "deaf": (
        f"{START}n = 0\nwhile True: n += 1; pygame.display.flip()",
        "tests nothing",
        "never looked for input",
    ),
}


@pytest.mark.parametrize(("source", "cause", "detail"), FAULTS.values(), ids=FAULTS)
def test_each_fault_is_named(tmp_path, source, cause, detail):
    message = str(failure(tmp_path, source, script=[{"tick": 0, "press": "a"}]))
    assert cause in message
    assert detail in message
    assert "probe" not in message


def test_a_game_cannot_catch_the_end_of_its_run(tmp_path):
    source = f"{START}n = 0\nwhile True:\n  try: n += 1; pygame.display.flip()\n  except BaseException: pass"
    assert run(tmp_path, source, 5).ticks == 5


@pytest.mark.parametrize(
    ("key", "cause"), [("run", "no file"), ("cwd", "no folder"), ("python", "no interpreter")]
)
def test_a_missing_file_is_named(tmp_path, key, cause):
    program = {"run": str(write(tmp_path, "")), key: str(tmp_path / "gone")}
    with pytest.raises(simcore.ScenarioError, match=f"program.{key}: there is {cause} .*gone"):
        simcore.run(simcore.Scenario(program=program))


@pytest.mark.parametrize("file", sorted((ROOT / "simcore/probe").rglob("*.py")), ids=lambda file: file.name)
def test_the_probe_needs_only_the_standard_library_of_python_3_9(file):
    tree = ast.parse(file.read_bytes(), feature_version=(3, 9))
    imported = [alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names]
    imported += [
        node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and not node.level
    ]
    assert {name.partition(".")[0] for name in imported} <= sys.stdlib_module_names
