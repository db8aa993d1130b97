"""A copy-on-write view of the whole file system: reads fall through, and writes go to a private layer.

The layer is a folder that mirrors absolute paths. As in a union mount, a whiteout, `.wh.NAME`, hides the real
NAME and all that is in it. That is all the state, so processes can share a layer, and a copy is a snapshot.
"""

from __future__ import annotations

import errno
import io
import os
import stat
from collections.abc import Callable
from contextlib import suppress
from types import SimpleNamespace
from typing import Any, NamedTuple

from .dates import Dates

WHITEOUT = ".wh."
PRIVATE = os.path.abspath("/simcore")  # Exists only in the layer, so it is the same in every run.
HOME, TEMP = os.path.join(PRIVATE, "home"), os.path.join(PRIVATE, "tmp")

real: Any = SimpleNamespace(**vars(os), open_file=io.open)  # As they were before any patch.

_DEVICES = ("/dev/", "/proc/", "/sys/")
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_MAX_LINKS = 40  # As on Linux.
_CHUNK = 1 << 20


def in_layer(layer: str, path: str) -> str:
    """Returns where a layer keeps an absolute path. A Windows drive becomes a folder."""
    return layer + path if os.sep == "/" else os.path.join(layer, path.replace(":", "", 1).lstrip(os.sep))


def from_layer(layer: str, path: str) -> str:
    """Undoes `in_layer`. A path outside the layer stays as it is."""
    if not path.startswith(layer + os.sep):
        return path
    rest = path[len(layer) :]
    return rest if os.sep == "/" else f"{rest[1]}:{rest[2:]}"


def whiteout_of(path: str) -> str:
    folder, _, name = path.rpartition(os.sep)
    return f"{folder}{os.sep}{WHITEOUT}{name}"


def mode_of(path: str) -> int:
    """Returns the mode of a real file or link, or 0 if there is none."""
    try:
        return int(real.lstat(path).st_mode)
    except OSError:
        return 0


def copy(source: str, target: str) -> None:
    """Copies a real file, link or folder, with its mode and times."""
    status = real.lstat(source)
    if stat.S_ISLNK(status.st_mode):
        real.symlink(real.readlink(source), target)
        return
    if stat.S_ISDIR(status.st_mode):
        real.mkdir(target)
        for name in real.listdir(source):
            copy(os.path.join(source, name), os.path.join(target, name))
    elif stat.S_ISREG(status.st_mode):
        with real.open_file(source, "rb") as old, real.open_file(target, "wb") as new:
            while chunk := old.read(_CHUNK):
                new.write(chunk)
    else:
        return
    real.chmod(target, stat.S_IMODE(status.st_mode))
    real.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))


def _error(number: int) -> OSError:
    return OSError(number, os.strerror(number))


class Place(NamedTuple):
    path: str  # As the game knows it: absolute, and with no link in it.
    actual: str  # The real file, or the one in the layer.
    mode: int  # 0 if there is nothing.
    shows_through: bool  # Whether no whiteout hides the real one.


