"""Commands that compare runs and keep goldens."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import simcore
from simcore_cli import suites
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
    y_down: Annotated[bool, typer.Option("--y-down", help="The trace's y axis points down.")] = False,
    origin: Annotated[
        str, typer.Option(metavar="X,Y", help="The trace's point that is (0, 0) here.")
    ] = "0,0",
    scale: Annotated[float, typer.Option(metavar="PX", help="Pixels to one unit of the trace.")] = 1.0,
    tick_offset: Annotated[int, typer.Option(metavar="N", help="Added to each tick of the trace.")] = 0,
    rename: Annotated[
        list[str] | None, typer.Option(metavar="THEIRS=OURS", help="A body's name in the trace; repeatable.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Grade and explain the difference between two runs.

    The options for a trace apply to B, or to A if only that is a trace.

    Example: simcore diff replays/cup.replay new.replay
    """
    from simcore.compare.verdicts import severity, verdict_named
    from simcore.replay.trace_reader import Conversion

    allowed = verdict_named(allow)
    how = Conversion(
        y_down=y_down,
        origin=parse_point(origin),
        scale=scale,
        tick_offset=tick_offset,
        rename=parse_names(rename or []),
    )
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


def parse_point(text: str) -> tuple[float, float]:
    try:
        x, y = map(float, text.split(","))
    except ValueError:
        raise simcore.SimcoreError(f"--origin: must be X,Y, such as 0,480 (found {text!r})") from None
    return x, y


def parse_names(pairs: list[str]) -> dict[str, str]:
    for pair in pairs:
        if not all(pair.rpartition("=")):
            raise simcore.SimcoreError(f"--rename: must be THEIRS=OURS, such as Player=hero (found {pair!r})")
    return dict(pair.rpartition("=")[::2] for pair in pairs)


COMMANDS = (diff, suites.test, suites.review)
