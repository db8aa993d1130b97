"""Finds which edits to code and data make a test fail, by running the game with some of them undone."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from simcore.compare.blame import Trials
from simcore.compare.code import CodeEdit
from simcore.compare.grading import Grade, grade
from simcore.compare.presentation import compare_presentation
from simcore.compare.verdicts import Tolerance
from simcore.errors import SimcoreError
from simcore.probe.picture.messages import UNJUDGED, draws_alike
from simcore.replay.replay import Replay
from simcore.replay.run import Run
from simcore.subjects import subject_behind, subject_of
from simcore.subjects.protocol import Detail, Subject
from simcore.usercode.hangs import interrupt_hung_handlers
from simcore.usercode.hunks import Hunk, Ties
from simcore.usercode.originals import Originals

MAX_RUNS = 32  # Each starts the user's game.
_TICKS_PAST = 30  # How far a trial runs beyond the difference, which an edit may only put off.
_HANG_SECONDS = 30  # A mix of old and new rules may loop for ever.

_Hunks = frozenset[Hunk]
_Goal = Literal["fault", "senses", "state"]  # Trials must get past a fault, look and sound right, or pass.


def as_recorded(golden: Replay, new: Run) -> Subject | None:
    """Returns a test's subject with the scenario, code and data of its golden, or None if any is not found.

    `new` is the run that this process has just made of that test. The user's files are left as they are.
    """
    subject = subject_behind(new)
    if not subject or not subject.folder or not isinstance(new, Replay) or golden.fingerprints is None:
        return None
    originals = Originals(subject.folder, golden.fingerprints, new.fingerprints or {})
    try:
        subject = subject_of(subject.variant(golden.reader.header.scenario))
    except SimcoreError:
        return None
    return None if originals.missing else subject.with_files(originals.undoing(originals.hunks))


def run_beside(golden: Replay, new: Replay, subject: Subject, until: int) -> Replay:
    """Runs a variant of `new` up to a tick. It lists what is drawn only if pixels cannot decide."""
    old = golden.presentation
    by_pixels = draws_alike(old.canary, new.presentation.canary) and UNJUDGED not in old.pixels()
    with subject.start(Detail.TEST if by_pixels else Detail.GOLDEN) as playthrough:
        if until >= subject.scenario.ticks:
            return playthrough.finish()
        playthrough.play(subject.scenario.script, until)
        return playthrough.replay()


@dataclass(frozen=True)
class ExactBlame:
    edits: list[CodeEdit]  # Undoing these undoes the first difference,
    is_whole: bool  # and every other.
    is_smallest: bool  # Unless the trials ran out.
    tied: int  # How many other definitions had to be undone with them,
    others: int  # and how many definitions and files did not.
    noticeable: int  # Undoing so many of the first edits gives back the picture and sound. 0 if none do.
    stops_fault: bool  # Whether the edits are only those that made the run fail part-way.


class CodeTrials:
    """`new` is a run of the golden's own scenario, by `subject`. `suspects` come likeliest first."""

    def __init__(
        self,
        golden: Replay,
        new: Replay,
        subject: Subject,
        suspects: Sequence[CodeEdit],
        tolerance: Tolerance,
    ) -> None:
        assert subject.folder
        self._golden, self._new, self._subject, self._tolerance = golden, new, subject, tolerance
        self._fingerprints = golden.fingerprints or {}, new.fingerprints or {}
        self._originals = Originals(subject.folder, *self._fingerprints)
        self._ties = Ties(self._originals.diffs)
        self._ranks = {edit.path: rank for rank, edit in enumerate(suspects)}
        self._tried: dict[_Hunks, tuple[int, Replay | None]] = {}  # With the tick that each was to reach.
        self._runs = 0
        self._goal: _Goal = "state"

    def blame(self, left: Grade | None) -> ExactBlame | None:
        """Explains a first difference, if given, and then the rest. None if the old code does not undo it.

        What the player can notice is explained first, since a feature also brings many edits to mere state.
        Of a run that failed part-way, only that is explained.
        """
        ticks = self._subject.scenario.ticks
        seen: list[Hunk] = []
        unseen: list[Hunk] = []
        is_whole = False
        is_cut = self._new.outcome == "undecided" and self._new.ticks < min(ticks, self._golden.ticks)
        while not is_whole and self._originals.hunks and not (is_cut and seen):
            is_noticed = not unseen and left is not None and left.shown.differs
            self._goal = "fault" if is_cut else "senses" if is_noticed else "state"
            if not (found := self._explain(seen + unseen, left)):
                break
            (unseen if self._goal == "state" else seen).extend(found)
            trial = self._run(seen + unseen, ticks, last=True)
            left = grade(self._golden, trial, self._tolerance) if trial else None
            is_whole = left is not None and left.first is None
            if trial and is_whole and unseen:  # A short trial may count what a whole run shows is a rename.
                unseen = self._smallest(_by_owner(unseen), seen, trial, ticks, may_be_one=False)
        if not (edits := self._edits(seen + unseen)):
            return None
        undone, every = (
            {h.owner for h in hunks} for hunks in (self._ties.closure(seen + unseen), self._originals.hunks)
        )
        counts = len(undone) - len(edits), len(every - undone)
        looks_same = left is not None and not left.shown.differs
        noticeable = sum(edit.path in {hunk.owner for hunk in seen} for edit in edits) if looks_same else 0
        return ExactBlame(edits, is_whole, self._runs < MAX_RUNS, *counts, noticeable, is_cut)

    def _explain(self, known: list[Hunk], left: Grade | None) -> list[Hunk]:
        """Finds the definitions to undo besides the known hunks, and then the hunks within them."""
        until, undone = self._horizon(known, left), self._ties.closure(known)
        active = [hunk for hunk in self._originals.hunks if hunk not in undone and self._may_act(hunk, until)]
        if not active or not (before := self._run([*known, *active], until)):
            return []
        if not self._same(until, before, self._golden):
            return []
        found = self._smallest(_by_owner(active), known, before, until, may_be_one=True)
        hunks = [[hunk] for hunk in self._ties.closure(found) - undone]
        return self._smallest(hunks, known, before, until, len({hunk.owner for hunk in found}) == 1)

    def _smallest(
        self, groups: list[list[Hunk]], known: list[Hunk], before: Replay, until: int, may_be_one: bool
    ) -> list[Hunk]:
        groups.sort(key=self._rank)

        def run(numbers: Collection[int]) -> Replay | None:
            return self._run([*known, *(hunk for number in numbers for hunk in groups[number])], until)

        after = self._run(known, until) if known else self._new
        trials = Trials(
            len(groups), before, after, self._tolerance, run, MAX_RUNS, partial(self._same, until)
        )
        return [hunk for number in trials.smallest_set(may_be_one) for hunk in groups[number]]

    def _rank(self, hunks: list[Hunk]) -> tuple[object, ...]:
        """A rename comes last, and an edit that takes others with it comes after those."""
        first, taken = hunks[0], len(self._ties.closure(hunks)) - len(hunks)
        suspicion = self._ranks.get(first.owner, len(self._ranks))
        return (
            all(map(self._ties.is_rename, hunks)),
            taken,
            suspicion,
            first.owner,
            first.line,
            first.old.lines,
        )

    def _may_act(self, hunk: Hunk, until: int) -> bool:
        sides = zip(self._fingerprints, (hunk.old.owner or hunk.owner, hunk.owner), strict=True)
        ticks = [side[owner].first_tick for side, owner in sides if owner in side]
        return not hunk.in_body or any(tick is not None and tick <= until for tick in ticks)

    def _same(self, until: int, trial: Replay, other: Replay) -> bool:
        is_long = min(trial.ticks, other.ticks) >= min(until, self._golden.ticks)
        if self._goal == "fault":
            return is_long
        if self._goal == "senses" and is_long:
            first = compare_presentation(other, trial).first
        else:
            first = grade(other, trial, self._tolerance).first
        return first is None or until < min(first.tick, self._subject.scenario.ticks)

    def _horizon(self, known: list[Hunk], found: Grade | None) -> int:
        """Returns how far trials must run to show a difference."""
        ticks = self._subject.scenario.ticks
        if self._goal == "fault":
            return min(self._new.ticks + _TICKS_PAST, ticks)
        first = found and (found.shown.first if self._goal == "senses" else found.first)
        # Past half way, a trial to the end saves the run that would confirm it.
        if first and (until := first.tick + _TICKS_PAST) * 2 <= ticks:
            trial = self._run(known, until) if known or self._goal == "state" else self._new
            if not (trial and self._same(until, trial, self._golden)):
                return until
        return ticks

    def _run(self, hunks: Collection[Hunk], until: int, last: bool = False) -> Replay | None:
        """Returns None if the game fails so, or if no runs are left."""
        key = self._ties.closure(hunks)
        if self._tried.get(key, (-1, None))[0] < until:
            if self._runs >= MAX_RUNS and not last:
                return None
            self._runs += 1
            self._tried[key] = until, None
            with suppress(SimcoreError), interrupt_hung_handlers(_HANG_SECONDS):
                if subject := self._subject.with_files(self._originals.undoing(key)):
                    self._tried[key] = until, run_beside(self._golden, self._new, subject, until)
        return self._tried[key][1]

    def _edits(self, hunks: list[Hunk]) -> list[CodeEdit]:
        old, new = self._fingerprints
        edits: dict[str, CodeEdit] = {}
        for hunk in [hunk for hunk in hunks if not self._ties.is_rename(hunk)] or hunks:
            edit = CodeEdit(hunk.owner, old.get(hunk.old.owner or hunk.owner), new.get(hunk.owner))
            edit = edits.get(hunk.owner, edit)
            lines = {*edit.lines, hunk.line} - {0}
            edits[hunk.owner] = replace(edit, lines=tuple(sorted(lines)))
        return list(edits.values())


def _by_owner(hunks: list[Hunk]) -> list[list[Hunk]]:
    groups: dict[str, list[Hunk]] = {}
    for hunk in hunks:
        groups.setdefault(hunk.owner, []).append(hunk)
    return list(groups.values())
