"""Runs a game's entry as `python FILE` or `python -m MODULE` would."""

from __future__ import annotations

import builtins
import sys
from importlib.machinery import PathFinder, SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from .ownership import is_installed
from .source import GameSource


def installed_folder(module: str | None, root: str) -> str | None:
    """Returns the folder of an entry module that is in an installed package, without importing anything."""
    top, *rest = (module or "").split(".")
    spec = top and (PathFinder.find_spec(top, [root]) or find_spec(top))
    if not spec or not spec.submodule_search_locations:
        return None
    path = Path(next(iter(spec.submodule_search_locations)), *rest).resolve()
    return str(path if path.is_dir() else path.parent) if is_installed(path) else None


def unhide_modules(root: str) -> None:
    """Forgets each module that the probe imported and the game has one of its own for, such as `numbers`."""
    names = list(sys.modules)
    for name in names[
        names.index("site" if "site" in names else "__main__") + 1 :
    ]:  # Python needed the rest.
        top = name.partition(".")[0]
        is_file = getattr(getattr(sys.modules[name], "__spec__", None), "has_location", False)
        if is_file and (own := PathFinder.find_spec(top, [root])) and own.has_location:
            del sys.modules[name]


def run(source: GameSource, file: str | None, module: str, args: list[str]) -> None:
    main = ModuleType("__main__")
    if file is None:
        spec = find_spec(module)
        if spec and spec.submodule_search_locations is not None:
            spec = find_spec(f"{module}.__main__")
        if not spec or not spec.origin:
            raise ModuleNotFoundError(f"No module named {module!r} that can be run")
        file, main.__spec__, main.__package__ = spec.origin, spec, spec.parent
    loader = SourceFileLoader("__main__", file)
    vars(main).update(__file__=file, __builtins__=builtins, __loader__=loader, __cached__=None)
    sys.modules["__main__"], sys.argv = main, [file, *args]
    exec(source.compile(loader.get_data(file), file, "__main__"), vars(main))
