"""The viewer's page in a real browser, held to poses that are known from the scene's own numbers."""

import json
import math
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import simcore
from simcore.viewer import palette
from simcore.viewer.pages import Failure, comparison_page, report_page, run_page
from support.commands import cli
from support.pixels import (
    LANDMARKS,
    MARKUP,
    Chart,
    blend,
    canvas,
    drawn,
    go_to,
    open_page,
    pixels_of,
    properties,
)
from support.scenarios import ball, box, scenario

GHOST, KEY = "#ff7ad9", "#5cc8ff"
GROUND = box("ground", -100, -20, 500, 0)
# It moves 0.1 px and turns 0.03° a tick, so 3000 ticks fill three chunks.
SLAB = box("slab", -40, 140, 40, 160, velocity=[6, 0], spin=1.8)


def run(bodies, script=(), ticks=120, **level):
    return simcore.run(scenario({"bodies": [*LANDMARKS, GROUND, *bodies], **level}, script, ticks))


def near(*values):
    """To within the smoothed pixel at an edge."""
    return pytest.approx(list(values), abs=2)


def drifter(script=(), name="puck"):
    return run([ball(name, 0, 150, 15, velocity=[60, 0], gravity_scale=0)], script)


def planted(name="puck"):
    """From frame 40 the puck also rises, at 1 px a tick."""
    return drifter([{"tick": 40, "set": name, "velocity": [60, 60]}], name)


@pytest.fixture
def show(page, tmp_path):
    def show(replay, tick=0):
        open_page(page, run_page("run", replay), tmp_path, f"#tick={tick}")
        drawn(page, tick)

    return show


def test_the_command_writes_a_page_that_draws_each_pose_offline(page, tmp_path):
    run([SLAB], ticks=3000).save(tmp_path / "slab.replay")
    assert cli("view", "slab.replay", "-o", "slab.html", "--no-open", cwd=tmp_path).returncode == 0
    page.context.set_offline(True)
    page.goto((tmp_path / "slab.html").as_uri())
    drawn(page, 0)
    for tick in (3000, 0, 1023, 1024, 1500):
        go_to(page, tick)
        points = Chart(page).points(palette.MOVER)
        assert points.mean(axis=0) == pytest.approx([tick / 10, 150], abs=0.5)
        turn = math.radians(0.03 * tick)
        along = (points - (tick / 10, 150)) @ [
            [math.cos(turn), -math.sin(turn)],
            [math.sin(turn), math.cos(turn)],
        ]
        assert [*along.min(axis=0), *along.max(axis=0)] == near(-40, -10, 40, 10)


def test_poses_far_from_the_origin_keep_their_precision(page, show):
    far = {"bodies": [box("far", -9_000_010, 8_999_990, -8_999_990, 9_000_010, velocity=[-15, 30])]}
    show(simcore.run(scenario(far, ticks=10)), tick=3)
    page.select_option("#bodies", "far")
    assert (properties(page)["x"], properties(page)["y"]) == ("-9000000.75", "9000001.5")


def test_the_hero_is_tinted_only_while_it_touches_something(page, show):
    show(run([], hero={"position": [200, 115]}), tick=1)
    chart = Chart(page)
    assert (chart.box(palette.HERO), chart.box(palette.HERO_TOUCHING)) == (near(188, 100, 212, 130), None)
    go_to(page, 60)
    chart = Chart(page)
    assert (chart.box(palette.HERO), chart.box(palette.HERO_TOUCHING)) == (None, near(188, 0, 212, 30))


def test_a_stroke_appears_as_it_is_drawn(page, show):
    touch = [{"tick": 10 * n, "pen": "move" if n else "down", "at": [100 * n, 100]} for n in range(4)]
    show(run([], [*touch, {"tick": 40, "pen": "up"}], pen={"dynamic": False}), tick=15)
    wet = blend(palette.INK, 0.5)
    assert Chart(page).box(wet) == near(-10, 90, 110, 110)
    go_to(page, 35)
    assert (Chart(page).box(wet), Chart(page).box(palette.INK)) == (near(-10, 90, 310, 110), None)
    go_to(page, 41)
    assert Chart(page).box(palette.INK) == near(-10, 90, 310, 110)
    go_to(page, 0)
    assert (Chart(page).box(wet), Chart(page).box(palette.INK)) == (None, None)


def test_what_is_removed_goes_at_its_tick_and_comes_back_on_rewinding(page, show):
    show(run([box("door", 200, 0, 220, 90)], [{"tick": 50, "remove": "door"}]), tick=51)
    assert Chart(page).box(palette.ROLES["solid"]) == near(-100, -20, 500, 0)
    go_to(page, 50)
    assert Chart(page).box(palette.ROLES["solid"]) == near(-100, -20, 500, 90)


