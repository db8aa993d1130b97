"""Gives a game the same input in three ways: with no simcore, from a script, and in `simcore play`.

The input is a list of steps, and a step is a list of a script's inputs without ticks. F12 is tapped after
each. A game calls `note(...)` with all that it sees, and when F12 comes up it makes `acknowledge()` its
window's title. The next step waits for that title, so nothing depends on timing. Each way returns the notes,
a list for each step. The first list is what the game noted as it started.
"""

import json
import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from textwrap import dedent
from unittest.mock import patch

import pytest

import simcore
from programs.games import scenario, write
from simcore.subjects.program.playing import play_program
from support.paths import ROOT

CE_PYTHON = ROOT / ".venv-ce" / "bin" / "python"
needs_ce = pytest.mark.skipif(
    not CE_PYTHON.exists() and not os.environ.get("CI"), reason="run `make .venv-ce/.installed`"
)
each_pygame = pytest.mark.parametrize(
    "python",
    [pytest.param(sys.executable, id="pygame"), pytest.param(str(CE_PYTHON), id="ce", marks=needs_ce)],
)

_PRELUDE = """
import json as _json
_notes, steps_done, noted = [], 0, {}

def note(*values):
    _notes.append(" ".join(map(str, values)))

def acknowledge():
    global steps_done, noted
    text = _json.dumps(_notes)
    print("NOTES", text, flush=True)
    noted = {f"part{at:05}": text[at : at + 100] for at in range(0, len(text), 100)}  # Variables are short.
    _notes.clear()
    steps_done += 1
    return f"step {steps_done}"
"""
_OUTSIDE = "mousemove 639 479"  # Of any window that opens.
_KEYSYMS = {
    "left shift": "Shift_L", "right shift": "Shift_R", "left ctrl": "Control_L", "left alt": "Alt_L",
    "left meta": "Super_L", "caps lock": "Caps_Lock", "backspace": "BackSpace", "page up": "Prior",
    "break": "Pause", "application": "Menu", "enter": "KP_Enter", "[+]": "KP_Add", "space": "space",
    "/": "slash", ";": "semicolon", "-": "minus",
}  # fmt: skip
_X_BUTTONS = {
    "left": 1, "middle": 2, "right": 3, "wheel_up": 4, "wheel_down": 5, "wheel_left": 6, "wheel_right": 7,
    "back": 8, "forward": 9,
}  # fmt: skip
# What a key types with Ctrl or Meta depends on the system.
KEYS = [
    key
    for key in ("a", "z", "1", "left", "return", "tab", "escape", "delete", "f5", *_KEYSYMS)
    if key not in ("left ctrl", "left meta")
]
BUTTONS = tuple(_X_BUTTONS)


def random_steps(seed, count, keys=KEYS, buttons=BUTTONS, size=(160, 120)):
    """Returns steps that press and release keys and buttons, and move the mouse. All is up at the end."""
    dice, held, at = random.Random(seed), {}, [5, 5]
    steps = [[{"pen": "move", "at": at}]]
    while len(steps) < count:
        chance = dice.random()
        if chance < 0.15 * len(held):
            steps.append([held.pop(dice.choice(list(held)))])
        elif chance > 0.9:
            at = [dice.randrange(side) for side in size]
            steps.append([{"pen": "move", "at": at}])
        elif chance > 0.7 and (button := dice.choice(buttons)) + " button" not in held:
            down, up = {"pen": "down", "at": at, "button": button}, {"pen": "up", "button": button}
            steps.append([down, up] if "wheel" in button else [down])
            held |= {} if "wheel" in button else {f"{button} button": up}
        elif (key := dice.choice(keys)) == "caps lock":  # X unlocks it only as it comes up.
            steps.append([{"press": key}, {"release": key}])
        elif key not in held:
            held[key] = {"release": key}
            steps.append([{"press": key}])
    return steps + [[item] for item in held.values()]


def native_notes(desktop, folder, source, steps, python):
    file = write(folder, _PRELUDE + dedent(source))
    desktop.xdotool(_OUTSIDE)
    with (folder / "printed").open("w+") as printed:
        with subprocess.Popen([python, file], env=desktop.env, cwd=folder, stdout=printed) as game:
            try:
                _perform(desktop, steps, lambda: game.poll() is None)
            finally:
                game.kill()
        printed.seek(0)
        return [json.loads(line[6:]) for line in printed if line.startswith("NOTES ")]


def scripted_notes(folder, source, steps, python, y_up_from=None):
    """`y_up_from` is the window's height, for a library whose y runs up."""
    script = []
    for number, step in enumerate([[], *steps]):
        for item in step:
            flipped = {"at": [item["at"][0], y_up_from - item["at"][1]]} if y_up_from and "at" in item else {}
            script.append({"tick": 2 * number, **item, **flipped})
        script += [{"tick": 2 * number, action: "f12"} for action in ("press", "release")]
    game = scenario(folder, _PRELUDE + dedent(source), 2 * len(steps) + 2, script, python=str(python))
    return notes_in(simcore.run(game))


def played(desktop, folder, source, steps, python):
    """Returns what `play_program` does, for `notes_in` to read."""
    game = scenario(folder, _PRELUDE + dedent(source), python=str(python))
    desktop.xdotool(_OUTSIDE)
    with patch.dict(os.environ, desktop.env), ThreadPoolExecutor() as pool:
        ended = []
        player = pool.submit(_perform, desktop, steps, lambda: not ended, close=True)
        try:
            result = play_program(game)
        finally:
            ended.append(True)
        player.result()
    return result


def notes_in(replay):
    texts = {
        frame.vars.get("steps_done"): "".join(
            v for k, v in sorted(frame.vars.items()) if "noted" in k and "part" in k
        )
        for frame in replay.frames()
    }
    return [json.loads(text) for text in texts.values() if text]


def _perform(desktop, steps, is_running, close=False):
    window = desktop.focus()
    try:
        for number, step in enumerate([[], *steps], 1):
            desktop.xdotool(" ".join([*(_command(item, window) for item in step), "key F12"]))
            deadline = time.monotonic() + 60
            while desktop.xdotool(f"getwindowname {window}").strip() != f"step {number}":
                assert is_running() and time.monotonic() < deadline, f"no answer to {step}"
    finally:
        if close:
            desktop.close(window)


def _command(item, window):
    for action, verb in (("press", "keydown"), ("release", "keyup")):
        if key := item.get(action):
            return f"{verb} --delay 0 {_KEYSYMS.get(key, key.capitalize() if len(key) > 1 else key)}"
    if item["pen"] != "move":
        return f"mouse{item['pen']} {_X_BUTTONS[item.get('button', 'left')]}"
    if "by" in item:
        return "mousemove_relative -- {} {}".format(*item["by"])
    return "mousemove --window {} {} {}".format(window, *item["at"])
