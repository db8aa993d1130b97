"""Keeps a run off the user's files and the network. It guards against accidents, not hostile code."""

from __future__ import annotations

import json
import os
import sys
from functools import partial
from types import SimpleNamespace
from typing import Any, Protocol

from ..cache import cache_folder
from ..determinism.clock import Clock, start_date
from ..imports import ImportHook
from ..secrets import MASKER
from . import children, databases, dates, files, forking, landlock, libraries, network
from .overlay import Overlay

_SYSTEM_FOLDERS = ("/dev", "/proc")
_UNNAMED = {"read": "unnamed", "found": "import", "wrote": "import"}

active: Isolation  # Once it is installed.


class _Session(Protocol):
    job: dict[str, Any]
    facts: dict[str, Any]
    clock: Clock


class Isolation:
    def __init__(self, settings: dict[str, Any], hook: ImportHook, overlay: Overlay) -> None:
        self._settings, self._overlay = settings, overlay
        children.install(overlay, hook, settings)
        files.install(overlay)
        libraries.install(overlay, hook)
        databases.install(overlay, hook)
        network.install(overlay, hook, None if settings["network"] else partial(overlay.note, "refused"))

    @property
    def layer(self) -> str:
        """The folder of this process's writes. Whoever ends a fork may delete it; the run's end does too."""
        return self._overlay.layer

    def why_fork_is_unsafe(self) -> str | None:
        """Returns what the game holds that two processes would share. Threads are not looked at."""
        return forking.why_unsafe(self._overlay)

    def fork(self) -> int:
        """As `os.fork`, but the child has its own copy of what was written, open files and databases too."""
        layer = os.path.join(os.path.dirname(self.layer), os.urandom(8).hex())
        pid = forking.fork(self._overlay, layer)
        if not pid:
            self._settings["layer"] = layer
            children.announce(self._settings)
        return pid


def install(session: _Session, hook: ImportHook) -> None:
    """Call it before other patches, which then see the overlay. Each first use of a path becomes a fact."""
    global active
    job, installed = session.job, files.library_folders()
    root = os.path.join(session.facts["root"], "")
    package = root if root.startswith(installed) else None  # The game is itself installed.
    seen: set[tuple[str, str]] = set()

    def note(use: str, path: str) -> None:
        if use == "refused":
            session.facts["offline"] = True
        elif (use, path) not in seen:
            seen.add((use, path))
            name = path.removeprefix(root) if path.startswith(root) else os.path.basename(path)
            is_library = path.startswith(installed) and not path.startswith(package or ())
            if use in _UNNAMED and MASKER.mask(name) != name:  # A golden would hold the name.
                use = _UNNAMED[use]
            if not is_library:
                session.facts.setdefault("uses", []).append((use, path))

    session.facts["uses"] = [("interpreter", sys.executable), *(("library", path) for path in installed)]

    writable = [os.path.dirname(job["layer"]), *_SYSTEM_FOLDERS, *installed]
    if job["play"] and "XDG_RUNTIME_DIR" in os.environ:  # The display's and the sound server's.
        writable.append(os.environ["XDG_RUNTIME_DIR"])
    if sys.platform == "linux" and (cache := cache_folder()):  # Else each run compiles its shaders.
        writable.append(cache)
        os.environ["XDG_CACHE_HOME"] = cache
    settings = {"layer": job["layer"], "network": job["network"], "confined": landlock.confine(writable)}
    file_dates = dates.Dates(start_date(job["seed"]), session.clock)
    active = Isolation(settings, hook, Overlay(job["layer"], note, installed, package, file_dates))


def join() -> None:
    """Installs the game's overlay in a Python process that the game started."""
    no_source: Any = SimpleNamespace(owns=lambda file: False)
    hook, settings = ImportHook(no_source), json.loads(os.environ[children.SETTINGS])
    Isolation(settings, hook, Overlay(settings["layer"], lambda use, path: None, files.library_folders()))
    sys.meta_path.insert(0, hook)
