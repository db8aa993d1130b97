"""Batches of scenarios that have game code."""

import csv

import pytest

import simcore
from simcore.batch.plan import Plan
from simcore.batch.running import execute, open_pool
from support.batches import dask_scheduler, dask_worker, rows_in, wait_for_workers
from support.commands import cli

RULES = """import simcore
game = simcore.Game()
@game.each_tick()
def earn(world):
    world.vars["score"] += 60 // world.tuning["price"]
    world.vars["roll"] = world.random.randint(1, 1000)
"""
SCENARIO = """game = "rules.py"
ticks = 10
[level]
vars = { score = 0, roll = 0 }
tuning = { price = 1 }
hero = { position = [0, 0], vars = { health = 3 } }
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "rules.py").write_text(RULES)
    (tmp_path / "x.sim.toml").write_text(SCENARIO)
    return tmp_path / "x.sim.toml"


def test_tuning_is_varied_and_rows_hold_variables_and_a_crash_fails_alone(file, tmp_path):
    options = "--vary", "level.tuning.price=2,0,5", "--csv", "rows.csv", "--workers", 1
    assert cli("batch", file, "-o", "rows.jsonl", *options, cwd=tmp_path).returncode == 1
    first, crashed, last = rows_in(tmp_path / "rows.jsonl")
    assert (first["vars"]["score"], last["vars"]["score"], last["vars"]["hero.health"]) == (300, 120, 3)
    assert "ZeroDivisionError" in crashed["error"] and "line 5" in crashed["error"]
    table = csv.DictReader((tmp_path / "rows.csv").read_text("utf-8-sig").splitlines(True))
    assert [row["vars.score"] for row in table] == ["300", "", "120"]
    assert simcore.rerun(tmp_path / "rows.jsonl", 2).frame(10).vars["score"] == 120


def test_seeds_are_varied(file, tmp_path):
    simcore.run_batch(file, tmp_path / "rows.jsonl", vary={"seed": [1, 2, 1]}, workers=1)
    one, two, again = (row["vars"]["roll"] for row in rows_in(tmp_path / "rows.jsonl"))
    assert one == again != two


@pytest.mark.parametrize(
    ("key", "words"), [("level.tuning.prize", "did you mean 'price'"), ("game", "cannot vary")]
)
def test_a_key_that_could_do_nothing_is_refused(key, words, file, tmp_path):
    with pytest.raises(simcore.ScenarioError, match=words):
        simcore.run_batch(file, tmp_path / "rows.jsonl", vary={key: [1]})


def test_an_edit_to_the_code_stops_a_resume_and_a_comment_does_not(file, tmp_path):
    rows = tmp_path / "rows.jsonl"
    simcore.run_batch(file, rows, workers=1)
    (tmp_path / "rules.py").write_text("# A comment.\n" + RULES)
    assert simcore.run_batch(file, rows, workers=1).total.jobs == 1
    (tmp_path / "rules.py").write_text(RULES.replace("60", "61"))
    with pytest.raises(simcore.SimcoreError, match="come from other"):
        simcore.run_batch(file, rows, workers=1)
    with pytest.raises(simcore.SimcoreError, match="its game or simcore has changed"):
        simcore.rerun(rows, 0)


@pytest.mark.slow
@pytest.mark.cluster
def test_a_cluster_is_sent_the_file_of_a_game(file, tmp_path, tmp_path_factory):

    vary, elsewhere = {"level.tuning.price": [1, 2, 3]}, tmp_path_factory.mktemp("worker")
    simcore.run_batch(file, tmp_path / "local.jsonl", vary=vary, workers=1, keep="all")
    plan = Plan([file], vary, None, 0)
    (tmp_path / "rules.py").unlink()  # So the worker cannot be reading it.
    with dask_scheduler(elsewhere) as address, dask_worker(address, elsewhere):
        wait_for_workers(address, 1)
        execute(plan, tmp_path / "dask.jsonl", "all", lambda: open_pool(None, address, 60))
    for name in ("{}.jsonl", "{}-replays/2.replay"):
        assert (tmp_path / name.format("dask")).read_bytes() == (tmp_path / name.format("local")).read_bytes()
