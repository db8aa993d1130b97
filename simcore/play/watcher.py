"""Notices when the files of a level or a game change."""

from collections.abc import Iterable
from pathlib import Path


class FileWatcher:
    """Remembers the state of some files. A file that was once needed is watched from then on."""

    def __init__(self, files: Iterable[Path] = ()) -> None:
        self._states: dict[Path, tuple[int, int] | None] = {}
        self.watch(files)

    @property
    def files(self) -> list[Path]:
        return list(self._states)

    def watch(self, files: Iterable[Path]) -> None:
        """Adds those of the files that are new, as they are now."""
        for file in files:
            self._states.setdefault(file, _state_of(file))

    def has_changed(self) -> bool:
        return any(_state_of(file) != state for file, state in self._states.items())


def _state_of(file: Path) -> tuple[int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
