"""Live play: in a real browser, and over the socket alone."""

import json
import tomllib

import httpx
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import simcore
from simcore.service.play.app import create_play_app
from simcore.service.server import Server
from simcore.viewer import palette
from support.commands import cli
from support.pixels import LANDMARKS, Chart, drawn
from support.scenarios import box, play
from support.servers import started

# The gap is too wide to cross without a stroke. On one, holding right wins, whenever the key goes down.
LEVEL = {
    "hero": {"position": [-60, 45]},
    "pen": {"dynamic": False},
    "bodies": [
        *LANDMARKS,
        box("start", -100, 0, 0, 30),
        box("end", 400, -30, 500, 0),
        box("flag", 460, 0, 500, 200, role="goal"),
        box("spikes", 0, -30, 400, -20, role="hazard"),
    ],
}


@pytest.fixture
def level(tmp_path):
    file = tmp_path / "gap.json"
    file.write_text(json.dumps(LEVEL))
    return file


@pytest.fixture
def url(level):
    with Server().running(create_play_app(level, level.parent / "plays", lambda *files: None)) as url:
        yield url


@pytest.fixture
def ask(url):
    with connect(url.replace("http", "ws") + "/live", proxy=None) as socket:

        def ask(kind, **others):
            socket.send(json.dumps({"type": kind, **others}))
            return json.loads(socket.recv())

        ask("start")
        yield ask


def drag(page, chart, *points):
    page.mouse.move(*chart.spot(*points[0]))
    page.mouse.down()
    for point in points[1:]:
        page.mouse.move(*chart.spot(*point), steps=4)
    page.mouse.up()


def test_a_play_by_mouse_and_keys_is_saved_as_a_test_that_passes(page, level, tmp_path):
    with started("play", level.name, "-o", "tests", "--no-open", cwd=tmp_path) as url:
        page.goto(url)
        drawn(page, 0)
        page.keyboard.down("ArrowRight")
        expect(page.locator("#banner")).to_contain_text("Lost at tick")
        page.keyboard.up("ArrowRight")
        page.keyboard.press("r")
        drawn(page, 0)

        drag(page, Chart(page), (15, 15), (200, 15), (420, 15))
        expect(page.locator("#events")).to_contain_text("stroke_added")
        page.keyboard.press("Space")
        expect(page.locator("#events")).to_contain_text("jump")
        page.keyboard.down("d")
        expect(page.locator("#banner")).to_contain_text("Won at tick")
        ticks = int(page.input_value("#tick"))
        assert Chart(page).box(palette.INK) == pytest.approx([5, 5, 430, 25], abs=2.5)
        page.click("#save")
        expect(page.locator("#toast")).to_contain_text("gap-1.sim.json")

    saved = json.loads((tmp_path / "tests" / "gap-1.sim.json").read_text())
    assert saved["level"] == "../gap.json"
    assert saved["expect"] == {
        "outcome": "won",
        "by_tick": ticks + 60,
        "events": {"stroke_added": 1, "jump": 1},
    }
    assert [item["press"] for item in saved["script"] if "press" in item] == ["space", "keyd"]
    assert simcore.load_replay(tmp_path / "tests" / "gap-1.replay").ticks == ticks
    assert cli("test", "tests", cwd=tmp_path).returncode == 0
    level.write_text(json.dumps({**LEVEL, "hero": {**LEVEL["hero"], "max_speed": 390}}))
    assert cli("test", "tests", cwd=tmp_path).returncode == 1


def test_the_curve_tool_adds_drags_previews_exports_and_clears(page, url):
    page.goto(url)
    drawn(page, 0)
    page.get_by_role("button", name="Curve", exact=True).click()
    chart, text = Chart(page), page.locator("#curve-text")
    for point in ((100, 100), (100, 200), (400, 150), (300, 250), (200, 100)):
        page.mouse.click(*chart.spot(*point))
    page.mouse.dblclick(*chart.spot(400, 150))
    drag(page, chart, (300, 250), (200, 200))
    page.fill("#curve-steps", "4")
    page.wait_for_function("() => document.getElementById('curve-text').value.split('rotate').length === 6")
    samples = json.loads(text.input_value())
    assert samples[2] == pytest.approx({"x": 150, "y": 175, "rotate": 0}, abs=1.5)
    assert [samples[0]["rotate"], samples[4]["rotate"]] == pytest.approx([90, -90], abs=1.5)

    assert Chart(page).box(palette.MOVER) is None
    page.click("#curve-preview")
    centre = Chart(page).points(palette.MOVER).mean(axis=0)
    assert any(centre == pytest.approx([sample["x"], sample["y"]], abs=2) for sample in samples)

    page.select_option("#curve-format", "path")
    path = tomllib.loads(text.input_value())["path"]
    frames = play({"bodies": [{"id": "lift", "shape": {"box": [9, 9]}, "path": path}]}, ticks=4)
    for frame, sample in zip(frames, samples, strict=True):
        lift = frame.bodies["lift"]
        assert {"x": lift.x, "y": lift.y, "rotate": lift.angle} == pytest.approx(sample, abs=1e-6)
    page.select_option("#curve-format", "pathJson")
    with page.expect_download() as download:
        page.click("#curve-download")
    assert json.loads(download.value.path().read_text()) == path

    page.click("#curve-stroke")
    expect(page.locator("#events")).to_contain_text("stroke_added")
    page.click("#curve-clear")
    expect(text).to_have_value("")
    assert Chart(page).box(palette.INK) == pytest.approx([90, 90, 210, 185], abs=2.5)


