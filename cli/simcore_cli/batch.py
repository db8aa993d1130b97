"""The `batch` and `rerun` commands."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import simcore
from simcore.errors import one_line
from simcore_cli.options import Report, Scheduler, Seed, Workers
from simcore_cli.output import FAILED, Json, check_outputs, echo, echo_error, echo_json, progress

if TYPE_CHECKING:
    from simcore.batch.summary import BatchStats

_INTERRUPTED = 130
_MAX_COMMANDS = 3


class _Keep(StrEnum):
    won = "won"
    lost = "lost"
    all = "all"


def batch(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH", help="Scenarios, or folders of them.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="Write one row per run here, as JSON Lines.")
    ],
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=A,B|FROM:TO:STEP",
            help="Try these values for a key such as level.hero.gravity; repeatable.",
        ),
    ] = None,
    strokes: Annotated[
        str | None,
        typer.Option(
            metavar="FILE|COUNT", help="Try each drawing in a Quick, Draw! file, or this many random strokes."
        ),
    ] = None,
    placements: Annotated[
        int | None, typer.Option(min=1, metavar="COUNT", help="Try this many random placements of objects.")
    ] = None,
    seed: Seed = 0,
    keep: Annotated[
        _Keep | None, typer.Option(case_sensitive=False, help="Save these runs' replays next to the rows.")
    ] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    timeout: Annotated[
        float,
        typer.Option(min=0.001, max=1e6, metavar="SECONDS", help="Stop a run that takes longer than this."),
    ] = 300,
    csv: Annotated[Path | None, typer.Option(metavar="X.csv", help="Also write the rows as CSV.")] = None,
    report: Report = None,
    as_json: Json = False,
) -> None:
    """Run scenarios in parallel, with many values or strokes.

    If a batch is interrupted, the same command resumes it.

    Example: simcore batch replays/cup.sim.toml -o cup.jsonl --strokes 1000 --report cup.html
    """
    from simcore.batch.plan import Plan
    from simcore.batch.running import execute, open_pool
    from simcore.batch.vary import parse_vary
    from simcore.compare.formatting import pluralize

    check_outputs([output, csv, report], [*paths, Path(strokes or ".")])
    count = strokes and strokes.removeprefix("-").isdecimal()
    plan = Plan(
        paths, parse_vary(vary or []), int(strokes) if strokes and count else strokes, seed, placements
    )
    kept: Any = keep and keep.value
    try:
        with progress(plan.total) as advance:
            stats = execute(plan, output, kept, lambda: open_pool(workers, scheduler, timeout), advance)
    except KeyboardInterrupt:
        echo_error(f"interrupted; the rows so far are in {output}, and the same command resumes")
        raise typer.Exit(_INTERRUPTED) from None
    if stats.not_kept:
        echo_error(
            f"warning: --keep {kept} stored nothing for {pluralize(stats.not_kept, 'job')} that had already "
            f"run; use `simcore rerun {output} JOB -o X.replay`, or delete {output} to start again"
        )
    if csv:
        from simcore.batch.csv_export import write_csv

        write_csv(output, csv, list(plan.vary))
    if report:
        from simcore.batch.report import write_report

        write_report(stats, output, report)
    total = stats.summary.total
    if as_json:
        safe = {key: stats.safe_ranges(key) for key in plan.vary}
        echo_json({"jobs": total.jobs, **asdict(stats.summary), "safe": safe})
    else:
        _print_summary(stats)
        echo(f"saved {', '.join(str(file) for file in (output, csv, report) if file)}")
    # In a sweep, a run that breaks `expect` is a finding and not a failure.
    raise typer.Exit(FAILED if total.errors or (total.failed and not (vary or strokes or placements)) else 0)


def _print_summary(stats: "BatchStats") -> None:
    from simcore.batch.summary import format_win_rate
    from simcore.compare.formatting import pluralize, truncate

    groups = [(one_line(name), counts) for name, counts in stats.summary.scenarios.items()]
    if len(groups) > 1:
        groups.append(("all", stats.summary.total))
    width = max(len("scenario"), *(len(name) for name, _ in groups))
    headings = ("jobs", "won", "lost", "undecided", "errors", "broke expect", "win rate")
    echo(f"{'scenario':<{width}}" + "".join(f"{head:>{max(len(head), 8) + 2}}" for head in headings))
    for name, c in groups:
        cells = [
            *(f"{n:,}" for n in (c.jobs, c.won, c.lost, c.undecided, c.errors, c.failed)),
            format_win_rate(c),
        ]
        echo(
            f"{name:<{width}}"
            + "".join(f"{v:>{max(len(h), 8) + 2}}" for v, h in zip(cells, headings, strict=True))
        )
    for key in stats.plan.vary:
        echo(f"{key}, values at which every job meets its expect: {stats.describe_safe_ranges(key)}")
    if commands := stats.solve_commands():
        echo("where no job won, a search may still find a way:")
        echo("\n".join(f"  {command}" for command in truncate(commands, _MAX_COMMANDS)))
    for error, count in stats.errors.most_common():
        echo(f"error in {pluralize(count, 'job')}: {error}")


def rerun(
    rows: Annotated[Path, typer.Argument(metavar="ROWS", help="The output of `simcore batch`.")],
    job: Annotated[int, typer.Argument(metavar="JOB", help="The number in the row's `job` field.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="Save the replay here.")],
    scenario: Annotated[Path | None, typer.Option(help="The scenario's file, if it has moved.")] = None,
) -> None:
    """Run one job of a batch again, and save its replay.

    Example: simcore rerun cup.jsonl 17 -o 17.replay
    """
    from simcore.runner.expectations import ending

    check_outputs([output], [rows])
    replay = simcore.rerun(rows, job, scenario)
    replay.save(output)
    echo(f"job {job}: {ending(replay)}, hash {replay.hash}\nsaved {output}")
