"""Best-first search over snapshots, for a hero in a world with no dynamic body."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count
from math import inf, tau

from simcore.engine.character.body import CharacterBody
from simcore.engine.snapshot import Snapshot
from simcore.engine.world import World
from simcore.geometry.maths import norm
from simcore.model.inputs import Press, Release
from simcore.model.scenario import Scenario
from simcore.search.attempts import InkTape, Lead, collected, guide_for
from simcore.search.lab import Lab
from simcore.search.scripts import Move, holds

_STRIDES = 4, 2, 1  # Ticks a move. Each is tried when the one before has run out of states.
_GREED = 12.0  # The weight of the way ahead, against the ticks gone by.
_FIDGET = 12.0  # Ticks that each change of keys is charged, which keeps scripts short.
_BOREDOM = 2.0  # Ticks that a state is charged for each one that came to its cell before it.
_WANDER_EVERY = 4  # One step in so many goes where the search has been least, lest the guide mislead it.
_MOST_WAITING = 30_000  # States in a queue; each holds a snapshot of some kilobytes. The worst are dropped.
_SIGHT = 12.0  # In hero sizes. Where a mover is counts only within this distance.


@dataclass(slots=True)
class _Node:
    parent: "_Node | None"
    move: Move
    cost: float
    snapshot: Snapshot | None  # Dropped once the node is expanded.

    def moves(self) -> list[Move]:
        moves, node = [], self
        while node.parent:
            moves.append(node.move)
            node = node.parent
        return moves[::-1]


def branch(scenario: Scenario, lab: Lab, pickup: int | None) -> Lead:
    best, found = Lead([], inf), frozenset[int]()
    for stride in _STRIDES:
        if best.remaining and lab.open:
            lead = _Search(scenario, lab, pickup, stride).run()
            best, found = min(best, lead, key=lambda lead: lead.remaining), found | lead.collected
    return best._replace(collected=found)


class _Search:
    def __init__(self, scenario: Scenario, lab: Lab, pickup: int | None, stride: int) -> None:
        self._lab, self._stride, self._horizon = lab, stride, scenario.ticks
        self._guide = guide_for(scenario.level, pickup, lab.memo)
        self._world = World(scenario.level, InkTape(), lab.memo)
        assert isinstance(self._world.scene.hero, CharacterBody)
        self._figure = figure = self._world.scene.hero
        settings = figure.settings
        self._size = max(settings.size)
        self._pace = max(settings.max_speed, 1.0) / figure.tick_rate
        # States are told apart by about what one move changes.
        self._place_grain = min(self._size / 8.0, self._pace / 2.0) * stride
        self._run_grain = (
            max(min(settings.acceleration / figure.tick_rate, settings.max_speed / 8.0), 1e-3) * stride
        )
        self._fall_grain = max(settings.gravity / figure.tick_rate, 1e-3) * stride
        self._earliest: dict[Hashable, int] = {}
        self._visits: Counter[Hashable] = Counter()
        self._queues: tuple[list[tuple[float, float, int, _Node]], ...] = [], []
        self._serial = count()

    def run(self) -> Lead:
        world, guide = self._world, self._guide
        best, least, found = _Node(None, ((), 0), 0.0, None), guide.remaining(world), set[int]()
        self._offer(best, least)
        for turn in count(1):
            node = self._take(turn)
            if node is None or not least or not self._lab.open:
                break
            for child in self._children(node):
                found |= collected(world)
                if guide.reached(world):
                    best, least = child, 0.0
                    break
                if world.outcome == "undecided" and world.scene.hero and self._is_new(child):
                    remaining = guide.remaining(world)
                    self._offer(child, remaining)
                    if remaining < least:
                        best, least = child, remaining
        return Lead(holds(best.moves()), least, frozenset(found))

    def _take(self, turn: int) -> _Node | None:
        for queue in self._queues if turn % _WANDER_EVERY else self._queues[::-1]:
            if len(queue) > _MOST_WAITING:  # A sorted list is a heap.
                queue[:] = sorted(entry for entry in queue if entry[3].snapshot)[: _MOST_WAITING // 2]
            while queue:
                if (node := heappop(queue)[3]).snapshot:
                    return node
        return None

    def _children(self, node: _Node) -> Iterator[_Node]:
        """The world is in each child's state as it is given."""
        world, snapshot, held = self._world, node.snapshot, node.move[0]
        assert snapshot
        node.snapshot = None
        world.restore(snapshot)
        start = world.tick
        for number, keys in enumerate(self._choices(held) if start < self._horizon else ()):
            if number:
                world.restore(snapshot)
            changes: list[Press | Release] = [Release(key) for key in held if key not in keys]
            changes += [Press(key) for key in keys if key not in held]
            for change in changes:
                world.apply(change)
            world.advance(min(self._stride, self._horizon - start))
            ticks = world.tick - start
            self._lab.pay(ticks)
            yield _Node(node, (keys, ticks), node.cost + ticks + _FIDGET * len(changes), None)

    def _choices(self, held: tuple[str, ...]) -> list[tuple[str, ...]]:
        """The keys worth trying from here; first, those that are down."""
        figure = self._figure
        others: list[tuple[str, ...]] = [()]
        if "jump" in held:
            if figure.vy > 0.0 and figure.settings.jump_cut < 1.0:
                others.append(("jump",))
        elif figure.air_ticks <= figure.settings.coyote_ticks:
            others.append(("jump",))
            if figure.supports and all(support.obstacle.one_way for support in figure.supports):
                others.append(("down", "jump"))
        if figure.ladders:
            others += [("up",), ("down",)]
        choices = [(*across, *other) for other in others for across in (("right",), ("left",), ())]
        return sorted(choices, key=lambda keys: keys != held)

    def _is_new(self, node: _Node) -> bool:
        figure, world, grain = self._figure, self._world, self._place_grain
        state = (
            (figure.x // grain, figure.y // grain, figure.grounded, figure.climbing, "jump" in node.move[0]),
            (round(figure.vx / self._run_grain), round(figure.vy / self._fall_grain)),
            self._surroundings(grain),
            min(world.rules.context.due - world.tick, self._horizon),
        )
        if self._earliest.get(state, inf) <= world.tick:
            return False
        again = state in self._earliest
        self._earliest[state] = world.tick
        return not again or world.tick > self._horizon // 2  # Sooner matters only when time is short.

    def _surroundings(self, grain: float) -> Hashable:
        """What has been done, and where the movers near the hero are and which way they go."""
        scene, figure = self._world.scene, self._figure
        movers = []
        for mover in scene.movers:
            x, y, angle, vx, vy, _ = mover.state()
            if norm(x - figure.x, y - figure.y) < _SIGHT * self._size + mover.radius:
                turn = angle % tau * mover.radius
                movers.append((x // grain, y // grain, turn // grain, vx > 0.0, vy > 0.0))
        return self._guide.progress(self._world), tuple(movers)

    def _offer(self, node: _Node, remaining: float) -> None:
        figure = self._figure
        cell = (
            figure.x // self._size,
            figure.y // self._size,
            figure.grounded,
            self._surroundings(2.0 * self._size),
        )
        visits = self._visits[cell] = self._visits[cell] + 1
        node.snapshot, serial = self._world.snapshot(), next(self._serial)
        promise = node.cost + _GREED * remaining / self._pace + _BOREDOM * visits
        heappush(self._queues[0], (promise, 0.0, serial, node))
        heappush(self._queues[1], (visits * (1 if figure.grounded else 4), remaining, serial, node))
