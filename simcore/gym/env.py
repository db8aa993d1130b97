"""The Gymnasium environment."""

from pathlib import Path
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from simcore.errors import SimcoreError, suggest
from simcore.files import FilePath
from simcore.formats.scenarios import load_scenario_or_level
from simcore.gym.actions import Actions, KeyActions, PlaceActions, StrokeActions
from simcore.gym.observations import Observations, PixelObservations, StateObservations
from simcore.model.level import names_in
from simcore.model.scenario import Scenario
from simcore.replay.replay import Replay
from simcore.runner.episodes import Episodes

_OUTCOME_REWARDS = {"won": 1.0, "lost": -1.0, "undecided": 0.0}


class Environment(gymnasium.Env[NDArray[Any], Any]):
    """One scenario, played again and again from a snapshot of its frame 0. `make_env` makes it."""

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 15}

    def __init__(
        self,
        scenario: Scenario | FilePath,
        actions: str | None,
        observations: str,
        reward: str,
        ticks_per_step: int,
        points: int,
        size: tuple[int, int],
        render_mode: str | None,
    ) -> None:
        scenario = scenario if isinstance(scenario, Scenario) else load_scenario_or_level(Path(scenario))
        if scenario.program:
            raise SimcoreError("make_env takes a level, with or without game code, and not a program")
        level = scenario.level
        actions = actions or ("keys" if level.hero_start() else "place" if level.place else "stroke")
        _check_choice("actions", actions, ["keys", "stroke", "place"])
        _check_choice("observations", observations, ["state", "pixels"])
        _check_choice("render_mode", render_mode or "rgb_array", ["rgb_array"])
        numbers = [
            name for name, value in names_in(level).variables.items() if isinstance(value, int | float)
        ]
        _check_choice("reward", reward, ["outcome", *numbers])
        for name, value, least in (
            ("ticks_per_step", ticks_per_step, 1),
            ("points", points, 2),
            ("size", min(size), 1),
        ):
            if not isinstance(value, int) or value < least:
                raise SimcoreError(f"{name}: must be whole and at least {least}, not {value!r}")

        self._scenario, self._reward, self._ticks_per_step = scenario, reward, ticks_per_step
        self._episodes = Episodes(scenario)
        world = self._world = self._episodes.world
        self._actions: Actions = (
            KeyActions(world)
            if actions == "keys"
            else (PlaceActions(world) if actions == "place" else StrokeActions(world, points))
        )
        self._pixels = PixelObservations(world, size)
        self._observations: Observations = self._pixels
        if observations == "state":
            self._observations = StateObservations(world, actions != "keys" or bool(level.prefabs))
        self._turns = 0
        self.action_space, self.action_names = self._actions.space, self._actions.names
        self.observation_space, self.observation_names = self._observations.space, self._observations.names
        self.render_mode = render_mode
        self.metadata = self.metadata | {"render_fps": level.tick_rate / ticks_per_step}
        given: dict[str, Any] = {
            "actions": actions,
            "observations": observations,
            "reward": reward,
            "size": size,
        }
        given |= {"ticks_per_step": ticks_per_step, "points": points, "render_mode": render_mode}
        self.spec = EnvSpec("simcore-v0", f"{__name__}:Environment", kwargs={"scenario": scenario, **given})

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], dict[str, Any]]:
        """Goes back to frame 0. Game code gets this `seed`, or else a new one drawn from the last."""
        super().reset(seed=seed)
        if seed is None and self._scenario.game:
            seed = int(self.np_random.integers(2**31))
        self._episodes.restart(seed % 2**63 if seed and self._scenario.game else 0)
        self._turns = 0
        return self._observations.observe(), self._info()

    def step(self, action: Any) -> tuple[NDArray[Any], float, bool, bool, dict[str, Any]]:
        world, before = self._world, self._score()
        inputs, ticks = self._actions.inputs(action), self._scenario.ticks - world.tick
        self._turns += 1
        last_turn = self._turns == self._actions.turns
        if ticks > 0 and not world.over:
            if last_turn and self._scenario.stop_at_rest:
                world.stop_at_rest()
            self._episodes.advance(ticks if last_turn else min(ticks, self._ticks_per_step), inputs)
        after = self._score()
        reward = 0.0 if before is None or after is None else after - before
        truncated = not world.over and world.tick >= self._scenario.ticks
        return self._observations.observe(), reward, world.over, truncated, self._info()

    def render(self) -> Any:
        return self._pixels.observe() if self.render_mode else None

    def replay(self) -> Replay:
        """Returns the episode so far, with the agent's actions as its script."""
        return self._episodes.replay()

    def _score(self) -> float | None:
        if self._reward == "outcome":
            return _OUTCOME_REWARDS[self._world.outcome]
        value = self._world.scene.variable(self._reward)
        return float(value) if isinstance(value, int | float) else None

    def _info(self) -> dict[str, Any]:
        return {"tick": self._world.tick, "outcome": self._world.outcome}


def _check_choice(name: str, value: object, choices: list[str]) -> None:
    if value not in choices:
        raise SimcoreError(f"{name}: unknown value {value!r}{suggest(str(value), choices)}")
