"""What runs a program: its own Python, or for a page a browser. All else about programs serves both."""

from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple, Protocol

from simcore.errors import SimcoreError
from simcore.model.program import Program
from simcore.subjects.program.controls import find_controls
from simcore.subjects.program.jobs import Job
from simcore.subjects.program.process import GameProcess, Message
from simcore.subjects.program.recording import Recording
from simcore.subjects.program.scratch import Scratch
from simcore.subjects.protocol import Controls


class Process(Protocol):
    """A running game. `GameProcess` describes each part."""

    files: Scratch
    can_play: bool

    @property
    def is_fork(self) -> bool: ...
    @property
    def close(self) -> Callable[[], object]: ...
    def send(self, command: Message) -> None: ...
    def receive(self) -> Message: ...
    def picture(self) -> Message: ...
    def memory(self, measure: str) -> int: ...
    def output(self) -> str: ...
    def fork(self) -> "Process | None": ...


class Runtime(NamedTuple):
    start: Callable[[Program, Job, Scratch | None], Process]
    recording: type[Recording]
    find_controls: Callable[[Iterable[Path]], Controls]
    start_ticks: int  # These three are as for a `Subject`.
    pictures_share: float = 1.0
    restores_by_replay: bool = False
    can_replace: Callable[[Program, Iterable[str]], bool] = lambda program, names: True  # For `with_files`.


def runtime_of(program: Program) -> Runtime:
    if not program.page:
        return Runtime(GameProcess.start, Recording, find_controls, start_ticks=100)
    if not all(map(find_spec, ("playwright", "tree_sitter", "tree_sitter_typescript"))):
        raise SimcoreError(
            'a web page needs the extra `web`: in simcore\'s folder, run `pip install ".[web]"`'
        )
    from simcore.subjects.page.process import PAGE

    return PAGE
