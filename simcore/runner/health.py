"""Checks whether this machine gives the bits that others do."""

import platform
from importlib.metadata import version
from typing import Any

from simcore.engine import RULES_VERSION, world
from simcore.engine.physics.backend import compiled_loop, step_loop
from simcore.engine.physics.chipmunk import ENGINE, PINNED, SUPPORTED, check_version
from simcore.errors import SimulationError
from simcore.subjects.level.canary import REFERENCE, canary

_REBUILD = (
    'CFLAGS="-O3 -DNDEBUG -ffp-contract=off" pip install --force-reinstall --no-deps --no-cache-dir '
    f"--no-binary pymunk pymunk=={PINNED}"
)


def diagnose() -> dict[str, Any]:
    """Returns facts about this installation. `problems` change the bits; `advice` is only about speed."""
    problems, advice, found = [], [], None
    try:
        check_version()
        found = canary()
    except SimulationError as error:
        problems.append(str(error))
    if found not in (None, REFERENCE):
        problems.append(
            "this is another engine build: its replays with rigid bodies will differ from other machines'. "
            f"Most likely it fuses multiply-adds. Build pymunk without that: {_REBUILD}"
        )
    if SUPPORTED and compiled_loop() is None:
        advice.append(
            "the step loop is not compiled, so rigid bodies are slower; reinstall with a C compiler"
        )
    return {
        "ok": not problems,
        "simcore": version("simcore"),
        "rules": RULES_VERSION,
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        "engine": f"{ENGINE['name']} {ENGINE['version']}",
        "loop": ("c" if step_loop() is compiled_loop() else "python") if SUPPORTED else None,
        "tick": "python" if world.__file__.endswith(".py") else "compiled",
        "canary": found,
        "reference_canary": REFERENCE,
        "problems": problems,
        "advice": advice,
    }
