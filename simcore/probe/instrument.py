"""Rewrites a game's module in memory, and notes the names that it assigns. Line numbers are kept."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any, TypeVar

# The rewritten code finds these among the builtins.
CALLED = "__simcore_called__"
STABLE_HASH = "__simcore_stable_hash__"

ANY_ATTRIBUTE = "*"  # Among the attributes that a game assigns, if it also assigns some by a computed name.

_Node = TypeVar("_Node", bound=ast.AST)

_LONGEST_WORD = 40
_COMPILERS = frozenset({"jit", "njit", "vectorize", "guvectorize", "cfunc", "stencil", "jitclass"})


def last_name(node: ast.AST) -> str:
    """Returns `c` for `c`, `a.b.c` and `a.b.c(...)`, and nothing for other expressions."""
    node = node.func if isinstance(node, ast.Call) else node
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def located(new: _Node, old: ast.AST) -> _Node:
    """Gives a new node, and the new ones in it, the place of an old one."""
    return ast.fix_missing_locations(ast.copy_location(new, old))


def is_compiled(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> bool:
    """Whether a compiler such as numba's reads the code, and would refuse what the probe adds."""
    return not _COMPILERS.isdisjoint(map(last_name, node.decorator_list))


class Scope:
    """The variables that a module or a function assigns."""

    def __init__(self, name: str, body: list[ast.stmt]) -> None:
        self.name, self.body = name, body
        # Of a module: its short texts, and what its classes and it define. Never empty, since a run with no
        # words is one that did not record them.
        self.words = {"__name__"}
        self.parameters: set[str] = set()
        self.outside_loops: set[str] = set()
        self.inside_loops: set[str] = set()
        self.classes: set[str] = set()
        self.decorated: set[str] = set()  # Functions, whose wrappers may hold state.
        self.declared_global: set[str] = set()
        self.assigned_on: dict[str, set[str]] = {}  # Has `score` under `shared` after `shared.score = 0`.
        self.loop_depth = 0


class Instrumenter(ast.NodeTransformer):
    """Makes each function mark its first call, and gives each class a hash that is the same in every run.

    Marks cost far less than `sys.settrace`, and leave that hook to debuggers and coverage tools.
    """

    def __init__(self, register: Callable[[str, int], int]) -> None:
        self.attributes: set[str] = set()
        self.scopes: dict[tuple[str, int], Scope] = {}
        self.globals = self._scope = Scope("", [])
        self._aliases: dict[str, str] = {}
        self._register = register

    def visit_Module(self, node: ast.Module) -> ast.AST:
        self.globals.body = node.body
        self.generic_visit(node)
        self._mark(node, "<module>", 1)
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.AST:
        line = min(part.lineno for part in (node, *node.decorator_list))
        if node.decorator_list:
            self._scope.decorated.add(node.name)
        scope = self.scopes[node.name, line] = self._visit_scope(node)
        scope.parameters = {part.arg for part in ast.walk(node.args) if isinstance(part, ast.arg)}
        if not is_compiled(node):
            self._mark(node, scope.name, line)
        return node

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> ast.AST:
        return self.visit_FunctionDef(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        self._scope.classes.add(node.name)
        if is_compiled(node):
            return node
        members = self._visit_scope(node).outside_loops
        self.attributes |= members
        self.globals.words |= members
        node.decorator_list.insert(0, ast.copy_location(ast.Name(STABLE_HASH, ast.Load()), node))
        return node

    def visit_For(self, node: ast.For) -> ast.AST:
        target, node.target = node.target, ast.Constant(None)  # A loop's own variable is not state.
        self.visit_While(node)
        node.target = target
        return node

    def visit_While(self, node: ast.While | ast.For) -> ast.AST:
        self._scope.loop_depth += 1
        self.generic_visit(node)
        self._scope.loop_depth -= 1
        return node

    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        return node

    def visit_Global(self, node: ast.Global) -> ast.AST:
        self._scope.declared_global.update(node.names)
        return node

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if isinstance(node.value, str) and len(node.value) <= _LONGEST_WORD:
            self.globals.words.add(node.value)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if last_name(node).endswith(("Enum", "Flag")):  # `Enum("State", "IDLE RUN")` defines each name.
            for names in (part.value for part in node.args[1:2] if isinstance(part, ast.Constant)):
                self.globals.words.update(str(names).replace(",", " ").split())
        return self.generic_visit(node)

    def visit_alias(self, node: ast.alias) -> ast.AST:
        if node.asname:
            self._aliases[node.asname] = node.name.rpartition(".")[2]
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id in ("setattr", "vars"):
            self.attributes.add(ANY_ATTRIBUTE)
        if isinstance(node.ctx, ast.Store):
            scope = self.globals if node.id in self._scope.declared_global else self._scope
            (scope.inside_loops if scope.loop_depth else scope.outside_loops).add(node.id)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.ctx, ast.Store):
            self.attributes.add(node.attr)
            owner = last_name(node.value)
            self.globals.assigned_on.setdefault(self._aliases.get(owner, owner), set()).add(node.attr)
        if node.attr in ("__dict__", "__setattr__"):
            self.attributes.add(ANY_ATTRIBUTE)
        return self.generic_visit(node)

    def _visit_scope(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> Scope:
        outer = self._scope
        scope = self._scope = Scope(f"{outer.name}.{node.name}".lstrip("."), node.body)
        self.globals.words.add(node.name)
        self.generic_visit(node)
        self._scope = outer
        return scope

    def _mark(self, node: Any, name: str, line: int) -> None:
        """Inserts the mark after the docstring and any `__future__` import, which must come first."""
        place = int(ast.get_docstring(node, clean=False) is not None)
        while place < len(node.body) and getattr(node.body[place], "module", None) == "__future__":
            place += 1
        number = ast.Constant(self._register(name, line))
        mark = ast.Expr(ast.Subscript(ast.Name(CALLED, ast.Load()), number, ast.Load()))
        node.body.insert(place, located(mark, node))
