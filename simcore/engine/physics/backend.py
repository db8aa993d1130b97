"""Chooses between the compiled step loop and its source."""

import logging
import os
from functools import cache
from importlib import import_module
from pkgutil import get_data
from types import ModuleType
from zlib import crc32


def step_loop() -> ModuleType:
    """Returns the module whose `advance` to use: the compiled one, if any, unless SIMCORE_PURE is set."""
    pure = os.environ.get("SIMCORE_PURE", "") not in ("", "0")
    return (None if pure else compiled_loop()) or import_module("simcore.engine.physics.loop.ticks")


@cache
def compiled_loop() -> ModuleType | None:
    """Returns the compiled loop, if it was built from the source as that is now."""
    try:
        compiled = import_module("simcore.engine.physics._compiled_loop")
    except ImportError:
        return None
    for name, checksum in compiled.CHECKSUMS.items():
        if _checksum(name) != checksum:
            logging.getLogger("simcore").warning(
                "warning: simcore/%s has changed since the step loop was compiled, so rigid bodies are far "
                "slower. Install simcore again",
                name,
            )
            return None
    return compiled


def _checksum(name: str) -> int | None:
    try:
        return crc32(get_data("simcore", name) or b"")
    except OSError:
        return None
