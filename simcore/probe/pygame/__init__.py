"""Connects pygame, pygame-ce and Pygame Zero to the session."""

from __future__ import annotations

from functools import partial

from ..imports import ImportHook
from ..session import Session
from . import display


def install(session: Session, hook: ImportHook) -> None:
    hook.after("pygame", partial(display.install, session, hook))
