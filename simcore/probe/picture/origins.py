"""Says where a thing that is seen or heard came from: its file, and the game's function that used it."""

from __future__ import annotations

import os
import sys
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, NamedTuple

from ..ownership import is_installed
from ..secrets import MASKER
from ..source import GameSource


class Asset(NamedTuple):
    name: str  # Relative to the game's folder if it is `own`. Empty if there is no file.
    content: str
    size: int  # In bytes.
    own: bool = False


def digest(data: Any) -> str:
    return f"{zlib.crc32(data):08x}"


class Origins:
    def __init__(self, source: GameSource) -> None:
        self._files, self._root, self._home = source.files, source.root, Path(os.path.expanduser("~"))  # noqa: PTH111
        self._functions: dict[tuple[str, CodeType], str] = {}

    def function(self) -> str:
        """Returns the game's innermost function that is running."""
        frame: FrameType | None = sys._getframe(2)
        while frame and frame.f_code.co_filename not in self._files:
            frame = frame.f_back
        if not frame:
            return ""
        code = frame.f_code
        name = self._functions.get((code.co_filename, code))
        if name is None:
            file = self._files[code.co_filename]
            scope = file.scopes.get((code.co_name, code.co_firstlineno))
            name = f"{file.name}:{scope.name if scope else code.co_name}"
            self._functions[code.co_filename, code] = name
        return name

    def asset(self, file: Any) -> Asset | None:
        """Identifies a path or an open file, which is left where it was. None if it cannot be read."""
        with suppress(OSError, TypeError, ValueError, AttributeError):
            if not hasattr(file, "read"):
                path = os.path.abspath(os.fsdecode(file))  # noqa: PTH100
                facts = Path(path).stat()
                return self._read(path, facts.st_size, facts.st_mtime_ns)
            start = file.tell()
            data = file.read()
            file.seek(start)
            name = getattr(file, "name", None)
            return self._named(os.path.abspath(name) if isinstance(name, str) else "", data)  # noqa: PTH100
        return None

    @cache  # noqa: B019
    def _read(self, path: str, size: int, changed: int) -> Asset:
        return self._named(path, Path(path).read_bytes())

    def _named(self, path: str, data: bytes) -> Asset:
        """A file is the game's if it is in its folder, or beside it in one that is not the home or above."""
        near = (self._root, *(one for one in self._root.parents if not self._home.is_relative_to(one)))
        folder = next(filter(Path(path).is_relative_to, near), None)
        own = folder is not None and not is_installed(Path(path).relative_to(folder))
        name = Path(os.path.relpath(path, self._root)).as_posix() if own else path
        return Asset(MASKER.mask(name), digest(data), len(data), own)
