"""The `simcore` command. Commands import the library as they run, so that `--help` is quick."""

import io
import os
import sys
from typing import Annotated

import typer

from simcore.errors import SimcoreError
from simcore_cli import about, batches, goldens, levels, runs, searching, viewing
from simcore_cli.output import BAD_INPUT, complain

app = typer.Typer(
    help="Simulate 2D game levels the same way on every machine, and keep the runs as replays.",
    epilog="Exit status: 0 all is well, 1 a check failed, 2 bad input.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group in (runs, goldens, viewing, batches, searching, levels, about):
    for command in group.COMMANDS:
        app.command(command.__name__.rstrip("_"))(command)


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=about.show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        try:
            app(prog_name="simcore")
        finally:
            sys.stdout.flush()
    except SimcoreError as error:
        complain(f"error: {error}")
        sys.exit(BAD_INPUT)
    except OSError as error:  # Standard output is full or closed; the library reports its own files.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            complain(f"error: {error.filename or 'standard output'}: {error.strerror}")
        sys.exit(BAD_INPUT)
