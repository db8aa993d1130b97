"""Sends Python's own file functions, and its imports, through the overlay."""

from __future__ import annotations

import abc
import builtins
import gc
import genericpath
import importlib
import io
import os
import site
import stat
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial, update_wrapper
from types import SimpleNamespace
from typing import Any

from .overlay import Overlay, Place, mode_of, real

_ASKING = ("access", "readlink", "statvfs", "pathconf", "getxattr", "listxattr")
_CHANGING = ("chmod", "lchmod", "chown", "lchown", "truncate", "chflags", "setxattr", "removexattr")
_CREATING = ("mkdir", "mkfifo", "mknod")
_OF_LINKS = ("readlink", "lchmod", "lchown")
_LISTERS = ("os", "glob", "pathlib", "shutil", __name__.partition(".")[0])
_ABILITIES = ("supports_dir_fd", "supports_fd", "supports_follow_symlinks", "supports_effective_ids")


def library_folders() -> tuple[str, ...]:
    """Returns the folders of the standard library and of installed packages, each ending in a separator."""
    installed = (entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages")))
    folders = {
        os.path.dirname(os.__file__),
        sysconfig.get_path("stdlib"),
        site.getusersitepackages(),
        *installed,
    }
    return tuple({os.path.join(form, "") for path in folders for form in (path, os.path.realpath(path))})


def flush_files() -> None:
    """Python does this as it frees a file that was left open, but the probe may keep one from being freed."""
    for thing in gc.get_objects():
        if type(thing) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with suppress(OSError, ValueError):
                thing.flush()


class _Patch:
    """Like the built-in function that it replaces, it does not become a method in a class."""

    __name__: str

    def __init__(self, original: Any, function: Callable[..., Any]) -> None:
        update_wrapper(self, original)
        self._function = function
        self.__module__ = {"posix": "os", "nt": "os", "_io": "io"}.get(self.__module__, self.__module__)

    def __reduce__(self) -> str:
        return self.__name__

    def __call__(self, /, *args: Any, **options: Any) -> Any:
        try:
            return self._function(*args, **options)
        except OSError as error:  # It must name the path that the game gave.
            paths = [os.fspath(arg) for arg in args[:2] if isinstance(arg, (str, bytes, os.PathLike))]
            if paths and error.errno:
                error.filename = paths[0]
                if len(paths) > 1 and self.__name__ != "open":
                    error.filename2 = paths[1]
            raise


class _Entry:
    """An `os.DirEntry` of either layer, under the path that the game knows."""

    def __init__(self, entry: os.DirEntry[str], name: Any, path: Any, absolute: str) -> None:
        self.name, self.path, self._entry, self._absolute = name, path, entry, absolute

    def __getattr__(self, name: str) -> Any:
        return getattr(self._entry, name)

    def __fspath__(self) -> Any:
        return self.path

    def __repr__(self) -> str:
        return f"<DirEntry {self.name!r}>"

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return os.stat(self._absolute, follow_symlinks=follow_symlinks)

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return (
            os.path.isdir(self._absolute)
            if follow_symlinks and self.is_symlink()
            else self._entry.is_dir(follow_symlinks=False)
        )

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return (
            os.path.isfile(self._absolute)
            if follow_symlinks and self.is_symlink()
            else self._entry.is_file(follow_symlinks=False)
        )


class _Listing(Iterator[_Entry]):
    """What `os.scandir` returns."""

    def __init__(self, entries: list[_Entry]) -> None:
        self._entries = iter(entries)

    def __next__(self) -> _Entry:
        return next(self._entries)

    def __enter__(self) -> _Listing:
        return self

    def close(self, *details: object) -> None:
        self._entries = iter(())

    __exit__ = close


def install(overlay: Overlay) -> None:
    patches: dict[Any, _Patch] = {}
    for name, function in _os_functions(overlay).items():
        if original := getattr(os, name, None):
            patches[original] = _Patch(original, function)
            setattr(os, name, patches[original])
            for able in (getattr(os, ability) for ability in _ABILITIES):
                if original in able:
                    able.add(patches[original])
    patches[real.open_file] = _Patch(real.open_file, partial(_open, overlay))
    patches[os.path.realpath] = _Patch(os.path.realpath, partial(_realpath, overlay, os.path.realpath))
    # These took their own references to the real functions. What they have differs between Pythons.
    holders = [builtins, io, os.path, *(sys.modules.get(name) for name in ("tokenize", "bz2", "tarfile"))]
    holders += [getattr(sys.modules.get("pathlib"), "_NormalAccessor", None)]
    holders += [getattr(sys.modules.get("glob"), "_StringGlobber", None)]
    by_id = {id(original): patch for original, patch in patches.items()}
    for holder in filter(None, holders):
        for name, value in list(vars(holder).items()):
            if patch := by_id.get(id(value.__func__ if isinstance(value, staticmethod) else value)):
                setattr(holder, name, patch)
    sys.modules.pop("tempfile", None)  # Its references are default arguments.
    for name in ("exists", "isdir", "isfile"):  # On Windows these do not call `os.stat`.
        setattr(os.path, name, getattr(genericpath, name))
    _patch_file_io(overlay)
    _patch_imports(overlay)


def _os_functions(overlay: Overlay) -> dict[str, Callable[..., Any]]:
    def redirect(name: str, locate: Callable[..., str]) -> Callable[..., Any]:
        def call(path: Any, *args: Any, dir_fd: int | None = None, **options: Any) -> Any:
            if not isinstance(path, int):
                path = locate(path, dir_fd, name not in _OF_LINKS and options.get("follow_symlinks", True))
            return getattr(real, name)(path, *args, **options)

        return call

    def listed(path: Any) -> Place:
        place = overlay.find(path)
        if not place.mode or _is_for_game(overlay.libraries):
            overlay.note("read", place.path)
        else:
            overlay.note("import" if place.path in sys.path else "unnamed", place.path)
        return place

    def listdir(path: Any = None) -> list[Any]:
        path = os.curdir if path is None else path
        names = overlay.names(path if overlay.is_untouched(path) else listed(path).path)
        return [os.fsencode(name) for name in names] if isinstance(path, bytes) else names

    def scandir(path: Any = None) -> _Listing:
        path = os.curdir if path is None else path
        place, entries = listed(path), []
        folder: Any = "" if isinstance(path, int) else os.fspath(path)
        for text, entry in sorted(overlay.entries(place).items()):
            name = os.fsencode(text) if isinstance(folder, bytes) else text
            entries.append(_Entry(entry, name, os.path.join(folder, name), place.path + os.sep + text))
        return _Listing(entries)

    def symlink(src: Any, dst: Any, target_is_directory: bool = False, *, dir_fd: int | None = None) -> None:
        real.symlink(src, overlay.to_create(dst, dir_fd), target_is_directory)

    def link(src: Any, dst: Any, *, src_dir_fd: Any = None, dst_dir_fd: Any = None, **options: Any) -> None:
        real.link(overlay.to_write(src, src_dir_fd), overlay.to_create(dst, dst_dir_fd))

    return {
        **{name: redirect(name, partial(overlay.to_read, use="found")) for name in _ASKING},
        **{name: redirect(name, overlay.to_write) for name in _CHANGING},
        **{
            name: redirect(name, lambda path, dir_fd, _: overlay.to_create(path, dir_fd))
            for name in _CREATING
        },
        **dict.fromkeys(("remove", "unlink"), overlay.remove),
        **dict.fromkeys(("rename", "replace"), overlay.rename),
        "open": overlay.open,
        "stat": overlay.stat,
        "lstat": partial(overlay.stat, follow_symlinks=False),
        "utime": overlay.utime,
        "rmdir": overlay.rmdir,
        "scandir": scandir,
        "listdir": listdir,
        "symlink": symlink,
        "link": link,
        "chdir": lambda path: real.chdir(path if isinstance(path, int) else working_folder(overlay, path)),
        "getcwd": overlay.getcwd,
        "getcwdb": lambda: os.fsencode(overlay.getcwd()),
    }


def _is_for_game(libraries: tuple[str, ...]) -> bool:
    """Whether the game asks for a listing. Packages list its folder too, but only to find things in it."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in _LISTERS:
        frame = frame.f_back
    return not frame.f_code.co_filename.startswith(libraries)


def working_folder(overlay: Overlay, path: Any) -> str:
    """Returns the real folder if there is one, so that C code still finds the game's assets."""
    place = overlay.find(path)
    overlay.note("import", place.path)
    return place.path if place.shows_through and stat.S_ISDIR(mode_of(place.path)) else place.actual


def _open(overlay: Overlay, file: Any, *args: Any, **options: Any) -> Any:
    if len(args) < 7 and not options.get("opener"):  # One that the game gives will call `os.open`.
        options["opener"] = partial(overlay.open, mode=0o666)
    return real.open_file(file, *args, **options)


def _realpath(overlay: Overlay, original: Any, filename: Any, **options: Any) -> Any:
    """Gives the same as the original, which would resolve each parent folder again."""
    try:
        place = overlay.find(filename)
    except OSError:
        return original(filename, **options)
    return (
        place.path if place.mode and isinstance(os.fspath(filename), str) else original(filename, **options)
    )


def stand_in(original: Any, initialize: Callable[..., None]) -> Any:
    """Subclasses a C class with another `__init__`. The original's objects count as the subclass's too."""

    class Meta(abc.ABCMeta):  # So that it can be mixed with abstract classes.
        def __instancecheck__(cls, instance: object) -> bool:
            return isinstance(instance, original) if cls is subclass else super().__instancecheck__(instance)

    subclass = Meta(
        original.__name__, (original,), {"__init__": initialize, "__module__": original.__module__}
    )
    return subclass


def _patch_file_io(overlay: Overlay) -> None:
    original = io.FileIO

    def initialize(self: Any, file: Any, mode: str = "r", closefd: bool = True, opener: Any = None) -> None:
        original.__init__(self, file, mode, closefd, opener or partial(overlay.open, mode=0o666))

    io.FileIO = stand_in(original, initialize)  # type: ignore[misc]


def _patch_imports(overlay: Overlay) -> None:
    """Only installed packages keep bytecode. Without it, they would be compiled again in every run."""
    machinery: Any = importlib._bootstrap_external
    get_data, set_data = machinery.FileLoader.get_data, machinery.SourceFileLoader.set_data

    def actual(path: str) -> str:
        if overlay.is_untouched(path):
            return path
        place = overlay.find(path)
        overlay.note("import", place.path)
        return place.actual

    def read(self: Any, path: Any) -> Any:
        is_code = os.fspath(path).endswith((".py", ".pyc"))  # `pkgutil.get_data` comes here too.
        return get_data(self, actual(os.fspath(path)) if is_code else overlay.to_read(path))

    def write(self: Any, path: str, *args: Any, **options: Any) -> None:
        if path.startswith(overlay.libraries):
            set_data(self, path, *args, **options)

    changed = {
        "stat": lambda path: real.stat(actual(path)),
        "listdir": overlay.names,
        "getcwd": overlay.getcwd,
    }
    machinery._os = SimpleNamespace(**vars(machinery._os) | changed)
    machinery.FileLoader.get_data, machinery.SourceFileLoader.set_data = read, write
