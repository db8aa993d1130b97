"""Keeps a run off the user's files and the network. It guards against accidents, not hostile code."""

from __future__ import annotations

import itertools
import json
import os
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from ..imports import ImportHook
from . import children, databases, files, forking, landlock, libraries, network
from .overlay import Overlay

if TYPE_CHECKING:
    from ..session import Session

_SYSTEM_FOLDERS = ("/dev", "/proc")

active: Isolation  # Once it is installed.


class Isolation:
    def __init__(
        self,
        settings: dict[str, Any],
        hook: ImportHook,
        installed: tuple[str, ...],
        note: Callable[[str, str], None],
    ) -> None:
        self._settings = settings
        self._forks = itertools.count(1)
        self._overlay = overlay = Overlay(settings["layer"], note, () if settings["installed"] else installed)
        children.install(overlay, hook, settings)
        files.install(overlay, installed)
        libraries.install(overlay, hook)
        databases.install(overlay, hook)
        network.install(overlay, hook, None if settings["network"] else lambda host: note("refused", host))

    @property
    def layer(self) -> str:
        """The folder of this process's writes. Whoever ends a fork may delete it; the run's end does too."""
        return self._overlay.layer

    def why_fork_is_unsafe(self) -> str | None:
        """Returns what the game holds that two processes would share. Threads are not looked at."""
        return forking.why_unsafe(self._overlay)

    def fork(self) -> int:
        """As `os.fork`, but the child has its own copy of what was written, open files and databases too."""
        layer = os.path.join(
            os.path.dirname(self.layer), f"{os.getpid()}-{next(self._forks)}-{os.urandom(4).hex()}"
        )
        pid = forking.fork(self._overlay, layer)
        if not pid:
            self._settings["layer"] = layer
            children.announce(self._settings)
        return pid


def install(session: Session, hook: ImportHook) -> None:
    """Call it before other patches, which then see the overlay. Each first use of a path becomes a fact."""
    global active
    job, installed = session.job, files.library_folders()
    root = os.path.join(session.facts["root"], "")
    seen: set[tuple[str, str]] = set()

    def note(use: str, name: str) -> None:
        if use == "refused":
            session.facts["offline"] = True
        elif (use, name) not in seen and (root.startswith(installed) or not name.startswith(installed)):
            seen.add((use, name))
            session.facts.setdefault("uses", []).append((use, name))

    writable = [os.path.dirname(job["layer"]), *_SYSTEM_FOLDERS, *installed]
    if job["play"] and "XDG_RUNTIME_DIR" in os.environ:  # The display's and the sound server's.
        writable.append(os.environ["XDG_RUNTIME_DIR"])
    settings = {
        "layer": job["layer"],
        "network": job["network"],
        "installed": root.startswith(installed),
        "confined": landlock.confine(writable),
    }
    active = Isolation(settings, hook, installed, note)


def join() -> None:
    """Installs the game's overlay in a Python process that the game started."""
    no_source: Any = SimpleNamespace(owns=lambda file: False)
    hook = ImportHook(no_source)
    Isolation(
        json.loads(os.environ[children.SETTINGS]), hook, files.library_folders(), lambda use, name: None
    )
    sys.meta_path.insert(0, hook)
