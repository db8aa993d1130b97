"""Finds whether a run is its golden's play at other times, as after an intro has grown.

Each run is reduced to landmarks: what changed at each tick, and how. Those that are rare in both runs vote
for a delay, and a run of the retimed script shows whether that delay brings the rest into line.
"""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from simcore import limits
from simcore.compare.formatting import pluralize, progress, truncate
from simcore.errors import Fault, ReplayError, SimcoreError
from simcore.model.inputs import Hold, Input
from simcore.model.scenario import Scenario, with_changes
from simcore.model.timeline import end_of, tick_of
from simcore.model.variables import full_name
from simcore.probe.picture.messages import UNJUDGED, draws_alike
from simcore.replay.replay import Replay
from simcore.replay.run import Run
from simcore.subjects import subject_of
from simcore.subjects.protocol import Detail

_Landmarks = dict[tuple[str, Hashable], set[int]]  # The ticks at which a name changed in one way.

_RARE = 4  # A landmark that comes more often than this has no vote.
_LEAST_VOTES = 0.5
_TRIED = 2  # Of the delays with votes, each time.
_MAX_DELAYS = 8
_ROUND_DELAYS = (60, 120, 30, 300)  # For a wait that nothing shows.
_SAME = 0.85  # The share of a play that must be in line, and so must a name's changes.
_NAMES_SHOWN = 4
_PICTURE = "the picture"
_LATE_COPY = re.compile(r"-\d{3,}$")  # Of a prefab's many copies, one in a hundred is evidence enough.
_NUMBERING = re.compile(r"#\d+")


class Delay(NamedTuple):
    tick: int  # Of the golden, from which it holds.
    ticks: int  # In all, and negative if the play is early.


@dataclass(frozen=True)
class Retiming:
    """How the ticks of a golden map to those of the same play now."""

    delays: tuple[Delay, ...] = ()
    unlike: tuple[str, ...] = ()  # The names that differ all the same.

    @property
    def shift(self) -> int:
        return self.delays[-1].ticks if self.delays else 0

    def at(self, tick: int) -> int:
        """Maps a tick. Those of a wait that was cut short all fall at its end, so that none changes order."""
        passed = bisect_right(self.delays, tick, key=lambda delay: delay.tick)
        moved = tick + (self.delays[passed - 1].ticks if passed else 0)
        return max(min([moved, *(sum(delay) for delay in self.delays[passed:])]), 0)

    def with_delay(self, tick: int, more: int) -> "Retiming":
        delays = {tick: self.at(tick) - tick} | dict(self.delays)
        return Retiming(tuple(Delay(at, delays[at] + (more if at >= tick else 0)) for at in sorted(delays)))

    def applied_to(self, scenario: Scenario) -> Scenario:
        """Returns the scenario with its inputs, its length and the ticks of its `expect` moved."""
        expect, moved = scenario.expect, dict[str, Any]()
        if expect.by_tick is not None:
            moved["by_tick"] = self.at(expect.by_tick)
        if expect.at:
            moved["at"] = [one.model_copy(update={"tick": self.at(one.tick)}) for one in expect.at]
        return with_changes(
            scenario,
            script=list(map(self._moved, scenario.script)),
            ticks=min(self.at(scenario.ticks), limits.TICKS),
            expect=expect.model_copy(update=moved),
        )

    def _moved(self, item: Input) -> Input:
        tick = self.at(tick_of(item))
        if isinstance(item, Hold):
            return replace(item, tick=tick, ticks=max(self.at(end_of(item)) - tick, 1))
        return replace(item, tick=tick)

    def __str__(self) -> str:
        parts = [
            f"{pluralize(abs(ticks), 'tick')} {'later' if ticks > 0 else 'earlier'}" if ticks else "on time"
            for _, ticks in self.delays
        ]
        if len(parts) > 1:
            parts = [f"{part} from tick {delay.tick}" for part, delay in zip(parts, self.delays, strict=True)]
        return f"the same play, {', then '.join(parts)}"

    def describe_unlike(self) -> str | None:
        names = ", ".join(truncate(self.unlike, _NAMES_SHOWN))
        return f"these still differ, as anything that follows the clock would: {names}" if names else None