@pytest.mark.parametrize(("length", "followed"), [(600, "false"), (20_000, "true")])
def test_the_hero_is_followed_only_where_it_would_be_a_speck(page, level, url, length, followed):
    walls = [box("floor", 0, -20, length, 0), box("tower", 500, 0, 520, 400)]
    level.write_text(json.dumps({"hero": {"position": [50, 15]}, "bodies": walls}))
    page.goto(url)
    drawn(page, 0)
    expect(page.locator("#follow")).to_have_attribute("aria-pressed", followed)


def test_the_page_says_when_the_server_has_gone(page, level):
    with Server().running(create_play_app(level, level.parent, print)) as url:
        page.goto(url)
        drawn(page, 0)
    expect(page.locator("#banner")).to_contain_text("The server has stopped")


def test_input_is_stamped_with_the_tick_that_consumed_it(ask, tmp_path):
    ask("step", ticks=7)
    news = ask("step", ticks=3, inputs=[{"press": "Space"}, {"pen": "down", "at": [50, 200]}])
    assert (news["ticks"], news["events"][0]) == (10, [8, {"type": "jump", "body": "hero"}])
    ask("save")
    saved = json.loads((tmp_path / "plays" / "gap-1.sim.json").read_text())
    assert saved["script"] == [{"tick": 7, "press": "space"}, {"tick": 7, "pen": "down", "at": [50, 200]}]
    assert (saved["ticks"], saved["expect"]["outcome"]) == (10, "undecided")
    assert [checkpoint["body"] for checkpoint in saved["expect"]["at"]] == ["hero"]


def test_saving_replaces_nothing_and_outlives_an_edit_of_the_level(ask, level, tmp_path):
    plays = tmp_path / "plays"
    plays.mkdir()
    (plays / "gap-1.replay").write_text("mine")
    ask("step", ticks=20, inputs=[{"press": "left"}])
    level.write_text(json.dumps({**LEVEL, "hero": {"position": [-20, 45]}}))
    assert ask("save")["golden"] == str(plays / "gap-2.replay")
    assert (plays / "gap-1.replay").read_text() == "mine"
    again = simcore.run(simcore.load_scenario(plays / "gap-2.sim.json"))
    assert again.frame(0).bodies["hero"].x == -60
    assert again.hash == simcore.load_replay(plays / "gap-2.replay").hash
    assert simcore.check(again) == []


def test_a_fault_is_answered_and_the_play_goes_on(ask, level, tmp_path):
    assert "did you mean 'right'" in ask("step", ticks=1, inputs=[{"press": "rihgt"}])["error"]
    assert "ticks" in ask("step", ticks=0)["error"]
    assert "error" in ask("dance")
    level.write_text("{")
    assert "gap.json: not valid JSON" in ask("start")["error"]
    (tmp_path / "plays").write_text("a file")
    assert ask("step", ticks=5)["ticks"] == 5
    assert "plays: cannot be used as a folder" in ask("save")["error"]


def test_pages_of_other_sites_cannot_play(url):
    with pytest.raises(InvalidStatus, match="403"):
        connect(url.replace("http", "ws") + "/live", origin="http://other.example", proxy=None)
    assert httpx.get(url, headers={"Host": "other.example"}, trust_env=False).status_code == 403


def test_a_bad_level_is_reported_before_anything_is_served(tmp_path):
    (tmp_path / "bad.json").write_text('{"gravty": [0, 0]}')
    result = cli("play", "bad.json", "--no-open", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert "bad.json: gravty: unknown key; did you mean 'gravity'?" in result.stderr
