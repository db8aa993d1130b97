"""Builds the viewer's pages: of a run, of two runs, and of a suite's failures."""

import json
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from simcore.errors import SimcoreError
from simcore.formats.scenarios import load_scenario
from simcore.replay.replay import Replay
from simcore.replay.run import Run, VarKey
from simcore.viewer.bundle import build_page
from simcore.viewer.encoder import RunEncoder
from simcore.viewer.run_data import RunData
from simcore.viewer.screens import encode_screens

if TYPE_CHECKING:
    from simcore.compare.diff import Diff

_MAX_PLOT_POINTS = 4096
_SCREENS = 600  # Pictures of a program in its own page,
_REPORT_SCREENS = 60  # and in a report,
_MAX_PICTURED_FAILURES = 12  # where only the first failures have them.

Art = dict[str, Any] | None  # As `load_art` gives it.


class Failure(NamedTuple):
    """One entry of a report. `diff` is that of the golden against the new run."""

    title: str
    text: str
    golden: Run | None = None
    new: Run | None = None
    diff: "Diff | None" = None
    test: Path | None = None  # The scenario's file. A program is run from it again, for its pictures.
    cause: str = ""  # Shared by the failures that have the same reason.
    kinds: Sequence[str] = ()  # A word for each way in which it fails, such as its verdict.


def run_page(name: str, run: Run, art: Art = None) -> str:
    """Returns the page of one run. A program that this process has just run is run again, for pictures."""
    case = {"title": name, "text": "", "run": _encode(name, run) | _live_screens(run) | {"art": art}}
    return build_page(name, {"report": False, "cases": [case]})


def runs_page(runs: Iterable[tuple[str, Run]], max_bytes: int) -> tuple[str, int]:
    """Returns a page of the first runs that fit in `max_bytes`, and their count. `#case=N` opens one."""
    cases = []
    for name, run in runs:
        case = {"title": name, "text": "", "run": _encode(name, run)}
        if (max_bytes := max_bytes - len(json.dumps(case))) < 0:
            break
        cases.append(case)
    return build_page("Runs", {"report": False, "cases": cases}), len(cases)


def comparison_page(names: tuple[str, str], diff: "Diff", art: Art = None) -> str:
    """Returns a page that shows one run solid and the other as its ghost.

    The solid run is the first, unless the second has pictures.
    """
    title, runs = " and ".join(names), [_encode_old(names[0], diff), _encode(names[1], diff.b)]
    focus = diff.first.tick if diff.first else None
    if screens := _live_screens(diff.b, focus):
        runs = [runs[1] | screens, runs[0]]
    else:
        runs[0] |= _live_screens(diff.a, focus)
    runs[0]["art"] = art
    case = {
        "title": title,
        "text": diff.explanation,
        "cause": diff.cause,
        "run": runs[0],
        "ghost": runs[1],
        "comparison": _comparison(diff),
    }
    return build_page(title, {"report": False, "cases": [case]})


def report_page(failures: Iterable[Failure]) -> str:
    """Returns a page that lists failures, each with its new run solid and its golden as the ghost."""
    cases = [
        _failure_case(failure, pictured=n < _MAX_PICTURED_FAILURES) for n, failure in enumerate(failures)
    ]
    return build_page("Test report", {"report": True, "cases": cases})


def _failure_case(failure: Failure, pictured: bool) -> dict[str, Any]:
    """Encodes a failure. If its run or its pictures cannot be shown, the text says why."""
    diff, new = failure.diff, failure.diff.b if failure.diff else failure.new
    case: dict[str, Any] = {
        "title": failure.title,
        "text": failure.text,
        "cause": failure.cause,
        "kinds": failure.kinds,
    }
    try:
        if diff:
            runs = {"run": _encode("new run", diff.b), "ghost": _encode_old("golden", diff)}
            case |= {**runs, "comparison": _comparison(diff)}
        elif only := new or failure.golden:
            case["run"] = _encode("new run" if new else "golden", only)
        if pictured and new and failure.test and case["run"]["program"]:
            focus = diff.first.tick if diff and diff.first else new.ticks
            case["run"]["screens"] = encode_screens(
                load_scenario(failure.test), new.ticks, _REPORT_SCREENS, focus
            )
    except SimcoreError as error:
        case["text"] += f"\n\n{'Its picture' if 'run' in case else 'It'} cannot be shown: {error}"
    return case


def _encode(name: str, run: Run, leave_out: Collection[VarKey] = ()) -> dict[str, Any]:
    data = (
        RunData.from_replay(name, run, leave_out)
        if isinstance(run, Replay)
        else RunData.from_frames(name, run)
    )
    return RunEncoder(data).initial()


def _encode_old(name: str, diff: "Diff") -> dict[str, Any]:
    """Encodes the old run, without the secrets that a golden from before masking holds."""
    from simcore.compare.diff import exposed_secrets

    return _encode(name, diff.a, exposed_secrets(diff))


def _live_screens(run: Run, focus: int | None = None) -> dict[str, Any]:
    """Returns a program's pictures, under their key. A replay from a file has none, and runs nothing."""
    screens = run.live_scenario and encode_screens(run.live_scenario, run.ticks, _SCREENS, focus)
    return {"screens": screens} if screens and screens["shots"] else {}


def _comparison(diff: "Diff") -> dict[str, Any]:
    first = diff.first and {"tick": diff.first.tick, "body": diff.first.body, "field": diff.first.field}
    return {"verdict": diff.verdict, "first": first, "distances": _distances(diff.a, diff.b)}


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
