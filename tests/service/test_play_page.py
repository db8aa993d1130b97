"""The play page in a real browser: rewinding, drawing, touch, edits, and losing nothing."""

import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

import simcore
from simcore.viewer import palette
from support.commands import cli
from support.pages import PHONE, assert_fits_a_phone
from support.paths import ROOT
from support.pixels import LANDMARKS, Chart, canvas, drawn, go_to, pixels_of, properties
from support.playing import (
    FLOOR,
    GAP,
    drag,
    open_play,
    pause,
    run_right,
    save,
    serving,
    shown_tick,
    touch,
    wait_for_tick,
    write_level,
)
from support.scenarios import box


@pytest.fixture
def start(page, tmp_path):
    """Opens the page on a level, given as data or as a file."""
    with ExitStack() as stack:

        def start(level):
            file = write_level(tmp_path, level) if isinstance(level, dict) else level
            open_play(page, stack.enter_context(serving(file)))
            return file

        yield start


def test_after_a_death_a_key_goes_on_from_the_tick_in_view_and_only_that_is_saved(page, start, tmp_path):
    start(GAP)
    page.keyboard.down("ArrowRight")
    expect(page.locator("#banner")).to_contain_text("Lost at tick")
    page.keyboard.up("ArrowRight")
    go_to(page, 3)
    page.keyboard.press("Space")
    wait_for_tick(page, 60)
    pause(page)
    saved = save(page, tmp_path)
    assert saved["expect"]["outcome"] == "undecided"
    assert saved["script"][:3] == [
        {"tick": 0, "press": "arrowright"},
        {"tick": 3, "release": "arrowright"},
        {"tick": 3, "press": "space"},
    ]
    assert cli("test", "plays", cwd=tmp_path).returncode == 0


def test_a_held_key_runs_time_backwards_and_the_play_goes_on_from_there(page, start, tmp_path):
    start(FLOOR)
    run_right(page, 30)
    page.keyboard.down("Backspace")
    drawn(page, 0)
    page.keyboard.down("ArrowLeft")
    page.keyboard.up("Backspace")
    wait_for_tick(page, 5)
    pause(page)
    assert save(page, tmp_path)["script"] == [{"tick": 0, "press": "arrowleft"}]


def test_cup_is_won_by_a_slow_hand(page, start, tmp_path):
    cup = simcore.load_level(ROOT / "replays" / "cup.sim.toml").to_data()
    start({**cup, "bodies": [*cup["bodies"], *LANDMARKS], "bounds": [-200, -60, 560, 420]})
    expect(page.locator("#ink")).to_have_text("400 of 400 px of ink left")
    page.select_option("#speed", "8")
    chart = Chart(page)
    curve = [(40 + 60 * t + 190 * t * t, 300 - 260 * t + 110 * t * t) for t in (n / 8 for n in range(9))]
    drag(page, chart, *curve, release=False)
    page.wait_for_timeout(300)
    expect(page.locator("#ink")).not_to_contain_text("400 of")
    assert shown_tick(page) == 0
    page.mouse.up()
    expect(page.locator("#banner")).to_contain_text("Won at tick")


def test_the_stage_shows_the_pens_area_and_says_why_a_stroke_is_refused_or_cut(page, start):
    pen = {"dynamic": False, "width": 4, "ink": 500, "area": [0, 0, 400, 250]}
    start({"bodies": [*LANDMARKS, box("wall", 200, 0, 220, 100)], "pen": pen})
    chart, callout = Chart(page), page.locator("#callout")
    outline = (pixels_of(chart.image, palette.INK, slack=90) - chart.pixel(0, 0)) / (
        chart.scale,
        -chart.scale,
    )
    assert [*outline.min(axis=0), *outline.max(axis=0)] == pytest.approx(pen["area"], abs=2)
    drag(page, chart, (450, 100), (350, 100))
    expect(callout).to_have_text("That is outside the pen's area")
    drag(page, chart, (210, 50), (300, 50))
    expect(callout).to_have_text("Something is in the way")
    assert shown_tick(page) == 0
    for stroke, reason in (
        ([(100, 50), (300, 50)], "Cut: something is in the way"),
        ([(300, 150), (480, 150)], "Cut at the edge of the pen's area"),
        ([(10, 200), (390, 200)], "Cut: the ink has run out"),
        ([(10, 230), (90, 230)], "The ink has run out"),
    ):
        drag(page, chart, *stroke)
        expect(callout).to_have_text(reason)
    expect(page.locator("#ink")).to_have_text("0 of 500 px of ink left")


