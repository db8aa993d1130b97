"""Shrinks a scenario that shows a bug, for as long as it shows the same one."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise

from simcore.errors import ScenarioError
from simcore.model.inputs import Hold, Input
from simcore.model.scenario import Scenario, with_changes
from simcore.rng import SeededRandom
from simcore.search.budget import SearchBudget
from simcore.search.bugs import Bug
from simcore.search.script_edits import ScriptEdit, apply_edit, gestures, script_of, unit_edits
from simcore.search.scripts import OPPOSITE_KEYS, Script, end_of, scenario_data, validated

_SLACK_TICKS = 90  # A smaller script may take this much longer to show the bug.
_SHORT_PAUSE = 16  # Ticks.
_FEW_INPUTS = 6  # With more than these left, random edits look for another way to the bug.
_RANDOM_TRIES = 150

Reproduce = Callable[[Scenario], Bug | None]  # Runs a scenario, charges the budget, and gives the same bug.


class Shrinker:
    """Holds the smallest scenario so far. It needs only whole runs, so it serves any kind of subject."""

    def __init__(self, budget: SearchBudget, scenario: Scenario, bug: Bug, reproduce: Reproduce) -> None:
        self._budget, self._reproduce = budget, reproduce
        self._keep(scenario, bug)

    def shrink_script(self, seed: int) -> None:
        rng = SeededRandom(seed, "shrink")
        while self._budget.available:
            before = len(self.scenario.script)
            self._drop_inputs()
            if self._shorten_pauses():
                self._drop_inputs()
            while any(map(self._try_script, _joined_holds(self.scenario.script))):
                pass
            if len(self.scenario.script) == before:
                tries = range(_RANDOM_TRIES * (before > _FEW_INPUTS))
                if not any(self._try_script(_without_one_gesture(self.scenario.script, rng)) for _ in tries):
                    return

    def shrink_level(self) -> None:
        """Takes out joints, rules and bodies, one at a time."""
        shrinking = True
        while shrinking:
            shrinking = False
            for key in ("joints", "rules", "bodies"):
                for number in reversed(range(len(getattr(self.scenario.level, key)))):
                    data = scenario_data(self.scenario)
                    del data["level"][key][number]
                    try:
                        shrinking |= self._try(validated(data, self.scenario))
                    except ScenarioError:  # Something else names it, or the hero now starts in a solid.
                        continue

    def _drop_inputs(self) -> None:
        """Drops runs of inputs, the longest first: with the time that they took, or else without."""
        size = len(gestures(self.scenario.script))
        while size:
            for start in reversed(range(0, len(gestures(self.scenario.script)), size)):
                script, every = self.scenario.script, gestures(self.scenario.script)
                if dropped := tuple(n for items in every[start : start + size] for n in items):
                    rest = script_of(apply_edit(tuple(script), ScriptEdit(dropped, drop=True)))
                    later = [script[items[0]].tick or 0 for items in every[start + size :]]
                    shorter = _without_ticks(rest, script[dropped[0]].tick or 0, later[0]) if later else rest
                    if shorter == rest or not self._try_script(shorter):
                        self._try_script(rest)
            size //= 2

    def _shorten_pauses(self) -> bool:
        """Cuts most of each long pause between inputs, and tells whether any could be cut."""
        ticks = sorted({0, *map(_tick, self.scenario.script)})
        pauses = [
            (start + _SHORT_PAUSE, end) for start, end in pairwise(ticks) if end - start > 2 * _SHORT_PAUSE
        ]
        return (
            sum(self._try_script(_without_ticks(self.scenario.script, *pause)) for pause in pauses[::-1]) > 0
        )

    def _try_script(self, script: Script) -> bool:
        return self._try(with_changes(self.scenario, script=script, ticks=self.scenario.ticks + _SLACK_TICKS))

    def _try(self, scenario: Scenario) -> bool:
        bug = self._reproduce(scenario) if self._budget.available else None
        if bug:
            self._keep(scenario, bug)
        return bug is not None

    def _keep(self, scenario: Scenario, bug: Bug) -> None:
        script = sorted((item for item in scenario.script if (item.tick or 0) < bug.tick), key=_tick)
        self.scenario, self.bug = with_changes(scenario, script=script, ticks=bug.tick), bug


def _tick(item: Input) -> int:
    return item.tick or 0


def _without_ticks(script: Script, start: int, end: int) -> Script:
    """Cuts a span of time out of a script."""

    def moved(tick: int) -> int:
        return tick - (min(max(tick, start), end) - start)

    return [
        replace(item, tick=moved(_tick(item)), ticks=max(moved(end_of(item)) - moved(_tick(item)), 1))
        if isinstance(item, Hold)
        else replace(item, tick=moved(_tick(item)))
        for item in script
    ]


def _joined_holds(script: Script) -> Iterator[Script]:
    """Yields scripts in which one hold takes the place of later ones of its key and the opposite key."""
    for number, first in enumerate(script):
        if isinstance(first, Hold) and (opposite := OPPOSITE_KEYS.get(first.hold)):
            later = [
                item
                for item in script[number + 1 :]
                if isinstance(item, Hold) and item.who == first.who and item.hold in (first.hold, opposite)
            ]
            for count in sorted({len(later), len(later) // 2, 2, 1} - {0}, reverse=True):
                if count <= len(later):
                    ticks = end_of(later[count - 1]) - _tick(first) + _SLACK_TICKS * (count == len(later))
                    rest = [item for item in script[number + 1 :] if item not in later[:count]]
                    yield [*script[:number], replace(first, ticks=max(ticks, 1)), *rest]


def _without_one_gesture(script: Script, rng: SeededRandom) -> Script:
    """Drops one gesture, and moves one or two others in time."""
    every = gestures(script)
    smaller = script_of(apply_edit(tuple(script), ScriptEdit(rng.choice(every), drop=True))) if every else []
    edits = [edit for edit in unit_edits(smaller) if edit.start or edit.end]
    for _ in range(rng.randint(1, 2) if edits else 0):
        smaller = script_of(apply_edit(tuple(smaller), rng.choice(edits).times(rng.randint(1, 20))))
    return smaller if len(smaller) < len(script) else []
