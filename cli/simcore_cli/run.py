"""The `run`, `verify` and `dump` commands."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import simcore
from simcore.errors import one_line
from simcore_cli.browser import open_browser, save_page
from simcore_cli.output import (
    BAD_INPUT,
    FAILED,
    Json,
    check_outputs,
    echo,
    echo_error,
    echo_json,
    errors_in,
    run_summary,
)


def run(
    scenario: Annotated[Path, typer.Argument(metavar="SCENARIO", help="A TOML or JSON scenario.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Save the replay here.")] = None,
    view: Annotated[bool, typer.Option("--view", help="Open the run in the viewer.")] = False,
    as_json: Json = False,
) -> None:
    """Run one scenario, and check it against its `expect` table.

    Example: simcore run replays/cup.sim.toml -o cup.replay
    """
    from simcore.replay.replay import run_so_far
    from simcore.runner.expectations import ending

    loaded = simcore.load_scenario(scenario)
    check_outputs([output], [scenario])
    with errors_in(scenario):
        try:
            replay = simcore.run(loaded)
        except simcore.SimulationError as error:
            if view and (partial := run_so_far(error)):
                _view(f"{scenario.name}, until it failed", partial, as_json)
            raise
    if output:
        replay.save(output)
    failed = simcore.check(replay)
    if as_json:
        echo_json({**run_summary(replay), "failed": failed})
    else:
        echo(one_line(f"{scenario}: {ending(replay)}, hash {replay.hash}"))
        for failure in failed:
            echo(f"FAILED {failure}")
        if output:
            echo(f"saved {output}")
    if view:
        _view(scenario.name, replay, as_json)
    raise typer.Exit(FAILED if failed else 0)


def _view(title: str, replay: "simcore.Replay", as_json: bool) -> None:
    from simcore.viewer.pages import run_page

    page = save_page(run_page(title, replay), None)
    (echo_error if as_json else echo)(f"saved {page}")
    open_browser(page)


def verify(
    replays: Annotated[list[Path], typer.Argument(metavar="REPLAY", help="Replay files.")],
    as_json: Json = False,
) -> None:
    """Check that replays reproduce exactly on this machine.

    Each replay holds its scenario. This simulates the scenario again, and compares every tick.

    Example: simcore verify replays/*.replay
    """
    results, status = [], 0
    for file in replays:
        try:
            found = simcore.verify(simcore.load_replay(file))
        except simcore.SimcoreError as error:
            echo_error(f"error: {error}")
            found, status = simcore.Verification(False, str(error)), BAD_INPUT
        else:
            status = max(status, 0 if found.ok else FAILED)
            if not as_json:
                echo(one_line(f"{'ok' if found.ok else 'FAILED'} {file}: {found.message}"))
        results.append({"replay": str(file), **asdict(found)})
    if as_json:
        echo_json({"ok": not status, "results": results})
    raise typer.Exit(status)


def dump(
    file: Annotated[Path, typer.Argument(metavar="REPLAY", help="A replay file.")],
    exact: Annotated[
        bool, typer.Option("--exact", help="Simulate again, to get unrounded positions and velocities.")
    ] = False,
) -> None:
    """Print a replay's frames as JSON Lines.

    Example: simcore dump replays/cup.replay --exact
    """
    from simcore.replay.trace import trace_line

    replay = simcore.load_replay(file)
    frames = replay.frames()
    if exact:
        from simcore.runner.resimulation import exact_frames_of

        if not replay.can_resimulate:
            raise simcore.SimcoreError(f"{file}: --exact simulates again, which a program's replay cannot do")
        found = simcore.verify(replay)
        if not found.ok and (replay.complete or found.field != "ticks"):
            echo_error(f"error: {file}: exact values need a run that repeats here, but it {found.message}")
            raise typer.Exit(FAILED)
        frames = exact_frames_of(replay)
    for frame in frames:
        print(trace_line(frame))
    if not replay.complete:
        echo_error(f"warning: {file}: the file is cut short after tick {replay.ticks}")
