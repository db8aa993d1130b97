"""Reads text files, and writes files atomically."""

import io
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from simcore import limits
from simcore.errors import ScenarioError, SimcoreError, one_line

FilePath = str | os.PathLike[str]

_ON_READ = ContextVar[tuple[Callable[[Path], object], ...]]("on_read", default=())


@contextmanager
def watching_reads(on_read: Callable[[Path], object]) -> Iterator[None]:
    """Calls `on_read` with each file that `read_text` or game code reads, for as long as the block lasts."""
    token = _ON_READ.set((*_ON_READ.get(), on_read))
    try:
        yield
    finally:
        _ON_READ.reset(token)


def is_watching_reads() -> bool:
    return bool(_ON_READ.get())


def note_read(path: Path) -> None:
    for on_read in _ON_READ.get():
        on_read(path)


@contextmanager
def os_errors_as(subject: object, doing: str, kind: type[SimcoreError] = SimcoreError) -> Iterator[None]:
    """Turns an OSError into a `kind` error that reads "SUBJECT: cannot be DOING: cause"."""
    try:
        yield
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise kind(one_line(f"{subject}: cannot be {doing}: {cause}")) from None


def text_stream(stream: io.BufferedReader, errors: str = "strict") -> io.TextIOWrapper:
    """Decodes UTF-8, UTF-16 or UTF-32, with every line ending read as a newline."""
    return io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)), errors)


def decode_text(data: bytes, errors: str = "strict") -> str:
    """Decodes bytes as `text_stream` does. Raises UnicodeDecodeError."""
    return text_stream(io.BufferedReader(io.BytesIO(data)), errors).read()


def read_text(path: Path) -> str:
    """Reads a text file, within the limit on size."""
    if "\0" in str(path):
        raise ScenarioError(f"{str(path)!r} is not a file name")
    note_read(path)
    with os_errors_as(path, "read", ScenarioError), path.open("rb") as file:
        data = file.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        raise ScenarioError(f"{path}: the file is larger than the limit of {limits.FILE_BYTES >> 20} MB")
    try:
        return decode_text(data)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ScenarioError(f"{path}: line {line} is not UTF-8 text; save the file as UTF-8") from None


@contextmanager
def atomic_write(path: FilePath) -> Iterator[BinaryIO]:
    """Opens a temporary file that replaces `path` once it is complete. Until then, any old file stays."""
    with os_errors_as(os.fspath(path), "written"):
        if Path(path).exists() and not Path(path).is_file():  # A device or a pipe cannot be renamed over.
            with Path(path).open("wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        temporary = target.with_name(f".simcore-{os.urandom(6).hex()}.tmp")
        try:
            with temporary.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
