"""The `play` command."""

from pathlib import Path
from typing import Annotated

import typer

from simcore.errors import SimcoreError
from simcore_cli.browser import Open, open_browser
from simcore_cli.options import Port, Python
from simcore_cli.output import FAILED, echo, echo_now


def play(
    level: Annotated[
        Path, typer.Argument(metavar="FILE", help="A level, a scenario, or a game's Python file.")
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FOLDER", help="Save plays here, not beside the level."),
    ] = None,
    python: Python = None,
    port: Port = 0,
    opens: Open = True,
) -> None:
    """Play a level in the browser, or your own game in its window, and save plays as tests.

    Example: simcore play replays/bridge.sim.toml -o tests
    """
    from simcore.starter.programs import is_program_file

    if output and output.exists() and not output.is_dir():
        raise SimcoreError(f"{output}: is not a folder")
    if is_program_file(level):
        _play_program(level, output or level.parent, python)
    elif python:
        raise SimcoreError(f"--python is for a program, and {level} is not one")
    else:
        _play_level(level, output, port, opens)


def _play_program(file: Path, folder: Path, python: str | None) -> None:
    from simcore.golden.cases import golden_of
    from simcore.runner.expectations import ending
    from simcore.starter.programs import program_scenario, record_play

    scenario = program_scenario(file, python)
    echo_now(f"playing {file}; close its window to save the test")
    saved = record_play(scenario, file, folder)
    echo("\n".join([f"saved {saved.test} and {golden_of(saved.test)}: {ending(saved.golden)}", *saved.notes]))
    if not saved.repeats:
        raise typer.Exit(FAILED)


def _play_level(level: Path, output: Path | None, port: int, opens: bool) -> None:
    from simcore.service.play.app import create_play_app
    from simcore.service.server import Server

    app = create_play_app(
        level, output or level.parent, lambda *files: echo_now("saved {} and {}".format(*files))
    )
    server = Server(port=port)
    echo_now(f"playing {level} at {server.url} (Ctrl-C stops)")
    if opens:
        open_browser(server.url, wait=False)
    server.run(app)
