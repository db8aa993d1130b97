"""Batches: their jobs, their rows, and what survives trouble."""

import csv
import json
import os
import random
import signal
import sys
import time
from functools import partial

import pytest
from pytest import approx

import simcore
from simcore.batch import blocks, running
from simcore.batch.plan import Plan
from simcore.batch.results import ResultsFile
from simcore.batch.vary import parse_vary, with_params
from simcore.engine.cache import BuildCache
from simcore.subjects import subject_of
from simcore.workers.local import LocalPool
from support.batches import rows_in, started, wait_until
from support.commands import cli, posix_only
from support.heroes import ground, hero, press
from support.paths import ROOT
from support.random_scenes import random_inputs, random_level
from support.scenarios import ball, box, floor

# The hero jumps v²/3600 - v/120 px, and the goal's underside is 96 px above its feet, 82 above its head.
JUMP = {
    "ticks": 60,
    "level": {"hero": hero(), "tiles": ground(), "bodies": [box("bell", -9, 96, 9, 99, role="goal")]},
    "script": [press(0, "jump")],
    "expect": {"outcome": "won"},
}
# Any stroke under the ball keeps it from the floor.
CATCH = {
    "ticks": 90,
    "level": {
        "bodies": [floor(), ball("ball", 100, 230)],
        "pen": {"area": [0, 100, 200, 200], "width": 4, "dynamic": False},
        "win": {"touch": ["ball", "stroke"]},
        "lose": {"touch": ["ball", "floor"]},
    },
    "script": [{"tick": 3, "stroke": [[50, 150], [150, 150]]}],
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name, data in (("jump", JUMP), ("catch", CATCH)):
        (tmp_path / f"{name}.sim.json").write_text(json.dumps(data))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0:1:0.25", [0, 0.25, 0.5, 0.75, 1]),
        ("0.1:0.35:0.1", [0.1, 0.2, 0.3]),
        ("3:-3:-3", [3, 0, -3]),
        ("1, 2.5,true", [1, 2.5, True]),
        ("[0,-3],[0,-4]", [[0, -3], [0, -4]]),
        ("solid,one_way,7", ["solid", "one_way", 7]),
    ],
)
def test_values_are_lists_or_exact_ranges(text, values):
    assert parse_vary([f"key={text}"]) == {"key": values}


def test_several_keys_vary_at_once_and_the_safe_range_is_found(folder):
    vary = ["level.hero.jump_speed=480:660:60", "level.bodies.bell.position[0]=0,5"]
    done = cli(
        "batch", "jump.sim.json", "-o", "x.jsonl", *(f"--vary={v}" for v in vary), "--json", cwd=folder
    )
    rows = rows_in(folder / "x.jsonl")
    assert [(row["job"], *row["params"].values(), row["outcome"]) for row in rows] == [
        (number, speed, x, "won" if speed**2 / 3600 - speed / 120 >= 82 else "undecided")
        for number, (speed, x) in enumerate((speed, x) for speed in (480, 540, 600, 660) for x in (0, 5))
    ]
    assert [rows[0]["reason"], rows[-1]["reason"]] == ["ran out of ticks", "hero touched bell"]
    summary = json.loads(done.stdout)
    assert (done.returncode, summary["total"]["won"], summary["total"]["failed"]) == (0, 4, 4)
    assert summary["safe"] == {"level.hero.jump_speed": [[600, 660]], "level.bodies.bell.position[0]": []}


def test_random_strokes_stay_in_the_pen_area_and_take_the_place_of_the_scripts(folder):
    summary = simcore.run_batch("catch.sim.json", "x.jsonl", strokes=60, seed=1, workers=1, keep="won")
    rows = rows_in(folder / "x.jsonl")
    for row in rows:
        (stroke,) = row["drawn"]
        assert all(2 <= x <= 198 and 102 <= y <= 198 for x, y in stroke)
        xs = [x for x, _ in stroke]
        if min(xs) < 100 < max(xs) and row["ink"] > 60:
            assert row["outcome"] == "won"
        if min(xs) > 112 or max(xs) < 88:
            assert row["outcome"] == "lost"
    winners = [row for row in rows if row["outcome"] == "won"]
    assert 5 < len(winners) == summary.total.won < 55
    kept = {file.name: simcore.load_replay(file).hash for file in (folder / "x-replays").iterdir()}
    assert kept == {f"{row['job']}.replay": row["hash"] for row in winners}
    for row in rows[::7]:
        replay = simcore.rerun("x.jsonl", row["job"])
        assert (replay.hash, replay.outcome, replay.ticks) == (row["hash"], row["outcome"], row["ticks"])
        assert [item.tick for item in replay.scenario.script] == [3]