@pytest.mark.chromium_only
def test_a_phone_has_keys_and_a_pinch_does_not_start_the_clock(page, start, tmp_path):
    page.set_viewport_size(PHONE)
    start({**GAP, "actions": ["fire"]})
    assert_fits_a_phone(page)
    for control in page.locator("#toolbar button:visible, #controls button").all():
        expect(control).to_be_in_viewport(ratio=1)
    assert page.locator(".transport").bounding_box()["height"] < 50  # One row.
    stage, before = page.locator("#stage").bounding_box(), Chart(page)
    assert page.locator("#banner").bounding_box()["y"] >= stage["y"] + stage["height"]
    y = stage["y"] + stage["height"] / 2
    first = [("Start", [(80, y)]), ("Move", [(100, y)])]  # One finger always lands before the other.
    touch(page, *first, ("Start", [(100, y), (260, y)]), ("Move", [(120, y), (240, y)]), ("End", []))
    assert Chart(page).scale < 0.8 * before.scale
    assert shown_tick(page) == 0

    names = "right", "jump", "fire"
    keys = [page.get_by_role("button", name=name, exact=True).bounding_box() for name in names]
    fingers = [(key["x"] + 9, key["y"] + 9) for key in keys]
    touch(page, ("Start", fingers[:1]), ("Start", fingers))
    expect(page.locator("#banner")).to_contain_text("Lost at tick")
    assert {item["press"] for item in save(page, tmp_path)["script"]} == set(names)


def test_an_edit_replays_the_input_at_the_same_tick_and_a_typo_stays_until_it_is_mended(
    page, start, tmp_path
):
    write_level(tmp_path, FLOOR)
    scenario = tmp_path / "a.sim.toml"
    scenario.write_text('level = "level.json"')
    start(scenario)
    end = run_right(page, 30)
    go_to(page, 25)
    page.select_option("#bodies", "hero")
    assert properties(page)["≈ vx"] == "400 px/s"
    write_level(tmp_path, {**FLOOR, "hero": {"position": [0, 15], "max_sped": 100}})
    expect(page.locator("#problem")).to_contain_text("did you mean 'max_speed'")
    page.click("#save")
    expect(page.locator("#toast")).to_contain_text("Not saved: a test needs files that load")
    write_level(tmp_path, {**FLOOR, "hero": {"position": [0, 15], "max_speed": 100}})
    expect(page.locator("#problem")).to_be_hidden()
    assert (properties(page)["≈ vx"], shown_tick(page)) == ("100 px/s", 25)
    assert save(page, tmp_path)["level"] == "../a.sim.toml"

    (tmp_path / "level.json").write_text("{")
    page.reload()
    expect(page.locator("#notice")).to_contain_text("not valid JSON")
    write_level(tmp_path, FLOOR)
    expect(page.locator("#notice")).to_be_hidden()
    drawn(page, end)


def test_an_unsaved_play_outlasts_a_restart_a_reload_and_the_server(page, tmp_path):
    file = write_level(tmp_path, FLOOR)
    with serving(file) as url:
        open_play(page, url)
        end = run_right(page, 10)
        page.keyboard.press("r")
        drawn(page, 0)
        expect(page.locator("#toast")).to_contain_text("Recover")
        page.click("#recover")
        drawn(page, end)
    port = int(url.rpartition(":")[2])
    expect(page.locator("#problem")).to_contain_text(f"start it again with --port {port}")
    expect(page.locator("#save")).to_be_disabled()
    with serving(file, port):
        page.reload()
        drawn(page, end)
        page.dblclick("#save")
        assert save(page, tmp_path)["ticks"] == end
        page.reload()
        drawn(page, end)
        page.click("#save")
        expect(page.locator("#toast")).to_contain_text("already")
        assert sorted(file.name for file in (tmp_path / "plays").iterdir()) == [
            "level-1.replay",
            "level-1.sim.json",
        ]


