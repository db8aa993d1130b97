"""The inputs that a program takes: keys, text, the mouse and joysticks."""

from collections.abc import Sequence
from string import punctuation

from simcore.errors import closest_match, suggest
from simcore.model.inputs import Hold, Input, Joystick, KeyInput, Pen, Plug, Press, Release, Text, Unplug
from simcore.model.problems import Problem
from simcore.probe.controls import joystick_of
from simcore.probe.keys import KEYS


def check_program_inputs(inputs: Sequence[Input], *place: str | int) -> None:
    plugs: dict[int, Plug] = {}
    for number, item in sorted(enumerate(inputs), key=lambda entry: entry[1].tick or 0):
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
                _check_joystick(item, plugs.get(item.joystick, Plug(0)), *place, number)
            case Plug():
                plugs.setdefault(item.plug, item)
            case Unplug():
                plugs.pop(item.unplug, None)
            case Pen() | Text():
                pass
            case _:
                message = "a program takes only press, release, hold, text, pen, joystick, plug and unplug"
                raise Problem(message, *place, number, kind)


def _check_key(key: str, *place: str | int) -> None:
    """A key that bears a sign or a letter, on any keyboard, is named by it."""
    if key not in KEYS and not (len(key) == 1 and (key > "\xa0" or key in punctuation)):
        longer = (name for name in KEYS if len(name) > 1)
        hint = suggest(key, longer) if closest_match(key, KEYS) else ""
        raise Problem(f"unknown key {key!r}{hint or '; a program has the names of pygame.key.name'}", *place)


def _check_joystick(item: Joystick, plug: Plug, *place: str | int) -> None:
    if [item.button, item.axis, item.hat].count(None) != 2:
        raise Problem("needs exactly one of button, axis, hat", *place)
    if item.button is not None and item.value not in (0, 1):
        raise Problem("must be 0 or 1 for a button", *place, "value")
    if isinstance(item.value, tuple) != (item.hat is not None):
        raise Problem("must be [x, y] for a hat, and a number for an axis", *place, "value")
    described = joystick_of({key: value for key, value in vars(plug).items() if value is not None})
    for part, parts in (("button", "buttons"), ("axis", "axes"), ("hat", "hats")):
        if (number := getattr(item, part)) is not None and number >= described[parts]:
            message = f"the joystick has {parts} = {described[parts]}, counted from 0; `plug` can set that"
            raise Problem(message, *place, part)
