"""Builds the optional compiled code: the step loop with Cython and, for a wheel, the tick with mypyc.

Without a compiler the install goes on, with plain Python that gives the same bits.
"""

import os
import runpy
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

TICK_LIBRARY = "simcore._tick"
# docs/architecture.md lists the ways in which compiled code behaves differently.
COMPILED = {
    "geometry": "boxes convex mass maths strokes sweeps",
    "engine": "bodies commands frame_writer motion movers pen raycast rest scene snapshot world",
    "engine/character": "[!_]*",
    "engine/rules": "[!_]*",
    "replay": "decoder encoder recorder tables",
    "subjects/game": "touches",
}
# The solver's small functions must be inlined. Vectors slow it, since it rereads what it has just written.
LOOP_FLAGS = ["-O3", "-finline-limit=400", "-fno-tree-vectorize"]
# mypyc's C is long: -O2 takes twice the time for no gain, and unused labels give many warnings.
TICK_FLAGS = ["-O1", "-Wno-unused"]
TYPED = [f"{package}/**/*.py" for package in ("geometry", "model", "engine", "replay")]
TYPED += ["limits.py", "subjects/game/touches.py"]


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
    """Writes the step loop's C, and forbids fused multiply-adds, which round unlike a multiply and an add."""

    def build_extensions(self) -> None:
        msvc = self.compiler.compiler_type == "msvc"
        flags = (
            ["/fp:strict"] if msvc else ["-g0", "-fvisibility=hidden", "-fno-fast-math", "-ffp-contract=off"]
        )
        write_c = runpy.run_path("tools/build_loop.py")["write_c"]
        step_loop.sources = [str(write_c(Path(self.build_temp)))]
        for extension in self.extensions:
            extension.optional = True
            level = [] if msvc else LOOP_FLAGS if extension is step_loop else TICK_FLAGS
            extension.extra_compile_args = flags + level
        self.parallel, self.failed = None, False
        super().build_extensions()

    def build_extension(self, extension: Extension) -> None:
        """Builds nothing after a failure, since a loader without its library would break the import."""
        if not self.failed:
            self.failed = True
            super().build_extension(extension)
            self.failed = False


step_loop = Extension(
    "simcore.engine.physics._compiled_loop",
    sources=[],
    define_macros=[("Py_LIMITED_API", "0x030B0000")],
    py_limited_api=True,
)
setup(ext_modules=[step_loop, *compiled_tick()], cmdclass={"build_ext": BuildOptional})
