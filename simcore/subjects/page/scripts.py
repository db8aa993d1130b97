"""Finds the game's own code in the scripts that a page loads, through source maps where there are any.

It turns V8's places, which are in those scripts, into the author's: for coverage, and for a stack trace.
"""

import json
import os
import re
from base64 import b64decode
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urljoin

import numpy as np
from numpy.typing import NDArray

from simcore.usercode.definitions import MODULE, last_name
from simcore.usercode.javascript import Mark, read_script, utf16

Place = tuple[str, int, str]  # A file, a line, and the definition that it is in.

_INSTALLED = re.compile(r"(^|/)(node_modules|bower_components|@vite|@id|webpack)/|^\w+://")
_LIBRARY = re.compile(
    r"(?i)(^|/)(vendor|libs?|third.?party|cocos-js|assets/internal)/"
    r"|(^|/)(cocos2d|phaser|pixi|physics-min|polyfills|system\.bundle|jquery|melon|howler|modernizr)[^/]*$"
)
_LARGEST_OWN = 400_000  # Characters. With no map, a larger script likely holds an engine.
_MAP_ADDRESS = re.compile(r"//[#@] sourceMappingURL=(\S+)\s*$")
_HASH = re.compile(r"(\.(?=[a-f]*\d)[\da-f]{5,32}|-(?![a-z_-]{8}|[A-Z]?[a-z]+[\d_-]*\.)[\w-]{8})(?=\.\w+$)")
_BASE64 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_STACK_LINE = re.compile(r"^\s+at (?:(?:async )?(.*?) \()?(https?://\S+?):(\d+):(\d+)\)?$", re.MULTILINE)


def is_installed(name: str) -> bool:
    return bool(_INSTALLED.search(name))


def without_hash(name: str, taken: Container[str]) -> str:
    """Returns `hero.png` for a bundler's `hero-Bx3f_9aQ.png`, so that two builds name a file alike."""
    plain = _HASH.sub("", name)
    return name if plain in taken else plain


class _Loaded(NamedTuple):
    """One script. Each of its marks is at one of its `offsets`, which rise."""

    line_starts: NDArray[np.int64]
    offsets: NDArray[np.int64]
    marks: list[Mark]
    segments: NDArray[np.int64]  # Of its map: the offset, and the source's number, line and column.
    sources: list[str]


class Scripts:
    def __init__(
        self, root: Path, name_of: Callable[[str], str], read: Callable[[str], bytes | None]
    ) -> None:
        self._root, self._name_of, self._read = root, name_of, read
        self.code: dict[str, str] = {}  # The text of each of the game's own files.
        self._loaded: dict[str, _Loaded] = {}

    def add(self, url: str, text: str) -> bool:
        """Takes a script or a page, and returns whether any of the game's own code was found in it."""
        name = self._name_of(url)
        if url in self._loaded or is_installed(name):
            return url in self._loaded
        line_starts = np.append(0, np.flatnonzero(np.frombuffer(utf16(text), np.uint16) == ord("\n")) + 1)
        with suppress(ValueError, LookupError, TypeError, AttributeError):  # Its map is damaged.
            if loaded := self._mapped(url, text, line_starts):
                self._loaded[url] = loaded
                return bool(loaded.marks)
        if _LIBRARY.search(name) or len(text) > _LARGEST_OWN:
            return False
        self.code[name := without_hash(name, self.code)] = text
        marks = sorted(read_script(name, text).marks, key=lambda mark: mark.offset)
        offsets = np.array([mark.offset for mark in marks], np.int64)
        self._loaded[url] = _Loaded(line_starts, offsets, marks, np.empty((0, 4), np.int64), [name])
        return True

    def statements(self) -> dict[str, list[int]]:
        lines: dict[str, set[int]] = {name: set() for name in self.code}
        for mark in (mark for script in self._loaded.values() for mark in script.marks):
            lines[mark.owner.file].add(mark.line)
        return {name: sorted(some) for name, some in lines.items()}

    def covered(self, url: str, start: tuple[int, int], functions: Iterable[Any]) -> Iterator[Mark]:
        """Yields the marks that V8 counts as run. `start` is an inline script's line and column."""
        if script := self._loaded.get(url):
            ran, shift = np.zeros(len(script.marks), bool), script.line_starts[start[0]] + start[1]
            ranges = [
                (r["startOffset"], -r["endOffset"], r["count"]) for one in functions for r in one["ranges"]
            ]
            for first, end, count in sorted(ranges, key=lambda one: one[:2]):  # The inner ones last.
                ran[slice(*script.offsets.searchsorted((shift + first, shift - end)))] = count
            yield from map(script.marks.__getitem__, np.flatnonzero(ran))

    def place(self, url: str, line: int, column: int) -> Place | None:
        """Returns the author's place for a line and column, both from 0, unless it is a library's."""
        script = self._loaded.get(url)
        if not script or line >= len(script.line_starts):
            return None
        name, offset = script.sources[0], int(script.line_starts[line]) + column
        if len(script.segments):
            row = max(int(script.segments[:, 0].searchsorted(offset, "right")) - 1, 0)
            _, source, line, column = script.segments[row].tolist()
            if (name := script.sources[source]) not in self.code:
                return None
            offset = (
                len(utf16("".join(f"{one}\n" for one in self.code[name].split("\n")[:line]))) // 2 + column
            )
        return name, line + 1, read_script(name, self.code[name]).owner_at(offset).name

    def trace(self, calls: Iterable[tuple[str, str, int, int]]) -> tuple[str, Place | None]:
        """Returns a traceback from the game's outermost call on, and the place of its innermost."""
        lines, last = [], None
        for function, url, line, column in reversed(list(calls)):
            place = self.place(url, line, column)
            file, line, function = place or (self._name_of(url), line + 1, function or MODULE)
            if last := place or last:
                lines.append(f'  File "{file}", line {line}, in {last_name(function)}\n')
        return "".join(lines), last

    def _mapped(self, url: str, script: str, line_starts: NDArray[np.int64]) -> _Loaded | None:
        if not (found := _MAP_ADDRESS.search(script, max(script.rfind("sourceMappingURL=") - 4, 0))):
            return None
        address = found[1]
        if address.startswith("data:"):
            text: bytes | None = b64decode(address.partition(",")[2])
        else:
            text = self._read(url := urljoin(url, address))
        if not text:
            return None
        table = json.loads(text)
        segments = _segments(table["mappings"]).copy()
        segments = np.column_stack([line_starts[segments[:, 0]] + segments[:, 1], segments[:, 2:]])
        sources = [self._source_name(url, (table.get("sourceRoot") or "") + one) for one in table["sources"]]
        placed: list[tuple[int, Mark]] = []
        for number, (name, code) in enumerate(zip(sources, table.get("sourcesContent") or [], strict=False)):
            if (
                code
                and not (is_installed(name) or _LIBRARY.search(name))
                and re.search(r"\.[cm]?[jt]sx?$", name)
            ):
                self.code[name] = code
                placed += _placed(read_script(name, code).marks, segments[segments[:, 1] == number])
        placed.sort(key=lambda pair: pair[0])
        offsets = np.array([offset for offset, _ in placed], np.int64)
        return (
            _Loaded(line_starts, offsets, [mark for _, mark in placed], segments, sources) if placed else None
        )

    def _source_name(self, map_url: str, source: str) -> str:
        """Names a source from the game's folder. Webpack's project may be above that."""
        name = re.sub(r"^(\w+://[^/]*)?/(\./)?", "", source)
        if name == source:
            return Path(os.path.normpath(Path(self._name_of(map_url)).parent / name)).as_posix()
        above = (f"{'../' * steps}{name}" for steps in range(4))
        return next((one for one in above if (self._root / one).is_file()), name)


