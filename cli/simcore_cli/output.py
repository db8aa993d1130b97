"""Printing, such that users' text stays text."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from simcore.errors import SimcoreError

if TYPE_CHECKING:
    from simcore.replay.replay import Replay

Json = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]

FAILED = 1
BAD_INPUT = 2


def _plain(text: str) -> str:
    """Control characters, which a terminal would obey, are written out."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path]) -> None:
    """Refuses, before any work is done, files that cannot be written or that would replace another."""
    taken = {os.path.realpath(file) for file in inputs}
    for file in filter(None, outputs):
        if os.path.realpath(file) in taken:
            raise SimcoreError(f"{file}: the command already uses this file; give the output another name")
        if not file.parent.is_dir():
            raise SimcoreError(f"{file}: cannot be written: there is no folder {file.parent}")
        taken.add(os.path.realpath(file))


@contextmanager
def concerning(file: Path) -> Iterator[None]:
    """Names the file in an error from code that has only what was read from it."""
    try:
        yield
    except SimcoreError as error:
        raise SimcoreError(f"{file}: {error}") from None


def run_facts(replay: "Replay") -> dict[str, object]:
    return {"outcome": replay.outcome, "ticks": replay.ticks, "hash": replay.hash}


def say(text: str) -> None:
    if not (sys.stdout.encoding or "").lower().startswith("utf"):
        text = text.replace("→", "->").replace("…", "...")
    print(_plain(text))


def complain(text: str) -> None:
    print(_plain(text), file=sys.stderr)


def say_json(value: object, indent: int | None = None) -> None:
    print(json.dumps(value, indent=indent))


@contextmanager
def progress(total: int) -> Iterator[Callable[[int], object]]:
    """A bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("running", total=total)
        yield lambda done: bar.update(task, completed=done)
