"""Serves live play. The page keeps the clock: it asks for ticks, with their input, and gets the frames.

The messages are private to this module and viewer/web/play. Each has one reply.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from simcore.errors import SimcoreError, SimulationError
from simcore.formats.curves import sample_curve
from simcore.formats.importers.convert import NO_OPTIONS, ImportOptions
from simcore.model.base import Controls
from simcore.model.inputs import Input
from simcore.model.problems import explained
from simcore.service.play.saving import save_play
from simcore.service.play.subject import load_subject
from simcore.viewer import lanes
from simcore.viewer.bundle import build_page
from simcore.viewer.encoder import RunEncoder
from simcore.viewer.run_data import RunData

OnSave = Callable[[Path, Path], object]


class _Command(BaseModel):
    type: Literal["start", "save"]


class _Step(BaseModel):
    type: Literal["step"]
    ticks: int = Field(ge=1, le=600)
    inputs: list[Input] = []


class _Sample(BaseModel):
    type: Literal["curve"]
    controls: Controls
    steps: int = Field(ge=1, le=10_000)
    even: bool


_MESSAGE = TypeAdapter[_Command | _Step | _Sample](
    Annotated[_Command | _Step | _Sample, Field(discriminator="type")]
)


class _Play:
    """One try at the level, as its files are now."""

    def __init__(self, file: Path, options: ImportOptions) -> None:
        self.subject = load_subject(file, options)
        self.simulation = self.subject.simulation()
        self._run = RunData(file.name, self.subject.scenario.level)
        self._run.add([self.simulation.frame])
        self.encoder = RunEncoder(self._run)

    def step(self, ticks: int, inputs: list[Input]) -> dict[str, Any]:
        simulation, run, tick = self.simulation, self._run, self.simulation.tick
        frames = [simulation.step(inputs)]
        while len(frames) < ticks and simulation.outcome == "undecided":
            frames.append(simulation.step())
        run.lane_events += lanes.lane_events(replace(item, tick=tick) for item in inputs)
        run.add(frames)
        run.outcome = simulation.outcome
        return self.encoder.update()


class _Session:
    """One page's connection."""

    def __init__(self, file: Path, folder: Path, on_save: OnSave, options: ImportOptions) -> None:
        self._file, self._folder, self._on_save, self._options = file, folder, on_save, options
        self._play: _Play | None = None

    def reply(self, text: str) -> dict[str, Any]:
        try:
            with explained(None):
                message = _MESSAGE.validate_json(text)
            return self._reply(message)
        except SimcoreError as error:
            return {"error": str(error)}

    def _reply(self, message: _Command | _Step | _Sample) -> dict[str, Any]:
        if isinstance(message, _Sample):
            return {"samples": sample_curve(message.controls, message.steps, message.even)}
        if message.type == "start":
            self._play = _Play(self._file, self._options)
            return {"run": self._play.encoder.initial(), "setup": self._play.subject.setup()}
        if self._play is None:
            raise SimulationError("no play has started")
        if isinstance(message, _Step):
            return self._play.step(message.ticks, message.inputs)
        scenario, golden = save_play(self._play.simulation.replay(), self._play.subject, self._folder)
        self._on_save(scenario, golden)
        return {"scenario": str(scenario), "golden": str(golden)}


def create_play_app(
    file: Path, folder: Path, on_save: OnSave, options: ImportOptions = NO_OPTIONS
) -> Starlette:
    """Serves the level in `file`. Plays are saved in `folder`."""
    _Play(file, options)  # So that a bad level is reported now, on the terminal.

    def page(request: Request) -> HTMLResponse:
        headers = {"Cache-Control": "no-store", "X-Frame-Options": "DENY"}
        return HTMLResponse(build_page(file.name, {}, live=True), headers=headers)

    async def live(socket: WebSocket) -> None:
        await socket.accept()
        session = _Session(file, folder, on_save, options)
        with suppress(WebSocketDisconnect):
            while (message := await socket.receive())["type"] == "websocket.receive":
                reply = await asyncio.to_thread(session.reply, message.get("text") or "")
                await socket.send_json(reply)

    return Starlette(routes=[Route("/", page), WebSocketRoute("/live", live)])
