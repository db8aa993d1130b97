"""The files that a run used: their fingerprints, and which of them are the game's saves.

A save in the game's own folder changes whenever someone plays. So a golden holds each save as its run first
found it, and the test starts from that again. Any other file is read as it is, and blamed if it changed.
"""

import getpass
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from stat import S_ISREG

from xxhash import xxh3_64, xxh3_64_hexdigest

from simcore.files import note_read
from simcore.model.program import Program
from simcore.model.scenario import Scenario
from simcore.probe.isolation.overlay import HOME
from simcore.probe.masking import Masker
from simcore.probe.secrets import learn_this_machine
from simcore.replay.replay import Replay
from simcore.subjects.program.scratch import Scratch, game_folder
from simcore.subjects.program.written_names import written_names
from simcore.usercode.dependencies import Dependencies, Use
from simcore.usercode.fingerprints import ABSENT, Fingerprint, Fingerprints, FunctionKey, hash_file

Saves = dict[str, str | None]  # The text of each file by its name; None if there was no such file.

_FOUND = "found"  # In place of the hash of a file that the game looked for, but never opened.
_WHOLE_BYTES, _SAMPLES, _SAMPLE_BYTES = 8 << 20, 256, 4096
_SAVE_BYTES = 4096
_SYSTEM_CACHES = ("/etc/ld.so.cache", "/var/cache/fontconfig")  # They change with the C libraries and fonts.
_MAYBE_SECRET = re.compile(r"(?i)token|passw|secret|auth|api.?key|credential|[\w+-]{20}|[/\\@\x00]")


