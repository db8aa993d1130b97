"""Forks the waiting game, which is how simcore takes a snapshot of it."""

from __future__ import annotations

import os
from contextlib import suppress

from . import isolation
from .determinism.scheduler import Scheduler
from .isolation.overlay import real
from .pipe import Pipe


class Forks:
    """The copies that this process has made of itself. Each talks to simcore through a folder of its own."""

    def __init__(self, pipe: Pipe, threads: Scheduler) -> None:
        self._pipe, self._threads = pipe, threads
        self.made = False
        self._unreaped: list[int] = []

    def fork(self, folder: str) -> None:
        """Answers simcore in both processes, or says why there is no copy."""
        # Only a process that has stood still since its last fork makes another, so it is still safe.
        if not self.made and (reason := self._why_unsafe()):
            self._pipe.send({"refused": reason})
            return
        self._unreaped = [pid for pid in self._unreaped if not os.waitpid(pid, os.WNOHANG)[0]]
        ends: list[int] = []
        try:
            for name, flags in (
                ("commands", os.O_RDONLY),
                ("messages", os.O_WRONLY),
                ("output", os.O_WRONLY),
            ):
                ends.append(real.open(f"{folder}/{name}", flags))
            if pid := isolation.active.fork():
                self.made = True
                self._unreaped.append(pid)
                self._pipe.send({"pid": pid})
            else:
                self.made, self._unreaped = False, []
                self._pipe.move_to(*ends)
                self._pipe.send({"layer": isolation.active.layer})
        except OSError as error:
            self._pipe.send({"refused": str(error)})
        finally:
            for end in ends:
                with suppress(OSError):
                    os.close(end)

    def _why_unsafe(self) -> str | None:
        if not hasattr(os, "fork"):
            return "this system has no fork"
        return (
            "the game has a thread running"
            if self._threads.any_alive()
            else isolation.active.why_fork_is_unsafe()
        )
