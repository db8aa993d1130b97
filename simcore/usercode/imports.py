"""Gives a game its own copies of the user's modules, and reports the files that its code reads."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, lru_cache
from pathlib import Path
from threading import RLock
from types import FrameType, ModuleType
from typing import Any

from simcore.files import is_watching_reads, note_read
from simcore.probe.ownership import is_user_code

_IMPORTING = RLock()  # `sys.path` and `sys.modules` are the whole process's.
_NEVER_AFRESH = frozenset({"__main__", "__mp_main__", "simcore", "simcore_cli"})
_FOLDER = ContextVar[Path | None]("folder", default=None)  # Of the game that this thread loaded last.

is_user_file = lru_cache(maxsize=4096)(is_user_code)


@contextmanager
def own_imports(folder: Path, package: str | None) -> Iterator[list[Path]]:
    """Imports the user's modules afresh in the block, and leaves the process's own as they were.

    `package` counts as the user's even if it is installed. The list gets the files when the block ends.
    No bytecode is cached, since Python misses an edit that keeps a file's size within one second.
    """
    files: list[Path] = []
    package = None if package in sys.stdlib_module_names else package
    with _IMPORTING:
        _report_reads()
        _FOLDER.set(folder)
        outer, path, writes_no_bytecode = _take_modules(folder, package), sys.path[:], sys.dont_write_bytecode
        sys.path.insert(0, str(folder))
        sys.dont_write_bytecode = True
        try:
            yield files
        finally:
            own = _take_modules(folder, package)
            sys.modules.update(outer)
            sys.path[:], sys.dont_write_bytecode = path, writes_no_bytecode
            files += sorted(Path(file) for module in own.values() if (file := vars(module).get("__file__")))


def _take_modules(folder: Path, package: str | None) -> dict[str, ModuleType]:
    """Removes the user's modules from `sys.modules`, and returns them."""
    libraries = _libraries(folder, package)
    packages: dict[str, list[str]] = {}
    for name in sys.modules.keys() - libraries:
        packages.setdefault(name.partition(".")[0], []).append(name)
    taken: dict[str, ModuleType] = {}
    for top, names in packages.items():
        places = {name: place for name in names if (place := _place(sys.modules.get(name)))}
        start = _place(sys.modules.get(top))
        if top in _NEVER_AFRESH or not start:
            own = []
        elif top == package:
            own = list(places)
        else:
            own = [
                name for name in places if is_user_file(start, folder) and is_user_file(places[name], folder)
            ]
            if len(own) < len(names) and not Path(start).is_relative_to(folder):
                own = []  # With a compiled or an installed part, it may not bear a second import.
        taken |= {name: sys.modules.pop(name) for name in own}
        libraries.update(set(names).difference(own))
    return taken


@lru_cache(maxsize=64)
def _libraries(folder: Path, package: str | None) -> set[str]:
    """Returns the growing set of modules found not to be this game's, so that each is looked at once."""
    return set()


def _place(module: object) -> str | None:
    """Returns a module's Python file, or a namespace package's folder. Any other module has no place."""
    if not issubclass(type(module), ModuleType):
        return None
    names = object.__getattribute__(module, "__dict__")  # `vars` would run a lazy module.
    if isinstance(file := names.get("__file__"), str):
        return file if file.endswith(".py") else None
    with suppress(KeyError):  # A namespace whose parent has gone.
        return next(iter(names.get("__path__") or ()), None)
    return None


@cache
def _report_reads() -> None:
    """From now on, tells `watching_reads` of each file or folder that the user's code reads."""
    sys.addaudithook(_on_audit_event)


def _on_audit_event(event: str, args: tuple[Any, ...]) -> None:
    if event not in ("open", "os.listdir", "os.scandir") or not (
        is_watching_reads() and (root := _FOLDER.get())
    ):
        return
    if isinstance(args[0], int) or (event == "open" and args[2] & (os.O_WRONLY | os.O_TRUNC)):
        return
    # What an import or simcore reads is not the game's doing, though the game may have called them.
    frame: FrameType | None = sys._getframe().f_back
    while frame and not str(frame.f_globals.get("__name__")).startswith(("importlib._bootstrap", "simcore.")):
        if not (caller := frame.f_code.co_filename).startswith("<") and is_user_file(caller, root):
            if is_user_file(path := Path(os.fsdecode(args[0] or ".")).absolute(), root):
                note_read(path)
            return
        frame = frame.f_back
