"""Reading a trace that any engine wrote, into simcore's axes, units, ticks and names."""

import json
import reprlib
from collections.abc import Mapping
from dataclasses import fields
from math import isfinite
from pathlib import Path
from typing import Annotated, Any

import msgpack
from pydantic import Field

from simcore import limits
from simcore.errors import ReplayError, ScenarioError, one_line, suggest
from simcore.files import FilePath, os_errors_as, read_text
from simcore.model.base import Document, Flag, Name, Point
from simcore.model.problems import Problem, check_nesting
from simcore.model.variables import Value
from simcore.replay.frames import BodyState, Event, Frame
from simcore.replay.records import MAGIC
from simcore.replay.replay import load_replay
from simcore.replay.run import Run
from simcore.replay.trace import Trace

_CONVERSION_ERROR = 1e-8  # px. More than the rounding of a flip and a scale anywhere within our limits.
_MAX_NUMBER = 1e100  # So that scaling a value, or subtracting two, stays finite.
# Those that are read, and those that `simcore dump` writes though a trace does not use them.
_FRAME_KEYS = {"tick", "bodies", "events", "vars", "drawing", "removed", "tiles"}
_BODY_KEYS = {field.name for field in fields(BodyState)}
_EXAMPLE = '{"tick": 0, "bodies": {"hero": {"x": 16, "y": 79}}}'


class Conversion(Document):
    """How another engine's trace maps onto simcore's world."""

    y_down: Flag = False
    origin: Point = (0.0, 0.0)
    scale: Annotated[float, Field(strict=True, gt=0, le=1e9)] = 1.0
    tick_offset: Annotated[int, Field(strict=True)] = 0
    rename: dict[Name, Name] = {}


def load_trace(
    path: FilePath,
    *,
    y_down: bool = False,
    origin: tuple[float, float] = (0.0, 0.0),
    scale: float = 1.0,
    tick_offset: int = 0,
    rename: Mapping[str, str] | None = None,
) -> Trace:
    """Reads JSON Lines, a frame a line.

    `origin` is the trace's point that is (0, 0) here, `scale` the pixels to one of its units, and `rename`
    maps its body names to ours. `y_down` mirrors y and angles. `tick_offset` is added to each tick.
    """
    conversion = Conversion(
        y_down=y_down, origin=origin, scale=scale, tick_offset=tick_offset, rename=rename or {}
    )
    return read_trace(Path(path), conversion)


def is_replay(file: Path) -> bool:
    """Tells whether a file is named as a replay, or begins as one."""
    with os_errors_as(file, "read", ReplayError), file.open("rb") as stream:
        return file.suffix.lower() == ".replay" or msgpack.packb(MAGIC) in stream.read(24)


def load_run(path: FilePath, conversion: Conversion | None = None) -> Run:
    """Reads a replay or a trace, told apart by what the file holds."""
    file = Path(path)
    return load_replay(file) if is_replay(file) else read_trace(file, conversion or Conversion())


def read_trace(path: Path, conversion: Conversion) -> Trace:
    try:
        text = read_text(path)
    except ScenarioError as error:
        raise ReplayError(str(error)) from None
    reader = _TraceParser(conversion)
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                reader.add(_parse_line(line))
        except Problem as problem:
            place = ".".join(map(str, problem.place))
            message = f"{path}: line {number}: {place}{': ' * bool(place)}{problem}"
            raise ReplayError(one_line(message)) from None
    if not reader.frames:
        cause = "the tick offset leaves no frame" if text.strip() else "the file is empty"
        raise ReplayError(f"{path}: {cause}")
    for name in sorted(conversion.rename.keys() - reader.seen):
        raise ReplayError(f"{path}: there is no body {name!r} to rename{suggest(name, reader.seen)}")
    without_angle = frozenset(map(reader.renamed, reader.seen)) - reader.with_angle
    converted = conversion.scale != 1 or any(conversion.origin)
    return Trace(reader.frames, str(path), without_angle, _CONVERSION_ERROR * converted, list(reader.ignored))


def _parse_line(line: str) -> Any:
    try:
        return json.loads(line.strip())
    except json.JSONDecodeError as error:
        found = f"not valid JSON: {error.msg} (at column {error.colno})"
        raise Problem(f"{found}; a trace has a whole frame on each line, such as {_EXAMPLE}") from None
    except (RecursionError, ValueError):
        raise Problem("a value is nested too deeply, or has too many digits") from None


