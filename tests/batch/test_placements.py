"""Random placements in a batch, and the search for a good one."""

import json

import pytest

import simcore
from support.batches import rows_in
from support.commands import cli
from support.scenarios import ball, scenario


@pytest.fixture
def file(tmp_path):
    """A ball of radius 10 falls at x = 0, and must hit a peg of radius 10."""
    level = {"bodies": [ball("ball", 0, 200)], "prefabs": {"peg": {"shape": {"circle": 10}}}}
    level |= {"place": {"prefabs": ["peg"], "area": [-100, -100, 100, 100], "count": 1}}
    data = scenario(level | {"win": {"touch": ["ball", "peg"]}}, ticks=90).to_data()
    (tmp_path / "x.sim.json").write_text(json.dumps(data))
    return tmp_path / "x.sim.json"


def test_a_placement_wins_just_where_geometry_says_and_reruns(file, tmp_path):
    assert (
        cli("batch", file, "-o", "rows.jsonl", "--placements", 150, "--workers", 1, cwd=tmp_path).returncode
        == 0
    )
    rows = rows_in(tmp_path / "rows.jsonl")
    for row in rows:
        x, y = row["placed"][0]["at"]
        if abs(abs(x) - 20) > 1:
            assert (row["outcome"] == "won") == (abs(x) < 20 and abs(y) <= 90)
    won = [row for row in rows if row["outcome"] == "won"]
    assert 12 < len(won) < 45 and simcore.rerun(tmp_path / "rows.jsonl", won[0]["job"]).hash == won[0]["hash"]


def test_solve_places_the_object_with_margin_and_an_audit_counts_random_ones(file):
    result = simcore.solve(simcore.load_scenario(file), workers=1)
    (placed,) = result.scenario.script
    assert result.found and abs(placed.at[0]) < 15 and result.robustness > 0.95
    (report,) = simcore.audit(file, workers=1)
    low, high = report.random_win_interval
    assert not report.findings and low < 0.2 * 0.9 < high and report.least_ink is None


def test_a_level_with_nothing_to_place_is_refused(tmp_path):
    (tmp_path / "x.sim.json").write_text(json.dumps(scenario({"win": {"any": []}}).to_data()))
    with pytest.raises(simcore.ScenarioError, match="nothing to place"):
        simcore.run_batch(tmp_path / "x.sim.json", tmp_path / "rows.jsonl", placements=3)
    with pytest.raises(simcore.SimcoreError, match="nothing to place"):
        simcore.solve(simcore.load_scenario(tmp_path / "x.sim.json"), using="place")