class _Fit(NamedTuple):
    retiming: Retiming
    landmarks: _Landmarks  # Of the run that was made with it.
    shares: dict[str, float]  # Of each name's changes, that are in line.
    run: Replay

    @property
    def miss(self) -> float:
        return 1.0 - sum(self.shares.values()) / len(self.shares) if self.shares else 1.0

    def improves_on(self, other: "_Fit") -> bool:
        """Among many names, a delay may mend only the picture, and put a few timers out by a rounding."""
        unseen, before = (1.0 - fit.shares.get(_PICTURE, 1.0) for fit in (self, other))
        return self.miss < 0.8 * other.miss or (
            unseen < before / 2 and self.miss <= max(other.miss, 1 - _SAME)
        )


def find_retiming(
    golden: Run, new: Replay, guess: bool = False, charge: Callable[[int], object] = lambda ticks: None
) -> tuple[Retiming, Replay] | None:
    """Returns the delays that make a run its golden's play, with the run that shows it; None if none do.

    A run that this process made is played again with its script retimed. With `guess`, round delays are tried
    where nothing in the run points to any.
    """
    alike = draws_alike(golden.presentation.canary, new.presentation.canary)
    senses = golden.presentation.compared & new.presentation.compared - (set() if alike else {"picture"})
    old, scenario = _landmarks(golden, senses), new.live_scenario
    if scenario and not has_script_of(golden, scenario):  # Someone may have retimed it already.
        scenario = None

    def fit(retiming: Retiming) -> _Fit:
        run = new
        if scenario and retiming.delays:
            progress.info("lining the run up with its golden: %s", retiming)
            charge((run := play_for_timing(retiming.applied_to(scenario)) or new).ticks)
        landmarks = first.landmarks if run is new and retiming.delays else _landmarks(run, senses)
        last = limits.TICKS if scenario else run.ticks
        return _Fit(retiming, landmarks, _shares(old, landmarks, retiming, last), run)

    best = first = fit(Retiming())
    while len(best.retiming.delays) < _MAX_DELAYS and min(best.shares.values(), default=1.0) < 1.0:
        tries = _voted_delays(old, best)
        if guess and scenario and best.miss > 1 - _SAME:
            tries += _guessed_delays(old, best, scenario)
        fits = (fit(best.retiming.with_delay(*one)) for one in tries)
        if not (better := next((one for one in fits if one.improves_on(best)), None)):
            break
        best = better
    is_whole = best.run.outcome == golden.outcome and best.run.ticks == best.retiming.at(golden.ticks)
    if best is first or best.miss > min(1 - _SAME, first.miss / 3) or (scenario and not is_whole):
        return None
    if [name for name, share in best.shares.items() if share > first.shares.get(name, 0)] == ["the sound"]:
        return None  # A sound that is late by itself is no late play.
    unlike = sorted((name for name, share in best.shares.items() if share < _SAME), key=lambda n: (len(n), n))
    return replace(best.retiming, unlike=tuple(unlike)), best.run


def has_script_of(golden: Run, scenario: Scenario) -> bool:
    with suppress(ReplayError):  # Its scenario may be valid no longer.
        return golden.scenario is not None and golden.scenario.script == scenario.script
    return False


def play_for_timing(scenario: Scenario) -> Replay | None:
    """Returns a run as far as it goes, with its picture and sound but not their list."""
    with suppress(SimcoreError), subject_of(scenario).start(Detail.TEST) as playthrough:
        try:
            return playthrough.finish()
        except Fault as fault:
            run: Replay = fault.replay
            run.live_scenario = scenario
            return run
    return None


def _landmarks(run: Run, senses: frozenset[str]) -> _Landmarks:
    found: _Landmarks = defaultdict(set)
    for name, change, tick in (*_variable_changes(run), *_moves(run), *_seen_and_heard(run, senses)):
        found[name, change].add(tick)
    return dict(found)


def _variable_changes(run: Run) -> Iterator[tuple[str, Hashable, int]]:
    """A number's landmark is its step, which a wait before it leaves as it was. Clocks are left out."""
    series = defaultdict(list)
    for tick, changes in run.var_changes():
        for key, value in changes.items():
            series[key].append((tick, value))
    for key, values in series.items():
        name, steps = _NUMBERING.sub("#", full_name(*key)), list[Any]()
        for (_, before), (_, value) in pairwise([(0, None), *values]):
            numbers = isinstance(before, int | float) and isinstance(value, int | float)
            steps.append(round(value - before, 4) if numbers else (value,))  # type: ignore[operator]
        rises = sum(not isinstance(step, tuple) and step > 0 for step in steps)
        if rises < len(steps) - 1 or rises <= (run.ticks - values[0][0]) * 0.9 or rises < 2:
            yield from ((name, step, tick) for (tick, _), step in zip(values, steps, strict=True))


