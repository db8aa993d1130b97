"""The Gymnasium environment."""

from pathlib import Path
from typing import Any, NoReturn

import gymnasium
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from simcore.errors import Fault, SimcoreError, suggest
from simcore.files import FilePath
from simcore.formats.scenarios import load_scenario_or_level
from simcore.gym.actions import Actions, KeyActions, PlaceActions, StrokeActions
from simcore.gym.observations import (
    LevelObservations,
    Observations,
    StateObservations,
    WindowObservations,
    variables_in,
)
from simcore.model.scenario import Scenario, unscripted, with_changes
from simcore.replay.replay import Replay
from simcore.subjects import subject_of
from simcore.subjects.level.playthrough import LevelPlaythrough
from simcore.subjects.protocol import Detail

_OUTCOME_REWARDS = {"won": 1.0, "lost": -1.0, "undecided": 0.0}
_REFUSALS = "stroke_refused", "place_refused"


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
        _check_choice("actions", actions or "keys", ["keys", "stroke", "place"])
        _check_choice("observations", observations, ["state", "pixels"])
        _check_choice("render_mode", render_mode or "rgb_array", ["rgb_array"])
        for name, value, least in (
            ("ticks_per_step", ticks_per_step, 1),
            ("points", points, 2),
            ("size", min(size), 1),
        ):
            if not isinstance(value, int) or value < least:
                raise SimcoreError(f"{name}: must be whole and at least {least}, not {value!r}")

        self._reward, self._ticks_per_step, self._ticks = reward, ticks_per_step, scenario.ticks
        subject = subject_of(with_changes(unscripted(scenario), stop_at_rest=scenario.stop_at_rest))
        self._is_seeded, pictured = subject.has_code, observations == "pixels" or bool(render_mode)
        play = self._play = subject.start(Detail.REPLAY, pictures=pictured)
        play.restart(scenario.seed or 0)
        controls, frames = play.controls(), subject_of(scenario).typical_frames(play.frame())
        variables = variables_in(frames, {name for frame in frames for name in frame.bodies})
        numbers = [name for name, value in variables.items() if isinstance(value, int | float)]
        _check_choice("reward", reward, ["outcome", *numbers])
        actions = actions or (
            "keys" if controls.keys or not controls.pen else "place" if controls.place else "stroke"
        )
        self._actions: Actions = (
            KeyActions(play, controls.keys)
            if actions == "keys"
            else (PlaceActions(controls) if actions == "place" else StrokeActions(controls, points))
        )
        self._pixels: Observations = (
            LevelObservations(play.world, size)
            if isinstance(play, LevelPlaythrough)
            else WindowObservations(play, size)
        )
        self._observations: Observations = self._pixels
        if observations == "state":
            self._observations = StateObservations(play, frames, actions != "keys" or subject.spawns)
        self._turns, self._has_quit = 0, False
        self.action_space, self.action_names = self._actions.space, self._actions.names
        self.observation_space, self.observation_names = self._observations.space, self._observations.names
        self.render_mode = render_mode
        self.metadata = self.metadata | {"render_fps": subject.tick_rate / ticks_per_step}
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
        """Goes back to frame 0. The game gets this `seed`, or else a new one drawn from the last."""
        super().reset(seed=seed)
        if seed is None and self._is_seeded:
            seed = int(self.np_random.integers(2**31))
        self._play.restart(seed % 2**63 if seed and self._is_seeded else 0)
        self._turns, self._has_quit = 0, False
        self._seen = self._observations.observe()
        return self._seen, self._info()

    def step(self, action: Any) -> tuple[NDArray[Any], float, bool, bool, dict[str, Any]]:
        play, before = self._play, self._score()
        inputs = self._actions.inputs(action, play.tick)
        self._turns += 1
        last_turn, refusals = self._turns == self._actions.turns, []
        try:
            if not (play.over or self._has_quit):
                until = self._ticks if last_turn else min(self._ticks, play.tick + self._ticks_per_step)
                if not isinstance(self._actions, KeyActions):
                    play.play(inputs, min(play.tick + 1, until))
                    refusals = [one.reason for one in play.frame().events if one.type in _REFUSALS]
                play.play(inputs, until, final=last_turn)
        except Fault as fault:
            if not fault.quit:
                raise
            self._has_quit, self._last_replay = True, fault.replay
        after = self._score()
        reward = 0.0 if before is None or after is None else after - before
        self._seen = self._seen.copy() if self._has_quit else self._observations.observe()
        terminated = play.over or self._has_quit
        info = self._info() | ({"refused": refusals[0]} if refusals else {})
        return self._seen, reward, terminated, not terminated and play.tick >= self._ticks, info

    def render(self) -> Any:
        return self._pixels.observe() if self.render_mode else None

    def replay(self) -> Replay:
        """Returns the episode so far, with the agent's actions as its script."""
        replay: Replay = self._last_replay if self._has_quit else self._play.replay()
        return replay

    def close(self) -> None:
        self._play.close()

    def __reduce__(self) -> NoReturn:
        raise SimcoreError(
            "an environment cannot be copied or pickled, since it holds a running game; "
            "make another with `gymnasium.make(env.spec)`, and give it the same seed and actions"
        )

    def _score(self) -> float | None:
        if self._reward == "outcome":
            return _OUTCOME_REWARDS[self._play.outcome]
        value = self._play.variable(self._reward)
        return float(value) if isinstance(value, int | float) else None

    def _info(self) -> dict[str, Any]:
        return {"tick": self._play.tick, "outcome": self._play.outcome}


def _check_choice(name: str, value: object, choices: list[str]) -> None:
    if value not in choices:
        raise SimcoreError(f"{name}: unknown value {value!r}{suggest(str(value), choices)}")
