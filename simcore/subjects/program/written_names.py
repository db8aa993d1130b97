"""Reads a game's code for the names of the files that it can write, even if a run never gets that far."""

import ast
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

_WRITE_MODE = re.compile(r"[rbt]*[wax+][bt+]*")
_PATH_METHODS = ("write_text", "write_bytes", "mkdir", "touch")
_PATH_ARGUMENTS = {
    **dict.fromkeys(
        ("shelve.open", "sqlite3.connect", "os.mkdir", "os.makedirs", "np.save", "numpy.save"), 0
    ),
    **dict.fromkeys(("os.replace", "os.rename", "shutil.move", "pygame.image.save"), 1),
}


def written_names(code: Iterable[Path]) -> set[str]:
    """Returns patterns, as for `fnmatch`, of the parts of the paths that are written to."""
    nodes: list[ast.AST] = []
    for file in filter(Path.is_file, code):
        with suppress(OSError, SyntaxError, ValueError):
            nodes += ast.walk(ast.parse(file.read_bytes()))
    for function in nodes:
        if isinstance(function, ast.FunctionDef):
            _set_locals_apart(function)
    parts = (part for text in _texts(nodes) for part in re.split(r"[/\\]", text))
    return {
        part + suffix for part in parts if part[:1] != "*" for suffix in ("", ".db", ".dat", ".dir")
    }  # shelve's


def _set_locals_apart(function: ast.FunctionDef) -> None:
    """Renames a function's variables, as one function's `path` is not another's."""
    inside = list(ast.walk(function))
    names = [node for node in inside if isinstance(node, ast.Name)]
    own = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    own |= {node.arg for node in inside if isinstance(node, ast.arg)}
    for name in names:
        if name.id in own:
            name.id += f" in {id(function)}"


def _texts(nodes: list[ast.AST]) -> Iterator[str]:
    """Yields the strings that the written paths are made of, following names to their values."""
    values: dict[str, list[ast.AST]] = {}
    waiting: list[ast.AST] = []
    for node in nodes:
        match node:
            case (
                ast.Assign(targets=[target], value=value)
                | ast.AnnAssign(target=target, value=ast.expr() as value)
            ):
                values.setdefault(_last_name(target), []).append(value)
            case ast.FunctionDef(name=name, body=[*_, ast.Return(value=ast.expr() as value)]):
                values.setdefault(name, []).append(value)
            case ast.Call():
                waiting += _written_by(node)
    values.pop("", None)
    while waiting:
        match node := waiting.pop():
            case ast.Constant(value=str(text)):
                yield text
            case ast.JoinedStr(values=parts):
                yield "".join(str(part.value) if isinstance(part, ast.Constant) else "*" for part in parts)
                waiting += (part for part in parts if not isinstance(part, ast.Constant))
            case _:
                waiting += [*values.pop(_last_name(node), ()), *ast.iter_child_nodes(node)]


def _written_by(call: ast.Call) -> list[ast.expr]:
    """Returns the path that a call writes to, if it does."""
    if (position := _PATH_ARGUMENTS.get(ast.unparse(call.func))) is not None:
        return call.args[position : position + 1]
    name, owner = _last_name(call.func), [call.func.value] if isinstance(call.func, ast.Attribute) else []
    given = [*call.args, *(keyword.value for keyword in call.keywords)]
    modes = [
        node for node in given if isinstance(node, ast.Constant) and _WRITE_MODE.fullmatch(str(node.value))
    ]
    if name == "open" and modes:
        return owner if given[0] is modes[0] else given[:1]
    return owner if name in _PATH_METHODS else []


def _last_name(node: ast.AST) -> str:
    return str(getattr(node, "id", None) or getattr(node, "attr", ""))
