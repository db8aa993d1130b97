"""The keyboard, mouse and joysticks as a script drives them, whatever the library."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

Input = dict[str, Any]  # As in a script, but with no `hold`, and with a mouse button's number.

WHEEL = {4: 1, 5: -1}  # From the button's number to the way that it scrolls.
SIDEWAYS_WHEEL = {8: -1, 9: 1}

_XBOX_PAD = {
    "name": "Xbox 360 Controller",
    "buttons": 11,
    "axes": 6,
    "hats": 1,
    "guid": "030000005e0400008e02000014010000",
    "mapping": "a:b0,b:b1,x:b2,y:b3,leftshoulder:b4,rightshoulder:b5,back:b6,start:b7,guide:b8,leftstick:b9,"
    "rightstick:b10,leftx:a0,lefty:a1,lefttrigger:a2,rightx:a3,righty:a4,righttrigger:a5,"
    "dpup:h0.1,dpright:h0.2,dpdown:h0.4,dpleft:h0.8",
}
_PLAIN, _SHIFTED = "`1234567890-=[]\\;',./", '~!@#$%^&*()_+{}|:"<>?'  # A US keyboard.
_CHARACTERS = {"space": " ", "return": "\r", "enter": "\r", "tab": "\t", "backspace": "\b", "escape": "\x1b"}


class Controls:
    """Which keys and buttons are down, and where the mouse is."""

    def __init__(self) -> None:
        self.keys: set[str] = set()
        self.buttons: set[int] = set()
        self.mouse = (0, 0)
        self.caps_lock = False

    def holds(self, modifier: str) -> bool:
        return f"left {modifier}" in self.keys or f"right {modifier}" in self.keys

    def toggle_lock(self, key: str) -> None:
        self.caps_lock ^= key == "caps lock" and key not in self.keys

    def character(self, key: str) -> str:
        """Returns what a key types on a US keyboard: "" for nothing, and a control code with Ctrl."""
        if self.holds("ctrl") or self.holds("meta"):
            return chr(ord(key) & 31) if len(key) == 1 and "a" <= key <= "z" and self.holds("ctrl") else ""
        if len(key) == 3 and key[0] == "[":  # The keypad.
            return key[1]
        if len(key) > 1:
            return _CHARACTERS.get(key, "")
        if key in _PLAIN:
            return _SHIFTED[_PLAIN.index(key)] if self.holds("shift") else key
        return self.cased(key)

    def cased(self, letter: str) -> str:
        return letter.upper() if self.holds("shift") != self.caps_lock else letter

    def move_mouse(self, item: Input) -> tuple[int, int]:
        """Moves the mouse as an input's `at` and `by` say, and returns how far it went."""
        (x, y), (dx, dy) = self.mouse, _whole(item.get("by", (0, 0)))
        self.mouse = _whole(item.get("at", (x + dx, y + dy)))
        return (dx, dy) if "by" in item else (self.mouse[0] - x, self.mouse[1] - y)


class InputTarget(ABC):
    """Breaks inputs down into presses, releases and uses of the mouse, for a library to act on."""

    def __init__(self) -> None:
        self._controls = Controls()

    def deliver(self, item: Input) -> None:
        if "press" in item:
            self._controls.toggle_lock(item["press"])
            self._press(item["press"], item.get("types", self._controls.character(item["press"])))
        elif "release" in item:
            self._release(item["release"])
        elif "text" in item:
            for character in item["text"]:
                self._press(_key_for(character), character.replace("\n", "\r"))
                self._release(_key_for(character))
        elif "pen" in item:
            self._use_mouse(item)
        else:
            self._use_joystick(item)

    @abstractmethod
    def _use_joystick(self, item: Input) -> None:
        """Acts on a `plug`, an `unplug` or a `joystick`."""

    @abstractmethod
    def _press(self, key: str, character: str) -> None: ...

    @abstractmethod
    def _release(self, key: str) -> None: ...

    @abstractmethod
    def _use_mouse(self, item: Input) -> None: ...


def _whole(point: Sequence[float]) -> tuple[int, int]:
    return round(point[0]), round(point[1])


def _key_for(character: str) -> str:
    """Returns the key that types a character."""
    if character in _SHIFTED:
        return _PLAIN[_SHIFTED.index(character)]
    return {" ": "space", "\n": "return", "\t": "tab"}.get(character) or character.lower()[0]


def pen_input(action: str, at: tuple[int, int], button: int = 1) -> Input:
    return {"pen": action, "at": list(at), **({"button": button} if button != 1 else {})}


def shortened(played: list[Input], controls: Controls) -> list[Input]:
    """Returns a tick's real input as a script has it. Each move must come with its `by`.

    A run of moves becomes one, as a mouse may report a thousand times a second. A `by` or a `types` is left
    out where it follows from the controls.
    """
    inputs: list[Input] = []
    for item in played:
        if inputs and inputs[-1].get("pen") == item.get("pen") == "move":
            item = {**item, "by": [a + b for a, b in zip(inputs.pop()["by"], item["by"])]}
        inputs.append(dict(item))
    controls = deepcopy(controls)
    for item in inputs:
        if "press" in item:
            usual = controls.character(item["press"])
            if item.get("types") in (usual, usual if usual.isprintable() else ""):
                del item["types"]
            controls.toggle_lock(item["press"])
            controls.keys.add(item["press"])
        elif "release" in item:
            controls.keys.discard(item["release"])
        elif "at" in item and list(controls.move_mouse({"at": item["at"]})) == item.get("by"):
            del item["by"]
    return inputs


def joystick_of(plug: Input) -> Input:
    """Returns a `plug` with all that it leaves out."""
    return {**_XBOX_PAD, **plug}


def plugged_at_start(script: list[Input]) -> list[Input]:
    """Returns a `plug` for each joystick that is plugged in at tick 0, or that is used before any `plug`."""
    first: dict[int, Input] = {}
    for item in script:
        for key in item.keys() & {"plug", "unplug", "joystick"}:
            first.setdefault(item[key], item if key == "plug" else {"plug": item[key]})
    return [joystick_of(first[number]) for number in sorted(first) if not first[number].get("tick")]
