"""Removes the key presses that a winning path does not need."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby

from simcore.search.budget import SearchBudget
from simcore.search.heuristic import Heuristic
from simcore.search.scripts import OPPOSITE_KEYS, Keys
from simcore.search.tree import Node, SearchTree

_MAX_TICKS = 200_000  # To spend in all.
_MAX_LAG = 32  # Ticks. A simpler path is given up once it has fallen this far behind.


def simplify(tree: SearchTree, goal: Node, heuristic: Heuristic, budget: SearchBudget) -> Node:
    """Drops and joins holds, the last first, for as long as the path still wins about as soon."""
    with budget.limited_to(min(budget.fraction(1), _MAX_TICKS)):
        simpler = True
        while simpler:
            simpler, path = False, goal.path()
            for start in reversed(range(1, len(path))):
                for plan in _simpler_plans(path, start) if start < len(path) else ():
                    if budget.available and (won := _follow(tree, path, start, plan, heuristic)):
                        if _presses(won) < _presses(goal):
                            goal, path, simpler = won, won.path(), True
                            break
    return goal


def _presses(goal: Node) -> int:
    return sum(len(set(node.keys) - set(node.parent.keys)) for node in goal.path() if node.parent)


def _simpler_plans(path: list[Node], start: int) -> Iterator[list[Keys]]:
    """Yields keys for the nodes from `start` on, less the hold or the gap that begins there."""
    plan, before = [node.keys for node in path[start:]], path[start - 1].keys
    for key in sorted(set(before) ^ set(plan[0])):
        held = [key in keys for keys in plan]
        length = len(list(next(groupby(held))[1]))
        if held[0]:
            yield [tuple(k for k in keys if k != key) for keys in plan[:length]] + plan[length:]
        elif length < len(plan):
            opposite = key._replace(name=OPPOSITE_KEYS.get(key.name, ""))
            joined = [tuple(sorted({*keys, key} - {opposite})) for keys in plan[:length]]
            yield joined + plan[length:]


def _follow(
    tree: SearchTree, path: list[Node], start: int, plan: list[Keys], heuristic: Heuristic
) -> Node | None:
    """Plays the plan on the path's ticks, and a little longer. Returns the node at which it wins."""
    ticks, world, node = [old.tick for old in path], tree.world, path[start - 1]
    for keys, end in (*zip(plan, ticks[start:], strict=True), (plan[-1], ticks[-1] + _MAX_LAG // 2)):
        if node.tick >= tree.tick_limit or not (child := tree.step(node, keys, end - node.tick)):
            return None
        node = child
        if world.outcome != "undecided":
            return node if world.outcome == "won" else None
        node.remaining = heuristic.remaining(world)
        recent = path[bisect_left(ticks, end - _MAX_LAG) : bisect_left(ticks, end) + 1]
        if end >= ticks[start - 1] + _MAX_LAG and node.remaining > max(old.remaining for old in recent):
            return None
        tree.keep()
    return None
