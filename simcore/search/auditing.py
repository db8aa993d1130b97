"""Audits a level for free wins, tight timing, unreachable pickups and bodies inside solids."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from simcore.compare.formatting import pluralize
from simcore.engine.bodies import Collider, Kind
from simcore.engine.scene import Scene
from simcore.geometry.convex import middle
from simcore.model.scenario import Expect, Scenario
from simcore.search import bugs, program_play, timing_windows
from simcore.search.attempts import attempt
from simcore.search.budget import SearchBudget
from simcore.search.hunting import BugHunt
from simcore.search.random_play import Explorer, play_from_start
from simcore.search.scripts import (
    KEY_INPUTS,
    PEN_INPUTS,
    Script,
    is_drawing_level,
    scenario_data,
    with_changes,
    without,
)
from simcore.search.solving import confirm, search, tick_limit
from simcore.search.timing_windows import TimingWindow

FindingKind = Literal[
    "no_input", "lazy_stroke", "tight_window", "no_solution", "unreached_pickup", bugs.BugKind
]

_MIN_WINDOW_TICKS = 3
_MAX_PICKUP_SHARES = 8  # The search for a pickup gets at least one part in so many of the ticks left.
_GAME_RUNS_TICKS = 20_000  # For random runs from the start, where snapshots will do most of the hunting.
_GAME_PICKUP_TICKS = 40_000  # A game's states never run out, so a search for a pickup needs an end.
_WON = Expect(outcome="won")


@dataclass(frozen=True)
class Finding:
    """One fault that an audit found."""

    kind: FindingKind
    text: str
    scenario: Scenario | None = None  # One that shows it.


@dataclass
class Audit:
    """The measures and findings of one level.

    A measure is None where it does not apply, or the budget ran out before it.
    """

    scenario: str
    findings: list[Finding] = field(default_factory=list)
    script_wins: bool | None = None
    solved: bool | None = None
    no_input_wins: bool | None = None
    lazy_stroke_wins: bool | None = None
    least_ink: float | None = None
    jitter_runs: int = 0
    jitter_win_rate: float | None = None
    windows: list[TimingWindow] = field(default_factory=list)
    pickups: int = 0
    pickups_reached: int = 0
    random_runs: int = 0
    searched: int = 0
    timed_out: bool = False
    error: str | None = None

    def to_data(self) -> dict[str, Any]:
        findings = [
            {"kind": one.kind, "text": one.text, "scenario": one.scenario and scenario_data(one.scenario)}
            for one in self.findings
        ]
        return {**vars(self), "findings": findings, "windows": list(map(asdict, self.windows))}


def audit(budget: SearchBudget, name: str, scenario: Scenario, seed: int) -> Audit:
    auditor = _Auditor(budget, name, scenario, seed)
    with budget.limited_for(scenario):
        return auditor.run_program() if scenario.program else auditor.run()


class _Auditor:
    def __init__(self, budget: SearchBudget, name: str, scenario: Scenario, seed: int) -> None:
        self._budget, self._scenario, self._seed = budget, scenario, seed
        self._report = Audit(name)
        self._reached: set[int] = set()
        self._a_win: Script = []

    def run(self) -> Audit:
        """Runs every check, the cheap ones first. Each search gets a share of the ticks left."""
        budget, scenario, report = self._budget, self._scenario, self._report
        start = budget.spent
        idle = without(scenario.script, KEY_INPUTS + PEN_INPUTS)
        report.no_input_wins = self._wins(scenario, idle) is not None
        if report.no_input_wins:
            self._report_win("no_input", "it is won with no input", idle)
        elif is_drawing_level(scenario.level):
            self._try_lazy_stroke()
        if idle != scenario.script:
            with budget.limited_to(budget.fraction(2)):
                self._test_script()
        with budget.limited_to(budget.fraction(2)):
            self._solve()
        with budget.limited_to(budget.fraction(2)):
            self._hunt_bugs()
        self._search_pickups()
        report.searched, report.timed_out = budget.spent - start, budget.timed_out
        return report

    def run_program(self) -> Audit:
        """Hunts for bugs in a program. The other checks need a level."""
        budget, report, start = self._budget, self._report, self._budget.spent
        hunt = BugHunt(budget, self._scenario, program_play.observe, self._seed)
        with budget.limited_to(budget.fraction(2)):
            hunt.add(program_play.play_program(budget, self._scenario, self._seed))
        self._report_bugs(hunt)
        report.searched, report.timed_out = budget.spent - start, budget.timed_out
        return report

    def _wins(self, scenario: Scenario, script: Script) -> int | None:
        """Runs the script, notes its ink and pickups, and returns the tick of its win, or None."""
        result, report = attempt(scenario, script, self._budget.cache), self._report
        self._budget.charge(result.ticks)
        self._reached |= result.collected
        if result.outcome != "won":
            return None
        report.solved, self._a_win = True, self._a_win or script
        if is_drawing_level(scenario.level) and (report.least_ink is None or result.ink < report.least_ink):
            report.least_ink = round(result.ink, 3)
        return result.ticks

    def _report_win(self, kind: FindingKind, text: str, script: Script) -> None:
        shown = confirm(self._budget, with_changes(self._scenario, script=script, expect=_WON), [])
        if shown.found:
            self._report.findings.append(
                Finding(kind, f"{text}, at tick {shown.replay.ticks}", shown.scenario)
            )

    def _try_lazy_stroke(self) -> None:
        if self._wins(self._scenario, without(self._scenario.script, PEN_INPUTS)) is not None:
            return  # The keys win by themselves, so any stroke would.
        script = timing_windows.lazy_win(self._budget, self._scenario)
        self._report.lazy_stroke_wins = True if script else False if self._budget.available else None
        if script:
            self._wins(self._scenario, script)
            self._report_win("lazy_stroke", "it is won by one lazy stroke", script)

    def _test_script(self) -> None:
        budget, scenario, report = self._budget, self._scenario, self._report
        end = self._wins(scenario, scenario.script)
        report.script_wins = end is not None
        if end is None:
            return
        with budget.limited_to(budget.fraction(2)):
            wins = timing_windows.jitter(budget, scenario, self._seed)
        report.jitter_runs, report.jitter_win_rate = len(wins), sum(wins) / len(wins) if wins else None
        report.windows = list(timing_windows.windows(budget, scenario, end))
        for window in report.windows:
            if (
                window.width < _MIN_WINDOW_TICKS and window.first > 0
            ):  # A key can be held from before the start.
                text = f"script[{window.input}], {window.key} at tick {window.tick}, has a window of"
                report.findings.append(Finding("tight_window", f"{text} {pluralize(window.width, 'tick')}"))

    def _hunt_bugs(self) -> None:
        budget, scenario, seed = self._budget, self._scenario, self._seed
        hunt, explores = (
            BugHunt(budget, scenario, bugs.observe, seed),
            scenario.game and scenario.level.hero_start(),
        )
        with budget.limited_to(min(budget.fraction(8), _GAME_RUNS_TICKS) if explores else budget.fraction(2)):
            hunt.add(play_from_start(budget, scenario, seed))
        if explores:
            guides = [scenario.script] + [self._a_win] * (self._a_win != scenario.script)
            with budget.limited_to(budget.fraction(2)):
                hunt.add(Explorer(budget, scenario, seed).explore(guides))
        self._report_bugs(hunt)

    def _report_bugs(self, hunt: BugHunt) -> None:
        self._report.random_runs = hunt.runs
        self._reached |= hunt.collected
        for bug, small in hunt.shrunk():
            summary, *details = bug.text.split("\n", 1)
            text = "\n".join([f"{summary} (after {pluralize(len(small.script), 'input')})", *details])
            self._report.findings.append(Finding(bug.kind, text, small))

    def _solve(self) -> None:
        """Searches for a win, or for less ink if the level is already won."""
        budget, scenario, report = self._budget, self._scenario, self._report
        if not (scenario.level.win or scenario.level.hero_start()):
            return
        if report.solved and not report.least_ink:
            return
        start, candidate = (
            budget.spent,
            search(budget, scenario, "pen" if report.solved else None, self._seed),
        )
        self._reached |= candidate.collected
        setting = with_changes(scenario, ticks=max(scenario.ticks, tick_limit(scenario)))
        if (candidate.remaining or self._wins(setting, candidate.script) is None) and not report.solved:
            report.solved = False
            text = f"no solution found in {budget.spent - start:,} ticks of search"
            report.findings.append(
                Finding("no_solution", text, with_changes(scenario, script=candidate.script))
            )

    def _search_pickups(self) -> None:
        budget, scenario, report = self._budget, self._scenario, self._report
        pickups, spent = Scene(scenario.level, budget.cache).named("pickup"), dict[int, int]()
        for place, collider in enumerate(pickups):
            if collider.number not in self._reached:
                start, left = (
                    budget.spent,
                    sum(other.number not in self._reached for other in pickups[place:]),
                )
                share = budget.fraction(min(left, _MAX_PICKUP_SHARES))
                with budget.limited_to(min(share, _GAME_PICKUP_TICKS) if scenario.game else share):
                    self._reached |= search(budget, scenario, None, self._seed, collider.number).collected
                spent[collider.number] = budget.spent - start
        missed = [collider for collider in pickups if collider.number not in self._reached]
        report.pickups, report.pickups_reached = len(pickups), len(pickups) - len(missed)
        for collider in missed:
            text = (
                f"{_describe_pickup(collider)} was not reached in {spent[collider.number]:,} ticks of search"
            )
            report.findings.append(Finding("unreached_pickup", text))


def _describe_pickup(pickup: Collider) -> str:
    x, y = middle(pickup.placed()[0])
    name = "" if pickup.body.kind is Kind.TILES else f" {pickup.body.id!r}"
    return f"the pickup{name} at ({x:.6g}, {y:.6g})"
