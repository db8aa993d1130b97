"""The inputs of a script. Each class is named for the key that marks it in a file."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Discriminator, Field, Tag, TypeAdapter

from simcore import limits
from simcore.errors import suggest
from simcore.model.base import Controls, Coordinate, Count, Name, Point, Tick, Ticks, any_case, fold_keys
from simcore.model.names import LevelNames
from simcore.model.problems import Problem

KEY_MEANINGS = {
    key: meaning
    for meaning, others in {
        "left": ("a", "keya", "arrowleft"),
        "right": ("d", "keyd", "arrowright"),
        "up": ("w", "keyw", "arrowup"),
        "down": ("s", "keys", "arrowdown"),
        "jump": ("space", " "),
    }.items()
    for key in (meaning, *others)
}
EVENT_TYPES = (
    "jump",
    "land",
    "pickup",
    "touch",
    "crushed",
    "out",
    "won",
    "lost",
    "stroke_added",
    "stroke_refused",
)
PLACE_EVENT_TYPES = ("placed", "place_refused")  # A script may emit these too, as released ones could.


def meaning_of(key: str) -> str:
    """Returns the built-in key that this is another name for, or else the key itself."""
    return KEY_MEANINGS.get(key, key)


def _new_key(key: str) -> str:
    if key.lower() in KEY_MEANINGS:
        raise Problem(f"{key!r} is a built-in key; choose another word")
    return key.lower()


def _own_event(text: str) -> str:
    if text in EVENT_TYPES:
        raise Problem(f"{text!r} is one of simcore's own events; choose another word")
    return text


Action = Annotated[Name, AfterValidator(_new_key)]
_Key = Annotated[Name, AfterValidator(str.lower)]
_PenAction = Literal["down", "move", "up", "cancel", "abort"]
_Characters = Annotated[str, Field(strict=True, max_length=4096, pattern=r"^[^\x00]*$")]
_JoystickNumber = Annotated[Count, Field(lt=16)]
_Part = Annotated[Count, Field(lt=256)]  # SDL numbers a joystick's buttons, axes and hats with a byte.
_Level = Annotated[float, Field(strict=True, ge=-1, le=1)]
_ButtonName = Literal[
    "left", "middle", "right", "wheel_up", "wheel_down", "back", "forward", "wheel_left", "wheel_right"
]
BUTTONS: tuple[str, ...] = get_args(_ButtonName)  # Numbered from 1. The first seven are as in pygame.
_Button = Annotated[
    _ButtonName,
    any_case(_ButtonName),
    BeforeValidator(
        lambda value: BUTTONS[value - 1] if type(value) is int and 0 < value <= len(BUTTONS) else value,
        json_schema_input_type=_ButtonName | Literal[1, 2, 3, 4, 5, 6, 7, 8, 9],
    ),
]


@dataclass(frozen=True)
class _Stamped:
    __pydantic_config__: ClassVar[ConfigDict] = ConfigDict(extra="forbid", revalidate_instances="always")

    _: KW_ONLY
    tick: Tick | None = None  # Required in a script; Simulation.step fills it in.


@dataclass(frozen=True)
class KeyInput(_Stamped):
    _: KW_ONLY
    who: Name | None = None  # A character's id; the hero if None.


@dataclass(frozen=True)
class Press(KeyInput):
    """A key goes down."""

    press: _Key
    types: _Characters | None = None  # Into a program. If None, what it types on a US keyboard.


@dataclass(frozen=True)
class Release(KeyInput):
    """A key comes up."""

    release: _Key


@dataclass(frozen=True)
class Hold(KeyInput):
    """A key goes down, and comes up so many ticks later."""

    hold: _Key
    ticks: Ticks
    types: _Characters | None = None


@dataclass(frozen=True)
class Pen(_Stamped):
    """One sample of a recorded touch, or of a program's mouse."""

    pen: Annotated[_PenAction, any_case(_PenAction)]
    at: Point | None = None
    pointer: Count = 0
    button: _Button | None = None  # Only a program has buttons. Left if None.
    by: Point | None = None  # How far a program's mouse moved, which a grabbed pointer does not show.


@dataclass(frozen=True)
class Text(_Stamped):
    """Types these characters into a program."""

    text: Annotated[str, Field(strict=True, min_length=1, max_length=4096)]


@dataclass(frozen=True)
class Joystick(_Stamped):
    """Moves one button (0 or 1), axis (-1 to 1) or hat ([x, y], with y up) of a program's joystick."""

    joystick: _JoystickNumber
    value: _Level | tuple[Literal[-1, 0, 1], Literal[-1, 0, 1]]
    button: _Part | None = None
    axis: _Part | None = None
    hat: _Part | None = None


@dataclass(frozen=True)
class Plug(_Stamped):
    """Plugs a joystick in: at tick 0, before the program starts. By default it is an Xbox 360 pad."""

    plug: _JoystickNumber
    name: _Characters | None = None
    buttons: _Part | None = None
    axes: _Part | None = None
    hats: _Part | None = None
    guid: Annotated[str, Field(pattern="^[0-9a-f]{32}$")] | None = None
    mapping: _Characters | None = None  # As SDL writes it: "a:b0,leftx:a0". Empty if it is no controller.