class _TraceParser:
    """Parses a trace's lines into frames. Keys may be in any letter case, and unknown ones are ignored."""

    def __init__(self, conversion: Conversion) -> None:
        self.conversion = conversion
        self.frames: list[Frame] = []
        self.seen: set[str] = set()  # Body names, as in the file.
        self.with_angle: set[str] = set()  # As renamed.
        self.ignored: dict[str, None] = {}  # The keys that were passed over, in order.
        self._last: int | None = None
        self._up = -1.0 if conversion.y_down else 1.0

    def renamed(self, name: str) -> str:
        self.seen.add(name)
        return self.conversion.rename.get(name, name)

    def add(self, data: Any) -> None:
        if not isinstance(data, dict):
            raise Problem(f"must be one frame, such as {_EXAMPLE}")
        frame = _table(data)
        tick = self._tick(frame)
        self._ignore(frame, _FRAME_KEYS, "")
        if frame.keys().isdisjoint(("bodies", "events", "vars")):
            raise Problem(f"is required, as in {_EXAMPLE}", "bodies")
        bodies: dict[str, BodyState] = {}
        for name, state in _optional(frame, "bodies", dict, "a table from names to bodies").items():
            if (ours := self.renamed(name)) in bodies:
                raise Problem(f"two bodies have the name {ours!r} after renaming", "bodies", name)
            bodies[ours] = self._body(_table(state, "bodies", name), ours, "bodies", name)
        events = [self._event(event) for event in _optional(frame, "events", list, "a list")]
        if tick >= 0:
            self.frames.append(Frame(tick, bodies, events, [], [], self._vars(frame, "")))

    def _tick(self, frame: dict[str, Any]) -> int:
        value = _number(frame, "tick")
        if not value.is_integer():
            raise Problem(f"must be a whole number (found {value})", "tick")
        tick, last = int(value), self._last
        if last is not None and tick <= last:
            raise Problem(f"is {tick}, after {last}; ticks must rise, so give each run its own file", "tick")
        if tick + self.conversion.tick_offset > limits.TICKS:
            raise Problem(f"is over the limit of {limits.TICKS:,}; a tick offset can bring it down", "tick")
        if tick < 0 and not self.conversion.tick_offset:
            raise Problem(f"must be at least 0 (found {tick}); a tick offset can bring it up", "tick")
        self._last = tick
        return tick + self.conversion.tick_offset

    def _body(self, state: dict[str, Any], name: str, *place: str) -> BodyState:
        (left, bottom), scale, up = self.conversion.origin, self.conversion.scale, self._up
        angle, vx, vy, spin = (
            _number(state, key, *place) * factor + 0.0 if key in state else None
            for key, factor in (("angle", up), ("vx", scale), ("vy", scale * up), ("spin", up))
        )
        if angle is not None:
            self.with_angle.add(name)
        grounded = state.get("grounded")
        if grounded not in (None, True, False):
            raise Problem(f"must be true or false (found {reprlib.repr(grounded)})", *place, "grounded")
        x = (_number(state, "x", *place) - left) * scale
        y = (_number(state, "y", *place) - bottom) * scale * up + 0.0
        self._ignore(state, _BODY_KEYS, "bodies.*.")
        grounded = None if grounded is None else bool(grounded)
        return BodyState(x, y, angle or 0.0, vx, vy, spin, grounded, vars=self._vars(state, "bodies.*."))

    def _vars(self, owner: dict[str, Any], place: str) -> dict[str, Value]:
        """Returns the variables of a frame or a body. A value of any other type is passed over."""
        given = owner.get("vars") or {}
        found: dict[str, Any] = {}
        if not isinstance(given, dict):
            self.ignored[f"{place}vars"] = None
            return {}
        for name, value in given.items():
            if isinstance(value, bool | str) or _is_number(value):
                found[name] = value
            elif isinstance(value, list) and len(value) == 2 and all(map(_is_number, value)):
                found[name] = value[0], value[1]
            elif value is not None:
                self.ignored[f"{place}vars.{name}"] = None
        return found

    def _ignore(self, table: dict[str, Any], known: set[str], place: str) -> None:
        if not table.keys() <= known:
            self.ignored.update((place + key, None) for key in table if key not in known)

    def _event(self, data: Any) -> Event:
        event = Event(_table({"type": data} if isinstance(data, str) else data, "events"))
        check_nesting(event)
        if not isinstance(event.get("type"), str):
            raise Problem('each needs a type, such as {"type": "land", "body": "hero"}', "events")
        names = [event.get("body", ""), *_optional(event, "bodies", list, "a list of names", "events")]
        if not all(isinstance(name, str) for name in names):
            raise Problem("`body` must be a name, and `bodies` a list of names", "events")
        if "body" in event:
            event["body"] = self.renamed(event["body"])
        if "bodies" in event:
            event["bodies"] = [self.renamed(name) for name in event["bodies"]]
        return event


def _table(data: Any, *place: str) -> dict[str, Any]:
    if not isinstance(data, dict):
        raise Problem(f"must be a table (found {reprlib.repr(data)})", *place)
    return {key.lower(): value for key, value in data.items() if value is not None}


def _optional(table: dict[str, Any], key: str, kind: type, wanted: str, *place: str) -> Any:
    value = table.get(key)
    if value in (None, [], {}):  # Lua and PHP write an empty table either way.
        return kind()
    if not isinstance(value, kind):
        raise Problem(f"must be {wanted} (found {reprlib.repr(value)})", *place, key)
    return value


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= _MAX_NUMBER and isfinite(value)


def _number(table: dict[str, Any], key: str, *place: str) -> float:
    if key not in table:
        raise Problem("is required, as a number", *place, key)
    value = table[key]
    if not _is_number(value):
        raise Problem(f"must be a finite number (found {reprlib.repr(value)})", *place, key)
    return float(value)
