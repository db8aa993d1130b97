"""Where the search for a game's state starts: its modules' variables, and those of its running functions."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from ..instrument import Scope
from ..source import GameFile, GameSource
from .notes import TEMPORARY, WORD, word_hash
from .readers import Entries, Indirect, Key, Reader
from .temporaries import temporaries


class Roots(Reader):
    """Reads the roots as the entries of one nameless object."""

    def __init__(self, source: GameSource, note: Callable[[str, str], None]) -> None:
        self._source, self._note = source, note
        self._prefixes: dict[str, str] = {}  # For each file, what its keys start with.
        self._modules: list[Any] = []
        self._globals: list[tuple[dict[str, Any], str, str]] = []  # Each one's namespace, name and key.
        # These may refer to an object in passing, so any other name for it comes first.
        self.weak: set[Key] = set()
        self.passing: set[Key] = set()  # These do, so the class of that object says nothing.
        self.is_mid_tick = False  # Then only the functions count that were running as the last tick ended.
        self._lasting: set[Scope] = set()
        self._temporaries: dict[Scope, set[str]] = {}

    def entries(self, value: Any) -> Entries:
        files = dict(self._source.files)
        modules = [sys.modules.get(file.module) for file in files.values()]
        if modules != self._modules:
            self._modules = modules
            self._globals = [
                (getattr(module, "__dict__", {}), name, key)
                for module, (path, file) in zip(modules, files.items())
                for name, key in self._list_keys(path, file).items()
            ]
        found: Entries = {key: held[name] for held, name, key in self._globals if name in held}
        running = self._running()
        if not self.is_mid_tick:
            self._lasting = {scope for _, scope in running}
        for frame, scope in running:
            if scope in self._lasting:
                self._add_locals(found, frame.f_locals, scope)
        if "arcade" in sys.modules and (window := _arcade_window()):
            for active in filter(None, (window, window.current_view)):
                self._add_by_class(found, active)
            found[".current_view"] = window.current_view and type(window.current_view).__name__
        return found

    def _list_keys(self, path: str, file: GameFile) -> dict[str, str]:
        """Lists what a module assigns or defines, or another assigns in it. That leaves out its imports."""
        short = file.module.rpartition(".")[2]
        if path not in self._prefixes:
            name = file.module if f".{short}" in self._prefixes.values() else short
            self._prefixes[path] = "" if file.module == "__main__" else f".{name}"
            for word in sorted(map(word_hash, file.globals.words)):
                self._note(WORD, word)
            for name in sorted(temporaries(file.globals.body)) if file.module == "__main__" else ():
                self._add_temporary(f".{name}")
        prefix, scope = self._prefixes[path], file.globals
        self.weak.update(f"{prefix}.{name}" for name in scope.inside_loops - scope.outside_loops)
        names = sorted(name for name in scope.outside_loops | scope.inside_loops if not name.startswith("__"))
        keys = {name: f"{prefix}.{name}" for name in [*names, *sorted(scope.classes)]}
        others = set(scope.decorated)
        for other in list(self._source.files.values()):
            assigned_on = other.globals.assigned_on
            others.update(
                assigned_on.get(short, ()), (name for name, _ in file.scopes if name in assigned_on)
            )
        return keys | {name: Indirect(f"{prefix}.{name}") for name in sorted(others - keys.keys())}

    def _running(self) -> list[tuple[FrameType, Scope]]:
        """Returns the game's functions that are on the stack, outermost first."""
        running = []
        frame: FrameType | None = sys._getframe()
        while frame:
            code = frame.f_code
            if file := self._source.files.get(code.co_filename):
                if scope := file.scopes.get((code.co_name, code.co_firstlineno)):
                    running.append((frame, scope))
            frame = frame.f_back
        return running[::-1]

    def _add_locals(self, found: Entries, held: Any, scope: Scope) -> None:
        if scope not in self._temporaries:
            self._temporaries[scope] = temporaries(scope.body)
        for name, value in held.items():
            key = f".{name}"
            if name == "self":
                self._add_by_class(found, value)
            elif name in scope.parameters:
                found.setdefault(key, value)
            elif name in scope.outside_loops or name in scope.inside_loops:
                key = f".{scope.name}{key}" if key in found else key
                found[key] = value
                if name not in scope.outside_loops:
                    self.weak.add(key)
                if name in self._temporaries[scope] and key not in self.passing:
                    self._add_temporary(key)

    def _add_temporary(self, key: str) -> None:
        self.passing.add(key)
        self._note(TEMPORARY, key[1:])

    def _add_by_class(self, found: Entries, value: Any) -> None:
        """Adds an object that may have no name but `self`. `Game` names the class, so this one is `game`."""
        name = type(value).__name__
        key = "." + "".join(
            f"_{letter.lower()}" if letter.isupper() and before.islower() else letter.lower()
            for before, letter in zip(f" {name}", name)
        )
        if key not in found:
            found[key] = value
            self.weak.add(key)
            self.passing.add(key)
        elif found[key] is not value:
            found[id(value)] = value


def _arcade_window() -> Any:
    try:
        return sys.modules["arcade"].get_window()
    except (RuntimeError, AttributeError):
        return None
