"""Records what a person plays in a game's own window."""

from contextlib import closing, suppress
from typing import Any, NamedTuple

from simcore import limits
from simcore.model.scenario import Scenario
from simcore.programs.failures import ProgramError
from simcore.programs.jobs import job_for, program_of, with_holds
from simcore.programs.recording import Recording
from simcore.programs.running import messages_of
from simcore.replay.replay import Replay


class Played(NamedTuple):
    scenario: Scenario  # With what was played as its script.
    replay: Replay  # What happened in the window.
    crash: ProgramError | None  # What ended the play, unless the player did.


def play_program(scenario: Scenario) -> Played:
    """Opens the game's window, and returns once it is closed, the game ends, or Ctrl+C is pressed."""
    recording, crash = Recording(program_of(scenario)), None
    steps: list[dict[str, Any]] = []
    job = job_for(scenario) | {"play": True, "script": [], "ticks": limits.TICKS - 1}
    try:
        with suppress(KeyboardInterrupt), closing(messages_of(scenario, job)) as messages:
            for message in messages:
                steps += ({"tick": recording.frames, **step} for step in message.get("inputs", ()))
                recording.add(message)
                if recording.outcome != "undecided":
                    break
    except ProgramError as error:
        if not recording.frames:
            raise
        # Xlib ends the process if the window is destroyed from outside. A real fault shows in a headless run.
        crash = None if error.reason == "exit" or "X Error" in str(error) else error
    if not recording.frames:
        raise KeyboardInterrupt
    ticks = recording.frames if crash else recording.frames - 1
    script = with_holds([step for step in steps if step["tick"] < ticks])
    played = scenario.model_copy(update={"ticks": ticks, "script": script})
    return Played(played, recording.replay(played), crash)
