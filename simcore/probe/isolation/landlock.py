"""Has Linux refuse the writes that the patches miss: those of C code, and of other programs."""

from __future__ import annotations

import os
import struct
import sys
from collections.abc import Iterable
from contextlib import suppress

# From linux/landlock.h and linux/prctl.h. These system calls have one number on every architecture.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_WRITE_FILE, _REMOVE_AND_MAKE, _REFER, _TRUNCATE = 1 << 1, 0b1_1111_1111 << 4, 1 << 13, 1 << 14
_NO_NEW_PRIVILEGES = 38


def confine(writable: Iterable[str]) -> bool:
    """Lets this process and its children write only in these folders. Returns whether the kernel could."""
    if sys.platform != "linux":
        return False
    try:
        import ctypes
    except ImportError:
        return False
    libc = ctypes.CDLL(None)

    def call(function: str, *args: int | bytes | None) -> int:
        return int(
            getattr(libc, function)(*(ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in args))
        )

    version = call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)
    if version < 2:  # The first version forbids every move between folders.
        return False
    rights = _WRITE_FILE | _REMOVE_AND_MAKE | _REFER | (_TRUNCATE if version > 2 else 0)
    rules = call("syscall", _CREATE_RULESET, struct.pack("Q", rights), 8, 0)
    for folder in writable:
        with suppress(OSError):
            descriptor = os.open(folder, os.O_PATH)
            call("syscall", _ADD_RULE, rules, _PATH_BENEATH, struct.pack("=Qi", rights, descriptor), 0)
            os.close(descriptor)
    call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    confined = call("syscall", _RESTRICT_SELF, rules, 0) == 0
    os.close(rules)
    return confined
