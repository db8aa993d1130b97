"""Tells the masker what a game reads of its machine: the environment, and the user's and the host's names.

The game gets the real values.
"""

from __future__ import annotations

import ast
import getpass
import os
import socket
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import FrameType
from typing import Any

from .masking import Masker
from .source import GameSource

MASKER = Masker()  # That of the game's process.

_GO_BETWEENS = ("os", "getpass", "platform", "socket", "collections.abc", __name__)
_LONG = 16  # A library reads many settings, such as `true` or `wayland`. Only a value this long may be a key.


def learn_this_machine(masker: Masker, root: str | Path) -> Masker:
    names = [socket.gethostname()]
    with suppress(OSError, KeyError):  # A container's user may have no name.
        names.append(getpass.getuser())
    masker.learn_machine(os.environ, names, [str(root), os.path.expanduser("~")])  # noqa: PTH111
    return masker


def install(source: GameSource, root: str) -> None:
    learn_this_machine(MASKER, root)
    MASKER.is_literal = lambda text: any(text in _literals(path) for path in list(source.files))

    def note(shortest: int, text: str) -> str:
        frame: FrameType | None = sys._getframe(1)
        while frame and frame.f_globals.get("__name__") in _GO_BETWEENS:
            frame = frame.f_back
        by_game = frame and frame.f_code.co_filename in source.files
        if (by_game or len(text) >= _LONG) and not text.startswith(os.sep):  # A path is masked as one.
            MASKER.learn(text, shortest=shortest)
        return MASKER.mark(text)

    def ask_name(real: Callable[..., Any], field: int | None, *args: Any) -> Any:
        found = real(*args)
        if field is None:
            return note(2, found)
        return type(found)([note(2, part) if place == field else part for place, part in enumerate(found)])

    environ: Any = os.environ
    decode = environ.decodevalue
    environ.decodevalue = lambda value: note(3, decode(value))
    names: list[tuple[Any, str, int | None]] = [(socket, "gethostname", None), (os, "getlogin", None)]
    if sys.platform != "win32":
        import pwd

        names += [(os, "uname", 1), (pwd, "getpwuid", 0)]
    for module, function, field in names:
        setattr(module, function, partial(ask_name, getattr(module, function), field))


def learn_variables(namespaces: Iterable[dict[str, Any]]) -> None:
    """Learns the secrets in some variables, for a game that fails before the capture has seen them."""
    for namespace in namespaces:
        for name, value in list(namespace.items()):
            if type(value) is str:
                MASKER.learn_named(str(name), value)


@cache
def _literals(path: str) -> set[object]:
    with suppress(OSError, SyntaxError):  # It may have been edited since it was run.
        tree = ast.parse(Path(path).read_bytes())
        return {node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    return set()
