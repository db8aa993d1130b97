"""Gathers the bugs that random play meets, and shrinks each to a scenario that shows it."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from simcore.engine.cache import BuildCache
from simcore.model.scenario import Expect, Scenario, with_changes
from simcore.search.budget import SearchBudget
from simcore.search.bugs import Bug, Observation
from simcore.search.scripts import Script
from simcore.search.shrinking import Shrinker

_MAX_BUGS = 8  # Of one kind.
_SCRIPTS_KEPT = 3  # For each bug: the shortest that met it. One may fail to reproduce it from the start.

# Runs a scenario from its start, with its code loaded afresh, and looks for bugs of one kind.
Observe = Callable[[Scenario, str, BuildCache], Observation]


class BugHunt:
    """Knows nothing of how a subject is played or run, so it serves levels and programs alike."""

    def __init__(self, budget: SearchBudget, scenario: Scenario, observe: Observe, seed: int) -> None:
        self._budget, self._scenario, self._observe, self._seed = budget, scenario, observe, seed
        self._sightings: dict[tuple[str, str], list[tuple[Script, Bug]]] = {}
        self.runs = 0
        self.collected = frozenset[int]()

    def add(self, plays: Iterable[tuple[Script, Observation]]) -> None:
        for script, observation in plays:
            self.runs += 1
            self.collected |= observation.collected
            for bug in observation.bugs:
                key = bug.kind, bug.place
                if key in self._sightings or sum(kind == bug.kind for kind, _ in self._sightings) < _MAX_BUGS:
                    before = [item for item in script if (item.tick or 0) < bug.tick]
                    seen = [*self._sightings.get(key, []), (before, bug)]
                    self._sightings[key] = sorted(seen, key=lambda one: len(one[0]))[:_SCRIPTS_KEPT]

    def shrunk(self) -> Iterator[tuple[Bug, Scenario]]:
        """Yields each bug that shows again in a run of its own, with a small scenario that shows it."""
        for number, sightings in enumerate(self._sightings.values()):
            with self._budget.limited_to(self._budget.fraction(len(self._sightings) - number)):
                if shrinker := next(filter(None, (self._shrink(*one) for one in sightings)), None):
                    yield shrinker.bug, shrinker.scenario

    def _shrink(self, script: Script, bug: Bug) -> Shrinker | None:
        always = self._scenario.expect.always if bug.kind == "broken_always" else None
        expect = Expect(always=always, repeatable=bug.kind == "unrepeatable" or None)
        scenario = with_changes(
            self._scenario, script=script, ticks=bug.tick, expect=expect, stop_at_rest=False
        )
        reproduce = partial(self._reproduce, bug)
        if not (again := reproduce(scenario)):
            return None
        shrinker = Shrinker(self._budget, scenario, again, reproduce)
        shrinker.shrink_script(self._seed)
        if bug.kind == "inside_solid":  # The others are faults of code, to be mended with the level whole.
            shrinker.shrink_level()
            shrinker.shrink_script(self._seed)
        return shrinker

    def _reproduce(self, bug: Bug, scenario: Scenario) -> Bug | None:
        observation = self._observe(scenario, bug.kind, self._budget.cache)
        self._budget.charge(observation.ticks)
        return next((one for one in observation.bugs if (one.kind, one.place) == (bug.kind, bug.place)), None)
