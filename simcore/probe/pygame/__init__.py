"""Connects pygame, pygame-ce and Pygame Zero to the session."""

from __future__ import annotations

import builtins
from functools import partial

from ..imports import ImportHook
from ..instrument import BLIT
from ..session import Session
from . import display


def install(session: Session, hook: ImportHook) -> None:
    setattr(builtins, BLIT, lambda target, *args, **options: target.blit(*args, **options))
    hook.after("pygame", partial(display.install, session, hook))
