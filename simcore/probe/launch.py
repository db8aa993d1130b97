"""Installs the patches, runs the game, and reports how it ended."""

from __future__ import annotations

import faulthandler
import os
import signal
import sys
import traceback
from functools import partial
from types import FrameType

from . import entry, pygame, pyglet, pymunk_steps
from .determinism import ordering, randomness, system_time, threads
from .imports import ImportHook
from .pipe import Pipe
from .session import Session
from .source import GameSource

_HEADLESS = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}


def main() -> None:
    pipe = Pipe()
    job = pipe.job
    if not job["play"]:
        os.environ.update(_HEADLESS)
    sys.path.insert(0, job["root"])
    root = entry.installed_folder(job["module"]) or job["root"]
    source = GameSource(root, job["pictures"] is not None)
    session = Session(pipe, source)
    session.facts["root"] = root
    _install_patches(session)
    faulthandler.enable()
    if hasattr(signal, "SIGUSR1"):
        signal.signal(signal.SIGUSR1, partial(_report_hang, session))
    try:
        entry.run(source, job["run"], job["module"], job["args"])
    except SystemExit as ending:
        if ending.code in (None, 0):
            session.end("exit")
        session.fail("crash", f"SystemExit: {ending.code}", traceback.extract_tb(ending.__traceback__))
    except BaseException as error:
        summary = "".join(traceback.format_exception_only(type(error), error)).rstrip()
        session.fail("crash", summary, traceback.extract_tb(error.__traceback__))
    session.end("exit")


def _install_patches(session: Session) -> None:
    hook = ImportHook(session.source)
    randomness.install(session.source, session.job["seed"])
    system_time.install(session, hook)
    threads.install(session)
    ordering.install(hook)
    pygame.install(session, hook)
    pyglet.install(session, hook)
    hook.after("pymunk", partial(pymunk_steps.install, session))
    sys.meta_path.insert(0, hook)


def _report_hang(session: Session, number: int, frame: FrameType | None) -> None:
    session.fail("hang", "", traceback.extract_stack(frame))
