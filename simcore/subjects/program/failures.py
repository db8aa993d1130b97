"""The ways in which a program's run fails, and what is said of each."""

import json
import re
import signal
from collections.abc import Mapping
from typing import Any, Literal

from simcore.errors import Fault
from simcore.model.program import Program
from simcore.subjects.program.process import Message
from simcore.subjects.program.recording import Recording

Reason = Literal["crash", "exit", "hang", "stall", "blank", "load", "died", "probe", "unsupported", "empty"]

_ROUTES_SHOWN = 4
_OFFLINE = "The game tried to use the network, which is off in a run. `program.network = true` allows it."
_NO_FRAME = (
    "A frame ends at pygame.display.flip() or update(), at a turn of arcade.run(), or at Space.step()."
)


class ProgramError(Fault):
    """A program did not run to its end, or its run tests nothing. The message's first line sums it up."""

    reason: Reason = "empty"
    tick: int = 0


def failure(program: Program, end: Message, recording: Recording, output: str) -> ProgramError:
    """Describes a run that ended too soon, from the probe's last message and what the game printed."""
    place, tick = end.get("place"), recording.frames
    where = f", in {place[0]}:{place[1]} ({place[2]})" if place else ""
    when = f"at tick {tick}" if tick else "before its first frame"
    cause = end.get("error", "")
    advice = "" if tick or program.page else _NO_FRAME
    match end["end"]:
        case "crash":
            summary = f"the game crashed {when}{where}: {_last_line(cause)}"
            advice = _library_advice(program, cause)
        case "exit":
            summary = f"the game exited {when}"
            advice = advice or f"If it is meant to, end the test first, with `ticks = {tick - 1}`."
        case "hang":
            summary = f"the game hung {when}{where}: it showed no frame for {program.timeout:g} s"
            advice = advice or "If it is only slow, raise `program.timeout`."
        case "stall":
            summary = f"the game went on waiting {when}{where}, and drew nothing for ten minutes of its time"
        case "blank":
            summary = "the page never drew: no canvas or text showed anything for ten seconds of its time"
        case "load":
            summary = f"a load failed {when}: {cause}"
            advice = "If the game can do without a file, add its name to `program.ignore`."
        case "died":
            summary, advice = f"the game's process ended {when}, {_status(end['status'])}", ""
        case "unsupported":
            reached = f"tick {tick - 1}" if tick else "its start"
            summary, advice = f"simcore cannot run this game past {reached}{where}: {_last_line(cause)}", ""
        case "probe" if "place" in end:
            summary = f"simcore itself failed {when}{where}: {_last_line(cause)}"
            advice = "The error began in simcore's code, and not in the game's."
        case _:
            summary = f"simcore could not read the game's state {when}: {_last_line(cause)}"
            advice = "Leave out what it failed on with `program.ignore`."
    trace = f"Traceback (most recent call last):\n{end['traceback']}{cause}" if end.get("traceback") else ""
    if not trace and "\n" in cause:  # A syntax error in the entry file, or a traceback of the probe's.
        trace = cause
    parts = (
        summary,
        advice,
        offline_advice(recording.facts),
        trace.rstrip(),
        output and f"The game printed:\n{output}",
    )
    error = ProgramError("\n".join(filter(None, parts)))
    error.reason, error.tick, error.place = end["end"], tick, tuple(place) if place else None
    error.quit = error.reason == "exit"
    if error.reason not in ("exit", "probe", "unsupported"):
        kind = _last_line(cause).partition(":")[0]
        error.cause = f"{kind}{where}" if error.reason == "crash" else error.reason
    return error


def offline_advice(facts: Mapping[str, Any]) -> str:
    """Says so if the game was refused the network. For a page, that fact lists the addresses."""
    if not isinstance(refused := facts.get("offline"), list):
        return _OFFLINE if refused else ""
    files = {url: f"vendor/{url.rstrip('/').rpartition('/')[2]}" for url in map(str, refused[:_ROUTES_SHOWN])}
    routes = ", ".join(f"{json.dumps(url)} = {json.dumps(file)}" for url, file in files.items())
    advice = (
        "The page asked for files on other machines, which a run refuses. To serve your own copies, add to"
    )
    return f"{advice} [program]:\n  routes = {{ {routes} }}"


def _last_line(cause: str) -> str:
    """Returns the line that names the exception. A syntax error's place comes before it."""
    return next((line for line in cause.splitlines() if not line.startswith((" ", "Traceback"))), cause)


def _library_advice(program: Program, cause: str) -> str:
    missing = re.match(r"ModuleNotFoundError: No module named '([^'.]+)", cause)
    if not missing:
        return ""
    python = program.python or "the Python that runs simcore"
    return f"Install {missing[1]} in {python}, or name the game's own interpreter in `program.python`."


def _status(code: int | None) -> str:
    if code is not None and code < 0:
        return f"on signal {-code} ({signal.strsignal(-code)})"
    return "without a status" if code is None else f"with status {code}"