def test_a_click_places_the_hero_in_a_map_with_no_spawn(page, start, tmp_path):
    bodies = [*LANDMARKS, box("rock", 300, 50, 450, 200)]
    start({"tiles": {"origin": [-100, 0], "size": 32, "rows": ["#" * 19]}, "bodies": bodies})
    expect(page.locator("#banner")).to_contain_text("marks no start for the hero")
    chart, jump = Chart(page), page.get_by_role("button", name="jump", exact=True)
    page.mouse.click(*chart.spot(375, 125))
    expect(page.locator("#callout")).to_have_text("There is no room for the hero here")
    page.mouse.click(*chart.spot(0, 35))  # Just above the floor.
    expect(jump).to_be_visible()
    page.reload()
    expect(jump).to_be_visible()
    expect(page.locator("#problem")).to_be_hidden()
    page.get_by_role("button", name="Remove hero").click()
    expect(jump).to_be_hidden()
    page.get_by_role("button", name="Hero", exact=True).click()
    page.mouse.click(*Chart(page).spot(100, 150))
    expect(jump).to_be_visible()
    run_right(page, 5)
    level = save(page, tmp_path)["level"]
    assert (level["source"], level["hero"]["position"]) == ("../level.json", pytest.approx([100, 150], abs=2))
    assert cli("test", "plays", cwd=tmp_path).returncode == 0
    write_level(tmp_path, {"bodies": [box("rock", 0, 50, 200, 250)]})
    expect(page.locator("#problem")).to_contain_text("the hero that you placed no longer has room")


def test_the_view_keeps_up_with_a_hero_that_would_leave_it(page, start):
    start({"hero": {"position": [2000, 15]}, "bodies": [box("floor", 0, -20, 4000, 0)]})
    page.keyboard.press("0")
    for _ in range(8):
        page.keyboard.press("+")
    expect(page.locator("#follow")).to_have_attribute("aria-pressed", "false")
    run_right(page, 60)  # 350 px, in a view that reaches 150 px each way.
    assert len(pixels_of(canvas(page), palette.HERO_TOUCHING, inner=True)) > 1000


def test_the_help_lists_the_movement_keys_and_shift_with_an_arrow_pans(page, start):
    start(FLOOR)
    before = Chart(page).spot(0, 0)
    page.keyboard.press("Shift+ArrowUp")
    assert Chart(page).spot(0, 0) == pytest.approx((before[0], before[1] + 80), abs=1)
    assert shown_tick(page) == 0
    page.keyboard.press("?")
    expect(page.locator("#shortcuts")).to_contain_text("←AHero: left→DHero: right")


def test_the_help_and_the_speed_list_give_the_keys_back_to_both_players(page, start, tmp_path):
    shutil.copytree(ROOT / "replays" / "relay", tmp_path, dirs_exist_ok=True)
    start(tmp_path / "relay.sim.toml")
    page.click("#help")
    page.get_by_role("button", name="Close").click()
    page.keyboard.press("Space")
    expect(page.locator("#events")).to_contain_text("jump")
    expect(page.locator("#shortcuts")).to_be_hidden()
    page.locator("#speed").dispatch_event("pointerdown")  # As a list is left that closed with no change.
    page.focus("#speed")
    for key in ("ArrowDown", "q", "a"):
        page.keyboard.press(key)
    wait_for_tick(page, shown_tick(page) + 5)
    pause(page)
    assert page.input_value("#speed") == "1"
    presses = [(item["press"], item.get("who")) for item in save(page, tmp_path)["script"] if "press" in item]
    assert presses == [("space", None), ("arrowdown", None), ("jump", "friend"), ("keya", "friend")]


