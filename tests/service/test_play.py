"""Live play: in a real browser, and over the socket alone."""

import io
import json
import time
from contextlib import ExitStack, redirect_stdout
from unittest.mock import MagicMock

import httpx
import pytest
import segno
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import simcore
from simcore.viewer import palette
from simcore_cli.play import play
from support.commands import cli
from support.pixels import Chart, drawn
from support.playing import GAP, drag, serving
from support.scenarios import box
from support.servers import started


@pytest.fixture
def level(tmp_path):
    file = tmp_path / "gap.json"
    file.write_text(json.dumps(GAP))
    return file


@pytest.fixture
def url(level):
    with serving(level) as url:
        yield url


@pytest.fixture
def ask(url):
    with connect(url.replace("http", "ws") + "/live", proxy=None) as socket:

        def ask(kind, **others):
            socket.send(json.dumps({"type": kind, **others}))
            return json.loads(socket.recv())

        ask("start")
        yield ask


def test_a_play_by_mouse_and_keys_is_saved_as_a_test_that_passes(page, level, tmp_path):
    private = "--host", "localhost", "--token", "se&same", "--no-open"
    with started("play", level.name, "-o", "tests", *private, cwd=tmp_path) as url:
        assert url.endswith("/?token=se%26same")
        for stranger in (url.partition("token")[0], url[:-1]):
            assert httpx.get(stranger, trust_env=False).status_code == 401
            with pytest.raises(InvalidStatus, match="403"):
                connect(stranger.replace("http", "ws").replace("/?", "/live?"), proxy=None)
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
    level.write_text(json.dumps({**GAP, "hero": {**GAP["hero"], "max_speed": 390}}))
    assert cli("test", "tests", cwd=tmp_path).returncode == 1


@pytest.mark.parametrize(("length", "followed"), [(600, "false"), (20_000, "true")])
def test_the_hero_is_followed_only_where_it_would_be_a_speck(page, level, url, length, followed):
    walls = [box("floor", 0, -20, length, 0), box("tower", 500, 0, 520, 400)]
    level.write_text(json.dumps({"hero": {"position": [50, 15]}, "bodies": walls}))
    page.goto(url)
    drawn(page, 0)
    expect(page.locator("#follow")).to_have_attribute("aria-pressed", followed)


def test_input_is_stamped_with_the_tick_that_consumed_it(ask, tmp_path):
    ask("step", ticks=7)
    news = ask("step", ticks=3, inputs=[{"press": "Space"}, {"pen": "down", "at": [50, 200]}])["update"]
    assert (news["ticks"], news["events"][0]) == (10, [8, {"type": "jump", "body": "hero"}])
    ask("save")
    saved = json.loads((tmp_path / "plays" / "gap-1.sim.json").read_text())
    assert saved["script"] == [{"tick": 7, "press": "space"}, {"tick": 7, "pen": "down", "at": [50, 200]}]
    assert (saved["ticks"], saved["expect"]["outcome"]) == (10, "undecided")
    assert [checkpoint["body"] for checkpoint in saved["expect"]["at"]] == ["hero"]


def test_saving_replaces_nothing_and_is_refused_until_an_edit_has_been_played(ask, level, tmp_path):
    plays = tmp_path / "plays"
    plays.mkdir()
    (plays / "gap-1.replay").write_text("mine")
    ask("step", ticks=20, inputs=[{"press": "left"}])
    level.write_text(json.dumps({**GAP, "hero": {"position": [-20, 45]}}))
    assert "the files have just changed" in ask("save")["error"]
    ask("start", script=[{"tick": 0, "press": "left"}], ticks=20)
    assert ask("save")["golden"] == str(plays / "gap-2.replay")
    assert (plays / "gap-1.replay").read_text() == "mine"
    again = simcore.run(simcore.load_scenario(plays / "gap-2.sim.json"))
    assert again.frame(0).bodies["hero"].x == -20
    assert again.hash == simcore.load_replay(plays / "gap-2.replay").hash
    assert simcore.check(again) == []


def test_a_fault_is_answered_and_the_play_goes_on(ask, level, tmp_path):
    assert "did you mean 'right'" in ask("step", ticks=1, inputs=[{"press": "rihgt"}])["error"]
    assert "ticks" in ask("step", ticks=0)["error"]
    assert "error" in ask("dance")
    level.write_text("{")
    assert "gap.json: not valid JSON" in ask("start")["fileError"]
    assert ask("step", ticks=5)["update"]["ticks"] == 5
    level.write_text(json.dumps(GAP))
    ask("start", ticks=5)
    (tmp_path / "plays").write_text("a file")
    assert "plays: cannot be used as a folder" in ask("save")["error"]


