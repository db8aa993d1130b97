"""A user's own program as a subject."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import eq
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simcore.engine.cache import BuildCache
from simcore.errors import ScenarioError
from simcore.model.inputs import Input
from simcore.model.program_inputs import check_program_inputs
from simcore.model.scenario import Scenario
from simcore.model.variables import Value
from simcore.probe.masking import MASK
from simcore.probe.picture.messages import IMAGE, UNJUDGED, ListReader, draws_alike
from simcore.replay.frames import Frame
from simcore.replay.records import PROGRAM_RULES_VERSION
from simcore.replay.replay import Replay
from simcore.replay.run import Run
from simcore.subjects.program.failures import ProgramError
from simcore.subjects.program.jobs import program_of
from simcore.subjects.program.playthrough import ProgramPlaythrough
from simcore.subjects.program.recording import Recording
from simcore.subjects.program.runtime import runtime_of
from simcore.subjects.program.saves import with_first_saves
from simcore.subjects.program.scout import ProgramScout
from simcore.subjects.program.scratch import game_folder
from simcore.subjects.protocol import Detail, Subject
from simcore.usercode import Fingerprints

if TYPE_CHECKING:
    from PIL.Image import Image

_NEVER_FROM_A_REPLAY = ("run", "page", "routes", "cwd", "python", "saves", "network")
_NAMES_SHOWN = 3
_OVERHANG = 2  # px that a letter may reach beyond its text's box.
_TICKS_BETWEEN_LOOKS = 120


class ProgramSubject(Subject):
    rules = f"{PROGRAM_RULES_VERSION}/"

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        self._program = program_of(scenario)
        self.folder = game_folder(self._program)
        self.goal = self._program.win
        runtime = runtime_of(self._program)
        self.start_ticks, self.pictures_share = runtime.start_ticks, runtime.pictures_share
        self.restores_by_replay = runtime.restores_by_replay

    def start(
        self,
        detail: Detail,
        cache: BuildCache | None = None,
        pictures: bool = False,
        drawn: ListReader | None = None,
    ) -> ProgramPlaythrough:
        return ProgramPlaythrough(self._runnable(), detail, pictures, drawn)

    def scout(self, cache: BuildCache | None = None, draws: bool = False) -> ProgramScout:
        return ProgramScout(self._runnable(), draws)

    def _runnable(self) -> Scenario:
        if self._program._from_replay:
            raise ScenarioError("program: this scenario is from a replay, so it is not run; load its file")
        return self.scenario

    def identity(self) -> object:
        program = self._program
        places = [path and Path(path).resolve() for path in (program.run, program.cwd, program.saves)]
        return places, program.module, program.args, program.page, program.size, program.touch, program.routes

    def check_inputs(self, inputs: Sequence[Input]) -> None:
        check_program_inputs(inputs)

    def run(self, golden: Replay | None = None) -> Replay:
        """A run that tests nothing is a Fault too."""
        subject = self._starting_as(golden, text_sizes=[]) if golden else self
        return subject._record(Detail.GOLDEN)

    def starting_as(self, golden: Replay) -> "ProgramSubject":
        return self._starting_as(golden, golden.presentation.text_sizes())

    def run_against(self, golden: Replay) -> Replay:
        """Gives the game the golden's text sizes, and lists what is drawn only if pixels cannot decide."""
        old = golden.presentation
        subject, pixels = self.starting_as(golden), []
        if "picture" in old.compared and "picture" in self._program.compare:
            pixels = list(old.pixels())
        replay = None if UNJUDGED in pixels else subject._record_if_same(pixels)
        replay = replay or subject._record(Detail.GOLDEN)
        new = replay.presentation
        is_whole = new.has_list or "picture" not in new.compared
        has_own_sizes = not subject._program._text_sizes or (
            bool(pixels) and draws_alike(old.canary, new.canary)
        )
        replay.fit_for_golden = is_whole and has_own_sizes
        return replay

    def summarise(self, cache: BuildCache | None = None) -> Run:
        return self._record(Detail.REPLAY)

    def pictures(self, ticks: Iterable[int]) -> Iterator[tuple[int, "Image"]]:
        drawn = ListReader()
        with self.start(Detail.OUTCOME, pictures=True, drawn=drawn) as playthrough:
            for tick in sorted(set(ticks)):
                playthrough.play(self.scenario.script, tick)
                if picture := playthrough.picture():
                    for look, x, y, _ in drawn.items:
                        if MASK in look.name and look.kind != IMAGE:
                            box = (
                                x - _OVERHANG,
                                y - _OVERHANG,
                                x + look.width + _OVERHANG,
                                y + look.height + _OVERHANG,
                            )
                            picture.paste("gray", box)
                    picture.info["drawn"] = drawn.items
                    yield tick, picture

    def typical_frames(self, first: Frame) -> list[Frame]:
        """Many games start at a menu, so the script's last frame counts too."""
        if not self.scenario.script:
            return [first]
        with self.start(Detail.STATE) as playthrough:
            playthrough.play(self.scenario.script, self.scenario.ticks)
            return [first, playthrough.frame()]

    def main_variables(self, run: Run, cache: BuildCache) -> dict[str, Value]:
        """Picks from a program's thousands: those watched, or named, or at its top level."""
        program, expect = self._program, self.scenario.expect
        conditions = filter(None, (program.win, program.lose, *(expect.always or ())))
        named = {*(expect.vars or ()), *(inner.var for outer in conditions for _, inner in outer.walk())}
        found = run.final_vars()
        return {name: found[name] for name in found if program.watch or name in named or "." not in name}

    def code(self) -> Fingerprints:
        with self.start(Detail.OUTCOME) as playthrough:
            return playthrough.recording.fingerprints()

    def variant(self, data: Mapping[str, Any]) -> Scenario:
        stored, program = data.get("program"), self._program
        start = isinstance(stored, dict) and (stored.get("module"), stored.get("args", []))
        if not stored or start != (program.module, program.args):
            raise ScenarioError("program: a replay may choose neither the module nor its arguments")
        own = {key: value for key, value in program if key in _NEVER_FROM_A_REPLAY}
        scenario = Scenario.model_validate({**data, "game": None, "program": stored | own})
        program_of(scenario)._first_saves = program._first_saves
        program_of(scenario)._text_sizes = program._text_sizes
        return scenario

    def with_files(self, files: Mapping[str, bytes | None]) -> "ProgramSubject | None":
        if files and not runtime_of(self._program).can_replace(self._program, files):
            return None
        (subject := self._copy())._program._old_files = dict(files)
        return subject

    def with_own_stream(self, calls: Sequence[tuple[str, int, str]]) -> "ProgramSubject":
        (subject := self._copy())._program._own_stream = list(calls)
        return subject

    def describe_difference(self, one: Any, other: Any, rewound: bool) -> str:
        one, other = one or {"the end": True}, other or {"the end": True}
        names = sorted((name for name in one | other if one.get(name, ...) != other.get(name, ...)), key=len)
        shown = ", ".join(f"`{name}`" for name in names[:_NAMES_SHOWN])
        return f", in {shown}; a thread may be the cause, and `program.ignore` leaves a name out"

    def _copy(self) -> "ProgramSubject":
        return ProgramSubject(self.scenario.model_copy(update={"program": self._program.model_copy()}))

    def _starting_as(self, golden: Replay, text_sizes: list[Any]) -> "ProgramSubject":
        scenario = with_first_saves(self.scenario, golden)
        program_of(scenario)._text_sizes = text_sizes
        return ProgramSubject(scenario)

    def _record(self, detail: Detail) -> Replay:
        with self.start(detail) as playthrough:
            return self._finish(playthrough)

    def _record_if_same(self, pixels: list[str]) -> Replay | None:
        """Returns a run with no list, if it has these hashes. It stops early on seeing another."""
        with self.start(Detail.TEST) as playthrough:
            for tick in range(0, min(len(pixels), self.scenario.ticks), _TICKS_BETWEEN_LOOKS):
                playthrough.play(self.scenario.script, tick)
                if playthrough.recording.pixels != pixels[playthrough.tick]:
                    return None
            replay = self._finish(playthrough)
        return replay if all(map(eq, pixels, replay.presentation.pixels())) else None

    def _finish(self, playthrough: ProgramPlaythrough) -> Replay:
        replay = playthrough.finish()
        if cause := self._why_empty(playthrough.recording, playthrough.detail):
            error = ProgramError(f"the run tests nothing: {cause}")
            error.tick, error.replay = replay.ticks, replay
            raise error
        playthrough.recording.check_conditions()
        return replay

    def _why_empty(self, recording: Recording, detail: Detail) -> str | None:
        scenario, program, facts = self.scenario, self._program, recording.facts
        if "window" not in facts and not facts.get("library", "").startswith("pymunk"):
            return (
                "the game never drew a frame. Check that its loop reaches pygame.display.flip() or update()."
            )
        # A run that was spared the picture cannot tell that the picture stood still.
        unlooked = detail is Detail.REPLAY and "window" in facts and "picture" in program.compare
        widen = "widen `program.watch` or `program.ignore`"
        if not recording.has_state and program.watch:
            return f"no body or variable was found; {widen}."
        if not recording.changed and recording.outcome == "undecided" and not unlooked:
            hints = {
                widen: program.watch or program.ignore,
                "add `picture` to `program.compare`": "picture" not in program.compare,
            }
            return (
                f"nothing changed in {scenario.ticks} ticks. If the game waits at a menu, give it a script, "
                "or record one with `simcore play`"
                + "".join(f"; or {hint}" for hint in hints if hints[hint])
                + "."
            )
        if scenario.script and not facts.get("reads_input"):
            return "the game never looked for input, so the script had no effect."
        return None
