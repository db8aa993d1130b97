"""Finds what a game's handlers keep outside the world, which a rewind would leave as it is."""

import dis
import io
import pickle
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, ValuesView
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from operator import is_
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from xxhash import xxh3_64_digest

from simcore.errors import SimcoreError
from simcore.usercode.calls import function_of
from simcore.usercode.imports import is_user_file

Marks = dict[tuple[int, str], object]  # By holder and name: something that changes if the value does.

_PLAIN = frozenset({int, str, bool, type(None)})
_MAX_NAMES = 5


class ModuleStateError(SimcoreError):
    """Game code has changed something that no snapshot holds."""


class ModuleState:
    """The globals, closures, defaults and attributes that some handlers can reach."""

    def __init__(self, handlers: Sequence[Callable[..., object]]) -> None:
        self._handlers = handlers
        self._walk: _Walk | None = None
        functions = list(filter(None, map(function_of, handlers)))
        self._packages = {_package(function.__globals__) for function in functions}
        self._folder = Path(functions[0].__code__.co_filename).parent if functions else Path()

    def _owns(self, namespace: Mapping[str, Any]) -> bool:
        file = namespace.get("__file__")
        return _package(namespace) in self._packages or bool(file and is_user_file(file, self._folder))

    def marks(self) -> Marks:
        """Returns the state as it is now."""
        if self._walk is None or not self._walk.still_holds():
            self._walk = _Walk(self._handlers, self._owns)
        return self._walk.marks

    def check(self, saved: Marks) -> None:
        """Raises ModuleStateError unless the state is as it was when these marks were taken."""
        if (now := self.marks()) is not saved and now != saved:
            changed = (key[1] for key in saved | now if now.get(key, ...) != saved.get(key, ...))
            names = ", ".join(f"`{name}`" for name in list(dict.fromkeys(changed))[:_MAX_NAMES])
            raise ModuleStateError(
                f"game: its code keeps state in {names}, which simcore cannot rewind; keep all that changes "
                "in `vars`, take chance from `world.random`, and cache with `functools.cache`"
            )


_Values = Iterator[tuple[str, object]]


