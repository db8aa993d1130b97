"""What game code does, as the viewer and the pictures show it, and playing a game in the browser."""

import io
import json
import random

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import simcore
from simcore.model.inputs import meaning_of
from simcore.play.loading import bind_controls
from simcore.viewer import palette
from simcore.viewer.pages import comparison_page, run_page
from simcore.viewer.pictures import render_picture
from support.commands import cli
from support.pixels import LANDMARKS, Chart, blend, canvas, drawn, go_to, open_page, pixels_of, properties
from support.playing import open_play, pause, serving, wait_for_tick

RULES = """import simcore

game = simcore.Game()


@game.on_press("fire")
def shoot(world, who):
    world.spawn("shot", position=(0, 200), velocity=(60, 0))
    world.set_tile((1, 0), ".")
    world.vars["score"] += 10
    who.vars["ammo"] -= 1
"""
LEVEL = {
    "actions": ["fire"],
    "vars": {"score": 0},
    "hero": {"position": [20, 55], "vars": {"ammo": 3}},
    "tiles": {"size": 40, "rows": ["#" * 10]},
    "prefabs": {"shot": {"shape": {"box": [20, 20]}, "role": "zone"}},
    "bodies": [
        *LANDMARKS,
        {"id": "pal", "character": {"size": [30, 50]}, "position": [300, 65], "vars": {"ammo": 1}},
    ],
}
SCRIPT = [{"tick": 29, "hold": "fire", "ticks": 20}, {"tick": 70, "press": "left", "who": "pal"}]


@pytest.fixture
def file(tmp_path):
    (tmp_path / "rules.py").write_text(RULES)
    (tmp_path / "a.sim.json").write_text(
        json.dumps({"game": "rules.py", "level": LEVEL, "script": SCRIPT, "ticks": 80})
    )
    return tmp_path / "a.sim.json"


def variables(page):
    canvas(page)
    return dict(row.split("\n") for row in page.locator("#variable-list button").all_inner_texts())


def test_the_page_shows_variables_characters_spawned_bodies_and_tiles_with_no_code(page, file, tmp_path):
    replay = simcore.run(simcore.load_scenario(file))
    (tmp_path / "rules.py").unlink()
    open_page(page, run_page("run", replay), tmp_path, "#tick=29&body=hero")
    drawn(page, 29)
    shot, solid = blend(palette.ROLES["zone"], palette.SENSOR_OPACITY), palette.ROLES["solid"]
    assert variables(page) == {"hero.ammo": "3", "score": "0"}
    before = Chart(page)
    assert before.box(shot) is None
    assert before.box(palette.DYNAMIC[0]) == pytest.approx([285, 40, 315, 90], abs=2)

    go_to(page, 59)
    assert variables(page) == {"hero.ammo": "2", "score": "10"}
    after = Chart(page)
    assert after.box(shot) == pytest.approx([20, 190, 40, 210], abs=2.5)
    assert [
        (np.abs(chart.points(solid, inner=True) - (60, 20)).max(axis=1) < 18).any()
        for chart in (before, after)
    ] == [True, False]
    page.select_option("#bodies", "pal")
    assert (properties(page)["kind"], properties(page)["grounded"]) == ("character", "yes")

    timeline = page.locator("#timeline")
    expect(timeline).to_have_attribute("aria-description", "events, fire, pal: left, variables, score")
    left, top = pixels_of(canvas(page, "timeline"), "#b5e061")[0]
    timeline.click(position={"x": left + 2, "y": top})
    drawn(page, 30)
    timeline.hover(position={"x": left, "y": top})
    expect(timeline).to_have_attribute("title", "30: score 0 → 10\n30: hero.ammo 3 → 2")
    page.get_by_role("button", name="pal.ammo").click()
    expect(timeline).to_have_attribute(
        "aria-description", "events, fire, pal: left, variables, score, pal.ammo"
    )


def test_a_comparison_gives_both_values_of_a_variable(page, file, tmp_path):
    old = simcore.run(simcore.load_scenario(file))
    (tmp_path / "rules.py").write_text(RULES.replace("+= 10", "+= 999"))
    new = simcore.run(simcore.load_scenario(file))
    open_page(page, comparison_page(("old", "new"), simcore.diff(old, new)), tmp_path)
    page.click("#first")
    drawn(page, 30)
    assert variables(page)["score"] == "10 (new: 999)"


