"""Works out why two runs differ: edits to the scenario, edits to the code, or another build of simcore."""

from contextlib import suppress
from functools import cached_property

from simcore.compare.blame import BlamedEdit, Trials
from simcore.compare.chance import ShiftedChance, shifted_chance
from simcore.compare.code import CodeEdit, code_edits
from simcore.compare.edits import Data, Edit, Edits
from simcore.compare.exact_blame import CodeTrials, ExactBlame
from simcore.compare.formatting import GOLDEN, NEW
from simcore.compare.grading import Grade, as_replays, grade, identical, same_state
from simcore.compare.suspects import suspects
from simcore.compare.timing import Retiming, find_retiming
from simcore.compare.verdicts import Divergence, Tolerance
from simcore.engine import RULES_VERSION
from simcore.errors import SimcoreError
from simcore.model.scenario import Scenario
from simcore.replay.replay import Replay
from simcore.replay.run import Run
from simcore.runner.resimulation import resimulate
from simcore.runner.simulation import run
from simcore.subjects import subject_behind, subject_of
from simcore.subjects.protocol import Subject
from simcore.usercode.originals import definitions_in

_MAX_RUNS = 100
_MAX_PROGRAM_RUNS = 8  # Each starts the user's game.


class Causes:
    """Grades two runs at once, and finds each kind of cause when it is first asked for."""

    def __init__(self, a: Run, b: Run, tolerance: Tolerance, try_code: bool) -> None:
        self._try_code = try_code
        self.a, self.b, self._tolerance = a, b, tolerance
        self.replays = as_replays(a, b)
        self.grade = grade(a, b, tolerance, exact=not same_state(a, b) and self._can_be_exact())

    @cached_property
    def retiming(self) -> Retiming | None:
        """The delays by which the second run is the first one's play, if code has changed its timing."""
        if not (self.replays and self.has_code and self.grade.first):
            return None
        found = find_retiming(*self.replays)
        return found[0] if found else None

    @cached_property
    def reproduced(self) -> list[Replay | None]:
        """For each side, a new simulation of it, if that gives the very same run."""
        return [rerun.new if rerun and rerun.is_same else None for rerun in self._reruns]

    @property
    def rules_changed(self) -> bool:
        """Whether the first run is of other rules of simcore's, and this simcore does not reproduce it."""
        if self.grade.verdict == "identical":
            return False
        if rerun := self._reruns[0]:
            return rerun.old.reader.header.rules != RULES_VERSION and not rerun.is_same
        # Only its old code could run it again, so any edit to code that ran may be the cause instead.
        edited = any(edit.first_tick is not None for edit in self.code_edits)
        return bool(self._program_rules_change()) and not edited

    @property
    def has_code(self) -> bool:
        return any(_has_code(side) for side in self.replays or ())

    @property
    def edits(self) -> list[Edit]:
        return self._edits.all if self._edits else []

    @cached_property
    def code_edits(self) -> list[CodeEdit]:
        return code_edits(*self.replays) if self.replays else []

    @cached_property
    def blamed_edits(self) -> list[BlamedEdit] | None:
        """The edits to the scenario that matter, worst first; None if that cannot be tried."""
        if not self.replays or not self.edits or self.grade.verdict == "identical":
            return []
        if not self.has_code:
            whole = self._grade_without_code()
            return self._trials(whole).blame(self.edits, whole) if whole else None
        if self._undone:
            whole = grade(self._undone, self.b, self._tolerance)
            found = self._trials(whole).blame(self.edits, whole)
        elif self.rules_changed and not self.b.live_scenario:
            return None
        elif len(self.edits) == 1 and not self.code_edits and not self.rules_changed:
            found = [BlamedEdit(self.edits[0], self.grade)]
        else:  # The old scenario does not run with the code as it is, or there is no code to run.
            found = self._trials(self.grade).blame_singly(self.edits)
        # A caller's own loop stops when the game ends, so there the run's length is an effect.
        by_length = self.grade.first is not None and self.grade.first.field == "ticks"
        return [blamed for blamed in found if blamed.edit.path != "ticks" or by_length]

    @cached_property
    def code_effect(self) -> Grade | None:
        """The difference that is not the scenario's, nor simcore's; None if there is none."""
        if not self.has_code or self.grade.verdict == "identical":
            return None
        found = grade(self.a, self._undone, self._tolerance) if self._undone else self.grade
        rerun = self._reruns[0]
        if found.first is None or rerun is None or rerun.is_same:
            return found if found.first else None
        # The old run moves by itself on this build, so only a difference before that is the code's.
        moved = grade(self.a, rerun.new, self._tolerance).first if rerun.new else None
        return found if moved and found.first.tick < moved.tick else None

    @cached_property
    def blamed_code(self) -> list[CodeEdit]:
        """The edits to code and data that matter, or where that cannot be tried, those that may."""
        if self.exact_blame:
            return self.exact_blame.edits
        unexplained = self.code_effect and not (self._suspects or self.blamed_edits or self.build)
        return self.code_edits if unexplained else self._suspects

    @cached_property
    def exact_blame(self) -> ExactBlame | None:
        """What undoing the edits to code shows; None unless git has the old code, and it may be run."""
        subject, effect = self._with_old_scenario, self.code_effect
        if not (
            subject
            and subject.folder
            and effect
            and effect.first
            and (runs := as_replays(effect.a, effect.b))
        ):
            return None
        # If the old scenario does not run with today's code, the first difference may be the scenario's.
        is_codes = self._undone or all(edit.path == "ticks" for edit in self.edits)
        trials = CodeTrials(
            *runs, subject, self._suspects_at(effect.shown.first or effect.first), self._tolerance
        )
        return trials.blame(effect if is_codes else None)

    @cached_property
    def chance(self) -> ShiftedChance | None:
        runs = as_replays(effect.a, effect.b) if (effect := self.code_effect) else None
        return shifted_chance(*runs, self._with_old_scenario, self._tolerance) if runs else None

    @cached_property
    def _suspects(self) -> list[CodeEdit]:
        if not (effect := self.code_effect):
            return []
        # What only one run has would pass, if nothing else differed.
        is_name = effect.first in effect.variables.one_sided or (
            effect.first and effect.first.field == "present"
        )
        return self._suspects_at((is_name and effect.shown.first) or effect.first)

    def _suspects_at(self, first: Divergence | None) -> list[CodeEdit]:
        if not (first and self.code_effect and self.replays and self.code_edits):
            return []
        folder = subject.folder if (subject := subject_behind(self.b)) else None
        code = definitions_in(folder, self.replays[1].fingerprints or {}) if folder else []
        return suspects(self.code_edits, self.code_effect, first.tick, code)

    @property
    def _with_old_scenario(self) -> Subject | None:
        """Today's code with the first run's scenario, for trials."""
        subject = subject_behind(self.b) if self._try_code else None
        if not (subject and self.replays and self.edits):
            return subject
        with suppress(SimcoreError):
            return subject_of(subject.variant(self.replays[0].reader.header.scenario))
        return None

    @cached_property
    def build(self) -> str | None:
        """Explains why a replay differs from a new simulation of itself."""
        if self.grade.verdict == "identical":
            return None
        causes = []
        for which, side, rerun in zip((GOLDEN, NEW), (self.a, self.b), self._reruns, strict=True):
            if not side.complete:
                causes.append(f"the {which}'s file is cut short")
            elif rerun and not rerun.is_same:
                causes.append(rerun.why_it_differs(f"the {which}"))
        return "; ".join(causes or self._program_rules_change() + self._program_environment()) or None

    def _program_rules_change(self) -> list[str]:
        rules = [side.reader.header.rules for side in self.replays or ()]
        if any(self._reruns) or len(set(rules)) < 2:
            return []
        return [f"simcore changed how programs run: their rules version {rules[0]} → {rules[1]}"]

    def _program_environment(self) -> list[str]:
        old, new = self.a.program_facts, self.b.program_facts
        keys = [key for key in ("library", "python") if old and new and old.get(key) != new.get(key)]
        return [f"the program's {key} changed: {old.get(key)} → {new.get(key)}" for key in keys]

    @cached_property
    def _reruns(self) -> "list[_Rerun | None]":
        """Simulates each side again. Gives None for one that simcore cannot: a trace, or a program's run."""
        return [
            _Rerun(run) if isinstance(run, Replay) and run.can_resimulate else None
            for run in (self.a, self.b)
        ]

    def _can_be_exact(self) -> bool:
        """Tells whether each side has unrounded poses, or can be simulated again for them."""
        return all(
            new or not run.pose_step for run, new in zip((self.a, self.b), self.reproduced, strict=True)
        )

    @cached_property
    def _edits(self) -> Edits | None:
        return Edits(*self.replays) if self.replays else None

    @cached_property
    def _undone(self) -> Replay | None:
        """The run of the old scenario with the code as it is now, if there are edits and it can be had."""
        return self._run(self._edits.undoing(range(len(self.edits)))) if self._edits and self.edits else None

    def _grade_without_code(self) -> Grade | None:
        """Grades the difference that the edits alone make, by running both scenarios on this build."""
        if all(self.reproduced):
            return self.grade
        a, b = (rerun and rerun.new for rerun in self._reruns)
        return grade(a, b, self._tolerance) if a and b else None

    def _trials(self, whole: Grade) -> Trials:
        ends = as_replays(whole.a, whole.b)
        edits = self._edits
        assert edits and ends
        limit = _MAX_RUNS if self._reruns[1] else _MAX_PROGRAM_RUNS
        return Trials(len(edits.all), *ends, self._tolerance, lambda n: self._run(edits.undoing(n)), limit)

    def _run(self, data: Data) -> Replay | None:
        """Runs a variant of the second scenario. The only code that it may run is what just made `b`."""
        subject = subject_behind(self.b)
        if not subject and self.replays and _has_code(self.replays[1]):
            return None
        try:
            plain = {**data, "game": None, "program": None}
            return run(subject.variant(data) if subject else Scenario.model_validate(plain))
        except SimcoreError:
            return None


def _has_code(replay: Replay) -> bool:
    named = replay.reader.header.scenario.get("game")
    return bool(named) or not replay.can_resimulate or replay.fingerprints is not None


class _Rerun:
    """A replay, and a new simulation of it; None if its scenario no longer runs."""

    def __init__(self, old: Replay) -> None:
        self.old = old
        self.new: Replay | None = None
        with suppress(SimcoreError):
            self.new = resimulate(old)
        self.is_same = self.new is not None and identical(old, self.new)

    def why_it_differs(self, name: str) -> str:
        then = self.old.reader.header
        if then.rules != RULES_VERSION:
            return (
                f"simcore changed: {name} was recorded under rules version {then.rules}, "
                f"and this is {RULES_VERSION}"
            )
        if self.new is None:
            return f"simcore changed: {name}'s scenario no longer runs"
        now = self.new.reader.header
        if then.engine != now.engine or then.canary != now.canary:
            return (
                f"another engine build: {name} was recorded on {then.engine.name} {then.engine.version} "
                f"with canary {then.canary}, and this has {now.canary}; "
                "`simcore doctor` tells which machine is off"
            )
        return f"simcore changed, or the file was altered: {name}'s own scenario gives another run here"