def test_a_win_outlasts_stray_input_while_rewound_and_save_takes_the_ticks_in_view(page, start, tmp_path):
    flag, beetle = box("flag", 100, 0, 120, 50, role="goal"), box("beetle", 300, 0, 380, 80, role="hazard")
    start({**FLOOR, "bodies": [*FLOOR["bodies"], flag, beetle, box("rock", 200, 100, 280, 180)]})
    chart, banner = Chart(page), page.locator("#banner")
    page.keyboard.down("ArrowRight")
    expect(banner).to_contain_text("Won at tick")
    page.keyboard.up("ArrowRight")
    end = int(page.input_value("#tick"))
    go_to(page, 4)
    page.mouse.click(*chart.spot(340, 40))
    expect(page.locator("#bodies")).to_have_value("beetle")
    drag(page, chart, (240, 140), (240, 250))
    expect(page.locator("#callout")).to_have_text("Something is in the way")
    expect(banner).to_contain_text(f"Tick 4 of {end}")

    expect(page.locator("#save")).to_have_text("Save to tick 4")
    saved = save(page, tmp_path)
    assert (saved["ticks"], saved["expect"]["outcome"]) == (4, "undecided")
    expect(page.locator("#toast")).to_contain_text(f"the first 4 of {end} ticks")

    drag(page, chart, (0, 200), (100, 200))
    expect(page.locator("#events")).to_contain_text("stroke_added")
    page.click("#recover")
    expect(banner).to_contain_text(f"Won at tick {end}")
    page.click("#save")
    expect(page.locator("#toast")).to_contain_text(f"Saved the play, won at tick {end}")


POINTING = """import simcore
game = simcore.Game()
for action in ("down", "move", "up"):
    game.on_pen(action)(lambda world, point, action=action: world.emit(f"pen_{action}"))
game.on_press("left")(lambda world, nobody: world.emit("flip"))
"""


def test_a_game_with_no_hero_gets_keys_taps_and_the_mouse(page, start, tmp_path):
    write_level(tmp_path, {"tiles": {"rows": ["###"]}, "bodies": LANDMARKS, "pen": {"strokes": 0}})
    (tmp_path / "rules.py").write_text(POINTING)
    (tmp_path / "a.sim.toml").write_text('level = "level.json"\ngame = "rules.py"')
    start(tmp_path / "a.sim.toml")
    chart, events = Chart(page), page.locator("#events")
    page.mouse.click(*chart.spot(100, 100))
    expect(events).to_contain_text("pen_up")
    page.mouse.move(*chart.spot(200, 100))
    page.keyboard.press("ArrowLeft")
    expect(events).to_contain_text("flip")
    pause(page)
    assert save(page, tmp_path)["expect"]["events"] == {"pen_down": 1, "pen_up": 1, "pen_move": 1, "flip": 1}


def test_a_misspelt_name_and_an_endless_loop_in_the_rules_are_shown(page, start, tmp_path, monkeypatch):
    rules = "import simcore\ngame = simcore.Game()\n@game.on_touch('hero', 'flor')\ndef land(*_): pass\n"
    write_level(tmp_path, FLOOR)
    (tmp_path / "rules.py").write_text(rules)
    (tmp_path / "a.sim.toml").write_text('level = "level.json"\ngame = "rules.py"')
    start(tmp_path / "a.sim.toml")
    problem = page.locator("#problem")
    expect(problem).to_contain_text("nothing is named 'flor'; did you mean 'floor'?")
    problem.click()
    expect(problem).to_be_hidden()
    monkeypatch.setattr("simcore.play.hangs._CHECK_SECONDS", 0.3)
    (tmp_path / "rules.py").write_text("import time\nwhile True: time.sleep(0.01)\n" + rules)
    expect(problem).to_contain_text("rules.py failed to load: TimeoutError")
    expect(problem).to_contain_text("line 2")
    monkeypatch.undo()
    (tmp_path / "rules.py").write_text(rules.replace("flor", "floor"))
    expect(problem).to_be_hidden()
