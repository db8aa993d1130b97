"""The game's own files: which they are, which names they assign, and which of their functions have run."""

from __future__ import annotations

import ast
import builtins
import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

from .clock_uses import ClockUses
from .instrument import CALLED, Instrumenter, Scope
from .ownership import is_user_code

PROBE = f"{__package__}."  # The names of the probe's modules start with this.
# Modules that wait or read the time for whoever calls them. Each call is its caller's.
HELPERS = frozenset(
    {"threading", "queue", "sched", "contextlib", "concurrent.futures._base", "concurrent.futures.thread"}
    | {"asyncio.base_events", "asyncio.events", "asyncio.tasks", "asyncio.threads"}
)
# Parts of game libraries whose time shows in the game. Each call is the game's.
_TIMEKEEPERS = frozenset(
    {"pyglet.window", "pyglet.clock", "pyglet.text.caret", "pyglet.experimental.particles"}
    | {"arcade.perf_info", "arcade.window_commands", "arcade.application"}
    | {"pyscroll.data", "pyscroll.orthographic"}
)
_THREAD_START = "run_in_turns"  # The function that the game's threads and asyncio loops run in.


class GameFile(NamedTuple):
    name: str  # Relative to the game's folder.
    module: str
    scopes: dict[tuple[str, int], Scope]  # By the name and first line of each code object.
    globals: Scope


class _Calls(dict[int, None]):
    """Every function of the game starts by looking up its number here, so only its first call costs."""

    def __init__(self) -> None:
        self.new: list[int] = []

    def __missing__(self, number: int) -> None:
        self[number] = None
        self.new.append(number)


@contextmanager
def _no_collection() -> Iterator[None]:
    """A syntax tree is many objects and no garbage. Searching them would take a third of a game's start."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class GameSource:
    def __init__(self, root: str) -> None:
        self.files: dict[str, GameFile] = {}  # By path.
        self.attributes: set[str] = set()  # Those that the game's code assigns, on any object.
        self.root = Path(root)
        self._owned: dict[str, bool] = {}  # By folder.
        self._functions: list[tuple[str, str, int]] = []
        self.rewriters: list[Callable[[ast.Module, str], None]] = []  # Each gets a file's tree and name.
        self._calls = _Calls()
        setattr(builtins, CALLED, self._calls)

    def owns(self, file: str) -> bool:
        folder = os.path.dirname(os.path.abspath(file))  # noqa: PTH100, PTH120
        if folder not in self._owned:
            self._owned[folder] = is_user_code(folder, self.root)
        return self._owned[folder]

    def is_caller(self) -> bool:
        """Whether the function that asks was called by the game's own code, or by a helper for it."""
        frame = sys._getframe(2)
        while frame.f_back and frame.f_globals.get("__name__") in HELPERS:
            frame = frame.f_back
        return (
            frame.f_code.co_filename in self.files
            or frame.f_globals.get("__file__") in self.files  # A dataclass's generated code has no file.
            or frame.f_globals.get("__name__") in _TIMEKEEPERS
            or frame.f_code.co_name == _THREAD_START
        )

    def defines(self, kind: type) -> bool:
        """Whether a class is the game's. Pygame Zero gives the game's module another `__name__`."""
        return any(
            kind.__module__ in (file.module, getattr(sys.modules.get(file.module), "__name__", None))
            for file in self.files.values()
        )

    @_no_collection()
    def compile(self, text: bytes, path: str, module: str) -> CodeType:
        name = Path(os.path.relpath(Path(path).resolve(), self.root)).as_posix()

        def register(function: str, line: int) -> int:
            self._functions.append((name, function, line))
            return len(self._functions) - 1

        instrumenter = Instrumenter(register)
        tree: Any = compile(text, path, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
        ClockUses(tree).visit(tree)
        instrumenter.visit(tree)
        for rewrite in self.rewriters:
            rewrite(tree, name)
        code: CodeType = compile(tree, path, "exec", dont_inherit=True)
        self.attributes |= instrumenter.attributes
        self.files[path] = GameFile(name, module, instrumenter.scopes, instrumenter.globals)
        return code

    def take_first_calls(self) -> list[tuple[str, str, int]]:
        """Returns the file, name and line of each function that first ran since the last call."""
        new, self._calls.new = self._calls.new, []
        return [self._functions[number] for number in new]
