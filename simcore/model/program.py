"""A user's own program, as the subject of a scenario."""

from collections.abc import Sequence
from os import PathLike, fspath
from string import ascii_lowercase, digits
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, PrivateAttr, model_validator

from simcore.errors import closest_match, suggest
from simcore.model.base import Flag, Table, one_of
from simcore.model.conditions import Condition, check_on_variables
from simcore.model.inputs import Hold, Input, KeyInput, Pen, Press, Release, Text
from simcore.model.problems import Problem

# pygame's names, as `pygame.key.name` gives them. Those in brackets are on the keypad, and so is `enter`.
KEY_NAMES = frozenset(
    (
        *ascii_lowercase,
        *digits,
        *"-=[]\\;'`,./",
        *("left", "right", "up", "down", "space", "return", "escape", "backspace", "tab", "enter"),
        *("insert", "delete", "home", "end", "page up", "page down", "caps lock"),
        *(f"{side} {key}" for side in ("left", "right") for key in ("shift", "ctrl", "alt")),
        *(f"f{number}" for number in range(1, 13)),
        *(f"[{sign}]" for sign in f"{digits}/*-+."),
    )
)

_Text = Annotated[str, Field(strict=True, max_length=4096, pattern=r"^[^\x00]*$")]
_Word = Annotated[_Text, Field(min_length=1)]
_Path = Annotated[_Word, BeforeValidator(lambda path: fspath(path) if isinstance(path, PathLike) else path)]


class Program(Table):
    """A pygame, Arcade or pymunk game, which runs unmodified in a process of its own."""

    run: _Path | None = Field(None, description="The game's entry file.")
    module: _Word | None = Field(None, description="The game's entry module, as for `python -m`.")
    args: list[_Text] = []
    cwd: _Path | None = Field(None, description="By default the entry file's folder.")
    python: _Path | None = Field(None, description="The game's interpreter; by default simcore's.")
    watch: list[_Word] = Field([], description="Patterns on the names to compare; by default all.")
    ignore: list[_Word] = Field([], description="Patterns on the names to leave out.")
    screen: Flag = Field(False, description="Also compares a hash of each tick's pixels.")
    timeout: Annotated[float, Field(strict=True, gt=0, le=86400)] = Field(
        30.0, description="Real seconds without a frame, after which the game is taken to hang."
    )
    win: Condition | None = None
    lose: Condition | None = None

    _from_replay: bool = PrivateAttr(False)  # Then it is never run: a replay may come from anyone.

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        one_of(self, "run", "module")
        for key, condition in (("win", self.win), ("lose", self.lose)):
            if condition:
                check_on_variables(condition, key)
        return self


def check_program_inputs(inputs: Sequence[Input], *place: str | int) -> None:
    """Checks that a script holds only keys, text and the mouse."""
    for number, item in enumerate(inputs):
        kind = type(item).__name__.lower()
        match item:
            case KeyInput(who=str()):
                raise Problem("a program has no characters", *place, number, "who")
            case Press(press=key) | Release(release=key) | Hold(hold=key):
                _check_key(key, *place, number, kind)
            case Pen(pen="cancel" | "abort"):
                raise Problem("a program's mouse has only `down`, `move` and `up`", *place, number, kind)
            case Pen(pen="down" | "move", at=None):
                raise Problem(f"is required for the pen's `{item.pen}`", *place, number, "at")
            case Pen() | Text():
                pass
            case _:
                raise Problem("a program takes only press, release, hold, text and pen", *place, number, kind)


def _check_key(key: str, *place: str | int) -> None:
    """A letter of any alphabet is the name of its key."""
    if key not in KEY_NAMES and not (len(key) == 1 and key > "\xa0"):
        longer = (name for name in KEY_NAMES if len(name) > 1)
        hint = suggest(key, longer) if closest_match(key, KEY_NAMES) else ""
        raise Problem(f"unknown key {key!r}{hint or '; a program has the names of pygame.key.name'}", *place)
