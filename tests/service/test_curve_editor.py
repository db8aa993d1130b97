"""The curve editor in a real browser. Its exports are held to the engine, which loads and runs them."""

import json
import math
import tomllib

import pytest
from playwright.sync_api import expect

import simcore
from simcore.model.shapes import Path
from simcore.viewer import palette
from support.pixels import LANDMARKS, Chart, drawn
from support.playing import drag, open_play, serving, write_level
from support.scenarios import play

ARCH = [[0, 0], [0, 100], [100, 100], [100, 0]]
PATHS = {
    "lift": {"bezier": [ARCH, [[100, 0], [400, 0]]], "speed": 100},
    "beetle": {"points": [[0, 50.125], [70, 50], [70, 90]], "speed": 33, "repeat": "ping_pong"},
    "bat": {"bezier": [*ARCH, [150, 9], [0, 0]], "ticks": 6000, "pace": "parameter", "repeat": "loop"},
    "arrow": {"bezier": ARCH[:3], "ticks": 7, "face": True},
}
MOVERS = [{"id": name, "role": "zone", "shape": {"circle": 2}, "path": path} for name, path in PATHS.items()]
LEVEL = {"pen": {"dynamic": False}, "bodies": [*LANDMARKS, *MOVERS]}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with serving(write_level(tmp_path_factory.mktemp("curves"), LEVEL)) as url:
        yield url


@pytest.fixture
def chart(page, url):
    open_play(page, url)
    page.get_by_role("button", name="Curve", exact=True).click()
    page.select_option("#curve-format", "pathJson")
    return Chart(page)


def exported(page):
    expect(page.locator("#curve-text")).to_have_attribute("aria-busy", "false")
    return page.input_value("#curve-text")


def curves(page):
    return json.loads(exported(page))["bezier"]


def close_to(curve, slack=1.5):
    return [pytest.approx(point, abs=slack) for point in curve]


def poses(path):
    frames = play({"bodies": [{"id": "m", "shape": {"box": [9, 9]}, "path": path}]}, ticks=path["ticks"])
    return [(frame.bodies["m"].x, frame.bodies["m"].y, frame.bodies["m"].angle) for frame in frames]


def turn(before, at, after):
    """How far a line through three points bends, in degrees."""
    first, second = (math.atan2(b[1] - a[1], b[0] - a[0]) for a, b in ((before, at), (at, after)))
    return abs(math.degrees(math.remainder(second - first, math.tau)))


def test_seven_anchors_make_a_path_through_all_seven_and_every_export_loads(page, chart, tmp_path):
    anchors = [(0, 150), (60, 250), (120, 150), (200, 280), (280, 150), (340, 250), (400, 150)]
    for anchor in anchors:
        page.mouse.click(*chart.spot(*anchor))
    path = json.loads(exported(page))
    expected = poses(path)
    assert [pose[:2] for pose in expected[::10]] == close_to(anchors)

    page.select_option("#curve-format", "path")
    assert tomllib.loads(exported(page))["path"] == path
    page.select_option("#curve-format", "samples")
    (tmp_path / "curve.json").write_text(exported(page))
    level = simcore.load_level(
        write_level(tmp_path, {"bodies": [{"shape": {"box": [9, 9]}, "path": "curve.json"}]})
    )
    assert poses(level.to_data()["bodies"][0]["path"]) == close_to(expected, 1e-6)

    page.click("#curve-stroke")
    expect(page.locator("#events")).to_contain_text("stroke_added")


def test_an_anchor_that_is_gripped_off_centre_moves_as_far_as_the_pointer(page, chart):
    for anchor in ((0, 150), (200, 250)):
        page.mouse.click(*chart.spot(*anchor))
    expect(page.locator("#banner")).to_contain_text("add a point to the curve")
    drag(page, chart, (0, 155), (30, 155))
    assert curves(page)[0] == pytest.approx([30, 150], abs=1.5)


