"""Gives a game a suite: explores it, shrinks its bugs, and writes the tests."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from statistics import mode
from typing import Any

from simcore.errors import SimcoreError, SimulationError
from simcore.files import FilePath, os_errors_as
from simcore.formats.scenarios import load_scenario
from simcore.golden.cases import is_test
from simcore.model.scenario import Expect, Scenario, with_changes
from simcore.search.audit.findings import Finding
from simcore.search.core.budget import Budget
from simcore.search.explore.archive import Archive
from simcore.search.explore.explorer import Explorer, progress, way_of
from simcore.search.explore.parts import Parts
from simcore.search.explore.shrinking import shrunk_bugs
from simcore.search.explore.suite import (
    Draft,
    choose_tests,
    describe,
    only_in,
    record_goldens,
    tidy,
    write_test,
)
from simcore.search.explore.walker import Walk
from simcore.subjects import subject_of
from simcore.subjects.protocol import Line

_EXPLORING = 0.75  # Its share of the ticks and of the time. The rest is for shrinking.
_TICKS_AFTER_INTERRUPT = 5_000
_TROUBLES_SHOWN = 3


@dataclass
class Exploration:
    """The result of `explore`."""

    coverage: float = 0.0  # The share of statements that ran, in the game's files that were imported.
    suite_coverage: float = 0.0  # Likewise for the folder's passing tests, old and new.
    statements: int = 0
    tests: list[Path] = field(default_factory=list)  # Those written, with the failing ones of the findings.
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    states: int = 0
    searched: int = 0  # Ticks.
    timed_out: bool = False
    interrupted: bool = False

    def to_data(self) -> dict[str, Any]:
        return vars(self) | {
            "tests": list(map(str, self.tests)),
            "findings": [f.to_data() for f in self.findings],
        }


@dataclass
class Log:
    """What a report shows besides the result."""

    archive: Archive
    history: list[tuple[int, int]]
    y_down: bool
    comments: dict[Path, str] = field(default_factory=dict)
    moments: dict[Path, Scenario] = field(default_factory=dict)  # Each test, up to what only it reaches.


def explore(
    scenario: Scenario,
    output: FilePath,
    *,
    seed: int = 0,
    budget: int | None = None,
    time_limit: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Exploration:
    """Plays a game by itself, and writes tests of the code that those in the `output` folder do not reach."""
    with Budget(budget, time_limit, workers, scheduler) as search_budget:
        return explore_in(search_budget, scenario, Path(output), seed, workers)[0]


def explore_in(
    budget: Budget, scenario: Scenario, folder: Path, seed: int, workers: int | None
) -> tuple[Exploration, Log]:
    """Ctrl-C ends the search, and what it has found is still written."""
    if not subject_of(scenario).has_code:
        raise SimcoreError(
            "a level with no `game` has no code to explore; `simcore audit` checks such a level"
        )
    result, old = Exploration(), list(_tests_of(scenario, folder))
    guides = [*map(way_of, old), *([way_of(scenario)] if scenario.script else [])]
    scenario = with_changes(scenario, expect=Expect(always=scenario.expect.always), stop_at_rest=False)
    with budget.renewed_for(scenario), Explorer(budget, scenario, seed) as explorer:
        with os_errors_as(folder, "used as a folder"):
            folder.mkdir(parents=True, exist_ok=True)
        archive, known, walks = explorer.archive, list[Walk](), explorer.walks(guides)
        try:
            with budget.share(_EXPLORING), budget.time_share(_EXPLORING), closing(walks):
                known += islice(walks, len(old))
                for _ in walks:
                    pass
        except KeyboardInterrupt:
            if len(known) < len(old):
                raise
            result.interrupted, budget.limit = True, budget.spent + _TICKS_AFTER_INTERRUPT
        covered = {line for walk in known for line, tick in walk.lines.items() if tick <= walk.sound_until}
        with budget.share(2 / 3), budget.time_share(0.9):
            bugs, drafts = list(shrunk_bugs(budget, explorer)), choose_tests(archive, covered)
        try:
            tidy(budget, explorer.walker, [] if result.interrupted else drafts, covered)
        except KeyboardInterrupt:
            result.interrupted = True
    log = Log(archive, explorer.history, explorer.walker.scout.y_down)
    covered |= _write_suite(result, log, scenario, folder, drafts, covered, workers)
    for bug, finding in bugs:
        result.findings.append(finding)
        if (
            finding.scenario
            and bug.kind != "inside_solid"
            and not any(bug.identity in one.bugs for one in known)
        ):
            comment = f"It fails until this is mended: {finding.text.splitlines()[0]}"
            title = f"{bug.kind} {bug.place.replace('.py:', ' ').replace(', in ', ' ').replace(' at ', ' ')}"
            result.tests.append(path := write_test(finding.scenario, folder, title, comment))
            log.comments[path] = comment
    result.statements = sum(map(len, archive.statements.values()))
    result.coverage, result.suite_coverage = archive.share, len(covered) / (result.statements or 1)
    result.states, result.searched, result.timed_out = archive.cells, budget.spent, budget.timed_out
    for text, times in archive.troubles.most_common(_TROUBLES_SHOWN):
        result.notes.append(f"{times:,} of {archive.walks:,} tries were cut short: {text}")
    for identity in sorted(archive.sightings.keys() - {bug.identity for bug, _ in bugs}):
        result.notes.append(f"one {identity[0]} did not show again in an ordinary run: {identity[1]}")
    return result, log


def _tests_of(scenario: Scenario, folder: Path) -> Iterator[Scenario]:
    """Yields the folder's tests that start the same game in the same way."""
    identity = subject_of(scenario).identity()
    for file in sorted(folder.rglob("*.sim.*")):
        with suppress(SimcoreError):  # `test` will say what is wrong with it.
            if is_test(file) and subject_of(test := load_scenario(file)).identity() == identity:
                yield test


def _write_suite(
    result: Exploration,
    log: Log,
    subject: Scenario,
    folder: Path,
    drafts: list[Draft],
    covered: set[Line],
    workers: int | None,
) -> set[Line]:
    """Writes the drafts that hold with drawing on, and returns the statements that they run."""
    parts, written = Parts(log.archive.root, log.archive.statements), dict[Path, Draft]()
    for number, draft in enumerate(drafts):
        progress(f"checking test {number + 1} of {len(drafts)}")
        with subject_of(draft.way.scenario(subject)).scout(draws=True) as scout, suppress(SimulationError):
            scout.play(draft.way.script, draft.way.tick)
        draft.lines = dict(scout.coverage().ran)
    for draft in drafts[::-1]:
        if not only_in(draft, drafts, covered):
            drafts.remove(draft)
    for draft in drafts:
        draft.own = only_in(draft, drafts, covered)
        title, comment = describe(draft, parts)
        written[path := write_test(draft.way.scenario(subject), folder, title, comment)] = draft
        shown = min(mode(sorted(filter(None, map(draft.lines.get, draft.own))) or [0]) + 2, draft.way.tick)
        log.comments[path], log.moments[path] = comment, draft.way.until(shown).scenario(subject)
    for path, why in record_goldens(list(written), workers):
        del written[path]
        result.notes.append(f"{path.name} was not kept, since {why}")
    result.tests += written
    return {line for draft in written.values() for line in draft.lines}
