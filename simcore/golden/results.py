"""Checks one run against its `expect` and its golden."""

import re
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from simcore.compare.diff import (
    Diff,
    explain_fault,
    exposed_secrets,
    has_uncompared_variables,
    is_only_rules_change,
    lost_names,
    retiming_of,
)
from simcore.compare.formatting import truncate
from simcore.compare.timing import Retiming, has_script_of
from simcore.compare.verdicts import Tolerance, Verdict, severity
from simcore.errors import Fault, ReplayError, SimcoreError, one_line
from simcore.files import watching_reads
from simcore.formats.scenarios import load_scenario
from simcore.golden.cases import ORPHANED, conflicting_test, golden_of, is_trace_test
from simcore.golden.coverage import Coverage, coverage_of, describe_lost_code, left_out_of
from simcore.golden.passes import forget_pass, remember_pass
from simcore.golden.trace_tests import load_trace_test
from simcore.model.scenario import Expect, Scenario
from simcore.replay.replay import Replay, load_replay, run_so_far
from simcore.replay.run import Run
from simcore.replay.trace_reader import load_trace
from simcore.runner.expectations import check
from simcore.subjects import subject_of
from simcore.subjects.program.failures import offline_advice
from simcore.usercode.dependencies import Dependencies
from simcore.usercode.hangs import interrupt_hung_handlers

UPGRADE_ADVICE = "The cause is this version of simcore, and no edit of yours."


@dataclass(frozen=True)
class Policy:
    """The largest difference from a golden that still passes, and whether goldens are to be updated."""

    allow: Verdict = "identical"
    tolerance: Tolerance = field(default_factory=Tolerance)
    update: bool = False

    def options(self, timeout: float | None) -> object:
        """Returns all the options on which a pass depends."""
        return self.allow, self.tolerance, timeout


