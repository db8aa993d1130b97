"""Every command that takes a level takes --name, --role and --legend."""

import json

import pytest
from websockets.sync.client import connect

import simcore
from support.commands import cli
from support.editor_files import write
from support.servers import started

FLAGS = "--legend", "legend.toml", "--role", "F=goal"


@pytest.fixture
def folder(tmp_path):
    write(tmp_path, "legend.toml", 'X = "solid"')
    write(tmp_path, "grid.txt", ".......F\nXXXXXXXX")
    write(tmp_path, "s.sim.toml", 'level = { source = "grid.txt", hero.position = [16, 47] }')
    return tmp_path


@pytest.mark.parametrize("file", ["grid.txt", "s.sim.toml"])
@pytest.mark.parametrize(
    "command",
    [
        ["view", "--no-open", "-o", "x.html"],
        ["render", "-o", "x.svg"],
        ["solve"],
        ["audit", "--budget", 3000],
    ],
)
def test_a_command_that_advises_a_flag_takes_it(folder, command, file):
    assert "--legend" in cli(*command, file, cwd=folder).stderr
    done = cli(*command, file, *FLAGS, cwd=folder)
    assert done.returncode in (0, 1) and "error" not in done.stderr
    assert ("nothing marks the start" in done.stderr) == (file == "grid.txt")


def test_solve_gives_a_hero_to_a_level_that_marks_no_start(folder):
    done = cli("solve", "grid.txt", *FLAGS, "--json", cwd=folder)
    assert (json.loads(done.stdout)["outcome"], "on its first floor" in done.stderr) == ("won", True)


def test_the_flags_are_refused_for_a_replay(folder):
    simcore.run(simcore.Scenario(level={}, ticks=1)).save(folder / "a.replay")
    done = cli("render", "a.replay", "-o", "x.svg", *FLAGS, cwd=folder)
    assert (done.returncode, "are for a level" in done.stderr) == (2, True)


def test_a_play_is_saved_as_a_test_with_the_flags_and_the_hero_that_it_had(folder):
    with (
        started(
            "play", "grid.txt", *FLAGS, "-o", "tests", "--no-open", cwd=folder, warning=b"no start"
        ) as url,
        connect(url.rstrip("/").replace("http", "ws") + "/live", proxy=None) as socket,
    ):
        for request in ({"type": "start"}, {"type": "save"}):
            socket.send(json.dumps(request))
            assert not json.loads(socket.recv()).get("error")
    assert json.loads((folder / "tests/grid-1.sim.json").read_text())["level"] == {
        "source": "../grid.txt",
        "roles": {"F": "goal"},
        "legend": "../legend.toml",
        "hero": {"position": [36, 47]},
    }
    assert cli("test", "tests", cwd=folder).returncode == 0
