"""Which files are the user's own code."""

import json
import os

import simcore
from simcore.probe.ownership import is_user_code


def test_the_users_code_is_the_game_and_its_project_but_no_library(tmp_path, monkeypatch):
    for folder in ("project/.git", "project/vendor/lib-1.0.dist-info"):
        (tmp_path / folder).mkdir(parents=True)
    on_path = ("project/src", "project/vendor", "libraries")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(str(tmp_path / folder) for folder in on_path))
    expected = {
        "project/game/levels/one.py": True,
        "project/src/engine.py": True,
        "shared/added_to_sys_path.py": True,
        "project/game/.venv/lib/site-packages/lib.py": False,
        "project/vendor/lib.py": False,
        "libraries/lib.py": False,
        json.__file__: False,
        simcore.__file__: False,
    }
    assert {file: is_user_code(tmp_path / file, tmp_path / "project/game") for file in expected} == expected


def test_an_installed_game_owns_only_its_package(tmp_path):
    packages = tmp_path / "site-packages"
    assert is_user_code(packages / "game/hero.py", packages / "game")
    assert not is_user_code(packages / "lib/hero.py", packages / "game")
