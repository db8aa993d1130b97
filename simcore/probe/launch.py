"""Installs the patches, runs the game, and reports how it ended."""

from __future__ import annotations

import faulthandler
import os
import signal
import sys
import traceback
from functools import partial
from types import FrameType
from typing import NoReturn

from . import entry, isolation, pygame, pyglet, pymunk_steps, scouting, secrets
from .blame import NoTerminal, began_in_probe
from .determinism import ordering, randomness, system_time, threads
from .imports import ImportHook
from .pipe import Pipe
from .session import Session
from .source import PROBE, GameSource

_HEADLESS = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
_NO_TERMINAL = "the game reads from the terminal, and simcore can neither record nor replay that"


def main() -> None:
    pipe = Pipe()
    job = pipe.job
    if not job["play"]:
        os.environ.update(_HEADLESS)
    root = entry.installed_folder(job["module"], job["root"]) or job["root"]
    source = GameSource(root)
    session = Session(pipe, source)
    session.facts["root"] = root
    terminal = NoTerminal(session)
    try:
        secrets.install(source, root)  # First, while the home folder is the user's own.
        _install_patches(session)
    except Exception as error:
        _report_error(session, "probe", error)
    faulthandler.enable()
    if sys.platform != "win32":
        signal.signal(signal.SIGUSR1, partial(_report_hang, session))
        os.register_at_fork(after_in_child=partial(_leave_the_run, session, pipe))
    sys.path.insert(0, job["root"])  # Only now, so that the probe imports none of the game's modules.
    entry.unhide_modules(job["root"])
    try:
        entry.run(source, job["run"], job["module"], job["args"])
    except BaseException as error:
        if not pipe.connected:  # A process that the game forked ends as it would without simcore.
            raise
        if not (isinstance(error, SystemExit) and error.code in (None, 0)):
            if terminal.just_read:
                session.fail("unsupported", _NO_TERMINAL, traceback.extract_tb(error.__traceback__))
            _report_error(session, "probe" if began_in_probe(error) else "crash", error)
    if pipe.connected:
        session.main_returned()


def _install_patches(session: Session) -> None:
    hook = ImportHook(session.source)
    isolation.install(session, hook)
    randomness.install(session)
    system_time.install(session, hook)
    threads.install(session, hook)
    ordering.install(hook)
    pygame.install(session, hook)
    pyglet.install(session, hook)
    if "scout" in session.job:
        scouting.install(session, hook)
    hook.after("pymunk", partial(pymunk_steps.install, session))
    sys.meta_path.insert(0, hook)


def _leave_the_run(session: Session, pipe: Pipe) -> None:
    """Gives a process that the game has forked the real time, as any other that it starts has."""
    if sys._getframe(1).f_globals.get("__name__", "").startswith(PROBE):  # Its own fork goes on with the run.
        return
    pipe.disconnect()
    session.clock.listeners.clear()
    session.source.is_caller = lambda: False  # type: ignore[method-assign]


def _report_error(session: Session, reason: str, error: BaseException) -> NoReturn:
    stack = traceback.extract_tb(error.__traceback__)
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    secrets.learn_variables(names for frame in frames for names in (frame.f_globals, frame.f_locals))
    summary = "".join(traceback.format_exception_only(type(error), error)).rstrip()
    if reason == "probe":  # `fail` leaves out the probe's frames.
        summary = "".join(traceback.format_list(stack[-1:])) + summary
    session.fail(reason, summary, stack)


def _report_hang(session: Session, number: int, frame: FrameType | None) -> None:
    session.fail("hang", "", traceback.extract_stack(frame))
