"""Turns what a player does in the real windows into a script's inputs."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, partial
from string import punctuation
from typing import Any

from ..controls import SIDEWAYS_WHEEL, WHEEL, Controls, Input, pen_input, shortened
from ..keys import KEYS
from ..session import Session
from .input import BUTTONS, key_constant
from .joysticks import Joysticks
from .windows import Windows, diverted

# X11's Alt while Shift is down, and a Mac's keys.
_ALIASES = {"META": "alt", "OPTION": "alt", "COMMAND": "meta"}
_OTHER_WINDOW = "a click went to another window, and a script reaches only the last that the game showed"


class Recorder:
    def __init__(self, session: Session, windows: Windows, joysticks: Joysticks, controls: Controls) -> None:
        self._session, self._windows, self._joysticks, self._controls = session, windows, joysticks, controls
        self._played: list[Input] = []
        self._closed = False
        self._typing: str | None = None  # The held key whose text the platform repeats.

    def read(self, step_platform: Callable[[float], Any]) -> list[Input] | None:
        """Returns the inputs since the last call, or None if a window was closed."""
        with ExitStack() as stack:
            for window in self._windows.open:
                stack.enter_context(diverted(window, partial(self._note, window is self._windows.focus)))
            for _ in range(2):  # A step that finds a window's events leaves the joysticks unread.
                step_platform(0)
        played, self._played = self._joysticks.read() + self._played, []
        return None if self._closed else shortened(played, self._controls)

    def _note(self, has_focus: bool, event: str, *args: Any) -> None:
        if event == "on_close":
            self._closed = True
        elif event.startswith("on_mouse_"):
            if has_focus:
                self._played += _mouse_inputs(event, *args)
            elif event == "on_mouse_press":
                self._session.fail("unsupported", _OTHER_WINDOW, ())
        elif event == "on_key_press":
            self._typing = None
            if key := _key_names().get(args[0]):
                self._played.append({"press": key, "types": ""})
        elif event == "on_key_release" and (key := _key_names().get(args[0])):
            self._played.append({"release": key})
            if key == self._typing or len(key) == 1:
                self._typing = None
        elif event == "on_text" and not self._typing:
            if self._played and self._played[-1].get("types") == "":
                self._played[-1]["types"], self._typing = args[0], self._played[-1]["press"]
            else:
                self._played.append({"text": args[0]})
        elif event == "on_deactivate":  # Another window will get their releases.
            self._played += [{"release": key} for key in sorted(self._controls.keys)]
            self._typing = None


def _mouse_inputs(event: str, x: float, y: float, *rest: Any) -> list[Input]:
    """Only a move moves: a grabbed pointer is put back between a move and a click."""

    def pen(action: str, button: int = 1, by: Any = (0, 0)) -> Input:
        return {**pen_input(action, (round(x), round(y)), button), "by": [round(part) for part in by]}

    if event in ("on_mouse_press", "on_mouse_release"):
        action = "down" if event == "on_mouse_press" else "up"
        return [pen(action, number) for number, bit in BUTTONS.items() if bit == rest[0]]
    if event == "on_mouse_scroll":
        wheels = zip((SIDEWAYS_WHEEL, WHEEL), rest)
        turned = [number for wheel, turn in wheels for number, way in wheel.items() if way * turn > 0]
        return [pen(action, number) for number in turned for action in ("down", "up")]
    return [pen("move", by=rest[:2] or (0, 0))]


@cache
def _key_names() -> dict[int, str]:
    signs = {ord(sign): sign for sign in punctuation}
    aliases = {
        key_constant(side[0].upper() + alias): f"{side} {key}"
        for alias, key in _ALIASES.items()
        for side in ("left", "right")
    }
    return {**signs, **aliases, **{key_constant(key.pyglet): name for name, key in KEYS.items()}}
