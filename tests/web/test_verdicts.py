"""What fails a page's test, what passes, and what is blamed."""

import json
import os
import subprocess
from pathlib import Path

import pytest

import simcore
from simcore.subjects import subject_of
from simcore.subjects.page.scripts import _segments, without_hash
from simcore.subjects.protocol import Detail
from simcore.usercode.definitions import parse_definitions
from web.games import CANVAS, PHASER, PIXI, bundle, edit, game, page, paint, record, result_of, run

pytestmark = [pytest.mark.browser, pytest.mark.slow]

# The key goes down after frame 5, so frame 6 moves, and frame 25 is at x = 60.
MOVES, SCORES = 6, 25


def failure(test):
    data = result_of(test).diff.to_data()
    return data["first"]["tick"], data["blamed"]


@pytest.mark.parametrize(
    ("old", "new", "tick", "text"),
    [
        ("+= 10", "+= 20", SCORES, 'text "Score: 10" → "Score: 20"'),
        ("ding.play();", "", SCORES, "ding.wav no longer plays"),
        (
            "4, 12);",
            "4, 12);\n  context.fillRect(0, 0, 200, 100);",
            0,
            "hero.png at (20, 40) is no longer drawn",
        ),
    ],
)
def test_a_canvas_game_fails_in_its_own_terms(tmp_path, old, new, tick, text):
    record(test := game(tmp_path))
    edit(tmp_path / "game.js", old, new)
    result = result_of(test)
    assert (result.ok, result.diff.first.tick) == (False, tick)
    assert text in result.explanation


def test_a_refactor_passes_and_git_finds_the_edit_among_it(tmp_path):
    record(test := game(tmp_path))
    subprocess.run("git init -q && git add .", shell=True, cwd=tmp_path, check=True)
    edit(tmp_path / "game.js", "score", "points")
    edit(tmp_path / "game.js", '"skyblue"', '"#87ceeb"')
    result = result_of(test)
    assert (result.ok, result.notes) == (True, ["renamed: score → points"])
    edit(tmp_path / "game.js", "+= 2", "+= 3")
    assert failure(test) == (MOVES, ["game.js:walk"])


ENGINES = {
    "Phaser 3": (PHASER, "--alias:phaser=phaser3", "MAIN.hero", "Main.walk"),
    "Phaser 4": (PHASER, "--format=iife", "MAIN.hero", "Main.walk"),
    "PixiJS 7": (PIXI, "--alias:pixi.js=pixi7", "stage.hero", "walk"),
    "PixiJS 8": (PIXI, "--format=iife", "stage.hero", "walk"),
}


@pytest.mark.parametrize(
    "engine", [pytest.param(name, marks=[pytest.mark.release] * (name[-1] in "47")) for name in ENGINES]
)
def test_an_engines_scene_is_read_and_its_source_is_blamed(tmp_path, engine):
    code, option, hero, walk = ENGINES[engine]
    test = game(tmp_path, markup="")
    bundle(tmp_path, code, option)
    golden = record(test)
    body = golden.frame(40).bodies[hero]
    assert (body.vars["x"], body.x, body.y, body.size) == (80, 88, 48, (16, 16))
    shown = {item.look.name: (item.x, item.y) for item in list(golden.presentation.pictures())[-1].items}
    assert shown["hero.png"] == (80, 40) and "Score: 10" in shown
    assert [(tick, sound.name) for tick, sound in golden.presentation.sounds()] == [(SCORES, "ding.wav")]
    (_, picture), *_ = subject_of(simcore.load_scenario(test)).pictures([40])
    assert [picture.getpixel((x, 48)) == (255, 0, 0) for x in (79, 80, 95, 96)] == [False, True, True, False]

    bundle(tmp_path, code, option, "--minify")
    result = result_of(test)
    assert result.ok and not (result.diff and result.diff.to_data()["blamed"])
    bundle(tmp_path, code.replace("+= 2", "+= 3"), option, "--minify")
    assert failure(test) == (MOVES, [f"src/main.ts:{walk}"])


def test_inline_scripts_saved_on_windows_are_blamed_by_function(tmp_path):
    test = game(tmp_path)
    text = f"<title>🙂</title>\n<canvas></canvas><script>0</script>\n<script>{CANVAS}</script>"
    (tmp_path / "index.html").write_text(text, "utf-8-sig", newline="\r\n")
    ticks = {name: one.first_tick for name, one in record(test).fingerprints.items()}
    assert ticks["index.html:walk"] == 0 < ticks["index.html:collect"] <= SCORES
    (tmp_path / "index.html").write_text(text.replace("+= 10", "+= 20"), "utf-8")
    assert failure(test) == (SCORES, ["index.html:collect"])


def test_a_repainted_sprite_is_blamed_and_a_renamed_one_passes(tmp_path):
    test = game(tmp_path)

    def build(name, colour):
        paint(tmp_path, colour)
        (tmp_path / "hero.png").rename(tmp_path / name)
        bundle(tmp_path, CANVAS.replace('"hero.png"', "document.body.id"), "--minify")
        (tmp_path / "index.html").write_text(
            f'<body id="{name}"><canvas></canvas><script src="game.js"></script>'
        )

    build("hero-Bx3f_9aQ.png", "red")
    record(test)
    build("hero-C81kqZ0p.png", "red")
    assert result_of(test).ok
    build("hero-Bx3f_9aQ.png", "blue")
    assert failure(test) == (0, ["hero.png"])


