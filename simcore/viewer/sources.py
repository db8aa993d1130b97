"""Opening whatever file a user asks to see."""

import json
from contextlib import suppress
from pathlib import Path

from simcore.errors import ReplayError, ScenarioError, SimulationError
from simcore.files import os_errors_as, read_text
from simcore.formats.overlay import lowercase_keys
from simcore.formats.scenarios import load_scenario_or_level
from simcore.replay.records import MAGIC
from simcore.replay.replay import Replay
from simcore.replay.trace import Run
from simcore.replay.trace_reader import Conversion, load_run


def open_run(file: Path, how: Conversion | None = None) -> Run:
    """A replay or a trace as it is, a scenario by running it, and a level as its frame 0."""
    return load_run(file, how) if _is_recording(file) else _simulated(file)


def _is_recording(file: Path) -> bool:
    with os_errors_as(file, "read", ReplayError), file.open("rb") as stream:
        if file.suffix.lower() in (".replay", ".jsonl", ".ndjson") or MAGIC.encode() in stream.read(24):
            return True
    with suppress(ValueError, RecursionError):  # A trace by another name has a frame on its first line.
        frame = json.loads(read_text(file).lstrip().partition("\n")[0])
        return isinstance(frame, dict) and "tick" in lowercase_keys(frame)
    return False


def _simulated(file: Path) -> Replay:
    from simcore.runner.simulation import run  # This loads pymunk.

    scenario = load_scenario_or_level(file, ticks=0)
    try:
        return run(scenario)
    except (ScenarioError, SimulationError) as error:
        raise SimulationError(f"{file}: {error}") from None
