"""Serves live play. The page keeps the clock: it asks for ticks, with their input, and gets the frames."""

import asyncio
import ctypes
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from simcore.formats.importers.convert import NO_OPTIONS, ImportOptions
from simcore.play.session import OnSave, Session
from simcore.usercode.hangs import handler_call
from simcore.viewer.bundle import build_page, to_json

T = TypeVar("T")

_CHECK_SECONDS = 2.0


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


async def run_in_thread(work: Callable[[], T]) -> T:
    """Runs work on a thread. A handler that two checks find in the same call gets a TimeoutError."""
    thread, last_call = 0, None

    def run() -> T:
        nonlocal thread
        thread = threading.get_ident()
        return work()

    task = asyncio.ensure_future(asyncio.to_thread(run))
    while not (await asyncio.wait([task], timeout=_CHECK_SECONDS))[0]:
        call = handler_call(sys._current_frames().get(thread))
        if call and call is last_call:  # A signal would reach only the main thread.
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(TimeoutError))
        last_call = call
    return task.result()
