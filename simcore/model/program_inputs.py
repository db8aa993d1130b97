"""The inputs that a program takes: keys, text, the mouse and joysticks."""

from collections.abc import Sequence
from string import ascii_lowercase, digits, punctuation

from simcore.errors import closest_match, suggest
from simcore.model.inputs import Hold, Input, Joystick, KeyInput, Pen, Plug, Press, Release, Text, Unplug
from simcore.model.problems import Problem

# pygame's names, as `pygame.key.name` gives them. Those in brackets are on the keypad, as are `enter` and
# `equals`. A key that bears a sign or a letter, on any keyboard, is named by it.
KEY_NAMES = frozenset(
    (
        *ascii_lowercase,
        *digits,
        *"-=[]\\;'`,./",
        *("left", "right", "up", "down", "space", "return", "escape", "backspace", "tab", "enter", "equals"),
        *("insert", "delete", "home", "end", "page up", "page down", "caps lock", "numlock", "scroll lock"),
        *("print screen", "sys req", "break", "menu", "application", "help", "clear", "alt gr"),
        *(f"{side} {key}" for side in ("left", "right") for key in ("shift", "ctrl", "alt", "meta")),
        *(f"f{number}" for number in range(1, 16)),
        *(f"[{sign}]" for sign in f"{digits}/*-+."),
    )
)


def check_program_inputs(inputs: Sequence[Input], *place: str | int) -> None:
    for number, item in enumerate(inputs):
        kind = type(item).__name__.lower()
        match item:
            case KeyInput(who=str()):
                raise Problem("a program has no characters", *place, number, "who")
            case Press(press=key) | Release(release=key) | Hold(hold=key):
                _check_key(key, *place, number, kind)
            case Pen(pen="cancel" | "abort"):
                raise Problem("a program's mouse has only `down`, `move` and `up`", *place, number, kind)
            case Pen(pen="down" | "move", at=None, by=None):
                raise Problem(f"is required for the pen's `{item.pen}`", *place, number, "at")
            case Joystick():
                _check_joystick(item, *place, number)
            case Pen() | Text() | Plug() | Unplug():
                pass
            case _:
                message = "a program takes only press, release, hold, text, pen, joystick, plug and unplug"
                raise Problem(message, *place, number, kind)


def _check_key(key: str, *place: str | int) -> None:
    if key not in KEY_NAMES and not (len(key) == 1 and (key > "\xa0" or key in punctuation)):
        longer = (name for name in KEY_NAMES if len(name) > 1)
        hint = suggest(key, longer) if closest_match(key, KEY_NAMES) else ""
        raise Problem(f"unknown key {key!r}{hint or '; a program has the names of pygame.key.name'}", *place)


def _check_joystick(item: Joystick, *place: str | int) -> None:
    if [item.button, item.axis, item.hat].count(None) != 2:
        raise Problem("needs exactly one of button, axis, hat", *place)
    if item.button is not None and item.value not in (0, 1):
        raise Problem("must be 0 or 1 for a button", *place, "value")
    if isinstance(item.value, tuple) != (item.hat is not None):
        raise Problem("must be [x, y] for a hat, and a number for an axis", *place, "value")
