"""The viewer's legend, comparison, event list, keyboard and report, in a real browser."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import simcore
from simcore.viewer import palette
from simcore.viewer.pages import Failure, comparison_page, report_page, run_page
from support.accessibility import small_targets, text_contrasts
from support.commands import cli
from support.pixels import LANDMARKS, Chart, canvas, drawn, go_to, open_page, pixels_of, properties
from support.scenarios import ball, box, scenario

GHOST = "#ff7ad9"
RIGHT = [{"tick": 0, "press": "right"}]


def run(level, script=(), ticks=60):
    return simcore.run(scenario(level, script, ticks))


@pytest.fixture
def show(page, tmp_path):
    def show(*runs):
        html = comparison_page(("a", "b"), simcore.diff(*runs)) if runs[1:] else run_page("run", runs[0])
        open_page(page, html, tmp_path, "#tick=0")
        drawn(page, 0)

    return show


def test_each_kind_of_tile_has_a_colour_and_a_line_in_the_legend_and_three_roles_have_a_pattern(page, show):
    legend = {
        "X": {"tags": ["ground", "terrain"]},
        "S": {"tags": ["brick", "terrain"]},
        "[": {"tags": ["left pipe", "pipe", "terrain"]},
        "]": {"tags": ["right pipe", "pipe", "terrain"]},
    }
    tiles = {"size": 60, "rows": ["S.[]..^H", "XXXXXXXX"], "legend": legend}
    show(run({"tiles": tiles, "bodies": [*LANDMARKS, box("ledge", 170, 180, 230, 240, role="one_way")]}))
    entries = page.locator("#legend-list button")
    assert sorted(entries.all_inner_texts()) == ["brick", "ground", "hazard", "ladder", "one-way", "pipe"]
    page.get_by_role("button", name="ground").click()
    assert properties(page)["tags"] == "ground, terrain"
    page.keyboard.press("Escape")

    chart = Chart(page, shares_colour=True)
    cells = {"ground": (30, 30), "brick": (30, 90), "pipe": (150, 90)}
    colours = {name: chart.image.getpixel(tuple(map(round, chart.pixel(*at)))) for name, at in cells.items()}
    assert len(set(colours.values())) == 3
    assert chart.image.getpixel(tuple(map(round, chart.pixel(210, 90)))) == colours["pipe"]
    for name, colour in colours.items():
        swatch = entries.filter(has_text=name).locator("canvas")
        assert swatch.evaluate("(c) => [...c.getContext('2d').getImageData(16, 16, 1, 1).data]") == list(
            colour
        )

    def shape(x, y):
        """Which pixels of a cell are brighter than its mean, so that colour does not count."""
        left, top = map(round, chart.pixel(x + 4, y + 56))
        grey = np.asarray(chart.image.crop((left, top, left + 60, top + 60)).convert("L"), float)
        return grey > grey.mean() + 1

    shapes = [shape(0, 60), shape(170, 180), shape(360, 60), shape(420, 60)]
    assert all((a != b).mean() > 0.2 for n, a in enumerate(shapes) for b in shapes[:n])


def test_one_removed_tile_is_outlined_alone(page, show):
    levels = (
        {"tiles": {"size": 40, "rows": [top, "#" * 10]}, "bodies": LANDMARKS}
        for top in ("#" * 10, "####.#####")
    )
    show(*map(run, levels))
    chart = Chart(page)
    outline = chart.points(GHOST)
    assert [*outline.min(axis=0), *outline.max(axis=0)] == pytest.approx([160, 40, 200, 80], abs=2)


def test_first_difference_comes_into_view_and_the_link_keeps_the_swap(page, show):
    def level(**others):
        bodies = [
            box("floor", 0, -20, 9000, 0),
            ball("puck", 8000, 100, 20, gravity_scale=0, velocity=[6, 0]),
        ]
        return {"hero": {"position": [50, 15]}, "bodies": bodies, **others}

    show(run(level()), run(level(), [{"tick": 20, "set": "puck", "velocity": [0, 60]}]))
    assert len(pixels_of(canvas(page), palette.DYNAMIC[0])) == 0  # The view opens on the hero.
    page.click("#first")
    drawn(page, 21)
    expect(page.locator("#bodies")).to_have_value("puck")
    assert len(pixels_of(canvas(page), palette.DYNAMIC[0])) > 200

    page.click("#swap")
    page.evaluate("navigator.clipboard.writeText = async (text) => { window.copied = text; }; 0")
    page.click("#link")
    link = page.evaluate("window.copied")
    page.goto("about:blank")
    page.goto(link)
    drawn(page, 21)
    expect(page.locator("#sides dt").first).to_have_text("b")


def test_an_arrow_points_to_the_run_that_is_off_screen(page, show):
    level = {"hero": {"position": [4500, 15]}, "bodies": [box("floor", 0, -20, 9000, 0)]}
    show(run(level, ticks=400), run(level, [{"tick": 0, "press": "left"}], 400))
    page.keyboard.press("t")  # The trails are pink too.
    go_to(page, 400)
    image = canvas(page)
    arrow = pixels_of(image, GHOST, inner=True)
    assert arrow[:, 0].max() < 30
    page.click("#swap")
    assert pixels_of(canvas(page), GHOST, inner=True)[:, 0].min() > image.width - 30


def test_shapes_with_next_to_no_thickness_show(page, show):
    ledge, wire = box("ledge", 100, 100, 300, 100.1, role="one_way"), box("wire", 100, 50, 300, 50.1)
    show(run({"bodies": [*LANDMARKS, ledge, wire]}))
    chart = Chart(page, shares_colour=True)
    for role, height in (("one_way", 100), ("solid", 50)):
        x, y = chart.points(palette.ROLES[role]).T
        assert np.ptp(x[abs(y - height) < 2]) == pytest.approx(200, abs=4)


def test_apart_now_keeps_to_the_body_that_differs_once_it_has_left(page, show):
    def level(speed):
        pucks = [
            ball(name, 0, y, gravity_scale=0, velocity=[vx, 0])
            for name, y, vx in (("a", 0, speed), ("b", 99, 6))
        ]
        return {"bodies": pucks}

    later = [{"tick": 5, "set": "b", "velocity": [9, 0]}, {"tick": 30, "remove": "a"}]
    show(run(level(60)), run(level(120), later))
    go_to(page, 20)
    expect(page.locator("#sides")).to_contain_text("20 px (a)")
    go_to(page, 50)
    expect(page.locator("#sides")).to_contain_text("a is only in a")


def test_following_survives_a_click_and_an_estimated_velocity_is_marked(page, show):
    show(run({"hero": {"position": [50, 200]}, "bodies": [*LANDMARKS, box("floor", 0, -20, 400, 0)]}))
    follow, stage = page.locator("#follow"), page.locator("#stage")
    follow.click()  # Nothing is selected.
    expect(follow).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("Escape")
    canvas(page)
    stage.click()
    expect(page.locator("#bodies")).to_have_value("hero")
    expect(follow).to_have_attribute("aria-pressed", "true")
    page.get_by_role("button", name="land").click()
    shown = properties(page)
    assert (shown["grounded"], "≈ vy" in shown, "vy" in shown) == ("yes", True, False)
    expect(page.locator("#estimate-note")).to_be_visible()


def test_the_event_list_holds_them_all_follows_the_tick_and_keeps_still_under_the_pointer(page, show):
    show(run({"bodies": LANDMARKS}, [{"tick": n, "emit": f"e{n + 1}"} for n in range(500)], 500))
    expect(page.locator("#event-count")).to_have_text("500")
    go_to(page, 300)
    expect(page.get_by_role("button", name="e300")).to_be_in_viewport()
    row = page.get_by_role("button", name="e304")
    before = row.bounding_box()
    page.mouse.click(before["x"] + 50, before["y"] + 9)
    drawn(page, 304)
    assert row.bounding_box() == before
    page.mouse.wheel(0, 100_000)
    page.get_by_role("button", name="e500").click()
    drawn(page, 500)


@pytest.mark.chromium_only
def test_keys_pan_and_outlive_a_dropdown_and_the_focus_shows(page, show):
    show(run({"bodies": [*LANDMARKS, ball("puck", 0, 0)]}))
    before = Chart(page).spot(0, 0)
    page.keyboard.press("w")
    assert Chart(page).spot(0, 0) == pytest.approx((before[0], before[1] + 80), abs=1)

    page.click("#bodies")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#bodies")).to_have_value("puck")
    page.keyboard.press("ArrowRight")
    drawn(page, 1)
    page.focus("#speed")
    page.keyboard.press(".")
    drawn(page, 2)
    for _ in range(2):  # Past the tick's field, to the timeline.
        page.keyboard.press("Tab")
    expect(page.locator("#timeline")).to_be_focused()
    expect(page.locator("#timeline")).to_have_css("outline-width", "2px")


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """A report of six failures: two with one cause, a broken `expect`, no golden, a typo and an orphan."""
    folder = tmp_path_factory.mktemp("report")
    tests = folder / "a-folder-with-a-long-name" / "and-another-within-it"
    tests.mkdir(parents=True)
    level = {"hero": {"position": [0, 15]}, "bodies": [box("floor", -50, -20, 900, 0)]}

    def write(name, **keys):
        data = {"level": "floor.json", "ticks": 40, "script": RIGHT, **keys}
        (tests / f"{name}.sim.json").write_text(json.dumps(data))

    (tests / "floor.json").write_text(json.dumps(level))
    write("first"), write("second", ticks=50), write("still", level=level), write("gone")
    assert cli("test", "--update", "--workers", 1, cwd=folder).returncode == 0
    (tests / "floor.json").write_text(json.dumps({**level, "hero": {"position": [0, 15], "max_speed": 300}}))
    write("still", level=level, expect={"outcome": "won"}), write("new"), write("typo", tiks=1)
    (tests / "gone.sim.json").unlink()
    assert cli("test", "--strict", "--report", "report.html", "--workers", 1, cwd=folder).returncode == 1
    return (folder / "report.html").as_uri()


def test_a_report_leads_with_the_cause_groups_by_it_and_goes_back(page, report):
    page.goto(report)
    drawn(page, 13)  # The first difference.
    expect(page.locator("#cases h3").first).to_have_text(re.compile(r"2 tests: .*max_speed.*400.*300"))
    expect(page.locator("#cause")).to_contain_text("max_speed")
    expect(page.locator("#cause")).to_be_in_viewport()
    entries = page.locator("#cases button")
    marks = {
        re.search(r"(\w+)\.(sim|replay)", entry.inner_text())[1]: entry.locator(".chip").all_inner_texts()
        for entry in entries.all()
    }
    assert marks == {
        "first": ["motion"],
        "second": ["motion"],
        "still": ["expect"],
        "new": ["no golden"],
        "typo": ["error"],
        "gone": ["error"],
    }
    name, text = (page.locator(selector).first.bounding_box() for selector in ("#cases .name", "#cases bdi"))
    assert text["x"] < name["x"]
    assert text["x"] + text["width"] == pytest.approx(name["x"] + name["width"], abs=1)

    go_to(page, 12)
    entries.filter(has_text="typo").click()
    expect(page.locator("#notice")).to_contain_text("did you mean 'ticks'")
    page.go_back()
    expect(page.locator("#title")).to_contain_text("first.sim.json")
    drawn(page, 12)


def test_at_1280_px_a_name_and_the_inspector_show_beside_two_chips_and_a_long_explanation(page, tmp_path):
    failed = run({"hero": {"position": [0, 15]}})
    failure = Failure("levels/the-caves.sim.toml", "a line\n" * 80, new=failed, kinds=["outcome", "expect"])
    page.set_viewport_size({"width": 1280, "height": 720})
    open_page(page, report_page([failure]), tmp_path, "#body=hero")
    expect(page.locator("#properties dt").nth(1)).to_be_in_viewport(ratio=1)
    name, text = (page.locator(selector).bounding_box() for selector in ("#cases .name", "#cases bdi"))
    assert text["width"] <= name["width"] + 1


def test_a_link_to_the_last_failure_scrolls_the_list_to_it(page, report):
    page.set_viewport_size({"width": 360, "height": 600})
    page.goto(report + "#case=6")
    expect(page.locator("#cases button").last).to_be_in_viewport(ratio=0.9)


def test_on_a_phone_targets_are_large_enough_and_all_text_has_contrast(page, report):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(report + "#case=1&tick=5&body=hero")
    drawn(page, 5)
    assert small_targets(page) == []
    contrasts = text_contrasts(page)
    assert len(contrasts) > 50
    assert [(text, ratio) for text, ratio in contrasts if ratio < 4.5] == []
