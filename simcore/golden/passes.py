"""Remembers what each test depended on when it last passed here, for `test --changed`."""

import json
import os
import sys
import sysconfig
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from simcore.errors import SimcoreError
from simcore.formats.scenarios import load_scenario
from simcore.golden.cases import conflicting_test
from simcore.model.scenario import Scenario
from simcore.probe.cache import cache_folder
from simcore.usercode.dependencies import Dependencies, digest, digest_of_code, digest_of_path

_INCIDENTAL = ("_", "OLDPWD", "SHLVL", "OPENBLAS_NUM_THREADS")  # Variables that a shell or a worker sets.
_IMPORT_NS = 2 * 10**9  # How long before this module a library may have been imported.
_STARTED = time.time_ns() - _IMPORT_NS


def forget_pass(test: Path) -> None:
    if file := _record_of(test):
        with suppress(OSError):
            file.unlink()


def remember_pass(test: Path, scenario: Scenario, options: object, used: Dependencies, since: int) -> None:
    """Stores only paths, names and digests. It stores nothing if a file was edited while the test ran."""
    record = {
        "setting": _setting(scenario, options),
        "paths": [(use, path, digest_of_path(use, path)) for use, path in used.paths],
        "code": [(path, sorted(ran), digest_of_code(path, ran)) for path, ran in used.code.items()],
        "libraries": [*used.libraries, *_own_libraries()],
        "started": _STARTED,
    }
    paths = [*used.code, *(path for use, path in used.paths if use == "read" or not Path(path).is_dir())]
    if (file := _record_of(test)) and all(_last_edit(Path(path)) < since for path in paths):
        with suppress(OSError):  # The test will just be run again.
            file.parent.mkdir(exist_ok=True)
            file.write_text(json.dumps(record), "ascii")


def unchanged(tests: Iterable[Path], options: object) -> list[Path]:
    """Returns the tests that passed with these options, and depend on nothing that has changed since."""
    of_path, newest = cache(digest_of_path), cache(_newest_change)

    def holds(record: Any, test: Path) -> bool:
        return (
            all(of_path(use, path) == old for use, path, old in record["paths"])
            and all(digest_of_code(path, set(ran)) == old for path, ran, old in record["code"])
            and all(newest(library) < record["started"] for library in record["libraries"])
            and not conflicting_test(test)
            and _setting(load_scenario(test), options) == record["setting"]
        )

    found = []
    for test in tests:
        with suppress(OSError, SimcoreError, LookupError, TypeError, ValueError):  # Then it is run.
            if (file := _record_of(test)) and holds(json.loads(file.read_bytes()), test):
                found.append(test)
    return found


def _record_of(test: Path) -> Path | None:
    folder = cache_folder()
    return Path(folder, "passes", digest(str(test.absolute()))) if folder else None


def _setting(scenario: Scenario, options: object) -> str:
    """The scenario counts as loaded, which covers every file that its importers read or looked for."""
    environment = sorted(item for item in os.environ.items() if item[0] not in _INCIDENTAL)
    process = sys.executable, sys.version, __file__, Path.cwd(), environment
    return digest(scenario.model_dump_json(), getattr(scenario.game, "path", None), options, process)


def _own_libraries() -> list[str]:
    """Returns the interpreter, its standard library, and each package that this process has imported."""
    modules = [vars(sys.modules[name]) for name in list(sys.modules) if _is_top_library(name)]
    files = [(file, "__path__" in names) for names in modules if (file := names.get("__file__"))]
    places = [str(Path(file).parent) if is_package else file for file, is_package in files]
    return [sys.executable, sysconfig.get_path("stdlib"), *places]


def _is_top_library(name: str) -> bool:
    return "." not in name and name not in sys.stdlib_module_names and sys.modules[name] is not None


def _last_edit(path: Path) -> int:
    """For a path that is missing, it is that of the nearest folder."""
    for place in (path, *path.parents):
        with suppress(OSError):
            return _changed_at(place.stat())
    return 0


def _newest_change(library: str) -> int:
    """Returns when anything in a file or folder last changed, bytecode and other packages aside."""
    newest, folders = _changed_at(Path(library).stat()), [library] if Path(library).is_dir() else []
    for folder in folders:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name not in ("__pycache__", "site-packages"):
                    with suppress(FileNotFoundError):  # A link that leads nowhere.
                        newest = max(newest, _changed_at(entry.stat()))
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
    return newest


def _changed_at(status: os.stat_result) -> int:
    """An installer or an archive sets a file's modification time back, but cannot set the other."""
    return max(status.st_mtime_ns, status.st_ctime_ns)
