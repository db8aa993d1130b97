"""Makes a replay of the probe's messages."""

from copy import copy
from pathlib import Path
from typing import Any, Self, TypeVar

from simcore.model.program import Program
from simcore.model.scenario import Outcome, Scenario
from simcore.model.variables import Value
from simcore.probe.capture.notes import with_notes
from simcore.probe.picture.messages import UNJUDGED
from simcore.replay.change_recorder import ChangeRecorder, Pose
from simcore.replay.frames import Frame
from simcore.replay.replay import Replay
from simcore.subjects.program.jobs import Job, program_of
from simcore.subjects.program.outcome import OutcomeTracker
from simcore.subjects.program.process import Message
from simcore.subjects.program.saves import FileUses
from simcore.usercode import Fingerprints, fingerprint_files

T = TypeVar("T")

_STORED_FACTS = ("library", "python", "window", "y_down", "offline", "draws", "capture")
_PRESENTATION = (
    "pixels",
    "drawn",
    "looks",
    "sounds",
    "text_sizes",
)  # Keys of a message, stored as they come.


class Recording:
    def __init__(self, program: Program, job: Job) -> None:
        self._program, self._job = program, job
        self.frames = 0
        self.outcome: Outcome = "undecided"
        self.facts: dict[str, Any] = {}
        self.has_state = False  # Whether there was ever a body or a variable.
        self.changed = False  # Whether those, the picture or the sound ever changed.
        self.pixels = UNJUDGED  # The hash of the last frame.
        self.files = FileUses(program)
        self._recorder = ChangeRecorder()
        self._outcome_tracker = OutcomeTracker(program)
        self._ran: dict[tuple[str, str, int], int] = {}

    def add(self, message: Message) -> None:
        """Takes the next message, which is a frame unless it has `end`."""
        self.facts |= message.get("facts", {})
        self.files.add(self.facts.pop("uses", ()), self.frames)
        self._ran |= dict.fromkeys(map(tuple, message.get("ran", ())), self.frames)
        if notes := message.get("notes"):  # A new dict, since a copy of the recording shares the old one.
            self.facts["capture"] = with_notes(self.facts.get("capture", {}), notes)
        if "end" in message:
            return
        bodies, gone = message.get("bodies", {}), message.get("gone", [])
        changes = {
            (body, name): tuple(value) if isinstance(value, list) else value
            for body, name, value in message.get("vars", ())
        }
        shown = {key: message[key] for key in _PRESENTATION if key in message}
        self.pixels = shown.get("pixels", self.pixels)
        self.has_state |= bool(bodies or changes)
        self.changed |= self.frames > 0 and bool(bodies or gone or changes or shown)
        self.outcome = self._outcome_tracker.after(changes)
        events = [] if self.outcome == "undecided" else [{"type": self.outcome}]
        poses = {name: box[:3] for name, box in bodies.items()}
        self._recorder.add(poses, {name: box[3:] for name, box in bodies.items()}, gone, changes, events)
        self._recorder.add_presentation(shown)
        self.frames += 1

    def check_conditions(self) -> None:
        self._outcome_tracker.check_names()

    @property
    def hash(self) -> int:
        return self._recorder.hash

    def copy(self) -> Self:
        twin = _with_own_containers(self)
        twin.files, twin._recorder = _with_own_containers(self.files), self._recorder.copy()
        twin._outcome_tracker = _with_own_containers(self._outcome_tracker)
        return twin

    def frame(self) -> Frame:
        return self._recorder.last_frame()

    def poses(self) -> dict[str, Pose]:
        return self._recorder.poses()

    def variable(self, name: str) -> Value | None:
        """Looks up a full name. The names of bodies have dots of their own."""
        tables = self._recorder.vars
        splits = [(name[:at], name[at + 1 :]) for at, letter in enumerate(name) if letter == "."]
        values = (tables.get(body, {}).get(key) for body, key in [(None, name), *splits])
        return next((value for value in values if value is not None), None)

    def code_files(self) -> list[Path]:
        return [Path(self.facts["root"], file) for file in self._files()]

    def fingerprints(self) -> Fingerprints:
        root, code = Path(self.facts["root"]), self._files()
        return fingerprint_files(root, code, self._ran) | self.files.fingerprints(root, code)

    def _files(self) -> list[str]:
        """Leaves out a module that the game itself wrote."""
        files = sorted({file for file, _, _ in self._ran})
        return [file for file in files if Path(self.facts["root"], file).is_file()]

    def replay(self, scenario: Scenario) -> Replay:
        facts = {key: self.facts[key] for key in _STORED_FACTS if key in self.facts}
        if saves := self.files.saves(Path(self.facts["root"])):
            facts["saves"] = saves
        replay = self._recorder.replay(
            _without_paths(scenario), self.outcome, self.fingerprints(), facts, self._presentation()
        )
        replay.scenario = replay.live_scenario = scenario
        replay.dependencies = self.files.dependencies(Path(self.facts["root"]), self._ran)
        return replay

    def _presentation(self) -> dict[str, Any] | None:
        """Returns the footer's facts on picture and sound. Only a game with a window has either."""
        held = {
            "picture": self._job.get("pixels") and "canary" in self.facts,
            "sound": self._job.get("sound") and "window" in self.facts,
        }
        if not any(held.values()):
            return None
        return {
            "compare": [part for part in self._program.compare if held.get(part, True)],
            "has_list": self._job["drawn"],
            **{key: self.facts[key] for key in ("canary", "unseen") if key in self.facts},
        }


def _with_own_containers(original: T) -> T:
    twin = copy(original)
    vars(twin).update(
        (key, copy(value)) for key, value in vars(original).items() if type(value) in (dict, set)
    )
    return twin


def _without_paths(scenario: Scenario) -> Scenario:
    """Returns the scenario as a replay stores it: the same on any machine, with no path of this one."""
    program = program_of(scenario)
    names = {key: Path(path).name or "/" for key in ("run", "page") if (path := getattr(program, key))}
    places = dict.fromkeys(["cwd", "python", "saves", "routes"])
    return scenario.model_copy(update={"program": program.model_copy(update=names | places)})