class FileUses:
    """Collects what the probe says of each path."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._files = Scratch(program)  # Never entered: it only says where the run's files came from.
        self._first_ticks: dict[str, int] = {}
        self._read: set[str] = set()
        self._wrote: set[str] = set()
        self._changed: set[str] = set()
        self._others: set[tuple[str, str]] = set()  # Uses that no golden holds.

    def add(self, uses: Iterable[tuple[str, str]], tick: int) -> None:
        for use, path in uses:
            if use == "wrote":
                self._wrote.add(path)
            elif use not in ("read", "found"):
                self._others.add((use, path))
            elif path not in self._wrote:
                self._first_ticks.setdefault(path, tick)
                if use == "read":
                    self._read.add(path)

    def note_changes(self, scratch: Scratch) -> None:
        """Tells the saves from settings that a game merely writes back, which a developer may edit."""
        for path in self._wrote & self._read:
            before = _plain_text(Path(path))
            if (
                before is not None
                and not _is_private(before)
                and _letters(before) != _letters(_plain_text(scratch.written(Path(path))))
            ):
                self._changed.add(path)

    def fingerprints(self, root: Path, code: Iterable[str]) -> Fingerprints:
        found, laid = {}, self._program._first_saves
        for name, path in _named(root, self._first_ticks):
            if path not in self._read:
                hash = _FOUND
                note_read(self._files.original(Path(path)))
            elif name in laid:
                hash = ABSENT if (text := laid[name]) is None else xxh3_64_hexdigest(text.encode())
            elif any(laid.get(str(folder), "") is None for folder in PurePosixPath(name).parents):
                hash = ABSENT
            else:
                hash = _hash(self._files.original(Path(path)))
            found[name] = Fingerprint("data", hash, self._first_ticks[path], 0, b"", ())
        return {name: found[name] for name in sorted(found.keys() - code)}

    def dependencies(self, root: Path, ran: Iterable[FunctionKey]) -> Dependencies | None:
        """Returns None unless the probe saw all that the game read. A launcher could start any Python."""
        program, others = self._program, self._others
        command = program.python or sys.executable
        python = Path(shutil.which(command) or "").absolute()
        if ("interpreter", str(python)) not in others or ("unseen", "") in others:
            return None
        code: dict[str, set[str]] = {}
        for file, function, _ in ran:
            code.setdefault(os.path.normpath(root / file), set()).add(function)
        # Which of these count as saves depends on the text of all the code.
        if any(text is None and os.path.lexists(root / name) for name, text in program._first_saves.items()):
            code = {}
        saves = [Path(program.saves), *Path(program.saves).rglob("*")] if program.saves else []
        found: list[str | Path] = [*self._first_ticks, *self._wrote]
        found += [Path(path).parent for path in self._wrote]
        found += [Path(folder, command).absolute() for folder in os.get_exec_path()]
        found += [Path(place) for place in (program.cwd, program.run) if place and place not in code]
        libraries = [*(path for use, path in others if use == "library"), str(python), *_SYSTEM_CACHES]
        uses: dict[Use, Iterable[str | Path]] = {
            "read": [
                *self._read,
                *(path for use, path in others if use == "unnamed"),
                *saves,
                python.parents[1] / "pyvenv.cfg",
            ],
            "found": [*found, *libraries],
            "import": [path for use, path in others if use == "import"],
        }
        paths = {(use, str(path)) for use in uses for path in uses[use] if use == "read" or path not in code}
        return Dependencies(paths, code, [path for path in libraries if Path(path).exists()])

    def saves(self, root: Path) -> Saves:
        found: Saves = {}
        for name, path in _named(root, self._wrote):
            file = Path(path)
            # A home starts empty, and playing does not change `program.saves`. A new folder covers its files.
            if name.startswith("~/") or self._files.original(file) != file or not file.parent.exists():
                continue
            if not os.path.lexists(file):
                found[name] = None
            elif path in self._changed:
                found[name] = _plain_text(file)
        return dict(sorted((found | self._program._first_saves).items()))


def name_of(path: str, root: Path) -> str | None:
    """Returns a file's name from the game's folder or its home, or None if it is the machine's.

    Assets may lie beside the game's folder, but not in a hidden folder there, nor near the top of the disk.
    """
    for folder, start in ((HOME, "~/"), (str(root), "")):
        if path.startswith(folder + os.sep):
            return start + path[len(folder) + 1 :].replace(os.sep, "/")
    if Path(path).parts[:3] != root.parts[:3] or Path(path) in root.parents:
        return None
    name = Path(os.path.relpath(path, root)).as_posix()
    return None if re.search(r"/\.[^.]", name) else name


def with_first_saves(scenario: Scenario, golden: Replay) -> Scenario:
    """Returns a scenario that starts from the saves that its golden started from."""
    assert scenario.program
    program, root = scenario.program.model_copy(), game_folder(scenario.program)
    stored = golden.program_facts.get("saves")
    saves = (
        {name: text for name, text in stored.items() if isinstance(text, str | None)}
        if isinstance(stored, dict)
        else {}
    )
    saves |= dict.fromkeys(_later_saves(root, golden.fingerprints or {}))
    files = Scratch(program)
    paths = {name: Path(os.path.normpath(root / name)) for name in saves if "\0" not in name}
    program._first_saves = {name: saves[name] for name, path in paths.items() if files.original(path) == path}
    return scenario.model_copy(update={"program": program})


def _named(root: Path, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    return ((name, path) for path in paths if (name := name_of(path, root)) and name.isprintable())


def _hash(file: Path) -> str:
    """Only samples a large file, of which a run may read little. Such a hash starts with `~`."""
    with suppress(OSError):
        if S_ISREG((status := file.stat()).st_mode):
            note_read(file)
            if (size := status.st_size) <= _WHOLE_BYTES:
                return xxh3_64_hexdigest(file.read_bytes())
            digest = xxh3_64(b"%d" % size)
            with file.open("rb", buffering=0) as stream:
                for number in range(_SAMPLES + 1):
                    stream.seek((size - _SAMPLE_BYTES) * number // _SAMPLES)
                    digest.update(stream.read(_SAMPLE_BYTES))
            return "~" + digest.hexdigest()
    return hash_file(file)


def _plain_text(file: Path) -> str | None:
    """Returns a file's text, if it is fit for a golden: short, and with nothing like a secret or a path."""
    with suppress(OSError, UnicodeDecodeError):
        if file.is_file() and file.stat().st_size <= _SAVE_BYTES:
            text = file.read_bytes().decode()
            return None if _MAYBE_SECRET.search(text) else text
    return None


def _is_private(text: str) -> bool:
    """Whether text holds the user's name, or a secret of this machine's environment."""
    masker = learn_this_machine(Masker(), "")
    with suppress(OSError, KeyError):
        masker.learn(getpass.getuser())
    return masker.mask(text) != text


def _letters(text: str | None) -> list[str]:
    """Leaves out what writing the same settings again may change: spacing and order."""
    return sorted(re.findall(r"[\w.-]+", text or ""))


def _later_saves(root: Path, fingerprints: Fingerprints) -> list[str]:
    """Returns the files that a run missed, that are there now, and that the game's code can write."""
    new = [name for name, one in fingerprints.items() if one.kind == "data" and one.hash == ABSENT]
    if not (new := [name for name in new if os.path.lexists(root / name)]):
        return []
    code = {root / name.rpartition(":")[0] for name, one in fingerprints.items() if one.kind != "data"}
    patterns = written_names(code)
    return [name for name in new if any(fnmatchcase(Path(name).name, pattern) for pattern in patterns)]
