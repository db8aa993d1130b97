"""Finding the tests in a tree, and the golden of each. The pytest plugin needs this to import quickly."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from simcore.errors import SimcoreError

FIXTURE_FOLDER = "__goldens__"  # The fixture's goldens have no scenario file, yet they are no orphans.
TRACE_GOLDEN = ".golden.jsonl"

_GOLDENS = {".sim.toml": ".replay", ".sim.json": ".replay", ".trace.toml": TRACE_GOLDEN}
_SKIPPED = (FIXTURE_FOLDER, "node_modules", "__pycache__")
_KINDS = "*.sim.toml, *.sim.json or *.trace.toml"


def _suffix(path: Path, suffixes: Iterable[str]) -> str | None:
    name = path.name.lower()
    return next((end for end in suffixes if name.endswith(end) and not name.startswith(".")), None)


def is_test(path: Path) -> bool:
    return _suffix(path, _GOLDENS) is not None


def is_trace_test(path: Path) -> bool:
    return _suffix(path, [".trace.toml"]) is not None


def name_of(test: Path) -> str:
    return test.name[: -len(_suffix(test, _GOLDENS) or test.suffix)]


def golden_of(test: Path) -> Path:
    return test.with_name(name_of(test) + _GOLDENS[_suffix(test, _GOLDENS) or ".sim.toml"])


def conflicting_test(test: Path) -> Path | None:
    """Returns another test that would have the same golden, if there is one."""
    other = test.with_suffix(".json" if test.suffix.lower() == ".toml" else ".toml")
    return other if is_test(other) and other.exists() else None


def discover(paths: Iterable[Path]) -> tuple[list[Path], list[Path]]:
    """Returns the tests in these files and folders, and the goldens that belong to no test."""
    paths = list(paths)
    files = {os.path.normpath(file.absolute()): file for path in paths for file in _files(path)}
    tests = sorted(file for file in files.values() if is_test(file))
    if not tests:
        raise SimcoreError(f"{', '.join(map(str, paths))}: there is no {_KINDS} file to test")
    owned = set(map(golden_of, tests))
    goldens = (file for file in files.values() if _suffix(file, _GOLDENS.values()) and file not in owned)
    return tests, sorted(golden for golden in goldens if not _has_test(golden))


def scenarios_in(path: Path) -> list[Path]:
    """Lists a folder's scenarios. A file is returned as it is, whatever its name."""
    return [file for file in discover([path])[0] if not is_trace_test(file)] if path.is_dir() else [path]


def _has_test(golden: Path) -> bool:
    end = _suffix(golden, _GOLDENS.values()) or ""
    names = (golden.name[: -len(end)] + test for test, kind in _GOLDENS.items() if kind == end)
    return any(golden.with_name(name).exists() for name in names)


def _files(path: Path) -> Iterator[Path]:
    try:
        path.stat()
        if not path.is_dir():
            if not is_test(path) and not _suffix(path, _GOLDENS.values()):
                raise SimcoreError(f"{path}: only files named {_KINDS} are tests; give one, or a folder")
            yield path
            return
        for folder, folders, names in os.walk(path, onerror=_reraise):
            folders[:] = [name for name in folders if not name.startswith(".") and name not in _SKIPPED]
            yield from (Path(folder, name) for name in names)
    except OSError as error:
        raise SimcoreError(f"{error.filename}: cannot be read: {str(error.strerror).lower()}") from None


def _reraise(error: OSError) -> None:
    raise error
