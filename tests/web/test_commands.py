"""The commands, on a page."""

import json
import shutil
import subprocess
import sys

import pytest

import simcore
from programs.desktop import virtual_desktop
from support.batches import wait_until
from support.commands import cli
from web.games import CANVAS, edit, game

pytestmark = [pytest.mark.browser, pytest.mark.slow]


@pytest.mark.release
def test_explore_writes_a_suite_and_finds_a_crash(tmp_path):
    game(tmp_path, CANVAS + 'addEventListener("keydown", ({ code }) => code === "KeyQ" && hero.quit());')
    done = cli(
        "explore", "index.html", "-o", "tests", "--budget", 9000, "--workers", 1, "--json", cwd=tmp_path
    )
    found = json.loads(done.stdout)
    assert found["coverage"] == 1 and found["tests"]
    assert ["hero.quit is not a function" in json.dumps(one) for one in found["findings"]] == [True]


@pytest.mark.release
def test_init_batch_and_repair_take_a_page(tmp_path):
    test = game(tmp_path, CANVAS + "var luck = Math.random();")
    assert cli("init", "first", "--program", "index.html", cwd=tmp_path).returncode == 0
    assert simcore.load_replay(tmp_path / "first/index.replay").final_vars()["score"] == 10
    assert cli("batch", test, "--vary", "seed=1,2", "-o", "rows.jsonl", cwd=tmp_path).returncode == 0
    rows = [json.loads(line) for line in (tmp_path / "rows.jsonl").read_text().splitlines()]
    assert len({row["vars"]["luck"] for row in rows if "vars" in row}) == 2
    assert cli("test", test, "--update").returncode == 0
    edit(tmp_path / "game.js", "  walk();", "  if ((window.intro = (window.intro ?? 0) + 1) > 20) walk();")
    assert cli("repair", test, "-o", "mended.sim.json", cwd=tmp_path).returncode == 0
    mended = simcore.run(simcore.load_scenario(tmp_path / "mended.sim.json"))
    assert mended.final_vars()["hero.x"] == 80


@pytest.mark.release
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs a Chromium that can open a window")
def test_a_play_in_a_real_window_is_saved_and_repeats(tmp_path):
    code = "onpointerup = (event) => (localStorage.best = hero.y = event.buttons + 70);"
    game(tmp_path, CANVAS.replace("score += 10;", 'score += 10; document.title = "scored";') + code)
    command = [
        sys.executable,
        "-m",
        "simcore_cli",
        "play",
        "game.sim.toml",
        "-o",
        "tests",
        "--keep-saves",
        "kept",
    ]
    with (
        virtual_desktop("800x600") as desktop,
        subprocess.Popen(command, cwd=tmp_path, env=desktop.env, stdout=subprocess.PIPE, text=True) as play,
    ):
        window = int(desktop.xdotool("search --sync --onlyvisible --name game.localhost").split()[-1])
        desktop.xdotool(f"windowfocus --sync {window} mousemove --window {window} 60 150")

        def has_scored():
            desktop.xdotool("click 1 keyup Right keydown Right")
            return "scored" in desktop.xdotool(f"getwindowname {window}")

        wait_until(has_scored)
        desktop.close(window)
        said = play.stdout.read()
    assert play.returncode == 0, said
    found = simcore.load_replay(tmp_path / "tests/game-1.replay").final_vars()
    assert (found["score"], found["hero.y"]) == (10, 70)
    assert '"best"' in (tmp_path / "kept/home/storage.json").read_text()
    assert cli("test", "tests", cwd=tmp_path).returncode == 0
