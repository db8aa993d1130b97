"""Removes the key presses that a winning path does not need."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby, pairwise

from simcore.search.core.budget import Budget
from simcore.search.core.reduce import reduce
from simcore.search.heuristic import Heuristic
from simcore.search.keys.tree import Node, SearchTree
from simcore.search.scripts import OPPOSITE_KEYS, Keys

_MAX_TICKS = 200_000  # To spend in all.
_MAX_LAG = 32  # Ticks. A simpler path is given up once it has fallen this far behind.

_Plan = list[Keys]  # The keys of each node of a path.


def simplify(tree: SearchTree, goal: Node, heuristic: Heuristic, budget: Budget) -> Node:
    """Drops and joins holds for as long as the path still wins about as soon."""

    def still_wins(plan: _Plan) -> _Plan | None:
        nonlocal goal
        won = _follow(tree, goal.path(), plan, heuristic)
        if not won or _presses(_plan_of(won)) >= _presses(_plan_of(goal)):
            return None
        return _plan_of(goal := won)

    with budget.share(at_most=_MAX_TICKS):
        reduce(budget, _plan_of(goal), [_drop_or_join_holds], lambda plans: map(still_wins, plans))
    return goal


def _plan_of(goal: Node) -> _Plan:
    return [node.keys for node in goal.path()]


def _presses(plan: _Plan) -> int:
    return sum(len(set(keys) - set(before)) for before, keys in pairwise(plan))


def _drop_or_join_holds(plan: _Plan) -> Iterator[_Plan]:
    """Yields the plan less each hold, and less each gap between two holds of a key, the last first."""
    for start in reversed(range(1, len(plan))):
        for key in sorted(set(plan[start - 1]) ^ set(plan[start])):
            held, same = next(groupby([key in keys for keys in plan[start:]]))
            end = start + len(list(same))
            opposite = key._replace(name=OPPOSITE_KEYS.get(key.name, ""))
            changed = [tuple(sorted({*keys, key} - {key if held else opposite})) for keys in plan[start:end]]
            if held or end < len(plan):
                yield plan[:start] + changed + plan[end:]


def _follow(tree: SearchTree, path: list[Node], plan: _Plan, heuristic: Heuristic) -> Node | None:
    """Plays the plan on the path's ticks, and a little longer. Returns the node at which it wins."""
    start = next(number for number, old in enumerate(path) if old.keys != plan[number])
    ticks, world, node = [old.tick for old in path], tree.world, path[start - 1]
    for keys, end in (*zip(plan[start:], ticks[start:], strict=True), (plan[-1], ticks[-1] + _MAX_LAG // 2)):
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
