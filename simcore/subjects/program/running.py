"""Runs a program's scenario headless."""

from collections.abc import Generator
from contextlib import closing, nullcontext

from simcore.model.scenario import Scenario
from simcore.replay.replay import Replay
from simcore.subjects.program.failures import ProgramError, failure
from simcore.subjects.program.jobs import Job, job_for, program_of
from simcore.subjects.program.process import GameProcess, Message
from simcore.subjects.program.recording import Recording
from simcore.subjects.program.scratch import Scratch


def run_program(scenario: Scenario) -> Replay:
    """Runs a program to its end. A failure, or a run that tests nothing, is a ProgramError."""
    recording = record(scenario)
    replay = recording.replay(scenario)
    if cause := _why_empty(scenario, recording):
        error = ProgramError(f"the run tests nothing: {cause}")
        error.tick, error.replay = replay.ticks, replay
        raise error
    recording.check_conditions()
    return replay


def record(scenario: Scenario, capture: bool = True) -> Recording:
    """Runs a program until its last tick, a win or a loss. With no `capture`, its frames may be empty."""
    program = program_of(scenario)
    recording = Recording(program)
    job = job_for(scenario) | {"capture": capture or bool(program.win or program.lose)}
    try:
        with Scratch(program) as scratch:
            with closing(messages_of(scenario, job, scratch)) as messages:
                for message in messages:
                    recording.add(message)
                    if recording.outcome != "undecided":
                        break
            recording.files.note_changes(scratch)
    except ProgramError as error:
        error.replay = recording.replay(scenario) if recording.frames else None
        raise
    return recording


def messages_of(
    scenario: Scenario, job: Job, scratch: Scratch | None = None
) -> Generator[Message, None, None]:
    """Yields the probe's messages, and then raises if the game failed. Closing this ends the game.

    What the game writes is deleted then too, unless it goes to the caller's `scratch`.
    """
    program, offline = program_of(scenario), False
    with (
        nullcontext(scratch) if scratch else Scratch(program) as files,
        GameProcess(program, job | {"layer": files.layer, "network": program.network}) as game,
    ):
        for tick, message in enumerate(game.messages()):
            offline = offline or ("facts" in message and "offline" in message["facts"])
            yield message
            if message.get("end", "done") != "done":
                raise failure(program, message, tick, game.output(), offline)


def _why_empty(scenario: Scenario, recording: Recording) -> str | None:
    program, facts = program_of(scenario), recording.facts
    filtered = program.watch or program.ignore
    if "window" not in facts and not facts.get("library", "").startswith("pymunk"):
        return "the game never drew a frame. Check that its loop reaches pygame.display.flip() or update()."
    if not recording.captured:
        advice = "Widen `program.watch` or `program.ignore`" if filtered else "Set `program.screen = true`"
        return f"no body or variable was found. {advice}{'' if filtered else ' to compare its pixels'}."
    if not recording.changed and recording.outcome == "undecided":
        advice = "widen `program.watch` or `program.ignore`" if filtered else "set `program.screen = true`"
        return (
            f"nothing changed in {scenario.ticks} ticks. If the game waits at a menu, give it a script, "
            f"or record one with `simcore play`; otherwise {advice}."
        )
    if scenario.script and not facts.get("reads_input"):
        return "the game never looked for input, so the script had no effect."
    return None
