"""Exit statuses, and what goes to which stream."""

import json

import pytest

import simcore
from support.commands import cli
from support.paths import ROOT
from support.scenarios import ball

BRIDGE = ROOT / "replays" / "bridge.sim.toml"


def test_run_saves_the_same_bytes_each_time_and_verify_accepts_them(tmp_path):
    first, second = (cli("run", BRIDGE, "-o", tmp_path / name, "--json") for name in "ab")
    replay = simcore.load_replay(tmp_path / "a")
    assert json.loads(first.stdout) == {
        "outcome": "won",
        "ticks": replay.ticks,
        "hash": replay.hash,
        "failed": [],
    }
    assert (first.returncode, first.stderr, second.stdout) == (0, "", first.stdout)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert json.loads(cli("verify", tmp_path / "a", "--json").stdout)["ok"] is True


def test_a_broken_expectation_exits_1_and_still_saves(tmp_path):
    (tmp_path / "x.toml").write_text('level = {}\nexpect = { outcome = "won" }')
    done = cli("run", tmp_path / "x.toml", "-o", tmp_path / "x.replay")
    assert (done.returncode, (tmp_path / "x.replay").exists()) == (1, True)
    assert "FAILED expect.outcome: expected won, but the run was undecided after 600 ticks" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "missing.toml", "--json"], "missing.toml: cannot be read"),
        (["run", "."], ".: cannot be read"),
        (["run", "buried.toml"], "buried.toml: level.hero.position"),
        (["run", "buried.toml", "-o", "buried.toml"], "already uses this file"),
        (["run", BRIDGE, "-o", "no/folder/x.replay"], "there is no folder"),
        (["dump", "buried.toml"], "buried.toml: this is not a simcore replay"),
        (["path", "one.json"], "one.json: has too few items; it needs 2"),
        (["path", "one.json", "--steps", "0"], "--steps"),
    ],
)
def test_bad_input_exits_2_with_one_plain_message(tmp_path, arguments, words):
    (tmp_path / "buried.toml").write_text(
        'level = { hero = { position = [9, 9] }, tiles = { rows = ["#"] } }'
    )
    (tmp_path / "one.json").write_text("[[0, 0]]")
    done = cli(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr and "Traceback" not in done.stderr


def test_verify_goes_on_past_a_bad_file(tmp_path):
    done = cli("verify", tmp_path / "gone.replay", ROOT / "replays" / "cup.replay", "--json")
    assert (done.returncode, [result["ok"] for result in json.loads(done.stdout)["results"]]) == (
        2,
        [False, True],
    )


def test_colliders_prints_regions():
    regions = json.loads(cli("colliders", BRIDGE, "--json").stdout)["regions"]
    assert regions[0] == {"role": "solid", "outer": [[0, 0], [96, 0], [96, 64], [0, 64]], "holes": []}
    assert [region["role"] for region in regions] == ["solid", "solid", "hazard", "goal"]


def test_names_stay_text_on_any_terminal(tmp_path):
    name = "\x1b[31m[bold]球"
    level = {"bodies": [ball(name, 0, 0)], "lose": {"out": name}}
    (tmp_path / "x.json").write_text(json.dumps({"level": level}))
    assert "\\x1b[31m[bold]球 left the bounds" in cli("run", tmp_path / "x.json").stdout
    assert "[bold]\\u7403 left" in cli("run", tmp_path / "x.json", env={"PYTHONIOENCODING": "ascii"}).stdout


def test_a_suites_report_holds_its_failures_and_not_its_passes(tmp_path):
    for name in ("bridge", "lift"):
        for suffix in (".sim.toml", ".replay"):
            text = (ROOT / "replays" / f"{name}{suffix}").read_bytes()
            (tmp_path / f"{name}{suffix}").write_bytes(text.replace(b"speed = 110", b"speed = 115"))
    assert cli("test", ".", "--report", "x.html", cwd=tmp_path).returncode == 1
    page = (tmp_path / "x.html").read_text("utf-8")
    assert "level.bodies.lift.path.speed 110" in page and "bridge.sim.toml" not in page
