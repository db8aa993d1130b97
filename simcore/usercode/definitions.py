"""Splits a Python file into definitions: functions, classes, assignments, imports and the module's rest.

Each is reduced to a text for each statement. Comments, layout, docstrings and annotations are left out, and
the text is the same on every version of Python.
"""

import ast
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

MODULE = "<module>"

Kind = Literal["function", "class", "assignment", "import", "module"]

BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_IGNORED = {"ctx", "kind", "type_comment", "annotation", "returns", "type_params", "simple"}


@dataclass(eq=False)
class Definition:
    file: str
    name: str  # With what encloses it, as in `Player.jump`.
    kind: Kind
    parent: "Definition | None"
    line: int
    span: range  # Its lines, from its first decorator on.
    statements: list[tuple[int, str]] = field(default_factory=list)  # Each with its line.
    names: set[str] = field(default_factory=set)  # What it reads by a bare name,
    attributes: set[str] = field(default_factory=set)  # and after a dot.
    calls: set[str] = field(default_factory=set)  # Those of both that it calls.
    writes: set[str] = field(default_factory=set)  # The names and attributes that it assigns.
    imports: list[str] = field(default_factory=list)  # Modules, with leading dots if relative.

    @property
    def last_name(self) -> str:
        return last_name(self.name)


def last_name(name: str) -> str:
    """Returns `jump` for `Player.jump`, and for a second one, `Player.jump#2`."""
    return name.rpartition(".")[2].partition("#")[0]


def is_script(file: str) -> bool:
    """Whether a file of code is a web page's, and not Python."""
    return re.search(r"\.([cm]?[jt]sx?|html?)$", file) is not None


@lru_cache(maxsize=256)
def parse_definitions(file: str, source: str | bytes) -> list[Definition]:
    """Returns a file's definitions, the module first. One that this Python cannot parse is all module."""
    if is_script(file):
        from simcore.usercode.javascript import read_script, text_of_script

        return read_script(file, source if isinstance(source, str) else text_of_script(source)).definitions
    with suppress(RecursionError):
        if tree := parse(source):
            return _Splitter(file, tree).definitions
    return [Definition(file, MODULE, "module", None, 1, range(1, 2), [(1, repr(source))])]


def parse(source: str | bytes) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):  # Running the code has given them already.
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return None


def text_of(node: ast.AST, with_blocks: bool = False) -> str:
    """Returns what counts of one statement."""
    return _text(node, Definition("", "", "module", None, 0, range(0)), () if with_blocks else BLOCKS)


class _Splitter:
    def __init__(self, file: str, tree: ast.Module) -> None:
        self._module = Definition(file, MODULE, "module", None, 1, range(0))
        self._by_name = {MODULE: self._module}
        self._block(tree.body, self._module, "")
        self.definitions = list(self._by_name.values())

    def _block(self, nodes: list[ast.stmt], owner: Definition, path: str) -> None:
        """Adds statements to their definitions. `path` names the blocks around them."""
        for node in nodes:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._module.imports += _imported_modules(node)
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                kind: Kind = "class" if isinstance(node, ast.ClassDef) else "function"
                self._statement(node, self._define(node.name, kind, owner, node), "")
            elif owner.kind != "function" and not path and (bound := list(_bindings(node))):
                for name, part in bound:
                    kind = "import" if isinstance(part, ast.Import | ast.ImportFrom) else "assignment"
                    self._statement(part, self._define(name, kind, owner, part), "")
            elif not does_nothing(node):
                self._statement(node, owner, path)

    def _define(self, name: str, kind: Kind, owner: Definition, node: ast.stmt) -> Definition:
        """Returns a new definition, or the earlier one of a name that is assigned again."""
        base = name = name if owner is self._module else f"{owner.name}.{name}"
        copies = 1
        while name in self._by_name:
            if kind == self._by_name[name].kind and kind in ("assignment", "import"):
                return self._by_name[name]
            copies += 1
            name = f"{base}#{copies}"
        first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        span = range(first, (node.end_lineno or first) + 1)
        self._by_name[name] = Definition(owner.file, name, kind, owner, node.lineno, span)
        return self._by_name[name]

    def _statement(self, node: ast.stmt, owner: Definition, path: str) -> None:
        line = getattr(node, "pattern", node).lineno  # A `case` has no line of its own.
        owner.statements.append((line, path + _text(node, owner, skip=BLOCKS)))
        for block in BLOCKS:
            inner = "" if isinstance(node, ast.ClassDef) else f"{path}{block}/"
            self._block(getattr(node, block, []), owner, inner)


