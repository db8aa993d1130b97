"""Best-first search over snapshots, for a hero in a world with no dynamic body."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count
from math import inf, tau

from simcore.engine.character.body import CharacterBody
from simcore.engine.snapshot import Saved
from simcore.engine.world import World
from simcore.geometry.maths import norm
from simcore.model.inputs import Press, Release
from simcore.model.scenario import Scenario
from simcore.search.attempts import Candidate, InkSink, collected, heuristic_for
from simcore.search.budget import SearchBudget
from simcore.search.scripts import Move, moves_to_holds

_STRIDES = 4, 2, 1  # Ticks a move. Each is tried when the one before has run out of states.
_HEURISTIC_WEIGHT = 12.0  # The weight of the way ahead, against the ticks gone by.
_KEY_CHANGE_COST = 12.0  # Ticks that each change of keys is charged, which keeps scripts short.
_REVISIT_COST = 2.0  # Ticks that a state is charged for each one that came to its cell before it.
_EXPLORE_EVERY = (
    4  # One step in so many goes where the search has been least, in case the heuristic misleads it.
)
_MAX_QUEUED = 30_000  # States in a queue; each holds a snapshot of some kilobytes. The worst are dropped.
_MOVER_RANGE = 12.0  # In hero sizes. Where a mover is counts only within this distance.


@dataclass(slots=True)
class _Node:
    parent: "_Node | None"
    move: Move
    cost: float
    snapshot: Saved | None  # Dropped once the node is expanded.

    def moves(self) -> list[Move]:
        moves, node = [], self
        while node.parent:
            moves.append(node.move)
            node = node.parent
        return moves[::-1]


def search_keys(scenario: Scenario, budget: SearchBudget, pickup: int | None) -> Candidate:
    best, found = Candidate([], inf), frozenset[int]()
    for stride in _STRIDES:
        if best.remaining and budget.available:
            candidate = _Search(scenario, budget, pickup, stride).run()
            best, found = (
                min(best, candidate, key=lambda candidate: candidate.remaining),
                found | candidate.collected,
            )
    return best._replace(collected=found)


class _Search:
    def __init__(self, scenario: Scenario, budget: SearchBudget, pickup: int | None, stride: int) -> None:
        self._budget, self._stride, self._tick_limit = budget, stride, scenario.ticks
        self._heuristic = heuristic_for(scenario.level, pickup, budget.cache)
        self._world = World(scenario.level, InkSink(), budget.cache)
        assert isinstance(self._world.scene.hero, CharacterBody)
        self._character = character = self._world.scene.hero
        settings = character.settings
        self._size = max(settings.size)
        self._px_per_tick = max(settings.max_speed, 1.0) / character.tick_rate
        # States are told apart by about what one move changes.
        self._position_step = min(self._size / 8.0, self._px_per_tick / 2.0) * stride
        self._vx_step = (
            max(min(settings.acceleration / character.tick_rate, settings.max_speed / 8.0), 1e-3) * stride
        )
        self._vy_step = max(settings.gravity / character.tick_rate, 1e-3) * stride
        self._earliest: dict[Hashable, int] = {}
        self._visits: Counter[Hashable] = Counter()
        self._queues: tuple[list[tuple[float, float, int, _Node]], ...] = [], []
        self._serial = count()

    def run(self) -> Candidate:
        world, heuristic = self._world, self._heuristic
        best, least, found = _Node(None, ((), 0), 0.0, None), heuristic.remaining(world), set[int]()
        self._enqueue(best, least)
        for turn in count(1):
            node = self._dequeue(turn)
            if node is None or not least or not self._budget.available:
                break
            for child in self._children(node):
                found |= collected(world)
                if heuristic.reached(world):
                    best, least = child, 0.0
                    break
                if world.outcome == "undecided" and world.scene.hero and self._is_new(child):
                    remaining = heuristic.remaining(world)
                    self._enqueue(child, remaining)
                    if remaining < least:
                        best, least = child, remaining
        return Candidate(moves_to_holds(best.moves()), least, frozenset(found))

    def _dequeue(self, turn: int) -> _Node | None:
        for queue in self._queues if turn % _EXPLORE_EVERY else self._queues[::-1]:
            if len(queue) > _MAX_QUEUED:  # A sorted list is a heap.
                queue[:] = sorted(entry for entry in queue if entry[3].snapshot)[: _MAX_QUEUED // 2]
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
        for number, keys in enumerate(self._choices(held) if start < self._tick_limit else ()):
            if number:
                world.restore(snapshot)
            changes: list[Press | Release] = [Release(key) for key in held if key not in keys]
            changes += [Press(key) for key in keys if key not in held]
            for change in changes:
                world.apply(change)
            world.advance(min(self._stride, self._tick_limit - start))
            ticks = world.tick - start
            self._budget.charge(ticks)
            yield _Node(node, (keys, ticks), node.cost + ticks + _KEY_CHANGE_COST * len(changes), None)

    def _choices(self, held: tuple[str, ...]) -> list[tuple[str, ...]]:
        """The keys worth trying from here; first, those that are down."""
        character = self._character
        others: list[tuple[str, ...]] = [()]
        if "jump" in held:
            if character.vy > 0.0 and character.settings.jump_cut < 1.0:
                others.append(("jump",))
        elif character.air_ticks <= character.settings.coyote_ticks:
            others.append(("jump",))
            if character.supports and all(support.obstacle.one_way for support in character.supports):
                others.append(("down", "jump"))
        if character.ladders:
            others += [("up",), ("down",)]
        choices = [(*across, *other) for other in others for across in (("right",), ("left",), ())]
        return sorted(choices, key=lambda keys: keys != held)

    def _is_new(self, node: _Node) -> bool:
        character, world, step = self._character, self._world, self._position_step
        state = (
            (
                character.x // step,
                character.y // step,
                character.grounded,
                character.climbing,
                "jump" in node.move[0],
            ),
            (round(character.vx / self._vx_step), round(character.vy / self._vy_step)),
            self._surroundings(step),
            min(world.rules.context.due - world.tick, self._tick_limit),
        )
        if self._earliest.get(state, inf) <= world.tick:
            return False
        again = state in self._earliest
        self._earliest[state] = world.tick
        return not again or world.tick > self._tick_limit // 2  # Sooner matters only when time is short.

    def _surroundings(self, step: float) -> Hashable:
        """What has been done, and where the movers near the hero are and which way they go."""
        scene, character = self._world.scene, self._character
        movers = []
        for mover in scene.movers:
            x, y, angle, vx, vy, _ = mover.state()
            if norm(x - character.x, y - character.y) < _MOVER_RANGE * self._size + mover.radius:
                turn = angle % tau * mover.radius
                movers.append((x // step, y // step, turn // step, vx > 0.0, vy > 0.0))
        return self._heuristic.progress(self._world), tuple(movers)

    def _enqueue(self, node: _Node, remaining: float) -> None:
        character = self._character
        cell = (
            character.x // self._size,
            character.y // self._size,
            character.grounded,
            self._surroundings(2.0 * self._size),
        )
        visits = self._visits[cell] = self._visits[cell] + 1
        node.snapshot, serial = self._world.snapshot(), next(self._serial)
        priority = node.cost + _HEURISTIC_WEIGHT * remaining / self._px_per_tick + _REVISIT_COST * visits
        heappush(self._queues[0], (priority, 0.0, serial, node))
        heappush(self._queues[1], (visits * (1 if character.grounded else 4), remaining, serial, node))
