"""Finds the variables that carry nothing from one frame to the next."""

from __future__ import annotations

import ast
from collections.abc import Iterable


def temporaries(body: list[ast.stmt]) -> set[str]:
    """Returns the names in a module or a function that are read, but only just after they were assigned."""
    read: set[str] = set()
    carried: set[str] = set()

    def walk(nodes: Iterable[ast.AST], fresh: set[str], in_loop: bool) -> None:
        for node in nodes:
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                fresh.add(node.id)
            elif isinstance(node, ast.Name):
                (read if node.id in fresh else carried).add(node.id)
            elif isinstance(node, ast.Assign):
                walk([node.value, *node.targets], fresh, in_loop)
            elif isinstance(node, (ast.AnnAssign, ast.NamedExpr)):
                walk([node.value, node.target] if node.value else [], fresh, in_loop)
            elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
                walk([node.value, ast.Name(node.target.id, ast.Load())], fresh, in_loop)
            elif isinstance(node, (ast.Global, ast.Nonlocal)):
                carried.update(node.names)
            elif isinstance(node, ast.If):
                walk([node.test], fresh, in_loop)
                one, other = set(fresh), set(fresh)
                walk(node.body, one, in_loop)
                walk(node.orelse, other, in_loop)
                fresh |= one & other
            elif isinstance(node, ast.For) and in_loop:  # It is taken to end within the frame.
                walk(ast.iter_child_nodes(node), set(fresh), True)
            elif isinstance(node, (ast.While, ast.For, ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)):
                walk(ast.iter_child_nodes(node), set(), True)
            else:
                walk(ast.iter_child_nodes(node), set(fresh) if hasattr(node, "body") else fresh, in_loop)

    walk(body, set(), False)
    return read - carried
