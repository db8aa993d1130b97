"""Turns a script's inputs into the events that a pyglet window gets from X11."""

from __future__ import annotations

import sys
from typing import Any

from ..controls import SIDEWAYS_WHEEL, WHEEL, Controls, Input, InputTarget
from ..determinism.clock import Clock
from ..keys import KEYS
from .joysticks import Joysticks
from .windows import Windows

BUTTONS = {1: 1, 2: 2, 3: 4, 6: 8, 7: 16}  # From a script's numbers to pyglet's bits.

_DRAGGING = (1, 2, 3)
_REPEAT_DELAY, _REPEAT_INTERVAL = 0.5, 1 / 30  # Seconds, for a held key's text.
_MODIFIERS = {"shift": "MOD_SHIFT", "ctrl": "MOD_CTRL", "alt": "MOD_ALT", "meta": "MOD_WINDOWS"}
_MOTIONS = {
    **{key: key.upper() for key in ("left", "right", "up", "down", "backspace", "delete")},
    "home": "BEGINNING_OF_LINE",
    "end": "END_OF_LINE",
    "page up": "PREVIOUS_PAGE",
    "page down": "NEXT_PAGE",
}
_CTRL_MOTIONS = {
    "left": "PREVIOUS_WORD",
    "right": "NEXT_WORD",
    "home": "BEGINNING_OF_FILE",
    "end": "END_OF_FILE",
    "c": "COPY",
    "v": "PASTE",
}


def key_constant(name: str) -> Any:
    """Returns a constant of `pyglet.window.key`, or None if this version lacks it."""
    return getattr(sys.modules["pyglet.window.key"], name, None)


class PygletInput(InputTarget):
    def __init__(self, windows: Windows, joysticks: Joysticks, clock: Clock) -> None:
        super().__init__()
        self.controls: Controls = self._controls
        self._windows, self._joysticks, self._clock = windows, joysticks, clock
        self._repeating: tuple[str, str] | None = None  # A key, and its character.
        self._next_repeat = 0.0
        self._modifiers_before = 0  # A modifier key's own event does not count that key's change.
        self._inside = False  # Whether the pointer is over the window.

    def deliver(self, item: Input) -> None:
        self._modifiers_before = self._modifiers() if self._windows.focus else 0
        if self._windows.focus or item.keys().isdisjoint(("press", "release", "text", "pen")):
            super().deliver(item)

    def repeat_key(self) -> None:
        if self._repeating and self._clock.now >= self._next_repeat:
            self._next_repeat = self._clock.now + _REPEAT_INTERVAL
            self._type(*self._repeating)

    def _dispatch(self, *event: Any) -> None:
        if window := self._windows.focus:
            window._allow_dispatch_event, allowed = True, window._allow_dispatch_event
            try:
                window.dispatch_event(*event)
            finally:
                window._allow_dispatch_event = allowed

    def _press(self, key: str, character: str) -> None:
        if key not in self.controls.keys:
            self.controls.keys.add(key)
            self._repeating, self._next_repeat = (key, character), self._clock.now + _REPEAT_DELAY
            self._dispatch("on_key_press", _symbol(key), self._modifiers_before)
            self._type(key, character)

    def _release(self, key: str) -> None:
        # X11 names a key by what it types, so it may go down as "1" and come up as "!".
        if self._repeating and (key == self._repeating[0] or key not in self.controls.keys):
            self._repeating = None
        if key in self.controls.keys:
            self.controls.keys.remove(key)
            self._dispatch("on_key_release", _symbol(key), self._modifiers_before)

    def _type(self, key: str, character: str) -> None:
        ctrl, alt, shift = map(self.controls.holds, ("ctrl", "alt", "shift"))
        motion = not alt and key_constant(f"MOTION_{(_CTRL_MOTIONS if ctrl else _MOTIONS).get(key)}")
        if motion:
            self._dispatch("on_text_motion_select" if shift else "on_text_motion", motion)
        elif character and (character == "\r" or character.isprintable()):
            if not (ctrl or alt) or character != self.controls.character(key):  # AltGr is Ctrl and Alt.
                self._dispatch("on_text", character)

    def _modifiers(self) -> int:
        names = [name for key, name in _MODIFIERS.items() if self.controls.holds(key)]
        return sum(map(key_constant, [*names, "MOD_CAPSLOCK"] if self.controls.caps_lock else names))

    def _use_mouse(self, item: Input) -> None:
        controls, window, button = self.controls, self._windows.focus, item.get("button", 1)
        if getattr(window, "_mouse_exclusive", False) and "at" not in item:  # It is kept in the middle.
            controls.mouse = (window.width // 2, window.height - 1 - window.height // 2)
        number = float if hasattr(window, "scale") else int  # pyglet 2.1 divides by the screen's scale.
        moved = tuple(map(number, controls.move_mouse(item)))
        at = window._mouse_x, window._mouse_y = tuple(map(number, controls.mouse))
        if "at" in item or "by" in item:
            is_followed = self._inside or controls.buttons or "by" in item
            self._move(window, at, moved if is_followed else (number(0), number(0)))
        if button in WHEEL or button in SIDEWAYS_WHEEL:
            if item["pen"] == "down":
                self._dispatch("on_mouse_scroll", *at, SIDEWAYS_WHEEL.get(button, 0), WHEEL.get(button, 0))
        elif item["pen"] == "down":
            controls.buttons.add(button)
            self._dispatch("on_mouse_press", *at, BUTTONS[button], self._modifiers())
        elif item["pen"] == "up":
            controls.buttons.discard(button)
            self._dispatch("on_mouse_release", *at, BUTTONS[button], self._modifiers())

    def _move(self, window: Any, at: tuple[float, ...], moved: tuple[float, ...]) -> None:
        inside = 0 <= at[0] < window.width and 0 <= at[1] < window.height
        inside |= getattr(window, "_mouse_exclusive", False)
        crossed = inside != self._inside
        window._mouse_in_window = self._inside = inside
        if crossed:
            self._dispatch("on_mouse_enter" if inside else "on_mouse_leave", *at)
        held = sum(BUTTONS[number] for number in self.controls.buttons if number in _DRAGGING)
        if held and any(moved):
            self._dispatch("on_mouse_drag", *at, *moved, held, self._modifiers())
        elif inside and (crossed or any(moved)):
            self._dispatch("on_mouse_motion", *at, *moved)

    def _use_joystick(self, item: Input) -> None:
        self._joysticks.deliver(item)


def _symbol(key: str) -> int:
    return int(key_constant(KEYS[key].pyglet) if key in KEYS else ord(key))
