"""`diff`: the verdict on two runs, with its cause and its explanation."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any

from simcore.compare import sentences
from simcore.compare.blame import Charge, blame
from simcore.compare.context import last_contact, last_input
from simcore.compare.edits import Edits
from simcore.compare.events import EventChange
from simcore.compare.grading import Grade, grade, identical, same_state
from simcore.compare.verdicts import Divergence, Tolerance, Verdict
from simcore.compare.words import few
from simcore.errors import SimcoreError
from simcore.files import FilePath
from simcore.replay.replay import Replay, reader_of
from simcore.replay.trace import Run, Trace
from simcore.replay.trace_reader import load_run
from simcore.runner.expectations import ending
from simcore.runner.simulation import run

_MOST_LINES = 8  # Of events, and of edits.


def diff(
    a: Run | FilePath, b: Run | FilePath, *, tolerance: float = 0.01, angle_tolerance: float = 0.01
) -> "Diff":
    """Compares two replays or traces, or the files that hold them. `a` is the old one."""
    return Diff(_loaded(a), _loaded(b), Tolerance(tolerance, angle_tolerance))


def _loaded(given: Run | FilePath) -> Run:
    if isinstance(given, str | os.PathLike):
        return load_run(given)
    if not isinstance(given, Replay | Trace):
        raise SimcoreError(f"diff takes replays, traces or their paths, not a {type(given).__name__}")
    return given


class Diff:
    """How `b` differs from `a`. `str()` explains it. Blame is worked out when it is first asked for."""

    def __init__(self, a: Run, b: Run, tolerance: Tolerance) -> None:
        self.a, self.b, self._tolerance = a, b, tolerance
        self._grade = grade(a, b, tolerance, exact=not same_state(a, b) and all(self._repeats))

    @property
    def verdict(self) -> Verdict:
        return self._grade.verdict

    @property
    def first(self) -> Divergence | None:
        """The first `tick`, `body` and `field` that differ, with the values `a` and `b`."""
        return self._grade.first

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
    def changed(self) -> list[str]:
        """The inputs that differ, as dotted paths. A trace holds none."""
        return list(dict.fromkeys(edit.path for edit in self._edits.all)) if self._edits else []

    @property
    def blamed(self) -> list[str]:
        """Those of `changed` that make a difference, the worst first."""
        return list(dict.fromkeys(charge.edit.path for charge in self._charges))

    @cached_property
    def cause(self) -> str | None:
        """The edits or the change of build that do the most, in a line; None if nothing says."""
        worst = [str(charge.edit) for charge in self._charges if charge.weight == self._charges[0].weight]
        return "; ".join(filter(None, [self._build, *few(worst, 3)])) or None

    @property
    def summary(self) -> str:
        """The verdict and its main reason, in a line."""
        if self.first is None:
            return f"identical: {ending(self.b)}"
        return f"{self.verdict}: {sentences.effect(self._grade)}, from tick {self.first.tick}"

    @cached_property
    def explanation(self) -> str:
        lines = [self.summary]
        for label, texts in self._findings():
            lines += (f"  {'' if n else label:<9}{text}" for n, text in enumerate(filter(None, texts)))
        return "\n".join(lines)

    def to_data(self) -> dict[str, Any]:
        """What `simcore diff --json` prints."""
        return {
            "verdict": self.verdict,
            "first": self.first and asdict(self.first),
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

    @cached_property
    def _again(self) -> list[Replay | None]:
        """What each side's scenario gives here and now. None for a trace, and for one that no longer runs."""
        return [_rerun(side) if isinstance(side, Replay) else None for side in (self.a, self.b)]

    @cached_property
    def _repeats(self) -> list[bool]:
        """For each side, whether it is all that we could know of it: a trace, or a replay that repeats."""
        return [
            isinstance(side, Trace) or (again is not None and identical(side, again))
            for side, again in zip((self.a, self.b), self._again, strict=True)
        ]

    @cached_property
    def _edits(self) -> Edits | None:
        return Edits(self.a, self.b) if isinstance(self.a, Replay) and isinstance(self.b, Replay) else None

    @cached_property
    def _today(self) -> Grade | None:
        """The difference that the edits alone make, on this build."""
        if self.verdict == "identical" or all(self._repeats):
            return self._grade
        a, b = self._again
        return grade(a, b, self._tolerance) if a and b else None

    @cached_property
    def _charges(self) -> list[Charge]:
        if self._edits and self._edits.all and self._today:
            return blame(self._edits, self._today, self._tolerance)
        return []

    @cached_property
    def _build(self) -> str | None:
        """Why a replay is not what its own scenario gives here."""
        if self.verdict == "identical":
            return None
        sides = zip(("first", "second"), (self.a, self.b), self._again, self._repeats, strict=True)
        causes = [
            _why_not(f"the {which} run", side, again)
            for which, side, again, repeats in sides
            if isinstance(side, Replay) and not repeats
        ]
        return "; ".join(causes) or None

    def _findings(self) -> Iterator[tuple[str, Sequence[str | None]]]:
        found, first = self._grade, self.first
        if first:
            if ending(self.a) != ending(self.b):
                yield "ending", [f"{ending(self.a)} → {ending(self.b)}"]
            yield "first", [sentences.parting(first)]
            if first.field == "hash" and found.motion and found.motion.first:
                first = found.motion.first
                yield "shows at", [sentences.parting(first)]
            yield from self._just_before(first)
            if found.motion:
                yield "motion", [sentences.course(found.motion, self._tolerance)]
            yield "events", few([sentences.event_change(change) for change in self.events], _MOST_LINES)
            if found.motion and not self._edits:
                yield "note", list(sentences.trace_notes(found.motion))
        yield "build", [self._build]
        if self._edits and self._edits.all:
            if len(self._edits.all) > 1 or not self._charges:
                yield "changed", few([str(edit) for edit in self._edits.all], _MOST_LINES)
            if self._today:
                yield "blame", sentences.charges(self._charges, len(self._edits.all))
        elif self._edits and first:
            yield "changed", ["nothing: the level and the script are the same"]

    def _just_before(self, first: Divergence) -> Iterator[tuple[str, list[str | None]]]:
        yield "input", [_both([last_input(again.scenario, first.tick) for again in self._again if again])]
        if first.body:
            sides = self.a, self.b
            # Only a run that can be simulated tells all its contacts; the silence of another means nothing.
            known = [s for s, ok in zip(sides, self._repeats, strict=True) if ok and isinstance(s, Replay)]
            contacts = [last_contact(side, first.body, first.tick, bool(known)) for side in known or sides]
            yield "contact", [_both(contacts)]


def _both(texts: list[str | None]) -> str | None:
    return " → ".join(text or "none" for text in dict.fromkeys(texts)) if any(texts) else None


def _rerun(replay: Replay) -> Replay | None:
    try:
        return run(replay.scenario)
    except SimcoreError:
        return None


def _why_not(name: str, replay: Replay, again: Replay | None) -> str:
    if not replay.complete:
        return f"{name}'s file is cut short"
    if again is None:
        return f"simcore changed: {name}'s scenario no longer runs"
    then, now = reader_of(replay).header, reader_of(again).header
    if then.rules != now.rules:
        return (
            f"simcore changed: {name} was recorded under rules version {then.rules}, and this is {now.rules}"
        )
    if then.engine != now.engine or then.canary != now.canary:
        return (
            f"another engine build: {name} was recorded on {then.engine.name} {then.engine.version} "
            f"with canary {then.canary}, and this has {now.canary}; "
            "`simcore doctor` tells which machine is off"
        )
    return f"simcore changed, or the file was altered: {name}'s own scenario gives another run here"
