"""Finding the tests in a tree, and the golden of each. The pytest plugin needs this to import quickly."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from simcore.errors import SimcoreError
from simcore.files import FilePath

FIXTURE_FOLDER = "__goldens__"  # The fixture's goldens have no scenario file, yet they are no orphans.
TRACE_GOLDEN = ".golden.jsonl"
ORPHANED = "no test has this golden; delete it, or restore its scenario"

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
    found = {path: {_identity(file): file for file in _files(path) if _is_known(file)} for path in paths}
    files: dict[str, Path] = {}
    for group in found.values():
        files = group | files
    tests = sorted(file for file in files.values() if is_test(file))
    owned = {_identity(golden_of(test)) for test in tests}
    # A golden may be named beside its test, as a shell's `replays/*` does.
    empty = [path for path, group in found.items() if not any(map(is_test, group.values()))]
    if empty := [path for path in empty if _identity(path) not in owned]:
        raise SimcoreError(f"{', '.join(map(str, empty))}: there is no {_KINDS} file to test")
    goldens = (file for key, file in files.items() if _suffix(file, _GOLDENS.values()) and key not in owned)
    return tests, sorted(golden for golden in goldens if not _has_test(golden))


def scenario_files(paths: Iterable[FilePath]) -> list[Path]:
    """Lists each scenario in these folders once. A file is returned as it is, whatever its name."""
    files: list[Path] = []
    for path in map(Path, paths):
        found = [file for file in discover([path])[0] if not is_trace_test(file)] if path.is_dir() else [path]
        files += sorted(found, key=Path.as_posix)
    if not files:
        raise SimcoreError("give at least one scenario")
    return list(dict.fromkeys(files))


def _is_known(file: Path) -> bool:
    return is_test(file) or _suffix(file, _GOLDENS.values()) is not None


def _has_test(golden: Path) -> bool:
    end = _suffix(golden, _GOLDENS.values()) or ""
    names = (golden.name[: -len(end)] + test for test, kind in _GOLDENS.items() if kind == end)
    return any(golden.with_name(name).exists() for name in names)


def _files(path: Path) -> Iterator[Path]:
    try:
        path.stat()
        if not path.is_dir():
            if not _is_known(path):
                raise SimcoreError(f"{path}: only files named {_KINDS} are tests; give one, or a folder")
            yield path
            return
        yield from _walk(path)
    except OSError as error:
        raise SimcoreError(f"{error.filename}: cannot be read: {str(error.strerror).lower()}") from None


def _walk(root: Path) -> Iterator[Path]:
    """Yields the files under a folder. It follows links, last, and visits no folder twice."""
    visited, waiting = set(), [root]
    for start in waiting:
        for folder, folders, names in os.walk(start, onerror=_reraise):
            if (real := os.path.realpath(folder)) in visited:
                folders.clear()
                continue
            visited.add(real)
            folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _SKIPPED)
            waiting += (link for name in folders if (link := Path(folder, name)).is_symlink())
            yield from (Path(folder, name) for name in names)


def _identity(file: Path) -> str:
    """Returns the same for two routes to one file. A link to a file is apart, as it has its own golden."""
    return str(Path(os.path.realpath(file.parent), file.name))


def _reraise(error: OSError) -> None:
    raise error
