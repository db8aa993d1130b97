"""Follows pymunk's steps: they are the ticks of a program with no window, and tell which way is up."""

from __future__ import annotations

import sys
from typing import Any

from .session import Session


def install(session: Session, pymunk: Any) -> None:
    real_step = pymunk.Space.step

    def step(space: Any, dt: float) -> None:
        real_step(space, dt)
        if "pygame" in sys.modules:
            # pygame's y runs down, so a game whose bodies fall towards -y turns them over to draw them.
            if space is not session.flipped_space and space.gravity.y < 0:
                session.flipped_space, session.facts["y_down"] = space, False
        elif "pyglet" not in sys.modules:
            session.facts.setdefault("library", f"pymunk {pymunk.version}")
            session.clock.advance(dt)
            session.end_tick()

    pymunk.Space.step = step
