"""The `simcore` command. Commands import the library as they run, so that `--help` is quick."""

import atexit
import gc
import inspect
import io
import os
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from simcore.errors import SimcoreError
from simcore_cli import (
    batch,
    convert,
    diff,
    doctor,
    init,
    levels,
    play,
    run,
    search,
    serve,
    test,
    view,
)
from simcore_cli.output import BAD_INPUT, echo_error

_SECTIONS: dict[str, tuple[Callable[..., None], ...]] = {
    "Test a pygame or Arcade game": (play.play, search.explore, test.test, test.review, diff.diff, view.view),
    "Build a game on simcore (with the commands above)": (init.init, run.run, search.repair, view.render),
    "Simulate levels": (convert.import_, search.solve, search.audit, batch.batch, batch.rerun, serve.serve),
    "Export data": (convert.export, levels.colliders, levels.path, run.dump, doctor.schema),
    "Check determinism": (run.verify, doctor.doctor),
}
_COMMANDS = {command.__name__.rstrip("_"): command for section in _SECTIONS.values() for command in section}

# Click does not wrap a paragraph that begins with \b.
_EPILOG = """\b
Where to start:
  simcore play main.py -o tests        I have a pygame or Arcade game
  simcore init my-game --game          I am building a game on simcore
  simcore init tests --level map.tmx   I have levels to simulate

\b
`simcore COMMAND --help` lists a command's options.
Exit status: 0 success, 1 a check failed, 2 bad input.
"""


class _SectionedHelp(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, _COMMANDS))
        for title, section in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(c.__name__.rstrip("_").ljust(width), _help(c).partition("\n")[0]) for c in section]
                )


def _help(command: Callable[..., None]) -> str:
    return (inspect.getdoc(command) or "").replace("\nExample:", "\n\b\nExample:")


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=doctor.show_version, is_eager=True, help="Print the version."),
    ] = False,
) -> None:
    """Regression-test 2D games and simulate their levels, deterministically.

    A scenario is a file with a level or a game, a script of inputs, and the expected result. A replay
    records a run of it. A golden is the accepted replay that later runs must match.
    """


def application(wanted: str = "") -> typer.Typer:
    """Builds the command line, with only the wanted command if there is one, as each is slow to build."""
    app = typer.Typer(
        cls=_SectionedHelp,
        callback=_options,
        epilog=_EPILOG,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for name in [wanted] if wanted in _COMMANDS else _COMMANDS:
        app.command(name, help=_help(_COMMANDS[name]))(_COMMANDS[name])
    return app


def _speed_up_startup() -> None:
    gc.set_threshold(50_000)  # Imports make many objects, and next to no garbage.
    atexit.register(gc.freeze)  # Else Python looks through every module for cycles as it exits.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start threads that we never use.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # It would read every package's metadata.


def main() -> None:
    _speed_up_startup()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        try:
            application(*sys.argv[1:2])(prog_name="simcore")
        finally:
            sys.stdout.flush()
    except SimcoreError as error:
        echo_error(f"error: {error}")
        sys.exit(BAD_INPUT)
    except OSError as error:  # Standard output is full or closed; the library reports its own files.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            echo_error(f"error: {error.filename or 'standard output'}: {error.strerror}")
        sys.exit(BAD_INPUT)
