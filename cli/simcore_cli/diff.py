"""The `diff` command."""

from pathlib import Path
from typing import Annotated

import typer

import simcore
from simcore_cli.options import Origin, Rename, Scale, TickOffset, YDown, parse_conversion
from simcore_cli.output import FAILED, Json, echo, echo_json, slow_progress
from simcore_cli.test import Allow, AngleTolerance, Tolerance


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
    """Compare two runs, and explain how they differ and why.

    A trace is a log of positions from another engine. The trace options apply to B if it is a trace, and
    otherwise to A.

    Example: simcore diff replays/cup.replay new.replay
    """
    from simcore.compare.verdicts import parse_verdict, severity
    from simcore_cli.run_files import open_runs

    allowed = parse_verdict(allow)
    old, new = open_runs([a, b], parse_conversion(y_down, origin, scale, tick_offset, rename))
    with slow_progress():
        found = simcore.diff(old, new, tolerance=tolerance, angle_tolerance=angle_tolerance)
        explanation = found.explanation
    if as_json:
        echo_json(found.to_data())
    else:
        echo(explanation)
    raise typer.Exit(FAILED if severity(found.verdict) > severity(allowed) else 0)
