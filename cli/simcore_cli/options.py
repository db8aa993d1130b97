"""Options that several commands share, so that one idea has one name."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from simcore.errors import SimcoreError

if TYPE_CHECKING:
    from simcore.formats.importers.convert import ImportOptions
    from simcore.replay.trace_reader import Conversion

LevelFile = Annotated[
    Path, typer.Argument(metavar="LEVEL", help="A Tiled, LDtk, Cocos, text grid, level or scenario file.")
]
LevelName = Annotated[str | None, typer.Option("--name", help="The level to read from an LDtk project.")]
RoleList = Annotated[
    list[str] | None,
    typer.Option(
        "--role",
        metavar="NAME=ROLE",
        help="Import this layer, class or object as solid, hazard, goal, a prefab, etc.; repeatable.",
    ),
]
Legend = Annotated[
    Path | None, typer.Option("--legend", metavar="FILE", help="What each character of a text grid means.")
]

Python = Annotated[
    str | None,
    typer.Option(metavar="PATH", help="The Python that runs your program; by default, simcore's own."),
]
Port = Annotated[
    int, typer.Option(min=0, max=65535, metavar="N", help="The port to listen on; 0 picks a free one.")
]

Host = Annotated[
    str,
    typer.Option(
        metavar="ADDRESS", help="The address to listen on. Unless it is loopback, --token is required."
    ),
]

Token = Annotated[
    str | None, typer.Option(envvar="SIMCORE_TOKEN", help="Require this secret with every request.")
]

YDown = Annotated[bool, typer.Option("--y-down", help="The trace's y axis points down.")]
Origin = Annotated[str, typer.Option(metavar="X,Y", help="The point in the trace that maps to (0, 0).")]
Scale = Annotated[float, typer.Option(metavar="PX", help="Pixels per unit of the trace.")]
TickOffset = Annotated[int, typer.Option(metavar="N", help="Add this to every tick of the trace.")]
Rename = Annotated[
    list[str] | None, typer.Option(metavar="THEIRS=OURS", help="Rename a body of the trace; repeatable.")
]

Seed = Annotated[int, typer.Option(metavar="N", help="The random seed. The same seed gives the same result.")]
Workers = Annotated[
    int | None, typer.Option(min=1, max=1024, metavar="N", help="Worker processes; by default, one per core.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
]
Report = Annotated[Path | None, typer.Option(metavar="X.html", help="Also write an HTML report.")]


def parse_import_options(name: str | None, pairs: list[str] | None, legend: Path | None) -> "ImportOptions":
    from simcore.formats.scenarios import import_options

    for pair in pairs or []:
        if not pair.rpartition("=")[0]:
            raise SimcoreError(f"--role {pair}: must be NAME=ROLE, such as Platforms=solid")
    return import_options(name, dict(pair.rpartition("=")[::2] for pair in pairs or []), legend)


def parse_conversion(
    y_down: bool, origin: str, scale: float, offset: int, rename: list[str] | None
) -> "Conversion":
    from simcore.replay.trace_reader import Conversion

    try:
        x, y = map(float, origin.split(","))
    except ValueError:
        raise SimcoreError(f"--origin: must be X,Y, such as 0,480 (found {origin!r})") from None
    for pair in rename or []:
        if not all(pair.rpartition("=")):
            raise SimcoreError(f"--rename: must be THEIRS=OURS, such as Player=hero (found {pair!r})")
    names = dict(pair.rpartition("=")[::2] for pair in rename or [])
    return Conversion(y_down=y_down, origin=(x, y), scale=scale, tick_offset=offset, rename=names)
