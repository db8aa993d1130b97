"""Runs a scenario for its result alone, with nothing encoded."""

from simcore.engine.cache import BuildCache
from simcore.engine.snapshot import Saved
from simcore.model.scenario import Scenario
from simcore.model.variables import Value, full_name
from simcore.replay.frames import Event, Frame
from simcore.replay.recorder import Recorder, RecorderSnapshot
from simcore.replay.run import Run
from simcore.replay.trace import Trace
from simcore.runner.simulation import run
from simcore.subjects.level.playback import Playback


def final_vars(run: Run) -> dict[str, Value]:
    """Returns the variables of a run's last frame, by their full names."""
    frame = run.frame(run.ticks)
    owners = [(None, frame.vars), *((name, body.vars) for name, body in frame.bodies.items())]
    return {full_name(owner, key): value for owner, values in owners for key, value in (values or {}).items()}


def summarise(scenario: Scenario, cache: BuildCache | None = None) -> tuple[Run, str]:
    """Returns just enough of the run to check `expect`, its events and some poses; and its hash."""
    if scenario.expect.always or scenario.expect.repeatable or scenario.program:  # These take a whole replay.
        replay = run(scenario)
        return replay, replay.hash
    playback, recorder = _start(scenario, cache)
    frames = {}
    for tick in sorted({*(checkpoint.tick for checkpoint in scenario.expect.at), scenario.ticks}):
        playback.advance(tick - playback.world.tick)
        frames[playback.world.tick] = recorder.last_frame()
    posed = set(frames)
    for tick, event in recorder.events():
        if tick not in posed:
            frames.setdefault(tick, Frame(tick, {}, [], [], [])).events.append(Event(event))
    return Trace([frames[tick] for tick in sorted(frames)], "the run", frozenset(), 0.0), recorder.hash()


def _start(scenario: Scenario, cache: BuildCache | None) -> tuple[Playback, Recorder]:
    """Returns a playback at frame 0. The last one is rewound if it has this very level, which is cheaper."""
    recorder = Recorder()
    if cache is None or scenario.game:  # A game's code may keep state of its own, so it is loaded afresh.
        return Playback(scenario, recorder, cache), recorder

    def build() -> tuple[Playback, Recorder, Saved, RecorderSnapshot]:
        playback = Playback(scenario, recorder, cache)
        return playback, recorder, playback.world.snapshot(), recorder.snapshot()

    playback, recorder, world, recorded = cache.get("world", (id(scenario.level), scenario.level), build)
    playback.world.restore(world)
    recorder.restore(recorded)
    playback.load(scenario)
    return playback, recorder