def test_layers_show_colliders_paths_and_trails(page, show):
    path = {"bezier": [[0, 100], [0, 200], [100, 200], [100, 100]], "ticks": 120}
    lift = {"id": "lift", "shape": {"circle": 2}, "path": path}
    show(run([lift, ball("puck", 200, 50, velocity=[60, 0], gravity_scale=0)]), tick=100)

    def changed_by(key):
        before = Chart(page)
        page.keyboard.press(key)
        differs = np.abs(np.asarray(canvas(page), int) - np.asarray(before.image, int)).max(axis=2) > 20
        before.image = Image.fromarray(differs)
        return before.points("white")

    guide = changed_by("b")
    for point in ([50, 175], [0, 200], [100, 200]):  # The curve's middle, and its inner control points.
        assert np.hypot(*(guide - point).T).min() < 1
    trail = changed_by("t")
    assert [*trail.min(axis=0), *trail.max(axis=0)] == near(200, 50, 290, 50)
    outlines = changed_by("c")
    assert [*outlines.min(axis=0), *outlines.max(axis=0)] == near(-112, -20, 512, 312)
    assert np.hypot(*(outlines - (300, 50)).T).min() == pytest.approx(10, abs=1.5)


def test_keys_and_buttons_move_through_time(page, show):
    show(drifter([{"tick": 29, "emit": "ping"}, {"tick": 69, "emit": "pong"}]))
    steps = {"ArrowRight": 1, "Shift+ArrowRight": 11, "]": 30, ",": 29, "End": 120, "[": 70, "Home": 0}
    for key, tick in steps.items():
        page.keyboard.press(key)
        drawn(page, tick)
    page.get_by_role("button", name="pong").click()
    drawn(page, 70)
    expect(page).to_have_url(re.compile("#tick=70$"))
    page.keyboard.press(">")
    expect(page.locator("#speed")).to_have_value("2")
    page.keyboard.press("Space")
    drawn(page, 120)
    expect(page.locator("#play")).to_have_attribute("aria-label", "Play")


def test_a_key_lane_covers_the_ticks_for_which_the_key_is_held(page, show):
    keys = [{"tick": 30, "hold": "d", "ticks": 40}, {"tick": 50, "hold": "ArrowRight", "ticks": 40}]
    show(run([], keys, hero={"position": [0, 15]}))
    lane, track = pixels_of(canvas(page, "timeline"), KEY), page.locator("#timeline").bounding_box()
    for x, tick in ((lane[:, 0].min(), 30), (lane[:, 0].max(), 90)):
        page.mouse.click(track["x"] + x, track["y"] + lane[0, 1])
        drawn(page, tick)


def test_the_view_pans_zooms_and_follows(page, show):
    show(drifter())
    home = Chart(page)
    x, y = home.spot(0, 150)
    page.mouse.move(x, y)
    page.mouse.wheel(0, 300)
    page.mouse.down()
    page.mouse.move(x + 60, y + 30, steps=3)
    page.mouse.up()
    moved = Chart(page)
    assert moved.scale < 0.8 * home.scale
    assert list(moved.spot(0, 150)) == near(x + 60, y + 30)

    page.mouse.click(*moved.spot(0, 150))
    page.keyboard.press("f")
    go_to(page, 100)
    assert (properties(page)["x"], properties(page)["≈ vx"]) == ("100", "60 px/s")
    image = canvas(page)
    assert list(pixels_of(image, palette.DYNAMIC[0]).mean(axis=0)) == near(image.width / 2, image.height / 2)
    page.keyboard.press("0")
    assert Chart(page).scale == pytest.approx(home.scale)


@pytest.mark.chromium_only
def test_two_fingers_zoom(page, show):
    show(drifter())
    home, device = Chart(page), page.context.new_cdp_session(page)
    for kind, reach in (("touchStart", 200), ("touchMove", 150), ("touchMove", 100), ("touchEnd", None)):
        fingers = [{"id": n, "x": 450 + side * reach, "y": 350} for n, side in enumerate((-1, 1)) if reach]
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    assert Chart(page).scale == pytest.approx(home.scale / 2, rel=0.01)


