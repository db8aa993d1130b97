"""Binds a level's moves and actions to keys of the keyboard, for one player or two."""

from collections.abc import Sequence
from typing import Any

_MOVES = ("left", "right", "up", "down", "jump")
# Each is a `KeyboardEvent.code`. None of the letters is one of the page's own shortcuts.
_ARROWS = ("ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Space")
_LETTERS = ("KeyA", "KeyD", "KeyW", "KeyS", "KeyQ")
_ACTIONS = ("KeyX", "KeyZ", "KeyV", "KeyN", "KeyM", "Digit6", "Digit7", "Digit8", "Digit9")
_SECOND_ACTIONS = ("KeyE", "Digit1", "Digit2", "Digit3", "Digit4", "Digit5")


def bind_controls(players: Sequence[str | None], actions: Sequence[str]) -> list[dict[str, Any]]:
    """Returns a control for each key of each player. None stands for the hero.

    A lone player has both the arrows and WASD. What no key is left for is played by its button alone.
    """
    layouts = [
        [[code] for code in (*_ARROWS, *_ACTIONS)],
        [[code] for code in (*_LETTERS, *_SECOND_ACTIONS)],
    ]
    if len(players) == 1:
        for codes, letter in zip(layouts[0], _LETTERS[:4], strict=False):
            codes.append(letter)
    controls = []
    for who in players:
        layout = iter(layouts.pop(0) if layouts else [])
        for key in (*_MOVES, *actions):
            controls.append({"key": key, "who": who, "codes": next(layout, []), "isAction": key in actions})
    return controls
