"""What simcore asks of anything that it plays: a level, a level under game code, or a program."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from simcore.engine.cache import BuildCache
from simcore.engine.snapshot import Log, Saved
from simcore.errors import Fault, SimcoreError, SimulationError
from simcore.geometry.maths import Box, Point
from simcore.model.conditions import Condition
from simcore.model.inputs import Input
from simcore.model.scenario import Outcome, Scenario, with_changes
from simcore.model.timeline import tick_of
from simcore.model.variables import Value
from simcore.replay.frames import Frame
from simcore.replay.replay import Replay
from simcore.replay.run import Run
from simcore.usercode import Fingerprints

if TYPE_CHECKING:
    from PIL.Image import Image

_INTERRUPTED = "the run has failed: it was interrupted part-way; restore a snapshot to go on"
_CLOSED = "the simulation is closed"

Motion = tuple[float, float, float, float, float, float]  # x, y, angle, vx, vy and spin, in px and degrees.

Line = tuple[str, int]  # A statement of the user's code, by its file and first line.

STRIDE = 20  # Ticks between two looks at the state, unless something must be judged at each.


class Detail(Enum):
    """How much a playthrough keeps. Less is faster."""

    OUTCOME = auto()  # Only the tick, the outcome and any fault.
    STATE = auto()  # The bodies and variables as they are now.
    CHANGES = auto()  # What changed in each tick, exactly, for `take_changes`.
    REPLAY = auto()  # The state, and a replay of it.
    TEST = auto()  # That, with the sounds and a hash of each picture, if the subject has its own.
    GOLDEN = auto()  # That, with the list of what is drawn.

    @property
    def keeps_replay(self) -> bool:
        return self.value >= Detail.REPLAY.value


class Controls(NamedTuple):
    """What a player can do."""

    keys: Sequence[str] = ()
    mouse: bool = False
    window: tuple[int, int] | None = None
    pen: Box | None = None  # Where a stroke may go.
    strokes: int | None = None
    place: Box | None = None  # Where one of the `prefabs` may be put.
    prefabs: Sequence[str] = ()
    placements: int | None = None


class Snapshot:
    """A simulation's whole state at one tick, for its `restore`. It lives only in this process."""

    __slots__ = ("_owner", "_scenario", "_script", "_state", "tick")

    def __init__(self, tick: int, owner: object, scenario: Scenario, script: Saved, state: Any) -> None:
        self.tick, self._owner, self._scenario, self._script, self._state = (
            tick,
            owner,
            scenario,
            script,
            state,
        )


