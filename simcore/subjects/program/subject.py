"""A user's own program as a subject."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from simcore.engine.cache import BuildCache
from simcore.errors import ScenarioError
from simcore.model.inputs import Input
from simcore.model.program_inputs import check_program_inputs
from simcore.model.scenario import Scenario
from simcore.model.variables import Value
from simcore.replay.frames import Frame
from simcore.replay.records import PROGRAM_RULES_VERSION
from simcore.replay.replay import Replay
from simcore.replay.run import Run
from simcore.subjects.program.failures import ProgramError
from simcore.subjects.program.jobs import program_of
from simcore.subjects.program.playthrough import ProgramPlaythrough
from simcore.subjects.program.recording import Recording
from simcore.subjects.program.saves import with_first_saves
from simcore.subjects.protocol import Detail, Subject
from simcore.usercode import Fingerprints

if TYPE_CHECKING:
    from PIL.Image import Image

_NEVER_FROM_A_REPLAY = ("run", "cwd", "python", "saves", "network")
_NAMES_SHOWN = 3


class ProgramSubject(Subject):
    rules = f"{PROGRAM_RULES_VERSION}/"
    start_ticks = 100

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        self._program = program_of(scenario)

    def start(
        self, detail: Detail, cache: BuildCache | None = None, pictures: bool = False
    ) -> ProgramPlaythrough:
        if self._program._from_replay:
            raise ScenarioError("program: this scenario is from a replay, so it is not run; load its file")
        return ProgramPlaythrough(self.scenario, detail, pictures)

    def check_inputs(self, inputs: Sequence[Input]) -> None:
        check_program_inputs(inputs)

    def run(self, golden: Replay | None = None) -> Replay:
        """A run that tests nothing is a Fault too."""
        if golden:
            return ProgramSubject(with_first_saves(self.scenario, golden)).run()
        with self.start(Detail.REPLAY) as playthrough:
            replay, recording = playthrough.finish(), playthrough.recording
        if cause := self._why_empty(recording):
            error = ProgramError(f"the run tests nothing: {cause}")
            error.tick, error.replay = replay.ticks, replay
            raise error
        recording.check_conditions()
        return replay

    def pictures(self, ticks: Iterable[int]) -> Iterator[tuple[int, "Image"]]:
        with self.start(Detail.OUTCOME, pictures=True) as playthrough:
            for tick in sorted(set(ticks)):
                playthrough.play(self.scenario.script, tick)
                if picture := playthrough.picture():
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
        return scenario

    def describe_difference(self, one: Any, other: Any, rewound: bool) -> str:
        one, other = one or {"the end": True}, other or {"the end": True}
        names = sorted((name for name in one | other if one.get(name, ...) != other.get(name, ...)), key=len)
        shown = ", ".join(f"`{name}`" for name in names[:_NAMES_SHOWN])
        return f", in {shown}; a thread may be the cause, and `program.ignore` leaves a name out"

    def _why_empty(self, recording: Recording) -> str | None:
        scenario, program, facts = self.scenario, self._program, recording.facts
        filtered = program.watch or program.ignore
        if "window" not in facts and not facts.get("library", "").startswith("pymunk"):
            return (
                "the game never drew a frame. Check that its loop reaches pygame.display.flip() or update()."
            )
        if not recording.captured:
            advice = (
                "Widen `program.watch` or `program.ignore`" if filtered else "Set `program.screen = true`"
            )
            return f"no body or variable was found. {advice}{'' if filtered else ' to compare its pixels'}."
        if not recording.changed and recording.outcome == "undecided":
            advice = (
                "widen `program.watch` or `program.ignore`" if filtered else "set `program.screen = true`"
            )
            return (
                f"nothing changed in {scenario.ticks} ticks. If the game waits at a menu, give it a script, "
                f"or record one with `simcore play`; otherwise {advice}."
            )
        if scenario.script and not facts.get("reads_input"):
            return "the game never looked for input, so the script had no effect."
        return None
