"""Names the parts of a game's code that statements are in."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from keyword import iskeyword
from pathlib import Path
from typing import NamedTuple

from simcore.subjects.protocol import Line
from simcore.usercode.definitions import Definition, parse_definitions


class Part(NamedTuple):
    """Some of the statements of one function, or of a file's top level."""

    name: str
    file: str
    line: int  # Of the first.
    statements: int
    title: str  # For a test that reaches it. It ends with the name, if that says enough.


class Parts:
    def __init__(self, root: Path, files: Collection[str]) -> None:
        self._root, self._names = root, files
        self._files: dict[str, tuple[list[bytes], list[Definition]]] = {}

    def grouped(self, lines: Iterable[Line]) -> list[Part]:
        """Returns the parts that these statements make, the largest first."""
        groups: dict[tuple[str, str], list[int]] = {}
        for file, line in sorted(lines):
            around = [one for one in self._read(file)[1] if line in one.span and line != one.line]
            inner = min(around, key=lambda one: len(one.span), default=None)
            groups.setdefault((file, inner.name if inner else ""), []).append(line)
        parts = []
        for (file, name), found in groups.items():
            title = self._first_words(file, found) if name in ("", "main") else self._qualified(file, name)
            parts.append(Part(name or "the top level", file, found[0], len(found), title))
        return sorted(parts, key=lambda part: -part.statements)

    def _qualified(self, file: str, name: str) -> str:
        """Adds the module to a name that several files define, such as each screen's `play`."""
        twins = sum(one.name == name for other in self._names for one in self._read(other)[1])
        return f"{Path(file).stem} {name}" if twins > 1 else name

    def _first_words(self, file: str, lines: list[int]) -> str:
        """Many games are one loop, in `main` or in no function, so the names in a statement must do."""
        code = b" ".join(self._read(file)[0][lines[0] - 1 : lines[0]]).decode(errors="replace")
        words = re.findall(r"[A-Za-z_]\w+", re.sub(r"""["'#].*""", "", code))
        names = [word for word in words if not iskeyword(word) and word not in ("pygame", "event")]
        return " ".join([Path(file).stem, *names[:2]])

    def _read(self, file: str) -> tuple[list[bytes], list[Definition]]:
        if file not in self._files:
            source = b""
            with suppress(OSError):  # The game wrote this module itself.
                source = (self._root / file).read_bytes()
            scopes = [one for one in parse_definitions(file, source) if one.kind in ("function", "class")]
            self._files[file] = source.splitlines(), scopes
        return self._files[file]
