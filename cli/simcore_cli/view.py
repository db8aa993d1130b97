"""The `view` and `render` commands."""

import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import simcore
from simcore import limits
from simcore_cli.browser import Open, open_browser, save_page
from simcore_cli.options import (
    Legend,
    LevelName,
    Origin,
    Rename,
    RoleList,
    Scale,
    TickOffset,
    YDown,
    parse_conversion,
    parse_import_options,
)
from simcore_cli.output import check_outputs, echo

if TYPE_CHECKING:
    from simcore.formats.importers.convert import ImportOptions
    from simcore.geometry.maths import Box
    from simcore.replay.run import Run
    from simcore.viewer.pages import Art


def view(
    file: Annotated[Path, typer.Argument(metavar="REPLAY", help="A replay, trace, scenario or level.")],
    other: Annotated[
        Path | None, typer.Argument(metavar="OTHER", help="A second run, to compare with the first.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Save the page here; by default, to a temporary file."),
    ] = None,
    opens: Open = True,
    y_down: YDown = False,
    origin: Origin = "0,0",
    scale: Scale = 1.0,
    tick_offset: TickOffset = 0,
    rename: Rename = None,
    name: LevelName = None,
    role: RoleList = None,
    legend: Legend = None,
) -> None:
    """Watch a run in the browser, or compare two runs.

    The page is one HTML file that needs no network.

    Example: simcore view replays/cup.replay
    """
    from simcore.golden.cases import golden_of
    from simcore.viewer.pages import comparison_page, run_page
    from simcore_cli.run_files import open_runs

    files = [file, other] if other else [file]
    if output:
        check_outputs([output], [*files, legend])
    how = parse_conversion(y_down, origin, scale, tick_offset, rename)
    options = parse_import_options(name, role, legend) if name or role or legend else None
    runs = open_runs(files, how, until_failure=True, options=options)
    folder = next(filter(None, map(_folder_of, files, runs)), None)
    if not other and (golden := _golden_to_compare(file, runs[0])):
        page = comparison_page((golden_of(file).name, file.name), simcore.diff(golden, runs[0]))
    elif other:
        titles = (file.name, other.name) if file.name != other.name else (str(file), str(other))
        page = comparison_page(titles, simcore.diff(*runs), _art_of(file, runs[0], options), folder)
    else:
        page = run_page(file.name, runs[0], _art_of(file, runs[0], options), folder)
    saved = save_page(page, output)
    echo(f"saved {saved}")
    if opens:
        open_browser(saved)


def render(
    file: Annotated[Path, typer.Argument(metavar="REPLAY", help="A replay, scenario or level.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .png, .svg or .gif file.")],
    tick: Annotated[
        str | None,
        typer.Option(metavar="N|FROM:TO", help="One tick or a range; by default, the whole run."),
    ] = None,
    width: Annotated[
        int, typer.Option(min=16, max=4096, metavar="PX", help="The width of the picture.")
    ] = 800,
    area: Annotated[
        str | None, typer.Option(metavar="X0,Y0,X1,Y1", help="The part of the world to show.")
    ] = None,
    name: LevelName = None,
    role: RoleList = None,
    legend: Legend = None,
) -> None:
    """Draw a level, a tick or a run as a PNG, SVG or GIF.

    A GIF animates the chosen ticks. A PNG or SVG shows the last of them, with trails.

    Example: simcore render replays/cup.replay -o cup.gif
    """
    from simcore.files import atomic_write
    from simcore.replay.trace_reader import Conversion
    from simcore.viewer.pictures import KINDS, render_picture
    from simcore_cli.run_files import open_runs

    kind = output.suffix.lower().removeprefix(".")
    if kind not in KINDS:
        raise simcore.SimcoreError(f"{output}: the name must end in .png, .svg or .gif")
    check_outputs([output], [file, legend])
    box = None if area is None else _parse_area(area)
    options = parse_import_options(name, role, legend) if name or role or legend else None
    until = None if tick is None else _parse_tick_range(tick, limits.TICKS)[1]
    (replay,) = open_runs([file], Conversion(), until_failure=True, options=options, until=until)
    if not isinstance(replay, simcore.Replay):
        raise simcore.SimcoreError(f"{file}: a trace holds no shapes to draw; `simcore view` shows one")
    ticks = (0, replay.ticks) if tick is None else _parse_tick_range(tick, replay.ticks)
    golden, folder = _golden_to_compare(file, replay), _folder_of(file, replay)
    data = render_picture(str(file), replay, kind, ticks, width, box, golden, folder)
    with atomic_write(output) as stream:
        stream.write(data)
    echo(f"saved {output}")


def _art_of(file: Path, run: "Run", options: "ImportOptions | None") -> "Art":
    """Returns the art of a level or a scenario; or for a golden, that of the scenario beside it."""
    from simcore.formats.importers.convert import NO_OPTIONS
    from simcore.viewer.art import load_art

    if not run.level:
        return None
    source = file if run.live_scenario else _scenario_beside(file)
    return load_art(source, run.level, options or NO_OPTIONS) if source else None


def _folder_of(file: Path, run: "Run") -> Path | None:
    """Returns the game's folder, for a golden's images. Only the scenario beside it may name that."""
    from simcore.subjects import subject_of

    with suppress(simcore.SimcoreError):
        if run.presentation.has_list and not run.live_scenario and (source := _scenario_beside(file)):
            return subject_of(simcore.load_scenario(source)).folder
    return None


def _scenario_beside(golden: Path) -> Path | None:
    return next(filter(Path.is_file, (golden.with_suffix(f".sim.{kind}") for kind in ("toml", "json"))), None)


def _golden_to_compare(file: Path, run: "Run") -> "simcore.Replay | None":
    """Returns the golden of a test that has just run, if it differs. A level is shown alone."""
    from simcore.golden.cases import golden_of

    if not (run.live_scenario and run.program_facts):
        return None
    golden = simcore.load_replay(golden_of(file)) if golden_of(file).is_file() else None
    return golden if golden and simcore.diff(golden, run).verdict != "identical" else None


def _parse_tick_range(text: str, end: int) -> tuple[int, int]:
    if match := re.fullmatch(r"(\d{1,9})|(\d{0,9}):(\d{0,9})", text.strip()):
        first = int(match[1] or match[2] or 0)
        last = int(match[1] or match[3] or max(first, end))
        if first <= last:
            return first, last
    raise simcore.SimcoreError(f"--tick: must be a tick or a rising FROM:TO, such as 30:90 (found {text!r})")


def _parse_area(text: str) -> "Box":
    try:
        x0, y0, x1, y1 = box = tuple(map(float, text.split(",")))
        if x0 < x1 and y0 < y1 and max(map(abs, box)) <= limits.COORDINATE:
            return x0, y0, x1, y1
    except ValueError:
        pass
    raise simcore.SimcoreError(
        f"--area: must be X0,Y0,X1,Y1, from least to most and within ±{limits.COORDINATE:,} (found {text!r})"
    )
