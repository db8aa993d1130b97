"""Audits one scenario for free wins, luck, tight timing, unreachable pickups and bugs."""

from simcore.compare.formatting import pluralize
from simcore.engine.bodies import Collider, Kind
from simcore.engine.scene import Scene
from simcore.geometry.convex import middle
from simcore.model.scenario import Expect, Scenario, with_changes
from simcore.search import bugs, margin, program_play, shortcuts, timing_windows
from simcore.search.attempts import attempt, play
from simcore.search.budget import SearchBudget
from simcore.search.findings import Audit, Finding, FindingKind
from simcore.search.hunting import BugHunt
from simcore.search.jitter import measure_robustness
from simcore.search.random_play import Explorer, play_from_start
from simcore.search.scripts import DOT_WIDTHS, PEN_INPUTS, PLAYER_INPUTS, Script, is_drawing_level, without
from simcore.search.solving import confirm
from simcore.search.strategy import Solver, input_kinds, tick_limit

_MIN_WINDOW_TICKS = 3
_MIN_MARGIN = 0.5  # A win that survives a smaller share of jittered runs is luck.
_MARGIN_NOISE = 0.05
_MAX_PICKUP_SHARES = 8  # The search for a pickup gets at least one part in so many of the ticks left.
_GAME_RUNS_TICKS = 20_000  # For random runs from the start, where snapshots will do most of the hunting.
_GAME_PICKUP_TICKS = 40_000  # A game's states never run out, so a search for a pickup needs an end.
_WON = Expect(outcome="won")


class Auditor:
    """Runs the checks on one scenario, and gathers their measures and findings."""

    def __init__(self, budget: SearchBudget, name: str, scenario: Scenario, seed: int) -> None:
        self._budget, self._scenario, self._seed = budget, scenario, seed
        self._report = Audit(name)
        self._reached: set[int] = set()
        self._a_win: Script = []
        playable = scenario.level.win or scenario.level.hero_start() or scenario.game
        self._kinds = input_kinds(scenario, None) if playable else []
        self._is_puzzle = bool(set(self._kinds) - {"keys"})
        self._leanest: Script = []  # The win with the least ink.

    def run(self) -> Audit:
        """Runs every check, the cheap ones first. Each search gets a share of the ticks left."""
        budget, scenario, report = self._budget, self._scenario, self._report
        start = budget.spent
        idle = without(scenario.script, PLAYER_INPUTS)
        report.no_input_wins = self._wins(scenario, idle) is not None
        if report.no_input_wins:
            self._report_idle_win(idle)
        elif "pen" in self._kinds:
            self._try_lazy_stroke()
        if idle != scenario.script:
            with budget.limited_to(budget.fraction(2)):
                self._test_script()
        with budget.limited_to(budget.fraction(2)):
            self._solve()
        if report.solved and self._is_puzzle and not report.no_input_wins:
            with budget.limited_to(min(budget.fraction(4), margin.effort(scenario))):
                self._try_random_answers()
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
            report.least_ink, self._leanest = round(result.ink, 3), script
        return result.ticks

    def _report_win(self, kind: FindingKind, text: str, script: Script, after: str = "") -> None:
        shown = confirm(self._budget, with_changes(self._long_enough(), script=script, expect=_WON), [])
        if shown.found:
            self._report.findings.append(
                Finding(kind, f"{text}, at tick {shown.replay.ticks}{after}", shown.scenario)
            )

    def _long_enough(self) -> Scenario:
        """Returns the scenario with the ticks that a search may take."""
        return with_changes(self._scenario, ticks=max(self._scenario.ticks, tick_limit(self._scenario)))

    def _report_idle_win(self, idle: Script) -> None:
        rate = shortcuts.idle_win_rate(self._budget, with_changes(self._scenario, script=idle), self._seed)
        self._report.no_input_win_rate = rate.share
        verdict = (
            "that survives jitter" if (rate.share or 0.0) >= _MIN_MARGIN else "that is luck, and fails jitter"
        )
        self._report_win(
            "no_input",
            "it is won with no input",
            idle,
            f"; {verdict} ({rate.wins} of {rate.runs} runs win)" * bool(rate.runs),
        )

    def _try_random_answers(self) -> None:
        rate, report = shortcuts.random_win_rate(self._budget, self._scenario, self._seed), self._report
        report.random_tries, report.random_win_rate = rate.runs, rate.share
        report.random_win_interval = rate.interval() if rate.runs else None

    def _try_lazy_stroke(self) -> None:
        if self._wins(self._scenario, without(self._scenario.script, PEN_INPUTS)) is not None:
            return  # The keys win by themselves, so any stroke would.
        script = shortcuts.lazy_win(self._budget, self._scenario)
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
            rate = measure_robustness(budget, scenario, self._seed)
        report.jitter_runs, report.jitter_win_rate, report.best_margin = rate.runs, rate.share, rate.share
        report.windows = list(timing_windows.windows(budget, scenario, end))
        for window in report.windows:
            held_before = window.first == 0  # A key can be held from before the start.
            if window.width < _MIN_WINDOW_TICKS and not held_before:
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
        """Searches for a win, and in a puzzle for the one with most margin and the one with least ink."""
        budget, scenario, report = self._budget, self._scenario, self._report
        if not self._kinds or report.no_input_wins or (report.solved and not self._is_puzzle):
            return
        solver, start = Solver(budget, scenario, self._kinds, self._seed), budget.spent
        with budget.limited_to(budget.fraction(2 if report.solved else 1)):
            script, remaining, collected = solver.find()
        self._reached |= collected
        if remaining or self._wins(self._long_enough(), script) is None:
            if not report.solved:
                report.solved = False
                text = f"no solution found in {budget.spent - start:,} ticks of search"
                report.findings.append(Finding("no_solution", text, with_changes(scenario, script=script)))
                return
            script = scenario.script if report.script_wins else self._leanest
        if self._is_puzzle:
            with budget.limited_to(budget.fraction(3) * 2):
                robust = solver.most_margin(script)
            self._judge_margin(robust)
            self._seek_less_ink(solver, script)

    def _judge_margin(self, script: Script) -> None:
        budget, report, setting = self._budget, self._report, self._long_enough()
        self._wins(setting, script)
        share = measure_robustness(budget, with_changes(setting, script=script), self._seed).share
        if share is None:
            return
        if report.best_margin is not None and report.best_margin > share + _MARGIN_NOISE:
            script, share = self._scenario.script, report.best_margin
        report.best_margin = max(share, report.best_margin or 0.0)
        if report.best_margin < _MIN_MARGIN:
            after = f"; it wins {report.best_margin:.0%} of jittered runs"
            self._report_win("fragile", "it takes luck: the best answer found wins", script, after)
        elif "pen" in self._kinds:
            report.least_ink_with_margin = round(play(setting, script, budget.cache).ink, 3)

    def _seek_less_ink(self, solver: Solver, first: Script) -> None:
        report, level = self._report, self._scenario.level
        if "pen" not in self._kinds or not report.least_ink:
            return
        for script in (self._leanest, first):
            self._wins(self._long_enough(), solver.least_ink(script))
        if 0.0 < report.least_ink <= DOT_WIDTHS * level.pen.width and not report.lazy_stroke_wins:
            report.lazy_stroke_wins = True
            self._report_win("lazy_stroke", f"it is won by a dot of {report.least_ink:.0f} px", self._leanest)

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
                    solver = Solver(budget, scenario, self._kinds, self._seed)
                    self._reached |= solver.find(collider.number).collected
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
