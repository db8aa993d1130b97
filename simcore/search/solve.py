"""Finds a script that wins a level, by searching for keys, strokes, placements or several in turn."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from math import inf
from typing import Literal, get_args

from simcore.engine.scene import Scene
from simcore.errors import SimcoreError
from simcore.model.inputs import Hold
from simcore.model.scenario import Expect, Scenario, with_changes
from simcore.model.timeline import end_of, key_of, tick_of
from simcore.rng import SeededRandom
from simcore.search.answers import SearchResult, confirm, measured
from simcore.search.attempts import Attempt, play, players_of
from simcore.search.core.budget import Budget
from simcore.search.explore.explorer import Explorer
from simcore.search.explore.winning import explore_to_win
from simcore.search.keys.best_first import KeySearch
from simcore.search.robustness import Contender, Races, effort
from simcore.search.scripts import DOT_WIDTHS, INPUT_TYPES, InputKind, Script, kinds_of, without
from simcore.search.strokes.evolution import evolve
from simcore.search.strokes.mutations import Mutator, Survey, stroke_length, survey
from simcore.search.stuck import explain
from simcore.subjects import subject_of
from simcore.subjects.level.controls import game_takes_pen, uses_keys
from simcore.subjects.level.scout import PICKUP

Preference = Literal["robust", "ink"]

_DEFAULT_TICK_LIMIT = 36_000  # The most ticks that keys may take, in a scenario that does not give `ticks`.
_FIRST_TURN = 3_000  # Ticks for keys when they take turns with strokes. Each turn is longer than the last.
_TURN_GROWTH = 1.3
_FOLLOW_THROUGH = 30  # Ticks for which a key that is down at the end stays down.
_ROBUST_ENOUGH = 0.9  # Keys that win this share of jittered runs are left as they are.
_INK_TRIES, _ROBUST_INK_TRIES = 144, 16  # To shorten a stroke. Each of the latter takes a race.


def solve(
    scenario: Scenario,
    *,
    using: str | None = None,
    prefer: Preference = "robust",
    seed: int = 0,
    budget: int | None = None,
    time_limit: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> SearchResult:
    """Searches for keys, strokes or placements that win. The script's inputs of other kinds are kept."""
    with Budget(budget, time_limit, workers, scheduler) as search_budget:
        return solve_in(search_budget, scenario, using, prefer, seed)


def solve_in(
    budget: Budget, scenario: Scenario, using: str | None, prefer: Preference, seed: int
) -> SearchResult:
    if prefer not in get_args(Preference):
        raise SimcoreError(f"prefer must be robust or ink, not {prefer!r}")
    if not (subject := subject_of(scenario)).has_level:
        if using is not None:
            raise SimcoreError("using is for levels; a program is searched with all the input that it reads")
        if not subject.goal:
            raise SimcoreError("program.win: a program with no `win` has nothing to search for")
        return explore_to_win(budget, scenario, tick_limit(scenario), seed)
    solver = Solver(budget, scenario, kinds := _parse_kinds(scenario, using), seed)
    found = solver.find()
    if found.cost:
        result = _answer(budget, scenario, found.script, seed)
        if result.found or "keys" not in kinds or not scenario.level.hero_start():
            return result
        return replace(result, stuck=explain(budget, scenario, found.script, tick_limit(scenario)))
    if prefer == "ink":
        return _answer(budget, scenario, solver.least_ink(found.script), seed)
    if kinds == ["keys"]:
        result = _answer(budget, scenario, solver.followed_through(found.script), seed)
        if (result.robustness or 0.0) >= _ROBUST_ENOUGH:
            return result
    return _answer(budget, scenario, solver.most_robust(found.script), seed)


