"""Decides which files are the user's own code, and which are a library's."""

from __future__ import annotations

import os
import sysconfig
from pathlib import Path

_SIMCORE = Path(__file__).resolve().parents[1]
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib")).resolve()
_PROJECT_MARKS = (".git", ".hg", "pyproject.toml", "setup.py")


def is_installed(path: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def is_user_code(file: str | Path, root: str | Path) -> bool:
    """Whether a file belongs to the game whose folder is `root`, which may be an installed package's.

    Every file does, except those of Python, of simcore, of other installed packages, and of a folder on
    `PYTHONPATH` that is no part of the game's project.
    """
    path, root = Path(file).resolve(), Path(root).resolve()
    if any(
        path.is_relative_to(own) and not root.is_relative_to(own) for own in (_SIMCORE, _STANDARD_LIBRARY)
    ):
        return False
    if path.is_relative_to(root):
        return not is_installed(path.relative_to(root))
    if is_installed(path) or path.is_relative_to(_STANDARD_LIBRARY):
        return False
    folders = [Path(entry).resolve() for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]
    return all(_in_project(folder, root) for folder in folders if path.is_relative_to(folder))


def _in_project(folder: Path, root: Path) -> bool:
    """Whether a folder holds the game, or is in its checkout and is not one that pip has filled."""
    above = (root, *root.parents)
    project = next((one for one in above if any((one / mark).exists() for mark in _PROJECT_MARKS)), root)
    return folder in above or (folder.is_relative_to(project) and not any(folder.glob("*.dist-info")))
