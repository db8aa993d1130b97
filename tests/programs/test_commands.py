"""A program goes through the same commands as a level."""

import json
import shutil
import subprocess
import sys
import time

import pytest

import simcore
from programs.desktop import virtual_desktop
from programs.games import ARCADE_PYTHON, changes, last, loop, needs_arcade, run, write
from support.commands import cli, forbid_games

WALKER = """
    SPEED = 2
    class Player:
        def __init__(self):
            self.rect, self.coins = pygame.Rect(0, 50, 10, 10), 0
        def walk(self):
            self.rect.x += SPEED * pygame.key.get_pressed()[pygame.K_RIGHT]
            if self.rect.x == 20 and not self.coins:
                self.collect()
        def collect(self):
            self.coins += 5
        def unused(self):
            return 1
    player = Player()
"""
GAME = loop(WALKER, "player.walk()")
TEST = """
    ticks = 30
    script = [{ tick = 5, hold = "right", ticks = 15 }]
    [program]
    run = "../game/main.py"
"""


@pytest.fixture
def project(tmp_path):
    write(tmp_path, GAME, "game/main.py")
    test = write(tmp_path, TEST, "tests/walk.sim.toml")
    simcore.run(simcore.load_scenario(test)).save(tmp_path / "tests" / "walk.replay")
    return tmp_path


@pytest.mark.parametrize(
    ("old", "new", "tick", "blamed"),
    [
        ("SPEED = 2", "SPEED = 4", 6, "main.py:SPEED"),
        ("coins += 5", "coins += 6", 15, "main.py:Player.collect"),
    ],
)
def test_an_edit_fails_at_its_tick_and_is_named(project, old, new, tick, blamed):
    write(project, GAME.replace(old, new).replace("return 1", "return 2"), "game/main.py")
    done = cli("test", "tests", "--json", cwd=project)
    found = json.loads(done.stdout)["results"][0]["diff"]
    assert (done.returncode, found["first"]["tick"], found["blamed"]) == (1, tick, [blamed])


def test_a_project_passes_wherever_it_is_moved_and_its_golden_runs_nothing(project, tmp_path_factory):
    moved = shutil.move(project, tmp_path_factory.mktemp("moved") / "project")
    assert cli("test", moved / "tests").returncode == 0
    golden = moved / "tests" / "walk.replay"
    assert project.name.encode() not in golden.read_bytes()
    assert cli("test", moved / "tests", first=forbid_games).returncode == 99
    for command in (["verify"], ["dump"], ["diff", golden], ["render", "-o", "picture.png"]):
        assert cli(*command, golden, cwd=moved / "game", first=forbid_games).returncode == 0
    with pytest.raises(simcore.ScenarioError, match="from a replay"):
        simcore.run(simcore.load_replay(golden).scenario)


def test_conditions_and_expectations_use_the_games_names(tmp_path):
    script, win = [simcore.Press("right", tick=0)], {"var": "player.coins", "at_least": 5}
    expect = {"vars": {"coins": 5}, "at": [{"tick": 3, "body": "player", "position": [11, 55]}]}
    replay = run(tmp_path, GAME, 30, script, win=win, expect=expect)
    assert (replay.outcome, replay.ticks) == ("won", 10)
    [broken] = simcore.check(replay)
    assert broken.endswith("no such variable; did you mean 'player.coins'?")
    assert run(tmp_path, GAME, 30, script, win=win, lose={"var": "frame", "equals": 10}).outcome == "lost"
    with pytest.raises(simcore.ScenarioError, match=r"program\.win: .* did you mean 'player\.coins'"):
        run(tmp_path, GAME, 3, script, win={"var": "coins", "equals": 1})


BAD = [
    (
        {"script": [{"tick": 0, "press": "retrun"}]},
        "script[0].press: unknown key 'retrun'; did you mean 'return'",
    ),
    ({"script": [{"tick": 0, "press": "jump"}]}, "unknown key 'jump'"),
    ({"script": [{"tick": 0, "stroke": [[0, 0]]}]}, "script[0].stroke: a program takes only"),
    ({"script": [{"tick": 0, "pen": "up", "button": 10}]}, "script[0].button"),
    ({"level": {"tiles": {"rows": ["#"]}}}, "level: does not go with `program`"),
    ({"program": {"run": "a.py", "module": "a"}}, "exactly one of run, module"),
    ({"program": {"run": "a.py", "win": {"out": "hero"}}}, "program.win: may use only `var`"),
    ({"program": None, "level": {}, "script": [{"tick": 0, "text": "a"}]}, "text: is only for a `program`"),
    ({"program": None}, "level: is required"),
]


