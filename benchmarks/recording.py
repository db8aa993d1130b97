"""The time to record rigid bodies, beside plain pymunk."""

import msgpack

import drum
import simcore
from timing import measure, report

TICKS = 1000


def bare(count: int, steps: int, spin: float) -> None:
    space, _ = drum.plain_space(count, spin)
    for _ in range(TICKS * steps):
        space.step(1 / 60 / steps)


def logged(count: int, steps: int, spin: float) -> None:
    """The usual recorder: read each body's pose after each tick, and pack the lot."""
    space, bodies = drum.plain_space(count, spin)
    frames = []
    for _ in range(TICKS):
        for _ in range(steps):
            space.step(1 / 60 / steps)
        frames.append([(*body.position, body.angle) for body in bodies])
    msgpack.packb(frames)


def speed(count: int, steps: int, spin: float) -> None:
    scenario = simcore.Scenario.model_validate(drum.scenario(count, TICKS, steps, spin))
    times = measure(
        {
            "bare": lambda: bare(count, steps, spin),
            "logger": lambda: logged(count, steps, spin),
            "simcore": lambda: simcore.run(scenario),
        }
    )
    print(f"{count} bodies, {steps} step{'s' * (steps > 1)} a tick, µs a tick:", end=" ")
    print(", ".join(f"{name} {seconds.median / TICKS * 1e6:.0f}" for name, seconds in times.items()))
    report("logger / bare", times["logger"] / times["bare"])
    report("simcore / bare", times["simcore"] / times["bare"], at_most=1.25)


def main() -> None:
    for name, spin in drum.SPINS.items():
        print(f"A drum {name} at {spin}° a second, for {TICKS:,} ticks")
        for count in (10, 50):
            for steps in (4, 1):
                speed(count, steps, spin)


if __name__ == "__main__":
    main()
