"""The `play` and `serve` commands."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from simcore_cli.browser import Open, open_browser
from simcore_cli.options import Workers
from simcore_cli.output import echo

Port = Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")]


def _echo_now(text: str) -> None:
    """Prints and flushes, for a program that reads through a pipe."""
    echo(text)
    sys.stdout.flush()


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
    from simcore.errors import SimcoreError
    from simcore.service.play import create_play_app
    from simcore.service.server import Server

    if output and output.exists() and not output.is_dir():
        raise SimcoreError(f"{output}: is not a folder")
    app = create_play_app(
        level, output or level.parent, lambda *files: _echo_now("saved {} and {}".format(*files))
    )
    host = Server(port=port)
    _echo_now(f"playing {level} at {host.url} (Ctrl-C stops)")
    if opens:
        open_browser(host.url, wait=False)
    host.run(app)


def serve(
    port: Port = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but a loopback address needs a token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None, typer.Option(envvar="SIMCORE_TOKEN", help="What every request must carry.")
    ] = None,
    store: Annotated[Path, typer.Option(metavar="FOLDER", help="Where replays are kept.")] = Path(
        "simcore-store"
    ),
    workers: Workers = None,
    queue: Annotated[int, typer.Option(min=0, metavar="N", help="Jobs that may wait for a worker.")] = 64,
    timeout: Annotated[
        float, typer.Option(min=0.001, max=86_400, metavar="SECONDS", help="The time limit of a job.")
    ] = 30.0,
    memory: Annotated[
        int, typer.Option(min=1, max=1 << 30, metavar="MB", help="The memory limit of a job.")
    ] = 1024,
) -> None:
    """Run scenarios and verify replays over HTTP.

    Example: simcore serve --port 8000
    """
    from math import isnan

    from simcore.errors import SimcoreError
    from simcore.service.api import create_app
    from simcore.service.server import Server
    from simcore.service.store import Store
    from simcore.workers.jobs import cores
    from simcore.workers.local import LocalPool

    if isnan(timeout):
        raise SimcoreError("--timeout: must be a number")
    listener = Server(host, port, token)
    with LocalPool(workers or cores(), timeout, memory << 20) as pool:
        app = create_app(Store(store), pool, queue)
        _echo_now(f"serving at {listener.url} with replays in {store}; the routes are in /v1/openapi.json")
        listener.run(app)