@pytest.mark.parametrize("tick", [0, 7, 119, 120, 121, 250])
def test_a_rewound_play_is_the_play_that_never_went_further(ask, level, tmp_path, tick):
    crate = box("crate", -90, 100, -70, 120, dynamic=True, spin=50)
    level.write_text(json.dumps({**GAP, "bodies": [*GAP["bodies"], crate]}))
    script = [{"tick": when, "hold": "jump", "ticks": 3} for when in (7, 100, 120, 200)]
    ask("start", script=script, ticks=130)
    ask("step", ticks=70)
    ask("step", ticks=100, inputs=[{"hold": "jump", "ticks": 3}])
    assert ask("preview", tick=5, inputs=[{"stroke": [[50, 200], [90, 200]]}])["events"][0]["length"] == 40
    assert ask("rewind", tick=tick)["run"]["ticks"] == tick
    ask("step", ticks=20)
    golden = simcore.load_replay(ask("save")["golden"])
    kept = [item for item in script if item["tick"] < tick]
    assert (
        golden.hash
        == simcore.run(simcore.Scenario(level=simcore.load_level(level), script=kept, ticks=tick + 20)).hash
    )


def test_a_script_that_no_longer_fits_the_level_is_played_up_to_the_fault(ask):
    reply = ask("start", script=[{"tick": 150, "remove": "door"}], ticks=200)
    assert (reply["run"]["ticks"], "door" in reply["error"]) == (150, True)
    assert ask("step", ticks=5)["update"]["ticks"] == 155


def test_pages_of_other_sites_cannot_play(url):
    with pytest.raises(InvalidStatus, match="403"):
        connect(url.replace("http", "ws") + "/live", origin="http://other.example", proxy=None)
    assert httpx.get(url, headers={"Host": "other.example"}, trust_env=False).status_code == 403


def test_a_server_that_a_phone_can_reach_needs_a_token_and_prints_its_link_as_a_qr_code(level, monkeypatch):
    """The socket is a stand-in, so nothing listens."""
    stand_in = MagicMock()
    stand_in.getsockname.return_value = "0.0.0.0", 8123
    stand_in.__enter__().getsockname.return_value = "192.168.1.7", 50000
    monkeypatch.setattr("socket.socket", lambda *arguments: stand_in)
    monkeypatch.setattr("simcore.service.server.Server.run", lambda self, app: None)
    monkeypatch.setattr("simcore_cli.play.open_browser", lambda *_, **__: pytest.fail("it shows the token"))
    with pytest.raises(simcore.SimcoreError, match="needs a token"):
        play(level, host="0.0.0.0")
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as output:
        play(level, host="0.0.0.0", token="sesame")
    first, *code, _ = output.buffer.getvalue().decode().splitlines()
    link = "http://192.168.1.7:8123/?token=sesame"
    assert link in first
    dark = [[int(block in blocks) for block in line] for line in code for blocks in (" ▄", " ▀")]
    assert dark[:-1] == [list(row) for row in segno.make_qr(link).matrix_iter()]


ENDLESS = """from pathlib import Path
Path(__file__).with_name("entered").touch()
while True:
    try:
        __import__("time").sleep(600)
    except BaseException:
        pass
"""


def test_the_server_stops_when_told_though_game_code_never_returns(level, tmp_path):
    (tmp_path / "a.sim.toml").write_text('level = "gap.json"\ngame = "rules.py"')
    (tmp_path / "rules.py").write_text("import simcore\ngame = simcore.Game()")
    with ExitStack() as later, started("play", "a.sim.toml", "--no-open", cwd=tmp_path) as url:
        socket = later.enter_context(connect(url.replace("http", "ws") + "/live", proxy=None))
        (tmp_path / "rules.py").write_text(ENDLESS)
        socket.send('{"type": "start"}')
        while not (tmp_path / "entered").exists():
            time.sleep(0.02)


def test_a_bad_level_is_reported_before_anything_is_served(tmp_path):
    (tmp_path / "bad.json").write_text('{"gravty": [0, 0]}')
    result = cli("play", "bad.json", "--no-open", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert "bad.json: gravty: unknown key; did you mean 'gravity'?" in result.stderr
