"""What a run depended on besides its scenario, and digests that change whenever that could change the run."""

import ast
import json
import os
import stat
import sys
import warnings
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cache
from importlib.machinery import all_suffixes
from pathlib import Path
from typing import Literal, NamedTuple

from xxhash import xxh3_128_hexdigest

from simcore.probe.cache import cache_folder
from simcore.usercode.fingerprints import ABSENT, hash_file

Use = Literal["read", "found", "import"]  # `import` of a folder means that modules were looked for in it.


class Dependencies(NamedTuple):
    """Every path is absolute, and need not exist."""

    paths: Collection[tuple[Use, str]] = ()
    code: Mapping[str, Collection[str]] = {}  # The functions that may have run in each Python file.
    libraries: Collection[str] = ()  # Files and folders, of which anything may have been read.


def digest_of_path(use: Use, name: str) -> str:
    path = Path(name)
    try:
        status = path.stat()
        if not stat.S_ISDIR(status.st_mode):
            content: object = status.st_size if use == "found" else hash_file(path)
        elif use == "import":
            content = sorted(
                (one.name, one.is_symlink() and one.resolve()) for one in path.iterdir() if _is_module(one)
            )
        else:
            content = use == "read" and hash_file(path)
    except OSError:
        return ABSENT
    return digest(os.path.realpath(path), status.st_mode, content)


def digest_of_code(name: str, ran: Collection[str]) -> str:
    """Leaves out comments, layout, and what the functions that did not run would have done."""
    try:
        outline, bodies = _remembered_split(Path(name).read_bytes())
    except (OSError, SyntaxError, ValueError, RecursionError):
        return digest_of_path("read", name)
    return digest(os.path.realpath(name), outline, [body for function, body in bodies if function in ran])


def digest(*values: object) -> str:
    return xxh3_128_hexdigest(ascii(values).encode())


def _is_module(path: Path) -> bool:
    is_package = path.name.isidentifier() and path.name != "__pycache__" and path.is_dir()
    return is_package or path.name.endswith(tuple(all_suffixes()))


def _remembered_split(source: bytes) -> tuple[str, list[tuple[str, str]]]:
    """Splitting a large game's files would take longer than a short test of it."""
    if not (folder := cache_folder()):
        return _split(source)
    file = Path(folder, "outlines", digest(source, sys.version, _own_digest()))
    with suppress(OSError, ValueError):  # Another worker may be writing it.
        outline, bodies = json.loads(file.read_bytes())
        return outline, [(name, body) for name, body in bodies]
    parts = _split(source)
    with suppress(OSError):
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps(parts))
    return parts


@cache
def _own_digest() -> list[str]:
    probe = Path(__file__).parents[1] / "probe"
    return list(map(hash_file, (Path(__file__), probe / "instrument.py", probe / "clock_uses.py")))


def _split(source: bytes) -> tuple[str, list[tuple[str, str]]]:
    """Returns the digest of what counts of a file whatever runs, and that of each outermost function's body.

    A body counts a little even if it never runs: a `yield` makes a generator, and the probe captures the
    names that any function assigns.
    """
    from simcore.probe.clock_uses import ClockUses
    from simcore.probe.instrument import Instrumenter

    with warnings.catch_warnings(action="ignore"):  # Running the code has given them already.
        compile(source, "", "exec", dont_inherit=True)  # Parsing alone misses some syntax errors.
        tree = ast.parse(source)
    marked: list[tuple[str, int]] = []  # The functions that report their first call, inner ones first.
    ClockUses(tree).visit(tree)
    found = Instrumenter(lambda name, line: marked.append((name, line)) or 0)  # type: ignore[func-returns-value]
    found.visit(tree)
    functions, bodies = {name for name, _ in marked}, []
    for name, line in marked:
        *outer, last = name.split(".")
        scope = found.scopes.get((last, line))
        if scope and functions.isdisjoint(".".join(outer[: n + 1]) for n in range(len(outer))):
            body = ast.Module(scope.body, [])
            bodies.append((name, digest(ast.dump(body))))
            yields = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(body))
            scope.body[:] = [ast.Expr(ast.Constant(ascii([ast.get_docstring(body, clean=False), yields])))]
    module = found.globals
    assigned = [found.attributes, module.outside_loops, module.inside_loops, functions]
    assigned += [{f"{owner}.{name}" for owner, names in module.assigned_on.items() for name in names}]
    return digest(ast.dump(tree), *map(sorted, assigned)), bodies
