"""Serves live play. The page keeps the clock: it asks for ticks, with their input, and gets the frames."""

import asyncio
from contextlib import suppress
from functools import partial
from hashlib import sha256
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from simcore.formats.importers.convert import NO_OPTIONS, ImportOptions
from simcore.play.hangs import run_watched
from simcore.play.session import OnSave, Session
from simcore.viewer.bundle import build_page, to_json


def create_play_app(
    file: Path, folder: Path, on_save: OnSave, options: ImportOptions = NO_OPTIONS
) -> Starlette:
    """Serves the level in `file`. Plays are saved in `folder`."""
    first = Session(file, folder, on_save, options)
    run_watched(first.load).result()  # So that a bad level is reported now, on the terminal.
    identity = sha256(bytes(file.resolve())).hexdigest()  # The page keeps its unsaved plays under this.

    def page(request: Request) -> HTMLResponse:
        headers = {"Cache-Control": "no-store", "X-Frame-Options": "DENY"}
        return HTMLResponse(build_page(file.name, {"file": identity}, live=True), headers=headers)

    async def live(socket: WebSocket) -> None:
        await socket.accept()
        session = Session(file, folder, on_save, options, first.watcher.files)
        requests = asyncio.Queue[str]()

        async def answer() -> None:
            with suppress(WebSocketDisconnect):
                while True:
                    reply = run_watched(partial(session.reply, await requests.get()))
                    await socket.send_text(to_json(await asyncio.wrap_future(reply)))

        # Reading goes on during an answer, so that a server that is told to stop waits for none.
        async with asyncio.TaskGroup() as tasks:
            answering = tasks.create_task(answer())
            while (message := await socket.receive())["type"] == "websocket.receive":
                requests.put_nowait(message.get("text") or "")
            answering.cancel()

    return Starlette(routes=[Route("/", page), WebSocketRoute("/live", live)])
