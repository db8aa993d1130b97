"""Headless, deterministic 2D game simulation and replay. Only the names here are public.

Each is imported when it is first used, so `import simcore` costs next to nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from simcore.batch.rerun import rerun
    from simcore.batch.running import run_batch
    from simcore.compare.diff import Diff, diff
    from simcore.errors import ReplayError, ScenarioError, SimcoreError, SimulationError
    from simcore.formats.scenarios import load_level, load_scenario
    from simcore.model.inputs import Curve, Emit, Hold, Pen, Press, Release, Remove, Set, Stroke, Wake
    from simcore.model.level import Level
    from simcore.model.scenario import Scenario
    from simcore.replay.frames import BodyState, Event, Frame
    from simcore.replay.replay import Replay, load_replay
    from simcore.replay.trace import Trace
    from simcore.replay.trace_reader import load_trace
    from simcore.runner.expectations import check
    from simcore.runner.simulation import Simulation, run
    from simcore.runner.verification import Verification, verify
    from simcore.search.repairing import repair
    from simcore.search.solving import SearchResult, solve

_HOMES = {
    "batch.rerun": "rerun",
    "batch.running": "run_batch",
    "compare.diff": "Diff diff",
    "errors": "ReplayError ScenarioError SimcoreError SimulationError",
    "formats.scenarios": "load_level load_scenario",
    "model.inputs": "Curve Emit Hold Pen Press Release Remove Set Stroke Wake",
    "model.level": "Level",
    "model.scenario": "Scenario",
    "replay.frames": "BodyState Event Frame",
    "replay.replay": "Replay load_replay",
    "replay.trace": "Trace",
    "replay.trace_reader": "load_trace",
    "runner.expectations": "check",
    "runner.simulation": "Simulation run",
    "runner.verification": "Verification verify",
    "search.repairing": "repair",
    "search.solving": "SearchResult solve",
}

__all__ = [
    "BodyState", "Curve", "Diff", "Emit", "Event", "Frame", "Hold", "Level", "Pen", "Press", "Release",
    "Remove", "Replay", "ReplayError", "Scenario", "ScenarioError", "SearchResult", "Set", "SimcoreError",
    "Simulation", "SimulationError", "Stroke", "Trace", "Verification", "Wake", "check", "diff", "load_level",
    "load_replay", "load_scenario", "load_trace", "repair", "rerun", "run", "run_batch", "solve", "verify",
]  # fmt: skip


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names.split():
            globals()[name] = getattr(import_module(f"simcore.{home}"), name)
            return globals()[name]
    raise AttributeError(f"module 'simcore' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