def test_drawings_are_fitted_into_the_pen_area(folder):
    records = [{"drawing": [[[0, 1000], [0, 0]]]}, {"drawing": [[[7, 37], [5, 5]], [[7, 37], [45, 45]]]}]
    (folder / "d.ndjson").write_text("\n".join(map(json.dumps, records)))
    simcore.run_batch("catch.sim.json", "x.jsonl", strokes="d.ndjson", workers=1, keep="all")
    wide, small = rows_in(folder / "x.jsonl")
    assert (wide["ink"], wide["outcome"]) == (approx(196, abs=0.05), "won")
    assert small["drawn"] == [[[85, 170], [115, 170]], [[85, 130], [115, 130]]]
    assert simcore.load_replay(folder / "x-replays" / "1.replay").hash == simcore.rerun("x.jsonl", 1).hash


@pytest.mark.slow
def test_rows_do_not_depend_on_the_count_of_workers(folder):
    options = {"strokes": 15, "vary": {"level.gravity.1": [-300, -900], "level.pen.dynamic": [True, False]}}
    for workers in (1, 3):
        simcore.run_batch(".", f"{workers}.jsonl", workers=workers, **options)
    assert len(rows_in(folder / "1.jsonl")) == 120
    assert (folder / "1.jsonl").read_bytes() == (folder / "3.jsonl").read_bytes()


def test_a_shared_cache_changes_no_hash():
    door = simcore.load_scenario(ROOT / "replays" / "door.sim.toml").to_data()
    changes = [
        {},
        {"level.tiles.friction": 0.1},
        {"level.tiles.rows.5": "#######BB########"},
        {"level.bodies.crate.position": [190, 60]},
        {"level.bodies.crate.dynamic": False},
        {"level.tick_rate": 50},
        {"level.rules.0.when": {"touch": ["crate", "tiles"]}},
        {},
    ]
    cache, scenarios = BuildCache(), [with_params(door, change) for change in changes]
    hashes = [simcore.run(scenario).hash for scenario in scenarios]
    assert [subject_of(scenario).summarise(cache).hash for scenario in scenarios] == hashes
    assert len(set(hashes)) == 7


@pytest.mark.parametrize("seed", range(4))
def test_a_job_leaves_no_mark_on_the_next_that_rewinds_its_world(seed):
    rng, cache = random.Random(seed), BuildCache()
    level = random_level(rng)
    shared = simcore.Level.model_validate(level)
    for _ in range(5):
        script = [item | {"tick": tick} for tick in range(0, 90, 6) for item in random_inputs(rng, level)[1]]
        scenario = simcore.Scenario(level=shared, script=script, ticks=rng.randint(40, 120))
        assert scenario.level is shared
        assert subject_of(scenario).summarise(cache).hash == simcore.run(scenario).hash


def test_an_invalid_job_or_file_is_an_error_row_and_costs_no_other(folder):
    (folder / "broken.sim.toml").write_text("level = 7")
    done = cli("batch", ".", "-o", "x.jsonl", "--vary", "level.bodies.ball.density=1,-1", cwd=folder)
    errors = [row["error"] for row in rows_in(folder / "x.jsonl")]
    expected = ["broken.sim.toml: level: must be a table"] * 2 + [None, "density: must be at least"]
    expected += ["the list has no 'ball'"] * 2
    assert all(error is words or words in error for error, words in zip(errors, expected, strict=True))
    assert (done.returncode, "error in 2 jobs" in done.stdout) == (1, True)


