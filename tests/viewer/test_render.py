"""Pictures, and what `view` and `render` take and refuse."""

import io
import json
import math
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence

import simcore
from simcore.viewer import palette
from simcore.viewer.pages import Failure, report_page
from simcore.viewer.pictures import render_picture
from simcore_cli.main import main
from support.commands import cli
from support.paths import EXAMPLES, golden_of
from support.pixels import MARKUP, blend, pixels_of
from support.scenarios import ball, box, scenario

AREA = 0, 0, 400, 200  # At a width of 400, a point (x, y) is at pixel (x, 200 - y).
SVG = "{http://www.w3.org/2000/svg}"
DRIFT = {"bodies": [ball("puck", 50, 150, 20, velocity=[120, -60], gravity_scale=0)]}


def made(level, kind, ticks, script=(), area=AREA):
    return render_picture("run", simcore.run(scenario(level, script, ticks[1])), kind, ticks, 400, area)


def png(level, tick=0, script=()):
    return Image.open(io.BytesIO(made(level, "png", (tick, tick), script)))


def extent(image, colour):
    points = pixels_of(image, colour)
    return [*(points.min(axis=0) - 0.5), *(points.max(axis=0) + 0.5)] if len(points) else None


def test_a_png_shows_a_tick_where_the_arithmetic_puts_it():
    image = png(DRIFT, tick=90)
    disc = pixels_of(image, palette.DYNAMIC[0], slack=110)
    assert image.size == (400, 200)
    assert disc.mean(axis=0) == pytest.approx([230, 140], abs=0.3)
    assert len(disc) == pytest.approx(math.pi * 20**2, rel=0.03)


