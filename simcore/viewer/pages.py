"""Builds the viewer's pages: of a run, of two runs, and of a suite's failures."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from simcore.errors import SimcoreError
from simcore.replay.replay import Replay
from simcore.replay.trace import Run
from simcore.viewer.bundle import build_page
from simcore.viewer.encoder import RunEncoder
from simcore.viewer.run_data import RunData

if TYPE_CHECKING:
    from simcore.compare.diff import Diff

_MAX_PLOT_POINTS = 4096


class Failure(NamedTuple):
    """One entry of a report. `diff` is that of the golden against the new run."""

    title: str
    text: str
    golden: Run | None = None
    new: Run | None = None
    diff: "Diff | None" = None


def run_page(name: str, run: Run) -> str:
    return build_page(
        name, {"report": False, "cases": [{"title": name, "text": "", "run": _encode(name, run)}]}
    )


def comparison_page(names: tuple[str, str], diff: "Diff") -> str:
    """Returns a page that shows the first run solid, and the second as its ghost."""
    title = " and ".join(names)
    runs = {"run": _encode(names[0], diff.a), "ghost": _encode(names[1], diff.b)}
    case = {"title": title, "text": diff.explanation, **runs, "comparison": _comparison(diff)}
    return build_page(title, {"report": False, "cases": [case]})


def report_page(failures: Iterable[Failure]) -> str:
    """Returns a page that lists failures, each with its new run solid and its golden as the ghost."""
    return build_page(
        "Test report", {"report": True, "cases": [_failure_case(failure) for failure in failures]}
    )


def _failure_case(failure: Failure) -> dict[str, Any]:
    """Encodes a failure. If its run cannot be shown, the text says why."""
    title, text, golden, new, diff = failure
    try:
        if diff:
            runs = {"run": _encode("new run", diff.b), "ghost": _encode("golden", diff.a)}
            return {"title": title, "text": text, **runs, "comparison": _comparison(diff)}
        if only := new or golden:
            return {"title": title, "text": text, "run": _encode("new run" if new else "golden", only)}
    except SimcoreError as error:
        text += f"\n\nIt cannot be shown: {error}"
    return {"title": title, "text": text}


def _encode(name: str, run: Run) -> dict[str, Any]:
    return RunEncoder(
        RunData.from_replay(name, run) if isinstance(run, Replay) else RunData.from_trace(name, run)
    ).initial()


def _comparison(diff: "Diff") -> dict[str, Any]:
    first = diff.first and {"tick": diff.first.tick, "body": diff.first.body, "field": diff.first.field}
    return {"verdict": diff.verdict, "first": first, "distances": _distances(diff.a, diff.b)}


def _distances(a: Run, b: Run) -> dict[str, Any]:
    """Returns the greatest distance between a body and itself in the other run, for each `step` ticks."""
    from simcore.compare.columns import stored_windows, trace_windows

    last = min(a.ticks, b.ticks)
    step = last // _MAX_PLOT_POINTS + 1
    gaps = np.zeros((last // step + 1) * step)
    sides = (
        stored_windows(run, last) if isinstance(run, Replay) else trace_windows(run, last) for run in (a, b)
    )
    for one, other in zip(*sides, strict=True):
        window = gaps[one.first : one.end]
        for name in one.bodies.keys() & other.bodies.keys():
            np.fmax(window, np.hypot(*(one.bodies[name] - other.bodies[name])[:, :2].T), out=window)
    return {"step": step, "values": gaps.reshape(-1, step).max(axis=1).round(3).tolist()}
