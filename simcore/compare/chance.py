"""Finds new calls of `random`, which shift every later draw, and tries the run without that shift."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from simcore.compare.exact_blame import run_beside
from simcore.compare.grading import Grade, grade
from simcore.compare.verdicts import Tolerance
from simcore.errors import SimcoreError
from simcore.replay.replay import Replay
from simcore.subjects.protocol import Subject
from simcore.usercode.fingerprints import file_of, statements_of


class CallSite(NamedTuple):
    """A line's draws by one function of `random`, as a replay's `draws` has them."""

    file: str
    line: int
    function: str
    first_tick: int
    last_tick: int
    draws: int


@dataclass(frozen=True)
class ShiftedChance:
    calls: list[CallSite]
    rest: Grade | None  # What still differs when they have a stream of their own; None if it was not tried.

    @property
    def only_adds(self) -> bool:
        """Whether, without the shift, all that both runs have goes as it did."""
        rest = self.rest
        if (
            not rest
            or rest.variables.changed
            or (rest.a.ticks, rest.a.outcome) != (rest.b.ticks, rest.b.outcome)
        ):
            return False
        return not (rest.motion and (rest.motion.distance.size or rest.motion.turn.size))


def shifted_chance(
    golden: Replay, new: Replay, subject: Subject | None, tolerance: Tolerance
) -> ShiftedChance | None:
    """`subject` made `new`, and is given if it may run again."""
    if not (calls := _new_calls(golden, new)):
        return None
    with suppress(SimcoreError):
        if subject and (apart := subject.with_own_stream([call[:3] for call in calls])):
            rerun = run_beside(golden, new, apart, apart.scenario.ticks)
            return ShiftedChance(calls, grade(golden, rerun, tolerance))
    return ShiftedChance(calls, None)


def _new_calls(golden: Replay, new: Replay) -> list[CallSite]:
    """A call is known by its statement, wherever that has moved to.

    A rename changes the statement too. So a call in an edited statement is the old one of the same function
    whose statement has gone, if there is any.
    """
    old_sites, new_sites = _sites(golden), _sites(new)
    if not (old_sites and new_sites):
        return []
    statements = _statements(golden), _statements(new)
    before, after = (Counter((file, hash) for file, _, hash in side) for side in statements)

    def is_edited(site: CallSite, side: int) -> bool:
        above = (one for one in statements[side] if one[0] == site.file and one[1] <= site.line)
        file, _, hash = max(above, default=("", 0, b""))
        return before[file, hash] != after[file, hash]

    come = [site for site in new_sites if is_edited(site, 1)]
    for old in (site for site in old_sites if is_edited(site, 0)):
        if twins := [site for site in come if site.function == old.function]:
            come.remove(
                min(
                    twins,
                    key=lambda site: (abs(site.first_tick - old.first_tick), abs(site.draws - old.draws)),
                )
            )
    last = max((site.last_tick for site in new_sites if site not in come), default=-1)
    return [site for site in come if site.first_tick <= last]  # After that there is no draw left to shift.


def _sites(run: Replay) -> list[CallSite]:
    try:
        return TypeAdapter(list[CallSite]).validate_python(run.program_facts.get("draws", []))
    except ValidationError:
        return []


def _statements(run: Replay) -> list[tuple[str, int, bytes]]:
    found = (run.fingerprints or {}).items()
    return [(file_of(name, one), *statement) for name, one in found for statement in statements_of(one)]
