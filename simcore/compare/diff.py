"""`diff`: the verdict on two runs, with its cause and its explanation."""

import os
from collections.abc import Iterable
from dataclasses import asdict
from functools import cached_property
from typing import Any

from simcore.compare.causes import Causes
from simcore.compare.descriptions import describe_effect_and_start, describe_exact_blame
from simcore.compare.events import EventChange
from simcore.compare.exact_blame import LIKELIEST, CodeTrials
from simcore.compare.explanation import Finding, findings, notes
from simcore.compare.formatting import truncate
from simcore.compare.presentation import PresentationDiff
from simcore.compare.timing import Retiming
from simcore.compare.verdicts import Divergence, Tolerance, Verdict
from simcore.errors import Fault, SimcoreError, one_line
from simcore.files import FilePath
from simcore.probe.masking import MASK
from simcore.replay.replay import Replay, run_so_far
from simcore.replay.run import Run, VarKey
from simcore.replay.trace_reader import load_run
from simcore.runner.expectations import ending
from simcore.subjects.protocol import Subject
from simcore.usercode.fingerprints import file_of

_BEFORE_A_FAULT = ("chance", "picture", "sound", "first", "state", "code", "blame")  # Labels.
_ON_EDITS = ("changed", "blame")
_SLOW_FAULTS = ("hang", "stall", "TimeoutError")  # Every trial might wait as long.


def diff(
    a: Run | FilePath, b: Run | FilePath, *, tolerance: float = 0.01, angle_tolerance: float = 0.01
) -> "Diff":
    """Compares two replays or traces, or the files that hold them. `a` is the old one."""
    return Diff(_as_run(a), _as_run(b), Tolerance(tolerance, angle_tolerance))


def _as_run(given: Run | FilePath) -> Run:
    if isinstance(given, str | os.PathLike):
        return load_run(given)
    if not isinstance(given, Run):
        raise SimcoreError(f"diff takes replays, traces or their paths, not a {type(given).__name__}")
    return given


class Diff:
    """The difference of `b` from `a`. `str()` explains it. Blame is worked out when first asked for."""

    def __init__(self, a: Run, b: Run, tolerance: Tolerance, try_code: bool = True) -> None:
        self.a, self.b, self._tolerance = a, b, tolerance
        self._causes = Causes(a, b, tolerance, try_code)
        self._grade = self._causes.grade

    @property
    def verdict(self) -> Verdict:
        return self._grade.verdict

    @property
    def first(self) -> Divergence | None:
        """The first `tick`, `body` and `field` that differ, with the values `a` and `b`."""
        return self._grade.first

    @property
    def noticeable(self) -> bool:
        """Whether the picture or the sound differs."""
        return self._grade.shown.differs

    @property
    def notes(self) -> list[str]:
        """Sentences on what differs and does not count, and on what was not compared."""
        return list(map(one_line, notes(self._grade)))

    @property
    def events(self) -> list[EventChange]:
        """Each event that is gained, lost or retimed: its `type`, `bodies` and ticks `a` and `b`."""
        return self._grade.events

    @property
    def rejoin(self) -> int | None:
        """The tick from which runs that were apart stay within the tolerance."""
        motion = self._grade.motion
        return motion.apart[1] + 1 if motion and motion.apart and motion.apart[1] != motion.last else None

    @property
    def shift(self) -> int | None:
        """The ticks by which an otherwise equal play is late, in all; negative if it is early."""
        return self._causes.retiming.shift if self._causes.retiming else None

    @property
    def changed(self) -> list[str]:
        """The inputs that differ, as dotted paths, and the code that does, as in `rules.py:stomp`."""
        inputs = dict.fromkeys(path for edit in self._causes.edits for path in edit.paths)
        return [*inputs, *(edit.path for edit in self._causes.code_edits)]

    @property
    def blamed(self) -> list[str]:
        """Those of `changed` that make a difference: the code, and then the inputs, the worst first."""
        inputs = [path for blamed in self._causes.blamed_edits or () for path in blamed.edit.paths]
        return list(dict.fromkeys([*(edit.path for edit in self._causes.blamed_code), *inputs]))

    @cached_property
    def cause(self) -> str | None:
        """The edits or the change of build that do the most, in a line; None if nothing says."""
        edits = self._causes.blamed_edits or []
        worst = [str(blamed.edit) for blamed in edits if blamed.severity == edits[0].severity]
        exact = self._causes.exact_blame
        code = list(map(str, exact.noticed if exact else self._causes.blamed_code))
        code[:LIKELIEST] = sorted(code[:LIKELIEST])  # Tests with one cause may meet its edits in any order.
        return one_line("; ".join(filter(None, [self._causes.build, *truncate([*code, *worst], 3)]))) or None

    @property
    def summary(self) -> str:
        """The verdict and its main reason, in a line."""
        if self.first is None:
            return f"identical: {ending(self.b)}"
        if retiming := self._causes.retiming:
            return f"{self.verdict}: {retiming}" + (
                f", from tick {retiming.delays[0].tick}" if len(retiming.delays) == 1 else ""
            )
        return one_line(f"{self.verdict}: {describe_effect_and_start(self._grade)}")

    @cached_property
    def explanation(self) -> str:
        return _as_text(self.summary, findings(self._causes, self._tolerance))

    def to_data(self) -> dict[str, Any]:
        """Returns the data that `simcore diff --json` prints."""
        return {
            "verdict": self.verdict,
            "first": self.first and asdict(self.first),
            "noticeable": self.noticeable,
            "notes": self.notes,
            "shift": self.shift,
            "rejoin": self.rejoin,
            "events": [asdict(change) | {"bodies": list(change.bodies)} for change in self.events],
            "changed": self.changed,
            "blamed": self.blamed,
            "cause": self.cause,
            "explanation": self.explanation,
        }

    def __str__(self) -> str:
        return self.explanation

    def __repr__(self) -> str:
        return f"<Diff {self.summary}>"


