"""`diff`: the verdict on two runs, with its cause and its explanation."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any

from simcore.compare import descriptions
from simcore.compare.blame import BlamedEdit, blame
from simcore.compare.context import last_contact, last_input
from simcore.compare.edits import Edits
from simcore.compare.events import EventChange
from simcore.compare.formatting import truncate
from simcore.compare.grading import Grade, grade, identical, same_state
from simcore.compare.verdicts import Divergence, Tolerance, Verdict
from simcore.errors import SimcoreError
from simcore.files import FilePath
from simcore.replay.replay import Replay, reader_of
from simcore.replay.trace import Run, Trace
from simcore.replay.trace_reader import load_run
from simcore.runner.expectations import ending
from simcore.runner.simulation import run

_MAX_LINES = 8  # Of events, and of edits.


def diff(
    a: Run | FilePath, b: Run | FilePath, *, tolerance: float = 0.01, angle_tolerance: float = 0.01
) -> "Diff":
    """Compares two replays or traces, or the files that hold them. `a` is the old one."""
    return Diff(_as_run(a), _as_run(b), Tolerance(tolerance, angle_tolerance))


def _as_run(given: Run | FilePath) -> Run:
    if isinstance(given, str | os.PathLike):
        return load_run(given)
    if not isinstance(given, Replay | Trace):
        raise SimcoreError(f"diff takes replays, traces or their paths, not a {type(given).__name__}")
    return given


class Diff:
    """The difference of `b` from `a`. `str()` explains it. Blame is worked out when first asked for."""

    def __init__(self, a: Run, b: Run, tolerance: Tolerance) -> None:
        self.a, self.b, self._tolerance = a, b, tolerance
        self._grade = grade(a, b, tolerance, exact=not same_state(a, b) and all(self._reproducible))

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
        return list(dict.fromkeys(blamed.edit.path for blamed in self._blamed_edits))

    @cached_property
    def cause(self) -> str | None:
        """The edits or the change of build that do the most, in a line; None if nothing says."""
        worst = [
            str(blamed.edit)
            for blamed in self._blamed_edits
            if blamed.severity == self._blamed_edits[0].severity
        ]
        return "; ".join(filter(None, [self._build_cause, *truncate(worst, 3)])) or None

    @property
    def summary(self) -> str:
        """The verdict and its main reason, in a line."""
        if self.first is None:
            return f"identical: {ending(self.b)}"
        return f"{self.verdict}: {descriptions.describe_effect(self._grade)}, from tick {self.first.tick}"

    @cached_property
    def explanation(self) -> str:
        lines = [self.summary]
        for label, texts in self._findings():
            lines += (f"  {'' if n else label:<9}{text}" for n, text in enumerate(filter(None, texts)))
        return "\n".join(lines)

    def to_data(self) -> dict[str, Any]:
        """Returns the data that `simcore diff --json` prints."""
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
    def _reruns(self) -> list[Replay | None]:
        """Runs each side's scenario again. Gives None for a trace, and for one that no longer runs."""
        return [_rerun(side) if isinstance(side, Replay) else None for side in (self.a, self.b)]

    @cached_property
    def _reproducible(self) -> list[bool]:
        """Tells for each side whether it is a trace, or a replay that a new run reproduces."""
        return [
            isinstance(side, Trace) or (rerun is not None and identical(side, rerun))
            for side, rerun in zip((self.a, self.b), self._reruns, strict=True)
        ]

    @cached_property
    def _edits(self) -> Edits | None:
        return Edits(self.a, self.b) if isinstance(self.a, Replay) and isinstance(self.b, Replay) else None

    @cached_property
    def _grade_on_this_build(self) -> Grade | None:
        """Grades the difference that the edits alone make, by running both scenarios on this build."""
        if self.verdict == "identical" or all(self._reproducible):
            return self._grade
        a, b = self._reruns
        return grade(a, b, self._tolerance) if a and b else None

    @cached_property
    def _blamed_edits(self) -> list[BlamedEdit]:
        if self._edits and self._edits.all and self._grade_on_this_build:
            return blame(self._edits, self._grade_on_this_build, self._tolerance)
        return []

    @cached_property
    def _build_cause(self) -> str | None:
        """Explains why a replay differs from a new run of its own scenario."""
        if self.verdict == "identical":
            return None
        sides = zip(("first", "second"), (self.a, self.b), self._reruns, self._reproducible, strict=True)
        causes = [
            _why_not_reproducible(f"the {which} run", side, rerun)
            for which, side, rerun, reproducible in sides
            if isinstance(side, Replay) and not reproducible
        ]
        return "; ".join(causes) or None

    def _findings(self) -> Iterator[tuple[str, Sequence[str | None]]]:
        found, first = self._grade, self.first
        if first:
            if ending(self.a) != ending(self.b):
                yield "ending", [f"{ending(self.a)} → {ending(self.b)}"]
            yield "first", [descriptions.describe_first_difference(first)]
            if first.field == "hash" and found.motion and found.motion.first:
                first = found.motion.first
                yield "shows at", [descriptions.describe_first_difference(first)]
            yield from self._context(first)
            if found.motion:
                yield "motion", [descriptions.describe_motion(found.motion, self._tolerance)]
            yield (
                "events",
                truncate([descriptions.describe_event_change(change) for change in self.events], _MAX_LINES),
            )
            if found.motion and not self._edits:
                yield "note", list(descriptions.trace_notes(found.motion))
        yield "build", [self._build_cause]
        if self._edits and self._edits.all:
            if len(self._edits.all) > 1 or not self._blamed_edits:
                yield "changed", truncate([str(edit) for edit in self._edits.all], _MAX_LINES)
            if self._grade_on_this_build:
                yield "blame", descriptions.describe_blame(self._blamed_edits, len(self._edits.all))
        elif self._edits and first:
            yield "changed", ["nothing: the level and the script are the same"]

    def _context(self, first: Divergence) -> Iterator[tuple[str, list[str | None]]]:
        yield (
            "input",
            [_join_sides([last_input(rerun.scenario, first.tick) for rerun in self._reruns if rerun])],
        )
        if first.body:
            sides = self.a, self.b
            # Only a run that can be simulated tells all its contacts; the silence of another means nothing.
            known = [
                s for s, ok in zip(sides, self._reproducible, strict=True) if ok and isinstance(s, Replay)
            ]
            contacts = [last_contact(side, first.body, first.tick, bool(known)) for side in known or sides]
            yield "contact", [_join_sides(contacts)]


def _join_sides(texts: list[str | None]) -> str | None:
    return " → ".join(text or "none" for text in dict.fromkeys(texts)) if any(texts) else None


def _rerun(replay: Replay) -> Replay | None:
    try:
        return run(replay.scenario)
    except SimcoreError:
        return None


def _why_not_reproducible(name: str, replay: Replay, rerun: Replay | None) -> str:
    if not replay.complete:
        return f"{name}'s file is cut short"
    if rerun is None:
        return f"simcore changed: {name}'s scenario no longer runs"
    then, now = reader_of(replay).header, reader_of(rerun).header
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
