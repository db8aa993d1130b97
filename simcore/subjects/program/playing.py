"""Records what a person plays in a game's own window."""

import signal
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, NamedTuple, Self

from simcore import limits
from simcore.model.scenario import Scenario
from simcore.replay.replay import Replay
from simcore.subjects.program.failures import ProgramError, failure
from simcore.subjects.program.jobs import job_for, program_of, with_holds
from simcore.subjects.program.runtime import runtime_of
from simcore.subjects.program.scratch import Scratch


class Played(NamedTuple):
    scenario: Scenario  # With what was played as its script.
    replay: Replay  # What happened in the window.
    crash: ProgramError | None  # What ended the play, unless the player did.


class _StopSignals:
    """Ends a play by one KeyboardInterrupt, at Ctrl+C, at SIGTERM, or when the terminal is closed.

    Once that has come, SIGHUP does nothing more: a closing terminal sends several.
    """

    def __enter__(self) -> Self:
        self._stopped = self._held = False
        names = (
            ("SIGINT", "SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
        )
        self._before = {
            name: signal.signal(number, self._stop)
            for name in names
            if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN
        }
        return self

    def __exit__(self, *_: object) -> None:
        for name, handler in self._before.items():
            if name != "SIGHUP" or not self._stopped:
                signal.signal(getattr(signal, name), handler)

    @contextmanager
    def held_back(self) -> Iterator[None]:
        """Keeps the interrupt from leaving a frame half recorded."""
        self._held = True
        yield
        self._held = False
        if self._stopped:
            raise KeyboardInterrupt

    def _stop(self, *_: object) -> None:
        stopped, self._stopped = self._stopped, True
        if not (stopped or self._held):
            raise KeyboardInterrupt


def play_program(scenario: Scenario, scratch: Scratch | None = None) -> Played:
    """Opens the game's window, and returns once it is closed, the game ends, or simcore is told to stop."""
    steps: list[dict[str, Any]] = []
    program, job = program_of(scenario), job_for(scenario) | {"play": True}
    runtime = runtime_of(program)
    recording, crash = runtime.recording(program, job), None
    try:
        with (
            suppress(KeyboardInterrupt),
            _StopSignals() as stop,
            closing(runtime.start(program, job, scratch)) as game,
        ):
            while recording.outcome == "undecided" and recording.frames < limits.TICKS:
                message = game.receive()
                with stop.held_back():
                    steps += ({"tick": recording.frames, **step} for step in message.get("inputs", ()))
                    recording.add(message)
                if message.get("end") == "done" or (message.get("end") == "exit" and recording.frames):
                    while game.receive().get("end") != "died":  # It may be saving. The probe limits that.
                        pass
                    break
                if "end" in message:
                    raise failure(program, message, recording, game.output())
    except ProgramError as error:
        if not recording.frames:
            raise
        # Xlib ends the process if the window is destroyed from outside. A real fault shows in a headless run.
        crash = None if error.quit or "X Error" in str(error) else error
    if not recording.frames:
        raise KeyboardInterrupt
    ticks = recording.frames if crash else recording.frames - 1
    script = with_holds([step for step in steps if step["tick"] < ticks])
    played = scenario.model_copy(update={"ticks": ticks, "script": script})
    return Played(played, recording.replay(played), crash)
