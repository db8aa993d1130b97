"""Imports pymunk, for its cffi binding of Chipmunk. No other module does.

pymunk's classes are passed over. Their setters call the platform's sine and cosine, and building a scene
through them costs more than a short run does.
"""

from functools import cache
from typing import Any

import pymunk

from simcore.engine.physics import layout
from simcore.errors import SimulationError

Doubles = Any  # A `double *`. layout.py names its slots.

ENGINE = {"name": "pymunk", "version": pymunk.version}
PINNED = "7.4.0"
SUPPORTED = pymunk.version == PINNED

# Another version's memory is never touched. All else must still work, so no module uses these on import.
ffi: Any = pymunk._chipmunk.ffi if SUPPORTED else None
lib: Any = pymunk._chipmunk.lib if SUPPORTED else None


def check_version() -> None:
    if not SUPPORTED:
        raise SimulationError(
            f"rigid bodies need pymunk {PINNED}, and this environment has {pymunk.version}: "
            f"pip install pymunk=={PINNED}. If your game needs {pymunk.version}, "
            "give it an environment of its own, and set `program.python` to that interpreter"
        )


def address(pointer: Any) -> int:
    return int(ffi.cast("uintptr_t", pointer))


def doubles(pointer: Any) -> Doubles:
    return ffi.cast("double *", pointer)


def function_address(name: str) -> int:
    return address(ffi.addressof(lib, name))


@cache
def no_integrator() -> Any:
    """Returns a position function that does nothing, since the step loop moves the bodies itself.

    A getter serves: it takes the body, ignores the time step, and costs no call into Python.
    """
    return ffi.cast("cpBodyPositionFunc", ffi.addressof(lib, "cpBodyGetMass"))


@cache
def check_body_layout() -> None:
    """Refuses a pymunk whose cpBody is not laid out as the step loop writes it."""
    body = lib.cpBodyNew(2.0, 4.0)
    slots = doubles(body)
    lib.cpBodySetCenterOfGravity(body, (3.0, 5.0))
    lib.cpBodySetPosition(body, (10.0, 20.0))
    lib.cpBodySetVelocity(body, (6.0, 7.0))
    lib.cpBodySetForce(body, (8.0, 9.0))
    lib.cpBodySetAngularVelocity(body, 11.0)
    expected = [2.0, 0.5, 4.0, 0.25, 3.0, 5.0, 13.0, 25.0, 6.0, 7.0, 8.0, 9.0, 0.0, 11.0, 0.0]
    expected += [1.0, 0.0, 0.0, 1.0, 10.0, 20.0]
    fits = ffi.sizeof("void *") == 8 and list(slots[layout.MASS : layout.TY + 1]) == expected
    if fits:  # Only now is it safe to write.
        slots[layout.BIAS_VX], slots[layout.BIAS_VY], slots[layout.BIAS_SPIN] = 1.0, 2.0, 3.0
        lib.cpBodyUpdatePosition(body, 1.0)
        fits = (slots[layout.X], slots[layout.Y], slots[layout.ANGLE]) == (20.0, 34.0, 14.0)
    lib.cpBodyFree(body)
    if not fits:
        raise unknown_layout("bodies")


def unknown_layout(structs: str) -> SimulationError:
    return SimulationError(
        f"this build of pymunk {pymunk.version} lays out its {structs} in a way that simcore does not know; "
        f"use a 64-bit Python with pymunk=={PINNED}"
    )
