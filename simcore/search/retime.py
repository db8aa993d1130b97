"""Repairs a script whose game has changed its timing, by lining the run up with its golden."""

from simcore.compare.timing import find_retiming, has_script_of, play_for_timing
from simcore.model.scenario import Scenario
from simcore.replay.replay import Replay
from simcore.runner.expectations import check
from simcore.search.answers import SearchResult
from simcore.search.core.budget import Budget
from simcore.subjects import subject_of


def retime(budget: Budget, scenario: Scenario, golden: Replay) -> SearchResult | None:
    """Returns the retimed scenario, if that plays as the golden does and meets its `expect`."""
    subject = subject_of(scenario)
    if not (subject.has_code and has_script_of(golden, scenario)):
        return None

    def charge(ticks: int) -> None:
        budget.charge(ticks + subject.start_ticks)

    if not (new := play_for_timing(subject.starting_as(golden).scenario)):
        return None
    charge(new.ticks)
    if not (found := find_retiming(golden, new, guess=True, charge=charge)):
        return None
    retiming, run = found
    retimed = retiming.applied_to(scenario)
    if check(run, retimed.expect):
        return None
    edits = [str(retiming), *filter(None, [retiming.describe_unlike()])]
    return SearchResult(True, retimed, run, budget.spent, budget.timed_out, edits)
