"""Blame on the inputs of a user's own program."""

import pytest

import simcore
from programs.games import loop, run
from simcore.golden.results import Policy, Result, compare_with_golden

pytestmark = pytest.mark.slow

GAME = loop("score = lives = 0", "score += len(events)")


def test_edits_to_a_programs_scenario_are_undone_one_at_a_time(tmp_path):
    old = run(tmp_path, GAME, script=[{"tick": 3, "press": "a"}])
    found = simcore.diff(old, run(tmp_path, GAME, script=[{"tick": 4, "press": "a"}], timeout=20))
    assert (sorted(found.changed), found.blamed) == (
        ["program.timeout", "script[0].tick"],
        ["script[0].tick"],
    )
    found = simcore.diff(old, run(tmp_path, GAME, script=[{"tick": 3, "press": "a"}], ignore=["lives"]))
    assert (found.verdict, found.notes) == ("identical", ["gone, to no effect: lives"])


def test_a_golden_never_chooses_a_programs_arguments_or_network(tmp_path, monkeypatch):
    old = run(tmp_path, GAME, args=["--old"], network=True, script=[{"tick": 3, "press": "a"}])
    started = []
    monkeypatch.setattr("simcore.compare.causes.run", lambda one: started.append(one) or simcore.run(one))
    found = simcore.diff(old, run(tmp_path, GAME, args=["--new"]))
    assert "program.args" in found.blamed
    assert {(*one.program.args, one.program.network) for one in started} == {("--new", False)}


def test_goldens_of_older_rules_for_programs_move_as_one_group(tmp_path, monkeypatch):
    def result(old, new):
        old.save(golden := tmp_path / "a.replay")
        return compare_with_golden(new, None, Result(tmp_path / "a.sim.toml", golden, Policy()))

    source = loop("import os\nscore = 0", "score += int(os.environ['GAIN'])")
    monkeypatch.setenv("GAIN", "1")  # Stands for something that the older simcore did otherwise.
    with monkeypatch.context() as older:
        older.setattr("simcore.replay.change_recorder.PROGRAM_RULES_VERSION", 0)
        old = run(tmp_path, source)
    same = result(old, run(tmp_path, source))
    assert same.ok and not same.acceptable
    monkeypatch.setenv("GAIN", "2")
    moved = result(old, run(tmp_path, source))
    assert moved.moved_by_upgrade and moved.cause.startswith("simcore changed how programs run")
    edited = result(old, run(tmp_path, source.replace("score = 0", "score = 5")))
    assert not edited.moved_by_upgrade and "main.py:score" in edited.cause
