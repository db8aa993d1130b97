"""What the probe is asked to do, and a script as the probe takes it and gives it back."""

from collections.abc import Iterable
from typing import Any

from simcore.model.inputs import BUTTONS, Input, script_adapter
from simcore.model.program import Program
from simcore.model.scenario import Scenario
from simcore.model.timeline import timeline
from simcore.probe.controls import plugged_at_start

Job = dict[str, Any]
Step = dict[str, Any]  # An input, as the probe takes it.


def program_of(scenario: Scenario) -> Program:
    assert scenario.program
    return scenario.program


def job_for(scenario: Scenario) -> Job:
    """Returns the job of running a scenario's program headless, with its bodies and variables captured."""
    program = program_of(scenario)
    conditions = filter(None, (program.win, program.lose))
    return {
        **program.model_dump(include={"args", "watch", "ignore", "screen"}),
        "seed": scenario.seed or 0,
        "joysticks": plugged_at_start(steps_of(scenario.script)),
        "deciders": sorted(
            {part.var for condition in conditions for _, part in condition.walk() if part.var}
        ),
        "text_sizes": program._text_sizes,
        "own_stream": program._own_stream,
        "capture": True,
        "pictures": False,
        "play": False,
    }


def presentation_job(program: Program, with_list: bool) -> Job:
    """Returns what to add to a job, for the picture and sound that the program compares."""
    picture = "picture" in program.compare
    return {"pixels": picture, "drawn": picture and with_list, "sound": "sound" in program.compare}


def with_holds(steps: list[Step]) -> list[Step]:
    """Joins each press with its release into one `hold`, where that leaves the order of inputs as it is."""
    script: list[Step] = []
    pressed: dict[str, int] = {}  # Where each key's press is in the script.
    last_hold = (-1, -1)  # The tick and the place of the last press that was joined.
    for step in steps:
        tick, place = step["tick"], pressed.pop(step.get("release", ""), None)
        if place is not None and script[-1]["tick"] < tick and (tick, place) > last_hold:
            start = script[place]["tick"]
            types = {"types": script[place]["types"]} if "types" in script[place] else {}
            script[place] = {"tick": start, "hold": step["release"], "ticks": tick - start, **types}
            last_hold = (tick, place)
            continue
        if "press" in step:
            pressed[step["press"]] = len(script)
        script.append(step)
    return script


def steps_of(script: Iterable[Input]) -> list[Step]:
    """Returns inputs as the probe takes them."""
    return [
        {**step, "button": BUTTONS.index(step.get("button", "left")) + 1} if "pen" in step else step
        for step in script_adapter().dump_python(timeline(script), mode="json", exclude_none=True)
    ]
