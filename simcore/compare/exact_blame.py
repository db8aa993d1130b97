"""Finds which edits to code and data make a test fail, by running the game with some of them undone."""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf
from typing import Literal

from simcore.compare.code import CodeEdit
from simcore.compare.formatting import progress
from simcore.compare.grading import Grade, grade
from simcore.compare.presentation import compare_presentation
from simcore.compare.suspects import is_presenter, near_fault
from simcore.compare.verdicts import Tolerance
from simcore.errors import Fault, SimcoreError
from simcore.probe.picture.messages import UNJUDGED, draws_alike
from simcore.replay.replay import Replay
from simcore.replay.run import Run
from simcore.subjects import subject_behind, subject_of
from simcore.subjects.protocol import Detail, Subject
from simcore.usercode.hangs import interrupt_hung_handlers
from simcore.usercode.hunks import Hunk, Ties
from simcore.usercode.originals import Originals, fingerprints_now

MAX_RUNS = 24  # Each starts the user's game.
LIKELIEST = 3  # So many edits are tried alone first, and are named if the search cannot tell.
_FEW = 6  # With no more edits left than this, later differences are explained too.
_TICKS_PAST = 30  # How far a trial runs beyond the difference, which an edit may only put off.
_HANG_SECONDS = 30  # A mix of old and new rules may loop for ever.

_Edit = list[Hunk]  # All those of one definition or file, or a single one.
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


def run_beside(golden: Replay, new: Replay | None, subject: Subject, until: int) -> Replay:
    """Runs a variant of `new` up to a tick. It lists what is drawn only if pixels cannot decide."""
    old = golden.presentation
    by_pixels = new and draws_alike(old.canary, new.presentation.canary) and UNJUDGED not in old.pixels()
    with subject.start(Detail.TEST if by_pixels else Detail.GOLDEN) as playthrough:
        if until >= subject.scenario.ticks:
            return playthrough.finish()
        playthrough.play(subject.scenario.script, until)
        return playthrough.replay()


@dataclass(frozen=True)
class ExactBlame:
    edits: list[CodeEdit]  # Each makes a difference. That of the first is noticed soonest.
    companions: list[CodeEdit]  # The game does not run unless these are undone too, or only `edits` use them.
    others: int  # How many other definitions and files differ.
    left: Grade | None  # What still differs once all those are undone. None if the game then fails later.
    goal: _Goal  # What undoing the first of them achieves.
    unseen: int  # So many of the last edits change only the state, though others change more.
    is_guess: bool  # Whether the trials ran out, so that `edits` are only the likeliest of both lists.

    @property
    def noticed(self) -> list[CodeEdit]:
        return self.edits[: len(self.edits) - self.unseen]


class _OutOfRuns(Exception):
    pass


