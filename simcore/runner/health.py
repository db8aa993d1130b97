"""Checks whether this machine gives the bits that others do."""

import platform
from importlib.metadata import version
from typing import Any

from simcore.engine import RULES_VERSION, world
from simcore.engine.physics import loop
from simcore.engine.physics.backend import native_loop, step_loop
from simcore.engine.physics.chipmunk import ENGINE, PINNED
from simcore.errors import SimulationError
from simcore.runner.canary import REFERENCE, canary

_REBUILD = (
    'CFLAGS="-O3 -DNDEBUG -ffp-contract=off" pip install --force-reinstall --no-deps --no-cache-dir '
    f"--no-binary pymunk pymunk=={PINNED}"
)


def diagnose() -> dict[str, Any]:
    """Returns facts about this installation. `problems` change the bits; `advice` is only about speed."""
    problems, advice, found = [], [], None
    if ENGINE["version"] != PINNED:
        problems.append(
            f"pymunk is {ENGINE['version']}, which gives other bits: pip install pymunk=={PINNED}"
        )
    try:
        found = canary()
    except SimulationError as error:
        problems.append(str(error))
    if found not in (None, REFERENCE) and not problems:
        problems.append(
            "this is another engine build: its replays with rigid bodies will differ from other machines'. "
            f"Most likely it fuses multiply-adds. Build pymunk without that: {_REBUILD}"
        )
    if native_loop() is None:
        advice.append("the C step loop is not built, so rigid bodies are slower; reinstall with a C compiler")
    return {
        "ok": not problems,
        "simcore": version("simcore"),
        "rules": RULES_VERSION,
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        "engine": f"{ENGINE['name']} {ENGINE['version']}",
        "loop": "python" if step_loop() is loop else "c",
        "tick": "python" if world.__file__.endswith(".py") else "compiled",
        "canary": found,
        "reference_canary": REFERENCE,
        "problems": problems,
        "advice": advice,
    }