@pytest.mark.parametrize(("keys", "message"), BAD)
def test_a_bad_scenario_is_refused_with_its_place(keys, message):
    with pytest.raises(simcore.ScenarioError) as caught:
        simcore.Scenario(**{"program": {"run": "main.py"}} | keys)
    assert message in str(caught.value)


@pytest.mark.parametrize("command", ["solve", "export"])
def test_a_command_that_needs_a_level_says_so(project, command):
    done = cli(command, "tests/walk.sim.toml", cwd=project)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert "program" in done.stderr


@pytest.mark.slow
def test_init_writes_a_test_that_uses_the_games_keys_and_ends_before_it_exits(tmp_path):
    write(tmp_path, loop(WALKER, "player.walk()\nif frame == 100: break"))
    assert cli("init", "tests", "--program", "main.py", cwd=tmp_path).returncode == 0
    golden = simcore.load_replay(tmp_path / "tests" / "main.replay")
    assert (golden.ticks, last(golden).bodies["player"].vars["coins"]) == (99, 5)
    assert 'run = "../main.py"' in (tmp_path / "tests" / "main.sim.toml").read_text()
    assert cli("test", "tests", cwd=tmp_path).returncode == 0


@pytest.fixture(scope="module")
def desktop():
    with virtual_desktop() as started:
        yield started


def _play(desktop, folder, source, *options):
    """Holds the right arrow until the game has moved, clicks, and closes the window.

    The game adds each stage to its window's title, so that nothing here depends on the machine's speed.
    """

    def wait_for(stage):
        deadline = time.monotonic() + 60
        while stage not in desktop.xdotool(f"getwindowname {window}"):
            assert simcore_play.poll() is None and time.monotonic() < deadline, stage
            time.sleep(0.02)

    write(folder, source)
    command = [sys.executable, "-m", "simcore_cli", "play", "main.py", "-o", "tests", *options]
    with subprocess.Popen(
        command, cwd=folder, env=desktop.env, stdout=subprocess.PIPE, text=True
    ) as simcore_play:
        try:
            window = desktop.focus()
            wait_for("started")
            desktop.xdotool("keydown Right")
            wait_for("moved")
            desktop.xdotool(f"keyup Right mousemove --window {window} 30 40 click 3")
            wait_for("clicked")
            desktop.close(window)
            printed, _ = simcore_play.communicate(timeout=120)
        finally:
            simcore_play.kill()
    return simcore_play.returncode, printed


PLAYED = """
    import random
    player.walk()
    for event in events:
        if event.type == pygame.MOUSEBUTTONDOWN: click = f"{event.button} at {event.pos}"
    if click: waited += 1
    stages = {"started": frame > 2, "moved": player.rect.x > 20, "clicked": waited > 2}
    pygame.display.set_caption(" ".join(filter(stages.get, stages)))
    drift += clock.get_time() * random.random()
"""
PLAYED_IN_ARCADE = """
    import arcade
    class Game(arcade.Window):
        x = frames = waited = 0
        click = ""
        def on_mouse_press(self, x, y, button, modifiers):
            self.click = f"{3 * (button == arcade.MOUSE_BUTTON_RIGHT)} at ({x:g}, {119 - y:g})"
        def on_update(self, seconds):
            self.x += 100 * seconds * self.keyboard[arcade.key.RIGHT]
            self.frames += 1
            self.waited += bool(self.click)
            stages = {"started": self.frames > 2, "moved": self.x > 20, "clicked": self.waited > 2}
            self.set_caption(" ".join(filter(stages.get, stages)))
    Game(160, 120).run()
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "options", "variable"),
    [
        pytest.param(
            loop(f"{WALKER}\n    click, drift, waited = '', 0, 0", PLAYED), [], "click", id="pygame"
        ),
        pytest.param(
            PLAYED_IN_ARCADE, ["--python", ARCADE_PYTHON], "game.click", id="arcade", marks=needs_arcade
        ),
    ],
)
def test_a_play_in_a_real_window_is_saved_as_a_test_that_passes(desktop, tmp_path, source, options, variable):
    status, printed = _play(desktop, tmp_path, source, *options)
    assert status == 0, printed
    assert "saved tests/main-1.sim.toml and tests/main-1.replay" in printed
    golden = simcore.load_replay(tmp_path / "tests" / "main-1.replay")
    assert list(changes(golden, variable).values()) == ["3 at (30, 40)"]
    assert cli("test", "tests", cwd=tmp_path).returncode == 0


@pytest.mark.slow
def test_a_play_that_does_not_repeat_says_what_differs(desktop, tmp_path):
    setup = f"{WALKER}\n    import os\n    click, drift, waited, best = '', 0, 0, os.getpid()"
    status, printed = _play(desktop, tmp_path, loop(setup, PLAYED))
    assert status == 1
    assert "does not repeat" in printed
    assert "best" in printed
