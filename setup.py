"""Builds the optional C step loop. Without a compiler the install goes on, with the Python twin."""

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class BuildUnfused(build_ext):
    """Forbids fused multiply-adds, which round differently from a multiply and an add."""

    def build_extensions(self) -> None:
        msvc = self.compiler.compiler_type == "msvc"
        flags = ["/fp:strict"] if msvc else ["-O2", "-fno-fast-math", "-ffp-contract=off"]
        for extension in self.extensions:
            extension.extra_compile_args = flags
        super().build_extensions()


setup(
    ext_modules=[
        Extension(
            "simcore.engine.physics._native",
            ["simcore/engine/physics/_native.c"],
            optional=True,
            py_limited_api=True,
        )
    ],
    cmdclass={"build_ext": BuildUnfused},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