def test_a_comparison_jumps_to_a_planted_difference_and_shows_the_ghost(page, tmp_path):
    drifter().save(tmp_path / "a.replay")
    planted().save(tmp_path / "b.replay")
    assert cli("view", "a.replay", "b.replay", "-o", "ab.html", "--no-open", cwd=tmp_path).returncode == 0
    page.goto((tmp_path / "ab.html").as_uri())
    expect(page.locator("#verdict")).to_have_text("verdict: motion")
    page.click("#first")
    drawn(page, 41)
    expect(page.locator("#bodies")).to_have_value("puck")
    expect(page.locator("#sides dd").last).to_have_text("1 px (puck)")
    go_to(page, 100)
    assert Chart(page).box(blend(GHOST, 0.16)) == pytest.approx([85, 195, 115, 225], abs=3)
    page.keyboard.press("x")
    page.keyboard.press("Escape")
    assert Chart(page).box(palette.DYNAMIC[0]) == near(85, 195, 115, 225)
    (case,) = json.loads(page.text_content("#data"))["cases"]
    assert case["comparison"]["distances"] == {
        "step": 1,
        "values": [max(tick - 40, 0) for tick in range(121)],
    }
    plot = pixels_of(canvas(page, "timeline"), GHOST, slack=60)
    assert np.ptp(plot[plot[:, 0] > plot[:, 0].max() - 5, 1]) < 3 < 35 < np.ptp(plot[:, 1])


def test_a_trace_borrows_the_shapes_of_the_replay_that_it_is_compared_with(page, tmp_path):
    drifter().save(tmp_path / "a.replay")
    frames = [{"tick": tick, "bodies": {"Puck": {"x": tick, "y": 300 + tick}}} for tick in range(121)]
    (tmp_path / "game.log").write_text("\n".join(map(json.dumps, frames)))
    flags = "--y-down", "--origin", "0,450", "--rename", "Puck=puck", "-o", "x.html", "--no-open"
    assert cli("view", "a.replay", "game.log", *flags, cwd=tmp_path).returncode == 0
    page.goto((tmp_path / "x.html").as_uri() + "#tick=100")
    drawn(page, 100)
    assert Chart(page).box(blend(GHOST, 0.16)) == pytest.approx([85, 35, 115, 65], abs=3)


def test_a_trace_alone_shows_markers_and_may_skip_ticks(page, show, tmp_path):
    frames = [{"tick": tick, "bodies": {"__proto__": {"x": tick, "y": 0.5}}} for tick in (5, 6, 9)]
    (tmp_path / "t.jsonl").write_text("\n".join(map(json.dumps, frames)))
    show(simcore.load_trace(tmp_path / "t.jsonl"), tick=9)
    page.select_option("#bodies", "__proto__")
    assert properties(page) == {"x": "9", "y": "0.5", "angle": "0°"}
    assert len(pixels_of(canvas(page), palette.DYNAMIC[0])) > 30
    go_to(page, 7)
    assert properties(page) == {"in this frame": "no"}


def test_markup_in_names_stays_text(page, tmp_path):
    other = drifter([{"tick": 40, "set": MARKUP, "velocity": [0, 0]}, {"tick": 5, "emit": MARKUP}], MARKUP)
    html = comparison_page((MARKUP, "é\ud800"), simcore.diff(other, drifter(name=MARKUP)))
    open_page(page, html, tmp_path, "#tick=100")
    drawn(page, 100)
    page.mouse.click(*Chart(page).spot(40, 150))
    expect(page.locator("#bodies option:checked")).to_have_text(MARKUP)
    for part in ("#title", "#events", "#sides", "#explanation"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    assert page.title().startswith(MARKUP)
    assert page.locator("img").count() == 0


def test_a_report_lists_failures_each_with_what_it_has(page, tmp_path):
    golden, new = drifter(), planted()
    failures = [
        Failure(MARKUP, f"cannot be read: {MARKUP}"),
        Failure("moved", "the puck rises", golden, new, simcore.diff(golden, new)),
        Failure("fresh", "there is no golden", new=new),
    ]
    open_page(page, report_page(failures), tmp_path)
    expect(page.locator("#notice")).to_have_text(f"cannot be read: {MARKUP}")
    expect(page.locator("#cases .name")).to_have_text([MARKUP, "moved", "fresh"])
    page.get_by_role("button", name="moved").click()
    page.keyboard.press("j")
    drawn(page, 41)
    go_to(page, 100)
    expect(page).to_have_url(re.compile("#case=2&tick=100&body=puck$"))
    assert properties(page)["y"] == "210"  # The new run is the solid one.
    page.reload()
    drawn(page, 100)
    page.get_by_role("button", name="fresh").click()
    expect(page.locator("#explanation")).to_have_text("there is no golden")
    expect(page.locator("#first")).to_be_hidden()


def test_a_report_of_no_failures_says_so(page, tmp_path):
    open_page(page, report_page([]), tmp_path)
    expect(page.locator("#notice")).to_have_text("Nothing failed.")


def test_nothing_spills_off_a_phone(page, tmp_path):
    page.set_viewport_size({"width": 340, "height": 700})
    name = "long" * 40
    open_page(page, comparison_page((name, name), simcore.diff(drifter(name=name), planted(name))), tmp_path)
    page.click("#first")
    drawn(page, 41)
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    assert page.locator("#stage").bounding_box()["height"] >= 260
