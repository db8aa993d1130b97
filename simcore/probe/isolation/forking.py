"""Forks the game together with its files, so that neither process sees what the other does next."""

from __future__ import annotations

import os
import stat
from contextlib import suppress
from typing import NamedTuple

from . import databases
from .overlay import Overlay, copy, from_layer, in_layer, real

_DESCRIPTORS = "/proc/self/fd"


class _OpenFile(NamedTuple):
    descriptor: int
    path: str  # Where the child is to open it.
    flags: int
    offset: int
    unnamed: bool


def why_unsafe(overlay: Overlay) -> str | None:
    if not real.access(_DESCRIPTORS, os.R_OK):
        return "this system does not list a process's open files"
    with suppress(OSError), real.open_file(f"/proc/self/task/{os.getpid()}/children") as children:
        if children.read():
            return "the game has started another process"
    for status in _statuses().values():
        if stat.S_ISSOCK(status.st_mode) and _has_peer_or_port(status):
            return "the game has a socket open"
    if reason := databases.why_busy():
        return reason
    with real.open_file("/proc/self/maps", errors="replace") as maps:
        shared = [line for line in maps if line.split()[1] == "rw-s" and overlay.layer in line]
    return (
        "the game has mapped a file into memory"
        if any(not line.endswith("-shm\n") for line in shared)
        else None
    )


def fork(overlay: Overlay, layer: str) -> int:
    """As `os.fork`, but the child moves to `layer`. That is copied first, so the parent need not wait."""
    resume = databases.suspend()
    try:
        copy(overlay.layer, layer)
        files = _open_files(overlay.layer, layer)
        if pid := os.fork():
            return pid
        if (folder := overlay.getcwd()) != real.getcwd():
            real.chdir(in_layer(layer, folder))
        overlay.layer = layer
        for file in files:
            fresh = real.open(file.path, file.flags)
            os.lseek(fresh, file.offset, os.SEEK_SET)
            os.dup2(fresh, file.descriptor, os.get_inheritable(file.descriptor))
            os.close(fresh)
        for path in {file.path for file in files if file.unnamed}:
            real.remove(path)
        return 0
    finally:
        resume()


def _statuses() -> dict[int, os.stat_result]:
    statuses = {}
    for descriptor in map(int, real.listdir(_DESCRIPTORS)):
        with suppress(OSError):  # The listing's own is closed by now.
            statuses[descriptor] = os.fstat(descriptor)
    return statuses


def _has_peer_or_port(status: os.stat_result) -> bool:
    """Tells an internet socket from a local pair, such as asyncio's, and from SDL's watch for new devices."""
    for family, column in (("unix", 6), ("netlink", -1)):
        with real.open_file(f"/proc/self/net/{family}", errors="replace") as table:
            if any(line.split()[column] == str(status.st_ino) for line in table):
                return False
    return True


def _open_files(old: str, new: str) -> list[_OpenFile]:
    """Lists even those that are only read, such as music: a fork would share their offsets."""
    import fcntl

    files, output = [], os.fstat(2)
    for descriptor, status in _statuses().items():
        if not stat.S_ISREG(status.st_mode) or os.path.samestat(status, output):
            continue
        path = link = f"{_DESCRIPTORS}/{descriptor}"
        flags = fcntl.fcntl(descriptor, fcntl.F_GETFL) & (os.O_ACCMODE | os.O_APPEND)
        name = real.readlink(link)
        written = name != from_layer(old, name)
        if written and status.st_nlink:
            path = in_layer(new, from_layer(old, name))
        elif written:
            path = f"{new}-{status.st_ino}"
            with real.open_file(link, "rb") as source, real.open_file(path, "wb") as target:
                target.write(source.read())
        elif flags & os.O_ACCMODE != os.O_RDONLY:  # It is not the game's.
            continue
        offset = os.lseek(descriptor, 0, os.SEEK_CUR)
        files.append(_OpenFile(descriptor, path, flags, offset, written and not status.st_nlink))
    return files
