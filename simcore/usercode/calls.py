"""Finds the files of a game's handlers, and notes the first tick at which each function in them runs."""

import dis
import inspect
import linecache
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any, TypeVar

from simcore.probe.ownership import is_installed, is_user_code
from simcore.usercode.definitions import Definition, parse_definitions
from simcore.usercode.fingerprints import CodeIndex, Fingerprints, FunctionKey
from simcore.usercode.watching import call_watched, watch_files

T = TypeVar("T")

_DYNAMIC = ("globals", "eval", "exec", "__import__", "sys", "importlib")  # Can find a function by text.


class GameCode:
    """The source of a game's handlers, and the modules beside them that they import, and other `modules`."""

    def __init__(self, handlers: Iterable[Callable[..., Any]], modules: Iterable[Path] = ()) -> None:
        handlers = list(handlers)
        functions = [function for handler in handlers if (function := function_of(handler))]
        self._relative: dict[str, str | None] = {}  # By a code object's file name.
        self.files: dict[Path, str] = {}  # With the name that fingerprints give each.
        definitions: list[Definition] = []
        roots = []
        for function in functions:
            path = Path(function.__code__.co_filename).resolve()
            depth = len((function.__globals__.get("__package__") or "").replace(".", " ").split())
            roots.append(path.parents[min(depth, len(path.parents) - 1)])
            definitions += self._read(path, roots[-1])
        for path in modules if roots else ():
            definitions += self._read(path.resolve(), roots[0])
        self.index = CodeIndex(definitions)
        own = {self.index.find(key) for function in functions if (key := self.key(function.__code__))}
        self.helpers = frozenset(one for one in definitions if one.kind == "function" and one not in own)
        self._reach = {
            handler.__code__: self._reachable(handler)
            for handler in handlers
            if isinstance(handler, FunctionType)
        }
        watch_files(self.files)

    def helpers_of(self, handler: Callable[..., Any]) -> frozenset[Definition]:
        """Returns the helpers that a handler might run."""
        plain = isinstance(handler, FunctionType) and not (handler.__closure__ or handler.__defaults__)
        return self._reach.get(handler.__code__, self.helpers) if plain else self.helpers

    def relative(self, filename: str) -> str | None:
        """Returns the name that fingerprints give a code object's file, or None if it is not the game's."""
        if filename not in self._relative:
            self._relative[filename] = self.files.get(Path(filename).resolve())
        return self._relative[filename]

    def key(self, code: CodeType) -> FunctionKey | None:
        file = self.relative(code.co_filename)
        return (file, code.co_name, code.co_firstlineno) if file else None

    def _reachable(self, handler: FunctionType) -> frozenset[Definition]:
        """Follows the globals that a handler names. Past any but a plain function, any helper may run."""
        functions, codes = [handler], list[CodeType]()
        for function in functions:
            if function.__closure__ or function.__defaults__ or function.__kwdefaults__:
                return self.helpers
            own = [function.__code__]
            for code in own:
                own += (const for const in code.co_consts if isinstance(const, CodeType))
            codes += own
            for step in (step for code in own for step in dis.get_instructions(code)):
                if step.opname == "IMPORT_NAME" or (step.opname == "LOAD_GLOBAL" and step.argval in _DYNAMIC):
                    return self.helpers
                value = function.__globals__.get(step.argval, 0) if step.opname == "LOAD_GLOBAL" else 0
                if isinstance(value, FunctionType):
                    functions += [value] * (value not in functions)
                elif not self._is_inert(value):
                    return self.helpers
        return self.helpers & {self.index.find(key) for code in codes if (key := self.key(code))}

    def _is_inert(self, value: object) -> bool:
        """Tells whether a value is sure to lead to none of the game's functions."""
        if isinstance(value, ModuleType):
            return not self.relative(getattr(value, "__file__", None) or "")
        if type(value) is tuple:
            return all(map(self._is_inert, value))
        return type(value) in (bool, int, float, str, BuiltinFunctionType)

    def _read(self, path: Path, root: Path) -> Iterator[Definition]:
        """Yields the definitions of a file, and of those under `root` that it imports."""
        if path.resolve() in self.files:
            return
        name = self.files[path.resolve()] = Path(os.path.relpath(path, root)).as_posix()
        linecache.checkcache(str(path))
        definitions = parse_definitions(name, "".join(linecache.getlines(str(path))))
        yield from definitions
        own = (
            root / name.partition("/")[0] if is_installed(root) else root
        )  # Libraries lie beside its package.
        for module in definitions[0].imports:
            dots = len(module) - len(module.lstrip("."))
            folder = path.parents[min(dots, len(path.parents)) - 1] if dots else root
            base = folder.joinpath(*module.lstrip(".").split("."))
            for other in (base.parent / f"{base.name}.py", base / "__init__.py"):
                if other.is_relative_to(root) and other.is_file() and is_user_code(other, own):
                    yield from self._read(other, root)


def function_of(handler: Callable[..., Any]) -> Any:
    """Returns the Python function behind a handler, or None if it has none."""
    function = inspect.unwrap(handler)
    if isinstance(function, partial):
        return function_of(function.func)
    function = function if hasattr(function, "__code__") else type(function).__call__
    return function if hasattr(function, "__code__") else None


class CallTracker:
    """Calls the handlers of one run, and notes when each of the game's functions first runs."""

    def __init__(self, code: GameCode) -> None:
        self._code = code
        self._tick = 0
        self._helpers: dict[object, frozenset[Definition]] = {}  # By handler.
        # Neither of these is changed in place, so a snapshot copies nothing.
        self._first_ticks: Mapping[Any, int] = {}  # By handler, and by the key of a helper.
        self._unseen = code.helpers

    def call(self, handler: Callable[..., T], tick: int, *args: Any) -> T:
        if handler not in self._first_ticks:
            self._first_ticks = {**self._first_ticks, handler: tick}
        if handler not in self._helpers:
            self._helpers[handler] = self._code.helpers_of(handler)
        # Watching makes a call three times as slow, so it stops once all its helpers have been seen.
        if self._unseen.isdisjoint(self._helpers[handler]):
            return handler(*args)
        self._tick = tick
        return call_watched(self._on_call, handler, args)

    def snapshot(self) -> tuple[Mapping[Any, int], frozenset[Definition]]:
        return self._first_ticks, self._unseen

    def restore(self, saved: tuple[Mapping[Any, int], frozenset[Definition]]) -> None:
        self._first_ticks, self._unseen = saved

    def fingerprints(self) -> Fingerprints:
        ran: dict[FunctionKey, int] = {}
        for called, tick in self._first_ticks.items():
            if not callable(called):
                ran.setdefault(called, tick)
            elif (function := function_of(called)) and (key := self._code.key(function.__code__)):
                ran.setdefault(key, tick)
        return self._code.index.fingerprints(ran, saw_import=False)

    def _on_call(self, code: CodeType) -> None:
        if (key := self._code.key(code)) and key not in self._first_ticks:
            self._first_ticks = {**self._first_ticks, key: self._tick}
            self._unseen -= {self._code.index.find(key)}
