"""Steps a program, and rewinds it.

A snapshot is the game's process, left waiting, and play goes on in a fork of it. Where it cannot be forked,
or is no longer kept, its inputs are played again: from an earlier snapshot, or in a new process.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary, WeakSet

from simcore import limits
from simcore.model.inputs import Input
from simcore.model.scenario import Outcome, Scenario
from simcore.model.variables import Value, full_name
from simcore.probe.picture.messages import ListReader
from simcore.replay.frames import Frame
from simcore.replay.replay import Replay
from simcore.subjects.program.failures import ProgramError, failure
from simcore.subjects.program.jobs import Step, job_for, presentation_job, program_of, steps_of
from simcore.subjects.program.process import Message
from simcore.subjects.program.recording import Recording
from simcore.subjects.program.runtime import Process, runtime_of
from simcore.subjects.protocol import Controls, Detail, Motion, Playthrough

if TYPE_CHECKING:
    from PIL.Image import Image

_SHOWN_AS = {"pixels": "the picture", "sounds": "the sound"}
_TRIAL_TICKS = 20  # The first fork must play so many just as its parent does.


@dataclass(frozen=True, eq=False, slots=True)
class _Span:
    """A link in the chain of what has been played, which runs from the newest to the oldest."""

    previous: "_Span | None"
    steps: list[Step]


@dataclass(frozen=True, eq=False)
class _Moment:
    span: _Span
    recording: Recording  # Never added to.


class ProgramPlaythrough(Playthrough):
    recording: Recording
    _span: _Span

    def __init__(
        self, scenario: Scenario, detail: Detail, pictures: bool, drawn: ListReader | None = None
    ) -> None:
        """`drawn` follows the list of what is drawn, in a play that is never rewound."""
        super().__init__(scenario, detail)
        self._program, self._job = program_of(scenario), job_for(scenario) | {"pictures": pictures}
        self._runtime = runtime_of(self._program)
        if detail is Detail.OUTCOME and not self._job["deciders"]:
            self._job |= {"capture": False, "screen": False}
        elif detail in (Detail.CHANGES, Detail.TEST, Detail.GOLDEN):
            self._job |= presentation_job(self._program, with_list=detail is Detail.GOLDEN)
        if drawn:
            self._job["drawn"] = True
        self._drawn = drawn
        self._changes: list[Any] = []
        self._waiting = WeakKeyDictionary[_Moment, Process]()  # The least recently used first.
        self._processes = WeakSet[Process]()
        self._forks_work: bool | None = None  # None until one has been tried.
        self._moment: _Moment | None = None  # This very one, if it has been saved.
        self._process: Process | None = None  # The game as it is now, unless a saved moment has it.
        self._reseed(scenario.seed or 0)

    @property
    def tick(self) -> int:
        return self.recording.frames - 1

    @property
    def outcome(self) -> Outcome:
        return self.recording.outcome

    def controls(self) -> Controls:
        window = self.recording.facts.get("window")
        return self._runtime.find_controls(self.recording.code_files())._replace(
            window=window and tuple(window)
        )

    def frame(self) -> Frame:
        return self.recording.frame()

    def bodies(self) -> Mapping[str, Motion]:
        return {name: (*pose, 0.0, 0.0, 0.0) for name, pose in self.recording.poses().items()}

    def variable(self, name: str) -> Value | None:
        return self.recording.variable(name)

    def holds(self, key: str) -> bool:
        for step in (step for span in _spans(self._span) for step in reversed(span.steps)):
            if step["tick"] < self.tick and key in (step.get("press"), step.get("release")):
                return "press" in step
        return False

    def picture(self) -> "Image | None":
        from PIL import Image

        if "bytes" not in (answer := (self._standing() or self._running()).picture()):
            return None
        picture = Image.frombytes("RGB", answer["size"], answer["bytes"])
        picture.info["view"] = tuple(answer["view"])
        return picture

    def take_changes(self) -> list[Any]:
        changes, self._changes = self._changes, []
        return changes

    def close(self) -> None:
        super().close()
        for process in sorted(self._processes, key=lambda process: not process.is_fork):
            process.close()

    def _play(self, inputs: list[Input], until: int, final: bool) -> None:
        if self.over or until <= self.tick:
            return
        process, steps = self._running(), steps_of(inputs)
        self._span, self._process, self._moment = _Span(self._span, steps), None, None
        self._advance(process, self.recording, steps, until)
        self._process = process  # Only a game that has not failed, and was not interrupted, can go on.

    def _save(self) -> _Moment:
        moment = self._moment = self._moment or _Moment(self._span, self.recording.copy())
        if self._forks_work is not False and self._process and moment not in self._waiting:
            self._waiting[moment], self._process = self._process, None
            while len(self._waiting) > limits.LIVE_SNAPSHOTS:
                del self._waiting[next(iter(self._waiting))]
        return moment

    def _restore(self, saved: _Moment) -> None:
        if saved is not self._moment:
            self._span, self.recording = saved.span, saved.recording.copy()
            self._moment, self._process = saved, None
        self._changes = []

    def _reseed(self, seed: int) -> bool:
        self._span, self.recording = _Span(None, []), self._new_recording()
        self._moment = self._process = None
        self._process = self._start_game(self.recording)
        return True

    def _replay(self, scenario: Scenario) -> Replay:
        if process := self._standing():
            self.recording.files.note_changes(process.files)
        return self.recording.replay(scenario)

    def _new_recording(self) -> Recording:
        return self._runtime.recording(self._program, self._job)

    def _start_game(self, recording: Recording) -> Process:
        process = self._runtime.start(self._program, self._job | {"seed": self.scenario.seed or 0}, None)
        self._processes.add(process)
        self._receive(process, recording)
        return process

    def _standing(self) -> Process | None:
        """Returns any process that is at this moment, to look at."""
        return self._process or (self._waiting.get(self._moment) if self._moment else None)

    def _running(self) -> Process:
        """Returns a process that is at this moment, and that no snapshot needs."""
        if self._process:
            return self._process
        kept, later = {moment.span: moment for moment in self._waiting}, list[_Span]()
        for span in _spans(self._span):
            if (moment := kept.get(span)) and (process := self._branch(moment)):
                recording = moment.recording
                break
            later.append(span)
        else:
            process = self._start_game(recording := self._new_recording())
        if later:
            recording, steps = recording.copy(), [step for span in later[::-1] for step in span.steps]
            self._advance(process, recording, steps, self.tick)
            if recording.hash != self.recording.hash:
                raise ProgramError(f"the game cannot be rewound to tick {self.tick}, as it does not repeat")
        self._process = process
        return process

    def _branch(self, moment: _Moment) -> Process | None:
        """Returns a fork of a moment's process. Failing that, the moment gives up the process itself."""
        process = self._waiting.pop(moment)
        if self._forks_work is False or not (twin := self._fork(process)):
            return process if process.can_play else None
        if self._forks_work is None:
            spare = self._fork(process)
            self._forks_work = self._idle(process, moment) == self._idle(twin, moment)
            if not (self._forks_work and spare):
                return None
            self._waiting[moment] = spare
            return self._branch(moment)
        self._waiting[moment] = process
        return twin

    def _fork(self, process: Process) -> Process | None:
        if twin := process.fork():
            self._processes.add(twin)
        return twin

    def _idle(self, process: Process, moment: _Moment) -> tuple[int, object]:
        """Plays on from a moment with no input, and returns what came of it."""
        recording = moment.recording.copy()
        try:
            self._advance(process, recording, [], recording.frames + _TRIAL_TICKS)
        except ProgramError as error:
            return recording.hash, error.reason
        return recording.hash, process.picture()

    def _advance(self, process: Process, recording: Recording, steps: list[Step], until: int) -> None:
        """The probe waits at `until`, and wherever the game may be won or lost."""
        waiting = True
        while recording.frames <= until and recording.outcome == "undecided":
            if waiting:
                process.send({"play": steps, "until": until})
            waiting, steps = "waiting" in self._receive(process, recording), []

    def _receive(self, process: Process, recording: Recording) -> Message:
        recording.add(message := process.receive())
        if "end" in message:
            raise failure(self._program, message, recording, process.output())
        if self._drawn:
            self._drawn.read(message)
        if self.detail is Detail.CHANGES and recording is self.recording:
            variables = {full_name(body, name): value for body, name, value in message.get("vars", ())}
            shown = {name: message[key] for key, name in _SHOWN_AS.items() if key in message}
            self._changes.append(
                message.get("bodies", {}) | dict.fromkeys(message.get("gone", ())) | variables | shown
            )
        return message


def _spans(span: _Span | None) -> Iterator[_Span]:
    while span:
        yield span
        span = span.previous
