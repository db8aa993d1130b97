"""A batch's report, in a browser, and what the command says beside it."""

import cmath
import math
import re
import shlex
from pathlib import Path

import pytest
from playwright.sync_api import expect

import simcore
from simcore.batch import attempts_report
from simcore.batch.plan import Plan
from simcore.batch.report import write_report
from simcore.batch.running import execute
from simcore.batch.summary import Counts, format_win_rate
from simcore.viewer import palette
from support.batches import rows_in
from support.commands import cli
from support.pages import assert_fits_a_phone

STROKES = 60
# A ball falls at x = 100. It wins if a stroke holds it up.
SHELF = """
ticks = 60
[level]
bounds = [0, 0, 400, 300]
gravity = [0, -2000]
win = { not = { out = "ball" }, ticks = 60 }
pen = { area = [0, 0, 400, 250], dynamic = false }
bodies = [{ id = "ball", dynamic = true, shape = { circle = 10 }, position = [100, 280] }]
lose = { out = "ball" }
"""


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    """A folder with a finished batch, and its rows."""
    folder = tmp_path_factory.mktemp("batch")
    (folder / "shelf.sim.toml").write_text(SHELF)
    done = cli(
        "batch", "shelf.sim.toml", "-o", "my rows.jsonl", "--strokes", STROKES, "--workers", 1, cwd=folder
    )
    assert (done.returncode, done.stderr, "solve" in done.stdout) == (0, "", False)
    return folder, rows_in(folder / "my rows.jsonl")


def report(folder, monkeypatch, **limits):
    monkeypatch.chdir(folder)
    for name, value in limits.items():
        monkeypatch.setattr(attempts_report, name, value)
    rows = Path("my rows.jsonl")
    write_report(
        execute(Plan(["shelf.sim.toml"], {}, STROKES, 0), rows, None, None), rows, Path("report.html")
    )
    return (folder / "report.html").as_uri()


def click_stroke(page, colour, number):
    """Clicks the end of one of the lines that the picture has in a colour."""
    page.locator("figure").first.scroll_into_view_if_needed()
    line = page.locator(f'polyline[stroke="{colour}"]').nth(number)
    page.mouse.click(*line.evaluate("l => (p => [p.x, p.y])(l.points[0].matrixTransform(l.getScreenCTM()))"))


@pytest.mark.slow
def test_a_click_on_a_winning_stroke_plays_it_or_gives_its_command(page, batch, monkeypatch):
    folder, rows = batch
    winners = [row for row in rows if row["outcome"] == "won"]
    assert 3 <= len(winners) < len(rows)
    page.goto(report(folder, monkeypatch, MAX_RUNS=2))
    dialog, viewer = page.get_by_role("dialog"), page.frame_locator("iframe")

    click_stroke(page, palette.ROLES["goal"], 1)
    expect(viewer.locator("#title")).to_have_text(f"shelf.sim.toml, job {winners[1]['job']}")
    expect(viewer.locator("#tick")).to_have_value("60")  # It has played to the end.
    expect(viewer.locator("#outcome")).to_contain_text("won")
    for key, tick in (("Home", "0"), ("Space", "60")):
        page.keyboard.press(key)
        expect(viewer.locator("#tick")).to_have_value(tick)
    viewer.locator("#stage").click()
    page.keyboard.press("Escape")
    expect(dialog).to_be_hidden()
    page.wait_for_function("() => !history.state")
    page.go_forward()
    expect(viewer.locator("#title")).to_contain_text(f"job {winners[1]['job']}")
    page.go_back()
    expect(dialog).to_be_hidden()

    click_stroke(page, palette.ROLES["goal"], 2)
    expect(dialog).to_contain_text("This run is not in the page")
    expect(page.locator("iframe")).to_have_count(0)
    _, *arguments = shlex.split(page.locator("#job-command").inner_text())
    assert cli(*arguments, cwd=folder).returncode == 0
    assert simcore.load_replay(folder / arguments[-1]).hash == winners[2]["hash"]
    page.keyboard.press("Escape")

    assert_fits_a_phone(page)
    page.get_by_role("button", name=f"Play job {winners[0]['job']}", exact=True).press("Enter")
    expect(viewer.locator("#title")).to_have_text(f"shelf.sim.toml, job {winners[0]['job']}")


