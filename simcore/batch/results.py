"""Reads and writes the file of rows. They are in order, so the last whole line says where to resume."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, BinaryIO, Self

from pydantic import BaseModel, ConfigDict, Field

from simcore import limits
from simcore.batch.blocks import Row
from simcore.batch.used_files import UsedFiles
from simcore.errors import SimcoreError
from simcore.files import atomic_write, os_errors_as
from simcore.formats.documents import in_file
from simcore.model.problems import explained
from simcore.model.scenario import Outcome

_ROW_START = b'{"job": '
_Number = Annotated[float, Field(strict=True, ge=-2 * limits.COORDINATE, le=2 * limits.COORDINATE)]


class _Placed(BaseModel):
    model_config = ConfigDict(defer_build=True)

    place: str
    at: tuple[_Number, _Number]
    angle: _Number


class _RowSchema(BaseModel):
    model_config = ConfigDict(defer_build=True)

    job: int
    scenario: str
    params: dict[str, Any]
    stroke: int | None
    outcome: Outcome | None
    reason: str | None
    ticks: int | None
    ink: float | None
    hash: str | None
    failed: list[str] | None
    error: str | None
    drawn: list[Annotated[list[tuple[_Number, _Number]], Field(min_length=1)]] | None
    placed: list[_Placed] = []
    vars: dict[str, Any] = {}
    files: dict[str, str] = {}
    batch: str


def read_rows(path: Path) -> Iterator[tuple[Row, int | None]]:
    """Yields each whole row, with the offset of its line's end if it has one. A cut last row is left out."""
    with os_errors_as(path, "read"), path.open("rb") as file:
        end = job = 0
        for number, line in enumerate(iter(lambda: file.readline(limits.FILE_BYTES), b""), 1):
            end += len(line)
            if not line.strip():
                continue
            try:
                row = json.loads(line)
            except (ValueError, RecursionError):
                unended = not line.endswith(b"\n") and b"\r" not in line  # Not rows ended by CR alone.
                if unended and _ROW_START.startswith(line.rstrip(b"\0")[: len(_ROW_START)]):
                    return
                row = None
            if not isinstance(row, dict) or row.get("job") != job:
                raise SimcoreError(f"{path}: line {number} is not the row of job {job} of a batch")
            with in_file(f"{path}: line {number}"), explained(row):
                _RowSchema.model_validate(row)
            job += 1
            yield row, end if line.endswith(b"\n") else None


class ResultsFile:
    """Appends rows to a file, which it locks against other batches."""

    def __init__(self, path: Path, fingerprint: str) -> None:
        self._path, self._fingerprint = path, fingerprint
        self._used = UsedFiles(path)
        self.replays = path.with_name(f"{path.stem}-replays")
        with os_errors_as(path, "written"):
            self._file: BinaryIO = path.open("ab", buffering=0)
        if not _lock(self._file):
            self._file.close()
            raise SimcoreError(f"{path}: another batch is writing this file")

    def resume(self) -> Iterator[Row]:
        """Yields the rows already in the file, then drops a cut last line so that new rows follow on."""
        kept = 0
        for row, end in read_rows(self._path) if self._path.is_file() else ():
            if end is not None:
                self._used.check_unchanged(row["scenario"], row.get("files", {}))
            if row["batch"] != self._fingerprint:
                raise SimcoreError(
                    f"{self._path}: its rows come from other scenarios, code, values, strokes or another "
                    "simcore; write to another file, or delete this one to start again"
                )
            if end is not None:
                kept = end
                yield row
        if self._path.is_file():
            with os_errors_as(self._path, "written"):
                self._file.truncate(kept)

    def replay_file(self, row: Row) -> Path:
        return self.replays / f"{row['job']}.replay"

    def write(self, rows: list[tuple[Row, bytes | None]]) -> None:
        for row, _ in rows:
            if new := self._used.first_uses(row["scenario"], row.pop("files", {})):
                row["files"] = new
        for row, replay in rows:  # First, so that a row never stands without its replay.
            if replay is not None:
                with os_errors_as(self.replays, "made"):
                    self.replays.mkdir(exist_ok=True)
                with atomic_write(self.replay_file(row)) as file:
                    file.write(replay)
        data = memoryview(
            "".join(json.dumps({**row, "batch": self._fingerprint}) + "\n" for row, _ in rows).encode()
        )
        with os_errors_as(self._path, "written"):
            while data:
                data = data[self._file.write(data) :]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()


def _lock(file: BinaryIO) -> bool:
    """Locks the file until the process ends, and returns False if another process holds it."""
    try:
        if sys.platform == "win32":
            import msvcrt

            os.lseek(file.fileno(), 1 << 40, os.SEEK_SET)  # Far past the rows, which must stay readable.
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    except OSError:  # Some network file systems have no locks.
        pass
    return True
