"""The time to record rigid bodies, beside plain pymunk. Usage: recording.py [WORD of the rows to run]"""

import sys

import msgpack

import heaps
import simcore
from timing import measure, report


def stepped(data: heaps.Data, logged: bool) -> None:
    """The usual recorder reads each body's pose after each tick, and packs the lot."""
    (space, bodies), frames = heaps.plain_space(data["level"]), []
    steps = data["level"].get("substeps", heaps.DEFAULT_STEPS)
    for _ in range(data["ticks"]):
        for _ in range(steps):
            space.step(1 / 60 / steps)
        if logged:
            frames.append([(*body.position, body.angle) for body in bodies])
    msgpack.packb(frames)


def compare(name: str, data: heaps.Data) -> None:
    scenario = simcore.Scenario.model_validate(data)
    times = measure(
        {
            "bare": lambda: stepped(data, logged=False),
            "logger": lambda: stepped(data, logged=True),
            "simcore": lambda: simcore.run(scenario),
        }
    )
    each = (f"{side} {seconds.median / scenario.ticks * 1e6:.0f}" for side, seconds in times.items())
    print(f"{name}; µs a tick: {', '.join(each)}")
    report("logger / bare", times["logger"] / times["bare"])
    report("simcore / bare", times["simcore"] / times["bare"], at_most=1.5)


if __name__ == "__main__":
    rows = {"the pile": heaps.pile()}
    rows |= {f"200 unlike bodies, seed {seed}": heaps.unlike(200, 300, seed) for seed in (1, 2)}
    rows |= {
        f"a {name} drum of {count}, substeps {steps}": heaps.drum(count, 1000, steps, spin)
        for name, spin in heaps.SPINS.items()
        for count in (10, 50)
        for steps in (4, 1)
    }
    for name, data in rows.items():
        if "".join(sys.argv[1:]) in name:
            compare(name, data)
