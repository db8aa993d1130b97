"""Suites that must not pass, and what a suite prints of odd names."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

import simcore
from support import commands
from support.commands import posix_only
from support.course import replay_of, write_course


@pytest.fixture(autouse=True)
def passing_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_course(Path("suite/a.sim.json"))
    replay_of().save("suite/a.replay")


def cli(*arguments):
    return commands.cli(*arguments, cwd=Path.cwd())


def door(ticks=10, name="door"):
    bodies = [
        {"id": id, "shape": {"box": [16, 64]}, "position": [x, 64]}
        for id, x in (("door", 200), ("gate", 240))
    ]
    rule = {"when": {"touch": ["hero", "tiles"], "ticks": ticks}, "remove": [name]}
    tiles = {"rows": ["........", "########"]}
    return {
        "ticks": 120,
        "level": {"hero": {"position": [16, 47]}, "tiles": tiles, "bodies": bodies, "rules": [rule]},
    }


@posix_only
def test_a_linked_folder_is_tested_once_and_a_loop_ends():
    write_course(Path("elsewhere/b.sim.json"))
    for link, target in {"more": "../elsewhere", "again": "../elsewhere", "loop": ".", "gone": "no"}.items():
        Path("suite", link).symlink_to(target)
    Path("elsewhere/back").symlink_to("../suite")
    done = cli("test", "suite", "elsewhere", "--json")
    found = {result["scenario"]: result["ok"] for result in json.loads(done.stdout)["results"]}
    assert (done.returncode, found) == (1, {"suite/a.sim.json": True, "suite/again/b.sim.json": False})


@pytest.mark.parametrize("path", ["empty", "other/b.replay"])
def test_a_named_path_with_no_test_is_an_error_beside_one_with_tests(path):
    Path("empty").mkdir()
    write_course(Path("other/b.sim.json"))
    replay_of().save("other/b.replay")
    done = cli("test", "suite", path)
    assert (done.returncode, done.stderr.partition(": there is no *.sim.toml")[0]) == (2, f"error: {path}")


@pytest.mark.parametrize(
    ("edited", "words"),
    [
        (door(ticks=5000), "missing: removal (door) at tick 10"),
        (door(ticks=12), "retimed: removal (door) from tick 10 to 12"),
        (door(name="gate"), "gained: removal (gate) at tick 10"),  # The hash counts removals, and no more.
    ],
)
def test_a_door_that_does_not_open_as_it_did_is_more_than_drift_or_motion(edited, words):
    simcore.run(simcore.Scenario(**door())).save("door.replay")
    Path("door.sim.json").write_text(json.dumps(edited))
    done = cli("test", "door.sim.json", "--allow", "motion")
    assert done.returncode == 1
    assert words in done.stdout and "FAILED 1 test: level.rules[0]." in done.stdout


def test_a_trace_of_nothing_is_never_a_golden():
    Path("a.trace.toml").write_text("scale = 1")
    lines = "".join(f'{{"tick": {tick}, "bodies": {{}}, "player": [1, 2]}}\n' for tick in range(3))
    Path("a.jsonl").write_text(lines)
    done = cli("test", "a.trace.toml", "--update")
    assert (done.returncode, Path("a.golden.jsonl").exists()) == (1, False)
    assert "no bodies and no variables (these keys are passed over: player)" in done.stdout
    Path("a.golden.jsonl").write_text(lines)
    assert cli("test", "a.trace.toml").returncode == 1


def test_an_orphan_fails_under_strict():
    assert cli("test", "--strict").returncode == 0
    replay_of().save("suite/old.replay")
    assert cli("test").returncode == 0
    done = cli("test", "--strict", "--json", "--junit", "out.xml")
    assert (done.returncode, json.loads(done.stdout)["ok"]) == (1, False)
    assert ElementTree.parse("out.xml").find(".//testcase[@name='old.replay']/error") is not None


@posix_only
def test_a_newline_in_a_name_cannot_forge_a_line():
    name = "x\nFORGED"
    ball = {"id": name, "shape": {"circle": 5}, "position": [0, 50], "dynamic": True}
    level = {"bodies": [ball], "bounds": [-99, 0, 99, 99], "lose": {"out": name}}
    expect = {"at": [{"tick": 1, "body": name, "position": [9, 9]}], "events": {name: 1}}
    simcore.run(simcore.Scenario(level=level)).save(f"{name}.replay")
    simcore.run(simcore.Scenario(level=level)).save(f"orphan {name}.replay")
    Path(f"{name}.sim.json").write_text(
        json.dumps({"level": level | {"gravity": [0, -50]}, "expect": expect})
    )
    Path("bad.sim.json").write_text(json.dumps({"level": {"bodies": [ball | {name: 1}]}}))
    Path("t.jsonl").write_text(json.dumps({"tick": 0, "bodies": {name: {"x": "far"}}}))
    for arguments in (
        ["test", "-v"],
        ["review"],
        ["run", f"{name}.sim.json"],
        ["run", f"no {name}.sim.json"],
        ["verify", f"{name}.replay"],
        ["diff", f"{name}.replay", f"{name}.sim.json"],
        ["diff", "t.jsonl", "t.jsonl"],
    ):
        done = cli(*arguments)
        assert "x\\nFORGED" in done.stdout + done.stderr, arguments
        assert "\nFORGED" not in done.stdout + done.stderr, arguments
