"""The folder for what simcore keeps between runs. Nothing in it is needed."""

from __future__ import annotations

import os
import stat
import sys
from contextlib import suppress


def cache_folder() -> str | None:
    """Returns a lasting folder that is this user's alone, if one can be had."""
    if sys.platform == "win32":
        folder = os.path.expandvars(r"%LOCALAPPDATA%\simcore-cache")
    else:
        folder = f"/var/tmp/simcore-cache-{os.getuid()}"
    with suppress(OSError):
        os.makedirs(folder, 0o700, exist_ok=True)  # noqa: PTH103
        status = os.lstat(folder)
        if stat.S_ISDIR(status.st_mode) and (sys.platform == "win32" or status.st_uid == os.getuid()):
            return folder
    return None
