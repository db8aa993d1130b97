"""The Python API."""

import re
import subprocess
import sys

import pytest
from pytest import approx

import simcore
from support.heroes import ground, hero, hold, press
from support.scenarios import ball, box, scenario

LEVEL = {"hero": hero(), "tiles": ground(), "bodies": [box("flag", 26, 0, 30, 9, role="goal")]}


def test_a_callers_own_loop_is_recorded_as_a_scenario():
    simulation = simcore.Simulation(simcore.Level(**LEVEL))
    frame = simulation.step([simcore.Press("Right"), {"emit": "hello"}])
    assert (frame.tick, frame.bodies["hero"].x, frame.events) == (1, 2, [{"type": "hello"}])
    early = simulation.replay()
    frame = simulation.advance(99, [simcore.Stroke([(0, 200), (50, 200)])])
    assert (frame.tick, simulation.outcome, frame.events[-1].type) == (10, "won", "won")
    script = [
        simcore.Press("right", tick=0),
        simcore.Emit("hello", tick=0),
        simcore.Stroke([(0, 200), (50, 200)], tick=1),
    ]
    assert simulation.replay().scenario.script == script
    assert (early.ticks, simcore.verify(early).ok, simcore.verify(simulation.replay()).ok) == (1, True, True)
    with pytest.raises(simcore.SimulationError, match="it was won at tick 10"):
        simulation.step()


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (simcore.Press("sideways"), r"inputs\[1\].press: unknown key"),
        (simcore.Remove("flog"), "did you mean 'flag'"),
        (simcore.Press("left", tick=5), "the simulation is at tick 0"),
        ("jump", "must be a table"),
    ],
)
def test_one_bad_input_keeps_all_from_acting(bad, words):
    simulation = simcore.Simulation(simcore.Level(**LEVEL))
    with pytest.raises(simcore.ScenarioError, match=words):
        simulation.step([simcore.Press("right"), bad])
    assert (simulation.step().bodies["hero"].x, simulation.replay().scenario.script) == (0, [])


def test_simulations_side_by_side_do_not_disturb_each_other():
    level = simcore.Level(tiles=ground(), bodies=[ball("ball", 0, 50, bounce=0.8)])
    first, second = simcore.Simulation(level), simcore.Simulation(level)
    second.advance(7)
    for _ in range(100):
        first.step(), second.step()
    assert first.advance(7) == second.frame


def test_the_tick_rate_sets_the_length_of_a_tick():
    replay = simcore.run(scenario({**LEVEL, "tick_rate": 120}, [press(0, "right")]))
    assert replay.frame(10).bodies["hero"].x == approx(9.5)


@pytest.mark.parametrize(
    ("expect", "failures"),
    [
        ({"outcome": "won", "by_tick": 10, "events": {"jump": 0, "touch": 1}}, []),
        ({"at": [{"tick": 4, "body": "hero", "position": [8.3, 7.4]}]}, []),
        ({"outcome": "lost"}, ["expected lost, but the run was won at tick 10"]),
        ({"by_tick": 9}, ["expected an end by tick 9"]),
        (
            {"events": {"touch": 2, "jump": 1}},
            ["touch: expected 2, but found 1, at tick 10", "expected 1, but found 0"],
        ),
        (
            {"at": [{"tick": 4, "body": "hero", "position": [8.6, 7]}]},
            [r"was at \(8.00, 7.00\): 0.600 px off"],
        ),
        ({"at": [{"tick": 11, "body": "hero", "position": [0, 0]}]}, ["but the run was won at tick 10"]),
        ({"at": [{"tick": 1, "body": "stroke-1", "position": [0, 0]}]}, ["no moving body with this id"]),
    ],
)
def test_each_broken_expectation_is_a_sentence(expect, failures):
    found = simcore.check(simcore.run(scenario(LEVEL, [hold(0, "right", 99)], expect=expect)))
    assert len(found) == len(failures)
    assert all(re.search(pattern, text) for pattern, text in zip(failures, found, strict=True))


def test_a_tick_outside_the_replay_is_an_error():
    with pytest.raises(simcore.ReplayError, match="there is no tick 61; it runs from 0 to 60"):
        simcore.run(scenario({})).frame(61)


def test_every_public_name_resolves_and_none_is_imported_early():
    assert all(getattr(simcore, name).__name__ == name for name in simcore.__all__)
    probe = "import sys, simcore; print({'pymunk', 'pydantic', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"
