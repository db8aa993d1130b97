"""Chooses and combines the searches: for keys, strokes, placements or several, and then for margin."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import Literal

from simcore.engine.scene import Scene
from simcore.errors import SimcoreError
from simcore.model.inputs import Hold
from simcore.model.scenario import Expect, Scenario, with_changes
from simcore.rng import SeededRandom
from simcore.search import margin
from simcore.search.attempts import Candidate, controls_for, play
from simcore.search.best_first import search_keys
from simcore.search.budget import SearchBudget
from simcore.search.evolution import evolve, minimise_ink, shorter_scripts
from simcore.search.mutations import Mutator, Survey, stroke_length, survey
from simcore.search.scripts import (
    DOT_WIDTHS,
    INPUT_TYPES,
    InputKind,
    Script,
    end_of,
    is_drawing_level,
    without,
)

Preference = Literal["robust", "ink"]

_DEFAULT_TICK_LIMIT = 36_000  # The most ticks that a hero may take, in a scenario that does not give `ticks`.
_FIRST_TURN = 3_000  # Ticks for keys when they take turns with strokes. Each turn is longer than the last.
_TURN_GROWTH = 1.3
_FOLLOW_THROUGH = 30  # Ticks for which a key that is down at the end stays down.
_SHORTER_TRIED = 16


def input_kinds(scenario: Scenario, using: str | None) -> list[InputKind]:
    """Parses `using`. By default the kinds are those that the level is played with."""
    level, has_hero = scenario.level, scenario.level.hero_start() is not None
    words = [] if using is None else [word.strip().lower() for word in str(using).split(",")]
    if not set(words) <= INPUT_TYPES.keys():
        raise SimcoreError(f"using must be keys, pen or place, or several with commas between, not {using!r}")
    if "keys" in words and not has_hero:
        raise SimcoreError("the level has no hero for keys to move; give it one, or search using the pen")
    if "place" in words and not level.place:
        raise SimcoreError("level.place: the level has nothing to place")
    if not has_hero and level.win is None and not scenario.game:
        raise SimcoreError("level.win: a level with no hero and no `win` has nothing to search for")
    words = (
        words
        or ["keys"] * has_hero + ["pen"] * is_drawing_level(level) + ["place"] * bool(level.place)
        or ["pen"]
    )
    return [kind for kind in INPUT_TYPES if kind in words]


def tick_limit(scenario: Scenario) -> int:
    """Returns the last tick at which a win counts."""
    stated = "ticks" in scenario.model_fields_set or scenario.level.hero_start() is None
    ticks, by_tick = scenario.ticks if stated else _DEFAULT_TICK_LIMIT, scenario.expect.by_tick
    return ticks if by_tick is None else min(ticks, by_tick)


class Solver:
    """Searches one scenario for inputs of some kinds. Its script's inputs of other kinds stay."""

    def __init__(
        self, budget: SearchBudget, scenario: Scenario, kinds: Sequence[InputKind], seed: int
    ) -> None:
        self._budget, self._kinds, self._seed = budget, kinds, seed
        self._given, self._controls = scenario.script, controls_for(scenario, budget.cache)
        self._objects = [kind for kind in kinds if kind != "keys"]  # Strokes and placements.
        ticks = tick_limit(scenario) if "keys" in kinds else min(scenario.ticks, tick_limit(scenario))
        self._setting = with_changes(
            scenario,
            script=_without_kinds(scenario.script, kinds),
            ticks=ticks,
            expect=Expect(),
            stop_at_rest=scenario.stop_at_rest or "keys" not in kinds,
        )
        self._short_ticks = min(scenario.ticks, ticks)
        self._scene = Scene(scenario.level, budget.cache)
        idle = with_changes(self._setting, ticks=self._short_ticks)
        self._survey = survey(idle, budget.cache) if self._objects else Survey(0, [])

    def find(self, pickup: int | None = None, restart: int = 0) -> Candidate:
        """Returns the first script to win, or to reach the pickup with this number; or else the closest."""
        if not self._objects:
            return self._search_keys(self._setting.script, pickup)
        if "keys" not in self._kinds:
            return self._search_objects(self._setting.script, pickup, restart)
        return self._take_turns(pickup, restart)

    def least_ink(self, script: Script) -> Script:
        """Shortens a winning script's strokes for as long as it wins at all."""
        if "pen" not in self._kinds:
            return script
        return minimise_ink(self._budget, self._setting, script, self._mutator(["pen"]), self._seed)

    def most_margin(self, script: Script) -> Script:
        """Improves on a win, and on others found afresh if need be. Then it saves what ink it can."""
        budget, setting, mutator = self._budget, self._setting, self._mutator(self._kinds)
        effort, contenders = min(budget.fraction(1), margin.effort(setting)), []

        def mutate(script: Script, rng: SeededRandom) -> Script:
            mutated = mutator.mutated(script, rng)
            return mutated if self._dots(mutated) <= self._dots(script) else mutator.mutated(script, rng)

        with budget.limited_to(effort):
            for restart in count(1):
                script = self.followed_through(script)
                contenders.append(margin.maximise_margin(budget, setting, script, mutate, self._seed))
                if contenders[-1].good_enough or not self._objects or not budget.available:
                    break
                script, remaining, _ = self.find(restart=restart)
                if remaining:
                    break
        best, rng = max(contenders, key=lambda one: one.score), SeededRandom(self._seed, "shorter")

        def shorter(script: Script) -> list[Script]:
            tries = shorter_scripts(script, mutator, rng, _SHORTER_TRIED * ("pen" in self._kinds))
            return [one for one in tries if not self._dots(one)]

        with budget.limited_to(min(budget.fraction(1), effort // 4)):
            return margin.reduce_keeping_margin(budget, setting, best, shorter, self._seed).script

    def followed_through(self, script: Script) -> Script:
        """Lengthens the holds that last to the script's win, so that a slower run still gets there."""
        if "keys" not in self._kinds:
            return script
        return _held_past(script, play(self._setting, script, self._budget.cache).ticks)

    def _dots(self, script: Script) -> int:
        return sum(0.0 < stroke_length(item) <= DOT_WIDTHS * self._setting.level.pen.width for item in script)

    def _mutator(self, kinds: Sequence[InputKind]) -> Mutator:
        return Mutator(self._setting.level, self._scene, kinds, self._survey)

    def _search_keys(self, script: Script, pickup: int | None) -> Candidate:
        found = search_keys(with_changes(self._setting, script=script), self._controls, self._budget, pickup)
        return found._replace(script=script + found.script)

    def _search_objects(self, script: Script, pickup: int | None, restart: object) -> Candidate:
        ticks = min(max([self._short_ticks, *map(end_of, script)]), self._setting.ticks)
        setting = with_changes(self._setting, script=script, ticks=ticks, stop_at_rest=True)
        return evolve(self._budget, setting, self._mutator(self._objects), (self._seed, restart), pickup)

    def _take_turns(self, pickup: int | None, restart: int) -> Candidate:
        """Searches for keys with the best strokes so far, then for strokes with those keys, and so on.

        Each search starts from the given script's inputs of the other kind, if it has any.
        """
        budget, given = self._budget, [] if restart else self._given
        script, tried, ticks = given or self._setting.script, list[Candidate](), float(_FIRST_TURN)
        for turn in count():
            with budget.limited_to(min(budget.fraction(1), int(ticks * (3 if turn % 2 else 1)))):
                if turn % 2:
                    keys = given if turn == 1 and without(given, INPUT_TYPES["keys"]) != given else script
                    keys = _without_kinds(keys, self._objects)
                    keys = _held_past(keys, max(map(end_of, keys), default=0))
                    tried.append(self._search_objects(keys, pickup, (restart, turn)))
                else:  # Every third time with no stroke, in case the best is in the way.
                    kinds: Sequence[InputKind] = self._kinds if turn % 6 == 4 else ["keys"]
                    tried.append(self._search_keys(_without_kinds(script, kinds), pickup))
            script, ticks = tried[-1].script, ticks * _TURN_GROWTH
            if not tried[-1].remaining or not budget.available:
                break
        found = frozenset[int]().union(*(one.collected for one in tried))
        return min(tried, key=lambda one: one.remaining)._replace(collected=found)


def _held_past(script: Script, tick: int) -> Script:
    """Lengthens the holds that end at this tick."""
    return [
        replace(item, ticks=item.ticks + _FOLLOW_THROUGH)
        if isinstance(item, Hold) and end_of(item) == tick
        else item
        for item in script
    ]


def _without_kinds(script: Script, kinds: Sequence[InputKind]) -> Script:
    return without(script, tuple(type_ for kind in kinds for type_ in INPUT_TYPES[kind]))
