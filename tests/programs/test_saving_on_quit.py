"""A play lets the game finish, so `--keep-saves` has what it saves as it quits."""

import subprocess
import sys
from pathlib import Path

import pytest

import simcore
from programs.desktop import virtual_desktop
from programs.games import ARCADE_PYTHON, last, loop, needs_arcade, write

SAVING = """
import atexit, os, pathlib, sys, threading, time
from concurrent.futures import ThreadPoolExecutor
plays = int(open("plays").read()) if os.path.exists("plays") else 0
def save(name):
    pathlib.Path(name).write_text(str(plays + 1))
def save_slowly():
    time.sleep(0.1)
    save("thread")
def on_quit():
    save("plays")
    threading.Thread(target=save_slowly).start()
idle = ThreadPoolExecutor()
idle.submit(int)
atexit.register(save, "atexit")
never_closed = open("buffered", "w")
never_closed.write(str(plays + 1))
"""
CLOSED = loop(SAVING, "if any(event.type == pygame.QUIT for event in events):\n    on_quit()\n    sys.exit()")
QUITS = loop(SAVING, "if frame == 3:\n    on_quit()\n    sys.exit()")
PYGLET = f"""{SAVING}
import pyglet
window, frame = pyglet.window.Window(160, 120), 0
@window.event
def on_draw():
    global frame
    frame += 1
window.push_handlers(on_close=on_quit)
"""
OWN_LOOP = "while not window.has_exit:\n    window.dispatch_events()\n    on_draw()\n    window.flip()"


@pytest.fixture(scope="module")
def desktop():
    with virtual_desktop() as desktop:
        yield desktop


def play(desktop, folder, source, *options, close=True):
    """Returns the files that were kept, and the last variables of the golden."""
    command = [Path(sys.executable).with_name("simcore"), "play", write(folder, source), *options]
    with subprocess.Popen([*command, "--keep-saves", folder / "kept"], env=desktop.env) as player:
        if close:
            desktop.close(desktop.focus())
        assert player.wait(120) == 0
    kept = {file.name: file.read_text() for file in (folder / "kept/game").iterdir()}
    return kept, last(simcore.load_replay(folder / "main-1.replay")).vars


def saved(plays):
    return dict.fromkeys(("plays", "thread", "atexit", "buffered"), str(plays))


def test_a_game_saves_when_it_is_closed_or_quits_and_the_next_play_starts_there(desktop, tmp_path):
    assert play(desktop, tmp_path / "a", CLOSED)[0] == saved(1)
    kept, seen = play(desktop, tmp_path / "b", QUITS, "--saves", tmp_path / "a/kept", close=False)
    assert (kept, seen["plays"], seen["frame"]) == (saved(2), 1, 2)


def test_a_game_that_will_not_quit_is_ended_and_its_last_frames_are_not_recorded(desktop, tmp_path):
    source = loop("asked = False", "if pygame.QUIT in [e.type for e in events]: asked = bool(open('x', 'w'))")
    kept, seen = play(desktop, tmp_path, source)
    assert (kept, seen["asked"]) == ({"x": ""}, False)


@needs_arcade
@pytest.mark.parametrize("main_loop", ["pyglet.app.run()", OWN_LOOP], ids=["pyglet's", "its own"])
def test_a_pyglet_game_saves_when_it_is_closed(desktop, tmp_path, main_loop):
    assert play(desktop, tmp_path, PYGLET + main_loop, "--python", ARCADE_PYTHON)[0] == saved(1)
