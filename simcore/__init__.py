"""Headless, deterministic 2D game simulation and replay. Only the names in __init__.pyi are public.

Each is imported when it is first used, so `import simcore` costs next to nothing.
"""

from functools import cache as _cache


@_cache
def _public_names() -> dict[str, str]:
    """Maps each public name to the module that defines it."""
    from pathlib import Path

    lines = Path(__file__).with_name("__init__.pyi").read_text("utf-8").splitlines()
    return {line.split()[3]: line.split()[1] for line in lines if line.startswith("from ")}


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name == "__all__":
        return __dir__()
    if name not in _public_names():
        raise AttributeError(f"module 'simcore' has no attribute {name!r}")
    globals()[name] = getattr(import_module(_public_names()[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(_public_names())
