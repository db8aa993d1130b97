"""setuptools' build backend, but a wheel also gets the tick compiled by mypyc.

An editable install never does, so an edit to the source always counts. SIMCORE_COMPILE=0 turns it off.
"""

import os
import shutil
from pathlib import Path
from typing import Any

from setuptools import build_meta
from setuptools.build_meta import *  # noqa: F403

# mypyc is pinned since it writes the C. It reads the types of the other two.
_COMPILER = ["mypy==2.5.0", "numpy>=1.26", "pydantic>=2.10,<3"]


def _compiles() -> bool:
    return os.environ.get("SIMCORE_COMPILE") != "0"


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    return [*build_meta.get_requires_for_build_wheel(config_settings), *(_COMPILER if _compiles() else [])]


def build_wheel(wheel_directory: str, config_settings: Any = None, metadata_directory: Any = None) -> str:
    for stale in Path("build").glob("lib.*"):  # An earlier build's compiled modules would hide newer source.
        shutil.rmtree(stale)
    if _compiles():
        os.environ["SIMCORE_BUILDING_COMPILED"] = "1"  # For setup.py, which runs in this process.
    return build_meta.build_wheel(wheel_directory, config_settings, metadata_directory)
