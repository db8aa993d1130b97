"""Decides, once for each type, how its values are captured."""

from __future__ import annotations

import enum
import numbers
from typing import Any, Union

from ..source import GameSource
from . import readers, values
from .poses import as_vector
from .readers import Reader


class Leaf(enum.Enum):
    """The kinds of value that have no entries of their own."""

    SKIPPED = enum.auto()
    SCALAR = enum.auto()
    PLAIN = enum.auto()  # A container of nothing but scalars and containers.
    RECT = enum.auto()
    VECTOR = enum.auto()  # Also a colour.
    OWN_VECTOR = enum.auto()  # A game's object with only an x and a y.
    ARRAY = enum.auto()


Kind = Union[Leaf, Reader]

# These tables go by the package and the name of any base class.
_LEAVES = {
    "pygame.Rect": Leaf.RECT,
    "pygame.FRect": Leaf.RECT,
    "pygame.Vector2": Leaf.VECTOR,
    "pygame.Vector3": Leaf.VECTOR,
    "pygame.Color": Leaf.VECTOR,
    "numpy.ndarray": Leaf.ARRAY,
    "numpy.generic": Leaf.SCALAR,
}
_MEMBERS = {
    "pygame.AbstractGroup": "spritedict",
    "arcade.SpriteList": "sprite_list",
    "pymunk.Space": "bodies",
}
# The reader, and the library's attributes that it takes beside those that the game assigns.
_OBJECTS: dict[str, tuple[type[readers.ObjectReader], tuple[str, ...]]] = {
    "pygame.Sprite": (readers.ObjectReader, ("rect",)),
    "pgzero.Actor": (readers.ActorReader, ()),
    "arcade.BasicSprite": (readers.ArcadeSpriteReader, ()),
    "arcade.Sprite": (readers.ArcadeSpriteReader, ()),
    "arcade.Window": (readers.ObjectReader, ()),
    "arcade.Scene": (readers.ObjectReader, ("_name_mapping",)),
    "arcade.TileMap": (readers.ObjectReader, ("sprite_lists",)),
    "pymunk.Body": (readers.PymunkBodyReader, ()),
    "pymunk.Shape": (readers.PymunkShapeReader, ()),
    "types.SimpleNamespace": (readers.ObjectReader, ()),
}
_LARGEST_ARRAY = 1 << 16  # Items. A larger one is most likely pixels or sound.


class Kinds:
    def __init__(self, source: GameSource) -> None:
        self._source = source
        self._known: dict[type, Kind] = {}
        self._class_reader = readers.ClassReader()

    def of(self, value: Any) -> Kind:
        kind = self._of_type(type(value))
        if isinstance(kind, Leaf):
            if kind is Leaf.ARRAY and (value.size > _LARGEST_ARRAY or value.dtype.hasobject):
                return Leaf.SKIPPED
            return kind
        if kind is self._class_reader:
            return kind if self._source.defines(value) and not issubclass(value, enum.Enum) else Leaf.SKIPPED
        if isinstance(kind, readers.SequenceReader):
            return Leaf.PLAIN if values.is_plain(value) else kind
        return kind

    def of_attribute(self, value: Any) -> Kind:
        """As `of`, for a value with a name. In a collection, an object with only an x and a y is a body."""
        kind = self.of(value)
        return Leaf.OWN_VECTOR if type(kind) is readers.ObjectReader and as_vector(value) else kind

    def _is_object(self, value: Any) -> bool:
        kind = self._of_type(type(value))
        return isinstance(kind, Reader) and kind.is_object

    def _of_type(self, kind: type) -> Kind:
        if kind not in self._known:
            self._known[kind] = self._choose(kind)
        return self._known[kind]

    def _choose(self, kind: type) -> Kind:
        if kind in values.SCALARS or issubclass(kind, (enum.Enum, str, numbers.Real)):
            return Leaf.SCALAR
        if issubclass(kind, type):
            return self._class_reader
        source = self._source
        is_own = source.defines(kind)
        for base in kind.__mro__:
            name = f"{base.__module__.partition('.')[0]}.{base.__name__}"
            if name in _LEAVES:
                return _LEAVES[name]
            if name in _OBJECTS:
                reader, extras = _OBJECTS[name]
                return reader(kind, source, extras)
            if members := self._members_reader(base, name):
                return (
                    readers.OwnGroupReader(kind, source, members) if is_own and base is not tuple else members
                )
        return readers.ObjectReader(kind, source) if is_own else Leaf.SKIPPED

    def _members_reader(self, base: type, name: str) -> Reader | None:
        if name in _MEMBERS:
            return readers.GroupReader(_MEMBERS[name])
        if base in values.SEQUENCES:
            return readers.SequenceReader(self._is_object)
        if base in values.SETS:
            return readers.SetReader(self._is_object)
        return readers.DictReader(self._is_object) if base is dict else None
