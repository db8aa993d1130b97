"""Answers that survive a shaky hand, and what an audit says of a puzzle."""

import json
import math
from pathlib import Path
from random import Random

import pytest

import simcore
from simcore.search.core.budget import Budget
from simcore.search.robustness import Races, WinRate
from simcore.search.solve import Solver
from support import faulty_levels
from support.commands import cli
from support.paths import ROOT
from support.scenarios import ball, box, floor, scenario

LEVELS = Path(__file__).parent / "levels"


def unscripted(file):
    return simcore.load_scenario(file).model_copy(update={"script": []})


def ink(result):
    return sum(event["length"] for _, event in result.replay.events() if event.type == "stroke_added")


def share_that_wins_when_moved(solved, px):
    """Moves every stroke as a whole, without the solver's own jitter."""
    draw, wins = Random(1), 0
    for _ in range(30):
        data, dx, dy = solved.to_data(), draw.uniform(-px, px), draw.uniform(-px, px)
        for item in data["script"]:
            key = "stroke" if "stroke" in item else "curve"
            item[key] = [[x + dx, y + dy] for x, y in item[key]]
        wins += simcore.run(simcore.Scenario.model_validate(data)).outcome == "won"
    return wins / 30


def audited(level, tmp_path, budget=150_000):
    (tmp_path / "x.sim.json").write_text(json.dumps(level.to_data()))
    (report,) = simcore.audit(tmp_path / "x.sim.json", budget=budget, workers=1)
    return report


def test_the_interval_is_wilsons():
    # Newcombe, "Two-sided confidence intervals for the single proportion" (1998), table I.
    assert WinRate(81, 263).interval() == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert WinRate(0, 20).interval() == pytest.approx((0.0, 0.1611), abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["doge", "pegs"])
def test_the_default_answer_is_no_dot_and_survives_being_moved(name):
    puzzle = unscripted(LEVELS / f"{name}.toml")
    result = simcore.solve(puzzle, workers=1)
    assert ink(result) > 2 * puzzle.level.pen.width and result.robustness >= 0.9
    assert share_that_wins_when_moved(result.scenario, 4) >= 0.8


def test_preferring_ink_gives_less_ink_and_less_robustness():
    robust, lean = (
        simcore.solve(faulty_levels.ramp_puzzle(), prefer=p, workers=1) for p in ("robust", "ink")
    )
    assert ink(lean) < ink(robust) and lean.robustness < 0.7 < robust.robustness
    assert share_that_wins_when_moved(lean.scenario, 4) < share_that_wins_when_moved(robust.scenario, 4)


def test_a_stroke_is_drawn_late_when_it_must_be():
    # The ball has risen past the pen's area by tick 34, and is back at tick 135.
    result = simcore.solve(unscripted(LEVELS / "late-stroke.json"), budget=40_000, workers=1)
    assert result.found and 30 < result.scenario.script[0].tick < 140


@pytest.mark.slow
def test_a_bridge_and_the_run_across_it_are_both_invented():
    result = simcore.solve(unscripted(ROOT / "replays" / "bridge.sim.toml"), budget=12_000, workers=1)
    assert result.found and {type(item) for item in result.scenario.script} == {simcore.Stroke, simcore.Hold}
    assert ink(result) > 300


def test_a_jump_is_put_in_the_middle_of_its_window():
    # A jump wins from 15 to 20 ticks after the run begins; see `leap`.
    result = simcore.solve(faulty_levels.leap(268), workers=1)
    run, jump = (next(i.tick for i in result.scenario.script if i.hold == key) for key in ("right", "jump"))
    assert jump - run in (17, 18) and result.robustness > 0.85


def test_the_climb_to_more_robustness_gives_up_only_after_four_rounds_without_gain():
    edge, tried = faulty_levels.leap(268, tick=20), []  # One tick later, the jump fails.
    with Budget(10**6, workers=1) as budget:
        best = Races(budget, edge, 0).most_robust(
            edge.script, lambda script, _: tried.append(script) or script
        )
    assert not best.good_enough and len(tried) >= 4 * 16


def test_a_hero_that_must_let_go_before_the_goal_is_not_made_to_run_on():
    level = {"tiles": {"rows": ["@......G", "###^^###"]}}
    assert simcore.solve(simcore.Scenario(level=level), workers=1).robustness >= 0.85


