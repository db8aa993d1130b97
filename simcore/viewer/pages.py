"""Builds the viewer's pages: of a run, of two runs, and of a suite's failures."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from simcore.compare.formatting import GOLDEN, NEW
from simcore.errors import SimcoreError
from simcore.formats.scenarios import load_scenario
from simcore.replay.replay import Replay
from simcore.replay.run import Run, VarKey
from simcore.subjects import subject_of
from simcore.viewer.bundle import build_page
from simcore.viewer.encoder import RunEncoder
from simcore.viewer.run_data import RunData, window_of
from simcore.viewer.screens import film_of, films_of

if TYPE_CHECKING:
    from simcore.compare.diff import Diff

_MAX_PLOT_POINTS = 4096
_SHARES = (1.0, 0.5, 0.5, *[0.1] * 9)  # Of the limits on pictures, for each of a report's first failures.

Art = dict[str, Any] | None  # As `load_art` gives it.


class Failure(NamedTuple):
    """One entry of a report. `diff` is that of the golden against the new run."""

    title: str
    text: str
    golden: Run | None = None
    new: Run | None = None
    diff: "Diff | None" = None
    test: Path | None = None  # The scenario's file. It is played again, for its pictures.
    cause: str = ""  # Shared by the failures that have the same reason.
    kinds: Sequence[str] = ()  # A word for each way in which it fails, such as its verdict.


def run_page(name: str, run: Run, art: Art = None, folder: Path | None = None) -> str:
    """Returns the page of one run. `folder` has the images of a game that is not to be run."""
    encoded = _encode(name, run) | {"screens": film_of(run, folder), "art": art}
    return build_page(name, {"report": False, "cases": [{"title": name, "text": "", "run": encoded}]})


def runs_page(runs: Iterable[tuple[str, Run]], max_bytes: int) -> tuple[str, int]:
    """Returns a page of the first runs that fit in `max_bytes`, and their count. `#case=N` opens one."""
    cases = []
    for name, run in runs:
        case = {"title": name, "text": "", "run": _encode(name, run)}
        if (max_bytes := max_bytes - len(json.dumps(case))) < 0:
            break
        cases.append(case)
    return build_page("Runs", {"report": False, "cases": cases}), len(cases)


def comparison_page(names: tuple[str, str], diff: "Diff", art: Art = None, folder: Path | None = None) -> str:
    """Returns a page of two runs. The first is the solid one, unless the second has pictures.

    A stored run and one that has just been made are called the golden and the new run.
    """
    title, is_test = " and ".join(names), diff.b.live_scenario and not diff.a.live_scenario
    case = _encode_pair((GOLDEN, NEW) if is_test else names, diff)
    _add_films(case, diff.a, diff.b, folder)
    if not case["run"]["screens"]:
        case["run"], case["ghost"] = case["ghost"], case["run"]
    case["run"]["art"] = art
    key = "" if is_test else f"\nThe {GOLDEN} is {names[0]}, and the {NEW} is {names[1]}."
    case |= {"title": title, "text": diff.explanation + key, "cause": diff.cause}
    return build_page(title, {"report": False, "cases": [case]})


def report_page(failures: Iterable[Failure]) -> str:
    """Returns a page that lists failures, each with its new run and its golden."""
    shares = iter(_SHARES)
    return build_page(
        "Test report", {"report": True, "cases": [_failure_case(one, shares) for one in failures]}
    )


def _failure_case(failure: Failure, shares: Iterator[float]) -> dict[str, Any]:
    """Encodes a failure. If its run or its pictures cannot be shown, the text says why."""
    diff = failure.diff
    golden, new = (diff.a, diff.b) if diff else (failure.golden, failure.new)
    case: dict[str, Any] = {
        "title": failure.title,
        "text": failure.text,
        "cause": failure.cause,
        "kinds": failure.kinds,
    }
    try:
        if diff:
            case |= _encode_pair((GOLDEN, NEW), diff)
        elif only := new or golden:
            case["run"] = _encode(NEW if new else GOLDEN, only)
        if new and failure.test and window_of(new).size and (share := next(shares, 0.0)):
            subject = subject_of(load_scenario(failure.test))
            new = copy(new)  # A run that came from a worker has lost its scenario.
            new.live_scenario = (
                subject.starting_as(golden) if isinstance(golden, Replay) else subject
            ).scenario
            if diff:
                _add_films(case, diff.a, new, None, share)
            else:
                case["run"]["screens"] = film_of(new, None, new.ticks, share)
    except SimcoreError as error:
        case["text"] += f"\n\n{'Its picture' if 'run' in case else 'It'} cannot be shown: {error}"
    return case


def _add_films(case: dict[str, Any], golden: Run, new: Run, folder: Path | None, share: float = 1.0) -> None:
    first = case["comparison"]["first"]
    films = films_of(golden, new, folder, first and first["tick"], share)
    case["ghost"]["screens"], case["run"]["screens"], case["comparison"]["regions"] = films


def _encode(name: str, run: Run, leave_out: Collection[VarKey] = ()) -> dict[str, Any]:
    data = (
        RunData.from_replay(name, run, leave_out)
        if isinstance(run, Replay)
        else RunData.from_frames(name, run)
    )
    sounds = [(tick, f"{sound.event} {sound.name}") for tick, sound in run.presentation.sounds()]
    return RunEncoder(data).initial() | {"sounds": sounds}


def _encode_pair(names: tuple[str, str], diff: "Diff") -> dict[str, Any]:
    """Leaves out of the old run the secrets that a golden from before masking holds."""
    from simcore.compare.diff import exposed_secrets, presentation_diff
    from simcore.compare.presentation_text import describe_sound

    shown, first = presentation_diff(diff), diff.first
    if first and shown.first and shown.first.tick > first.tick:
        first = shown.first  # What a player would notice comes before a variable that leads to it.
    return {
        "run": _encode(names[1], diff.b),
        "ghost": _encode(names[0], diff.a, exposed_secrets(diff)),
        "comparison": {
            "verdict": diff.verdict,
            "first": first and {"tick": first.tick, "body": first.body, "field": first.field},
            "distances": _distances(diff.a, diff.b),
            "sounds": [(one.tick, one.sound.name, describe_sound(one)) for one in shown.sounds],
            "regions": [],
        },
    }


def _distances(a: Run, b: Run) -> dict[str, Any]:
    """Returns the greatest distance between a body and itself in the other run, for each `step` ticks."""
    last = min(a.ticks, b.ticks)
    step = last // _MAX_PLOT_POINTS + 1
    gaps = np.zeros((last // step + 1) * step)
    for one, other in zip(a.pose_windows(last), b.pose_windows(last), strict=True):
        window = gaps[one.first : one.end]
        for name in one.bodies.keys() & other.bodies.keys():
            np.fmax(window, np.hypot(*(one.bodies[name] - other.bodies[name])[:, :2].T), out=window)
    return {"step": step, "values": gaps.reshape(-1, step).max(axis=1).round(3).tolist()}
