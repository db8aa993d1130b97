"""The `play` command."""

from pathlib import Path
from typing import Annotated

import typer

from simcore.errors import SimcoreError
from simcore_cli.browser import Open, open_browser
from simcore_cli.options import Port
from simcore_cli.output import echo_now


def play(
    level: Annotated[Path, typer.Argument(metavar="LEVEL", help="A level or scenario file.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FOLDER", help="Save plays here, not beside the level."),
    ] = None,
    port: Port = 0,
    opens: Open = True,
) -> None:
    """Play a level in the browser, and save plays as tests.

    Example: simcore play replays/bridge.sim.toml -o tests
    """
    from simcore.service.play.app import create_play_app
    from simcore.service.server import Server

    if output and output.exists() and not output.is_dir():
        raise SimcoreError(f"{output}: is not a folder")
    app = create_play_app(
        level, output or level.parent, lambda *files: echo_now("saved {} and {}".format(*files))
    )
    server = Server(port=port)
    echo_now(f"playing {level} at {server.url} (Ctrl-C stops)")
    if opens:
        open_browser(server.url, wait=False)
    server.run(app)
