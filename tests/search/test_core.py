"""The budget, the reducer and the climber, on problems whose answers are known."""

from types import SimpleNamespace

import pytest

import simcore
from simcore.search.core.budget import Budget
from simcore.search.core.climb import Climber, generations, with_distinct
from simcore.search.core.reduce import reduce


@pytest.mark.parametrize(
    ("given", "for_level", "for_program"), [(None, 2_000_000, 200_000), *((n, n, n) for n in (5, 2_000_000))]
)
def test_a_budget_that_is_given_holds_for_any_subject(given, for_level, for_program):
    level, program = simcore.Scenario(level={}), simcore.Scenario(program={"run": "main.py"})
    budget = Budget(given)
    for scenario, ticks in ((level, for_level), (program, for_program)):
        with budget.renewed_for(scenario):
            budget.charge(ticks - 1)
            assert budget.available
            budget.charge(1)
            assert not budget.available


def drop_one(text):
    return (text[:n] + text[n + 1 :] for n in range(len(text)))


def reduced(text, budget, reads_ahead=False):
    """Returns the least text with an a before a b, and every candidate on the way."""
    asked = []

    def test(candidates):
        for one in list(candidates) if reads_ahead else candidates:
            asked.append(one)
            budget.charge(1)
            yield one if "b" in one.partition("a")[2] else None

    return reduce(budget, text, [lambda one: [one[: len(one) // 2]], drop_one], test), asked


def test_the_reducer_asks_nothing_twice_however_far_its_test_reads_ahead():
    budget = Budget()
    least, asked = reduced("xbaaxxbbxxxxxxxx", budget)
    assert least == "ab" and len(set(asked)) == len(asked) == budget.reducer_runs and budget.reducer_hits
    assert reduced("xbaaxxbbxxxxxxxx", Budget(), reads_ahead=True) == (least, asked)


def test_the_reducer_keeps_its_gains_when_the_budget_ends():
    assert reduced("xbaaxxbbxxxxxxxx", Budget(1)) == ("xbaaxxbb", ["xbaaxxbb"])


@pytest.mark.parametrize(("floor", "rounds"), [(0, 10), (4, 6 + 3)])
def test_the_climber_stops_at_its_goal_or_when_its_patience_ends(floor, rounds):
    bred = []

    def breed(kept, _):
        bred.append(kept)
        return with_distinct(kept, [SimpleNamespace(cost=max(kept[0].cost - 1, floor))] * 2)

    kept = Climber(survivors=2, patience=3).climb(Budget(), [SimpleNamespace(cost=10)], breed, generations(0))
    assert [one.cost for one in kept] == [floor, floor + 1] and len(bred) == rounds
