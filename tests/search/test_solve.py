"""Finding scripts that win."""

import json
from functools import partial

import pytest

import simcore
from support import corpus_levels, faulty_levels
from support.commands import cli
from support.paths import ROOT, needs_corpus
from support.scenarios import box, scenario


def unscripted(name):
    return simcore.load_scenario(ROOT / "replays" / f"{name}.sim.toml").model_copy(update={"script": []})


def ink(replay):
    return sum(event["length"] for _, event in replay.events() if event.type == "stroke_added")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["course", "platforms", "lift", "door", "seesaw", "meeting", "launch"])
@pytest.mark.usefixtures("one_jittered_run")
def test_an_example_is_solved_without_its_script(name, tmp_path):
    example = unscripted(name)
    assert simcore.run(example).outcome != "won"
    result = simcore.solve(example, budget=100_000, prefer="ink", workers=1)
    result.save(tmp_path / "solved.sim.json")
    saved = simcore.load_scenario(tmp_path / "solved.sim.json")
    assert result.found and saved.level == example.level and saved.expect.outcome == "won"
    assert simcore.run(saved).outcome == "won"
    assert len(saved.script) <= 10


@pytest.mark.slow
@needs_corpus
def test_a_real_level_is_crossed_within_its_budget():
    result = simcore.solve(corpus_levels.mario("1-3"), budget=500_000, workers=1)
    assert result.found
    assert result.replay.frame(result.replay.ticks).bodies["hero"].x >= 149 * 32 - 12


def test_the_way_may_lead_away_from_the_goal_and_the_script_is_tidy():
    rows = ["########", "#.....@#", "#..#####", "#.....G#", "########"]
    script = simcore.solve(faulty_levels.platformer(rows, []), workers=1).scenario.script
    assert [item.hold for item in script] == ["left", "right"]


@pytest.mark.parametrize(("hero_column", "most_ticks"), [(2, 600), (12, 2_400)])
@pytest.mark.usefixtures("one_jittered_run")
def test_a_crate_is_pushed_to_a_ledge_and_climbed(hero_column, most_ticks):
    result = simcore.solve(faulty_levels.crate_climb(hero_column), prefer="ink", workers=1)
    assert result.found and result.searched <= most_ticks
    assert result.replay.frame(result.replay.ticks).bodies["crate"].x > 400


@pytest.mark.usefixtures("one_jittered_run")
def test_dropped_snapshots_cost_ticks_and_change_no_answer(monkeypatch):
    roomy = simcore.solve(faulty_levels.crate_climb(12), prefer="ink", workers=1)
    monkeypatch.setattr("simcore.search.keys.tree._MAX_PHYSICS_SNAPSHOTS", 3)
    cramped = simcore.solve(faulty_levels.crate_climb(12), prefer="ink", workers=1)
    assert cramped.scenario == roomy.scenario and cramped.searched > roomy.searched


def test_the_hero_waits_for_what_the_script_does_later():
    door = box("door", 96, 32, 128, 300)
    level = faulty_levels.platformer(["#@...G", "######"], [{"tick": 150, "remove": "door"}], bodies=[door])
    result = simcore.solve(level, workers=1)
    assert result.found and result.replay.ticks > 150


def test_a_jump_with_a_window_of_one_tick_is_found():
    assert simcore.solve(faulty_levels.leap(318, tick=0), workers=1).found


@pytest.mark.slow
@pytest.mark.usefixtures("one_jittered_run")
def test_a_level_with_no_ticks_gets_as_many_as_it_needs():
    level = {"hero": {"max_speed": 30}, "tiles": {"rows": ["@" + "." * 12 + "G", "#" * 14]}}
    result = simcore.solve(simcore.Scenario(level=level), workers=1)
    assert result.found and 776 <= result.replay.ticks <= result.scenario.ticks < 2000
    assert not simcore.solve(scenario(level, ticks=700), budget=20_000, workers=1).found


def test_strokes_that_the_script_has_are_kept_while_keys_are_sought():
    bridge = simcore.load_scenario(ROOT / "replays" / "bridge.sim.toml")
    result = simcore.solve(bridge.model_copy(update={"script": bridge.script[:1]}), using="keys", workers=1)
    assert result.found and result.scenario.script[0] == bridge.script[0]


@pytest.mark.slow
def test_one_seed_gives_one_answer_on_any_number_of_workers():
    alone, shared, other = (
        simcore.solve(faulty_levels.ramp_puzzle(), seed=seed, budget=30_000, workers=workers)
        for seed, workers in ((3, 1), (3, 2), (4, 1))
    )
    assert alone.found and (alone.scenario, alone.searched) == (shared.scenario, shared.searched)
    assert other.scenario != alone.scenario


@pytest.mark.slow
@pytest.mark.usefixtures("one_jittered_run")
def test_more_budget_goes_to_saving_ink():
    solve = partial(simcore.solve, faulty_levels.ramp_puzzle(), prefer="ink", workers=1)
    full = solve()
    results = (solve(budget=ticks) for ticks in range(1000, full.searched, 1000))
    assert ink(full.replay) < ink(next(result for result in results if result.found).replay)


def test_the_command_saves_a_scenario_that_passes(tmp_path):
    (tmp_path / "level.toml").write_text('tiles = { rows = ["@....G", "##..##"] }')
    done = cli("solve", "level.toml", "-o", "x.sim.json", "--json", cwd=tmp_path)
    assert done.returncode == 0 and json.loads(done.stdout)["found"] is True
    assert simcore.run(simcore.load_scenario(tmp_path / "x.sim.json")).outcome == "won"


def test_failure_counts_its_ticks_and_saves_only_the_closest_attempt(tmp_path):
    (tmp_path / "level.toml").write_text('tiles = { rows = ["########", "#@...#G#", "########"] }')
    done = cli("solve", "level.toml", "-o", "x.sim.json", "--budget", 500, cwd=tmp_path)
    assert done.returncode == 1 and done.stdout.startswith("no solution found in 5")
    assert not (tmp_path / "x.sim.json").exists()
    closest = simcore.load_replay(tmp_path / "x.closest.replay")
    assert closest.frame(closest.ticks).bodies["hero"].x == pytest.approx(5 * 32 - 12)


def test_a_time_limit_ends_the_search():
    result = simcore.solve(faulty_levels.ramp_puzzle(), time_limit=1e-9)
    assert result.timed_out and not result.found and result.searched == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"using": "keys"}, "no hero"),
        ({"using": "feet"}, "keys, pen or place"),
        ({"budget": 0}, "more than 0"),
    ],
)
def test_a_search_that_makes_no_sense_is_refused(options, words):
    with pytest.raises(simcore.SimcoreError, match=words):
        simcore.solve(faulty_levels.ramp_puzzle(), **options)
