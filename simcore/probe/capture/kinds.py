"""Decides, once for each type, how its values are captured."""

from __future__ import annotations

import enum
from types import FunctionType, MethodType
from typing import Any, Union

from ..source import GameSource
from . import readers, values
from .poses import as_vector, attributes_of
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
    STANDARD = enum.auto()  # One of the standard library's values that never change, such as a decimal.
    NAME = enum.auto()  # Which class or function it is.
    CLASS = enum.auto()  # Which class an object is of.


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
_STANDARD = {
    **dict.fromkeys(["builtins.complex", "builtins.range", "decimal.Decimal"], Leaf.STANDARD),
    **dict.fromkeys(["datetime.date", "datetime.time", "datetime.timedelta"], Leaf.STANDARD),
    **dict.fromkeys(["builtins.bytearray", "array.array"], Leaf.ARRAY),
}
# The attribute in which each keeps a plain container.
_WRAPPERS = {
    "collections.UserDict": "data",
    "collections.UserList": "data",
    "collections.UserString": "data",
    "collections.ChainMap": "maps",
    "queue.Queue": "queue",
    "asyncio.Queue": "_queue",
}
_CODE: dict[str, Kind] = {
    "builtins.function": readers.FunctionReader(),
    "builtins.method": Leaf.NAME,
    "builtins.generator": readers.GeneratorReader("gi_frame", "gi_yieldfrom"),
    "builtins.coroutine": readers.GeneratorReader("cr_frame", "cr_await"),
}
_MEMBERS = {
    "pygame.AbstractGroup": "spritedict",
    "arcade.SpriteList": "sprite_list",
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
_SMALL_ARRAY = 1 << 16  # Items. A larger one is left out if it looks like pixels,
_LARGEST_ARRAY = 1 << 20  # or has more bytes than this, since they are all read at every tick.


class Kinds:
    def __init__(self, source: GameSource) -> None:
        self.reported: set[object] = set()  # What is known to have been left out.
        self._source = source
        self._known: dict[type, Kind] = {}
        self._class_reader, self._attributes_reader = readers.ClassReader(), readers.AttributesReader()

    def of(self, value: Any) -> Kind:
        kind = self._of_type(type(value))
        if kind is Leaf.ARRAY:
            return Leaf.SKIPPED if _array_problem(value) else kind
        if kind in _CODE.values():
            return kind if self._is_own_code(value, kind) else Leaf.SKIPPED
        if kind is self._class_reader:
            if not self._source.defines(value):
                return Leaf.SKIPPED
            return Leaf.NAME if issubclass(value, enum.Enum) else kind
        if isinstance(kind, readers.SequenceReader):
            return Leaf.PLAIN if values.is_plain(value) else kind
        return kind

    def of_attribute(self, value: Any) -> Kind:
        """As `of`, for a value with a name. In a collection, an object with only an x and a y is a body."""
        kind = self.of(value)
        return Leaf.OWN_VECTOR if type(kind) is readers.ObjectReader and as_vector(value) else kind

    def attributes_reader(self, value: Any) -> Reader | None:
        """Returns the reader of what the game's subclass of a rect or a vector adds, if it is one."""
        return self._attributes_reader if attributes_of(value) else None

    def why_skipped(self, value: Any) -> str:
        kind = type(value)
        if self._of_type(kind) is Leaf.ARRAY:
            return _array_problem(value)
        package = str(kind.__module__).partition(".")[0]
        if kind.__name__ in ("Surface", "Texture", "Font", "Sound", "Channel"):
            return "images, fonts and sounds, which count when they are drawn or played"
        if package == __name__.partition(".")[0] or kind.__name__ in ("Event", "Clock"):
            return "clocks and input, which simcore supplies"
        if package == "builtins" and (callable(value) or kind.__name__ == "module"):
            return "a library's modules, classes and functions"
        return f"a {package}.{kind.__name__}, which simcore cannot read".replace("builtins.", "")

    def _is_own_code(self, value: Any, kind: Kind) -> bool:
        if isinstance(kind, readers.GeneratorReader):
            frame = kind.frame(value)
            return frame is None or frame.f_code.co_filename in self._source.files
        function = value.__func__ if type(value) is MethodType else value
        return type(function) is FunctionType and function.__code__.co_filename in self._source.files

    def _is_object(self, value: Any) -> bool:
        kind = self._of_type(type(value))
        return isinstance(kind, Reader) and kind.is_object

    def _of_type(self, kind: type) -> Kind:
        if kind not in self._known:
            self._known[kind] = self._choose(kind)
        return self._known[kind]

    def _choose(self, kind: type) -> Kind:
        if values.is_scalar(kind):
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
            if name in _WRAPPERS:
                inner = _WRAPPERS[name]
                return (
                    readers.ObjectReader(kind, source, (), inner) if is_own else readers.WrapperReader(inner)
                )
            if not is_own and (found := _STANDARD.get(name) or _CODE.get(name)):
                return found
            if members := self._members_reader(base, name):
                return (
                    readers.OwnGroupReader(kind, source, members) if is_own and base is not tuple else members
                )
        return readers.ObjectReader(kind, source) if is_own else Leaf.SKIPPED

    def _members_reader(self, base: type, name: str) -> Reader | None:
        if name == "pymunk.Space":
            return readers.SpaceReader()
        if name in _MEMBERS:
            return readers.GroupReader(_MEMBERS[name])
        if base in values.SEQUENCES:
            return readers.SequenceReader(self._is_object)
        if base in values.SETS:
            return readers.SetReader(self._is_object)
        return readers.DictReader(self._is_object) if base is dict else None


def _array_problem(array: Any) -> str:
    """Returns why an array is left out, or nothing."""
    if not hasattr(array, "shape"):
        size = len(array) * getattr(array, "itemsize", 1)
    elif array.dtype.hasobject:
        return "an array of objects"
    elif array.size <= _SMALL_ARRAY:
        return ""
    elif array.shape[2:] in ((3,), (4,)) or "pygame" in type(array.base).__module__:
        return "a large array of pixels or sound"
    else:
        size = array.nbytes
    return "an array of more than 1 MB" if size > _LARGEST_ARRAY else ""