def _as_text(heading: str, found: Iterable[Finding]) -> str:
    lines = [heading]
    for label, texts in found:
        lines += (f"  {'' if n else label:<9}{text}" for n, text in enumerate(filter(None, texts)))
    return "\n".join(map(one_line, lines))


def explain_fault(
    fault: Fault, golden: Run, subject: Subject, tolerance: Tolerance
) -> tuple[list[str], Diff | None]:
    """Says how a run that failed had already differed, and which edit made it fail. Returns that Diff too."""
    so_far, exact, parts = run_so_far(fault), None, []
    is_games = fault.quit or (fault.cause and not fault.cause.startswith(_SLOW_FAULTS))
    if isinstance(golden, Replay) and subject.folder and is_games:
        exact = CodeTrials(golden, so_far, subject.starting_as(golden), [], tolerance, fault).blame(None)
    found = Diff(golden, so_far, tolerance, try_code=False) if so_far else None
    if found and found.first and found.first.tick <= found.b.ticks:
        lines = [one for one in findings(found._causes, tolerance) if not (exact and one[0] in _ON_EDITS)]
        if retiming := retiming_of(found):
            parts.append(_as_text(f"With its script retimed, it is {retiming}.", lines))
        else:
            heading = f"Before that, the run differs from its golden at tick {found.first.tick}:"
            parts.append(_as_text(heading, (one for one in lines if one[0] in _BEFORE_A_FAULT)))
    if exact:
        lines = [("changed", list(map(str, exact.edits))), ("blame", describe_exact_blame(exact))]
        parts.append(_as_text("The golden's code does not fail so:", lines))
    return parts, found


def lost_names(found: Diff) -> str | None:
    """Says what the scenario watches that only the old run has."""
    return found._grade.error


def blamed_lines(found: Diff) -> list[tuple[str, int | None]]:
    """Returns the file and the line of each edit to code or data that is blamed."""
    return [
        (file_of(edit.path, known), line if edit.new and known.kind != "data" else None)
        for edit in found._causes.blamed_code
        if (known := edit.new or edit.old)
        for line in edit.lines or [edit.line]
    ]


def retiming_of(found: Diff) -> Retiming | None:
    return found._causes.retiming


def has_uncompared_variables(found: Diff) -> bool:
    """Tells whether one run is a trace that lacks some of the other's variables."""
    return bool(found._grade.variables.uncompared)


def presentation_diff(found: Diff) -> PresentationDiff:
    return found._grade.shown


def exposed_secrets(found: Diff) -> list[VarKey]:
    """Returns the variables that the old run has in clear text, and that are masked now."""
    return [
        (one.body, one.field.removeprefix("vars."))
        for one in found._grade.variables.masked
        if one.a not in (None, "") and MASK not in f"{one.body}{one.field}{one.a}"
    ]


def is_only_rules_change(found: Diff) -> bool:
    """Tells whether a new version of simcore's rules made the difference, and no edit of the user's."""
    return found._causes.rules_changed and not found.blamed
