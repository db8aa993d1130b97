"""What testing a tree of scenarios against its goldens costs, beside only simulating them."""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import simcore
from timing import measure, report

COUNT = 55
TICKS = 600
EXAMPLES = sorted((Path(__file__).parent.parent / "replays").glob("*.sim.toml"))

SIMULATE = """
import glob, simcore
for file in glob.glob("*.sim.json"):
    simcore.run(simcore.load_scenario(file))
"""

# About the cheapest game there is to simulate, so that starting up and reading files weigh the most.
LIGHT = {
    "level": {"tiles": {"rows": ["@", "#" * 130]}},
    "script": [
        {"tick": 0, "press": "right"},
        *({"tick": t, "hold": "jump", "ticks": 9} for t in range(30, TICKS, 60)),
    ],
}


def write_tree(folder: Path, games: list[simcore.Scenario]) -> None:
    """Writes the games in turn, each a little different, and kept going for the full ten seconds."""
    examples = [game.to_data() for game in games]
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
        replay = simcore.run(simcore.Scenario.model_validate(data))
        assert replay.ticks == TICKS
        replay.save(folder / f"{number}.replay")


def python(*arguments: object, cwd: Path) -> str:
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


def test(folder: Path, *options: str) -> None:
    assert python("-m", "simcore_cli", "test", *options, cwd=folder) == f"{COUNT} passed\n"


def suite(folder: Path, title: str, games: list[simcore.Scenario]) -> None:
    """Both sides start Python and read the scenarios. Only the command reads and compares goldens."""
    write_tree(folder, games)
    sides = {
        "simulating": lambda: python("-c", SIMULATE, cwd=folder),
        "simcore test": lambda: test(folder, "--workers", "1"),
    }
    times = measure(sides)
    print(
        f"{COUNT} scenarios of {TICKS} ticks, {title}:",
        ", ".join(f"{name} {s.median:.2f} s" for name, s in times.items()),
    )
    report("simcore test / simulating", times["simcore test"] / times["simulating"], at_most=1.5)


def plugin(folder: Path) -> None:
    (folder / "test_other.py").write_text("def test_other():\n    assert 1 + 1 == 2\n", encoding="utf-8")
    sides = {
        "with": lambda: python("-m", "pytest", cwd=folder),
        "without": lambda: python("-m", "pytest", "-p", "no:simcore", cwd=folder),
    }
    times = measure(sides)
    print(
        "An unrelated pytest run:",
        ", ".join(f"{name} the plugin {s.median:.3f} s" for name, s in times.items()),
    )
    report("with / without", times["with"] / times["without"], at_most=1.05)


def main() -> None:
    mixed = partial(suite, title="every example", games=[simcore.load_scenario(file) for file in EXAMPLES])
    light = partial(suite, title="a hero on bare tiles", games=[simcore.Scenario.model_validate(LIGHT)])
    for benchmark in (mixed, light, plugin):
        with tempfile.TemporaryDirectory() as folder:
            benchmark(Path(folder))


if __name__ == "__main__":
    main()
