"""A level, with or without game code, as a subject."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from importlib.util import decode_source
from typing import Any

from simcore.engine.cache import BuildCache
from simcore.engine.frames import Command
from simcore.engine.snapshot import Saved
from simcore.model.inputs import Input, check_inputs
from simcore.model.level import names_in
from simcore.model.names import LevelNames
from simcore.model.scenario import Scenario
from simcore.model.variables import Value, full_name
from simcore.replay.frames import Event, Frame
from simcore.replay.recorder import Recorder, RecorderSnapshot
from simcore.replay.run import Run, Summary
from simcore.subjects.level.playback import Playback
from simcore.subjects.level.playthrough import LevelPlaythrough
from simcore.subjects.protocol import Detail, Scout, Subject
from simcore.usercode import CallTracker, Fingerprints


class LevelSubject(Subject):
    has_level = True

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        self.has_code = self.code_escapes_snapshots = scenario.game is not None
        self.tick_rate, self.spawns = scenario.level.tick_rate, bool(scenario.level.prefabs)
        self.folder = getattr(scenario.game, "folder", None)
        if scenario.game and scenario.level.win and not scenario.level.hero_start():
            self.goal = scenario.level.win  # With no hero to lead there, exploring heads for its variables.

    @cached_property
    def _names(self) -> LevelNames:
        return names_in(self.scenario.level)

    def start(
        self, detail: Detail, cache: BuildCache | None = None, pictures: bool = False
    ) -> LevelPlaythrough:
        return LevelPlaythrough(self.scenario, detail, cache)

    def scout(self, cache: BuildCache | None = None, draws: bool = False) -> Scout:
        from simcore.subjects.level.scout import LevelScout

        return LevelScout(self.scenario, cache)

    def identity(self) -> object:
        game = self.scenario.game  # A file is known by its text, and a module by its name.
        return self.scenario.level, getattr(game, "source", None) or getattr(game, "name", game)

    def check_inputs(self, inputs: Sequence[Input]) -> None:
        check_inputs(inputs, self._names)

    def summarise(self, cache: BuildCache | None = None) -> Run:
        scenario = self.scenario
        if scenario.expect.always or scenario.expect.repeatable:  # These take a whole replay.
            return self.run()
        playback, recorder = self._rewound(cache)
        frames = {}
        for tick in sorted({*(checkpoint.tick for checkpoint in scenario.expect.at), scenario.ticks}):
            playback.advance(tick - playback.world.tick)
            frames[playback.world.tick] = recorder.last_frame()
        posed = set(frames)
        for tick, event in recorder.events():
            if tick not in posed:
                frames.setdefault(tick, Frame(tick, {}, [], [], [])).events.append(Event(event))
        return Summary([frames[tick] for tick in sorted(frames)], recorder.hash())

    def main_variables(self, run: Run, cache: BuildCache) -> dict[str, Value] | None:
        level = self.scenario.level
        declared = cache.get("variables", (id(level), level), lambda: self._names.variables)
        if not declared:
            return None
        return {name: value for name, value in run.final_vars().items() if name in declared}

    def code(self) -> Fingerprints:
        if self.scenario.game is None:
            return {}
        from simcore.subjects.game.loading import load_game

        return CallTracker(load_game(self.scenario.game)._code).fingerprints()

    def variant(self, data: Mapping[str, Any]) -> Scenario:
        return Scenario.model_validate({**data, "game": self.scenario.game, "program": None})

    def with_files(self, files: Mapping[str, bytes | None]) -> Subject | None:
        """Rules run in this process, with no overlay, so only the text of their own file can be replaced."""
        from simcore.subjects.game.loading import GameFile

        game = self.scenario.game
        if not (isinstance(game, GameFile) and len(files) == 1 and (text := files.get(game.path.name))):
            return super().with_files(files)
        game = replace(game, source=decode_source(text), code=None)
        return LevelSubject(self.scenario.model_copy(update={"game": game}))

    def describe_difference(self, one: Any, other: Any, rewound: bool) -> str:
        """Names the first thing that the code did in only one of the two frames."""
        advice = f"; {'keep all state in `vars`, and ' if rewound else ''}use world.random for chance"
        ours, theirs = one[0] if one else [], other[0] if other else []
        for _, command in [n for n in ours if n not in theirs] + [n for n in theirs if n not in ours]:
            if isinstance(command, Command) and command.source:
                file, function, line = command.source
                name = full_name(command.target, command.key or "") if command.action == "var" else None
                variable = f"in `{name}`, which is set " if name else ""
                return f", {variable}in `{function}` ({file}:{line}){advice}"
        return advice

    def _rewound(self, cache: BuildCache | None) -> tuple[Playback, Recorder]:
        """Returns a playback at frame 0. The last one is rewound if it has this very level: that is cheap."""
        scenario, recorder = self.scenario, Recorder()
        if cache is None or self.has_code:  # A game's code may keep state of its own, so it is loaded afresh.
            return Playback(scenario, recorder, cache), recorder

        def build() -> tuple[Playback, Recorder, Saved, RecorderSnapshot]:
            playback = Playback(scenario, recorder, cache)
            return playback, recorder, playback.world.snapshot(), recorder.snapshot()

        playback, recorder, world, recorded = cache.get("world", (id(scenario.level), scenario.level), build)
        playback.world.restore(world)
        recorder.restore(recorded)
        playback.load(scenario)
        return playback, recorder
