"""The command that compares two runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import simcore
from simcore_cli.options import Origin, Rename, Scale, TickOffset, YDown, conversion
from simcore_cli.output import FAILED, Json, say, say_json
from simcore_cli.suites import Allow, AngleTolerance, Tolerance

if TYPE_CHECKING:
    from simcore.replay.trace import Run
    from simcore.replay.trace_reader import Conversion


def diff(
    a: Annotated[Path, typer.Argument(metavar="A", help="The old run: a replay, a trace or a scenario.")],
    b: Annotated[Path, typer.Argument(metavar="B", help="The new run.")],
    allow: Allow = "identical",
    tolerance: Tolerance = 0.01,
    angle_tolerance: AngleTolerance = 0.01,
    y_down: YDown = False,
    origin: Origin = "0,0",
    scale: Scale = 1.0,
    tick_offset: TickOffset = 0,
    rename: Rename = None,
    as_json: Json = False,
) -> None:
    """Grade and explain the difference between two runs.

    The options for a trace apply to B, or to A if only that is a trace.

    Example: simcore diff replays/cup.replay new.replay
    """
    from simcore.compare.verdicts import severity, verdict_named
    from simcore.replay.trace_reader import Conversion

    allowed = verdict_named(allow)
    how = conversion(y_down, origin, scale, tick_offset, rename)
    new = _load(b, how)
    old = _load(a, None if isinstance(new, simcore.Trace) else how)
    if how != Conversion() and isinstance(old, simcore.Replay) and isinstance(new, simcore.Replay):
        raise simcore.SimcoreError(f"the options for a trace do not apply: neither {a} nor {b} is a trace")
    found = simcore.diff(old, new, tolerance=tolerance, angle_tolerance=angle_tolerance)
    if as_json:
        say_json(found.to_data())
    else:
        say(found.explanation)
    raise typer.Exit(FAILED if severity(found.verdict) > severity(allowed) else 0)


def _load(file: Path, how: "Conversion | None") -> "Run":
    from simcore.golden.cases import is_test
    from simcore.golden.results import new_run
    from simcore.replay.trace_reader import load_run

    return new_run(file)[0] if is_test(file) else load_run(file, how)
