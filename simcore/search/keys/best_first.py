"""Searches for keys, best first, with moves of several lengths in one tree of snapshots."""

from collections import Counter
from collections.abc import Hashable
from heapq import heappop, heappush
from itertools import count
from math import inf

from simcore.model.scenario import Scenario
from simcore.search.attempts import Attempt, collected
from simcore.search.core.budget import Budget
from simcore.search.heuristic import Heuristic
from simcore.search.keys.simplify import simplify
from simcore.search.keys.states import StateKeys
from simcore.search.keys.tree import Node, SearchTree
from simcore.search.players import Players
from simcore.search.scripts import Keys, moves_to_holds

# Each length of move in ticks; the ticks of search without progress before it is tried; and its share then.
_STRIDES = (16, 0, 1.0), (4, 1000, 1.0), (2, 20_000, 0.3), (1, 40_000, 0.3)
_HEURISTIC_WEIGHT = 12.0  # Of the way ahead, against the ticks gone by.
_KEY_CHANGE_COST = 12.0  # In ticks. It keeps scripts short.
_REVISIT_COST = 2.0  # In ticks, for each earlier state in the same cell and each tick of the stride.
_EXPLORE_EVERY = 3  # When stuck, one step in so many goes where the search has been least.
_STUCK_TICKS = 150  # Of search without progress.
_MAX_QUEUED = 100_000  # The worst half of a longer queue is dropped.

# A priority, a tie-break, a serial number, a node, and the keys not yet tried from it, with the next last.
_Entry = tuple[float, float, int, Node, list[Keys]]


class _Frontier:
    """The moves of one length that are yet to be tried, by promise and by novelty."""

    def __init__(self, stride: int, delay: int, share: float) -> None:
        self.stride, self._delay, self._share = stride, delay, share
        self.spent = 0  # Ticks since the search last made progress.
        self.earliest: dict[Hashable, int] = {}  # The tick at which each state was reached.
        self.visits: Counter[Hashable] = Counter()
        self.promising: list[_Entry] = []
        self.novel: list[_Entry] = []

    @property
    def turn(self) -> float:
        """The frontier for which this is least goes next."""
        return self._delay + self.spent / self._share if self.promising or self.novel else inf

    def pop(self, explore: bool) -> tuple[Node, Keys] | None:
        """Takes the next move. Its node goes back in the queue, if it has others."""
        for queue in (self.novel, self.promising) if explore else (self.promising, self.novel):
            if len(queue) > _MAX_QUEUED:  # A sorted list is a heap.
                queue[:] = sorted(entry for entry in queue if entry[4])[: _MAX_QUEUED // 2]
            while queue:
                priority, tie, serial, node, untried = heappop(queue)
                if untried:
                    keys = untried.pop()
                    if untried:
                        extra = _KEY_CHANGE_COST if queue is self.promising else 0.25
                        heappush(queue, (priority + extra, tie, serial, node, untried))
                    return node, keys
        return None


class KeySearch:
    """Searches for keys to play along with the scenario's own script, that win or reach a pickup."""

    def __init__(self, budget: Budget, scenario: Scenario, players: Players, pickup: int | None) -> None:
        self._budget, self._pickup, self._script = budget, pickup, scenario.script
        self._players, self._tree = players, SearchTree(scenario, budget)
        self._heuristic = Heuristic(self._tree.world, players, pickup)
        self._states = StateKeys(self._tree.world, self._heuristic, players.names)
        self._frontiers = [_Frontier(*stride) for stride in _STRIDES]
        self._serial = count()

    def run(self) -> Attempt:
        tree, world, heuristic = self._tree, self._tree.world, self._heuristic
        best, found = tree.root, set[int]()
        best.remaining = milestone = heuristic.remaining(world)
        self._enqueue(best, self._frontiers)
        for turn in count():
            frontier = min(self._frontiers, key=lambda frontier: frontier.turn)
            if not best.remaining or frontier.turn == inf or not self._budget.available:
                break
            move = frontier.pop(explore=frontier.spent > _STUCK_TICKS and not turn % _EXPLORE_EVERY)
            frontier.spent += frontier.stride
            if not (move and (node := tree.step(*move, frontier.stride))):
                continue
            found |= collected(world)
            if heuristic.reached(world):
                best = node
            elif world.outcome == "undecided" and world.scene.hero:
                self._visit(move[0], node, frontier)
                best = min(best, node, key=lambda node: node.remaining or inf)
            if best.remaining < milestone - self._states.cell_size:
                milestone = best.remaining
                for frontier in self._frontiers:
                    frontier.spent = 0
        if not best.remaining and self._pickup is None:
            best = simplify(tree, best, heuristic, self._budget)
        return Attempt(self._script + moves_to_holds(best.moves()), best.remaining, frozenset(found))

    def _visit(self, parent: Node, node: Node, frontier: _Frontier) -> None:
        """Scores a new node, and offers it to the frontiers as far as the next finer one."""
        changes = len(set(parent.keys) ^ set(node.keys))
        node.cost = parent.cost + node.length + _KEY_CHANGE_COST * changes
        node.remaining = self._heuristic.remaining(self._tree.world)
        if node.tick < self._tree.tick_limit:
            if self._enqueue(node, self._frontiers[: self._frontiers.index(frontier) + 2]):
                self._tree.keep()

    def _enqueue(self, node: Node, frontiers: list[_Frontier]) -> bool:
        """Queues the node's moves in each frontier to which its state is new, and tells whether any was."""
        states, queued = self._states, False
        view = states.view()
        waiting = not node.keys and (view.in_motion or node.tick <= self._tree.last_input)
        for frontier in frontiers:
            if self._is_new(node, frontier, view.key(frontier.stride)):
                untried = self._players.choices(self._tree.world, node.keys)[::-1]
            elif waiting and frontier is self._frontiers[0] and node.length == frontier.stride:
                untried = [()]  # Slow changes show in no state's key until they add up.
            else:
                continue
            cell, features = view.cell(), view.features()
            frontier.visits.update((cell, *features))
            ahead = _HEURISTIC_WEIGHT * node.remaining / states.px_per_tick
            priority = node.cost + ahead + _REVISIT_COST * frontier.stride * frontier.visits[cell]
            staleness = min(frontier.visits[feature] for feature in features) * (1 if view.grounded else 4)
            serial, queued = next(self._serial), True
            heappush(frontier.promising, (priority, 0.0, serial, node, untried))
            heappush(frontier.novel, (staleness, node.remaining, serial, node, untried))
        return queued

    def _is_new(self, node: Node, frontier: _Frontier, state: Hashable) -> bool:
        earliest = frontier.earliest.get(state, inf)
        if earliest <= node.tick:
            return False
        frontier.earliest[state] = node.tick
        return earliest == inf or node.tick > self._tree.tick_limit // 2  # Sooner matters if time is short.
