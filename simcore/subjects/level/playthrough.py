"""Steps a level's world, and rewinds it."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

from simcore.engine import RULES_VERSION
from simcore.engine.cache import BuildCache
from simcore.engine.frames import Note
from simcore.engine.physics.chipmunk import ENGINE
from simcore.geometry.boxes import grown
from simcore.model.inputs import KEY_MEANINGS, Input
from simcore.model.scenario import Outcome, Scenario
from simcore.model.variables import Value
from simcore.replay.frames import Frame
from simcore.replay.recorder import Recorder, header
from simcore.replay.replay import Replay
from simcore.rng import SeededRandom
from simcore.subjects.level.canary import canary
from simcore.subjects.level.controls import uses_keys
from simcore.subjects.level.playback import ScriptFeed, StoredCommands, build_world, play_inputs
from simcore.subjects.protocol import Controls, Detail, Motion, Playthrough
from simcore.usercode.dependencies import Dependencies
from simcore.usercode.state import ModuleStateError

if TYPE_CHECKING:
    from simcore.subjects.game.live import LiveGame

_Frame = tuple[list[tuple[str, Any]], bytes]  # Its notes, and the bodies' states.


class FrameLog:
    """A frame sink that keeps the frames as they come, to compare with those of another try."""

    def __init__(self) -> None:
        self._frames: list[_Frame] = []
        self._notes: list[tuple[str, Any]] = []

    def set_bodies(self, ids: Sequence[str]) -> None:
        self._notes.append(("bodies", ids))

    def note(self, kind: Note, value: Any) -> None:
        self._notes.append((kind, value))

    def frames(self, states: bytes, count: int) -> None:
        size = len(states) // count
        for number in range(count):
            self._frames.append((self._notes, states[number * size : (number + 1) * size]))
            self._notes = []

    def take(self) -> list[_Frame]:
        """Returns the frames since the last call."""
        frames, self._frames = self._frames, []
        return frames

    def snapshot(self) -> list[tuple[str, Any]]:
        """Returns the notes that are waiting for the next frame."""
        return list(self._notes)

    def restore(self, notes: list[tuple[str, Any]]) -> None:
        self._frames, self._notes = [], list(notes)


class LevelPlaythrough(Playthrough):
    """Given a replay's `commands`, it gives those in place of running the game's code."""

    def __init__(
        self,
        scenario: Scenario,
        detail: Detail,
        cache: BuildCache | None = None,
        commands: StoredCommands | None = None,
    ) -> None:
        super().__init__(scenario, detail)
        self._recorder, self._log, self._live = (
            Recorder(detail.keeps_replay),
            FrameLog(),
            commands is None,
        )
        sink = self._log if detail is Detail.CHANGES else self._recorder
        self.world = build_world(
            scenario, sink, cache, commands, detail is Detail.CHANGES or detail.keeps_replay
        )
        self._code = cast("LiveGame | None", self.world.game if self._live else None)
        if self._code and detail is Detail.CHANGES:  # The frames say whether any state of its own matters.
            self._code.checks_module_state = False
        self._first_bodies = dict.fromkeys([*self.world.scene.characters, *self.world.scene.recorded])
        self._first = self._save() if self._code else None

    @property
    def tick(self) -> int:
        return self.world.tick

    @property
    def outcome(self) -> Outcome:
        return self.world.outcome

    @property
    def over(self) -> bool:
        return self.world.over

    def controls(self) -> Controls:
        level, scene = self.scenario.level, self.world.scene
        keys = [*KEY_MEANINGS.values(), *(level.actions or ())] if uses_keys(self.scenario) else []
        area = level.pen.area or scene.extent
        pen = grown(area, -level.pen.width / 2.0)
        controls = Controls([*dict.fromkeys(keys)], pen=pen, strokes=level.pen.strokes)
        if place := level.place:
            return controls._replace(place=place.area or area, prefabs=place.prefabs, placements=place.count)
        return controls

    def frame(self) -> Frame:
        return self._recorder.last_frame()

    def bodies(self) -> Mapping[str, Motion]:
        return self.world.scene.motions(self._first_bodies)

    def variable(self, name: str) -> Value | None:
        return self.world.scene.variable(name)

    def holds(self, key: str) -> bool:
        return self.world.commands.holds(key)

    def take_changes(self) -> list[Any]:
        return self._log.take()

    def _play(self, inputs: list[Input], until: int, final: bool) -> None:
        play_inputs(self.world, inputs, until, final and self.scenario.stop_at_rest)

    def _save(self) -> Any:
        return self.world.snapshot(), self._recorder.snapshot(), self.world.tick, self._log.snapshot()

    def _restore(self, saved: Any) -> None:
        try:
            self._rewind(saved)
        except ModuleStateError:
            if not (self._code and self._code.reload()):
                raise
            # Only playing the same again brings the code's own state to where it was.
            self._rewind(self._first)
            ScriptFeed(self.script).play(self.world, saved[2])
            self._rewind(saved)

    def _rewind(self, saved: Any) -> None:
        self._recorder.restore(saved[1])
        self.world.restore(saved[0])
        self._log.restore(saved[3])

    def _reseed(self, seed: int) -> bool:
        if self._code:
            self._code.random.state = SeededRandom(seed).state
        return False

    def _replay(self, scenario: Scenario) -> Replay:
        game, start = self.world.game, header(scenario, RULES_VERSION, ENGINE, canary())
        code = game.fingerprints() if game else None
        replay = self._recorder.replay(start, self.outcome, code)
        replay.dependencies = self._code.dependencies(code) if self._code else Dependencies()
        replay.scenario, replay.live_scenario = scenario, scenario if self._live else None
        return replay