def test_tiles_keep_their_holes_and_the_islands_in_them():
    rows = ["#####", "#...#", "#.#.#", "#...#", "#####"]
    solid = pixels_of(png({"tiles": {"size": 40, "rows": rows}}), palette.ROLES["solid"], slack=20)
    cells, counts = np.unique((solid // 40).astype(int), axis=0, return_counts=True)
    assert {tuple(cell) for cell in cells[counts > 800]} == {
        (x, y) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark == "#"
    }
    assert len(solid) == pytest.approx(17 * 40 * 40, rel=0.02)


def test_only_the_pickup_that_is_collected_goes():
    level = {"tiles": {"size": 40, "rows": ["@.o......o", "##########"]}}
    script, sheer = [{"tick": 0, "press": "right"}], blend(palette.ROLES["pickup"], palette.SENSOR_OPACITY)
    assert extent(png(level, 0, script), sheer) == pytest.approx([80, 120, 400, 160], abs=1.5)
    assert extent(png(level, 30, script), sheer) == pytest.approx([360, 120, 400, 160], abs=1.5)


@pytest.mark.parametrize("removed", ["rope", "hook"])
def test_a_joint_is_drawn_until_it_or_one_of_its_ends_is_removed(removed):
    hook = box("hook", 190, 170, 210, 190, angle=30)
    level = {
        "bodies": [hook, ball("weight", 200, 60)],
        "joints": [{"id": "rope", "type": "rope", "bodies": ["hook", "weight"]}],
    }
    script = [{"tick": 5, "remove": removed}]
    assert extent(png(level, 5, script), palette.JOINT) == pytest.approx([198, 18, 202, 142], abs=1.5)
    assert extent(png(level, 6, script), palette.JOINT) is None


def test_an_svg_holds_true_circles_trails_and_names_as_text():
    level = {"bodies": [{**DRIFT["bodies"][0], "id": MARKUP + "\x01"}]}
    root = ElementTree.fromstring(made(level, "svg", (0, 90)))
    assert [title.text for title in root.iter(f"{SVG}title")] == [MARKUP + "\\x01"]
    (circle,) = root.iter(f"{SVG}circle")
    assert [float(circle.get(key)) for key in ("cx", "cy", "r")] == [230, 140, 20]
    trail = next(root.iter(f"{SVG}polyline")).get("points").split()
    assert (trail[0], trail[-1]) == ("50.00,50.00", "230.00,140.00")


def test_a_gif_plays_in_real_time():
    elapsed = 0
    with Image.open(io.BytesIO(made(DRIFT, "gif", (30, 90)))) as film:
        for frame in ImageSequence.Iterator(film):
            seconds = 0.5 + elapsed / 1000
            centre = pixels_of(frame, palette.DYNAMIC[0], slack=110).mean(axis=0)
            assert centre == pytest.approx([50 + 120 * seconds, 50 + 60 * seconds], abs=0.5)
            elapsed += frame.info["duration"]
    assert seconds == 1.5


def test_a_long_run_is_sped_up_to_600_frames_and_still_ends_at_its_end():
    level = {"bodies": [box("slab", 0, 0, 40, 8, velocity=[6, 0], spin=90)]}
    with Image.open(io.BytesIO(made(level, "gif", (0, 3600), area=(0, -30, 400, 40)))) as film:
        assert film.n_frames == 600
        film.seek(599)
        assert extent(film, palette.MOVER) == pytest.approx([360, 32, 400, 40], abs=1)


def test_the_default_area_holds_a_body_as_it_turns():
    level = {"bodies": [box("plank", -300, -5, 300, 5, spin=90)]}
    image = Image.open(io.BytesIO(made(level, "png", (60, 60), area=None)))
    x0, y0, x1, y1 = extent(image, palette.MOVER)
    assert 0 < y0 < y1 < image.height
    assert (y1 - y0) / (x1 - x0) == pytest.approx(60, rel=0.3)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_every_example_draws_each_of_its_bodies(example):
    replay = simcore.load_replay(golden_of(example))
    root = ElementTree.fromstring(render_picture("run", replay, "svg", (0, replay.ticks), 800))
    assert {title.text for title in root.iter(f"{SVG}title")} >= set(replay.frame(replay.ticks).bodies)


def test_an_event_that_json_cannot_hold_does_not_spoil_a_page(tmp_path):
    (tmp_path / "odd.jsonl").write_text('{"tick": 0, "events": [{"type": "hit", "force": NaN}]}')
    odd, good = simcore.load_trace(tmp_path / "odd.jsonl"), simcore.run(scenario(DRIFT))
    page = report_page([Failure("odd", "", new=odd), Failure("good", "", new=good)])
    cases = json.loads(page.partition('type="application/json">')[2].partition("</script>")[0])["cases"]
    assert cases[0]["run"]["events"] == [[0, {"type": "hit", "force": "NaN"}]]
    assert cases[1]["run"]["ticks"] == 60


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "level.json").write_text(json.dumps(DRIFT))
    (tmp_path / "drift.sim.toml").write_text('ticks = 90\nlevel = "level.json"')
    (tmp_path / "game.jsonl").write_text('{"tick": 0, "bodies": {}}')
    (tmp_path / "junk.replay").write_text("junk")
    simcore.run(scenario(DRIFT, ticks=90)).save(tmp_path / "drift.replay")
    return tmp_path


@pytest.fixture
def status_of(folder, monkeypatch):
    """Runs a command line in this process, which saves starting Python for each."""

    def status_of(command):
        monkeypatch.chdir(folder)
        monkeypatch.setattr(sys, "argv", ["simcore", *command.split()])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code

    return status_of


@pytest.mark.parametrize(
    ("arguments", "centre"),
    [
        ("level.json", [50, 50]),
        ("drift.sim.toml", [230, 140]),
        ("drift.replay --tick 30", [110, 80]),
        ("drift.sim.toml --tick 30", [110, 80]),
    ],
)
def test_render_takes_a_level_a_scenario_or_a_replay(folder, status_of, arguments, centre):
    assert status_of(f"render {arguments} -o x.PNG --width 400 --area 0,0,400,200") == 0
    with Image.open(folder / "x.PNG") as image:
        assert pixels_of(image, palette.DYNAMIC[0]).mean(axis=0) == pytest.approx(centre, abs=1)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("render drift.replay -o x.jpg", "x.jpg: the name must end in .png, .svg or .gif"),
        ("render drift.replay -o x.png --tick 91", "drift.replay: there is no tick 91; it runs from 0 to 90"),
        ("render drift.replay -o x.gif --tick 9:3", "--tick: must be"),
        ("render drift.replay -o x.svg --area 0,0,nan,1", "--area: must be"),
        ("render game.jsonl -o x.png", "game.jsonl: a trace holds no shapes"),
        ("view junk.replay -o x.html", "junk.replay: this is not a simcore replay"),
        ("view drift.replay gone.replay -o x.html", "gone.replay: cannot be read"),
        ("view drift.replay -o drift.replay", "already uses this file"),
        ("view drift.replay -o no/x.html", "there is no folder no"),
    ],
)
def test_bad_input_is_one_plain_error_and_writes_nothing(folder, status_of, capsys, command, message):
    before = {file: file.read_bytes() for file in folder.iterdir()}
    status, (printed, errors) = status_of(command), capsys.readouterr()
    assert (status, printed, errors.count("\n")) == (2, "", 1)
    assert message in errors
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for a browser is `echo`")
def test_run_view_hands_the_page_to_the_browser(folder):
    result = cli(
        "run", "drift.sim.toml", "--view", cwd=folder, env={"BROWSER": "echo", "TMPDIR": str(folder)}
    )
    (page,) = folder.glob("simcore-*.html")
    assert page.resolve().as_uri() in result.stdout
    assert "<title>drift.sim.toml" in page.read_text()


def test_a_platform_with_next_to_no_thickness_is_drawn(tmp_path):
    ledge = {"id": "ledge", "role": "one_way", "shape": {"box": [400, 0.05]}, "position": [0, 0.3]}
    (tmp_path / "l.json").write_text(json.dumps({"bodies": [ledge]}))
    assert cli("render", "l.json", "-o", "l.png", cwd=tmp_path).returncode == 0
    with Image.open(tmp_path / "l.png") as image:
        assert len(pixels_of(image, palette.ROLES["one_way"], slack=110)) > 700
