"""A kill, a full disk, an ASCII locale or the lack of fork does no harm."""

import shutil
import signal
import sys
from functools import partial

import pytest

from support.commands import cli, posix_only
from support.editor_files import write
from support.paths import ROOT
from support.scenarios import ball, floor

pytestmark = pytest.mark.slow

WRITERS = [
    "test . --update",
    "run cup.sim.toml -o cup.replay",
    "view cup.replay --no-open -o old.html",
    "render cup.replay -o old.png",
    "export cup.replay -o old.json",
    "import cup.sim.toml -o old.json",
    "test . --junit old.xml",
    "solve cup.sim.toml --budget 20000 --workers 1 -o old.json",
]


def cramp(killed):
    """Past a limit on the size of files a write fails, as on a full disk; or, with the signal, kills."""
    import resource

    sys.dont_write_bytecode = True
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL if killed else signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@posix_only
@pytest.mark.parametrize("killed", [False, True], ids=["full disk", "killed"])
@pytest.mark.parametrize("command", WRITERS)
def test_a_write_that_stops_halfway_leaves_every_file_as_it_was(tmp_path, command, killed):
    shutil.copy(ROOT / "replays" / "cup.sim.toml", tmp_path)
    shutil.copy(ROOT / "replays" / "lift.replay", tmp_path / "cup.replay")  # A golden that is out of date.
    for suffix in ("html", "png", "json", "xml"):
        write(tmp_path, f"old.{suffix}", "old")
    before = contents(tmp_path)
    done = cli(*command.split(), cwd=tmp_path, first=partial(cramp, killed))
    after = contents(tmp_path)
    if killed:
        assert done.returncode == -signal.SIGXFSZ
        after = {name: data for name, data in after.items() if not name.startswith(".simcore-")}
    else:
        assert done.returncode in (1, 2) and "cannot be written: file too large" in done.stdout + done.stderr
        assert "Traceback" not in done.stderr
    assert after == before


def test_no_command_leans_on_the_locale_or_on_fork(tmp_path):
    write(tmp_path, "site/sitecustomize.py", "import os\nvars(os).pop('fork', None)")
    level = "[level]\nbodies = [{ id = '球é', shape = { circle = 9 }, dynamic = true }]\ngravity = [0, %d]"
    write(tmp_path, "a.sim.toml", "ticks = 9 # 球\n" + level % -300)
    write(tmp_path, "b.sim.json", {"ticks": 9, "level": {"bodies": [floor(), ball("é", 0, 20)]}})
    env = {
        "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": "",
        "PYTHONWARNDEFAULTENCODING": "1", "PYTHONPATH": str(tmp_path / "site"),
    }  # fmt: skip

    def printed(command, status=0):
        done = cli(*command.split(), env=env, cwd=tmp_path)
        assert (done.returncode, done.stderr) == (status, "")
        return done.stdout

    printed("init .")
    printed("test . --update --workers 2")
    write(tmp_path, "a.sim.toml", "ticks = 9\n" + level % -400)
    assert "\\u7403\\xe9.y" in printed("test . --junit a.xml --report a.html", 1)
    assert "球é" in (tmp_path / "a.xml").read_text("utf-8")
    printed("batch a.sim.toml -o a.jsonl --vary level.substeps=1,2 --workers 2 --csv a.csv --report b.html")
    for command in ("dump a.replay", "render a.replay -o a.svg", "import a.sim.toml -o a.json", "--help"):
        printed(command)
