"""Plays a level at random, from its start and from snapshots, and reports the bugs that it meets."""

from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import suppress

from simcore.batch.placements import place_area, random_placements, with_placements
from simcore.batch.strokes import random_drawing
from simcore.engine.cache import BuildCache
from simcore.errors import SimulationError
from simcore.model.inputs import Stroke
from simcore.model.scenario import Scenario, with_changes
from simcore.model.timeline import tick_of
from simcore.rng import SeededRandom
from simcore.search.attempts import collected, heuristic_of, players_of
from simcore.search.audit.bugs import Bug, BugDetector, Observation, observe, together
from simcore.search.core.budget import Budget
from simcore.search.keys.states import StateKeys
from simcore.search.keys.tree import Node, SearchTree
from simcore.search.scripts import (
    Move,
    Script,
    before,
    holds_to_moves,
    is_drawing_level,
    moves_to_holds,
    without,
)
from simcore.search.strokes.mutations import drawing_area
from simcore.subjects.game.live import LiveGame
from simcore.subjects.level.playthrough import FrameLog

_RUNS = 30
_RUN_TICKS = 600
_EPISODE_TICKS = 90
_PATIENCE = 150  # Episodes that reach nothing new, after which exploring ends.
_MAX_EPISODES = 1_000
_MAX_TICK = 36_000  # Exploring may go on past the scenario's own `ticks`, as a player would.
_GUIDE_STRIDE = 16  # Ticks between the snapshots along a given script.
_CHOICES = 4  # An episode starts from the least used of so many places.


def play_from_start(budget: Budget, scenario: Scenario, seed: int) -> Iterator[Observation]:
    """Runs random scripts. Every other one starts with the scenario's own, to get deep into the level."""
    level, players, scripts = scenario.level, players_of(scenario, budget.cache), list[Script]()
    area = drawing_area(level) if is_drawing_level(level) else None
    last = max(map(tick_of, scenario.script), default=0)
    for number in range(_RUNS - 1):
        rng = SeededRandom(seed, "play", number)
        start = rng.randrange(last + 1) + 1 if number % 2 else 0
        script = before(scenario.script, start)
        if area:
            script += [Stroke(points, tick=start) for points in random_drawing(seed, number, area)]
        if level.place:
            placements = random_placements(seed, number, level, place_area(level))
            script = with_placements(with_changes(scenario, script=script), placements).script
        moves = players.random_moves(rng, (), min(_RUN_TICKS, scenario.ticks))
        scripts.append(script + moves_to_holds([((), start), *moves]))
    setting = with_changes(scenario, ticks=min(scenario.ticks, last + _RUN_TICKS))
    return budget.map(observe_script, setting, [scenario.script, *scripts])


def observe_script(scenario: Scenario, script: Script, cache: BuildCache) -> Observation:
    """Runs a level with this script, and looks for bugs of every kind."""
    seen = observe(scenario := with_changes(scenario, script=script), "crash", cache)
    return together(seen, observe(scenario, "unrepeatable", cache)) if scenario.game else seen


class Explorer:
    """Plays short random episodes from snapshots, most often in the places and states seen least.

    For each it keeps the way there with the fewest presses, so that the scripts of bugs start out short.
    """

    def __init__(self, budget: Budget, scenario: Scenario, seed: int) -> None:
        self._budget, self._seed = budget, seed
        self._kept = without(scenario.script, "keys")
        self._players = players_of(scenario, budget.cache)
        self._log = FrameLog()
        setting = with_changes(scenario, script=self._kept, ticks=max(scenario.ticks, _MAX_TICK))
        self._tree = tree = SearchTree(setting, budget, self._log)
        if isinstance(tree.world.game, LiveGame):  # Playing each episode twice shows what its own state does.
            tree.world.game.checks_module_state = False
        self._detector = BugDetector(scenario, tree.world)
        tree.after_tick, tree.on_failure = self._detector.check, self._detector.note_failure
        self._states = StateKeys(tree.world, heuristic_of(scenario, None, budget.cache), self._players.names)
        self._ways: dict[Hashable, Node] = {None: tree.root}
        self._places: list[Hashable] = [None]
        self._starts = Counter[Hashable]()

    def explore(self, guides: list[Script]) -> Iterator[Observation]:
        """Follows each of the given scripts first, and then yields random episodes."""
        for guide in guides:
            yield self._episode(self._tree.root, list(holds_to_moves(guide, _GUIDE_STRIDE)))
        stale = 0
        for number in range(_MAX_EPISODES):
            if stale == _PATIENCE or not self._budget.available:
                return
            rng, known = SeededRandom(self._seed, "explore", number), len(self._places)
            place = min((rng.choice(self._places) for _ in range(_CHOICES)), key=self._starts.__getitem__)
            self._starts[place] += 1
            start = self._ways[place]
            yield self._episode(start, self._players.random_moves(rng, start.keys, _EPISODE_TICKS))
            stale = 0 if len(self._places) > known else stale + 1

    def _episode(self, start: Node, moves: list[Move]) -> Observation:
        """Plays the moves twice from the same snapshot, which must give the same frames."""
        frames, spent = [], self._budget.spent
        for first in (True, False):
            with suppress(SimulationError):  # Only a game that is not repeatable fails on a way that it took.
                self._tree.go_to(start)
            self._log.take()
            node: Node | None = start
            for keys, ticks in moves:
                if node and (node := self._tree.step(node, keys, ticks)):
                    node = None if self._tree.world.over else node
                    if node and first:
                        self._remember(node)
            frames.append(self._log.take())
        bugs = self._detector.take()
        if frames[0] != frames[1]:
            bugs.append(Bug("unrepeatable", "", start.tick + max(map(len, frames)), ""))
        script = self._kept + moves_to_holds(start.moves() + moves)
        return Observation(script, self._budget.spent - spent, bugs, collected(self._tree.world))

    def _remember(self, node: Node) -> None:
        assert node.parent
        node.cost = node.parent.cost + len(set(node.keys) - set(node.parent.keys))
        if self._tree.world.scene.hero and node.tick < self._tree.tick_limit:
            view, kept = self._states.view(), False
            for place in (view.player_cells, view.progress, *view.variables):
                if place not in self._ways:
                    self._places.append(place)
                elif (self._ways[place].cost, self._ways[place].tick) <= (node.cost, node.tick):
                    continue
                self._ways[place], kept = node, True
            if kept:
                self._tree.keep()
