"""Counts a batch's rows as they come, in memory that does not grow with them."""

import json
import math
import shlex
from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from simcore.batch.blocks import Row
from simcore.batch.plan import Plan
from simcore.model.level import Level

DRAWINGS_KEPT = 200  # Of the winners, and of the rest, for each scenario.
_ERRORS_KEPT = 10


@dataclass
class Counts:
    """How many jobs ended each way. `failed` counts the runs that broke their scenario's `expect`."""

    won: int = 0
    lost: int = 0
    undecided: int = 0
    errors: int = 0
    failed: int = 0

    @property
    def jobs(self) -> int:
        return self.won + self.lost + self.undecided + self.errors

    @property
    def win_rate(self) -> float:
        return self.won / self.jobs if self.jobs else 0.0


def format_win_rate(counts: Counts) -> str:
    """Returns a percentage, with enough digits to tell a few wins from none and nearly all from all."""
    rarer = 100 * min(counts.win_rate, 1 - counts.win_rate)
    return f"{counts.win_rate:.{1 - math.floor(math.log10(rarer)) if 0 < rarer < 1 else 1}%}"


@dataclass
class BatchSummary:
    """A finished batch's counts: in all, and by scenario."""

    total: Counts = field(default_factory=Counts)
    scenarios: dict[str, Counts] = field(default_factory=dict)


class BatchStats:
    """Gathers what the summary and the report show: counts, sample drawings and errors."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.summary = BatchSummary(scenarios={source.name: Counts() for source in plan.sources})
        self.values = {
            key: {json.dumps(value): Counts() for value in values} for key, values in plan.vary.items()
        }
        self.drawings: dict[tuple[str, bool], list[Row]] = {}  # By scenario, and by whether they won.
        self.errors: Counter[str] = Counter()
        self.not_kept = 0  # Jobs whose replays were asked for, but that had run before without them.

    def matches_plan(self, row: Row) -> bool:
        params = row["params"]
        return (
            row["scenario"] in self.summary.scenarios
            and params.keys() == self.values.keys()
            and all(json.dumps(value) in self.values[key] for key, value in params.items())
        )

    def add(self, row: Row) -> None:
        groups = [self.summary.total, self.summary.scenarios[row["scenario"]]]
        groups += [self.values[key][json.dumps(value)] for key, value in row["params"].items()]
        kind = row["outcome"] or "errors"
        for counts in groups:
            setattr(counts, kind, getattr(counts, kind) + 1)
            counts.failed += bool(row["failed"])
        if row["error"] and (row["error"] in self.errors or len(self.errors) < _ERRORS_KEPT):
            self.errors[row["error"]] += 1
        if (row["drawn"] or row.get("placed")) and row["outcome"]:
            kept = self.drawings.setdefault((row["scenario"], kind == "won"), [])
            if len(kept) < DRAWINGS_KEPT:
                kept.append(row)

    def solve_commands(self) -> list[str]:
        """Returns a `solve` command for each level that was tried with strokes or values, and never won."""
        return [
            shlex.join(["simcore", "solve", source.name])
            for source in self.plan.sources
            if (counts := self.summary.scenarios[source.name]).jobs > max(counts.errors, 1)
            and not counts.won
            and _can_be_won(json.loads(source.text))
        ]

    def safe_ranges(self, key: str) -> list[tuple[Any, Any]]:
        """Returns the first and last of each run of values at which every job met its `expect`."""
        values = [
            (json.loads(text), not counts.failed + counts.errors) for text, counts in self.values[key].items()
        ]
        if not all(type(value) in (int, float) for value, _ in values):
            return [(value, value) for value, safe in values if safe]
        runs = ([value for value, _ in run] for safe, run in groupby(sorted(values), lambda v: v[1]) if safe)
        return [(run[0], run[-1]) for run in runs]

    def describe_safe_ranges(self, key: str) -> str:
        ranges = [map(json.dumps, pair) for pair in self.safe_ranges(key)]
        return ", ".join(first if first == last else f"{first} to {last}" for first, last in ranges) or "none"


def _can_be_won(scenario: dict[str, Any]) -> bool:
    """Tells whether a level has a `win` or a hero, without which `solve` has nothing to search for."""
    level = Level.model_validate(scenario.get("level", {}))
    return level.win is not None or level.hero_start() is not None
