"""Chooses between the C step loop and its Python twin."""

import os
from array import array
from functools import cache
from types import ModuleType

from simcore.engine.physics import loop
from simcore.engine.physics.chipmunk import address, ffi, lib


def step_loop() -> ModuleType:
    """Returns the module whose `run` to use: the C one, unless it was not built or SIMCORE_PURE is set."""
    pure = os.environ.get("SIMCORE_PURE", "") not in ("", "0")
    return loop if pure else native_loop() or loop


@cache
def native_loop() -> ModuleType | None:
    try:
        from simcore.engine.physics import _native
    except ImportError:
        return None
    _native.bind(array("Q", [address(ffi.addressof(lib, name)) for name in _native.FUNCTIONS.split()]))
    return _native