def test_a_test_gives_the_goldens_text_sizes(tmp_path):
    code = CANVAS.replace("hero.x, hero.y", 'hero.x, context.measureText("Score").width')
    scenario = simcore.load_scenario(test := game(tmp_path, code))
    own = run(test)
    scenario.program._text_sizes = [
        [font, text, width + 7, *rest] for font, text, width, *rest in own.presentation.text_sizes()
    ]
    with subject_of(scenario).start(Detail.GOLDEN) as other_fonts:
        (golden := other_fonts.finish()).save(tmp_path / "game.replay")
    assert list(golden.presentation.pixels()) != list(own.presentation.pixels())
    assert result_of(test).ok


def test_the_pages_own_text_counts_and_secrets_do_not(tmp_path):
    code = """var apiToken = "s3cr3t-0123456789";
    setTimeout(() => (document.querySelector("p").textContent = "Won " + apiToken), 50);"""
    golden = record(test := page(tmp_path, code, "<p>Wait</p>"))
    assert golden.final_vars() == {"apiToken": "<masked>"}
    assert [item.look.name for item in list(golden.presentation.pictures())[-1].items] == ["Won <masked>"]
    assert "s3cr3t" not in str(golden.presentation.text_sizes())
    edit(tmp_path / "game.js", "Won", "Lost")
    assert 'text "Won <masked>" → "Lost <masked>"' in result_of(test).explanation


def test_odd_values_a_dialog_and_each_end_of_a_sound_are_kept(tmp_path):
    code = """var [lost, huge, half] = [0 / 0, 1e19, "🙂"[0]];
    document.querySelector("canvas").getContext("2d").fillText(half, 5, 20);
    const [once, loop] = [new Audio("ding.wav"), Object.assign(new Audio("ding.wav"), { loop: true })];
    setTimeout(() => [once.play(), alert("Game over")], 40);
    setTimeout(() => (once.currentTime = once.pause() ?? 0), 90);
    setTimeout(() => loop.play(), 490);"""
    record(game(tmp_path, code))
    golden = simcore.load_replay(tmp_path / "game.replay")
    assert golden.final_vars() == {"lost": "NaN", "huge": "10000000000000000000", "half": "\ufffd"}
    shown = [[item.look.name for item in one.items] for one in golden.presentation.pictures()]
    assert shown[1:4] == [["\ufffd"], ["\ufffd", "Game over"], ["\ufffd"]]
    heard = [(tick, sound.event, sound.times) for tick, sound in golden.presentation.sounds()]
    assert heard == [(2, "start", 1), (5, "stop", 0), (29, "start", -1), (35, "start", 0)]


def test_a_source_map_decodes_as_node_does(tmp_path):
    bundle(tmp_path, CANVAS, "--minify", "--line-limit=200")
    code = """const map = JSON.parse(require("fs").readFileSync("game.js.map"));
    const found = (row) => new (require("module").SourceMap)(map).findEntry(...row);
    for (const one of JSON.parse(process.argv[1]).map(found))
      console.log(one.originalLine, one.originalColumn);"""
    rows = _segments(json.loads((tmp_path / "game.js.map").read_text())["mappings"])
    text = subprocess.check_output(["node", "-e", code, str(rows[:, :2].tolist())], cwd=tmp_path, text=True)
    assert rows[:, 0].max() > 1
    assert [list(map(int, line.split())) for line in text.splitlines()] == rows[:, 3:].tolist()


def test_definitions_are_named_and_ignore_layout_types_and_minified_names():
    def texts(file, code):
        return {one.name: [text for _, text in one.statements] for one in parse_definitions(file, code)}

    plain = (
        "const SPEED = 2; class Hero { hp = 3; hit(n) { this.hp -= n } }; Foe.prototype.act = function () {};"
    )
    plain += 'addEventListener("keydown", (event) => { go() })'
    names = ["<module>", "SPEED", "Hero", "Hero.hp", "Hero.hit", "Foe.act", "addEventListener(keydown)"]
    assert list(texts("a.js", plain)) == names
    typed = plain.replace("(n) {", "(n: number): void { // Ouch.\n").replace('"', "'")
    assert texts("a.ts", typed) == texts("a.js", plain) != texts("a.js", plain.replace("-=", "+="))
    minified = "function jump(a){return a+1}" + " " * 1000
    assert texts("a.js", minified) == texts("a.js", minified.replace("a", "b"))
    inline = parse_definitions(
        "a.html", '<p>é\n<script type="text/x">a b</script>\n<script>function f() {}</script>'
    )
    assert [(one.name, one.line) for one in inline] == [("<module>", 1), ("f", 3)]


@pytest.mark.parametrize(
    ("name", "plain"),
    [
        ("a/index-D4x_9aQz.js", "a/index.js"),
        ("main.3fa91c.js", "main.js"),
        ("big-platform.png",) * 2,
        ("map-level001.json",) * 2,
    ],
)
def test_a_bundlers_hash_is_no_part_of_a_name(name, plain):
    assert without_hash(name, ()) == plain


COCOS_PAGES = [Path(name) for name in os.environ.get("SIMCORE_COCOS_PAGES", "").split(os.pathsep) if name]


@pytest.mark.parametrize(
    "file", COCOS_PAGES or [pytest.param(None, marks=pytest.mark.skip("see SIMCORE_COCOS_PAGES"))]
)
def test_a_cocos_build_repeats_with_its_nodes_and_images(file):
    scenario = simcore.Scenario(ticks=300, program={"page": file, "size": (480, 800)})
    first, second = simcore.run(scenario), simcore.run(scenario)
    assert first.program_facts["library"].startswith("Cocos Creator")
    assert (first.hash, list(first.presentation.pixels())) == (
        second.hash,
        list(second.presentation.pixels()),
    )
    assert len(first.frame(300).bodies) > 2
    images = [
        item.look.name for item in list(first.presentation.pictures())[-1].items if item.look.kind == "image"
    ]
    assert any((file.parent / name).is_file() for name in images)