class Overlay:
    def __init__(
        self,
        layer: str,
        note: Callable[[str, str], None],
        libraries: tuple[str, ...],
        package: str | None = None,
        dates: Dates | None = None,
    ) -> None:
        """`note` is told each use of a path: `read`, `found` or `wrote`. A vain search counts as a read.
        Three more are kept out of goldens: `import` for a module or a place on the way to one, `unnamed` for
        any other read, and `unseen` if something may be read past the overlay.

        `libraries` are the folders of installed code, and `package` is the game's if it is among them.
        A process that runs in real time has no `dates`.
        """
        self.layer = layer
        self.note = note
        self.dates = dates
        self.libraries = libraries
        self._untouched, self._package = libraries, package or ()
        self.descriptors: dict[int, str] = {}  # The path of each open folder.
        self._folders: dict[str, Place] = {}  # A cache, whose `actual` may be out of date.

    def getcwd(self) -> str:
        return from_layer(self.layer, real.getcwd())

    def is_untouched(self, path: Any) -> bool:
        """Whether a path is a library's, as most are. Until one is written, these need no overlay."""
        path = path if isinstance(path, int) else os.fspath(path)
        if not isinstance(path, str) or path.startswith(self._package):
            return False
        return path.startswith(self._untouched) and os.pardir not in path

    def find(self, path: Any, dir_fd: int | None = None, follow: bool = True) -> Place:
        text = self.descriptors[path] if isinstance(path, int) else os.fsdecode(path)
        if not text:
            raise _error(errno.ENOENT)
        if not os.path.isabs(text):
            text = os.path.join(self.getcwd() if dir_fd is None else self.descriptors[dir_fd], text)
        return self._resolve(from_layer(self.layer, text), follow, _MAX_LINKS)

    def to_read(self, path: Any, dir_fd: int | None = None, follow: bool = True, use: str = "read") -> str:
        """Returns the file that holds a path's content."""
        if self.is_untouched(path):
            return str(os.fspath(path))
        place = self.find(path, dir_fd, follow)
        self.note(use if place.mode else "read", place.path)
        return place.actual

    def to_write(self, path: Any, dir_fd: int | None = None, follow: bool = True, keep: bool = True) -> str:
        """Returns the file to change in place of a path. It has the old content, if that is to be kept."""
        place = self.find(path, dir_fd, follow)
        if keep:
            self.note("read", place.path)
        else:
            self._touch(place)
        return self._copy_up(place, keep)

    def to_create(self, path: Any, dir_fd: int | None = None) -> str:
        place = self.find(path, dir_fd, follow=False)
        if place.mode:
            raise _error(errno.EEXIST)
        self._touch(place)
        return self._copy_up(place, keep=False)

    def open(self, path: Any, flags: int, mode: int = 0o777, *, dir_fd: int | None = None) -> int:
        exclusive = flags & os.O_CREAT and flags & os.O_EXCL
        place = self.find(path, dir_fd, follow=not (exclusive or flags & getattr(os, "O_NOFOLLOW", 0)))
        if exclusive and place.mode:
            raise _error(errno.EEXIST)
        if not flags & os.O_TRUNC and not exclusive:
            self.note("found" if stat.S_ISDIR(place.mode) else "read", place.path)
        writes = flags & _WRITING and (place.mode or flags & os.O_CREAT)
        actual = self._copy_up(place, keep=not flags & os.O_TRUNC) if writes else place.actual
        descriptor: int = real.open(actual, flags, mode)
        if writes:
            self._touch(place)
        if stat.S_ISDIR(place.mode):
            self.descriptors[descriptor] = place.path
        return descriptor

    def stat(self, path: Any, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> Any:
        if isinstance(path, int) or self.is_untouched(path):
            return real.stat(path, follow_symlinks=follow_symlinks)
        place = self.find(path, dir_fd, follow_symlinks)
        self.note("found" if place.mode else "read", place.path)
        status = real.stat(place.actual, follow_symlinks=follow_symlinks)
        return self.dates.put_in(status, place.path) if self.dates else status

    def utime(self, path: Any, times: Any = None, *, dir_fd: int | None = None, **options: Any) -> None:
        if isinstance(path, int):
            real.utime(path, times, **options)
            return
        follow = options.get("follow_symlinks", True)
        actual = self.to_write(path, dir_fd, follow)
        real.utime(actual, times, **options)
        if self.dates:
            given = real.lstat(actual).st_mtime_ns if times or "ns" in options else None
            self.dates.set(self.find(path, dir_fd, follow).path, given)

    def entries(self, place: Place) -> dict[str, os.DirEntry[str]]:
        """Returns what is in a folder, by name."""
        with real.scandir(place.actual) as listing:
            found = {entry.name: entry for entry in listing}
        if place.actual == place.path:
            return found
        if place.shows_through and stat.S_ISDIR(mode_of(place.path)):
            with real.scandir(place.path) as listing:
                found = {entry.name: entry for entry in listing if WHITEOUT + entry.name not in found} | found
        return {name: entry for name, entry in found.items() if not name.startswith(WHITEOUT)}

    def names(self, path: Any) -> list[str]:
        if self.is_untouched(path):
            return sorted(real.listdir(path))
        return sorted(self.entries(self.find(path)))

    def remove(self, path: Any, *, dir_fd: int | None = None) -> None:
        place = self._existing(path, dir_fd)
        if stat.S_ISDIR(place.mode):
            raise _error(errno.EISDIR)
        self._erase(place)

    def rmdir(self, path: Any, *, dir_fd: int | None = None) -> None:
        place = self._existing(path, dir_fd)
        if not stat.S_ISDIR(place.mode):
            raise _error(errno.ENOTDIR)
        if self.entries(place):
            raise _error(errno.ENOTEMPTY)
        self._erase(place)

    def rename(
        self, src: Any, dst: Any, *, src_dir_fd: int | None = None, dst_dir_fd: int | None = None
    ) -> None:
        old, new = self._existing(src, src_dir_fd), self.find(dst, dst_dir_fd, follow=False)
        if old.path == new.path:
            return
        if new.path.startswith(old.path + os.sep):
            raise _error(errno.EINVAL)
        if new.mode:
            (self.rmdir if stat.S_ISDIR(old.mode) else self.remove)(new.path)
        target = self.to_create(new.path)
        real.rename(self._copy_tree_up(old), target)
        self.hide(old.path)
        if self.dates:
            self.dates.move(old.path, new.path)

    def hide(self, path: str) -> None:
        """Hides the real file or folder at an absolute path, if there is one."""
        self._folders.clear()
        if mode_of(path):
            self.make_folder(os.path.dirname(path))
            real.close(real.open(whiteout_of(in_layer(self.layer, path)), os.O_CREAT | os.O_WRONLY, 0o666))

    def make_folder(self, path: str) -> str:
        """Gives a folder, and those above it, a place in the layer."""
        actual = in_layer(self.layer, path)
        if self.is_untouched(path + os.sep):
            self._untouched = ()
        if not mode_of(actual):
            if os.path.dirname(path) != path:
                self.make_folder(os.path.dirname(path))
            with suppress(FileExistsError):  # Another thread was first.
                real.mkdir(actual)
        return actual

    def _resolve(self, path: str, follow: bool, links: int) -> Place:
        folder, name = os.path.split(path)
        if folder == path or _is_device(path):
            return self._place(os.path.normpath(path), True)
        parent = self._folders.get(folder) or self._resolve(folder, True, links)
        if stat.S_ISDIR(parent.mode):
            self._folders[folder] = parent
        if name in ("", os.curdir):
            return self._place(parent.path, parent.shows_through)
        if name == os.pardir:
            return self._resolve(os.path.dirname(parent.path), True, links)
        path = os.path.join(parent.path, name)
        hidden = not parent.shows_through or real.access(whiteout_of(in_layer(self.layer, path)), os.F_OK)
        place = self._place(path, not hidden)
        if not (follow and stat.S_ISLNK(place.mode)):
            return place
        if not links:
            raise _error(errno.ELOOP)
        self.note("import", place.path)
        return self._resolve(os.path.join(parent.path, real.readlink(place.actual)), True, links - 1)

    def _place(self, path: str, shows_through: bool) -> Place:
        actual = in_layer(self.layer, path)
        mode = mode_of(actual)
        if mode or not shows_through:
            return Place(path, actual, mode, shows_through)
        return Place(path, path, mode_of(path), True)

    def _existing(self, path: Any, dir_fd: int | None) -> Place:
        place = self.find(path, dir_fd, follow=False)
        self.note("found" if place.mode else "read", place.path)
        if not place.mode:
            raise _error(errno.ENOENT)
        return place

    def _touch(self, place: Place) -> None:
        if self.dates:
            self.dates.set(place.path)

    def _copy_up(self, place: Place, keep: bool) -> str:
        if stat.S_ISDIR(place.mode):
            return self.make_folder(place.path)
        if _is_device(place.path):
            return place.path
        actual = in_layer(self.layer, place.path)
        if not (place.mode and place.actual == actual):
            parent = self.find(os.path.dirname(place.path))
            if not stat.S_ISDIR(parent.mode):
                raise _error(errno.ENOTDIR if parent.mode else errno.ENOENT)
            self.make_folder(parent.path)
            if place.mode and keep:
                copy(place.path, actual)
            elif place.mode:
                real.close(real.open(actual, os.O_CREAT | os.O_WRONLY, stat.S_IMODE(place.mode)))
        self.note("wrote", place.path)
        return actual

    def _copy_tree_up(self, place: Place) -> str:
        if stat.S_ISDIR(place.mode):
            for name in self.entries(place):
                self._copy_tree_up(self.find(os.path.join(place.path, name), follow=False))
        self.note("read", place.path)
        return self._copy_up(place, keep=True)

    def _erase(self, place: Place) -> None:
        self.note("wrote", place.path)
        self.hide(place.path)
        if place.actual == place.path:
            return
        if stat.S_ISDIR(place.mode):
            for whiteout in real.listdir(place.actual):
                real.remove(os.path.join(place.actual, whiteout))
            real.rmdir(place.actual)
        else:
            real.remove(place.actual)


def _is_device(path: str) -> bool:
    return path.startswith(_DEVICES) and not path.startswith("/dev/shm") and os.pardir not in path
