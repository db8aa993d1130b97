"""Springs, sliders, forces, emitters and placed objects: in pictures, in the page, and in play."""

import io
import json

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import simcore
from simcore.viewer import palette
from simcore.viewer.pages import run_page
from simcore.viewer.pictures import render_picture
from support.commands import cli
from support.pixels import LANDMARKS, Chart, drawn, open_page, pixels_of
from support.playing import serving
from support.scenarios import ball, box, scenario

PARTS = {
    "gravity": [0, 0],
    "prefabs": {"drop": {"shape": {"circle": 3}, "dynamic": True}},
    "bodies": [
        *LANDMARKS,
        ball("weight", 20, 100),
        ball("bead", 100, 100),
        box("wind", 150, 130, 190, 170, role="zone", force=[0, 500]),
        {
            "id": "tap",
            "shape": {"circle": 5},
            "role": "zone",
            "position": [300, 150],
            "angle": 90,
            "emitter": {"prefab": "drop", "velocity": [-60, 0]},
        },
    ],
    "joints": [
        {"type": "spring", "bodies": ["world", "weight"], "anchors": [[20, 190], [20, 100]], "frequency": 1},
        {
            "type": "slider",
            "bodies": ["world", "bead"],
            "anchors": [100, 100],
            "axis": [0, 1],
            "limits": [-20, 70],
        },
    ],
}


def box_between(points, left, right):
    inside = points[(left < points[:, 0]) & (points[:, 0] < right)]
    return [*inside.min(axis=0), *inside.max(axis=0)]


def assert_parts(points_of):
    joints, symbols = points_of(palette.JOINT), points_of(palette.SYMBOL)
    assert box_between(joints, 0, 50) == pytest.approx([15, 98, 25, 192], abs=2)  # The coils.
    assert box_between(joints, 50, 140) == pytest.approx([98, 78, 102, 172], abs=2)  # The rail.
    wind, stream = (symbols[(low < symbols[:, 0]) & (symbols[:, 0] < low + 36)] for low in (152, 282))
    assert box_between(wind, 0, 400)[1::2] == pytest.approx([138, 162], abs=2)
    assert box_between(stream, 0, 400)[1::2] == pytest.approx([125, 150], abs=2)
    # An arrow has more ink towards its head.
    assert (wind[:, 1].mean() > 151, stream[:, 1].mean() < 137) == (True, True)


def test_a_picture_shows_each_part():
    png = render_picture("run", simcore.run(scenario(PARTS, ticks=0)), "png", (0, 0), 1200, (0, 0, 400, 200))
    image = Image.open(io.BytesIO(png))
    assert_parts(lambda colour: (0, 200) + pixels_of(image, colour, slack=45) * np.array([1, -1]) / 3)


def test_the_page_shows_each_part(page, tmp_path):
    open_page(page, run_page("run", simcore.run(scenario(PARTS, ticks=0))), tmp_path)
    drawn(page, 0)
    chart = Chart(page)
    assert_parts(lambda colour: chart.points(colour, slack=30))


def test_objects_are_placed_and_turned_before_the_clock_starts(page, tmp_path):
    level = {
        "prefabs": {"plank": {"shape": {"box": [80, 10]}}, "peg": {"shape": {"circle": 10}}},
        "place": {"prefabs": ["plank", "peg"], "area": [0, 0, 400, 250], "count": 2},
        "bodies": LANDMARKS,
    }
    (tmp_path / "a.json").write_text(json.dumps(level))
    with serving(tmp_path / "a.json") as url:
        page.goto(url)
        drawn(page, 0)
        chart = Chart(page)
        page.mouse.move(*chart.spot(100, 100))
        page.mouse.down()
        page.mouse.move(*chart.spot(100, 200), steps=2)
        page.mouse.up()
        expect(page.locator("#placings-left")).to_have_text("1 left")
        page.keyboard.press("r")
        expect(page.locator("#placings-left")).to_have_text("2 left")
        page.reload()
        page.click("#recover")
        expect(page.locator("#placings-left")).to_have_text("1 left")
        page.reload()
        expect(page.locator("#placings-left")).to_have_text("1 left")
        drawn(page, 0)
        page.select_option("#prefab", "peg")
        page.mouse.click(*chart.spot(450, 100))
        expect(page.get_by_text("That does not fit in the area")).to_be_visible()
        page.mouse.click(*chart.spot(300, 100))
        expect(page.locator("#events")).to_contain_text("peg-1")
        assert Chart(page).box(palette.DYNAMIC[0]) == pytest.approx([95, 60, 105, 140], abs=2.5)
        page.click("#save")
        expect(page.locator("#toast")).to_contain_text("Saved")
    plank = json.loads((tmp_path / "plays" / "a-1.sim.json").read_text())["script"][0]
    assert plank == {"tick": 0, "place": "plank", "at": pytest.approx([100, 100], abs=1.5), "angle": 90}
    assert cli("test", "plays", cwd=tmp_path).returncode == 0
