"""Simulates a stored replay again. What its game code did is read from the file, and no code is run."""

from collections.abc import Iterator

from simcore.engine.frames import FrameSink
from simcore.errors import ReplayError, ScenarioError, SimulationError
from simcore.model.scenario import Scenario
from simcore.replay.frames import Frame
from simcore.replay.recorder import Recorder
from simcore.replay.replay import Replay
from simcore.subjects.level.playback import Playback
from simcore.subjects.level.playthrough import LevelPlaythrough
from simcore.subjects.protocol import Detail


def resimulate(replay: Replay, scenario: Scenario | None = None) -> Replay:
    """Runs a replay's scenario, or a variant of it, with the replay's commands."""
    name = replay.label
    if not replay.can_resimulate:
        raise ReplayError(f"{name}: this is the replay of a program, which simcore cannot simulate")
    try:
        return LevelPlaythrough(
            scenario or replay.scenario, Detail.REPLAY, commands=replay.game_commands()
        ).finish()
    except (ScenarioError, SimulationError) as error:
        raise ReplayError(f"{name}: the scenario in it does not run: {error}") from None


def playback_of(replay: Replay, sink: FrameSink) -> Playback:
    """Returns a playback of a replay that `resimulate` reproduces."""
    return Playback(replay.scenario, sink, commands=replay.game_commands())


def exact_frames_of(replay: Replay) -> Iterator[Frame]:
    """Yields the frames of such a replay at full precision, with velocities."""
    recorder = Recorder()
    playback = playback_of(replay, recorder)
    yield recorder.last_frame()
    for _ in range(replay.ticks):
        playback.advance(1)
        yield recorder.last_frame()