def test_pictures_show_the_tiles_as_code_has_left_them():
    rng, rows = random.Random(1), [list("##oD####"), list("#######."), list("..####oo")]
    level = {"tiles": {"size": 20, "rows": list(map("".join, rows)), "legend": {"D": {"tags": ["door"]}}}}
    game, expected = simcore.Game(), [None]

    @game.each_tick()
    def change(world):
        column, row, character = rng.randrange(8), rng.randrange(3), rng.choice("#o..D")
        world.set_tile((column, row), character)
        rows[row][column] = character
        expected.append(list(map("".join, rows)))

    script = [{"tick": 60, "remove": "door"}]
    replay = simcore.run(simcore.Scenario(level=level, game=game, script=script, ticks=61))
    colours = {
        palette.ROLES["solid"]: "#",
        blend(palette.ROLES["pickup"], palette.SENSOR_OPACITY): "o",
        palette.TERRAIN[0]: "D",
        palette.BACKGROUND: ".",
    }

    def shown(tick):
        image = Image.open(
            io.BytesIO(render_picture("run", replay, "png", (tick, tick), 160, (0, 0, 160, 60)))
        )
        centres = [[image.crop((x, y, x + 1, y + 1)) for x in range(10, 160, 20)] for y in range(10, 60, 20)]
        return [
            "".join(mark for one in row for c, mark in colours.items() if len(pixels_of(one, c)))
            for row in centres
        ]

    for tick in (1, 2, 20, 60):
        assert shown(tick) == expected[tick]
    assert "".join(shown(60)).count("D") > 1 >= "".join(shown(61)).count("D")


def test_the_run_up_to_a_crash_can_be_viewed(file, tmp_path):
    (tmp_path / "rules.py").write_text(RULES.replace("+= 10", "+= 1 // 0"))
    result = cli("view", file.name, "-o", "a.html", "--no-open", cwd=tmp_path)
    assert "ZeroDivisionError" in result.stderr
    assert '"ticks":29,' in (tmp_path / "a.html").read_text()


def test_play_shows_each_actions_key_saves_a_test_of_the_game_and_restarts_on_new_code(page, file, tmp_path):
    with serving(file) as url:
        page.goto(url)
        drawn(page, 0)
        expect(page.get_by_role("button", name="fire", exact=True)).to_have_text("fireX")
        expect(page.get_by_role("button", name="pal: fire")).to_have_text("pal: fireE")
        page.keyboard.press("x")
        page.keyboard.press("e")
        expect(page.locator("#variable-list")).to_contain_text("score20")
        page.click("#save")
        expect(page.locator("#toast")).to_contain_text("a-1.sim.json")
        saved = json.loads((tmp_path / "plays" / "a-1.sim.json").read_text())
        assert (saved["game"], [item.get("who") for item in saved["script"] if "press" in item]) == (
            "../rules.py",
            [None, "pal"],
        )
        assert cli("test", "plays", cwd=tmp_path).returncode == 0

        (tmp_path / "rules.py").write_text(RULES.replace("+= 10", "+= 77"))
        page.keyboard.press("r")
        drawn(page, 0)
        page.get_by_role("button", name="fire", exact=True).click()
        expect(page.locator("#variable-list")).to_contain_text("score77")
    assert "shoot" in cli("test", "plays", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("slip", "shown"),
    [
        ("return 1 // 0", "ZeroDivisionError"),
        ("return (", "SyntaxError"),
        ("while True: pass", "TimeoutError"),
    ],
)
def test_play_notices_an_edit_of_a_module_that_the_game_imports(
    page, file, tmp_path, monkeypatch, slip, shown
):
    monkeypatch.setattr("simcore.play.hangs._CHECK_SECONDS", 0.3)
    (tmp_path / "rules.py").write_text("from prizes import prize\n" + RULES.replace("+= 10", "+= prize()"))
    prizes = tmp_path / "prizes.py"
    prizes.write_text("def prize():\n    return 10\n")
    with serving(file) as url:
        open_play(page, url)
        page.keyboard.press("x")
        wait_for_tick(page, 5)
        end = pause(page)
        prizes.write_text(f"def prize():\n    {slip}\n")
        expect(page.locator("#problem")).to_contain_text(shown)
        expect(page.locator("#problem")).to_contain_text("prizes.py")
        prizes.write_text("def prize():\n    return 555\n")
        expect(page.locator("#variable-list")).to_contain_text("score555")
        expect(page.locator("#problem")).to_be_hidden()
        drawn(page, end)


@pytest.mark.parametrize("players", [[None], [None, "b"], [None, "b", "c"]])
def test_no_key_does_two_things(players):
    controls = bind_controls(players, [f"act{n}" for n in range(12)])
    codes = [code for control in controls for code in control["codes"]]
    assert len(controls) == 17 * len(players)
    assert len(codes) == len(set(codes)) > 12
    assert all(meaning_of(name.lower()) == one["key"] for one in controls for name in one["names"])