def _moves(run: Run) -> Iterator[tuple[str, Hashable, int]]:
    last: dict[str, Any] = {}
    for window in run.pose_windows(run.ticks):
        for body, table in window.bodies.items():
            if (copy := _LATE_COPY.search(body)) and not copy[0].endswith("00"):
                continue
            places = np.nan_to_num(table[:, :2].round(), nan=np.inf)
            before = np.vstack([last.get(body, (np.inf, np.inf)), places[:-1]])
            name, last[body] = _NUMBERING.sub("#", body), places[-1]
            for row in np.flatnonzero((places != before).any(axis=1)).tolist():
                yield name, tuple(places[row].tolist()), window.first + row


def _seen_and_heard(run: Run, senses: frozenset[str]) -> Iterator[tuple[str, Hashable, int]]:
    if "picture" in senses:
        for tick, (before, pixels) in enumerate(pairwise([UNJUDGED, *run.presentation.pixels()])):
            if pixels not in (before, UNJUDGED):
                yield _PICTURE, pixels, tick
    if "sound" in senses:
        yield from (
            ("the sound", sound.identity, tick)
            for tick, sound in run.presentation.sounds()
            if not sound.is_repeat
        )


def _in_line(tick: int, ticks: set[int], retiming: Retiming) -> bool:
    """What came with the start of a wait may be there before it, or after."""
    return retiming.at(tick) in ticks or (
        any(delay.tick == tick for delay in retiming.delays)
        and (retiming.at(tick - 1) + 1 if tick else 0) in ticks
    )


def _shares(old: _Landmarks, new: _Landmarks, retiming: Retiming, last: int) -> dict[str, float]:
    """Leaves out a name that the new run never has, since renaming it is no matter of timing."""
    names, found, wanted = {name for name, _ in new}, Counter[str](), Counter[str]()
    for (name, change), ticks in old.items():
        there = new.get((name, change), set())
        for tick in ticks if name in names else ():
            if retiming.at(tick) <= last:
                wanted[name] += 1
                found[name] += _in_line(tick, there, retiming)
    return {name: found[name] / count for name, count in wanted.items()}


def _strays(old: _Landmarks, fit: _Fit) -> Iterator[tuple[str, int, set[int], float]]:
    """Yields each rare landmark that is out of line: its name and tick, where it is now, and its vote."""
    for key, ticks in old.items():
        there = fit.landmarks.get(key, set())
        if len(ticks) <= _RARE and len(there) <= _RARE:
            spare = there.difference(map(fit.retiming.at, ticks))
            for tick in ticks:
                if not _in_line(tick, there, fit.retiming):
                    yield key[0], tick, spare, 1 / (len(ticks) * max(len(there), 1))


def _voted_delays(old: _Landmarks, fit: _Fit) -> list[tuple[int, int]]:
    """Returns the likeliest further delays, each with its first tick, and the earliest first.

    A script with a beat, such as a tap every 18 ticks, starts the play a beat late, and a few busy names then
    outvote the true delay. So the delay that most names agree on is always among them.
    """
    votes, since = defaultdict[int, float](float), dict[int, int]()
    voters = defaultdict[int, set[str]](set)
    for name, tick, spare, vote in _strays(old, fit):
        for more in (there - fit.retiming.at(tick) for there in spare):
            votes[more] += vote
            voters[more].add(name)
            since[more] = min(tick, since.get(more, tick))
    least = max(votes.values(), default=0.0) / 5
    ranked = sorted(
        (more for more in votes if votes[more] >= _LEAST_VOTES), key=lambda more: (since[more], -votes[more])
    )
    likely = [more for more in ranked if votes[more] >= least][:_TRIED]
    agreed = max(ranked, key=lambda more: (len(voters[more]), votes[more]), default=None)
    return [(since[more], more) for more in ranked if more in likely or more == agreed]


def _guessed_delays(old: _Landmarks, fit: _Fit, scenario: Scenario) -> list[tuple[int, int]]:
    """The game may have ignored the last input before the first landmark that is missing."""
    missed = min((tick for _, tick, spare, _ in _strays(old, fit) if not spare), default=0)
    ignored = max((tick for tick in map(tick_of, scenario.script) if tick < missed), default=None)
    return [] if ignored is None else [(ignored, more) for more in _ROUND_DELAYS]
