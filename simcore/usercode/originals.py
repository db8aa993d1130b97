"""Finds in git the code and data that a golden was made with, by their fingerprints."""

from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from xxhash import xxh3_64_hexdigest

from simcore.usercode.definitions import Definition, parse_definitions
from simcore.usercode.fingerprints import ABSENT, CodeIndex, Fingerprints, file_of, hash_file, statements_of
from simcore.usercode.history import History
from simcore.usercode.hunks import FileDiff, Hunk

_MAX_MIXED = 8  # Versions from which a file that was never committed is pieced together.


class Originals:
    """How the game's files differ from those of an old run. `new` is of a run of them as they are."""

    def __init__(self, folder: Path, old: Fingerprints, new: Fingerprints) -> None:
        self._history, self._old, self._new = History(folder), old, new
        self.diffs: list[FileDiff] = []
        self.missing: list[str] = []  # The files that could not be found, or not wholly.
        self._always: dict[str, bytes] = {}  # What only the old code reads.
        self._code = _by_file(old), _by_file(new)
        for name in self._code[0]:
            self._find_code(name)
        self._find_data()

    @property
    def hunks(self) -> list[Hunk]:
        return [hunk for diff in self.diffs for hunk in diff.hunks]

    def undoing(self, hunks: Collection[Hunk]) -> dict[str, bytes | None]:
        """Returns the files to lay over the game's. A renamed one is there under both names."""
        files: dict[str, bytes | None] = {**self._always}
        for diff in self.diffs:
            if diff.old_name != diff.name or any(hunk in hunks for hunk in diff.hunks):
                files |= dict.fromkeys((diff.old_name, diff.name), diff.undoing(hunks))
        if all(hunk in hunks for hunk in self.hunks):  # A new package would hide the module that it replaces.
            old, new = self._code
            packages = {f"{name.removesuffix('.py')}/__init__.py" for name in old}
            files |= dict.fromkeys(packages & new.keys() - old.keys())
        return files

    def _find_code(self, name: str) -> None:
        wanted, now = self._code[0][name], _read(self._history, name)
        if _hashes(wanted) == _hashes(self._code[1].get(name) or _fingerprints(name, now)):
            return
        new_name = name if now is not None else self._renamed(name)
        now = _read(self._history, new_name)
        text = self._original(name, new_name, wanted, now) if self._history else None
        if text is None or dict(_hashes(_fingerprints(name, text))) != dict(_hashes(wanted)):
            self.missing.append(name)
        if text is not None and now is None:
            self._always[name] = text
        elif text is not None:
            self.diffs.append(FileDiff(name, text, new_name, now, is_code=True))

    def _renamed(self, name: str) -> str:
        """Returns the new file that has most of a vanished one's statements, or else its own name."""
        old, new = self._code
        wanted = _statements(old[name])
        taken = old.keys() | {diff.name for diff in self.diffs}
        shared = {file: (wanted & _statements(new[file])).total() for file in new if file not in taken}
        best = max(shared, key=shared.__getitem__, default=name)
        return best if shared.get(best, 0) * 2 > wanted.total() else name

    def _original(self, name: str, new_name: str, wanted: Fingerprints, now: bytes | None) -> bytes | None:
        """Returns the very version, or else today's with each edit undone that the golden lacks."""
        likeness: dict[bytes, int] = {}
        for file in dict.fromkeys((name, new_name)):
            for version in self._history.versions(file):
                found = _fingerprints(name, version)
                if _hashes(found) == _hashes(wanted):
                    return version
                likeness[version] = -len(set(_hashes(found)) & set(_hashes(wanted)))
        text = now
        for version in sorted(likeness, key=likeness.__getitem__)[:_MAX_MIXED]:
            diff = FileDiff(name, version, name, text or version, is_code=True)
            sides = _fingerprints(name, version), _fingerprints(name, text or version)
            text = diff.undoing([hunk for hunk in diff.hunks if _leads_to(wanted, hunk, *sides)])
        return text

    def _find_data(self) -> None:
        old, new = (
            {k: one.hash for k, one in side.items() if one.kind == "data"} for side in (self._old, self._new)
        )
        paths = {name: path for name in old if (path := self._history.path(name))}
        changed = [name for name, path in paths.items() if old[name] != (new.get(name) or hash_file(path))]
        # A folder stands for its list of names, which is undone file by file.
        folders = [name for name in changed if name in new and old[name] != ABSENT and paths[name].is_dir()]

        def is_listed(name: str) -> bool:
            return any(str(folder) in folders for folder in PurePosixPath(name).parents)

        for name in changed:
            if name in folders or old[name] == new.get(name):
                continue
            versions = () if old[name] == ABSENT else self._history.versions(name)
            text = next((one for one in versions if xxh3_64_hexdigest(one) == old[name]), None)
            if text is None and old[name] != ABSENT:
                self.missing.append(name)
            elif name in new or is_listed(name) or text is None:
                self.diffs.append(FileDiff(name, text, name, _read(self._history, name), is_code=False))
            else:
                self._always[name] = text
        added = {name for name in new if name not in old and is_listed(name)}
        for name in sorted(added):  # A new folder is one edit, with all that is in it.
            if added.isdisjoint(map(str, PurePosixPath(name).parents)) and new[name] != ABSENT:
                self.diffs.append(FileDiff(name, None, name, _read(self._history, name), is_code=False))
        self.missing += [name for name in folders if not any(is_listed(diff.name) for diff in self.diffs)]


