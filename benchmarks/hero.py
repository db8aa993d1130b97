"""A recorded hero tick, beside Python Arcade's PhysicsEnginePlatformer on the same level and keys."""

import json
import random
import subprocess
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import simcore
from simcore.replay.recorder import Recorder, header
from simcore.subjects.level.playback import Playback
from timing import alternate, report, timed

TICKS = 10_000
HERO = {
    "position": [80, 47],
    "size": [24, 30],
    "max_speed": 400,
    "acceleration": 1500,
    "gravity": 2000,
    "jump_speed": 600,
    "max_fall_speed": 600,
}


def room() -> list[str]:
    """A walled room of exactly 400 solid tiles, with steps and platforms."""
    rng, width, height = random.Random(1), 100, 12
    solid = {
        (x, y) for x in range(width) for y in range(height) if x in (0, width - 1) or y in (0, height - 1)
    }
    while len(solid) < 400:
        x, y = rng.randrange(6, width - 4), rng.choice([1, 3, 5, 7])
        solid.update([(x + n, y) for n in range(3)][: 400 - len(solid)])
    return ["".join(".#"[(x, y) in solid] for x in range(width)) for y in reversed(range(height))]


def keys() -> tuple[list[dict[str, Any]], list[tuple[int, bool]]]:
    """The same play as a script, and as a direction and a jump for each tick."""
    rng, script, directions = random.Random(2), [], list[int]()
    while len(directions) < TICKS:
        direction, ticks = rng.choice([1, 1, -1]), rng.randint(30, 150)
        script.append({"tick": len(directions), "hold": "right" if direction > 0 else "left", "ticks": ticks})
        directions += [direction] * ticks
    script += [{"tick": tick, "hold": "jump", "ticks": 5} for tick in range(0, TICKS, 45)]
    return script, [(direction, tick % 45 == 0) for tick, direction in enumerate(directions[:TICKS])]


def seconds_to_record(scenario: simcore.Scenario) -> float:
    """Times running, hashing and encoding every tick. Neither side counts building the level."""
    head = header(scenario, 0, {"name": "", "version": ""}, "0" * 16)
    recorder = Recorder(encode=True)
    playback = Playback(scenario, recorder)
    seconds = timed(lambda: (playback.advance(TICKS), recorder.replay(head, playback.world.outcome)))
    assert playback.world.tick == TICKS
    return seconds


def blocked_share(xs: list[float]) -> float:
    """Returns the share of ticks without sideways motion. Alike on both sides, it shows equal work."""
    return sum(abs(b - a) < 0.01 for a, b in pairwise(xs)) / TICKS


def main() -> None:
    script, held = keys()
    levels = {"400 tiles": room(), "40,000 tiles": [row * 10 for row in room()] * 10}
    scenarios = {
        name: simcore.Scenario.model_validate(
            {"ticks": TICKS, "script": script, "level": {"hero": HERO, "tiles": {"rows": rows}}}
        )
        for name, rows in levels.items()
    }
    here = Path(__file__).parent
    command = [here.parent / ".venv-arcade" / "bin" / "python", here / "hero_arcade.py"]
    arcade_xs: list[float] = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as arcade:
        assert arcade.stdin and arcade.stdout
        print(json.dumps({"size": 32, "rows": room(), "hero": HERO, "keys": held}), file=arcade.stdin)

        def seconds_in_arcade() -> float:
            print(file=arcade.stdin, flush=True)
            seconds, arcade_xs[:] = json.loads(arcade.stdout.readline())
            return seconds

        sides = {name: partial(seconds_to_record, scenario) for name, scenario in scenarios.items()}
        times = alternate({"Arcade, nothing recorded": seconds_in_arcade, **sides})
    for name, seconds in times.items():
        print(f"{name}: {seconds * (1e6 / TICKS):.1f} µs a tick")
    xs = [frame.bodies["hero"].x for frame in simcore.run(scenarios["400 tiles"]).frames()]
    print(f"ticks against a wall: Arcade {blocked_share(arcade_xs):.0%}, simcore {blocked_share(xs):.0%}")
    baseline, small, large = times.values()
    report("Arcade / simcore", baseline / small, at_least=15)
    report("large level / small, with 5% for noise", large / small, at_most=1.05)


if __name__ == "__main__":
    main()