class CodeTrials:
    """`new` is a run by `subject`, up to any `fault`. `suspects` come likeliest first."""

    def __init__(
        self,
        golden: Replay,
        new: Replay | None,
        subject: Subject,
        suspects: Sequence[CodeEdit],
        tolerance: Tolerance,
        fault: Fault | None = None,
    ) -> None:
        assert subject.folder
        self._golden, self._new, self._subject, self._tolerance = golden, new, subject, tolerance
        self._fault = fault
        old = golden.fingerprints or {}
        self._fingerprints = old, (new.fingerprints or {}) if new else fingerprints_now(subject.folder, old)
        self._originals = Originals(subject.folder, *self._fingerprints)
        self._ties = Ties(self._originals.diffs)
        suspects = near_fault(self._edits(self._originals.hunks), fault) if fault else suspects
        self._ranks = {edit.path: rank for rank, edit in enumerate(suspects)}
        self._roles = {edit.path: edit.role for edit in suspects if is_presenter(edit)}
        self._ticks = subject.scenario.ticks
        self._tried: dict[tuple[frozenset[Hunk], bool], tuple[int, Replay | SimcoreError | None]] = {}
        self._runs = 0
        self._goal: _Goal = "state"
        self._until = 0  # How far the trials of one difference run.
        self._undone: list[Hunk] = []  # In every further trial.
        self._enough: list[_Edit] = []  # The fewest edits so far whose undoing ends this difference.

    def blame(self, left: Grade | None) -> ExactBlame | None:
        """Explains the first difference of a grade, or of all. None if the old code does not undo it.

        What the player can notice comes first, since a feature also brings many edits to mere state.
        Of a run that failed part-way, only that is explained.
        """
        goals, is_cut = list[_Goal](), self._fault is not None
        causes: dict[Hunk, _Goal] = {}
        is_guess = False
        while not goals or (left and left.first and not (is_cut or is_guess) and len(self._rest()) <= _FEW):
            is_noticed = "state" not in goals and left and left.shown.differs
            goals.append("fault" if is_cut else "senses" if is_noticed else "state")
            self._goal, self._enough = goals[-1], []
            try:
                found = self._explain(left)
            except _OutOfRuns:
                if causes or not self._enough:
                    break
                likeliest = sorted(self._enough, key=lambda edit: self._suspicion(edit[0].owner))
                found, is_guess = _hunks(likeliest[:LIKELIEST]), True
            if not found:
                break
            causes |= dict.fromkeys(found, self._goal)
            self._undone += _hunks(self._enough)
            trial = self._run(self._undone, self._ticks, with_state=True)
            left = grade(self._golden, trial, self._tolerance) if isinstance(trial, Replay) else None
        if not causes:
            return None
        edits, companions = self._sorted_out(list(causes))
        noticed = {hunk.owner for hunk, goal in causes.items() if goal != "state"}
        unseen = sum(edit.path not in noticed for edit in edits) if noticed and "state" in goals else 0
        others = {hunk.owner for hunk in _hunks(self._rest())} - {edit.path for edit in edits + companions}
        return ExactBlame(edits, companions, len(others), left, goals[0], unseen, is_guess)

    def _explain(self, left: Grade | None) -> list[Hunk]:
        """Finds the definitions to undo, then those of them that are causes, and then their hunks."""
        self._set_horizon(left)
        active = [acting for edit in self._rest() if (acting := list(filter(self._may_act, edit)))]
        if not active or not self._suffices(active):
            return []
        needed = self._fewest(active, [])
        if self._goal == "state" and len(needed) > 1 and self._until < self._ticks:
            until, self._until = self._until, self._ticks  # A whole run may show that one is a rename.
            if self._suffices(needed):
                needed = self._fewest(needed, [])
            else:
                self._until = until
        # An edit is a cause if the run differs when it alone stays, and bound to others if the game fails.
        starts = [(self._first_difference(_without(needed, edit)), edit) for edit in needed]
        timed = sorted((pair for pair in starts if pair[0] is not None), key=lambda pair: pair[0] or 0)
        causes = [edit for _, edit in timed]
        bound = sorted(_without(needed, *causes), key=lambda edit: self._suspicion(edit[0].owner))
        if not causes:
            causes, bound = bound, []
        with suppress(_OutOfRuns):  # Whole definitions will do then.
            if bound and (tick := self._first_difference(causes)) is not None:  # They run, all together.
                causes, bound = (causes, []) if tick == inf else (causes + bound[:1], bound[1:])
            self._enough = causes + bound
            hunks = self._ties.closure(_hunks(causes)) - self._ties.closure(self._undone + _hunks(bound))
            places = {edit[0].owner: place for place, edit in enumerate(causes)}
            causes = self._fewest([[hunk] for hunk in hunks], bound)
            causes.sort(key=lambda edit: places.get(edit[0].owner, len(places)))
        return _hunks(causes)

    def _fewest(self, edits: list[_Edit], beside: list[_Edit]) -> list[_Edit]:
        """Returns those of `edits` that must be undone with `beside`, given that undoing all is enough.

        The shortest start of the list that is enough ends in one that is needed. So it goes on, by bisection.
        """
        edits, needed = sorted(edits, key=self._rank), list[_Edit]()

        def suffices(some: list[_Edit]) -> bool:
            if found := self._suffices(some + beside):
                self._enough = some + beside
            return found

        self._enough = edits + beside
        for edit in edits[:LIKELIEST]:
            if suffices([edit]):
                return [edit]
        while edits and not (needed and suffices(needed)):
            low, high = 0, len(edits)
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (low, middle) if suffices(edits[:middle] + needed) else (middle, high)
            edits, needed = edits[:low], [edits[low], *needed]
        for edit in needed[:]:  # Half of a refactor does harm, so a cut through it makes both halves needed.
            if len(needed) > 1 and suffices(fewer := _without(needed, edit)):
                needed = fewer
        return needed

    def _rest(self) -> list[_Edit]:
        """Returns the edits that are not yet undone."""
        undone, edits = self._ties.closure(self._undone), dict[str, _Edit]()
        for hunk in self._originals.hunks:
            if hunk not in undone:
                edits.setdefault(hunk.owner, []).append(hunk)
        return list(edits.values())

    def _rank(self, edit: _Edit) -> tuple[object, ...]:
        """A rename comes last, and an edit that takes others with it comes after those."""
        first, taken = edit[0], len(self._ties.closure(edit)) - len(edit)
        is_rename = all(map(self._ties.is_rename, edit))
        return is_rename, taken, self._suspicion(first.owner), first.line, first.old.lines

    def _suspicion(self, path: str) -> tuple[int, str]:
        return self._ranks.get(path, len(self._ranks)), path

    def _may_act(self, hunk: Hunk) -> bool:
        sides = zip(self._fingerprints, (hunk.old.owner or hunk.owner, hunk.owner), strict=True)
        ticks = [side[owner].first_tick for side, owner in sides if owner in side]
        is_known = self._new is not None
        return not (hunk.in_body and is_known) or any(t is not None and t <= self._until for t in ticks)

    def _set_horizon(self, found: Grade | None) -> None:
        first = found and (found.shown.first if self._goal == "senses" else found.first)
        tick = (self._fault.tick or 0) if self._fault else first.tick if first else inf
        self._until = int(min(tick + _TICKS_PAST, self._ticks))
        # Past half way, a trial to the end saves the run that would confirm it. A short run may also pass,
        # since state is matched by what it does over the whole run.
        if self._goal == "state" and (self._until * 2 > self._ticks or self._suffices([])):
            self._until = self._ticks

    def _suffices(self, edits: list[_Edit]) -> bool:
        return self._first_difference(edits) == inf

    def _first_difference(self, edits: list[_Edit]) -> float | None:
        """Returns its tick with these undone: infinity if past the horizon, or None if the game fails."""
        until = self._until
        if self._runs >= MAX_RUNS:
            raise _OutOfRuns
        trial = self._run(self._undone + _hunks(edits), until, self._goal == "state")
        if not isinstance(trial, Replay):
            return inf if self._fault and _is_further(trial, self._fault) else None
        if self._goal == "state":
            first = grade(self._golden, trial, self._tolerance).first
        elif trial.ticks < min(until, self._golden.ticks):
            return trial.ticks
        else:
            first = compare_presentation(self._golden, trial).first if self._goal == "senses" else None
        return first.tick if first and min(first.tick, self._ticks) <= until else inf

    def _run(self, hunks: Collection[Hunk], until: int, with_state: bool) -> Replay | SimcoreError | None:
        key = self._ties.closure(hunks), with_state
        if self._tried.get(key, (-1, None))[0] < until:
            self._runs += 1
            progress.info("finding the edit to blame: run %d of at most %d", self._runs, MAX_RUNS + 1)
            try:
                with interrupt_hung_handlers(_HANG_SECONDS):
                    base = self._subject if with_state else _without_state(self._subject)
                    subject = base.with_files(self._originals.undoing(key[0]))
                    trial = run_beside(self._golden, self._new, subject, until) if subject else None
                    self._tried[key] = until, trial
            except SimcoreError as error:
                self._tried[key] = until, error
        return self._tried[key][1]

    def _sorted_out(self, causes: list[Hunk]) -> tuple[list[CodeEdit], list[CodeEdit]]:
        """Returns the edits to blame, and those that go with them."""
        old, new = self._fingerprints
        edits = self._edits([hunk for hunk in causes if not self._ties.is_rename(hunk)] or causes)
        tied = self._edits(
            hunk for hunk in self._ties.closure(self._undone) if not self._ties.is_rename(hunk)
        )
        added = [CodeEdit(path, None, new[path]) for path in self._roles if path in new and path not in old]
        paths = {edit.path for edit in edits}
        rest = {edit.path: edit for edit in added + tied if edit.path not in paths}
        companions = [
            replace(rest[path], role=self._roles.get(path, "")) for path in sorted(rest, key=self._suspicion)
        ]
        if len(companions) > _FEW and companions[0].role and len(edits) < LIKELIEST:
            edits.append(
                companions.pop(0)
            )  # In a rewrite, the edit that was undone may only call the new code.
        return edits, companions

    def _edits(self, hunks: Iterable[Hunk]) -> list[CodeEdit]:
        old, new = self._fingerprints
        edits: dict[str, CodeEdit] = {}
        for hunk in hunks:
            edit = CodeEdit(hunk.owner, old.get(hunk.old.owner or hunk.owner), new.get(hunk.owner))
            edit = edits.get(hunk.owner, edit)
            lines = {*edit.lines, hunk.line} - {0}
            edits[hunk.owner] = replace(edit, lines=tuple(sorted(lines)))
        return list(edits.values())


def _hunks(edits: list[_Edit]) -> list[Hunk]:
    return [hunk for edit in edits for hunk in edit]


def _without(edits: list[_Edit], *some: _Edit) -> list[_Edit]:
    return [edit for edit in edits if edit not in some]


def _is_further(error: SimcoreError | None, fault: Fault) -> bool:
    """Tells whether a trial failed later, and in another way. Undoing edits moves lines."""
    if not isinstance(error, Fault) or (error.tick or 0) <= (fault.tick or 0):
        return False
    return len({re.sub(r":\d+", "", one.cause) for one in (error, fault)}) > 1


def _without_state(subject: Subject) -> Subject:
    """Reading a program's state takes much of a trial's time, and only `win` and `lose` depend on it."""
    scenario = subject.scenario
    if not (program := scenario.program) or program.win or program.lose:
        return subject
    blind = program.model_copy(update={"ignore": ["*"], "watch": []})
    return subject_of(scenario.model_copy(update={"program": blind}))