@dataclass
class Result:
    """The result of one test. It keeps no run if the golden needs no change, so a suite stays small."""

    test: Path
    golden: Path
    policy: Policy
    verdict: Verdict | None = None  # None if there was nothing to compare.
    failed: list[str] = field(default_factory=list)  # The expectations that the run breaks.
    missing: bool = False
    error: str | None = None
    run: Run | None = None
    to_record: Scenario | None = None  # What to run again for a golden, if `run` is not fit to be one.
    retiming: Retiming | None = None  # Under which the script gives the golden's play again.
    partial: Replay | None = None  # The run until the user's code failed. It never becomes a golden.
    place: tuple[str, int, str] | None = None  # Where that code failed, as in `Fault`.
    diff: Diff | None = None
    notes: list[str] = field(default_factory=list)
    lacking: list[str] = field(default_factory=list)  # What the run compares, and its golden does not hold.
    coverage: Coverage = field(default_factory=dict)
    left_out: dict[str, list[str]] = field(default_factory=dict)
    updated: bool = False
    skipped: bool = False  # Since nothing that it depends on has changed.
    seconds: float = 0.0

    @property
    def name(self) -> str:
        """The test's path, fit to print in a line."""
        return one_line(str(self.test))

    @property
    def ok(self) -> bool:
        return self.updated or not (self.failed or self.missing or self.error or self.differs)

    @property
    def differs(self) -> bool:
        """Whether the run differs from its golden by more than the policy allows."""
        return self.verdict is not None and severity(self.verdict) > severity(self.policy.allow)

    @property
    def moved_by_upgrade(self) -> bool:
        """Whether the run differs from its golden only because simcore's rules changed."""
        return self.diff is not None and is_only_rules_change(self.diff)

    @property
    def holds_secret(self) -> bool:
        """Whether the golden has clear text that is masked now. It passes, but should be written again."""
        return self.diff is not None and bool(exposed_secrets(self.diff))

    @property
    def acceptable(self) -> bool:
        """Whether there is a new run that may become the golden."""
        return self.run is not None and not self.failed and not self.updated

    @property
    def lost_code(self) -> str | None:
        """Says so if the new run misses much of the code that its golden ran."""
        return describe_lost_code(self.diff.a, self.diff.b) if self.diff else None

    def accept(self) -> None:
        """Makes the new run the golden. If that cannot be written, this test alone fails."""
        assert self.run is not None and self.acceptable
        try:
            self.record()
            self.run.save(self.golden)
        except SimcoreError as error:
            self.error = str(error)
        else:
            self.updated = True

    def record(self) -> None:
        """Makes `run` fit to be the golden: whole, and with this machine's own text sizes."""
        if self.to_record:
            whole = subject_of(self.to_record).run(_usable(self.golden))
            if failed := check(whole):
                raise SimcoreError(f"{self.name}: with this machine's own fonts, {failed[0]}")
            self.run, self.to_record = whole, None

    def runs(self) -> tuple[Run | None, Run | None]:
        """Returns the golden as it was, and the new run; None for one that is not available."""
        if self.diff:
            return self.diff.a, self.diff.b
        if self.verdict:
            same = _load_golden(self.golden)
            return same, same
        if self.partial:
            with suppress(ReplayError):
                return _load_golden(self.golden), self.partial
        return None, self.run or self.partial

    @property
    def cause(self) -> str:
        """Why it fails, in words that other tests which fail for the same reason share."""
        if self.partial:  # One fault in the code meets each test at another tick.
            return re.sub(r"\bat tick \d+(, )?", "", self._short_error, count=1)
        if self.error:
            return "cannot be tested: " + self._short_error
        if self.diff and self.diff.cause:
            return self.diff.cause
        if self.failed:
            return "the run breaks its `expect`"
        if self.missing:
            return "no golden"
        return f"the {'trace' if is_trace_test(self.test) else 'run'} differs from its golden"

    @property
    def kinds(self) -> list[str]:
        """A word for each way in which it fails."""
        found = {
            "error": self.error,
            "no golden": self.missing,
            self.verdict: self.differs,
            "expect": self.failed,
        }
        return [kind for kind, applies in found.items() if kind and applies]

    @property
    def summary(self) -> str:
        if self.error:
            return self._short_error
        if self.diff and self.verdict != "identical":
            return self.diff.summary
        if self.failed:
            return self.failed[0]
        return one_line(f"there is no golden {self.golden}") if self.missing else "identical"

    @property
    def explanation(self) -> str:
        missing = one_line(f"there is no golden {self.golden}") if self.missing else None
        offline = offline_advice(self.run.program_facts) if self.run else None
        return "\n".join(filter(None, [self.error, missing, str(self.diff or ""), *self.failed, offline]))

    @property
    def _short_error(self) -> str:
        line = (self.error or "").split("\n")[0]
        return line.removeprefix(f"{self.name}: ").replace(f"{self.golden}: ", "its golden: ", 1)

    def to_data(self) -> dict[str, Any]:
        return {
            "scenario": str(self.test),
            "golden": str(self.golden),
            "verdict": self.verdict,
            "ok": self.ok,
            "updated": self.updated,
            "skipped": self.skipped,
            "missing": self.missing,
            "notes": self.notes,
            "failed": self.failed,
            "error": None if self.updated else self.error,
            "cause": None if self.ok else self.cause,
            "diff": self.diff and self.diff.to_data(),
        }


def orphan_failures(orphans: Iterable[Path]) -> list[Result]:
    return [Result(orphan, orphan, Policy(), error=ORPHANED) for orphan in orphans]


def describe_lacking(results: Iterable[Result]) -> str | None:
    """Says, once for a suite, that some goldens hold less than their tests compare."""
    old = [result for result in results if result.lacking and not result.updated]
    if not old:
        return None
    parts = sorted({part for result in old for part in result.lacking})
    which = "1 golden holds" if len(old) == 1 else f"{len(old):,} goldens hold"
    return f"{which} no {' or '.join(parts)}, so only the rest was compared. `--update` will add it."


def run_test(test: Path, policy: Policy, timeout: float | None = None) -> Result:
    """Runs one test, and writes no golden. Bad input or bad code fails the test and raises no exception.

    `timeout` stops only a handler or a trace's command. To stop anything else, end the process.
    """
    start, since, read = time.perf_counter(), time.time_ns(), {golden_of(test)}
    forget_pass(test)
    try:
        with interrupt_hung_handlers(timeout):
            with watching_reads(read.add):
                new, expect = _new_run(test, timeout)
            result = compare_with_golden(new, expect, Result(test, golden_of(test), policy))
        if result.ok and new.live_scenario and (used := _dependencies(new, read, result)):
            remember_pass(test, new.live_scenario, policy.options(timeout), used, since)
    except SimcoreError as error:
        result = Result(test, golden_of(test), policy, error=str(error), partial=run_so_far(error))
        if result.partial:
            result.coverage = coverage_of(result.partial)
        if isinstance(error, Fault):
            result.place = error.place
            with suppress(SimcoreError), interrupt_hung_handlers(timeout):
                golden, subject = _load_golden(result.golden), subject_of(load_scenario(test))
                told, found = explain_fault(error, golden, subject, policy.tolerance)
                result.error = "\n".join([str(error), *told])
                result.retiming = _mending_delays(found) if found else None
    result.seconds = time.perf_counter() - start
    return result


