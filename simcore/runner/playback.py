"""Feeds a scenario's script to a world."""

from collections.abc import Iterator

from simcore.engine.cache import BuildCache
from simcore.engine.frames import FrameSink
from simcore.engine.world import World
from simcore.model.scenario import Scenario
from simcore.replay.frames import Frame
from simcore.replay.recorder import Recorder


class Playback:
    def __init__(self, scenario: Scenario, sink: FrameSink, cache: BuildCache | None = None) -> None:
        self.world = World(scenario.level, sink, cache)
        self._scenario = scenario
        due = [item for item in scenario.script if (item.tick or 0) < scenario.ticks]
        self._waiting = sorted(due, key=lambda item: item.tick or 0)[::-1]  # The next one last.

    @property
    def over(self) -> bool:
        return self.world.over or self.world.tick >= self._scenario.ticks

    def advance(self, ticks: int) -> None:
        """Runs so many ticks, or until the run is over."""
        world, waiting = self.world, self._waiting
        end = min(world.tick + ticks, self._scenario.ticks)
        while world.tick < end and not world.over:
            while waiting and waiting[-1].tick == world.tick:
                world.apply(waiting.pop())
            if self._scenario.stop_at_rest and not waiting:
                world.stop_at_rest()
            world.advance(min(end, waiting[-1].tick or 0 if waiting else end) - world.tick)


def exact_frames(scenario: Scenario) -> Iterator[Frame]:
    """Simulates, and yields each frame at full precision with its velocities."""
    recorder = Recorder()
    playback = Playback(scenario, recorder)
    yield recorder.last_frame()
    while not playback.over:
        playback.advance(1)
        yield recorder.last_frame()