def _answer(budget: Budget, scenario: Scenario, script: Script, seed: int) -> SearchResult:
    """Confirms and measures the script. A scenario that gives no `ticks` gets as many as it needs."""
    expect, limit = Expect(outcome="won", by_tick=scenario.expect.by_tick), tick_limit(scenario)
    result = confirm(
        budget, with_changes(scenario, script=sorted(script, key=tick_of), expect=expect, ticks=limit)
    )
    if "ticks" not in scenario.model_fields_set and limit > scenario.ticks:
        needed = result.replay.ticks if result.found else max(map(end_of, script), default=0)
        result = confirm(
            budget, with_changes(result.scenario, ticks=max(scenario.ticks, needed + needed // 4))
        )
    return measured(budget, result, seed)


def can_be_won(scenario: Scenario) -> bool:
    return bool(scenario.level.win or scenario.level.hero_start() or scenario.game)


def _parse_kinds(scenario: Scenario, using: str | None) -> list[InputKind]:
    words = [] if using is None else [word.strip().lower() for word in str(using).split(",")]
    if not set(words) <= INPUT_TYPES.keys():
        raise SimcoreError(f"using must be keys, pen or place, or several with commas between, not {using!r}")
    if "keys" in words and not uses_keys(scenario):
        raise SimcoreError("the level has no hero for keys to move, nor code that reads them; use the pen")
    if "place" in words and not scenario.level.place:
        raise SimcoreError("level.place: the level has nothing to place")
    if not can_be_won(scenario):
        raise SimcoreError("level.win: a level with no hero and no `win` has nothing to search for")
    return [kind for kind in INPUT_TYPES if kind in words] or kinds_of(scenario)


def tick_limit(scenario: Scenario) -> int:
    """Returns the last tick at which a win counts."""
    is_played = not subject_of(scenario).has_level or uses_keys(scenario)
    stated = "ticks" in scenario.model_fields_set or not is_played
    ticks, by_tick = scenario.ticks if stated else _DEFAULT_TICK_LIMIT, scenario.expect.by_tick
    return ticks if by_tick is None else min(ticks, by_tick)


class Solver:
    """Searches one scenario for inputs of some kinds. Its script's inputs of other kinds stay."""

    def __init__(self, budget: Budget, scenario: Scenario, kinds: Sequence[InputKind], seed: int) -> None:
        self._budget, self._kinds, self._seed = budget, kinds, seed
        self._given, self._players = scenario.script, players_of(scenario, budget.cache)
        self._objects = [kind for kind in kinds if kind != "keys"]  # Strokes and placements.
        ticks = tick_limit(scenario) if "keys" in kinds else min(scenario.ticks, tick_limit(scenario))
        self._setting = with_changes(
            scenario,
            script=without(scenario.script, *kinds),
            ticks=ticks,
            expect=Expect(),
            stop_at_rest=scenario.stop_at_rest or "keys" not in kinds,
        )
        self._races = Races(budget, self._setting, seed)
        self._short_ticks = min(scenario.ticks, ticks)
        self._scene = Scene(scenario.level, budget.cache)
        idle = with_changes(self._setting, ticks=self._short_ticks)
        self._survey = survey(idle, budget.cache) if self._objects else Survey(0, [])
        if game_takes_pen(scenario):  # The level may only start to move once it is touched.
            self._survey = self._survey._replace(last_tick=max(idle.ticks - 1, 0))

    def find(self, pickup: int | None = None, restart: int = 0) -> Attempt:
        """Returns the first script to win, or to reach the pickup with this number; or else the closest."""
        if "keys" in self._kinds and not self._players.names:
            return self._explore_to_win() if pickup is None else self._explore_to(pickup)
        if not self._objects:
            return self._search_keys(self._setting.script, pickup)
        if "keys" not in self._kinds:
            return self._search_objects(self._setting.script, pickup, restart)
        return self._take_turns(pickup, restart)

    def least_ink(self, script: Script) -> Script:
        """Shortens a winning script's strokes for as long as it wins at all."""
        if "pen" not in self._kinds:
            return script
        mutator = self._mutator(["pen"])
        passes = mutator.drop_objects, partial(mutator.shorten_strokes, self._seed, _INK_TRIES)
        return self._races.smallest(Contender(script), passes)

    def most_robust(self, script: Script) -> Script:
        """Improves on a win, and on others found afresh if need be. Then it saves what ink it can."""
        budget, mutator, contenders = self._budget, self._mutator(self._kinds), []
        ticks = min(budget.limit - budget.spent, effort(self._setting))

        def mutate(script: Script, rng: SeededRandom) -> Script:
            mutated = mutator.mutated(script, rng)
            return mutated if self._dots(mutated) <= self._dots(script) else mutator.mutated(script, rng)

        def shorten(script: Script) -> list[Script]:
            shorter = mutator.shorten_strokes(self._seed, _ROBUST_INK_TRIES, script)
            return [one for one in (*mutator.drop_objects(script), *shorter) if not self._dots(one)]

        with budget.share(at_most=ticks):
            for restart in count(1):
                contenders.append(self._races.most_robust(self.followed_through(script), mutate))
                if contenders[-1].good_enough or not self._objects or not budget.available:
                    break
                if (found := self.find(restart=restart)).cost:
                    break
                script = found.script
        with budget.share(at_most=ticks // 4):
            return self._races.smallest(min(contenders, key=lambda one: one.cost), [shorten])

    def followed_through(self, script: Script) -> Script:
        """Lengthens the holds that last to the script's win, so that a slower run still gets there."""
        if "keys" not in self._kinds:
            return script
        return _held_past(script, play(self._setting, script, self._budget.cache).ticks)

    def _dots(self, script: Script) -> int:
        return sum(0.0 < stroke_length(item) <= DOT_WIDTHS * self._setting.level.pen.width for item in script)

    def _mutator(self, kinds: Sequence[InputKind]) -> Mutator:
        return Mutator(self._setting.level, self._scene, kinds, self._survey)

    def _search_keys(self, script: Script, pickup: int | None) -> Attempt:
        return KeySearch(
            self._budget, with_changes(self._setting, script=script), self._players, pickup
        ).run()

    def _explore_to_win(self) -> Attempt:
        """Searches as in a program, since with no hero only the code knows what a key does."""
        budget, short = self._budget, with_changes(self._setting, ticks=self._short_ticks)
        result = explore_to_win(budget, short, self._setting.ticks, self._seed)
        script = result.scenario.script
        for key in dict.fromkeys(key_of(one) for one in script if isinstance(one, Hold) and result.found):
            fewer = [one for one in script if not (isinstance(one, Hold) and key_of(one) == key)]
            script = fewer if budget.run(play, result.scenario, fewer).won else script
        return Attempt(script, 0.0 if result.found else inf)

    def _explore_to(self, pickup: int) -> Attempt:
        with Explorer(self._budget, self._setting, self._seed) as explorer:
            for walk in explorer.walks():
                if ("value", PICKUP.format(pickup)) in explorer.archive.groups:
                    return Attempt(walk.way.script, 0.0, frozenset([pickup]))
        return Attempt([])

    def _search_objects(self, script: Script, pickup: int | None, restart: object) -> Attempt:
        ticks = min(max([self._short_ticks, *map(end_of, script)]), self._setting.ticks)
        setting = with_changes(self._setting, script=script, ticks=ticks, stop_at_rest=True)
        return evolve(self._budget, setting, self._mutator(self._objects), (self._seed, restart), pickup)

    def _take_turns(self, pickup: int | None, restart: int) -> Attempt:
        """Searches for keys with the best strokes so far, then for strokes with those keys, and so on.

        Each search starts from the given script's inputs of the other kind, if it has any.
        """
        budget, given = self._budget, [] if restart else self._given
        script, tried, ticks = given or self._setting.script, list[Attempt](), float(_FIRST_TURN)
        for turn in count():
            with budget.share(at_most=3 * ticks if turn % 2 else ticks):
                if turn % 2:
                    keys = given if turn == 1 and without(given, "keys") != given else script
                    keys = without(keys, *self._objects)
                    keys = _held_past(keys, max(map(end_of, keys), default=0))
                    tried.append(self._search_objects(keys, pickup, (restart, turn)))
                else:  # Every third time with no stroke, in case the best is in the way.
                    kinds: Sequence[InputKind] = self._kinds if turn % 6 == 4 else ["keys"]
                    tried.append(self._search_keys(without(script, *kinds), pickup))
            script, ticks = tried[-1].script, ticks * _TURN_GROWTH
            if not tried[-1].cost or not budget.available:
                break
        found = frozenset[int]().union(*(one.collected for one in tried))
        return min(tried, key=lambda one: one.cost)._replace(collected=found)


def _held_past(script: Script, tick: int) -> Script:
    """Lengthens the holds that end at this tick."""
    return [
        replace(item, ticks=item.ticks + _FOLLOW_THROUGH)
        if isinstance(item, Hold) and end_of(item) == tick
        else item
        for item in script
    ]