def test_repair_leaves_room_for_error_unless_told_to_change_least():
    broken = faulty_levels.leap(200, tick=23)  # It wins with the jump from 8 to 20 ticks after the start.
    robust, small = (simcore.repair(broken, prefer=prefer, workers=1) for prefer in ("robust", "small"))
    gaps = [result.scenario.script[1].tick - result.scenario.script[0].tick for result in (robust, small)]
    assert 11 <= gaps[0] <= 18 and gaps[1] == 20 and len(robust.edits) == 1
    assert robust.robustness > 0.95 > 0.9 > small.robustness


def test_the_command_takes_several_kinds_and_reports_robustness(tmp_path):
    (tmp_path / "level.toml").write_text('tiles = { rows = ["@....G", "######"] }')
    done = cli("solve", "level.toml", "--using", "Keys,pen", "--prefer", "ink", "--json", cwd=tmp_path)
    assert done.returncode == 0 and 0 <= json.loads(done.stdout)["robustness"] <= 1
    assert "keys, pen or place" in cli("solve", "level.toml", "--using", "keys,feet", cwd=tmp_path).stderr


def test_an_audit_gives_the_win_rate_that_a_batch_does(tmp_path):
    report = audited(faulty_levels.ramp_puzzle(), tmp_path, 400_000)
    total = simcore.run_batch(tmp_path / "x.sim.json", tmp_path / "rows.jsonl", strokes=200, workers=1).total
    low, high = report.random_win_interval
    assert report.random_tries == 200 and low < report.random_win_rate == total.win_rate < high
    assert report.best_margin > 0.8 and report.least_ink <= report.least_ink_with_margin


def slot_puzzle(gap):
    """A falling stroke, 10 px wide, must drop through a slot to reach the ball."""
    walls = [box("left", -200, 60, -gap / 2, 140), box("right", gap / 2, 60, 200, 140)]
    level = {"bodies": [floor(), *walls, ball("ball", 0, 10)], "win": {"touch": ["stroke", "ball"]}}
    level["pen"] = {"width": 10, "strokes": 1, "area": [-100, 150, 100, 250]}
    return scenario(level, [{"tick": 0, "stroke": [[0, 160], [0, 200]]}], 120)


@pytest.mark.slow
def test_a_win_that_needs_luck_is_fragile(tmp_path):
    level = slot_puzzle(10.5).to_data()
    level["level"]["pen"] |= {"friction": 100}
    level["ticks"] = 62  # A free fall of 135 px takes 55 ticks, so there is no time to roll in.
    report = audited(simcore.Scenario.model_validate(level), tmp_path, 60_000)
    (finding,) = (finding for finding in report.findings if finding.kind == "fragile")
    assert report.best_margin < 0.5 and simcore.run(finding.scenario).outcome == "won"


def test_a_dot_that_wins_where_no_grid_point_does_is_a_lazy_stroke(tmp_path):
    report = audited(slot_puzzle(14), tmp_path, 60_000)
    (finding,) = (finding for finding in report.findings if finding.kind == "lazy_stroke")
    (added,) = (event for _, event in simcore.run(finding.scenario).events() if event.type == "stroke_added")
    assert "a dot" in finding.text and added["length"] <= 20


@pytest.mark.parametrize(("width", "verdict"), [(100, "that survives jitter"), (0.2, "that is luck")])
def test_a_win_with_no_input_says_whether_it_is_luck(width, verdict, tmp_path):
    bodies = [ball("ball", 0, 100), box("bin", -width / 2, -200, width / 2, 0, role="zone")]
    report = audited(
        scenario({"bodies": bodies, "win": {"inside": ["ball", "bin"]}}, ticks=90), tmp_path, 20_000
    )
    assert report.findings[0].kind == "no_input" and verdict in report.findings[0].text
    assert math.isclose(report.no_input_win_rate, width > 1, abs_tol=0.3)


@pytest.mark.slow
def test_the_glass_example_is_a_fair_puzzle():
    (report,) = simcore.audit(ROOT / "replays" / "glass.sim.toml", budget=300_000, workers=1)
    assert not report.findings and report.lazy_stroke_wins is False and report.jitter_win_rate > 0.8


@pytest.mark.slow
def test_enough_water_is_led_into_the_glass():
    water = unscripted(ROOT / "replays" / "water.sim.toml")
    with Budget(150_000, workers=1) as budget:
        found = Solver(budget, water, ["pen"], 0).find()
    assert not found.cost and simcore.run(water.model_copy(update={"script": found.script})).outcome == "won"
