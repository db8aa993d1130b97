"""Builds the optional compiled code: the C step loop and, for a wheel, the tick compiled by mypyc.

Without a compiler the install goes on, with plain Python that gives the same bits.
"""

import os
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

LAYOUT = "simcore/engine/physics/layout.py"
TICK_LIBRARY = "simcore._tick"
# docs/architecture.md lists the ways in which compiled code behaves differently.
COMPILED = {
    "geometry": "boxes convex mass maths strokes sweeps",
    "engine": "bodies commands frame_writer motion movers pen rest scene snapshot world",
    "engine/character": "[!_]*",
    "engine/rules": "[!_]*",
    "replay": "encoder recorder",
}
TYPED = [f"{package}/**/*.py" for package in ("geometry", "model", "engine", "replay")] + ["limits.py"]


def sources(patterns: list[str]) -> list[str]:
    return sorted(path.as_posix() for pattern in patterns for path in Path("simcore").glob(pattern))


def compiled_tick() -> list[Extension]:
    """Returns one library for all the compiled modules, and then a small loader for each."""
    if not os.environ.get("SIMCORE_BUILDING_COMPILED"):  # tools/build_backend.py sets it.
        return []
    from mypyc.build import mypycify

    arguments = ["--config-file=tools/mypyc.ini", *sources(TYPED)]
    compiled = [f"{folder}/{name}.py" for folder, names in COMPILED.items() for name in names.split()]
    try:
        return mypycify(arguments, only_compile_paths=sources(compiled), group_name=TICK_LIBRARY)
    except SystemExit:  # A type error, which a new release of numpy or pydantic can cause.
        print("mypyc refused the source, so the tick stays plain Python", file=sys.stderr)
        return []


class BuildOptional(build_ext):
    """Writes layout.h, and forbids fused multiply-adds, which round unlike a multiply and an add."""

    def build_extensions(self) -> None:
        msvc = self.compiler.compiler_type == "msvc"
        flags = (
            ["/fp:strict"] if msvc else ["-g0", "-fvisibility=hidden", "-fno-fast-math", "-ffp-contract=off"]
        )
        header = Path(self.build_temp, "layout.h")
        header.parent.mkdir(parents=True, exist_ok=True)
        header.write_bytes(subprocess.check_output([sys.executable, "-I", LAYOUT]))
        for extension in self.extensions:
            extension.optional = True
            # mypyc's C is long: -O2 takes twice the time for no gain, and unused labels give many warnings.
            level = [] if msvc else ["-O2"] if extension is step_loop else ["-O1", "-Wno-unused"]
            extension.extra_compile_args = flags + level
            extension.include_dirs = [*extension.include_dirs, self.build_temp]
        self.parallel, self.failed = None, False
        super().build_extensions()

    def build_extension(self, extension: Extension) -> None:
        """Builds nothing after a failure, since a loader without its library would break the import."""
        if not self.failed:
            self.failed = True
            super().build_extension(extension)
            self.failed = False


step_loop = Extension(
    "simcore.engine.physics._native",
    ["simcore/engine/physics/_native.c"],
    depends=[LAYOUT, *sources(["engine/physics/*.h"])],
    py_limited_api=True,
)
setup(ext_modules=[step_loop, *compiled_tick()], cmdclass={"build_ext": BuildOptional})
