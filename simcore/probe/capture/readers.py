"""Reads the objects that hold a game's state: what is in each, and its pose if it is a body.

No reader calls the game's own code, such as a property, since that could change the run.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial
from operator import attrgetter
from types import CodeType, FunctionType, MemberDescriptorType
from typing import Any, Union

from ..instrument import ANY_ATTRIBUTE
from ..secrets import MASKER
from ..source import GameSource
from . import values
from .poses import Pose, attributes_of, checked_pose, describe_shape, pose_of, size_of_shapes

# An entry's key is what it adds to its holder's name, as in ".speed" or "[3]". A member of a collection has
# no such name, and its key is its id.
Key = Union[str, int]
Entries = dict[Key, Any]

_NEUTRAL = ("builtins", "abc", "typing", "types")  # Bases from these add no attributes of their own.
_MANGLED = re.compile(r"^_[A-Z]\w*?__(?=\w)")


class Indirect(str):
    """The key of an entry that names an object only while no ordinary path leads to it."""


class Reader:
    """How to read one type of object."""

    is_object = False  # It has an identity of its own, so that in a collection it is named for its class.
    is_group = False  # A library's collection. The game's own names for its members come first.
    is_indirect = False  # As if every key that leads to it were `Indirect`.

    def entries(self, value: Any) -> Entries:
        raise NotImplementedError

    def views(self, value: Any) -> Iterable[Any]:
        """Returns the live collections whose items decide the entries."""
        return ()

    def attributes(self, value: Any) -> dict[str, Any] | None:
        """Returns the dict whose values are the first view, if the object has one."""
        return None

    def sampler(self, value: Any) -> Callable[[], Any] | None:
        """Returns a function whose result changes with whatever the views do not show."""
        return None

    def pose(self, value: Any, entries: Entries, previous: Pose) -> Pose:
        return None


class SequenceReader(Reader):
    def __init__(self, is_object: Callable[[Any], bool]) -> None:
        self._is_object = is_object

    def entries(self, value: Any) -> Entries:
        found: Entries = {
            id(item) if self._is_object(item) else f"[{index}]": item for index, item in enumerate(value)
        }
        return {**found, ".length": len(value)}

    def views(self, value: Any) -> Iterable[Any]:
        return () if isinstance(value, tuple) else (value,)


class SetReader(SequenceReader):
    def entries(self, value: Any) -> Entries:
        return {**{id(item): item for item in value if self._is_object(item)}, ".length": len(value)}


class DictReader(SequenceReader):
    def entries(self, value: Any) -> Entries:
        found: Entries = {}
        for place, (key, item) in enumerate(dict.items(value)):
            if self._is_object(key):
                found[id(key)] = key
            if not values.is_plain(key) or isinstance(key, frozenset):
                # Such a key has no name, so its value goes by its place.
                found[id(item) if self._is_object(item) else Indirect(f".values[{place}]")] = item
                continue
            label = values.from_plain(key).get("") if isinstance(key, tuple) else values.from_scalar(key)
            if label is not None and isinstance(key, str):
                found[f".{label}"] = item
            elif label is not None:
                found[MASKER.mask(f"[{key}]") if isinstance(label, str) else f"[{key}]"] = item
            else:
                found[Indirect(f".values[{place}]")] = item
        return found

    def views(self, value: Any) -> Iterable[Any]:
        return dict.keys(value), dict.values(value)

    def pose(self, value: Any, entries: Entries, previous: Pose) -> Pose:
        return pose_of(entries)


class GroupReader(Reader):
    """Reads a library's collection of sprites, which keeps them in one attribute."""

    is_group = True

    def __init__(self, attribute: str) -> None:
        self._members = attrgetter(attribute)

    def entries(self, value: Any) -> Entries:
        members = [member for member in self._members(value) if member is not None]
        return {**{id(member): member for member in members}, ".length": len(members)}

    def sampler(self, value: Any) -> Callable[[], Any]:
        return lambda: list(map(id, self._members(value)))


class SpaceReader(GroupReader):
    """Reads a pymunk space: its bodies, and the shapes that are fixed in it as one variable."""

    def __init__(self) -> None:
        super().__init__("bodies")
        self._shapes: dict[int, tuple[Any, str]] = {}  # By id, each with its text. Reading one is slow.

    def entries(self, value: Any) -> Entries:
        known = self._shapes
        self._shapes = {id(one): known.get(id(one)) or (one, describe_shape(one)) for one in value.shapes}
        fixed = sorted(text for _, text in self._shapes.values() if text)
        return {**super().entries(value), Indirect(".static_shapes"): "; ".join(fixed) or None}

    def sampler(self, value: Any) -> Callable[[], Any]:
        return lambda: [*map(id, value.bodies), *map(id, value.shapes)]


