"""An import hook: it loads the game's modules through `GameSource`, and patches libraries once loaded."""

from __future__ import annotations

import os
import runpy
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from .source import GameSource

Patch = Callable[[Any], None]

_ABSENT: Any = None  # In `sys.modules`, this makes an import fail.


class ImportHook:
    def __init__(self, source: GameSource) -> None:
        self._patches: dict[str, list[Patch]] = {}
        _load_through(source)

    def after(self, name: str, patch: Patch) -> None:
        """Calls `patch` with a module as soon as it has been imported."""
        if name in sys.modules:
            patch(sys.modules[name])
        else:
            self._patches.setdefault(name, []).append(patch)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._patches:
            return None
        others = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec and spec.origin and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _PatchingLoader(name, spec.origin, self._patches[name])
        return spec


class _PatchingLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, patches: list[Patch]) -> None:
        super().__init__(name, path)
        self._patches = patches

    def exec_module(self, module: ModuleType) -> None:
        # pkg_resources takes as long to import as all the rest of pygame, which finds its font without it.
        hides = self.name == "pygame" and sys.modules.setdefault("pkg_resources", _ABSENT) is _ABSENT
        try:
            super().exec_module(module)
        finally:
            if hides:
                del sys.modules["pkg_resources"]
        for patch in self._patches:
            patch(module)


def _load_through(source: GameSource) -> None:
    """Compiles the game's files, whether they are imported or loaded by their path.

    Cached bytecode is never used for them: it misses an edit of the same size in the same second.
    """
    real_get_code, real_code_from_file = SourceFileLoader.get_code, vars(runpy)["_get_code_from_file"]

    def get_code(loader: SourceFileLoader, name: str) -> Any:
        if source.owns(loader.path):
            return source.compile(loader.get_data(loader.path), os.fspath(loader.path), name)
        return real_get_code(loader, name)

    def code_from_file(*args: Any) -> Any:
        found, path = real_code_from_file(*args), os.fspath(args[-1])
        if not path.endswith(".py") or not source.owns(path):
            return found
        code = source.compile(Path(path).read_bytes(), path, Path(path).stem)
        return (code, path) if isinstance(found, tuple) else code  # A tuple in older Pythons.

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
    vars(runpy)["_get_code_from_file"] = code_from_file
