"""Reading text as people save it, and writing files whole or not at all."""

import codecs
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from simcore import limits
from simcore.errors import ScenarioError, SimcoreError

FilePath = str | os.PathLike[str]

# UTF-32 first: its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


@contextmanager
def os_errors_as(subject: object, doing: str, kind: type[SimcoreError] = SimcoreError) -> Iterator[None]:
    """Raises what the operating system refuses as our own error."""
    try:
        yield
    except OSError as error:
        raise kind(f"{subject}: cannot be {doing}: {(error.strerror or str(error)).lower()}") from None


def read_text(path: Path) -> str:
    """The file's text, from UTF-8, UTF-16 or UTF-32, with every line ending as a newline."""
    if "\0" in str(path):
        raise ScenarioError(f"{str(path)!r} is not a file name")
    with os_errors_as(path, "read", ScenarioError), path.open("rb") as file:
        data = file.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        raise ScenarioError(f"{path}: the file is larger than the limit of {limits.FILE_BYTES >> 20} MB")
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8-sig")
    if encoding == "utf-8-sig" and data[:2].count(0) == 1:  # UTF-16 with no mark.
        encoding = "utf-16-le" if data[0] else "utf-16-be"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ScenarioError(f"{path}: line {line} is not UTF-8 text; save the file as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def atomic_write(path: FilePath) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete. Until then, any old one stays."""
    with os_errors_as(os.fspath(path), "written"):
        if Path(path).exists() and not Path(path).is_file():  # A device or a pipe cannot be renamed over.
            with Path(path).open("wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".simcore-{os.urandom(6).hex()}.tmp")
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
