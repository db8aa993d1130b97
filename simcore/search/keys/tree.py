"""Branches one world from snapshots, so that a search never simulates the same past twice."""

from collections import OrderedDict
from dataclasses import dataclass

from simcore.engine.snapshot import Saved
from simcore.errors import SimulationError
from simcore.model.inputs import Press, Release
from simcore.model.scenario import Scenario
from simcore.search.attempts import InkSink
from simcore.search.core.budget import Budget
from simcore.search.scripts import Keys, Move
from simcore.subjects.level.playback import ScriptFeed, build_world

_MAX_SNAPSHOTS = 30_000  # Of a few kilobytes each.
_MAX_PHYSICS_SNAPSHOTS = 2_000  # Those of a world with rigid bodies are far larger.


@dataclass(slots=True, eq=False)
class Node:
    """The state that holding `keys` from the parent's tick to this one leads to."""

    parent: "Node | None"
    keys: Keys
    tick: int
    cost: float = 0.0  # Of the way here; for the search to set.
    remaining: float = 0.0  # By the heuristic; likewise.

    @property
    def length(self) -> int:
        return self.tick - self.parent.tick if self.parent else 0

    def path(self) -> list["Node"]:
        """Returns the nodes from the root to this one."""
        nodes = [self]
        while parent := nodes[-1].parent:
            nodes.append(parent)
        return nodes[::-1]

    def moves(self) -> list[Move]:
        return [(node.keys, node.length) for node in self.path()[1:]]


class SearchTree:
    """Plays keys in one world, on top of the scenario's own script, and charges the ticks to the budget.

    Only the snapshots used last are kept. A node that has lost its own is reached from an ancestor's.
    """

    def __init__(self, scenario: Scenario, budget: Budget) -> None:
        self.world = build_world(scenario, InkSink(), budget.cache)
        self.root = Node(None, (), 0)
        self.tick_limit = scenario.ticks
        self._budget = budget
        self._feed = ScriptFeed(scenario.script)
        self.last_input = max(self._feed.ticks, default=-1)
        self._start = self.world.snapshot()
        self._snapshots = OrderedDict[Node, Saved]()
        self._current: Node | None = self.root

    def step(self, parent: Node, keys: Keys, ticks: int) -> Node | None:
        """Holds the keys from the parent on, and leaves the world there. Returns None if the run breaks."""
        try:
            self.go_to(parent)
            self._play(parent.keys, keys, min(parent.tick + ticks, self.tick_limit))
        except SimulationError:
            return None
        self._current = Node(parent, keys, self.world.tick)
        return self._current

    def keep(self) -> None:
        """Takes a snapshot of the latest step's node, to branch from later."""
        assert self._current
        self._snapshots[self._current] = self.world.snapshot()
        limit = _MAX_PHYSICS_SNAPSHOTS if self.world.motion.physics else _MAX_SNAPSHOTS
        while len(self._snapshots) > limit:
            self._snapshots.popitem(last=False)

    def go_to(self, node: Node) -> None:
        """Puts the world in a node's state."""
        if node is self._current:
            return
        missing, kept = list[Node](), node
        while kept.parent and kept not in self._snapshots:
            missing.append(kept)
            kept = kept.parent
        if kept.parent:
            self._snapshots.move_to_end(kept)
        self.world.restore(self._snapshots.get(kept, self._start))
        self._current = kept
        for child in reversed(missing):
            self._play(kept.keys, child.keys, child.tick)
            kept = self._current = child
            self.keep()

    def _play(self, held: Keys, keys: Keys, end: int) -> None:
        world, start, self._current = self.world, self.world.tick, None
        try:
            for key in held:
                if key not in keys:
                    world.apply(Release(key.name, who=key.addressee))
            for key in keys:
                if key not in held:
                    world.apply(Press(key.name, who=key.addressee))
            self._feed.play(world, end)
        finally:
            self._budget.charge(world.tick - start)
