"""Gives the overlay's paths to the libraries that open files in C."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from functools import partial, wraps
from importlib.machinery import ExtensionFileLoader
from typing import Any

from ..imports import ImportHook
from .files import stand_in
from .overlay import HOME, Overlay, real

_DBM_SUFFIXES = (".db", ".dir", ".pag")
_FILE_OPTIONS = ("file", "filename")
# Compiled packages that open files only through Python, or through what is patched here.
_KNOWN = {"pygame", "pymunk", "_cffi_backend", "numpy", "PIL", "yaml", "pydantic_core", "xxhash", "simcore"}
_DATA_FOLDERS = {"darwin": "Library/Application Support", "win32": "AppData/Roaming"}


def install(overlay: Overlay, hook: ImportHook) -> None:
    hook.after("pygame", partial(_patch_pygame, overlay))
    hook.after("pygame.freetype", lambda module: _patch_class(overlay, "Font", module))
    hook.after("PIL.ImageFont", lambda module: _patch(module.core, "getfont", 0, partial(_readable, overlay)))
    hook.after("ctypes", lambda module: _patch(module, "_dlopen", 0, partial(_library, overlay)))
    for name in ("dbm.gnu", "dbm.ndbm"):
        hook.after(name, lambda module: _patch(module, "open", 0, partial(_dbm_file, overlay)))
    create = ExtensionFileLoader.create_module

    def create_module(loader: Any, spec: Any) -> Any:
        is_standard = os.path.basename(os.path.dirname(loader.path)) in ("lib-dynload", "DLLs")
        if not is_standard and spec.name.partition(".")[0] not in _KNOWN:
            overlay.note("unseen", "")
        return create(loader, spec)

    ExtensionFileLoader.create_module = create_module  # type: ignore[method-assign, assignment]


def _redirected(function: Any, position: int, locate: Callable[[Any], Any]) -> Any:
    """Wraps a function that takes a path or a file object, at a position or by name."""

    def convert(file: Any) -> Any:
        return locate(file) if file and isinstance(file, (str, bytes, os.PathLike)) else file

    @wraps(function)
    def call(*args: Any, **options: Any) -> Any:
        args = tuple(convert(arg) if index == position else arg for index, arg in enumerate(args))
        return function(
            *args, **options | {key: convert(options[key]) for key in _FILE_OPTIONS if key in options}
        )

    return call


def _patch(module: Any, name: str, position: int, locate: Callable[[Any], Any]) -> None:
    if name in vars(module):
        setattr(module, name, _redirected(getattr(module, name), position, locate))


def _patch_class(overlay: Overlay, name: str, *modules: Any) -> None:
    """Replaces a class in the first module, and in those of the others that have it too."""
    if original := vars(modules[0]).get(name):
        subclass = stand_in(original, _redirected(original.__init__, 1, partial(_readable, overlay)))
        for module in modules:
            if getattr(module, name, None) is original:
                setattr(module, name, subclass)


def _readable(overlay: Overlay, file: Any) -> Any:
    """Leaves the name alone where it will do: an error quotes it, and pygame knows its own font by name."""
    place = overlay.find(file)
    overlay.note("read", place.path)
    return file if place.actual == place.path and overlay.getcwd() == real.getcwd() else place.actual


def _library(overlay: Overlay, name: Any) -> Any:
    if os.sep not in os.fsdecode(name):
        return name
    if overlay.find(name).mode and not os.path.realpath(name).startswith((*overlay.libraries, "/usr/")):
        overlay.note("unseen", "")  # The game's own C code.
    return _readable(overlay, name)


def _dbm_file(overlay: Overlay, file: Any) -> str:
    for suffix in _DBM_SUFFIXES:
        overlay.to_write(os.fsdecode(file) + suffix)
    return overlay.to_write(file)


def _patch_pygame(overlay: Overlay, pygame: Any) -> None:
    def writable(file: Any) -> str:
        try:
            return overlay.to_write(file, keep=False)
        except OSError as error:
            raise pygame.error(f"Couldn't open {os.fsdecode(file)}: {error.strerror}") from None

    def get_pref_path(org: str, app: str) -> str:
        folder = os.path.join(HOME, _DATA_FOLDERS.get(sys.platform, ".local/share"), org, app, "")
        os.makedirs(folder, exist_ok=True)
        return folder

    readable = partial(_readable, overlay)
    for name in ("load", "load_basic", "load_extended", "load_sized_svg", "load_animation"):
        _patch(pygame.image, name, 0, readable)
    for name in ("save", "save_extended"):
        _patch(pygame.image, name, 1, writable)
    if music := vars(pygame.mixer).get("music"):
        _patch(music, "load", 0, readable)
        _patch(music, "queue", 0, readable)
    _patch_class(overlay, "Sound", pygame.mixer, pygame)
    _patch_class(overlay, "Font", pygame.font, pygame, sys.modules.get("pygame.sysfont"))
    if hasattr(pygame, "system"):
        pygame.system.get_pref_path = get_pref_path
