"""Earlier versions of the user's files, from git. It only reads, and no name from a golden reaches git."""

import os
import re
import subprocess
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

COMMITS, VERSIONS = 2000, 200  # How far back it looks: in all, and for one file.

_BATCH = 8  # Versions that one call of git reads.
_SECONDS = 60
_GIT = ("git", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never")  # A partial clone would fetch.
_OF_A_HOOK = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")  # These may be relative to another folder.
_LOG = ("log", f"-{COMMITS}", "--raw", "-z", "-m", "--root", "--format=", "--no-abbrev", "--no-renames")


class History:
    """The index, and the commits that lead to HEAD. Other branches may hold a stranger's code."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        top = os.fsdecode(_git(self._folder, "rev-parse", "--show-toplevel")).removesuffix("\n")
        self._top = Path(top).resolve() if top else None

    def __bool__(self) -> bool:
        return self._top is not None

    def path(self, name: str) -> Path | None:
        """Returns where a file that is named from the game's folder is, unless it is outside the checkout."""
        if not name.isprintable() or Path(name).is_absolute() or name.startswith("~/"):
            return None
        path, top = Path(os.path.realpath(self._folder / name)), self._top or self._folder
        return path if path.is_relative_to(top) and ".git" not in path.relative_to(top).parts else None

    def versions(self, name: str) -> Iterator[bytes]:
        """Yields a file's contents, newest first, and then those of its namesakes, since folders move."""
        if not self._top or not (path := self.path(name)):
            return
        own = path.relative_to(self._top).as_posix()
        namesakes = sorted(self._blobs.get(path.name, ()), key=lambda entry: entry[0] != own)
        blobs = islice(dict.fromkeys(blob for _, blob in namesakes), VERSIONS)
        while batch := list(islice(blobs, _BATCH)):
            rest = _git(self._top, "cat-file", "--batch", given=b"\n".join(batch) + b"\n")
            while rest:
                header, _, rest = rest.partition(b"\n")
                if (size := header.rpartition(b" ")[2]).isdigit():
                    yield rest[: int(size)]
                    rest = rest[int(size) + 1 :]

    @cached_property
    def _blobs(self) -> dict[str, list[tuple[str, bytes]]]:
        """The path and id of each version of each regular file, by the last part of the path."""
        assert self._top
        index = _git(self._top, "ls-files", "--stage", "-z")
        log = _git(self._top, *_LOG, "--no-show-signature", "HEAD", "--")
        entries = re.findall(rb"100\d+ (\w+) \d\t([^\0]+)\0", index)
        for *modes, old, new, path in re.findall(rb":(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0", log):
            sides = zip(reversed(modes), (new, old), strict=True)
            entries += ((blob, path) for mode, blob in sides if mode.startswith(b"100"))
        found: dict[str, list[tuple[str, bytes]]] = {}
        for blob, path in entries:
            name = os.fsdecode(path)
            found.setdefault(name.rpartition("/")[2], []).append((name, blob))
        return found


def _git(folder: Path, *words: str, given: bytes = b"") -> bytes:
    """Returns what git prints, which is nothing if there is no git or no checkout."""
    env = {key: value for key, value in os.environ.items() if key not in _OF_A_HOOK}
    try:
        command = [*_GIT, *words]
        return subprocess.run(
            command, input=given, capture_output=True, cwd=folder, env=env, timeout=_SECONDS, check=False
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return b""
