"""The keyboard and mouse as a script drives them, whatever the library."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

Input = dict[str, Any]  # As in a script: `press`, `release`, `text`, or `pen` with `at` and `button`.

WHEEL = {4: 1, 5: -1}  # From the button's number to the way that it scrolls.
MODIFIERS = {
    f"{side} {key}": f"{side[0]}{key}".upper()
    for side in ("left", "right")
    for key in ("shift", "ctrl", "alt")
}

_PLAIN, _SHIFTED = "`1234567890-=[]\\;',./", '~!@#$%^&*()_+{}|:"<>?'  # A US keyboard.
_CHARACTERS = {"space": " ", "return": "\r", "enter": "\r", "tab": "\t", "backspace": "\b", "escape": "\x1b"}


class Controls:
    """Which keys and buttons are down, and where the mouse is."""

    def __init__(self) -> None:
        self.keys: set[str] = set()
        self.buttons: set[int] = set()
        self.mouse = (0, 0)

    def character(self, key: str) -> str:
        """Returns what a key types, or "" if it types nothing."""
        if len(key) == 3 and key[0] == "[":  # The keypad.
            return key[1]
        if len(key) > 1:
            return _CHARACTERS.get(key, "")
        if self.keys.isdisjoint(("left shift", "right shift")):
            return key
        return _SHIFTED[_PLAIN.index(key)] if key in _PLAIN else key.upper()

    def move_mouse(self, item: Input) -> tuple[int, int]:
        """Moves the mouse to an input's `at`, and returns how far it went."""
        old = self.mouse
        if "at" in item:
            self.mouse = (round(item["at"][0]), round(item["at"][1]))
        return self.mouse[0] - old[0], self.mouse[1] - old[1]


class InputTarget(ABC):
    """Breaks inputs down into presses, releases and uses of the mouse, for a library to act on."""

    def __init__(self) -> None:
        self._controls = Controls()

    def deliver(self, item: Input) -> None:
        if "press" in item:
            self._press(item["press"], self._controls.character(item["press"]))
        elif "release" in item:
            self._release(item["release"])
        elif "text" in item:
            for character in item["text"]:
                self._press(_key_for(character), character.replace("\n", "\r"))
                self._release(_key_for(character))
        else:
            self._use_mouse(item)

    @abstractmethod
    def _press(self, key: str, character: str) -> None: ...

    @abstractmethod
    def _release(self, key: str) -> None: ...

    @abstractmethod
    def _use_mouse(self, item: Input) -> None: ...


def _key_for(character: str) -> str:
    """Returns the key that types a character."""
    if character in _SHIFTED:
        return _PLAIN[_SHIFTED.index(character)]
    return {" ": "space", "\n": "return", "\t": "tab"}.get(character) or character.lower()[0]


def pen_input(action: str, at: tuple[int, int], button: int = 1) -> Input:
    return {"pen": action, "at": list(at), **({"button": button} if button != 1 else {})}


def without_passing_moves(inputs: list[Input]) -> list[Input]:
    """Keeps the last of each run of mouse moves. A mouse may report a thousand times a second."""
    following = [*inputs[1:], {}]
    return [
        item for item, after in zip(inputs, following) if not item.get("pen") == after.get("pen") == "move"
    ]