def _dependencies(run: Run, read: set[Path], result: Result) -> Dependencies | None:
    """Adds what this process read. Runs that differ are matched by the words of all their code."""
    if not (used := run.dependencies):
        return None
    code = used.code if result.verdict == "identical" and not result.notes else {}
    known = {*used.code, *(path for use, path in used.paths if use == "found")}  # Fingerprinting reads these.
    files = {str(file.absolute()) for file in read if str(file.resolve()) not in known}
    files |= used.code.keys() - code
    return Dependencies({*used.paths, *(("read", file) for file in files)}, code, used.libraries)


def compare_with_golden(new: Run, expect: Expect | None, result: Result) -> Result:
    """Checks a run against its `expect` and its golden, and fills in the blank result."""
    if not new.exhaustive and not any(frame.bodies or frame.vars for frame in new.frames()):
        result.error = f"{result.name}: {_empty_trace(new)}"
        return result
    result.run, result.failed, result.coverage = new, check(new, expect), coverage_of(new)
    result.to_record = None if new.fit_for_golden else new.live_scenario
    result.left_out = left_out_of(new)
    try:
        old = _load_golden(result.golden)
        found = Diff(
            old, new, result.policy.tolerance, try_code=not result.policy.update or bool(result.failed)
        )
    except ReplayError as error:
        result.missing = not result.golden.exists()
        result.error = None if result.missing else str(error)
        return result
    result.verdict, result.notes = found.verdict, found.notes
    result.failed += filter(None, [lost_names(found)])
    result.lacking = sorted(new.presentation.compared - old.presentation.compared - {"state"})
    is_stale = result.lacking or found.changed or has_uncompared_variables(found) or exposed_secrets(found)
    if found.verdict == "identical" and not is_stale:
        result.run = result.to_record = None
        return result
    # Blame and recording take runs of their own; they belong here, in the worker.
    result.diff = found
    found.explanation  # noqa: B018
    result.retiming = _mending_delays(found)
    if result.policy.update and result.acceptable:
        result.record()
    return result


def _mending_delays(found: Diff) -> Retiming | None:
    scenario = found.b.live_scenario
    return retiming_of(found) if scenario and has_script_of(found.a, scenario) else None


def retime_test(result: Result) -> Result:
    """Moves the ticks in a failed test's file, and runs it again."""
    from simcore.formats.retiming import write_ticks

    assert result.retiming
    write_ticks(result.test, result.retiming.applied_to(load_scenario(result.test)))
    return run_test(result.test, replace(result.policy, update=True))


def _empty_trace(trace: Run) -> str:
    keys = ", ".join(truncate(trace.ignored_keys, 6))
    ignored = f" (these keys are passed over: {keys})" if keys else ""
    return one_line(
        f"the trace has no bodies and no variables{ignored}, so it would pass "
        "whatever moved or scored; record `bodies` or `vars`"
    )


def _new_run(test: Path, timeout: float | None) -> tuple[Run, Expect]:
    if is_trace_test(test):
        return load_trace_test(test, timeout)
    if rival := conflicting_test(test):
        raise SimcoreError(f"{test}: {rival.name} would have the same golden; rename one of the two")
    scenario = load_scenario(test)
    try:
        return run_for(golden_of(test), scenario), scenario.expect
    except SimcoreError as error:
        error.args = (f"{one_line(str(test))}: {error}",)
        raise


def run_for(golden: Path, scenario: Scenario) -> Replay:
    """Runs a scenario, to be compared with this golden."""
    subject = subject_of(scenario)
    old = _usable(golden) if subject.has_code else None
    return subject.run_against(old) if old else subject.run()


def _usable(golden: Path) -> Replay | None:
    with suppress(ReplayError):  # The comparison reports it.
        return load_replay(golden)
    return None


def _load_golden(path: Path) -> Run:
    golden = load_replay(path) if path.suffix == ".replay" else load_trace(path)
    if not golden.complete:
        raise ReplayError(f"{path}: the file is cut short after tick {golden.ticks}")
    return golden
