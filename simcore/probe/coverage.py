"""Notes which of the game's statements have run. The notes are in its memory, so they fork with it."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterator
from typing import Any

from .instrument import CALLED, is_compiled

_MARK = "__simcore_mark__"


def suites(node: Any) -> Iterator[tuple[Any, str]]:
    """Yields each node that holds a list of statements, with the list's name, the inner ones first."""
    for name in ("body", "orelse", "finalbody", "handlers", "cases"):
        if isinstance(children := getattr(node, name, None), list) and children:
            for child in children:
                if not (hasattr(child, "decorator_list") and is_compiled(child)):
                    yield from suites(child)
            if isinstance(children[0], ast.stmt):
                yield node, name


def counts(statement: ast.stmt) -> bool:
    """Whether a statement does anything. A docstring, a declaration and the probe's own do not."""
    if isinstance(statement, ast.Expr):
        value = statement.value
        return not isinstance(value, ast.Constant) and getattr(getattr(value, "value", 0), "id", "") != CALLED
    is_future = getattr(statement, "module", None) == "__future__"
    return not (is_future or isinstance(statement, (ast.Global, ast.Nonlocal)))


class Marks(dict[int, None]):
    """Each block of statements starts by looking up its number here, so only its first run costs."""

    def __init__(self) -> None:
        self.new: list[int] = []
        self._blocks: list[tuple[str, list[int]]] = []
        self._new_files: dict[str, list[int]] = {}
        setattr(builtins, _MARK, self)

    def __missing__(self, number: int) -> None:
        self[number] = None
        self.new.append(number)

    def insert(self, tree: ast.Module, file: str) -> None:
        """Marks a module's blocks. One ends wherever the next statement may well not follow."""
        first = len(self._blocks)
        for node, name in suites(tree):
            marked: list[ast.stmt] = []
            goes_on = False
            for statement in getattr(node, name):
                if counts(statement):
                    if not goes_on:
                        number = ast.Constant(len(self._blocks))
                        mark = ast.Expr(ast.Subscript(ast.Name(_MARK, ast.Load()), number, ast.Load()))
                        marked.append(ast.fix_missing_locations(ast.copy_location(mark, statement)))
                        self._blocks.append((file, []))
                    self._blocks[-1][1].append(statement.lineno)
                    goes_on = _is_plain(statement) and not isinstance(node, (ast.Try, ast.With))
                marked.append(statement)
            setattr(node, name, marked)
        self._new_files[file] = sorted({line for _, lines in self._blocks[first:] for line in lines})

    def report(self, message: dict[str, Any]) -> None:
        """Adds the `statements` of each new file, and the `blocks` that have run for the first time."""
        if self._new_files:
            message["statements"], self._new_files = self._new_files, {}
        if self.new:
            message["blocks"], self.new = [self._blocks[number] for number in self.new], []


def _is_plain(statement: ast.stmt) -> bool:
    """Whether only a crash can keep a statement from leading to the next. A call may exit, or never end."""
    is_assignment = isinstance(statement, (ast.Assign, ast.AugAssign, ast.AnnAssign))
    waits = isinstance(getattr(statement, "value", None), (ast.Call, ast.Await, ast.Yield, ast.YieldFrom))
    return is_assignment and not waits