def fingerprints_now(folder: Path, old: Fingerprints) -> Fingerprints:
    """Returns what a run would find in an old run's files today, for a game that does not start."""
    history, found = History(folder), dict(old)
    for name, one in old.items():
        if one.kind != "data":
            del found[name]
        elif path := history.path(name):
            found[name] = one._replace(hash=hash_file(path))
    for name in _by_file(old):
        found |= _fingerprints(name, _read(history, name))
    return found


def _read(history: History, name: str) -> bytes | None:
    with suppress(OSError):
        if (path := history.path(name)) and path.is_file():
            return path.read_bytes()
    return None


def definitions_in(folder: Path, fingerprints: Fingerprints) -> list[Definition]:
    """Returns the code of a run that this process has just made."""
    found = []
    for name in _by_file(fingerprints):
        with suppress(OSError):
            found += parse_definitions(name, (folder / name).read_bytes())
    return found


def _by_file(fingerprints: Fingerprints) -> dict[str, Fingerprints]:
    files: dict[str, Fingerprints] = {}
    for name, one in fingerprints.items():
        if one.kind != "data":
            files.setdefault(file_of(name, one), {})[name] = one
    return files


def _fingerprints(name: str, source: bytes | None) -> Fingerprints:
    return {} if source is None else CodeIndex(parse_definitions(name, source)).fingerprints({}, True)


def _hashes(fingerprints: Fingerprints) -> list[tuple[str, str]]:
    return [(name, one.hash) for name, one in fingerprints.items()]


def _statements(fingerprints: Fingerprints) -> Counter[bytes]:
    return Counter(hash for one in fingerprints.values() for _, hash in statements_of(one))


def _leads_to(wanted: Fingerprints, hunk: Hunk, old: Fingerprints, new: Fingerprints) -> bool:
    """Tells whether undoing a hunk brings its definition nearer to the wanted one."""
    goal, before, after = (side.get(hunk.owner) for side in (wanted, old, new))
    if (goal and goal.hash) in (after and after.hash, before and before.hash):
        return (goal and goal.hash) != (after and after.hash)
    kept = {hash for _, hash in statements_of(goal)} if goal else set()

    def is_kept(side: Fingerprints, lines: Iterable[int]) -> bool:
        return all(
            hash in kept for one in side.values() for line, hash in statements_of(one) if line in lines
        )

    return is_kept(old, hunk.old.lines) and not (hunk.new.lines and is_kept(new, hunk.new.lines))
