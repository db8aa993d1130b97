"""The `colliders` and `path` commands."""

import json
from pathlib import Path
from typing import Annotated

import typer

from simcore import limits
from simcore_cli.options import Legend, LevelFile, LevelName, RoleList, parse_import_options
from simcore_cli.output import Json, echo, echo_json


def colliders(
    level: LevelFile,
    name: LevelName = None,
    role: RoleList = None,
    legend: Legend = None,
    as_json: Json = False,
) -> None:
    """Print the merged outlines of a level's tiles and static bodies.

    Example: simcore colliders replays/platforms.sim.toml --json
    """
    from simcore.engine.outlines import merged_outlines as trace
    from simcore.formats.scenarios import open_level

    loaded = open_level(level, parse_import_options(name, role, legend))
    loaded.loader.warn()
    found = trace(loaded.level)
    if as_json:
        echo_json(
            {"regions": [{"role": role, "outer": outer, "holes": holes} for role, (outer, holes) in found]}
        )
        return
    for kind, (outer, holes) in found:
        echo(f"{kind}: {_format_outline(outer)}")
        for hole in holes:
            echo(f"  hole: {_format_outline(hole)}")
    echo(f"{len(found)} region{'' if len(found) == 1 else 's'}")


def _format_outline(points: list[tuple[float, float]]) -> str:
    return " ".join(f"({x:.10g}, {y:.10g})" for x, y in points)


def path(
    controls: Annotated[
        Path, typer.Argument(metavar="CONTROLS", help="A JSON file of control points: [[x, y]] or [{x, y}].")
    ],
    steps: Annotated[
        int, typer.Option(min=1, max=limits.TICKS, metavar="N", help="Divide the curve into this many steps.")
    ] = 60,
    even: Annotated[
        bool, typer.Option("--even", help="Space samples by distance, not by parameter.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Sample a Bézier curve as a JSON list of {x, y, rotate}.

    Example: simcore path controls.json --steps 120 --even
    """
    from simcore.formats.curves import load_controls, sample_curve

    samples = sample_curve(load_controls(controls), steps, even)
    print("[\n" + ",\n".join(f"  {json.dumps(sample)}" for sample in samples) + "\n]")
