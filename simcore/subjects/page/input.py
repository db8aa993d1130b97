"""Turns a script's inputs into DOM events, and a player's real events into a script's inputs."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from string import ascii_lowercase, digits
from typing import Any

from simcore.errors import ScenarioError
from simcore.probe.controls import SIDEWAYS_WHEEL, WHEEL, Input, InputTarget, pen_input, shortened
from simcore.subjects.protocol import Controls

Event = dict[str, Any]

_MODIFIERS = {"shift": ("Shift", 16), "ctrl": ("Control", 17), "alt": ("Alt", 18), "meta": ("Meta", 91)}
# By pygame's name for a key, the DOM's `code` and `keyCode`.
_KEYS = {
    **{letter: (f"Key{letter.upper()}", ord(letter.upper())) for letter in ascii_lowercase},
    **{digit: (f"Digit{digit}", ord(digit)) for digit in digits},
    **{f"[{digit}]": (f"Numpad{digit}", 96 + int(digit)) for digit in digits},
    **{f"f{number}": (f"F{number}", 111 + number) for number in range(1, 16)},
    **{f"left {name}": (f"{code}Left", number) for name, (code, number) in _MODIFIERS.items()},
    **{f"right {name}": (f"{code}Right", number) for name, (code, number) in _MODIFIERS.items()},
    "backspace": ("Backspace", 8), "tab": ("Tab", 9), "return": ("Enter", 13), "enter": ("NumpadEnter", 13),
    "break": ("Pause", 19), "caps lock": ("CapsLock", 20), "escape": ("Escape", 27), "space": ("Space", 32),
    "page up": ("PageUp", 33), "page down": ("PageDown", 34), "end": ("End", 35), "home": ("Home", 36),
    "left": ("ArrowLeft", 37), "up": ("ArrowUp", 38), "right": ("ArrowRight", 39), "down": ("ArrowDown", 40),
    "insert": ("Insert", 45), "delete": ("Delete", 46), "[*]": ("NumpadMultiply", 106),
    "[+]": ("NumpadAdd", 107), "[-]": ("NumpadSubtract", 109), "[.]": ("NumpadDecimal", 110),
    "[/]": ("NumpadDivide", 111), ";": ("Semicolon", 186), "=": ("Equal", 187), ",": ("Comma", 188),
    "-": ("Minus", 189), ".": ("Period", 190), "/": ("Slash", 191), "`": ("Backquote", 192),
    "[": ("BracketLeft", 219), "\\": ("Backslash", 220), "]": ("BracketRight", 221), "'": ("Quote", 222),
}  # fmt: skip
_NAMES = {code: name for name, (code, _) in _KEYS.items()}
_BUTTONS = {1: 0, 2: 1, 3: 2, 6: 3, 7: 4}  # The DOM's number for each of a script's,
_BUTTON_BITS = {1: 1, 2: 4, 3: 2, 6: 8, 7: 16}  # and its bit in `buttons`.
_NOTCH = 100  # px that the wheel scrolls.
_REPEAT_AFTER, _REPEAT_EVERY = 30, 2  # Ticks.

_KEY_WORDS = {
    **{code.upper(): name for code, name in _NAMES.items() if len(name) > 1 or name.isalnum()},
    **{name.upper(): name for name in ("left", "right", "up", "down", *ascii_lowercase)},
    **{str(_KEYS[name][1]): name for name in ("left", "right", "up", "down", "space", "return", *"wasd")},
    " ": "space",
    "ESC": "escape",
}
_KEY_WORD = re.compile(
    r"""(?ix) (?: key(?:down|up)[-_] | key(?:s|codes?)?\.(?:key_)? | key(?:code)?\s*[=!]==?\s* | case\s+
    | ["'] | \b(?=arrow|(?-i:Key[A-Z]|Space)\b) ) ["']? (\w+|\ (?=["']))"""
)


def find_controls(files: Iterable[Path]) -> Controls:
    """Any page may take clicks, since an editor can wire a button with no code."""
    code = "\n".join(file.read_text("latin-1") for file in files)
    words = _KEY_WORD.findall(code) if re.search(r"(?i)key(down|up|board|press|code)|onkey", code) else []
    words += ["left", "right", "up", "down", "space"] if "createCursorKeys" in code else []
    return Controls(sorted({_KEY_WORDS[word.upper()] for word in words if word.upper() in _KEY_WORDS}), True)


class Devices(InputTarget):
    """The keyboard, and the mouse or a finger."""

    def __init__(self, is_touch: bool) -> None:
        super().__init__()
        self._is_touch = is_touch
        self._events: list[Event] = []
        self._repeating: Event | None = None
        self._ticks_held = 0

    def events_of(self, inputs: Iterable[Input]) -> list[Event]:
        """Returns the events of the next tick, in which the last key that is held may repeat."""
        self._ticks_held += 1
        for item in inputs:
            self.deliver(item)
        if self._repeating and self._ticks_held >= _REPEAT_AFTER and not self._ticks_held % _REPEAT_EVERY:
            self._events.append(self._repeating | {"repeat": True})
        events, self._events = self._events, []
        return events

    def inputs_of(self, played: Iterable[Event]) -> list[Input]:
        inputs = shortened([item for event in played for item in self._read(event)], self._controls)
        return [{key: item[key] for key in item if key != "by"} for item in inputs]

    def _read(self, event: Event) -> Iterator[Input]:
        kind, at = event["type"], tuple(map(round, event.get("at", ())))
        if kind == "blur":  # The window will not be told when they are let go.
            yield from ({"release": key} for key in sorted(self._controls.keys))
        elif kind.startswith("key") and (name := _NAMES.get(event["code"])):
            types = {"types": event["key"]} if len(event["key"]) == 1 else {}
            yield {"press": name, **types} if kind == "keydown" else {"release": name}
        elif kind == "wheel":
            button = (5 if event["deltaY"] > 0 else 4) if event["deltaY"] else 9 if event["deltaX"] > 0 else 8
            yield from (pen_input(action, at, button) for action in ("down", "up"))
        elif kind == "pointermove" and (event["buttons"] or not self._is_touch):
            yield pen_input("move", at) | {"by": [0, 0]}
        elif kind in ("pointerdown", "pointerup", "pointercancel"):
            button = next((own for own, theirs in _BUTTONS.items() if theirs == event["button"]), 1)
            yield pen_input("down" if kind == "pointerdown" else "up", at, button)

    def _press(self, key: str, character: str) -> None:
        self._controls.keys.add(key)
        self._repeating, self._ticks_held = self._key_event("keydown", key, character), 0
        self._events.append(self._repeating)

    def _release(self, key: str) -> None:
        self._controls.keys.discard(key)
        self._events.append(event := self._key_event("keyup", key, self._controls.character(key)))
        if self._repeating and self._repeating["code"] == event["code"]:
            self._repeating = None

    def _key_event(self, kind: str, key: str, character: str) -> Event:
        code, number = _KEYS.get(key, ("", 0))
        plain = key if len(key) == 1 else re.sub(r"^Numpad|(?<!Arrow)(Left|Right)$", "", code)
        is_text = character.isprintable() and character != ""
        text = character if is_text or character == "\r" else ""
        return self._event(kind, code=code, keyCode=number, key=character if is_text else plain, text=text)

    def _use_mouse(self, item: Input) -> None:
        controls, action, button = self._controls, item["pen"], item.get("button", 1)
        dx, dy = controls.move_mouse(item)
        at = {"clientX": controls.mouse[0], "clientY": controls.mouse[1]}
        at |= {"screenX": controls.mouse[0], "screenY": controls.mouse[1]}
        if (dx or dy) and (controls.buttons or not self._is_touch):
            self._events.append(self._event("move", **at, movementX=dx, movementY=dy))
        if button not in _BUTTONS and action == "down":
            deltas = {
                "deltaX": _NOTCH * SIDEWAYS_WHEEL.get(button, 0),
                "deltaY": -_NOTCH * WHEEL.get(button, 0),
            }
            self._events.append(self._event("wheel", **at, **deltas))
        elif button in _BUTTONS and action != "move" and (action == "down") != (button in controls.buttons):
            controls.buttons ^= {button}
            self._events.append(self._event(action, **at, button=_BUTTONS[button]))

    def _use_joystick(self, item: Input) -> None:
        raise ScenarioError("script: a page has no joysticks")

    def _event(self, kind: str, **details: Any) -> Event:
        held = {f"{name}Key": True for name in _MODIFIERS if self._controls.holds(name)}
        return {
            "type": kind,
            "buttons": sum(map(_BUTTON_BITS.__getitem__, self._controls.buttons)),
            **held,
            **details,
        }