class WrapperReader(Reader):
    """Reads a library's container, such as a queue, as the plain one that it keeps in an attribute."""

    is_indirect = True

    def __init__(self, attribute: str) -> None:
        self._attribute = attribute

    def entries(self, value: Any) -> Entries:
        return {"": attributes_of(value).get(self._attribute)}

    def views(self, value: Any) -> Iterable[Any]:
        return (attributes_of(value).values(),)


class AttributesReader(Reader):
    """Reads the attributes that the game gives to what is not an object of its own, such as a rect."""

    is_indirect = True

    def entries(self, value: Any) -> Entries:
        return {f".{name}": item for name, item in attributes_of(value).items() if not name.startswith("__")}

    def views(self, value: Any) -> Iterable[Any]:
        return (attributes_of(value).values(),)


class FunctionReader(AttributesReader):
    """Reads a function's attributes, and the variables that it closes over."""

    def entries(self, value: Any) -> Entries:
        return {**self._cells(value), **super().entries(value)}

    def sampler(self, value: Any) -> Callable[[], Any] | None:
        return (lambda: list(map(id, self._cells(value).values()))) if value.__closure__ else None

    def _cells(self, function: Any) -> Entries:
        found: Entries = {}
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
            with suppress(ValueError):  # It is not assigned yet.
                found[f".{name}"] = cell.cell_contents
        return found


class GeneratorReader(Reader):
    """Reads the local variables of a generator or a coroutine, and the one that it waits for."""

    is_indirect = True

    def __init__(self, frame: str, inner: str) -> None:
        self.frame, self._inner = attrgetter(frame), attrgetter(inner)

    def entries(self, value: Any) -> Entries:
        held = frame.f_locals if (frame := self.frame(value)) else {}
        found: Entries = {f".{name}": item for name, item in held.items() if name.isidentifier()}
        return {**found, ".yield": self._inner(value)}

    def sampler(self, value: Any) -> Callable[[], Any]:
        return lambda: list(map(id, self.entries(value).values()))


class ObjectReader(Reader):
    """Reads an instance. Of a class with a library's base, it takes the attributes that the game assigns."""

    is_object = True

    def __init__(self, kind: type, source: GameSource, extras: tuple[str, ...] = (), inner: str = "") -> None:
        """Takes the library's attributes to read as well: `extras`, and a container's `inner` one."""
        own = [base for base in kind.__mro__ if source.defines(base)]
        self._foreign = [base for base in kind.__mro__ if base not in own and base.__module__ not in _NEUTRAL]
        self._assigned, self._extras, self._inner = source.attributes, extras, inner
        self._keys: dict[str, str] = {}  # Empty for an attribute that is not the game's.
        self._assigned_count = 0  # When those were worked out. It grows as the game imports its modules.
        self._slots = {
            name: slot
            for base in own
            for name, slot in vars(base).items()
            if type(slot) is MemberDescriptorType
        }

    def entries(self, value: Any) -> Entries:
        held = attributes_of(value)
        if self._slots:
            held = {**held, **self._slot_values(value)}
        if self._assigned_count != len(self._assigned):
            self._assigned_count, self._keys = len(self._assigned), {}
        keys = self._keys
        if not held.keys() <= keys.keys():
            keys.update((name, self._key(name)) for name in held if name not in keys)
        return {key: item for name, item in held.items() if (key := keys[name])}

    def views(self, value: Any) -> Iterable[Any]:
        return (attributes_of(value).values(),)

    def attributes(self, value: Any) -> dict[str, Any]:
        return attributes_of(value)

    def sampler(self, value: Any) -> Callable[[], Any] | None:
        return (lambda: list(map(id, self._slot_values(value).values()))) if self._slots else None

    def pose(self, value: Any, entries: Entries, previous: Pose) -> Pose:
        return pose_of(entries)

    def _key(self, name: str) -> str:
        plain = _MANGLED.sub("", name)
        if name.startswith("__"):
            return ""
        if not self._foreign or {plain, f"__{plain}"} & self._assigned or plain in self._extras:
            return f".{plain}"
        may_be_computed = ANY_ATTRIBUTE in self._assigned and not name.startswith("_")
        if name == self._inner or (
            may_be_computed and not any(name in _used(base) for base in self._foreign)
        ):
            return Indirect(f".{name}")
        return ""

    def _slot_values(self, value: Any) -> dict[str, Any]:
        found = {}
        for name, slot in self._slots.items():
            try:
                found[name] = slot.__get__(value)
            except AttributeError:
                continue
        return found


