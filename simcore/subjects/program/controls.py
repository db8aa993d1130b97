"""Finds the keys and the mouse that a game's code names, for scripts that nobody recorded."""

import re
from collections.abc import Iterable
from pathlib import Path

from simcore.files import os_errors_as
from simcore.probe.keys import KEYS
from simcore.subjects.protocol import Controls

_KEY_BY_CONSTANT = {
    **{f"K_{key.sdl}": name for name, key in KEYS.items()},
    **{f"key.{key.pyglet}": name for name, key in KEYS.items()},
    **{f"key.KEY_{digit}": digit for digit in "0123456789"},
    "key.ENTER": "return",
    **{  # Pygame Zero's.
        f"{owner}.{case(f'K_{key.sdl}' if key.sdl.isdigit() else key.sdl)}": name
        for name, key in KEYS.items()
        for owner, case in (("keys", str.upper), ("keyboard", str.upper), ("keyboard", str.lower))
    },
}
_CONSTANT = re.compile(r"\b(?:K_|(?:key|keys|keyboard)\.)\w+")
_MOUSE = re.compile(r"MOUSE(BUTTON|MOTION)|mouse\.get_|on_mouse_|arcade\.gui|pygame_gui|pygame_menu")


def find_controls(files: Iterable[Path]) -> Controls:
    texts = []
    for file in files:
        with os_errors_as(file, "read"):
            texts.append(file.read_text("latin-1"))  # Any bytes will do, since the names are ASCII.
    code = "\n".join(texts)
    keys = {_KEY_BY_CONSTANT.get(constant) for constant in _CONSTANT.findall(code)}
    return Controls(sorted(filter(None, keys)), bool(_MOUSE.search(code)))
