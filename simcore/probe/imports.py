"""An import hook: it loads the game's modules through `GameSource`, and patches libraries once loaded."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

from .source import GameSource

Patch = Callable[[Any], None]


class ImportHook:
    def __init__(self, source: GameSource) -> None:
        self._source = source
        self._patches: dict[str, list[Patch]] = {}

    def after(self, name: str, patch: Patch) -> None:
        """Calls `patch` with a module as soon as it has been imported."""
        if name in sys.modules:
            patch(sys.modules[name])
        else:
            self._patches.setdefault(name, []).append(patch)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        others = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec and spec.origin and isinstance(spec.loader, SourceFileLoader):
            if name in self._patches:
                spec.loader = _PatchingLoader(name, spec.origin, self._patches[name])
            elif self._source.owns(spec.origin):
                spec.loader = _GameLoader(name, spec.origin, self._source)
        return spec


class _PatchingLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, patches: list[Patch]) -> None:
        super().__init__(name, path)
        self._patches = patches

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        for patch in self._patches:
            patch(module)


class _GameLoader(SourceFileLoader):
    """Always compiles the source: cached bytecode misses an edit of the same size in the same second."""

    def __init__(self, name: str, path: str, source: GameSource) -> None:
        super().__init__(name, path)
        self._source = source

    def get_code(self, fullname: str) -> CodeType:
        return self._source.compile(self.get_data(self.path), self.path, fullname)
