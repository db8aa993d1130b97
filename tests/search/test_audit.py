"""Auditing levels with planted faults."""

import json

import pytest

import simcore
from simcore.search.audit.checks import audit_scenario
from simcore.search.core.budget import Budget
from support import faulty_levels
from support.commands import cli
from support.scenarios import ball, box, floor, mover, play, scenario


def audited(level, budget=100_000):
    with Budget(budget, workers=1) as search_budget:
        return audit_scenario(search_budget, "level", level, 0)


def kinds(report):
    return [finding.kind for finding in report.findings]


def test_a_sound_level_has_no_findings():
    report = audited(faulty_levels.sound())
    assert not report.findings and report.solved and report.pickups_reached == report.pickups == 1
    assert (report.jitter_runs, report.jitter_win_rate) == (100, 1.0) and report.random_runs >= 30


def test_a_win_with_no_input_is_flagged():
    (finding,) = audited(faulty_levels.free_win()).findings
    assert finding.kind == "no_input" and not finding.scenario.script
    assert simcore.run(finding.scenario).outcome == "won"


def test_a_one_tick_jump_is_flagged_and_a_wider_one_is_measured():
    tight, fair = audited(faulty_levels.leap(318)), audited(faulty_levels.leap(268, tick=18))
    assert kinds(tight) == ["tight_window"] and not fair.findings
    assert [(report.windows[1].first, report.windows[1].last) for report in (tight, fair)] == [
        (20, 20),
        (15, 20),
    ]
    assert tight.jitter_win_rate < 0.5 < fair.jitter_win_rate


@pytest.mark.slow
def test_only_the_walled_in_coin_is_flagged():
    report = audited(faulty_levels.walled_in_coin(), 30_000)
    assert kinds(report) == ["unreached_pickup"] and "at (48, 48)" in report.findings[0].text
    assert (report.pickups_reached, report.pickups) == (1, 2)


def test_a_lazy_stroke_is_flagged_and_less_ink_is_found():
    level = {"bodies": [floor(), ball("ball", 0, 10)], "pen": {"area": [-80, 50, 80, 200]}}
    given = [{"tick": 0, "stroke": [[-60, 100], [60, 100]]}]
    report = audited(scenario({**level, "win": {"touch": ["stroke", "ball"]}}, given, 120), 40_000)
    assert kinds(report) == ["lazy_stroke"] and report.least_ink <= 40


def test_a_level_that_no_search_wins_is_flagged():
    report = audited(faulty_levels.platformer(["#####", "#@#G#", "#####"], []), 10_000)
    assert kinds(report) == ["no_solution"] and report.solved is False


def test_a_body_in_a_solid_is_shrunk_to_what_matters():
    press = mover("press", -60, 40, 60, 240, by=(0, -100), speed=100)
    bodies = [floor(), ball("ball", 0, 10), press, box("bystander", 300, 0, 340, 40), ball("other", -300, 10)]
    findings = audited(scenario({"bodies": bodies}, ticks=90), 20_000).findings
    assert len(findings) in (1, 2)  # The crushed ball is inside the floor, the press, or each in turn.
    for finding in findings:
        small = finding.scenario
        assert finding.kind == "inside_solid" and not small.script
        assert [body.id for body in small.level.bodies] == ["floor", "ball", "press"]
        last = play(small.level, ticks=small.ticks)[-1].bodies
        assert last["ball"].y < 0 or last["ball"].y > last["press"].y - 100


@pytest.mark.plain_only
def test_a_hero_that_walks_through_walls_is_caught_with_one_input(monkeypatch):
    def walk(body, obstacles, dx, *_):
        body.x += dx

    monkeypatch.setattr("simcore.engine.character.character.walk", walk)
    findings = audited(faulty_levels.platformer(["#####", "#.@.#", "#####"], []), 20_000).findings
    (small,) = (finding.scenario for finding in findings if finding.kind == "inside_solid")
    before, last = (frame.bodies["hero"].x for frame in play(small.level, small.script, small.ticks)[-2:])
    assert len(small.script) == 1 and abs(before - 80) <= 37 < abs(last - 80)


@pytest.mark.slow
def test_a_folder_is_reported_as_json_and_html_past_a_bad_file(tmp_path):
    for name, level in (("a&b", faulty_levels.free_win()), ("sound", faulty_levels.sound())):
        (tmp_path / f"{name}.sim.json").write_text(json.dumps(level.to_data()))
    done = cli("audit", ".", "--workers", 1, "-o", "shown", cwd=tmp_path)
    assert done.returncode == 1 and "FOUND it is won with no input" in done.stdout
    assert simcore.run(simcore.load_scenario(tmp_path / "shown" / "1-a&b-no_input.json")).outcome == "won"
    (tmp_path / "bad.sim.toml").write_text("level = 3")
    done = cli("audit", ".", "--workers", 1, "--json", "--report", "audit.html", cwd=tmp_path)
    levels = json.loads(done.stdout)["results"]
    assert done.returncode == 2 and "bad.sim.toml" in done.stderr
    assert [(len(level["findings"]), bool(level["error"])) for level in levels] == [
        (1, False),
        (0, True),
        (0, False),
    ]
    assert "<h2>a&amp;b.sim.json</h2>" in (tmp_path / "audit.html").read_text("ascii")


def test_the_pickups_of_a_level_with_no_hero_and_no_win_are_sought_with_the_pen():
    near, caged = (
        {**ball(name, x, 10), "dynamic": False, "role": "pickup"} for name, x in (("a", 40), ("b", 300))
    )
    cage = [box("left", 270, 0, 280, 60), box("right", 320, 0, 330, 60), box("lid", 270, 60, 330, 70)]
    level = {"bodies": [floor(), ball("ball", 0, 100), near, caged, *cage], "pen": {"area": [-50, 0, 50, 80]}}
    report = audited(scenario(level, ticks=90), 20_000)
    missed = [finding.text for finding in report.findings if finding.kind == "unreached_pickup"]
    assert (report.pickups_reached, report.solved) == (1, None) and "'b'" in missed[0]
