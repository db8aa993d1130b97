"""The games in replays/."""

import pytest

import simcore
from support.paths import EXAMPLES, GAME_EXAMPLES, ROOT, golden_of

each_example = pytest.mark.parametrize("example", EXAMPLES + GAME_EXAMPLES, ids=lambda path: path.name)


@each_example
def test_an_example_wins_and_matches_its_golden(example):
    scenario, golden = simcore.load_scenario(example), simcore.load_replay(golden_of(example))
    assert golden.scenario.to_data() == scenario.to_data()
    assert simcore.verify(golden).ok, simcore.verify(golden).message
    assert (golden.outcome, simcore.check(golden)) == ("won", [])


@each_example
def test_an_example_is_not_won_with_an_empty_script(example):
    assert simcore.run(simcore.load_scenario(example).model_copy(update={"script": []})).outcome != "won"


def test_without_its_bridge_the_hero_lands_on_the_spikes():
    scenario = simcore.load_scenario(ROOT / "replays" / "bridge.sim.toml")
    replay = simcore.run(scenario.model_copy(update={"script": scenario.script[1:]}))
    assert (replay.outcome, replay.frame(replay.ticks).events[-2].names) == ("lost", ["hero", "hazard"])


def test_the_meadow_cannot_be_won_without_its_dash_or_its_shots():
    scenario = simcore.load_scenario(ROOT / "replays" / "meadow" / "quick.sim.toml")
    for action in ("dash", "fire"):
        script = [item for item in scenario.script if getattr(item, "hold", None) != action]
        assert simcore.run(scenario.model_copy(update={"script": script})).outcome != "won"
