"""The viewer's pages: of a run, of two runs, and of a suite's failures."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from simcore.errors import SimcoreError
from simcore.replay.replay import Replay
from simcore.replay.trace import Run
from simcore.viewer.document import document
from simcore.viewer.feed import Feed
from simcore.viewer.reel import Reel

if TYPE_CHECKING:
    from simcore.compare.diff import Diff

_PLOT_POINTS = 4096


class Failure(NamedTuple):
    """One entry of a report. `diff` is that of the golden against the new run."""

    title: str
    text: str
    golden: Run | None = None
    new: Run | None = None
    diff: "Diff | None" = None


def run_page(name: str, run: Run) -> str:
    return document(name, {"report": False, "cases": [{"title": name, "text": "", "run": _fed(name, run)}]})


def comparison_page(names: tuple[str, str], diff: "Diff") -> str:
    """The first run is solid, and the second is its ghost."""
    title = " and ".join(names)
    runs = {"run": _fed(names[0], diff.a), "ghost": _fed(names[1], diff.b)}
    case = {"title": title, "text": diff.explanation, **runs, "comparison": _comparison(diff)}
    return document(title, {"report": False, "cases": [case]})


def report_page(failures: Iterable[Failure]) -> str:
    """Each new run is solid, and its golden is the ghost. The page is ASCII."""
    return document("Test report", {"report": True, "cases": [_entry(failure) for failure in failures]})


def _entry(failure: Failure) -> dict[str, Any]:
    """A run that cannot be shown costs its own entry the picture, and the other entries nothing."""
    title, text, golden, new, diff = failure
    try:
        if diff:
            runs = {"run": _fed("new run", diff.b), "ghost": _fed("golden", diff.a)}
            return {"title": title, "text": text, **runs, "comparison": _comparison(diff)}
        if only := new or golden:
            return {"title": title, "text": text, "run": _fed("new run" if new else "golden", only)}
    except SimcoreError as error:
        text += f"\n\nIt cannot be shown: {error}"
    return {"title": title, "text": text}


def _fed(name: str, run: Run) -> dict[str, Any]:
    return Feed(Reel.of_replay(name, run) if isinstance(run, Replay) else Reel.of_trace(name, run)).opening()


def _comparison(diff: "Diff") -> dict[str, Any]:
    first = diff.first and {"tick": diff.first.tick, "body": diff.first.body}
    return {"verdict": diff.verdict, "first": first, "distances": _distances(diff.a, diff.b)}


def _distances(a: Run, b: Run) -> dict[str, Any]:
    """How far the farthest body is from itself in the other run: the most in each `step` ticks."""
    from simcore.compare.columns import stored_windows, trace_windows

    last = min(a.ticks, b.ticks)
    step = last // _PLOT_POINTS + 1
    gaps = np.zeros((last // step + 1) * step)
    sides = (
        stored_windows(run, last) if isinstance(run, Replay) else trace_windows(run, last) for run in (a, b)
    )
    for one, other in zip(*sides, strict=True):
        window = gaps[one.first : one.end]
        for name in one.bodies.keys() & other.bodies.keys():
            np.fmax(window, np.hypot(*(one.bodies[name] - other.bodies[name])[:, :2].T), out=window)
    return {"step": step, "values": gaps.reshape(-1, step).max(axis=1).round(3).tolist()}
