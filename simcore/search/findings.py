"""The result of an audit."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from simcore.model.scenario import Scenario
from simcore.search import bugs
from simcore.search.scripts import (
    scenario_data,
)
from simcore.search.timing_windows import TimingWindow

FindingKind = Literal[
    "no_input", "lazy_stroke", "tight_window", "fragile", "no_solution", "unreached_pickup", bugs.BugKind
]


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
    no_input_win_rate: float | None = None  # With the loose bodies jittered.
    lazy_stroke_wins: bool | None = None
    least_ink: float | None = None
    least_ink_with_margin: float | None = None
    best_margin: float | None = None  # The share of jittered runs that the most robust answer wins.
    random_tries: int = 0  # Of strokes or placements.
    random_win_rate: float | None = None
    random_win_interval: tuple[float, float] | None = None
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
