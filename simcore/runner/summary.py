"""Runs a scenario for its result alone, with nothing encoded."""

from simcore.engine.cache import BuildCache
from simcore.model.scenario import Scenario
from simcore.replay.frames import Event, Frame
from simcore.replay.recorder import Recorder
from simcore.replay.trace import Run, Trace
from simcore.runner.playback import Playback
from simcore.runner.simulation import run


def summarise(scenario: Scenario, cache: BuildCache | None = None) -> tuple[Run, str]:
    """Returns just enough of the run to check `expect`, its events and some poses; and its hash."""
    if scenario.expect.always:  # That takes every tick's variables.
        replay = run(scenario)
        return replay, replay.hash
    recorder = Recorder()
    playback, frames = Playback(scenario, recorder, cache), {}
    for tick in sorted({*(checkpoint.tick for checkpoint in scenario.expect.at), scenario.ticks}):
        playback.advance(tick - playback.world.tick)
        frames[playback.world.tick] = recorder.last_frame()
    posed = set(frames)
    for tick, event in recorder.events():
        if tick not in posed:
            frames.setdefault(tick, Frame(tick, {}, [], [], [])).events.append(Event(event))
    return Trace([frames[tick] for tick in sorted(frames)], "the run", frozenset(), 0.0), recorder.hash()
