"""Scenarios as Gymnasium environments."""

from functools import partial

import numpy as np
import pytest

import simcore
from support.games import reopened
from support.paths import ROOT

gymnasium = pytest.importorskip("gymnasium")
check_env = pytest.importorskip("gymnasium.utils.env_checker").check_env

MEADOW, BEES, CUP, LAUNCH = (
    ROOT / "replays" / f"{name}.sim.toml" for name in ("meadow/quick", "bees/bees", "cup", "launch")
)


@pytest.mark.parametrize(
    ("path", "options"),
    [
        (MEADOW, {"reward": "score"}),
        (MEADOW, {"observations": "pixels", "render_mode": "rgb_array"}),
        (BEES, {}),
        (CUP, {"points": 2}),
        (LAUNCH, {}),
    ],
)
def test_gymnasiums_own_checker_passes(path, options):
    check_env(simcore.make_env(path, **options))


def test_an_action_spans_the_area_for_placing():
    env = simcore.make_env(LAUNCH)  # Its area runs from (0, 20) to (160, 200).
    env.reset()
    env.step([-0.5, 0.5, 0.25, 0.0])
    (placed,) = env.unwrapped.replay().scenario.script
    assert (placed.place, tuple(placed.at), placed.angle) == ("bumper", (40, 155), 45)


def keys_of(env, scenario, tick):
    """The action that holds what the scenario's script does at a tick."""
    held = {item.press for item in scenario.script if isinstance(item, simcore.Press) and item.tick <= tick}
    held |= {i.hold for i in scenario.script if isinstance(i, simcore.Hold) and 0 <= tick - i.tick < i.ticks}
    return [name in held for name in env.action_names]


@pytest.mark.parametrize("reward", ["outcome", "score", "hero.health"])
def test_an_episode_is_the_run_that_the_same_keys_give_as_a_script(reward):
    scenario = simcore.load_scenario(MEADOW)
    expected, env = simcore.run(scenario), simcore.make_env(scenario, reward=reward, ticks_per_step=1)
    env.reset(seed=5)
    for _ in range(40):  # An episode before, which must leave no mark.
        env.step(env.action_space.sample())
    _, info = env.reset(seed=0)
    total, over = 0, False
    while not over:
        state, gain, over, cut_short, info = env.step(keys_of(env, scenario, info["tick"]))
        total += gain
    last = expected.frame(expected.ticks)
    assert (env.replay().hash, info["outcome"], cut_short) == (expected.hash, "won", False)
    assert (
        total
        == {"outcome": 1, "score": last.vars["score"], "hero.health": last.bodies["hero"].vars["health"] - 3}[
            reward
        ]
    )
    named = dict(zip(env.observation_names, state, strict=True))
    assert (named["hero.x"], named["vars.score"]) == pytest.approx(
        (last.bodies["hero"].x, last.vars["score"])
    )


def test_a_saved_episode_holds_its_seed_and_verifies():
    env, hashes = simcore.make_env(BEES), set()
    for seed in (1, 2, None):
        env.reset(seed=seed)
        *_, over, _, _ = env.step([-0.3, -1, -0.3, -0.2, 0.3, -0.2, 0.3, -1])
        replay = env.replay()
        assert (
            over and simcore.verify(reopened(replay)).ok and simcore.run(replay.scenario).hash == replay.hash
        )
        hashes.add(replay.hash)
    assert len(hashes) == 3


def test_an_episode_is_cut_short_at_the_scenarios_last_tick():
    env = simcore.make_env(simcore.Scenario(level={"tiles": {"rows": ["@", "#"]}}, ticks=10))
    env.reset()
    assert [env.step([0] * 5)[2:] for _ in range(3)] == [
        (False, tick == 10, {"tick": tick, "outcome": "undecided"}) for tick in (4, 8, 10)
    ]


@pytest.mark.parametrize("kind", ["SyncVectorEnv", pytest.param("AsyncVectorEnv", marks=pytest.mark.slow)])
def test_vector_environments_step_as_single_ones_do(kind):
    make = partial(simcore.make_env, simcore.load_scenario(MEADOW), ticks_per_step=50)
    options = {"context": "spawn"} if kind == "AsyncVectorEnv" else {}
    many, one = getattr(gymnasium.vector, kind)([make] * 2, **options), make()
    actions = np.array([[1, 0, 0, 0, 0, 0, 0], [0, 1, 0, 0, 1, 0, 0]], np.int8)
    many.reset(seed=3), one.reset(seed=4)
    for _ in range(3):
        assert (many.step(actions)[0][1] == one.step(actions[1])[0]).all()
    assert any(many.step(actions)[2].any() for _ in range(8))  # Walking off the edge ends an episode.
    many.close()


def test_pixels_show_the_hero_on_the_floor():
    level = {"tiles": {"rows": ["....", "....", "####"]}, "hero": {"position": [16, 48], "size": [32, 32]}}
    picture, _ = simcore.make_env(
        simcore.Scenario(level=level), observations="pixels", size=(128, 96)
    ).reset()
    hero, floor, sky = (picture[row, column].tolist() for row, column in ((48, 16), (80, 64), (16, 64)))
    assert sum(hero) > sum(floor) > sum(sky)
    assert (
        (picture[34:62, 2:30] == hero).all() and (picture[66:] == floor).all() and (picture[:30] == sky).all()
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reward": "scor"}, "reward: unknown value 'scor'; did you mean 'score'"),
        ({"actions": "place"}, "needs `level.place`"),
        ({"ticks_per_step": 0}, "ticks_per_step: must be whole"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(simcore.SimcoreError, match=message):
        simcore.make_env(MEADOW, **options)