def calls_in(stack: str) -> list[tuple[str, str, int, int]]:
    """Reads V8's stack trace, for `Scripts.trace`. The probe's own calls have no address, so are left out."""
    return [(name, url, int(line) - 1, int(at) - 1) for name, url, line, at in _STACK_LINE.findall(stack)]


def _placed(marks: list[Mark], segments: NDArray[np.int64]) -> Iterator[tuple[int, Mark]]:
    """Finds where in a bundle each statement starts. One that the bundler has dropped is left out."""
    segments = segments[np.lexsort((segments[:, 3], segments[:, 2]))]
    keys = segments[:, 2] << 32 | segments[:, 3]
    for mark, row in zip(
        marks, keys.searchsorted([(m.line - 1) << 32 | m.column for m in marks]), strict=True
    ):
        if row < len(keys) and segments[row, 2] == mark.line - 1:
            yield int(segments[row, 0]), mark


@lru_cache(maxsize=8)
def _segments(mappings: str) -> NDArray[np.int64]:
    """Decodes a source map's `mappings` to rows of: line, column, source, its line and its column."""
    codes = np.frombuffer(mappings.encode() + b";", np.uint8)
    is_digit = (codes != ord(",")) & (codes != ord(";"))
    digits = np.frombuffer(
        mappings.encode().translate(bytes.maketrans(_BASE64, bytes(range(64))), b",;"), np.uint8
    )
    # Each number is some digits of five bits, the lowest first. A sixth bit says that another follows.
    starts = np.flatnonzero(np.append(True, digits[:-1] < 32))
    powers = np.arange(len(digits)) - starts.repeat(np.diff(starts, append=len(digits)))
    numbers = np.add.reduceat((digits & 31).astype(np.int64) << 5 * powers, starts)
    numbers = np.where(numbers & 1, -1, 1) * (numbers >> 1)
    at = np.flatnonzero(is_digit)[starts]
    firsts = np.flatnonzero(np.diff(np.cumsum(~is_digit)[at], prepend=-1))  # Of each segment.
    lines, columns = np.cumsum(codes == ord(";"))[at[firsts]], np.cumsum(numbers[firsts])
    columns -= np.append(0, columns)[lines.searchsorted(lines)]  # Each line starts again at 0.
    is_mapped = np.diff(firsts, append=len(numbers)) >= 4
    rest = np.cumsum(numbers[firsts[is_mapped, None] + (1, 2, 3)], axis=0)
    return np.column_stack([lines[is_mapped], columns[is_mapped], rest])
