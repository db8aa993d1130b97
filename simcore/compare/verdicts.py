"""Verdicts, tolerances and the record of a first difference."""

from dataclasses import dataclass
from typing import Literal, get_args

from simcore.errors import SimcoreError, suggest

Verdict = Literal["identical", "drift", "motion", "events", "outcome"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)  # Mildest first.


def parse_verdict(word: str) -> Verdict:
    for verdict in VERDICTS:
        if verdict == str(word).lower():
            return verdict
    raise SimcoreError(f"unknown verdict {word!r}{suggest(str(word), VERDICTS)}")


def severity(verdict: Verdict) -> int:
    return VERDICTS.index(verdict)


@dataclass(frozen=True)
class Tolerance:
    """The largest difference that still counts as drift."""

    pixels: float = 0.01
    degrees: float = 0.01

    def __post_init__(self) -> None:
        for value in (self.pixels, self.degrees):
            if not isinstance(value, int | float) or not value >= 0:
                raise SimcoreError(f"a tolerance must be a number from 0, not {value!r}")


@dataclass(frozen=True)
class Divergence:
    """The first difference between two runs, with the value that each has there."""

    tick: int
    body: str | None
    # A body's field; `vars.NAME`, `settings.KEY` or `events.TYPE.KEY`; or present, id, events, removed,
    # tiles, ticks, outcome, frame, hash, picture or sound.
    field: str
    a: object
    b: object

    @property
    def is_variable(self) -> bool:
        return self.field.startswith("vars.")

    @property
    def subject(self) -> str:
        """The field with its body, as in `hero.vars.health`."""
        return f"{self.body}.{self.field}" if self.body else self.field
