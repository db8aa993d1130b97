"""The folder that takes a run's writes: what is laid in it first, and what can be kept of it."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Self

from simcore.errors import ScenarioError, SimcoreError
from simcore.files import os_errors_as
from simcore.model.program import Program, is_address
from simcore.probe.isolation.overlay import HOME, WHITEOUT, from_layer, in_layer, whiteout_of

_PREFIX = "simcore-run-"
_PARTS = ("game", "home")
_ABANDONED_SECONDS = 60  # By then a live run has long since locked its folder.


def game_folder(program: Program) -> Path:
    """Returns the folder that the game imports from, and that the names of its files are relative to."""
    entry = program.run or (
        not program.cwd and program.page and not is_address(program.page) and program.page
    )
    return Path(entry).resolve().parent if entry else Path(program.cwd or ".").resolve()


def temporary_folder(stack: ExitStack) -> str:
    """Makes a folder that goes when the stack closes; or if this process is killed, at a later run."""
    _remove_abandoned()
    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True))
    _lock(folder, stack)
    return folder


class Scratch:
    """Leaving the `with` block deletes it."""

    def __init__(self, program: Program) -> None:
        self._program = program
        root, cwd = game_folder(program), Path(program.cwd or "").resolve()
        self._places = {"game": cwd if program.cwd and cwd in root.parents else root, "home": Path(HOME)}
        self._root = root

    def __enter__(self) -> Self:
        with ExitStack() as stack, os_errors_as(tempfile.gettempdir(), "used for the game's files"):
            self.layer = str(Path(temporary_folder(stack), "0").resolve())
            Path(self.layer).mkdir()
            self._lay_saves()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *details: object) -> None:
        self._stack.close()

    def written(self, path: Path) -> Path:
        """Returns where the run's own version of a file is, if it has one."""
        return Path(in_layer(self.layer, os.path.normpath(path)))

    def original(self, path: Path) -> Path:
        """Returns the file that the run found at a path: that of `program.saves`, or else the real one."""
        for part, place in self._places.items() if self._program.saves else ():
            if path.is_relative_to(place):
                saved = Path(self._program.saves or "", part, path.relative_to(place))
                if os.path.lexists(saved) or os.path.lexists(whiteout_of(str(saved))):
                    return saved
        return path

    def changes(self) -> Iterator[Path]:
        """Yields the files that the run wrote or deleted, as the game knows them."""
        for folder, _, names in sorted(os.walk(self.layer)):
            for name in sorted({name.removeprefix(WHITEOUT) for name in names}):
                path = Path(from_layer(self.layer, str(Path(folder, name))))
                if _stamp(Path(folder, name)) != _stamp(self.original(path)):
                    yield path

    def can_keep(self, path: Path) -> bool:
        return any(path.is_relative_to(place) for place in self._places.values())

    def keep(self, folder: Path) -> None:
        """Writes a folder for `program.saves`."""
        with os_errors_as(folder, "written"):
            for part, place in self._places.items():
                self.written(place).mkdir(parents=True, exist_ok=True)
                shutil.copytree(self.written(place), folder / part, symlinks=True, ignore=_special_files)

    def _lay_saves(self) -> None:
        if saves := self._program.saves:
            check_saves(Path(saves))
            for part, place in self._places.items():
                if Path(saves, part).is_dir():
                    with os_errors_as(f"program.saves: {saves}", "read", ScenarioError):
                        shutil.copytree(
                            Path(saves, part), self.written(place), symlinks=True, dirs_exist_ok=True
                        )
        saved = {
            name: text if text is None else text.encode() for name, text in self._program._first_saves.items()
        }
        for name, text in (self._program._old_files | saved).items():
            file = self.written(self._root / name)
            if not file.resolve().is_relative_to(self.layer):  # A link among the saves leads out.
                continue
            file.parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                Path(whiteout_of(str(file))).touch()
            else:
                file.write_bytes(text)


def check_saves(folder: Path) -> None:
    """An empty folder is fine, as git drops the empty `game` and `home` of one."""
    if not folder.is_dir():
        raise ScenarioError(f"program.saves: there is no folder {folder}")
    names = sorted(file.name for file in folder.iterdir() if not file.name.startswith("."))
    if names and not any((folder / part).is_dir() for part in _PARTS):
        raise ScenarioError(
            f"program.saves: {folder} has no `game` or `home` folder; move {names[0]} into one"
        )


def check_free(folder: Path) -> None:
    """Refuses to keep saves where they would replace or mix with other files."""
    with os_errors_as(folder, "used to keep the saves"):
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise SimcoreError(f"{folder}: is not empty; name a new folder to keep the saves in")


def _stamp(file: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = file.lstat()
        return status.st_size, status.st_mtime_ns
    return None


def _special_files(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if Path(folder, name).is_socket() or Path(folder, name).is_fifo()]


def _lock(folder: str | Path, stack: ExitStack) -> bool:
    """Marks a folder as in use until the stack closes or the process dies. Returns False if it already is."""
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
    return False


@cache
def _remove_abandoned() -> None:
    """Deletes the folders of runs that were killed."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError), ExitStack() as stack:
            if time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS and _lock(folder, stack):
                shutil.rmtree(folder)
