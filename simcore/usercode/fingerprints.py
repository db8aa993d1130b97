"""Fingerprints each definition in the user's code and each data file, with the tick of its first use."""

from collections.abc import Iterable, Iterator, Mapping
from hashlib import file_digest
from pathlib import Path
from typing import Literal, NamedTuple

from xxhash import xxh3_64, xxh3_64_digest, xxh3_64_hexdigest

from simcore.files import note_read, os_errors_as
from simcore.usercode.definitions import MODULE, Definition, Kind, last_name, parse_definitions

STATEMENT_BYTES = 2  # Of each statement's hash. They serve only to find the line that changed.
ABSENT = ""  # The hash of a data file that a run looked for and did not find.

FunctionKey = tuple[str, str, int]  # A relative file, and a code object's name and first line.


class Fingerprint(NamedTuple):
    """What a replay stores of one definition or data file. Neither can be rebuilt from it."""

    kind: Kind | Literal["data"]
    hash: str
    first_tick: int | None  # When it first ran or was read; None if it never did.
    line: int
    statement_hashes: bytes
    statement_lines: tuple[int, ...]  # From `line`.


Fingerprints = dict[str, Fingerprint]  # By file and name, as in `rules.py:stomp`; data by its file.


def file_of(name: str, fingerprint: Fingerprint) -> str:
    """Returns the file that a fingerprint is of, or of a part of."""
    return name if fingerprint.kind == "data" else name.rpartition(":")[0]


def statements_of(fingerprint: Fingerprint) -> Iterator[tuple[int, bytes]]:
    """Yields the line and the hash of each statement."""
    for number, line in enumerate(fingerprint.statement_lines):
        start = number * STATEMENT_BYTES
        yield fingerprint.line + line, fingerprint.statement_hashes[start : start + STATEMENT_BYTES]


def fingerprint_data(root: Path, read: Mapping[str, int]) -> Fingerprints:
    """Fingerprints the files that a run read or looked for. `read` has the first tick of each.

    A name is relative to `root`, with forward slashes. A folder stands for the list of its entries.
    """
    return {
        name: Fingerprint("data", hash_file(root / name), read[name], 0, b"", ()) for name in sorted(read)
    }


def hash_file(path: Path) -> str:
    """Hashes a file's bytes, or the names in a folder. Anything else is ABSENT."""
    note_read(path)
    try:
        if path.is_dir():
            names = sorted(entry.name for entry in path.iterdir() if entry.name != "__pycache__")
            return xxh3_64_hexdigest(ascii(names).encode())
        if not path.is_file():  # Reading a pipe or a device might never end.
            return ABSENT
        with path.open("rb") as file:
            return file_digest(file, xxh3_64).hexdigest()
    except OSError:
        return ABSENT


def fingerprint_files(root: Path, files: Iterable[str], ran: Mapping[FunctionKey, int]) -> Fingerprints:
    """Fingerprints a program's files. `ran` has the first tick of each function, those run on import too."""
    definitions = []
    for file in sorted(files):
        note_read(root / file)
        with os_errors_as(root / file, "read"):
            definitions += parse_definitions(Path(file).as_posix(), (root / file).read_bytes())
    keys = {(Path(file).as_posix(), name, line): tick for (file, name, line), tick in ran.items()}
    return CodeIndex(definitions).fingerprints(keys, saw_import=True)


class CodeIndex:
    """The definitions of some files, with what each of them refers to."""

    def __init__(self, definitions: list[Definition]) -> None:
        self.definitions = definitions
        self._by_last_name: dict[str, list[Definition]] = {}
        for one in definitions:
            self._by_last_name.setdefault(one.last_name, []).append(one)
        self._by_key = {(one.file, one.name, one.line): one for one in definitions}
        self._untimed = {one: _fingerprint(one) for one in definitions}

    def find(self, key: FunctionKey) -> Definition | None:
        """Returns the function that a code object is, or the innermost definition around a lambda."""
        file, name, line = key
        if (exact := self._by_key.get(key)) and exact.kind == "function":  # Minified code has but one line.
            return exact
        if (name := last_name(name)) == "<lambda>":
            around = [one for one in self.definitions if one.file == file and line in one.span]
            return around[-1] if around else self.find((file, MODULE, 0))
        for one in self._by_last_name.get(name, ()):
            if one.file == file and (one.kind == "module" or (one.kind == "function" and line in one.span)):
                return one
        return None

    def fingerprints(self, ran: Mapping[FunctionKey, int], saw_import: bool) -> Fingerprints:
        """Returns every fingerprint. Unless `ran` saw the import, a function called then is taken to run."""
        seen = [(tick, one) for key, tick in ran.items() if (one := self.find(key))]
        traced = {one for _, one in seen}
        seen += [(0, one) for one in self.definitions if one.kind == "module" and one not in traced]
        if saw_import:  # An assignment such as `_ = Platform(0, 40)` acts even if it is never read.
            assignments = (one for one in self.definitions if one.kind == "assignment")
            seen += [(0, one) for one in assignments if any(self._called(one))]
        ticks: dict[Definition, int] = {}
        for tick, start in sorted(seen, key=lambda pair: pair[0]):
            waiting = [start]
            while waiting:
                if (one := waiting.pop()) not in ticks:
                    ticks[one] = tick
                    waiting += (other for other in self._named(one) if other.kind != "function")
                    waiting += [one.parent] if one.parent and one.parent.kind != "module" else []
                    if not saw_import and (one.kind != "function" or one not in traced):
                        waiting += self._called(one)
        return {
            f"{one.file}:{one.name}": found._replace(first_tick=ticks.get(one))
            for one, found in self._untimed.items()
        }

    def _named(self, reader: Definition) -> Iterator[Definition]:
        """Yields the definitions that the names in one may stand for."""
        for name in reader.attributes:
            yield from self._by_last_name.get(name, ())
        for name in reader.names:
            visible = [
                one
                for one in self._by_last_name.get(name, ())
                if one.parent and (one.parent.kind == "module" or one.parent in (reader, reader.parent))
            ]
            yield from [one for one in visible if one.file == reader.file] or visible  # By `import *`.

    def _called(self, caller: Definition) -> Iterator[Definition]:
        """Yields the user's functions that a definition may call, with the constructors of classes."""
        for name in caller.calls:
            for one in self._by_last_name.get(name, ()):
                if one.kind == "function":
                    yield one
                elif one.kind == "class":
                    yield from (init for init in self._by_last_name.get("__init__", ()) if init.parent is one)


def _fingerprint(definition: Definition) -> Fingerprint:
    texts = [text.encode() for _, text in definition.statements]
    return Fingerprint(
        definition.kind,
        xxh3_64_hexdigest(b"\n".join(texts)),
        None,
        definition.line,
        b"".join(xxh3_64_digest(text)[:STATEMENT_BYTES] for text in texts),
        tuple(line - definition.line for line, _ in definition.statements),
    )
