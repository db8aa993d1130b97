"""What testing a tree of scenarios against its goldens costs, beside only simulating them."""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import simcore
from timing import best_times, report

COUNT = 500
TICKS = 600
EXAMPLES = sorted((Path(__file__).parent.parent / "replays").glob("*.sim.toml"))

# About the cheapest game there is to simulate, so that starting up and reading files weigh the most.
LIGHT = {
    "level": {"tiles": {"rows": ["@", "#" * 130]}},
    "script": [
        {"tick": 0, "press": "right"},
        *({"tick": t, "hold": "jump", "ticks": 9} for t in range(30, TICKS, 60)),
    ],
}


def write_tree(folder: Path, games: list[simcore.Scenario]) -> list[simcore.Scenario]:
    """The example games in turn, each a little different, and kept going for the full ten seconds."""
    examples = [game.to_data() for game in games]
    scenarios = []
    for number in range(COUNT):
        example = examples[number % len(examples)]
        level = example["level"] | {
            "gravity": [0, -320 - number / 100],
            "win": {"any": []},
            "lose": {"any": []},
        }
        data = example | {
            "level": level,
            "ticks": TICKS,
            "stop_at_rest": False,
            "expect": {"outcome": "undecided"},
        }
        (folder / f"{number}.sim.json").write_text(json.dumps(data), encoding="utf-8")
        scenarios.append(simcore.Scenario.model_validate(data))
        replay = simcore.run(scenarios[-1])
        assert replay.ticks == TICKS
        replay.save(folder / f"{number}.replay")
    return scenarios


def simulate(scenarios: list[simcore.Scenario]) -> None:
    for scenario in scenarios:
        simcore.run(scenario)


def python(*arguments: object, cwd: Path) -> str:
    command = [sys.executable, "-m", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


def test(folder: Path, *options: str) -> None:
    assert python("simcore_cli", "test", *options, cwd=folder) == f"{COUNT} passed\n"


def suite(folder: Path, title: str, games: list[simcore.Scenario]) -> None:
    """The baseline pays for no start-up and reads no file; the command pays for both."""
    scenarios = write_tree(folder, games)
    rivals = {
        "simulating": lambda: simulate(scenarios),
        "simcore test": lambda: test(folder),
        "with --workers 1": lambda: test(folder, "--workers", "1"),
    }
    times = best_times(rivals, rounds=3)
    print(
        f"{COUNT} scenarios of {TICKS} ticks, {title}:",
        ", ".join(f"{name} {s:.2f} s" for name, s in times.items()),
    )
    report("simcore test / simulating", times["simcore test"] / times["simulating"], at_most=1.5)
    report("the same in one process", times["with --workers 1"] / times["simulating"], at_most=1.5)


def plugin(folder: Path) -> None:
    (folder / "test_other.py").write_text("def test_other():\n    assert 1 + 1 == 2\n", encoding="utf-8")
    rivals = {
        "with": lambda: python("pytest", cwd=folder),
        "without": lambda: python("pytest", "-p", "no:simcore", cwd=folder),
    }
    times = best_times(rivals)
    print("An unrelated pytest run:", ", ".join(f"{name} the plugin {s:.3f} s" for name, s in times.items()))
    report("with / without", times["with"] / times["without"], at_most=1.05)


def main() -> None:
    mixed = partial(suite, title="every example", games=[simcore.load_scenario(file) for file in EXAMPLES])
    light = partial(suite, title="a hero on bare tiles", games=[simcore.Scenario.model_validate(LIGHT)])
    for measure in (mixed, light, plugin):
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder))


if __name__ == "__main__":
    main()