def does_nothing(node: ast.stmt) -> bool:
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def _imported_modules(node: ast.Import | ast.ImportFrom) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    base = "." * node.level + (node.module or "")
    return [base, *(f"{base}{'.' * bool(node.module)}{alias.name}" for alias in node.names)]


def _bindings(node: ast.stmt) -> Iterator[tuple[str, ast.stmt]]:
    """Yields each name that an assignment or import binds, with the part of the statement that binds it."""
    match node:
        case ast.Import(names=aliases):
            for alias in aliases:
                yield alias.asname or alias.name.split(".")[0], ast.copy_location(ast.Import([alias]), node)
        case ast.ImportFrom(names=aliases) if aliases[0].name != "*":
            for alias in aliases:
                part = ast.ImportFrom(node.module, [alias], node.level)
                yield alias.asname or alias.name, ast.copy_location(part, node)
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)) if len(
            targets
        ) == len(values) and all(isinstance(target, ast.Name) for target in targets):
            for target, value in zip(targets, values, strict=True):
                yield from _bindings(ast.copy_location(ast.Assign([target], value, lineno=0), target))
        case ast.AnnAssign(target=ast.Name(id=name) as target, value=given) if given:
            yield name, ast.copy_location(ast.Assign([target], given, lineno=0), node)
        case ast.AnnAssign(target=ast.Name(id=name)) | ast.AugAssign(target=ast.Name(id=name)):
            yield name, node
        case ast.Assign(targets=targets):
            parts = [part for target in targets for part in getattr(target, "elts", [target])]
            if all(isinstance(part, ast.Name) for part in parts):
                yield from ((part.id, node) for part in parts)


def _text(node: object, owner: Definition, skip: tuple[str, ...] = ()) -> str:
    """Writes out a syntax tree, and tells its owner the names that it uses."""
    match node:
        case list():
            return f"[{','.join(_text(item, owner) for item in node)}]"
        case ast.Name(id=name, ctx=ast.Load()):
            owner.names.add(name)
        case ast.Attribute(attr=name, ctx=ast.Load()) | ast.alias(name=name):
            owner.attributes.add(name)
        case ast.Name(id=name) | ast.Attribute(attr=name):
            owner.writes.add(name)
        case ast.Subscript(value=ast.Name(id=name) | ast.Attribute(attr=name), ctx=ast.Store()):
            owner.writes.add(name)
        case ast.AugAssign(target=ast.Attribute(attr=name)):
            owner.attributes.add(name)
        case ast.AugAssign(target=ast.Name(id=name)):
            owner.names.add(name)
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            owner.calls.add(name)
        case ast.JoinedStr(values=parts):  # Python 3.12 has empty pieces where 3.11 has none.
            return "f" + _text(
                [p for p in parts if not (isinstance(p, ast.Constant) and p.value == "")], owner
            )
    if not isinstance(node, ast.AST):
        return hex(node) if type(node) is int else ascii(node)
    fields = (
        f"{key}={_text(value, owner)}"
        for key, value in ast.iter_fields(node)
        if value is not None and value != [] and key not in _IGNORED and key not in skip
    )
    return f"{type(node).__name__}({','.join(fields)})"
