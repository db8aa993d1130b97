"""Audits scenarios for free wins, luck, tight timing, unreachable pickups and bugs."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from simcore.compare.formatting import pluralize
from simcore.engine.bodies import Kind
from simcore.engine.scene import Scene
from simcore.errors import SimcoreError
from simcore.files import FilePath
from simcore.formats.documents import in_file
from simcore.formats.scenarios import load_scenario_or_level
from simcore.geometry.convex import middle
from simcore.golden.cases import scenario_files
from simcore.model.scenario import Expect, Scenario, with_changes
from simcore.search.answers import confirm
from simcore.search.attempts import Attempt, play
from simcore.search.audit import measures
from simcore.search.audit.findings import Audit, Finding, FindingKind
from simcore.search.core.budget import Budget
from simcore.search.explore.archive import Archive
from simcore.search.explore.explorer import Explorer, way_of
from simcore.search.explore.shrinking import shrunk_bugs, unrepeatable
from simcore.search.explore.suite import choose_tests
from simcore.search.explore.walker import Way
from simcore.search.robustness import effort, measure_robustness
from simcore.search.scripts import DOT_WIDTHS, INPUT_TYPES, Script, kinds_of, without
from simcore.search.solve import Solver, can_be_won, tick_limit
from simcore.subjects import subject_of
from simcore.subjects.level.controls import is_drawing_level
from simcore.subjects.level.scout import PICKUP
from simcore.usercode.state import ModuleStateError

_MIN_WINDOW_TICKS = 3
_MIN_ROBUSTNESS = 0.5  # A win with less is luck.
_ROBUSTNESS_NOISE = 0.05
_MAX_PICKUP_SHARES = 8  # The search for a pickup gets at least one part in so many of the ticks left.
_PLAIN_HUNT_TICKS, _GAME_HUNT_TICKS = 18_000, 200_000  # For random play of a level, without and with code.
_GAME_PICKUP_TICKS = 40_000  # A game's states never run out, so a search for a pickup needs an end.


def audit(
    paths: FilePath | Iterable[FilePath],
    *,
    seed: int = 0,
    budget: int | None = None,
    time_limit: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> list[Audit]:
    """Audits scenarios, levels and folders of scenarios. `budget` is for each."""
    files = scenario_files([paths] if isinstance(paths, str | os.PathLike) else paths)
    with Budget(budget, time_limit, workers, scheduler) as search_budget:
        return list(audit_files(search_budget, files, seed))


def audit_files(
    budget: Budget, files: list[Path], seed: int, load: Callable[[Path], Scenario] = load_scenario_or_level
) -> Iterator[Audit]:
    """Audits each file with a budget of its own. Of several, one that is bad costs the others nothing."""
    for file in files:
        scenario = None
        try:
            scenario = load(file)
            with in_file(str(file)):
                report = audit_scenario(budget, str(file), scenario, seed)
        except SimcoreError as error:
            if len(files) == 1:
                raise
            is_program = bool(scenario and not subject_of(scenario).has_level)
            report = Audit(str(file), is_program=is_program, error=str(error))
        yield report


def audit_scenario(budget: Budget, name: str, scenario: Scenario, seed: int) -> Audit:
    report, start = Audit(name, is_program=not subject_of(scenario).has_level), budget.spent
    with budget.renewed_for(scenario):
        if report.is_program:  # The other checks need a level.
            _hunt_bugs(report, budget, scenario, seed, [way_of(scenario)])
        else:
            _LevelAuditor(report, budget, scenario, seed).run()
    report.searched, report.timed_out = budget.spent - start, budget.timed_out
    return report


def _hunt_bugs(report: Audit, budget: Budget, scenario: Scenario, seed: int, guides: list[Way]) -> Archive:
    has_code = subject_of(scenario).has_code
    with Explorer(budget, scenario, seed) as explorer:
        level_ticks = _GAME_HUNT_TICKS if has_code else _PLAIN_HUNT_TICKS
        part, ticks = (1 / 2, sys.maxsize) if report.is_program else (1 / 3, level_ticks)
        with budget.share(part, ticks), budget.time_share(part):
            report.random_runs = sum(1 for _ in explorer.walks(guides))
        with budget.share(1 / 2 if has_code else 1), budget.time_share(1 / 2):
            report.findings += [finding for _, finding in shrunk_bugs(budget, explorer)]
        tests = sorted(choose_tests(explorer.archive, set()), key=lambda test: -len(test.lines))
        ways = [*(test.way for test in tests), guides[0]]
        if has_code and (finding := unrepeatable(budget, explorer.walker, ways)):
            report.findings.append(finding)
    report.coverage = explorer.archive.share if has_code else None
    return explorer.archive


class _LevelAuditor:
    """Runs the checks on one level, and puts their measures and findings in the report."""

    def __init__(self, report: Audit, budget: Budget, scenario: Scenario, seed: int) -> None:
        self._report, self._budget, self._scenario, self._seed = report, budget, scenario, seed
        # A win that a search finds may take longer than the scenario's own `ticks`.
        self._long = with_changes(scenario, ticks=max(scenario.ticks, tick_limit(scenario)))
        self._kinds = kinds_of(scenario) if can_be_won(scenario) else []
        self._is_puzzle, self._draws = bool(set(self._kinds) - {"keys"}), is_drawing_level(scenario)
        self._reached: set[int] = set()  # Pickups.
        self._wins: list[Attempt] = []
        self._kept_state: str | None = None  # What says why the game cannot be rewound.

    def run(self) -> None:
        """Runs every check, the cheap ones first. Each search gets a share of the ticks left."""
        budget, scenario, report = self._budget, self._scenario, self._report
        idle = without(scenario.script, *INPUT_TYPES)
        report.no_input_wins = self._play(scenario, idle).won
        if report.no_input_wins:
            self._report_idle_win(idle)
        elif self._kinds and self._draws:
            self._try_lazy_stroke()
        if idle != scenario.script:
            with budget.share(1 / 2):
                self._test_script()
        if self._kinds and not report.no_input_wins and (self._is_puzzle or not report.solved):
            with budget.share(1 / 2), self._unless_state_is_kept():
                self._solve()
        if report.solved and self._is_puzzle and not report.no_input_wins:
            with budget.share(1 / 4, effort(scenario)):
                rate = measures.random_win_rate(budget, scenario, self._seed)
            report.random_tries, report.random_win_rate = rate.runs, rate.share
            report.random_win_interval = rate.interval() if rate.runs else None
        with budget.share(3 / 4):
            self._hunt_bugs()
        with self._unless_state_is_kept():
            self._search_pickups()
        if self._kept_state and not any(one.kind == "unrepeatable" for one in report.findings):
            report.findings.append(Finding("unrepeatable", self._kept_state))

    @contextmanager
    def _unless_state_is_kept(self) -> Iterator[None]:
        """Gives up a search that the game's own state would mislead. The other checks go on."""
        try:
            yield
        except ModuleStateError as error:
            self._kept_state = str(error)

    def _play(self, scenario: Scenario, script: Script) -> Attempt:
        """Runs the script, and notes its pickups and any win."""
        result = self._budget.run(play, scenario, script)
        self._reached |= result.collected
        if result.won:
            self._wins.append(result)
            self._report.solved = True
            self._report.least_ink = round(self._leanest().ink, 3) if self._draws else None
        return result

    def _leanest(self) -> Attempt:
        return min(self._wins, key=lambda one: one.ink)

    def _report_win(self, kind: FindingKind, text: str, script: Script, after: str = "") -> None:
        shown = confirm(self._budget, with_changes(self._long, script=script, expect=Expect(outcome="won")))
        if shown.found:
            self._report.findings.append(
                Finding(kind, f"{text}, at tick {shown.replay.ticks}{after}", shown.scenario)
            )

    def _report_idle_win(self, idle: Script) -> None:
        rate = measures.idle_win_rate(self._budget, with_changes(self._scenario, script=idle), self._seed)
        self._report.no_input_win_rate = rate.share
        verdict = "survives jitter" if (rate.share or 0.0) >= _MIN_ROBUSTNESS else "is luck, and fails jitter"
        after = f"; that {verdict} ({rate.wins} of {rate.runs} runs win)" if rate.runs else ""
        self._report_win("no_input", "it is won with no input", idle, after)

    def _try_lazy_stroke(self) -> None:
        if self._play(self._scenario, without(self._scenario.script, "pen")).won:
            return  # The keys win by themselves, so any stroke would.
        if script := measures.lazy_win(self._budget, self._scenario):
            self._play(self._scenario, script)
            self._report_win("lazy_stroke", "it is won by one lazy stroke", script)
        if script or self._budget.available:
            self._report.lazy_stroke_wins = bool(script)

    def _test_script(self) -> None:
        budget, scenario, report = self._budget, self._scenario, self._report
        played = self._play(scenario, scenario.script)
        report.script_wins = played.won
        if not played.won:
            return
        with budget.share(1 / 2):
            rate = measure_robustness(budget, scenario, self._seed)
        report.jitter_runs, report.jitter_win_rate, report.best_margin = rate.runs, rate.share, rate.share
        report.windows = list(measures.timing_windows(budget, scenario, played.ticks))
        for window in report.windows:
            if window.width < _MIN_WINDOW_TICKS and window.first:  # A key can be held from before the start.
                text = f"script[{window.input}], {window.key} at tick {window.tick}, has a window of"
                report.findings.append(Finding("tight_window", f"{text} {pluralize(window.width, 'tick')}"))

    def _hunt_bugs(self) -> None:
        wins = [with_changes(self._long, script=win.script, ticks=win.ticks) for win in self._wins[:1]]
        guides = [
            way_of(self._scenario),
            *(way_of(win) for win in wins if win.script != self._scenario.script),
        ]
        seen = _hunt_bugs(self._report, self._budget, self._scenario, self._seed, guides).groups
        pickups = Scene(self._scenario.level, self._budget.cache).named("pickup")
        self._reached.update(one.number for one in pickups if ("value", PICKUP.format(one.number)) in seen)

    def _solve(self) -> None:
        """Searches for a win, and in a puzzle for the most robust one and the one with least ink."""
        budget, scenario, report = self._budget, self._scenario, self._report
        solver, start = Solver(budget, scenario, self._kinds, self._seed), budget.spent
        with budget.share(1 / 2 if report.solved else 1):
            found = solver.find()
        self._reached |= found.collected
        script = found.script
        if found.cost or not self._play(self._long, script).won:
            if not report.solved:
                report.solved = False
                text = f"no solution found in {budget.spent - start:,} ticks of search"
                report.findings.append(Finding("no_solution", text, with_changes(scenario, script=script)))
                return
            script = scenario.script if report.script_wins else self._leanest().script
        if self._is_puzzle:
            with budget.share(2 / 3):
                robust = solver.most_robust(script)
            self._judge_robustness(robust)
        if "pen" in self._kinds and report.least_ink:
            for one in (self._leanest().script, script):
                self._play(self._long, solver.least_ink(one))
            if (
                0.0 < report.least_ink <= DOT_WIDTHS * scenario.level.pen.width
                and not report.lazy_stroke_wins
            ):
                report.lazy_stroke_wins = True
                self._report_win(
                    "lazy_stroke", f"it is won by a dot of {report.least_ink:.0f} px", self._leanest().script
                )

    def _judge_robustness(self, script: Script) -> None:
        budget, report = self._budget, self._report
        self._play(self._long, script)
        share = measure_robustness(budget, with_changes(self._long, script=script), self._seed).share
        if share is None:
            return
        own, report.best_margin = report.jitter_win_rate or 0.0, max(share, report.jitter_win_rate or 0.0)
        script = self._scenario.script if own > share + _ROBUSTNESS_NOISE else script
        if report.best_margin < _MIN_ROBUSTNESS:
            after = f"; it wins {report.best_margin:.0%} of jittered runs"
            self._report_win("fragile", "it takes luck: the best answer found wins", script, after)
        elif self._draws:
            report.least_ink_with_margin = round(play(self._long, script, budget.cache).ink, 3)

    def _search_pickups(self) -> None:
        """Searches for each pickup that no run has collected, even in a level that has no win."""
        budget, scenario, report, reached = self._budget, self._scenario, self._report, self._reached
        pickups, spent = Scene(scenario.level, budget.cache).named("pickup"), dict[int, int]()
        while left := [
            one.number for one in pickups if one.number not in reached and one.number not in spent
        ]:
            start, part = budget.spent, 1 / min(len(left), _MAX_PICKUP_SHARES)
            with budget.share(part, _GAME_PICKUP_TICKS) if scenario.game else budget.share(part):
                if budget.available:  # Even to begin a search takes a pass over the whole level.
                    solver = Solver(budget, scenario, kinds_of(scenario), self._seed)
                    reached |= solver.find(left[0]).collected
            spent[left[0]] = budget.spent - start
        missed = [one for one in pickups if one.number not in reached]
        report.pickups, report.pickups_reached = len(pickups), len(pickups) - len(missed)
        for one in missed:
            (x, y), name = middle(one.placed()[0]), "" if one.body.kind is Kind.TILES else f" {one.body.id!r}"
            text = f"the pickup{name} at ({x:.6g}, {y:.6g}) was not reached in {spent[one.number]:,} ticks"
            report.findings.append(Finding("unreached_pickup", f"{text} of search"))
