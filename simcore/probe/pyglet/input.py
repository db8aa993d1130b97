"""Turns inputs into a pyglet window's events, and a player's real events into inputs."""

from __future__ import annotations

from typing import Any

from ..controls import MODIFIERS, WHEEL, Input, InputTarget, pen_input, without_passing_moves
from ..keys import KEYS

_BUTTONS = {1: 1, 2: 2, 3: 4}  # From a script's numbers to pyglet's bits.
_MOTIONS = ("left", "right", "up", "down", "backspace", "delete")


class PygletInput(InputTarget):
    def __init__(self, pyglet: Any, window: Any, playing: bool) -> None:
        self._key, self._window, self._playing = pyglet.window.key, window, playing
        super().__init__()
        self._symbols = {name: getattr(self._key, key.pyglet) for name, key in KEYS.items()}
        self._names = {symbol: name for name, symbol in self._symbols.items()}
        self._played: list[Input] | None = []

    def show_window(self) -> None:
        """Gives the game the one event that every real window starts with."""
        self.read_player()
        self._window.dispatch_event("on_resize", *self._window.get_size())

    def read_player(self) -> list[Input] | None:
        """Runs the window's own dispatch, with its events diverted from the game."""
        self._window.dispatch_event = self._note
        try:
            self._window.dispatch_events()
        finally:
            del self._window.dispatch_event
        played, self._played = self._played, []
        return None if played is None else without_passing_moves(played)

    def _note(self, event: str, *args: Any) -> None:
        played = self._played
        if event == "on_close" or played is None:
            self._played = None
        elif event in ("on_key_press", "on_key_release") and args[0] in self._names:
            played.append({event[len("on_key_") :]: self._names[args[0]]})
        elif event in ("on_mouse_motion", "on_mouse_drag"):
            played.append(pen_input("move", args[:2]))
        elif event in ("on_mouse_press", "on_mouse_release"):
            action = "down" if event == "on_mouse_press" else "up"
            played += [
                pen_input(action, args[:2], number) for number, bit in _BUTTONS.items() if bit == args[2]
            ]
        elif event == "on_mouse_scroll" and args[3]:
            played += [pen_input(action, args[:2], 4 if args[3] > 0 else 5) for action in ("down", "up")]

    def _press(self, key: str, character: str) -> None:
        if key in self._controls.keys:
            return
        self._controls.keys.add(key)
        self._window.dispatch_event("on_key_press", self._symbol(key), self._modifiers())
        if key in _MOTIONS:
            self._window.dispatch_event("on_text_motion", getattr(self._key, f"MOTION_{key.upper()}"))
        elif character == "\r" or (character and character.isprintable()):
            self._window.dispatch_event("on_text", character)

    def _release(self, key: str) -> None:
        if key in self._controls.keys:
            self._controls.keys.remove(key)
            self._window.dispatch_event("on_key_release", self._symbol(key), self._modifiers())

    def _symbol(self, key: str) -> int:
        return int(self._symbols.get(key) or ord(key))

    def _modifiers(self) -> int:
        held = self._controls.keys
        return sum({getattr(self._key, f"MOD_{name[1:]}") for key, name in MODIFIERS.items() if key in held})

    def _use_mouse(self, item: Input) -> None:
        controls, dispatch = self._controls, self._window.dispatch_event
        moved, button = controls.move_mouse(item), item.get("button", 1)
        if any(moved) and controls.buttons:
            held = sum(_BUTTONS[number] for number in controls.buttons)
            dispatch("on_mouse_drag", *controls.mouse, *moved, held, self._modifiers())
        elif any(moved):
            dispatch("on_mouse_motion", *controls.mouse, *moved)
        if button in WHEEL:
            if item["pen"] == "down":
                dispatch("on_mouse_scroll", *controls.mouse, 0, WHEEL[button])
        elif item["pen"] == "down":
            controls.buttons.add(button)
            dispatch("on_mouse_press", *controls.mouse, _BUTTONS[button], self._modifiers())
        elif item["pen"] == "up":
            controls.buttons.discard(button)
            dispatch("on_mouse_release", *controls.mouse, _BUTTONS[button], self._modifiers())
