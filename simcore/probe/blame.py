"""Decides whose fault an exception is that ended the game: the game's, or simcore's."""

from __future__ import annotations

import builtins
import dis
import io
import linecache
import re
import sys
from pathlib import Path
from typing import Any

from .session import Session

_PROBE_FOLDER = str(Path(__file__).parent)
_PASSING_ON = {"compile", "exec", "getattr", "open", "setattr", "super"}  # These act for the game.


def began_in_probe(error: BaseException) -> bool:
    """Whether the probe's own code went wrong.

    It did not where a stand-in raises what its library would, or calls that library. A function in C has no
    frame, so its error seems to begin at the stand-in's call.
    """
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if not last or not last.tb_frame.f_code.co_filename.startswith(_PROBE_FOLDER):
        return False
    if not isinstance(error, Exception) or isinstance(error, (RecursionError, MemoryError)):
        return False
    code = last.tb_frame.f_code
    *_, operation = (one.opname for one in dis.get_instructions(code) if one.offset <= last.tb_lasti)
    if "RAISE" in operation:
        return isinstance(error, AssertionError)
    if "CALL" in operation:
        called = set(re.findall(r"([\w.\])]+)\(", linecache.getline(code.co_filename, last.tb_lineno)))
        return bool(called) and called <= vars(builtins).keys() - _PASSING_ON
    return not (code.co_name == "__getitem__" and isinstance(error, (LookupError, TypeError)))


class NoTerminal(io.FileIO):
    """The game's standard input, which is empty. A crash in the tick that read it is not the game's fault."""

    def __init__(self, session: Session) -> None:
        super().__init__(0, closefd=False)
        self._session = session
        self._read_at: int | None = None
        sys.stdin = io.TextIOWrapper(io.BufferedReader(self), "utf-8")

    @property
    def just_read(self) -> bool:
        return self._read_at == self._session.tick

    def readinto(self, buffer: Any) -> int:
        self._read_at = self._session.tick
        return 0

    def readall(self) -> bytes:
        return bytes(self.readinto(None))