def test_handles_corners_inserting_deleting_and_undo(page, chart):
    for anchor in ((0, 150), (200, 250), (400, 150)):
        page.mouse.click(*chart.spot(*anchor))
    page.mouse.click(*chart.spot(200, 250))
    drag(page, chart, curves(page)[1][1], (260, 290))
    first, second = curves(page)
    assert second[1] == pytest.approx([260, 290], abs=1.5)
    assert turn(first[2], *second[:2]) < 0.1

    page.click("#curve-corner")
    held = curves(page)[0]
    drag(page, chart, curves(page)[1][1], (200, 180))
    cornered = curves(page)
    assert (cornered[0], cornered[1][1]) == (held, pytest.approx([200, 180], abs=1.5))

    a, b, c, d = cornered[0]
    middle = [(a[n] + 3 * b[n] + 3 * c[n] + d[n]) / 8 for n in (0, 1)]
    page.mouse.click(*chart.spot(*middle))
    halves = curves(page)[:2]  # As de Casteljau splits it.
    assert halves[0][:2] == close_to([a, [(a[n] + b[n]) / 2 for n in (0, 1)]])
    assert halves[1][::3] == close_to([middle, d])

    for key in ("Delete", "Control+z"):
        page.keyboard.press(key)
    page.mouse.click(*chart.spot(*middle))
    page.keyboard.press("Backspace")
    assert len(curves(page)) == 2
    for key in ("z", "z", "z", "y"):
        page.keyboard.press(f"Control+{key}")
    assert curves(page) == cornered

    page.keyboard.press("r")
    page.reload()
    drawn(page, 0)
    page.get_by_role("button", name="Curve", exact=True).click()
    page.select_option("#curve-format", "pathJson")
    page.click("#curve-clear")
    page.click("#curve-undo")
    assert curves(page) == cornered


def test_a_movers_path_comes_back_unchanged_but_for_what_is_edited(page, chart, tmp_path):
    def loaded(file, **keys):
        (tmp_path / file).write_text(exported(page))
        level = {"bodies": [{"shape": {"circle": 2}, "path": {"source": file, **keys}}]}
        return simcore.load_level(write_level(tmp_path, level)).bodies[0].path

    for name, path in PATHS.items():
        page.select_option("#curve-load", name)
        assert json.loads(exported(page)) == path
        assert loaded("path.json") == Path.model_validate(path)
    page.select_option("#curve-format", "samples")
    page.select_option("#curve-load", "beetle")
    assert loaded("path.toml", ticks=9) == Path(points=PATHS["beetle"]["points"], ticks=9, repeat="ping_pong")

    page.select_option("#curve-format", "samples")
    assert not loaded("curve.json").face
    assert page.input_value("#curve-steps") == "200"  # 110 px at 33 px/s.
    page.select_option("#curve-format", "pathJson")
    drag(page, chart, (70, 90), (70, 150))
    edited = json.loads(exported(page))
    assert edited.pop("bezier")[1][3] == pytest.approx([70, 150], abs=1.5)
    assert edited == {"speed": 33, "repeat": "ping_pong"}
    page.keyboard.press("Control+z")
    page.fill("#curve-steps", "5")
    page.check("#curve-face")
    page.select_option("#curve-repeat", "loop")
    changes = {"ticks": 5, "face": True, "repeat": "loop"}
    assert json.loads(exported(page)) == {"points": PATHS["beetle"]["points"], **changes}


@pytest.mark.chromium_only
def test_the_single_curve_is_edited_previewed_and_drawn(page, chart):
    page.select_option("#curve-mode", "single")
    page.select_option("#curve-format", "samples")
    for point in ((100, 100), (100, 200), (400, 150), (300, 250), (200, 100)):
        page.mouse.click(*chart.spot(*point))
    page.mouse.dblclick(*chart.spot(400, 150))
    drag(page, chart, (300, 250), (200, 200))
    page.fill("#curve-steps", "4")
    exported(page)
    with page.expect_download() as download:
        page.click("#curve-download")
    samples = json.loads(download.value.path().read_text())
    assert samples[2] == pytest.approx({"x": 150, "y": 175, "rotate": 0}, abs=1.5)
    assert [samples[0]["rotate"], samples[4]["rotate"]] == pytest.approx([90, -90], abs=1.5)

    assert Chart(page).box(palette.MOVER) is None
    page.click("#curve-preview")
    centre = Chart(page).points(palette.MOVER).mean(axis=0)
    assert any(centre == pytest.approx([sample["x"], sample["y"]], abs=2) for sample in samples)
    page.click("#curve-stroke")
    expect(page.locator("#events")).to_contain_text("stroke_added")
    page.click("#curve-clear")
    assert exported(page) == ""
    assert Chart(page).box(palette.INK) == pytest.approx([90, 90, 210, 185], abs=2.5)