class OwnGroupReader(ObjectReader):
    """Reads a game's subclass of a collection, which has both members and attributes."""

    is_group = True

    def __init__(self, kind: type, source: GameSource, members: Reader) -> None:
        super().__init__(kind, source)
        self._members = members

    def entries(self, value: Any) -> Entries:
        return {**super().entries(value), **self._members.entries(value)}

    def views(self, value: Any) -> Iterable[Any]:
        return (*super().views(value), *self._members.views(value))

    def sampler(self, value: Any) -> Callable[[], Any] | None:
        return self._members.sampler(value)


class ClassReader(Reader):
    def entries(self, value: Any) -> Entries:
        return {
            Indirect(f".{_MANGLED.sub('', name)}") if name.startswith("_") else f".{name}": item
            for name, item in vars(value).items()
            if not name.startswith(("__", "_abc_")) and not _is_method(name, item)
        }

    def views(self, value: Any) -> Iterable[Any]:
        return (vars(value).values(),)


class ArcadeSpriteReader(ObjectReader):
    _STATE = attrgetter("position", "width", "height")

    def entries(self, value: Any) -> Entries:
        found = super().entries(value)
        if hasattr(value, "change_x"):
            found.update({".change_x": value.change_x, ".change_y": value.change_y})
        return found

    def views(self, value: Any) -> Iterable[Any]:
        velocity = getattr(value, "velocity", ())  # A list in Arcade 2.
        return (*super().views(value), *(() if isinstance(velocity, tuple) else (velocity,)))

    def sampler(self, value: Any) -> Callable[[], Any]:
        return partial(_sprite_fields(type(value)), value)  # type: ignore[arg-type]

    def pose(self, value: Any, entries: Entries, previous: Pose) -> Pose:
        ((x, y), width, height), angle = self._STATE(value), getattr(value, "angle", 0.0)
        clockwise = hasattr(value, "depth")  # Both came with Arcade 3.
        return checked_pose(x, y, 0.0 - angle if clockwise else angle, width, height)


class ActorReader(ObjectReader):
    """Reads Pygame Zero's Actor, which has a rect of that library's own type."""

    def sampler(self, value: Any) -> Callable[[], Any]:
        return partial(self.pose, value, {}, None)

    def pose(self, value: Any, entries: Entries, previous: Pose) -> Pose:
        held = attributes_of(value)
        x, y, width, height = held.get("_rect", (math.nan,) * 4)
        return checked_pose(x + width / 2, y + height / 2, held.get("_angle", 0), width, height)


class PymunkBodyReader(ObjectReader):
    def sampler(self, value: Any) -> Callable[[], Any]:
        return partial(attrgetter("position", "angle"), value)

    def pose(self, value: Any, entries: Entries, previous: Pose) -> Pose:
        size = previous[3:] if previous and any(previous[3:]) else size_of_shapes(value)
        return checked_pose(value.position.x, value.position.y, math.degrees(value.angle), *size)


class PymunkShapeReader(ObjectReader):
    def entries(self, value: Any) -> Entries:
        body = value.body
        moves = body is not None and body.body_type != body.STATIC
        return {**super().entries(value), **({".body": body} if moves else {})}


@cache
def _sprite_fields(kind: type) -> Callable[[Any], Any]:
    """Reads the fields behind Arcade's own properties. A map has 20,000 sprites, and each call is slow."""
    fields = []
    for name in ("position", "angle", "width", "height", "velocity"):
        if hasattr(kind, name):
            getter = getattr(getattr(kind, name), "fget", None)
            fields.append(f"_{name}" if getattr(getter, "__module__", "").startswith("arcade.") else name)
    return attrgetter(*fields)


def _is_method(name: str, item: Any) -> bool:
    if type(item) is FunctionType:
        return name.endswith(item.__name__)
    return type(item) in (staticmethod, classmethod, property, MemberDescriptorType)


@cache
def _used(kind: type) -> set[str]:
    """Returns the names that a library's class mentions, which include the attributes that it assigns."""
    functions = [item.fset if type(item) is property else item for item in vars(kind).values()]
    codes: list[CodeType] = [item.__code__ for item in functions if type(item) is FunctionType]
    return set(vars(kind)).union(*(code.co_names for code in codes))