class Playthrough(ABC):
    """One play of a subject, which starts at frame 0. Closing or dropping it ends its processes."""

    def __init__(self, scenario: Scenario, detail: Detail) -> None:
        self.scenario, self.detail = scenario, detail
        self._script = Log[Input]()
        self._unusable: str | None = None  # Why it is in no state to go on.
        self._identity = object()  # Snapshots hold this, so that they keep no process alive.
        self._start: Snapshot | None = None

    @property
    @abstractmethod
    def tick(self) -> int: ...

    @property
    @abstractmethod
    def outcome(self) -> Outcome: ...

    @property
    def over(self) -> bool:
        return self.outcome != "undecided"

    @property
    def script(self) -> Sequence[Input]:
        """The inputs that have led here."""
        return self._script.items

    @abstractmethod
    def controls(self) -> Controls: ...

    @abstractmethod
    def frame(self) -> Frame:
        """Returns the current frame, at full precision."""

    @abstractmethod
    def bodies(self) -> Mapping[str, Motion]:
        """Returns the bodies that can move, oldest first. This is quicker than `frame`."""

    @abstractmethod
    def variable(self, name: str) -> Value | None: ...

    @abstractmethod
    def holds(self, key: str) -> bool: ...

    def picture(self) -> "Image | None":
        """Returns what the game's own window shows, if any. `info["view"]` is how far it has scrolled."""
        return None

    @abstractmethod
    def take_changes(self) -> list[Any]:
        """Returns a value for each frame since the last call or `restore`. Equal plays give equal values."""

    def play(self, inputs: Sequence[Input], until: int, final: bool = False) -> None:
        """Runs up to a tick, or until it is over, and gives each input that is due on the way.

        A hold may last beyond `until`. `final` promises that no input follows, so a level may stop at rest.
        After an error, only `restore` and `restart` work.
        """
        if self._unusable:
            raise SimulationError(self._unusable)
        due: list[Input] = []
        if inputs:
            start = self.tick
            due = sorted((item for item in inputs if start <= tick_of(item) < until), key=tick_of)
            self._script.items += due
        self._unusable = _INTERRUPTED
        try:
            self._play(due, until, final)
        except SimcoreError as error:
            self._unusable = "the run has failed: " + str(error).partition("\n")[0]
            if isinstance(error, Fault) and self.detail.keeps_replay:
                error.replay = self._replay_so_far()
            raise
        self._unusable = None

    def finish(self) -> Replay:
        """Plays the scenario's own script from frame 0 to its end. A Fault holds the run until then."""
        self.play(self.scenario.script, self.scenario.ticks, final=True)
        return self._replay(self.scenario)

    def replay(self) -> Replay:
        """Returns all that has led to this tick, with the inputs as its script. The play can go on."""
        self.check_usable()
        return self._replay_so_far()

    def snapshot(self) -> Snapshot:
        """Saves the whole state, for `restore` on this same playthrough, any number of times."""
        self.check_usable()
        return Snapshot(self.tick, self._identity, self.scenario, self._script.save(), self._save())

    def restore(self, saved: Snapshot) -> None:
        if not isinstance(saved, Snapshot):
            raise SimulationError(f"restore takes what `snapshot()` returned, not a {type(saved).__name__}")
        if saved._owner is not self._identity:
            raise SimulationError(
                "the snapshot is of another simulation; only the one that made it can use it"
            )
        if self._unusable is _CLOSED:
            raise SimulationError(_CLOSED)
        self._unusable, self.scenario = _INTERRUPTED, saved._scenario
        self._script.restore(saved._script)
        self._restore(saved._state)
        self._unusable = None

    def restart(self, seed: int) -> None:
        """Goes to frame 0 of a play with this seed. The first call must come at frame 0."""
        self.restore(start := self._start or self.snapshot())
        if seed != (self.scenario.seed or 0):
            self._unusable, self.scenario = _INTERRUPTED, with_changes(self.scenario, seed=seed or None)
            started_anew = self._reseed(seed)
            self._unusable = None
            start = self.snapshot() if started_anew else start
        self._start = start

    def check_usable(self) -> None:
        if self._unusable:
            raise SimulationError(self._unusable)

    def close(self) -> None:
        self._unusable = _CLOSED

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _replay_so_far(self) -> Replay:
        return self._replay(with_changes(self.scenario, ticks=self.frame().tick, script=list(self.script)))

    @abstractmethod
    def _play(self, inputs: list[Input], until: int, final: bool) -> None:
        """As `play`, for inputs that are all due and in order."""

    @abstractmethod
    def _save(self) -> Any: ...

    @abstractmethod
    def _restore(self, saved: Any) -> None: ...

    @abstractmethod
    def _reseed(self, seed: int) -> bool:
        """Makes frame 0 that of another seed. Returns whether that took a new start."""

    @abstractmethod
    def _replay(self, scenario: Scenario) -> Replay: ...


class Coverage(NamedTuple):
    root: Path  # What the files' names are relative to.
    statements: Mapping[str, Sequence[int]]  # Of each file that has been loaded.
    ran: Mapping[Line, int]  # The tick at which each first ran.


class Leads(NamedTuple):
    """What may be worth trying now, besides the `controls`."""

    points: Sequence[Point] = ()  # Where a button seems to be.
    keys: Sequence[str] = ()  # Those that it takes, though its code does not name them.


class Scout(Playthrough):
    """A playthrough that is made for speed. Its state is sure to be current only at every `stride`th tick.

    It has no frames and no replay, and may stray from an ordinary run, which alone proves anything.
    """

    stride = 1

    @property
    def y_down(self) -> bool:
        return False

    @abstractmethod
    def coverage(self) -> Coverage:
        """Returns the statements that have run on the way here, even after a Fault."""

    @abstractmethod
    def take_news(self) -> tuple[Mapping[str, Point], Mapping[str, Value | None]]:
        """Returns the bodies and the variables: at least those that changed since this call or a restore."""

    def leads(self) -> Leads:
        return Leads()

    def overlaps(self) -> Iterable[tuple[str, str]]:
        """Yields, for each body that is inside a solid, their two kinds and their two names, as text."""
        return ()