class _Walk(pickle.Pickler):
    """Marks all that the handlers reach: data by the hash of its pickle, and code by what it names."""

    def __init__(self, handlers: Sequence[object], owns: Callable[[Mapping[str, Any]], bool]) -> None:
        self._file, self._owns = io.BytesIO(), owns
        super().__init__(self._file, 4)
        self.marks: Marks = {}
        self._holders = 0
        self._met: list[Any] = []  # Functions, classes and modules. Marking a value may add more.
        self._namespaces: dict[int, ValuesView[object]] = {}  # Those that were looked in, by id.
        self._cells: list[CellType] = []
        self._data: list[tuple[object, object]] = []  # Whatever can change in place, with its mark.
        for one in handlers:
            self._add([(getattr(one, "__name__", type(one).__name__), one)])
        for found in self._met:
            self._add(self._held_by(found) if isinstance(found, FunctionType) else self._attributes(found))
        self._bound = self._bound_values()

    def still_holds(self) -> bool:
        """Tells whether another walk would give the same marks, in a fraction of its time."""
        now = self._bound_values()
        same_names = len(now) == len(self._bound) and all(map(is_, now, self._bound))
        return same_names and all(self._mark(value) == mark for value, mark in self._data)

    def _bound_values(self) -> list[object]:
        return [*chain.from_iterable(self._namespaces.values()), *map(_contents, self._cells)]

    def _look_in(self, namespace: Mapping[str, object]) -> Mapping[str, object]:
        self._namespaces[id(namespace)] = namespace.values()
        return namespace

    def _add(self, values: Iterable[tuple[str, object]]) -> None:
        self._holders += 1
        for name, value in values:
            self.marks[self._holders, name] = mark = self._mark(value)
            if type(mark) is bytes:
                self._data.append((value, mark))

    def _mark(self, value: object) -> object:
        if type(value) in _PLAIN:
            return value
        if isinstance(value, FunctionType | ModuleType | type):
            if value not in self._met:
                self._met.append(value)
            return value.__name__, hash(value.__code__) if isinstance(value, FunctionType) else 0
        if type(value) is float:
            return value.hex()  # NaN does not equal itself.
        self._file.seek(0)
        self._file.truncate()
        self.clear_memo()
        with suppress(RecursionError, pickle.PicklingError):  # Then what came before that must do.
            self.dump(value)
        return xxh3_64_digest(self._file.getvalue())

    def reducer_override(self, value: Any) -> Any:
        """Stands in for what pickle would refuse or take by name. Nothing is ever unpickled."""
        if value is str:
            return NotImplemented
        if isinstance(value, FunctionType | ModuleType | type):
            return str, (self._mark(value),)
        if str(type(value).__module__).startswith("simcore."):  # Such as a body. The world rewinds itself.
            return str, (type(value).__name__, getattr(value, "id", None))
        with suppress(Exception):
            if not isinstance(reduced := value.__reduce_ex__(4), str):
                return reduced
        inner = [getattr(value, name, None) for name in ("__wrapped__", "fget", "fset")]
        if frame := getattr(value, "gi_frame", None):
            inner += frame.f_lasti, dict(frame.f_locals)
        return str, (re.sub(r"0x[0-9a-fA-F]+", "", repr(value)),), inner

    def _held_by(self, function: FunctionType) -> _Values:
        code, name = function.__code__, function.__name__
        if not self._owns(function.__globals__):
            yield name, getattr(function, "__wrapped__", None)  # It may be a library's decorator.
            return
        for path in _globals_named(code):
            if path[0] in self._look_in(function.__globals__):
                yield self._resolve(path, function.__globals__[path[0]])
        self._cells += (cells := function.__closure__ or ())
        yield from zip(code.co_freevars, map(_contents, cells), strict=True)
        if function.__defaults__:
            yield from zip(
                code.co_varnames[: code.co_argcount][::-1], function.__defaults__[::-1], strict=False
            )
        yield from (function.__kwdefaults__ or {}).items()
        yield from ((f"{name}.{key}", value) for key, value in self._look_in(vars(function)).items())

    def _resolve(self, path: tuple[str, ...], value: object) -> tuple[str, object]:
        """Follows a dotted name through modules. Of a library, only the object behind a method counts."""
        name = path[0]
        for attribute in path[1:]:
            if not isinstance(value, ModuleType):
                break
            namespace, name, value = vars(value), f"{name}.{attribute}", getattr(value, attribute, None)
            if self._owns(namespace):
                self._look_in(namespace)
            elif not isinstance(value, ModuleType):
                return name, getattr(value, "__self__", None)  # As the generator is behind `random.choice`.
        return name, value

    def _attributes(self, owner: ModuleType | type) -> _Values:
        # The module of a game that simcore loaded is not in `sys.modules`.
        module = owner if isinstance(owner, ModuleType) else sys.modules.get(owner.__module__)
        if module is None or self._owns(vars(module)):
            yield from ((base.__name__, base) for base in getattr(owner, "__bases__", ()))
            for key, value in list(self._look_in(vars(owner)).items()):
                if not (key.startswith("_") and key.endswith("_")) or isinstance(value, FunctionType):
                    yield f"{owner.__name__}.{key}", value


def _contents(cell: CellType) -> object:
    try:
        return cell.cell_contents
    except ValueError:  # It is not yet assigned.
        return None


def _package(namespace: Mapping[str, Any]) -> str:
    return str(namespace.get("__name__")).partition(".")[0]


@lru_cache(maxsize=1024)
def _globals_named(code: CodeType) -> tuple[tuple[str, ...], ...]:
    """Returns the globals that a function reads or assigns, each with the attributes that follow it."""
    paths: list[tuple[str, ...]] = []
    in_path = False
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "STORE_GLOBAL"):
            paths.append((step.argval,))
            in_path = step.opname == "LOAD_GLOBAL"
        elif in_path and step.opname in ("LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR"):
            paths[-1] += (step.argval,)
        elif step.opname != "EXTENDED_ARG":
            in_path = False
    paths += (
        path for inner in code.co_consts if isinstance(inner, CodeType) for path in _globals_named(inner)
    )
    return tuple(dict.fromkeys(paths))
