"""Prints results, errors and progress, with control characters escaped."""

import json
import logging
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from simcore.errors import SimcoreError, one_line

if TYPE_CHECKING:
    from simcore.replay.replay import Replay

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

FAILED = 1
BAD_INPUT = 2


def _escape_controls(text: str) -> str:
    """Escapes control characters, which a terminal would obey."""
    return "\n".join(map(one_line, text.split("\n")))


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuses outputs that cannot be written, or that would replace an input or each other."""
    taken = set(map(_identity, filter(None, inputs)))
    for file in filter(None, outputs):
        if _identity(file) in taken:
            raise SimcoreError(f"{file}: the command already uses this file; give the output another name")
        if not file.parent.is_dir():
            raise SimcoreError(f"{file}: cannot be written: there is no folder {file.parent}")
        taken.add(_identity(file))


def _identity(file: Path) -> object:
    """Returns a value that is equal for two names of one file, such as a link or another letter case."""
    try:
        status = file.stat()
    except OSError:
        return os.path.realpath(file)
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(file)


@contextmanager
def errors_in(file: Path) -> Iterator[None]:
    """Names the file in an error from code that has only what was read from it."""
    try:
        yield
    except SimcoreError as error:
        raise SimcoreError(f"{one_line(str(file))}: {error}") from None


def run_summary(replay: "Replay") -> dict[str, object]:
    return {"outcome": replay.outcome, "ticks": replay.ticks, "hash": replay.hash}


def echo(text: str) -> None:
    if not (sys.stdout.encoding or "").lower().startswith("utf"):
        text = text.replace("→", "->").replace("…", "...")
    print(_escape_controls(text))


def echo_now(text: str) -> None:
    """Prints and flushes, for a program that reads through a pipe."""
    echo(text)
    sys.stdout.flush()


def echo_error(text: str) -> None:
    print(_escape_controls(text), file=sys.stderr)


def warn(warnings: Iterable[str]) -> None:
    for text in warnings:
        echo_error(f"warning: {text}")


def echo_json(value: object, indent: int | None = None) -> None:
    print(json.dumps(value, indent=indent))


@contextmanager
def progress(total: int) -> Iterator[Callable[[int], object]]:
    """Shows a progress bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("running", total=total)
        yield lambda done: bar.update(task, completed=done)


class _ProgressLine(logging.Handler):
    """Shows progress on standard error: in place on a terminal, and in a log as a line now and then."""

    def __init__(self) -> None:
        super().__init__()
        self._is_terminal = sys.stderr.isatty()
        self._interval = 0.2 if self._is_terminal else 10.0  # Seconds.
        self._due, self._width = time.monotonic() + self._interval / 2, 0

    def emit(self, record: logging.LogRecord) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + self._interval
            self.show(record.getMessage())

    def show(self, text: str) -> None:
        if self._is_terminal:
            print(text.ljust(self._width), end="\r", file=sys.stderr, flush=True)
            self._width = len(text)
        elif text:
            echo_error(text)


@contextmanager
def slow_progress() -> Iterator[Callable[[str], object]]:
    """Shows the library's reports of progress, and those given to the yielded function, if work is slow."""
    logger, line = logging.getLogger("simcore.progress"), _ProgressLine()
    logger.setLevel(logging.INFO)
    logger.addHandler(line)
    try:
        yield logger.info
    finally:
        logger.removeHandler(line)
        line.show("")