def sabotaged(block):
    """Stands in for the workers' function. Job 20 hangs, 30 kills its worker, and 40 meets a bug."""
    numbers = [job.number for job in block.jobs]
    if 20 in numbers:
        time.sleep(600)
    if 30 in numbers:
        os._exit(9)
    if 40 in numbers:
        raise KeyError("bug")
    return blocks.run_block(block)


@pytest.mark.slow
def test_a_job_that_hangs_or_kills_its_worker_is_an_error_row_and_costs_no_other(folder, monkeypatch):
    simcore.run_batch("catch.sim.json", "clean.jsonl", strokes=60, workers=1)
    monkeypatch.setattr(running, "run_block", sabotaged)
    running.execute(Plan(["catch.sim.json"], {}, 60, 0), folder / "x.jsonl", None, lambda: LocalPool(2, 2))
    rows, clean = rows_in(folder / "x.jsonl"), rows_in(folder / "clean.jsonl")
    assert {row["job"]: row["error"] for row, other in zip(rows, clean, strict=True) if row != other} == {
        20: "it took longer than its limit of 2 s",
        30: "its worker exited with status 9",
        40: "simcore failed: KeyError('bug')",
    }


def small_disk():
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))


def signal_after_a_write(number):
    def write(*arguments, real=ResultsFile.write):
        real(*arguments)
        os.kill(os.getpid(), number)

    ResultsFile.write = write
    # A shell that runs the tests in the background has them ignore Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.mark.slow
@posix_only
def test_after_ctrl_c_a_kill_or_a_full_disk_the_same_command_resumes(folder):
    batch = partial(cli, "batch", "catch.sim.json", "--strokes", 150, "--workers", 2, "-o", cwd=folder)
    batch("whole.jsonl")
    output = folder / "x.jsonl"
    full = batch(output, first=small_disk)
    assert "x.jsonl: cannot be written: file too large" in full.stderr
    assert (full.returncode, output.stat().st_size) == (2, 20_000)
    for stop, status in ((signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)):
        before = len(rows_in(output))
        assert batch(output, first=partial(signal_after_a_write, stop)).returncode == status
        assert 0 < before < len(rows_in(output)) < 150
    assert json.loads(batch(output, "--json").stdout)["jobs"] == 150
    assert output.read_bytes() == (folder / "whole.jsonl").read_bytes()


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ({"drawn": 1.5}, "x.jsonl: line 1: drawn: must be a list"),
        ({"outcome": "tie"}, "x.jsonl: line 1: outcome"),
        ({"params": {"ticks": 3}}, "x.jsonl: the scenario or values of job 0 have been edited"),
    ],
)
def test_an_edited_row_is_refused_with_its_place(folder, edit, words):
    simcore.run_batch("catch.sim.json", "x.jsonl", workers=1)
    (folder / "x.jsonl").write_text(json.dumps(rows_in(folder / "x.jsonl")[0] | edit) + "\n")
    with pytest.raises(simcore.SimcoreError, match=words):
        simcore.run_batch("catch.sim.json", "x.jsonl", workers=1)


def test_rows_ended_by_cr_alone_are_not_taken_for_one_cut_row(folder):
    (folder / "x.jsonl").write_bytes(rows := b'{"job": 0}\r{"job": 1}\r')
    with pytest.raises(simcore.SimcoreError, match="line 1 is not the row"):
        simcore.run_batch("catch.sim.json", "x.jsonl", workers=1)
    assert (folder / "x.jsonl").read_bytes() == rows


