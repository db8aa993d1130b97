"""What a scenario can play, behind one protocol: a level, a level under game code, or a program.

Which code may run is decided here. A scenario that this process loaded from a file, or that its caller built,
runs the code that it names. One that was stored in a replay never does, since a replay may come from anyone.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from simcore.model.scenario import Scenario
    from simcore.replay.run import Run
    from simcore.subjects.protocol import Subject


def subject_of(scenario: "Scenario") -> "Subject":
    """Imports only what this kind of subject needs."""
    if scenario.program:
        from simcore.subjects.program.subject import ProgramSubject

        return ProgramSubject(scenario)
    from simcore.subjects.level.subject import LevelSubject

    return LevelSubject(scenario)


def subject_behind(run: "Run") -> "Subject | None":
    """Returns the subject of a run, if this process may play it again."""
    return subject_of(run.live_scenario) if run.live_scenario else None
