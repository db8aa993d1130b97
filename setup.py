"""Builds the optional C step loop. Without a compiler the install goes on, with the Python twin."""

import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

LAYOUT = "simcore/engine/physics/layout.py"


class BuildStepLoop(build_ext):
    """Writes layout.h, and forbids fused multiply-adds, which round unlike a multiply and an add."""

    def build_extensions(self) -> None:
        msvc = self.compiler.compiler_type == "msvc"
        flags = ["/fp:strict"] if msvc else ["-O2", "-fno-fast-math", "-ffp-contract=off"]
        header = Path(self.build_temp, "layout.h")
        header.parent.mkdir(parents=True, exist_ok=True)
        header.write_bytes(subprocess.check_output([sys.executable, "-I", LAYOUT]))
        for extension in self.extensions:
            extension.include_dirs.append(self.build_temp)
            extension.extra_compile_args = flags
        super().build_extensions()


setup(
    ext_modules=[
        Extension(
            "simcore.engine.physics._native",
            ["simcore/engine/physics/_native.c"],
            depends=[LAYOUT, *sorted(path.as_posix() for path in Path(LAYOUT).parent.glob("*.h"))],
            optional=True,
            py_limited_api=True,
        )
    ],
    cmdclass={"build_ext": BuildStepLoop},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
