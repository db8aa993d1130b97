"""The environment of the game, and of the processes that it starts.

Only Python code is told of the private home. C libraries still find the user's fonts, display and sound.
"""

from __future__ import annotations

import json
import os
import site
import sys
import traceback
from functools import partial
from typing import Any

from ..imports import ImportHook
from .files import working_folder
from .overlay import HOME, PRIVATE, TEMP, Overlay, in_layer

SETTINGS = "SIMCORE_ISOLATION"

_STARTUP = os.path.join(os.path.dirname(__file__), "startup")
_FOLDERS = {"HOME": HOME, "TMPDIR": TEMP}
if os.name == "nt":
    _FOLDERS |= {"USERPROFILE": HOME, "TEMP": TEMP, "TMP": TEMP}
    _FOLDERS |= {"APPDATA": rf"{HOME}\AppData\Roaming", "LOCALAPPDATA": rf"{HOME}\AppData\Local"}
_XDG_FOLDERS = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")
_FONT_TOOLS = ("fc-list", "fc-match")
_ASK_ABOUT_THE_SYSTEM = {"ctypes.util", "platform", "pygame.sysfont"}  # The programs that these modules run.


def install(overlay: Overlay, hook: ImportHook, settings: dict[str, Any]) -> None:
    own = {name: os.environ[name] for name in (*_FOLDERS, *_XDG_FOLDERS) if name in os.environ}
    for name in _XDG_FOLDERS:
        os.environ.pop(name, None)
    os.environ.update(_FOLDERS)
    for name, value in own.items():
        os.putenv(name, value)
    os.putenv("TMPDIR", in_layer(overlay.layer, TEMP))
    for folder in _FOLDERS.values():
        overlay.make_folder(folder)
    announce(settings)
    hook.after("subprocess", partial(_patch_subprocess, overlay, settings, own))
    os.system = _system
    for way in ("fork", "forkserver", "spawn_posix", "spawn_win32"):
        hook.after(f"multiprocessing.popen_{way}", lambda _: overlay.note("unseen", ""))
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_parent=partial(overlay.note, "unseen", ""))


def announce(settings: dict[str, Any]) -> None:
    """Reaches the children that `subprocess` does not start, such as those of `multiprocessing`."""
    for name, value in _for_python(settings, os.environ).items():
        os.putenv(name, value)


def _for_python(settings: dict[str, Any], environment: Any) -> dict[str, str]:
    """Returns the variables that make a child Python join the overlay, and find the user's packages."""
    return {
        SETTINGS: json.dumps(settings),
        "PYTHONPATH": os.pathsep.join(filter(None, (_STARTUP, environment.get("PYTHONPATH")))),
        "PYTHONUSERBASE": site.getuserbase(),
    }


def _system(command: Any) -> int:
    import subprocess

    status = subprocess.call(command, shell=True)
    return status if os.name == "nt" else status << 8 if status >= 0 else -status


def _patch_subprocess(
    overlay: Overlay, settings: dict[str, Any], own: dict[str, str], subprocess: Any
) -> None:
    execute = subprocess.Popen._execute_child

    def outside(word: Any) -> str:
        """Returns an argument as a program that knows nothing of the overlay needs it."""
        text = os.fsdecode(word)
        if os.path.isabs(text) and text.startswith(PRIVATE + os.sep):
            return in_layer(overlay.layer, text)
        for before in " \"'=>":
            text = text.replace(before + PRIVATE + os.sep, before + in_layer(overlay.layer, PRIVATE) + os.sep)
        return text

    def start(
        self: Any,
        args: Any,
        executable: Any,
        preexec: Any,
        close: Any,
        keep: Any,
        cwd: Any,
        env: Any,
        *rest: Any,
    ) -> Any:
        callers = (frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(sys._getframe()))
        if _ASK_ABOUT_THE_SYSTEM.isdisjoint(callers):
            overlay.note("unseen", "")
        single = isinstance(args, (str, bytes, os.PathLike))
        words = [outside(word) for word in ([args] if single else args)]
        program = os.path.basename(words[0])
        env = {
            os.fsdecode(name): outside(value) for name, value in (os.environ if env is None else env).items()
        }
        env |= own if program in _FONT_TOOLS else _for_python(settings, env)
        cwd = working_folder(overlay, cwd or os.curdir)
        if not settings["confined"] and not program.startswith("python") and os.path.isdir(cwd):
            cwd = overlay.make_folder(overlay.find(cwd).path)  # Nothing else would stop its relative writes.
        return execute(self, words[0] if single else words, executable, preexec, close, keep, cwd, env, *rest)

    subprocess.Popen._execute_child = start