def test_rows_of_other_inputs_or_other_files_are_refused_and_left_alone(folder):
    simcore.run_batch("catch.sim.json", "x.jsonl", strokes=2, workers=1)
    (folder / "notes.txt").write_text("my notes")
    before = (folder / "x.jsonl").read_bytes()
    with pytest.raises(simcore.SimcoreError, match="its rows come from other"):
        simcore.run_batch("catch.sim.json", "x.jsonl", strokes=2, seed=5)
    with pytest.raises(simcore.SimcoreError, match="line 1 is not the row of job 0"):
        simcore.run_batch("catch.sim.json", "notes.txt")
    (folder / "catch.sim.json").write_text(json.dumps({**CATCH, "ticks": 9}))
    with pytest.raises(simcore.SimcoreError, match="its rows come from other"):
        simcore.run_batch("catch.sim.json", "x.jsonl", strokes=2)
    with pytest.raises(simcore.SimcoreError, match="has changed since"):
        simcore.rerun("x.jsonl", 1)
    assert ((folder / "x.jsonl").read_bytes(), (folder / "notes.txt").read_text()) == (before, "my notes")


def test_two_batches_cannot_write_one_file(folder):
    with started("simcore_cli", "batch", "catch.sim.json", "--strokes", 10**9, "-o", "x.jsonl", cwd=folder):
        wait_until(lambda: rows_in(folder / "x.jsonl"))
        with pytest.raises(simcore.SimcoreError, match="another batch is writing"):
            simcore.run_batch("catch.sim.json", "x.jsonl", strokes=10**9)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--vary level.hero.gravty=1,2", "did you mean 'gravity'"),
        ("--vary level.bodies.bel.angle=1", "did you mean 'bell'"),
        ("--vary ticks", "write KEY=A,B"),
        ("--vary ticks=1:9:0", "a step that is not 0"),
        ("--vary ticks=9:1:1", "leads away"),
        ("--strokes 0", "at least 1"),
        ("--strokes gone.ndjson", "gone.ndjson: cannot be read"),
        ("--csv x.jsonl", "already uses this file"),
    ],
)
def test_bad_options_are_refused_before_any_row(folder, options, words):
    done = cli("batch", "jump.sim.json", "-o", "x.jsonl", *options.split(), cwd=folder)
    assert (done.returncode, words in done.stderr, (folder / "x.jsonl").exists()) == (2, True, False)


def test_a_plain_batch_fails_when_a_level_breaks_its_expect(folder):
    assert cli("batch", ".", "-o", "good.jsonl", cwd=folder).returncode == 0
    (folder / "jump.sim.json").write_text(json.dumps({**JUMP, "script": []}))
    assert cli("batch", ".", "-o", "bad.jsonl", cwd=folder).returncode == 1


@pytest.mark.skipif(sys.platform == "win32", reason="no such file name there")
def test_users_text_stays_text_in_the_csv_and_the_report(folder):
    name = "=1+<img src=x>é.json"
    (folder / name).write_text(json.dumps(CATCH))
    vary = 'level.bodies.ball.tags=["<b>"]'
    cli(
        "batch",
        name,
        "-o",
        "x.jsonl",
        "--strokes",
        20,
        "--vary",
        vary,
        "--csv",
        "x.csv",
        "--report",
        "x.html",
        cwd=folder,
    )
    with (folder / "x.csv").open(encoding="utf-8-sig", newline="") as file:
        table = list(csv.DictReader(file))
    rows = rows_in(folder / "x.jsonl")
    assert [(line["scenario"], line["hash"]) for line in table] == [(f"'{name}", row["hash"]) for row in rows]
    page = (folder / "x.html").read_text("ascii")
    assert "<img" not in page and "&lt;img src=x&gt;&#233;" in page and "&lt;b&gt;" in page
    assert f"{sum(row['outcome'] == 'won' for row in rows) / 20:.1%}" in page
    assert page.count("<polyline") >= 20


def test_rows_that_an_editor_has_saved_still_resume_and_rerun(folder):
    simcore.run_batch("catch.sim.json", "x.jsonl", strokes=3, workers=1)
    rows = rows_in(folder / "x.jsonl")
    (folder / "x.jsonl").write_bytes("\r\n\r\n".join(map(json.dumps, rows)).encode("utf-8-sig"))
    assert simcore.rerun("x.jsonl", 2).hash == rows[2]["hash"]
    assert simcore.run_batch("catch.sim.json", "x.jsonl", strokes=3, workers=1).total.jobs == 3
    assert [json.loads(line) for line in (folder / "x.jsonl").read_bytes().splitlines() if line] == rows