def test_a_click_on_a_winning_placement_plays_it(page, tmp_path):
    level = SHELF + 'place = { prefabs = ["plank"], area = [60, 60, 140, 200], count = 1 }\n'
    (tmp_path / "x.toml").write_text(level + "prefabs.plank.shape = { box = [60, 10] }")
    arguments = "x.toml", "-o", "x.jsonl", "--placements", 60, "--workers", 1, "--report", "x.html"
    assert cli("batch", *arguments, cwd=tmp_path).returncode == 0
    winner = next(row for row in rows_in(tmp_path / "x.jsonl") if row["outcome"] == "won")
    page.goto((tmp_path / "x.html").as_uri())
    outline = page.locator(f'polyline[stroke="{palette.ROLES["goal"]}"]').first
    corners = outline.evaluate("line => Array.from(line.points, ({ x, y }) => [x, -y])")
    short, long = sorted((complex(*corners[n + 1]) - complex(*corners[n]) for n in (0, 1)), key=abs)
    assert abs(long) / abs(short) == pytest.approx(6, rel=0.03)
    assert abs(math.remainder(math.degrees(cmath.phase(long)) - winner["placed"][0]["angle"], 180)) < 0.5
    click_stroke(page, palette.ROLES["goal"], 0)
    expect(page.frame_locator("iframe").locator("#title")).to_have_text(f"x.toml, job {winner['job']}")


def test_the_runs_in_a_report_are_bounded_in_bytes(batch, monkeypatch):
    folder, rows = batch

    def playable(**limits):
        report(folder, monkeypatch, **limits)
        return (folder / "report.html").read_text().count(">Play job")

    assert playable() == sum(row["outcome"] == "won" for row in rows)
    assert playable(MAX_RUN_BYTES=0) == 0 < playable(MAX_RUN_BYTES=3000) < 3


@pytest.mark.parametrize(
    ("won", "jobs", "text"),
    [
        (13, 30_000, "0.043%"),
        (1, 10_000_000, "0.000010%"),
        (29_999, 30_000, "99.9967%"),
        (1, 3, "33.3%"),
        (0, 9, "0.0%"),
        (9, 9, "100.0%"),
    ],
)
def test_a_win_rate_is_never_rounded_to_none_or_all(won, jobs, text):
    assert format_win_rate(Counts(won=won, lost=jobs - won)) == text


@pytest.mark.slow
def test_with_no_wins_solve_is_suggested(page, tmp_path):
    (tmp_path / "no way.toml").write_text(SHELF.replace("[0, 0, 400, 250]", "[300, 0, 400, 250]"))
    (tmp_path / "toy.toml").write_text(SHELF.replace("win = ", "# "))
    arguments = "no way.toml", "toy.toml", "-o", "x.jsonl", "--strokes", 3, "--workers", 1
    said = cli("batch", *arguments, "--report", "x.html", cwd=tmp_path).stdout
    assert re.findall("simcore solve.*", said) == ["simcore solve 'no way.toml'"]
    page.goto((tmp_path / "x.html").as_uri())
    expect(page.get_by_text("simcore solve")).to_have_text("simcore solve 'no way.toml'")
    click_stroke(page, palette.ROLES["hazard"], 0)
    expect(page.get_by_role("dialog")).to_contain_text("simcore rerun x.jsonl 0 -o 0.replay")


def test_keep_warns_of_the_jobs_that_had_already_run_without_it(batch):
    folder, rows = batch

    def warning(output):
        arguments = "shelf.sim.toml", "-o", output, "--strokes", STROKES, "--workers", 1, "--keep", "won"
        return cli("batch", *arguments, cwd=folder).stderr

    wins = sum(row["outcome"] == "won" for row in rows)
    assert warning("my rows.jsonl").startswith(f"warning: --keep won stored nothing for {wins} jobs")
    assert warning("kept.jsonl") == warning("kept.jsonl") == ""
