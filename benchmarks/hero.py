"""A recorded hero tick, beside Python Arcade's PhysicsEnginePlatformer on the same level and keys."""

import json
import random
import subprocess
import time
from pathlib import Path
from typing import Any

import simcore
from simcore.replay.recorder import Recorder, header
from simcore.runner.playback import Playback
from timing import report

TICKS = 20_000
ROUNDS = 7
HERO = {"position": [80, 47], "size": [24, 30], "max_speed": 400, "gravity": 2000, "jump_speed": 600}


def room() -> list[str]:
    """A walled room of exactly 400 solid tiles, with steps and platforms."""
    draw, width, height = random.Random(1), 100, 12
    solid = {
        (x, y) for x in range(width) for y in range(height) if x in (0, width - 1) or y in (0, height - 1)
    }
    while len(solid) < 400:
        x, y = draw.randrange(6, width - 4), draw.choice([1, 3, 5, 7])
        solid.update([(x + n, y) for n in range(3)][: 400 - len(solid)])
    return ["".join(".#"[(x, y) in solid] for x in range(width)) for y in reversed(range(height))]


def keys() -> tuple[list[dict[str, Any]], list[tuple[int, bool]]]:
    """The same play as a script, and as a direction and a jump for each tick."""
    draw, script, directions = random.Random(2), [], list[int]()
    while len(directions) < TICKS:
        direction, ticks = draw.choice([1, 1, -1]), draw.randint(30, 150)
        script.append({"tick": len(directions), "hold": "right" if direction > 0 else "left", "ticks": ticks})
        directions += [direction] * ticks
    script += [{"tick": tick, "hold": "jump", "ticks": 5} for tick in range(0, TICKS, 45)]
    return script, [(direction, tick % 45 == 0) for tick, direction in enumerate(directions[:TICKS])]


def seconds_to_record(scenario: simcore.Scenario) -> tuple[float, float]:
    """To build the level, and then to run, hash and encode every tick."""
    head = header(scenario, 0, {"name": "", "version": ""}, "0" * 16)
    start = time.perf_counter()
    recorder = Recorder(encode=True)
    playback = Playback(scenario, recorder)
    built = time.perf_counter()
    playback.advance(TICKS)
    recorder.replay(head, playback.world.outcome)
    assert playback.world.tick == TICKS
    return built - start, time.perf_counter() - built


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
    theirs, ours = [], {name: list[tuple[float, float]]() for name in scenarios}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as arcade:
        assert arcade.stdin and arcade.stdout
        print(json.dumps({"size": 32, "rows": room(), "hero": HERO, "keys": held}), file=arcade.stdin)
        for _ in range(ROUNDS):
            print(file=arcade.stdin, flush=True)
            theirs.append(float(arcade.stdout.readline()))
            for name, scenario in scenarios.items():
                ours[name].append(seconds_to_record(scenario))
    print(f"Arcade, 400 tiles, nothing recorded: {min(theirs) / TICKS * 1e6:.1f} µs a tick")
    small, large = (min(run for _, run in times) for times in ours.values())
    for (name, times), best in zip(ours.items(), (small, large), strict=True):
        print(f"simcore, {name}: {best / TICKS * 1e6:.1f} µs a tick, {min(times)[0] * 1e3:.1f} ms to build")
    report("Arcade / simcore", min(theirs) / small, at_least=5)
    report("large level / small, with 5% for noise", large / small, at_most=1.05)


if __name__ == "__main__":
    main()
