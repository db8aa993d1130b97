"""Serves live play. The page keeps the clock: it asks for ticks, with their input, and gets the frames."""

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
from simcore.service.play.session import OnSave, Session
from simcore.service.play.watchdog import run_in_thread
from simcore.viewer.bundle import build_page, to_json


def create_play_app(
    file: Path, folder: Path, on_save: OnSave, options: ImportOptions = NO_OPTIONS
) -> Starlette:
    """Serves the level in `file`. Plays are saved in `folder`."""
    first = Session(file, folder, on_save, options)
    first.load()  # So that a bad level is reported now, on the terminal.
    identity = sha256(bytes(file.resolve())).hexdigest()  # The page keeps its unsaved plays under this.

    def page(request: Request) -> HTMLResponse:
        headers = {"Cache-Control": "no-store", "X-Frame-Options": "DENY"}
        return HTMLResponse(build_page(file.name, {"file": identity}, live=True), headers=headers)

    async def live(socket: WebSocket) -> None:
        await socket.accept()
        session = Session(file, folder, on_save, options, first.watcher.files)
        with suppress(WebSocketDisconnect):
            while (message := await socket.receive())["type"] == "websocket.receive":
                reply = await run_in_thread(partial(session.reply, message.get("text") or ""))
                await socket.send_text(to_json(reply))

    return Starlette(routes=[Route("/", page), WebSocketRoute("/live", live)])
