"""The result of an audit."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from simcore.model.scenario import Scenario
from simcore.search.explore.walker import BugKind
from simcore.search.saving import scenario_data

FindingKind = Literal[
    "no_input", "lazy_stroke", "tight_window", "fragile", "no_solution", "unreached_pickup", BugKind
]
WINDOW_RANGE = 15  # Ticks looked at on each side of a press.


@dataclass(frozen=True)
class TimingWindow:
    """The unbroken ticks, both included, at which one press still wins while the others stay as they are."""

    input: int
    key: str
    tick: int
    first: int
    last: int

    @property
    def width(self) -> int:
        return self.last - self.first + 1

    @property
    def size(self) -> str:
        """Returns the width as text, with a plus if the window goes on past what was tried."""
        goes_on = WINDOW_RANGE in (self.last - self.tick, self.tick - self.first)
        return f"{self.width}+" if goes_on else str(self.width)


@dataclass(frozen=True)
class Finding:
    """One fault that an audit found."""

    kind: FindingKind
    text: str
    scenario: Scenario | None = None  # One that shows it.

    def to_data(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "text": self.text,
            "scenario": self.scenario and scenario_data(self.scenario),
        }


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
    best_margin: float | None = None  # The robustness of the most robust answer.
    random_tries: int = 0  # Of strokes or placements.
    random_win_rate: float | None = None
    random_win_interval: tuple[float, float] | None = None
    jitter_runs: int = 0
    jitter_win_rate: float | None = None  # The robustness of the scenario's own script.
    windows: list[TimingWindow] = field(default_factory=list)
    pickups: int = 0
    pickups_reached: int = 0
    random_runs: int = 0
    coverage: float | None = None  # The share of the user's statements that random play ran.
    is_program: bool = False
    searched: int = 0
    timed_out: bool = False
    error: str | None = None

    def to_data(self) -> dict[str, Any]:
        findings = [one.to_data() for one in self.findings]
        return {**vars(self), "findings": findings, "windows": list(map(asdict, self.windows))}
