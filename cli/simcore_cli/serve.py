"""The `serve` command."""

from pathlib import Path
from typing import Annotated

import typer

from simcore_cli.options import Host, Port, Token, Workers
from simcore_cli.output import echo_now


def serve(
    port: Port = 8000,
    host: Host = "127.0.0.1",
    token: Token = None,
    store: Annotated[Path, typer.Option(metavar="FOLDER", help="Keep replays in this folder.")] = Path(
        "simcore-store"
    ),
    quota: Annotated[
        int | None, typer.Option(min=1, metavar="MB", help="The size limit of that folder.")
    ] = None,
    workers: Workers = None,
    queue: Annotated[int, typer.Option(min=0, metavar="N", help="How many jobs may wait for a worker.")] = 64,
    timeout: Annotated[
        float, typer.Option(min=0.001, max=86_400, metavar="SECONDS", help="The time limit of a job.")
    ] = 30.0,
    memory: Annotated[
        int, typer.Option(min=1, max=1 << 30, metavar="MB", help="The memory limit of a job.")
    ] = 1024,
) -> None:
    """Start an HTTP service that runs scenarios and verifies replays.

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
    server = Server(host, port, token)
    with LocalPool(workers or cores(), timeout, memory << 20) as pool:
        app = create_app(Store(store, quota and quota << 20), pool, queue)
        echo_now(f"serving at {server.url} with replays in {store}; open it in a browser, or see /docs")
        if token:
            echo_now("a browser will ask for a password: give the token, with any user name")
        server.run(app)
