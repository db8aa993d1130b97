"""A passing test of a program, with picture and sound, against release 0.2's, which has neither.

Scenario files given as arguments are measured in place of the examples that ship with pygame and pymunk.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import simcore
from timing import against_release, report, timed

EXAMPLES = {"pygame.examples.chimp": 1200, "pymunk.examples.breakout": 600}


def seconds(data: dict[str, object]) -> float:
    """Each simcore is tested against a golden of its own."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "game.sim.json").write_text(json.dumps(data))
        command = [sys.executable, "-m", "simcore_cli", "test", folder]
        subprocess.run([*command, "--update"], check=True, capture_output=True)
        return timed(lambda: subprocess.run(command, check=True, capture_output=True))


def main() -> None:
    from programs import example  # It needs more than release 0.2 has.

    scenarios = {
        name: example({"module": name}, ticks, ["space", "left"]) for name, ticks in EXAMPLES.items()
    }
    for name, scenario in ({file: simcore.load_scenario(file) for file in sys.argv[1:]} or scenarios).items():
        old, new = against_release(
            seconds, scenario.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        )
        print(f"{name}: {scenario.ticks} ticks take {new:.2f} s")
        report("now / release 0.2", new / old, at_most=1)


if __name__ == "__main__":
    main()