@dataclass(frozen=True)
class Unplug(_Stamped):
    """Pulls a joystick out."""

    unplug: _JoystickNumber


@dataclass(frozen=True)
class Stroke(_Stamped):
    """A whole touch within one tick."""

    stroke: Annotated[list[Point], Field(min_length=1, max_length=limits.STROKE_POINTS)]


@dataclass(frozen=True)
class Curve(_Stamped):
    """A stroke along the Bézier curve with these control points."""

    curve: Controls


@dataclass(frozen=True)
class Place(_Stamped):
    """Puts a copy of a prefab into the level."""

    place: Name
    at: Point
    angle: Coordinate | None = None  # The prefab's own if None.


@dataclass(frozen=True)
class Set(_Stamped):
    """Gives a character or a dynamic body a velocity."""

    set: Name
    velocity: Point


@dataclass(frozen=True)
class Remove(_Stamped):
    """Takes all that has this name out of the world."""

    remove: Name


@dataclass(frozen=True)
class Wake(_Stamped):
    """Sets the waiting bodies with this name going."""

    wake: Name


@dataclass(frozen=True)
class Emit(_Stamped):
    """Makes an event of this type."""

    emit: Annotated[Name, AfterValidator(_own_event)]


_KINDS = (
    Press,
    Release,
    Hold,
    Pen,
    Stroke,
    Curve,
    Set,
    Remove,
    Wake,
    Emit,
    Text,
    Place,
    Joystick,
    Plug,
    Unplug,
)
_KEYS = {kind.__name__.lower(): {field.name for field in fields(kind)} for kind in _KINDS}
_ALL_KEYS = set().union(*_KEYS.values())


def _one_kind(value: Any) -> Any:
    if isinstance(value, _Stamped):
        return value
    if not isinstance(value, Mapping):
        raise Problem('must be a table, such as { tick = 0, press = "right" }')
    table = fold_keys(value, _ALL_KEYS)
    kinds = [key for key in table if key in _KEYS]
    if len(kinds) != 1:
        raise Problem(f"needs exactly one of {', '.join(_KEYS)}; found {' and '.join(kinds) or 'none'}")
    for key in table:
        if key not in _KEYS[kinds[0]]:
            raise Problem(f"does not go with `{kinds[0]}`", key)
    return table


def _tag(value: Any) -> str:
    keys = value if isinstance(value, Mapping) else vars(value)
    return next(f"<{key}>" for key in keys if key in _KEYS)


Input = Annotated[
    Annotated[Press, Tag("<press>")]
    | Annotated[Release, Tag("<release>")]
    | Annotated[Hold, Tag("<hold>")]
    | Annotated[Pen, Tag("<pen>")]
    | Annotated[Stroke, Tag("<stroke>")]
    | Annotated[Curve, Tag("<curve>")]
    | Annotated[Set, Tag("<set>")]
    | Annotated[Remove, Tag("<remove>")]
    | Annotated[Wake, Tag("<wake>")]
    | Annotated[Emit, Tag("<emit>")]
    | Annotated[Text, Tag("<text>")]
    | Annotated[Place, Tag("<place>")]
    | Annotated[Joystick, Tag("<joystick>")]
    | Annotated[Plug, Tag("<plug>")]
    | Annotated[Unplug, Tag("<unplug>")],
    Discriminator(_tag),
    BeforeValidator(_one_kind),
]


@cache
def script_adapter() -> TypeAdapter[list[Input]]:
    return TypeAdapter(list[Input])


def check_key(key: str, names: LevelNames, *place: str | int) -> None:
    if key not in KEY_MEANINGS and key not in names.actions:
        raise Problem(f"unknown key {key!r}{suggest(key, {*KEY_MEANINGS, *names.actions} - {' '})}", *place)


def check_inputs(inputs: Sequence[Input], names: LevelNames, *place: str | int) -> None:
    """Checks what the schema of one input cannot: its keys together, and its names against the level."""
    for number, item in enumerate(inputs):
        for key in ("text", "joystick", "plug", "unplug", "button", "by", "types"):
            if getattr(item, key, None) is not None:
                raise Problem("is only for a `program`", *place, number, key)
        match item:
            case Pen(pen="down" | "move", at=None):
                raise Problem(f"is required for the pen's `{item.pen}`", *place, number, "at")
            case Press(press=key) | Release(release=key) | Hold(hold=key):
                check_key(key, names, *place, number, type(item).__name__.lower())
                if item.who:
                    names.check_character(item.who, *place, number, "who")
            case Place():
                names.check_placeable(item.place, *place, number, "place")
            case Set():
                names.check_dynamic(item.set, *place, number, "set")
            case Remove():
                names.check_removable(item.remove, *place, number, "remove")
            case Wake():
                names.check_waiting(item.wake, *place, number, "wake")
