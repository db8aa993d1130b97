"""Reads the objects that hold a game's state: what is in each, and its pose if it is a body.

No reader calls the game's own code, such as a property, since that could change the run.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable
from functools import partial
from operator import attrgetter
from types import MemberDescriptorType
from typing import Any, Union

from ..secrets import MASKER
from ..source import GameSource
from . import values
from .poses import Pose, attributes_of, checked_pose, pose_of, size_of_shapes

# An entry's key is what it adds to its holder's name, as in ".speed" or "[3]". A member of a collection has
# no such name, and its key is its id.
Key = Union[str, int]
Entries = dict[Key, Any]


_NEUTRAL = ("builtins", "abc", "typing", "types")  # Bases from these add no attributes of their own.
_MANGLED = re.compile(r"^_[A-Z]\w*?__(?=\w)")


class Reader:
    """How to read one type of object."""

    is_object = False  # It has an identity of its own, so that in a collection it is named for its class.
    is_group = False  # A library's collection. The game's own names for its members come first.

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
        for key, item in dict.items(value):
            if self._is_object(key):
                found[id(key)] = key
            if values.is_plain(key):
                label = values.from_plain(key).get("") if isinstance(key, tuple) else values.from_scalar(key)
                if label is not None and isinstance(key, str):
                    found[f".{label}"] = item
                elif label is not None:
                    found[MASKER.mask(f"[{key}]") if isinstance(label, str) else f"[{key}]"] = item
            elif self._is_object(item):
                found[id(item)] = item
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


class ObjectReader(Reader):
    """Reads an instance. Of a class with a library's base, it takes the attributes that the game assigns."""

    is_object = True

    def __init__(self, kind: type, source: GameSource, extras: tuple[str, ...] = ()) -> None:
        own = [base for base in kind.__mro__ if source.defines(base)]
        foreign = [base for base in kind.__mro__ if base not in own and base.__module__ not in _NEUTRAL]
        self._assigned = source.attributes if foreign else None
        self._extras = extras
        self._keys: dict[str, str] = {}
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
        keys = self._keys
        return {key: item for name, item in held.items() if (key := keys.get(name) or self._key(name))}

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
        assigned = self._assigned
        if name.startswith("__") or not (
            assigned is None or {plain, f"__{plain}"} & assigned or plain in self._extras
        ):
            return ""
        self._keys[name] = f".{plain}"
        return self._keys[name]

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
        return {f".{name}": item for name, item in vars(value).items() if not name.startswith("_")}

    def views(self, value: Any) -> Iterable[Any]:
        return (vars(value).values(),)


class ArcadeSpriteReader(ObjectReader):
    _STATE = attrgetter("position", "angle", "width", "height")

    def entries(self, value: Any) -> Entries:
        found = super().entries(value)
        if hasattr(value, "change_x"):
            found.update({".change_x": value.change_x, ".change_y": value.change_y})
        return found

    def sampler(self, value: Any) -> Callable[[], Any]:
        moving = ("change_x", "change_y") if hasattr(value, "change_x") else ()
        return partial(attrgetter("position", "angle", "width", "height", *moving), value)

    def pose(self, value: Any, entries: Entries, previous: Pose) -> Pose:
        (x, y), angle, width, height = self._STATE(value)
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
