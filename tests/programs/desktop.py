"""A virtual X display, with a keyboard, a mouse and a window's close button."""

import ctypes
import os
import shutil
import subprocess
from contextlib import contextmanager, suppress

import pytest

_CLIENT_MESSAGE = 33


class _ClientMessage(ctypes.Structure):
    _fields_ = [
        ("type", ctypes.c_int),
        ("serial", ctypes.c_ulong),
        ("send_event", ctypes.c_int),
        ("display", ctypes.c_void_p),
        ("window", ctypes.c_ulong),
        ("message_type", ctypes.c_ulong),
        ("format", ctypes.c_int),
        ("data", ctypes.c_long * 24),
    ]


class Desktop:
    def __init__(self, name):
        self.name = name
        self.env = os.environ | {"DISPLAY": name, "SDL_VIDEODRIVER": "x11", "SDL_AUDIODRIVER": "dummy"}
        self.env["SDL_FRAMEBUFFER_ACCELERATION"] = "0"  # Or SDL opens its window twice, to try OpenGL.

    def xdotool(self, command):
        return subprocess.check_output(["xdotool", *command.split()], env=self.env, text=True, timeout=60)

    def focus(self):
        """Waits for a window, and gives it the keyboard."""
        search = "search --sync --onlyvisible --class ."
        for _ in range(5):
            with suppress(subprocess.CalledProcessError):  # A library's trial window closed in mid-search.
                self.xdotool(search)
                break
        window = int(self.xdotool(search).split()[-1])
        self.xdotool(f"windowfocus --sync {window}")
        return window

    def close(self, window):
        """Sends what a window manager's close button sends. xdotool cannot, without a window manager."""
        x11 = ctypes.CDLL("libX11.so.6")
        x11.XOpenDisplay.restype = ctypes.c_void_p
        display = ctypes.c_void_p(x11.XOpenDisplay(self.name.encode()))
        protocols, delete = (
            x11.XInternAtom(display, name, 0) for name in (b"WM_PROTOCOLS", b"WM_DELETE_WINDOW")
        )
        event = _ClientMessage(type=_CLIENT_MESSAGE, window=window, message_type=protocols, format=32)
        event.data[0] = delete
        x11.XSendEvent(display, ctypes.c_ulong(window), 0, ctypes.c_long(0), ctypes.byref(event))
        x11.XCloseDisplay(display)


@contextmanager
def virtual_desktop(size="640x480"):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", f"{size}x24"]
    command += ["-ardelay", "60000"]  # A held key does not repeat, however slow the machine is.
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield Desktop(f":{server.stdout.readline().strip()}")
        finally:
            server.terminate()
