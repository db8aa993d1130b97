"""Blame rests on this: the edits between two scenarios are all there is between them."""

import random

import pytest

import simcore
from simcore.compare.edits import Edits
from support.course import edited
from support.paths import EXAMPLES
from support.scenarios import ball


def start_of(data):
    return simcore.run(simcore.Scenario.model_validate({**data, "ticks": 0, "expect": {}}))


def shuffled(rng):
    """The course with bodies and inputs added, dropped, reordered and altered."""
    data = edited({f"level.tiles.rows.0.{rng.randrange(21)}": rng.choice("#o=") for _ in range(4)})
    bodies = data["level"]["bodies"] + [ball(f"b{n}", -50 * n, 0, rng.choice([5, 6])) for n in range(1, 4)]
    script = data["script"] + [{"tick": rng.randrange(3), "press": rng.choice("ad")} for _ in range(4)]
    data["level"]["bodies"] = rng.sample(bodies, rng.randrange(len(bodies)))
    data["script"] = rng.sample(script, rng.randrange(len(script)))
    return data


def assert_edits_lead_both_ways(old, new):
    edits = Edits(start_of(old), start_of(new))
    assert edits.all
    for undone, wanted in ((range(len(edits.all)), old), ((), new)):
        assert Edits(start_of(edits.undoing(undone)), start_of(wanted)).all == []


@pytest.mark.parametrize("seed", range(40))
def test_undoing_every_edit_gives_the_old_scenario_and_undoing_none_the_new(seed):
    rng = random.Random(seed)
    old, new = shuffled(rng), shuffled(rng)
    assert_edits_lead_both_ways(old, new)
    edits = Edits(start_of(old), start_of(new))
    assert start_of(edits.undoing(range(len(edits.all)))).scenario.script == start_of(old).scenario.script
    assert start_of(edits.undoing(range(len(edits.all)))).hash == start_of(old).hash


def test_the_same_holds_between_unrelated_games():
    games = [simcore.load_scenario(file).to_data() for file in EXAMPLES]
    for old, new in zip(games, games[1:] + games[:1], strict=True):
        assert_edits_lead_both_ways(old, new)


def test_like_edits_are_undone_together_and_apart_from_the_rest():
    old = edited({"script": [{"tick": 10 * n, "hold": "jump", "ticks": 3} for n in range(8)]})
    new = old | {"script": [item | {"tick": item["tick"] + 1} for item in old["script"]]}
    new["script"][2]["ticks"] = 9
    assert_edits_lead_both_ways(old, new)
    edits = Edits(start_of(old), start_of(new))
    assert list(map(str, edits.all)) == ["script (every input is one tick later)", "script[2].ticks 3 → 9"]
    assert [(item["tick"], item["ticks"]) for item in edits.undoing([0])["script"][1:3]] == [(10, 3), (20, 9)]
