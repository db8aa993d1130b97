"""Mending scripts."""

import json
from itertools import islice

import pytest

import simcore
from support import faulty_levels
from support.commands import cli
from support.tuning import breaking_changes


@pytest.mark.usefixtures("one_jittered_run")
def test_a_late_jump_is_moved_by_just_enough():
    broken = faulty_levels.leap(200, tick=23)
    result = simcore.repair(broken, prefer="small", workers=1)
    assert result.found and result.scenario.script[1].tick - result.scenario.script[0].tick == 20
    assert len(result.edits) == 1 and "3 ticks" in result.edits[0]
    assert (result.scenario.level, result.scenario.expect) == (broken.level, broken.expect)


def test_every_expectation_is_met_and_not_only_the_win():
    # The hero is at x = 10 (t - start), so it must set out 4 ticks later.
    at = [{"tick": 10, "body": "hero", "position": [60, 15]}]
    broken = faulty_levels.leap(100).model_copy(update={"expect": {"outcome": "won", "at": at}})
    result = simcore.repair(broken, workers=1)
    assert result.found and result.edits == ["script[0], press right at tick 0: 4 ticks later"]


@pytest.mark.usefixtures("one_jittered_run")
def test_a_stroke_is_nudged():
    # The ball's right edge is at x = 70, and the ink's left edge at 75.
    shelf = faulty_levels.ramp_puzzle([{"tick": 0, "stroke": [[78, 200], [120, 200]]}]).to_data()
    shelf["level"]["win"] = {"touch": ["ball", "stroke"]}
    result = simcore.repair(simcore.Scenario.model_validate(shelf), prefer="small", workers=1)
    x, y = result.scenario.script[0].stroke[0]
    assert result.found and len(result.edits) == 1 and 72 <= x <= 73 and y == 200


def test_a_new_obstacle_gets_a_new_input():
    result = simcore.repair(faulty_levels.platformer(["@....#...G", "##########"]), budget=100_000, workers=1)
    assert result.found and any(edit.startswith("add") and "jump" in edit for edit in result.edits)


@pytest.mark.slow
@pytest.mark.usefixtures("one_jittered_run")
def test_examples_are_mended_after_tuning():
    for name, tuned in islice(breaking_changes(seed=0), 3):
        result = simcore.repair(tuned, prefer="small", workers=1)
        assert result.edits and not simcore.check(simcore.run(result.scenario), tuned.expect), name
        assert result.scenario.level == tuned.level


def test_a_passing_scenario_is_left_alone_and_one_with_no_expect_is_refused():
    result = simcore.repair(faulty_levels.sound())
    assert result.found and not result.edits and result.scenario.script == faulty_levels.sound().script
    with pytest.raises(simcore.SimcoreError, match="none to meet"):
        simcore.repair(faulty_levels.sound().model_copy(update={"expect": {}}))


def test_what_cannot_be_mended_is_not_called_mended():
    broken = faulty_levels.sound().model_copy(update={"expect": {"outcome": "won", "events": {"pickup": 2}}})
    assert not simcore.repair(broken, budget=20_000, workers=1).found


def test_a_failing_test_points_to_repair_which_mends_it(tmp_path):
    (tmp_path / "leap.sim.json").write_text(json.dumps(faulty_levels.leap(200, tick=23).to_data()))
    assert "simcore repair leap.sim.json" in cli("test", cwd=tmp_path).stdout
    done = cli("repair", "leap.sim.json", "-o", "mended.sim.json", "--prefer", "small", cwd=tmp_path)
    assert done.returncode == 0 and "3 ticks" in done.stdout
    assert not simcore.check(simcore.run(simcore.load_scenario(tmp_path / "mended.sim.json")))
