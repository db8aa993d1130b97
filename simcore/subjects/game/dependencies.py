"""What a run of game code depended on. It runs unguarded in this process, so only plain code can say."""

import ast
import linecache
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import get_args

from simcore.subjects.game.game import Game, Trigger
from simcore.usercode import Fingerprints
from simcore.usercode.definitions import last_name, parse
from simcore.usercode.dependencies import Dependencies, Use

# These reach nothing outside the process, except files by calls that `watching_reads` sees.
_PLAIN_MODULES = {"simcore", "__future__", "abc", "bisect", "collections", "copy", "csv", "dataclasses"}
_PLAIN_MODULES |= {"enum", "fractions", "functools", "heapq", "itertools", "json", "math", "pathlib", "re"}
_PLAIN_MODULES |= {"statistics", "string", "tomllib", "types", "typing"}
# These look at a file without opening it, or reach a function by its name as text.
_UNSEEN = {"exists", "is_file", "is_dir", "is_symlink", "stat", "lstat", "glob", "rglob", "readlink"}
_UNSEEN |= {"samefile", "getattr", "globals", "locals", "eval", "exec", "__import__", "__dict__"}


def dependencies_of(game: Game, fingerprints: Fingerprints) -> Dependencies | None:
    """Leaves out the files that handlers open, of which `watching_reads` is told."""
    files = game._code.files
    texts = tuple("".join(linecache.getlines(str(file))) for file in files)
    own = frozenset(name for file in files for name in (file.stem, file.parent.name))
    if not (game._source and texts) or (idle := _called_only_by_simcore(texts, own)) is None:
        return None
    code: dict[str, set[str]] = {name: set() for name in files.values()}
    for key, one in fingerprints.items():
        file, _, name = key.rpartition(":")
        if one.kind == "function" and (one.first_tick is not None or last_name(name) not in idle):
            code[file].add(".".join(map(last_name, name.split("."))))
    paths: list[tuple[Use, str]] = [("read", str(file)) for file in game._data_files]
    paths += [("import", str(folder)) for folder in {game._source.folder, *(file.parent for file in files)}]
    return Dependencies(paths, {str(file): code[name] for file, name in files.items()})


@lru_cache(maxsize=16)
def _called_only_by_simcore(texts: tuple[str, ...], own_modules: Collection[str]) -> set[str] | None:
    """Returns the names of the functions whose every call is seen, or None if the code is not plain."""
    trees = [tree for text in texts if (tree := parse(text))]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    if "vars" in names:  # The built-in; as an attribute it is the world's.
        return None
    names |= {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    names |= {node.name for node in nodes if isinstance(node, ast.alias)}
    if names & _UNSEEN or not _PLAIN_MODULES.union(own_modules).issuperset(_imports(nodes)):
        return None
    functions = {node for node in nodes if isinstance(node, ast.FunctionDef)}
    handlers = {node for tree in trees for node in tree.body if node in functions and _is_handler(node)}
    return {node.name for node in handlers} - {node.name for node in functions - handlers} - names


def _imports(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def _is_handler(node: ast.FunctionDef) -> bool:
    calls = [getattr(getattr(decorator, "func", None), "attr", None) for decorator in node.decorator_list]
    return bool(calls) and set(calls) <= set(get_args(Trigger))