class Subject(ABC):
    """What a scenario plays. `subject_of` makes one, which costs nothing until it is started."""

    has_level = False  # Whether it is a world of simcore's own, in which a search can measure the way.
    has_code = True  # Whether the user's code runs. Only then can a seed matter, or two runs differ.
    code_escapes_snapshots = False  # Whether that code can keep state that a snapshot does not hold.
    spawns = True  # Whether bodies can appear by themselves.
    goal: Condition | None = None  # What wins it, if that is a matter of variables alone.
    tick_rate = 60
    start_ticks = 0  # What a start costs in a search's budget.
    restores_by_replay = False  # Whether every restore is a new start, and a replay from there.
    pictures_share = 1.0  # Of the usual number that a report takes, where each is slow to take.
    folder: Path | None = None  # What the names in its fingerprints are relative to.
    rules = ""  # The version of any rules of simcore's that it follows, besides the engine's.

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario

    @abstractmethod
    def start(self, detail: Detail, cache: BuildCache | None = None, pictures: bool = False) -> Playthrough:
        """Starts a play with the scenario's seed. Only with `pictures` can it give any."""

    @abstractmethod
    def scout(self, cache: BuildCache | None = None, draws: bool = False) -> Scout:
        """Starts a play for a search. Unless it `draws`, it may leave its picture undrawn."""

    def run(self, golden: Replay | None = None) -> Replay:
        """Plays the scenario's script. Given its `golden`, it starts from what the golden started from."""
        with self.start(Detail.GOLDEN) as playthrough:
            return playthrough.finish()

    def starting_as(self, golden: Replay) -> "Subject":
        """Returns the subject with all that the golden was given besides its script, such as saves."""
        return self

    def run_against(self, golden: Replay) -> Replay:
        """As `run`, but to be compared with the golden, so the result may not be `fit_for_golden` itself."""
        return self.run(golden)

    def summarise(self, cache: BuildCache | None = None) -> Run:
        """As `run`, but the result may hold no more than its hash, its last frame and what `expect` needs."""
        return self.run()

    def pictures(self, ticks: Iterable[int]) -> Iterator[tuple[int, "Image"]]:
        """Plays the script, and yields the game's own picture at each of these ticks, if it has a window.

        Masked text is painted over. `info["drawn"]` has the picture's items.
        """
        return iter(())

    def typical_frames(self, first: Frame) -> list[Frame]:
        """Returns frames that between them have the bodies and variables that a play is likely to have."""
        return [first]

    @abstractmethod
    def identity(self) -> object:
        """Returns a value that is equal for subjects in which the same input gives the same play."""

    @abstractmethod
    def check_inputs(self, inputs: Sequence[Input]) -> None:
        """Raises a Problem for an input that this subject cannot take."""

    @abstractmethod
    def main_variables(self, run: Run, cache: BuildCache) -> dict[str, Value] | None:
        """Returns the last values of the variables that sum up a run, if there are any such."""

    @abstractmethod
    def code(self) -> Fingerprints:
        """Returns the fingerprints of the user's code that is loaded by frame 0."""

    @abstractmethod
    def variant(self, data: Mapping[str, Any]) -> Scenario:
        """Returns a stored scenario with this subject's code, in place of any that it names."""

    def with_files(self, files: Mapping[str, bytes | None]) -> "Subject | None":
        """Returns a copy that finds these in place of the user's own files, if it can. None hides a file."""
        return None if files else self

    def with_own_stream(self, calls: Sequence[tuple[str, int, str]]) -> "Subject | None":
        """Returns a copy in which these calls of `random`, by file, line and function, shift no others."""
        return None

    @abstractmethod
    def describe_difference(self, one: Any, other: Any, rewound: bool) -> str:
        """Ends a sentence on how two values from `take_changes` differ. None is a run that has ended."""
