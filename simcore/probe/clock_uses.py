"""Rewrites the two uses of a clock that go wrong when it stands still while the game computes.

The difference of two readings may be a divisor, and a loop may spin until a deadline or a flag.
"""

from __future__ import annotations

import ast

from .instrument import is_compiled, last_name, located

# The rewritten code finds these among the builtins.
ELAPSED = "__simcore_elapsed__"
TURN = "__simcore_turn__"

_SECONDS = {"time", "monotonic", "perf_counter", "process_time", "thread_time", "default_timer"}
_NANOSECONDS = {f"{name}_ns" for name in _SECONDS}
_CLOCKS = _SECONDS | _NANOSECONDS | {"get_ticks", "now", "utcnow"}


class ClockUses(ast.NodeTransformer):
    def __init__(self, module: ast.Module) -> None:
        self._readings: dict[str, str] = {}  # The clock that each variable or attribute is set from.
        self._has_work = False
        for node in ast.walk(module):
            if isinstance(node, ast.While) or (isinstance(node, ast.Call) and self._clock_of(node)):
                self._has_work = True
            if isinstance(node, ast.Assign) and isinstance(node.value, ast.Call):
                if clock := self._clock_of(node.value):
                    self._readings.update(dict.fromkeys(filter(None, map(last_name, node.targets)), clock))

    def visit_Module(self, node: ast.Module) -> ast.AST:
        return self.generic_visit(node) if self._has_work else node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return node if is_compiled(node) else self.generic_visit(node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        clock = self._difference_of(node)
        self.generic_visit(node)
        if clock not in _SECONDS and clock not in _NANOSECONDS:
            return node
        return located(_call(ELAPSED, node, ast.Constant(clock in _NANOSECONDS)), node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        dates = isinstance(node.func, ast.Attribute) and self._difference_of(node.func.value)
        self.generic_visit(node)
        if dates and last_name(node) == "total_seconds":
            return located(_call(ELAPSED, node, ast.Constant(False)), node)
        return node

    def visit_While(self, node: ast.While) -> ast.AST:
        exits = [one.test for one in node.body if isinstance(one, ast.If) and _leaves(one)]
        deadlines = [
            self._holds_until(node.test, early=True),
            *(self._holds_until(one, False) for one in exits),
        ]
        if any(deadlines) or _waits_for_thread(node):
            node.body.insert(0, located(ast.Expr(_call(TURN)), node))
        return self.generic_visit(node)

    def _clock_of(self, node: ast.AST) -> str:
        """Returns the name of the clock that an expression is a reading of, if it is one."""
        name = last_name(node)
        if isinstance(node, ast.Call):
            return name if name in _CLOCKS and not node.args else ""
        return self._readings.get(name, "")

    def _difference_of(self, node: ast.AST) -> str:
        """Returns the name of the clock, if an expression takes some variable from a reading of one."""
        if not isinstance(node, ast.BinOp) or not isinstance(node.op, ast.Sub):
            return ""
        return "" if isinstance(node.right, ast.Constant) else self._clock_of(node.left)

    def _holds_until(self, test: ast.expr, early: bool) -> bool:
        """Whether a test holds only before some time (or only after it), as `time() - start < limit` does."""
        if isinstance(test, ast.BoolOp):
            return any(self._holds_until(part, early) for part in test.values)
        if not isinstance(test, ast.Compare) or not isinstance(
            test.ops[0], (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
        ):
            return False
        side = test.left if isinstance(test.ops[0], (ast.Lt, ast.LtE)) == early else test.comparators[0]
        while isinstance(side, ast.BinOp):
            side = side.left
        return isinstance(side, ast.Call) and bool(self._clock_of(side))


def _waits_for_thread(loop: ast.While) -> bool:
    """Whether a loop does nothing but look at a flag, which only another thread can change."""
    actions = {last_name(one) for one in ast.walk(loop.test) if isinstance(one, (ast.Call, ast.NamedExpr))}
    return (
        isinstance(loop.body[0], ast.Pass) and len(loop.body) == 1 and actions <= {"done", "empty", "is_set"}
    )


def _leaves(branch: ast.If) -> bool:
    return isinstance(branch.body[-1], (ast.Break, ast.Return, ast.Raise))


def _call(name: str, *args: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(args), [])
