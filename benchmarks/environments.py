"""A Gymnasium environment's step, against one written by hand on pymunk; and its reset.

Both sides get the same random keys, and observe as many bodies. The plain one draws with pygame, with no
smoothing, and records nothing. With crates it takes simcore's four steps a tick, and with none only one.
"""

from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import pygame
import pymunk

import heaps
import simcore
from simcore.replay.recorder import Recorder
from simcore.subjects.level.playback import build_world
from timing import alternate, report, timed

STEPS, TICKS_PER_STEP, RESETS = 1000, 4, 40
SIZE, SCALE, HERO = (128, 96), 128 / 640, (24, 32)


def level(crates: int) -> heaps.Data:
    walls = [((640, 20), (320, 10)), ((20, 480), (10, 240)), ((20, 480), (630, 240)), ((120, 16), (480, 110))]
    bodies: list[heaps.Data] = [{"shape": {"box": size}, "position": at} for size, at in walls]
    crate = {"shape": {"box": (30, 30)}, "dynamic": True}
    bodies += [crate | {"position": (130 + 70 * n, 36)} for n in range(crates)]
    return {"bodies": bodies, "hero": {"position": (60, 37), "size": HERO}}


class Plain(gymnasium.Env[Any, Any]):
    def __init__(self, crates: int, pixels: bool) -> None:
        self.space, self.bodies = heaps.plain_space(level(crates))
        self.hero = pymunk.Body(HERO[0] * HERO[1], float("inf"))
        self.hero.position = 60, 37
        self.space.add(self.hero, pymunk.Poly.create_box(self.hero, HERO))
        self.steps = heaps.DEFAULT_STEPS if crates else 1
        self.screen = pygame.Surface(SIZE) if pixels else None

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        left, right, _, _, jump = action
        vy = self.hero.velocity.y
        self.hero.velocity = 200.0 * (right - left), 250.0 if jump and abs(vy) < 1 else vy
        for _ in range(TICKS_PER_STEP * self.steps):
            self.space.step(1 / 60 / self.steps)
        return self.observe(), 0.0, self.hero.position.y < 0, False, {}

    def observe(self) -> Any:
        if not self.screen:
            rows = (
                (*b.position, b.angle, *b.velocity, b.angular_velocity) for b in (self.hero, *self.bodies)
            )
            return np.array([number for row in rows for number in row], np.float32)
        self.screen.fill("white")
        for shape in self.space.shapes:
            corners = map(shape.body.local_to_world, shape.get_vertices())
            pygame.draw.polygon(self.screen, "gray", [(x * SCALE, SIZE[1] - y * SCALE) for x, y in corners])
        return pygame.surfarray.array3d(self.screen).swapaxes(0, 1)


def step_seconds(crates: int, observations: Any, plain: bool) -> float:
    actions = np.random.default_rng(1).integers(2, size=(STEPS, 5), dtype=np.int8)
    scenario = simcore.Scenario(level=level(crates), ticks=STEPS * TICKS_PER_STEP + 1)
    env = (
        Plain(crates, observations == "pixels")
        if plain
        else simcore.make_env(scenario, observations=observations)
    )
    env.reset(seed=0)
    seconds = timed(lambda: [env.step(action) for action in actions[:-1]])
    assert not env.step(actions[-1])[2]
    return seconds


def compare_steps(crates: int, observations: str) -> None:
    times = alternate(
        {side: partial(step_seconds, crates, observations, side == "plain") for side in ("plain", "simcore")}
    )
    each = (f"{side} {seconds.median / STEPS * 1e6:.0f}" for side, seconds in times.items())
    print(f"a hero and {crates} crates, {observations}; µs a step: {', '.join(each)}")
    target = 1 if crates or observations == "pixels" else 1.5
    report("plain / simcore", times["plain"] / times["simcore"], at_least=target)


def compare_reset(name: str) -> None:
    scenario = simcore.load_scenario(Path(__file__).parent.parent / "replays" / f"{name}.sim.toml")
    env = simcore.make_env(scenario, ticks_per_step=30)
    env.reset(seed=0)
    env.action_space.seed(0)

    def reset() -> float:
        """Times resets alone, each after a step that has changed the world."""
        return sum((env.step(env.action_space.sample()), timed(env.reset))[1] for _ in range(RESETS))

    def build() -> float:
        return sum(timed(lambda: build_world(scenario, Recorder())) for _ in range(RESETS))

    times = alternate({"reset": reset, "build": build})
    print(f"{name}: a reset takes {times['reset'] * (1e6 / RESETS):.0f} µs")
    report("over building the world", times["reset"] / times["build"], at_most=0.33)


if __name__ == "__main__":
    for observations in ("state", "pixels"):
        for crates in (0, 5):
            compare_steps(crates, observations)
    for example in ("cup", "seesaw", "meadow/quick"):
        compare_reset(example)
