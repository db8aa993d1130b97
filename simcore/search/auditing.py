"""Auditing a level: whether it is too easy, too tight, or has something out of reach or out of order."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from simcore.compare.words import counted
from simcore.engine.bodies import Collider
from simcore.engine.scene import Scene
from simcore.geometry.convex import middle
from simcore.model.scenario import Expect, Scenario
from simcore.search import burial, fairness
from simcore.search.attempts import attempt
from simcore.search.fairness import Window
from simcore.search.lab import Lab
from simcore.search.scripts import INK, KEYS, Script, changed, is_drawn, scenario_data, without
from simcore.search.solving import confirmed, horizon, search

Kind = Literal["no_input", "lazy_stroke", "tight_window", "no_solution", "unreached_pickup", "inside_solid"]

_FAIR_WINDOW = 3  # Ticks.
_SEEKERS = 8  # The search for a pickup may have this share of what is left, however many others wait.
_WON = Expect(outcome="won")


@dataclass(frozen=True)
class Finding:
    kind: Kind
    text: str
    scenario: Scenario | None = None  # One that shows it.


@dataclass
class Audit:
    """A measure is None where it does not apply, or the budget ran out before it."""

    scenario: str
    findings: list[Finding] = field(default_factory=list)
    script_wins: bool | None = None
    solved: bool | None = None
    no_input_wins: bool | None = None
    lazy_stroke_wins: bool | None = None
    least_ink: float | None = None
    jitter_runs: int = 0
    jitter_win_rate: float | None = None
    windows: list[Window] = field(default_factory=list)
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


def audit(lab: Lab, name: str, scenario: Scenario, seed: int) -> Audit:
    return _Auditor(lab, name, scenario, seed).run()


class _Auditor:
    def __init__(self, lab: Lab, name: str, scenario: Scenario, seed: int) -> None:
        self._lab, self._scenario, self._seed = lab, scenario, seed
        self._report = Audit(name)
        self._reached: set[int] = set()

    def run(self) -> Audit:
        """The cheap checks come first, and each search has a share of what is left."""
        lab, scenario, report = self._lab, self._scenario, self._report
        start = lab.spent
        idle = without(scenario.script, KEYS + INK)
        report.no_input_wins = self._wins(scenario, idle) is not None
        if report.no_input_wins:
            self._show_win("no_input", "it is won with no input", idle)
        elif is_drawn(scenario.level):
            self._try_lazy_stroke()
        if idle != scenario.script:
            with lab.allowing(lab.share(2)):
                self._test_script()
        with lab.allowing(lab.share(4)):
            self._play_at_random()
        with lab.allowing(lab.share(2)):
            self._solve()
        self._seek_pickups()
        report.searched, report.timed_out = lab.spent - start, lab.timed_out
        return report

    def _wins(self, scenario: Scenario, script: Script) -> int | None:
        """The tick of the win, if there is one. The run's ink and pickups are noted."""
        result, report = attempt(scenario, script, self._lab.memo), self._report
        self._lab.pay(result.ticks)
        self._reached |= result.collected
        if result.outcome != "won":
            return None
        report.solved = True
        if is_drawn(scenario.level) and (report.least_ink is None or result.ink < report.least_ink):
            report.least_ink = round(result.ink, 3)
        return result.ticks

    def _show_win(self, kind: Kind, text: str, script: Script) -> None:
        shown = confirmed(self._lab, changed(self._scenario, script=script, expect=_WON), [])
        if shown.found:
            self._report.findings.append(
                Finding(kind, f"{text}, at tick {shown.replay.ticks}", shown.scenario)
            )

    def _try_lazy_stroke(self) -> None:
        if self._wins(self._scenario, without(self._scenario.script, INK)) is not None:
            return  # The keys win by themselves, so any stroke would.
        script = fairness.lazy_win(self._lab, self._scenario)
        self._report.lazy_stroke_wins = True if script else False if self._lab.open else None
        if script:
            self._wins(self._scenario, script)
            self._show_win("lazy_stroke", "it is won by one lazy stroke", script)

    def _test_script(self) -> None:
        lab, scenario, report = self._lab, self._scenario, self._report
        end = self._wins(scenario, scenario.script)
        report.script_wins = end is not None
        if end is None:
            return
        with lab.allowing(lab.share(2)):
            wins = fairness.jitter(lab, scenario, self._seed)
        report.jitter_runs, report.jitter_win_rate = len(wins), sum(wins) / len(wins) if wins else None
        report.windows = list(fairness.windows(lab, scenario, end))
        for window in report.windows:
            if window.width < _FAIR_WINDOW and window.first > 0:  # A key can be held from before the start.
                text = f"script[{window.input}], {window.key} at tick {window.tick}, has a window of"
                report.findings.append(Finding("tight_window", f"{text} {counted(window.width, 'tick')}"))

    def _play_at_random(self) -> None:
        seen: dict[tuple[str, str], tuple[Script, burial.Sighting]] = {}
        for script, sighting in burial.random_play(self._lab, self._scenario, self._seed):
            self._report.random_runs += 1
            self._reached |= sighting.collected
            if sighting.buried:
                seen.setdefault(sighting.buried, (script, sighting))
        for (body, solid), (script, sighting) in seen.items():
            small, sighting = burial.shrunk(self._lab, self._scenario, script, sighting)
            inputs = counted(len(small.script), "input")
            text = f"{body} is inside {solid} at tick {sighting.ticks}, after {inputs}"
            self._report.findings.append(Finding("inside_solid", text, small))

    def _solve(self) -> None:
        """A level that is known to be won is searched only for less ink."""
        lab, scenario, report = self._lab, self._scenario, self._report
        if not (scenario.level.win or scenario.level.hero_start()):
            return
        if report.solved and not report.least_ink:
            return
        start, lead = lab.spent, search(lab, scenario, "pen" if report.solved else None, self._seed)
        self._reached |= lead.collected
        setting = changed(scenario, ticks=max(scenario.ticks, horizon(scenario)))
        if (lead.remaining or self._wins(setting, lead.script) is None) and not report.solved:
            report.solved = False
            text = f"no solution found in {lab.spent - start:,} ticks of search"
            report.findings.append(Finding("no_solution", text, changed(scenario, script=lead.script)))

    def _seek_pickups(self) -> None:
        lab, scenario, report = self._lab, self._scenario, self._report
        pickups, spent = Scene(scenario.level, lab.memo).named("pickup"), dict[int, int]()
        for place, collider in enumerate(pickups):
            if collider.number not in self._reached:
                start, left = lab.spent, sum(other.number not in self._reached for other in pickups[place:])
                with lab.allowing(lab.share(min(left, _SEEKERS))):
                    self._reached |= search(lab, scenario, None, self._seed, collider.number).collected
                spent[collider.number] = lab.spent - start
        missed = [collider for collider in pickups if collider.number not in self._reached]
        report.pickups, report.pickups_reached = len(pickups), len(pickups) - len(missed)
        for collider in missed:
            text = f"{_named(collider)} was not reached in {spent[collider.number]:,} ticks of search"
            report.findings.append(Finding("unreached_pickup", text))


def _named(pickup: Collider) -> str:
    x, y = middle(pickup.placed()[0])
    name = "" if pickup.body.id == "tiles" else f" {pickup.body.id!r}"
    return f"the pickup{name} at ({x:.6g}, {y:.6g})"
