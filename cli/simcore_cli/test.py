"""The `test` and `review` commands."""

import sys
from collections import Counter
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Annotated

import typer

from simcore.errors import SimcoreError, one_line
from simcore_cli.options import Report, Workers
from simcore_cli.output import FAILED, Json, check_outputs, echo, echo_json, echo_now, slow_progress

if TYPE_CHECKING:
    from simcore.golden.results import Result

Paths = Annotated[
    list[Path] | None,
    typer.Argument(metavar="PATH", help="Scenarios or folders; by default, the current folder."),
]
Allow = Annotated[
    str,
    typer.Option(
        metavar="VERDICT",
        help="The worst difference that passes: identical, drift, motion, events or outcome.",
    ),
]
Tolerance = Annotated[
    float, typer.Option(min=0, metavar="PX", help="The largest position error that counts as drift.")
]
AngleTolerance = Annotated[
    float, typer.Option(min=0, metavar="DEGREES", help="The largest angle error that counts as drift.")
]
Timeout = Annotated[
    float | None, typer.Option(min=0.001, max=1e6, metavar="SECONDS", help="Fail a test that takes longer.")
]

_MAX_LISTED = 20  # Tests of one group.


def test(
    paths: Paths = None,
    allow: Allow = "identical",
    update: Annotated[
        bool, typer.Option("--update", help="Write the goldens that are missing or have changed.")
    ] = False,
    changed: Annotated[
        bool,
        typer.Option("--changed", help="Skip each test whose code and files are as when it last passed."),
    ] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Also fail if a golden has no scenario.")] = False,
    junit: Annotated[Path | None, typer.Option(metavar="X.xml", help="Write JUnit XML here.")] = None,
    coverage: Annotated[
        Path | None, typer.Option(metavar="X.lcov", help="Write the lines of the game that ran, as LCOV.")
    ] = None,
    report: Report = None,
    github: Annotated[
        bool, typer.Option("--github", help="In GitHub Actions, annotate blamed lines and write a summary.")
    ] = False,
    verbose: Annotated[
        bool,
        typer.Option("--verbose", "-v", help="Explain every failure, and list what no test ran or captured."),
    ] = False,
    tolerance: Tolerance = 0.01,
    angle_tolerance: AngleTolerance = 0.01,
    workers: Workers = None,
    timeout: Timeout = None,
    as_json: Json = False,
) -> None:
    """Run each scenario, and compare it with its golden replay.

    The golden of NAME.sim.toml or NAME.sim.json is NAME.replay. A run must also meet its `expect` table.

    Example: simcore test replays --allow drift --junit results.xml
    """
    from simcore.golden.results import orphan_failures
    from simcore.golden.suite import group_by_cause

    check_outputs([junit, coverage, report], paths or [])
    if github:
        from simcore.golden.github import Job

        if as_json:
            raise SimcoreError("--github prints commands for the runner, so it cannot go with --json")
        job = Job(echo_now)
    results, orphans = _run(paths, allow, (tolerance, angle_tolerance), workers, timeout, update, changed)
    for result in results:
        if update and result.acceptable:
            result.accept()
    groups = group_by_cause(results)
    failures = groups | group_by_cause(orphan_failures(orphans if strict else ()))
    ok = not failures
    covered = {}
    if coverage:
        from simcore.golden.lcov import write_lcov

        ran, statements = write_lcov(coverage, (result.test for result in results))
        covered["coverage"] = ran / (statements or 1)
        if not as_json:
            echo(f"The tests ran {covered['coverage']:.0%} of the game's {statements:,} statements.")
    if as_json:
        causes = [
            {"cause": cause, "scenarios": [str(r.test) for r in group]} for cause, group in groups.items()
        ]
        listed = [result.to_data() for result in results]
        echo_json(
            {"ok": ok, "results": listed, "groups": causes, "orphans": list(map(str, orphans))} | covered
        )
    else:
        _print_results(results, groups, orphans, verbose, strict)
    if junit:
        from simcore.golden.junit import write_junit

        write_junit(junit, results, orphans, strict)
    if report:
        from simcore.viewer.pages import Failure, report_page
        from simcore_cli.browser import save_page

        failed = (result for group in failures.values() for result in group)
        entries = (
            Failure(str(r.test), r.explanation, *r.runs(), r.diff, r.test, r.cause, r.kinds) for r in failed
        )
        save_page(report_page(entries), report)
    if github:
        job.report(failures, sum(result.ok for result in results))
    raise typer.Exit(0 if ok else FAILED)


def review(
    paths: Paths = None,
    allow: Allow = "identical",
    tolerance: Tolerance = 0.01,
    angle_tolerance: AngleTolerance = 0.01,
    workers: Workers = None,
    timeout: Timeout = None,
) -> None:
    """Run the tests, and accept or reject each change interactively.

    Example: simcore review replays
    """
    from simcore.golden.review import Review
    from simcore.golden.suite import group_by_cause

    results, _ = _run(paths, allow, (tolerance, angle_tolerance), workers, timeout)
    groups = group_by_cause(results)
    if not groups:
        echo(f"Nothing to review: {len(results):,} passed.")
        return
    Review(echo, _prompt).walk(groups)
    raise typer.Exit(0 if all(result.ok for result in results) else FAILED)


def _prompt(question: str) -> str | None:
    try:
        answer = input(question)
    except (EOFError, KeyboardInterrupt):
        echo("")
        return None
    if not sys.stdin.isatty():  # A terminal has echoed it already.
        echo(answer)
    return answer


def _run(
    paths: list[Path] | None,
    allow: str,
    limits: tuple[float, float],
    workers: int | None,
    timeout: float | None,
    update: bool = False,
    changed: bool = False,
) -> tuple[list["Result"], list[Path]]:
    from simcore.compare import verdicts
    from simcore.golden.cases import discover
    from simcore.golden.results import Policy
    from simcore.golden.suite import run_suite

    policy = Policy(verdicts.parse_verdict(allow), verdicts.Tolerance(*limits), update)
    tests, orphans = discover(paths or [Path()])
    results = []
    with slow_progress() as report:
        for result in run_suite(tests, policy, workers, timeout, changed):
            results.append(result)
            report(f"{len(results):,} of {len(tests):,} tests")
    return sorted(results, key=lambda result: result.test), orphans


def _print_results(
    results: list["Result"],
    groups: dict[str, list["Result"]],
    orphans: list[Path],
    verbose: bool,
    strict: bool,
) -> None:
    from simcore.compare.formatting import pluralize, truncate
    from simcore.golden.cases import ORPHANED, is_trace_test
    from simcore.golden.coverage import describe_coverage, describe_left_out
    from simcore.golden.results import UPGRADE_ADVICE, describe_lacking

    for result in results:
        if result.updated:
            echo(one_line(f"wrote {result.golden}") + (f" ({result.diff.summary})" if result.diff else ""))
            if lost := result.lost_code:
                echo(one_line(f"warning: {result.name}: {lost}"))
        elif result.ok and not result.skipped and result.verdict != "identical":
            echo(f"allowed {result.name}: {result.explanation if verbose else result.summary}")
        if result.holds_secret:
            held, step = ("held", "") if result.updated else ("holds", "Run `simcore test --update`. ")
            private = f"{result.golden} {held} private text that is now masked."
            echo(one_line(f"{private} {step}If that is a token or a password, replace it."))
    noted: dict[str, list[str]] = {}
    for result in results:
        for note in result.notes if result.verdict == "identical" and not result.updated else ():
            noted.setdefault(note, []).append(result.name)
    for note, (first, *others) in noted.items():
        echo(f"note {first}{f' and {len(others):,} more' if others else ''}: {note}")
    for cause, group in groups.items():
        echo(f"FAILED {pluralize(len(group), 'test')}: {cause}")
        for result in group if verbose else group[:1]:
            echo(f"  {result.name}\n{indent(result.explanation, '    ')}")
        for line in [] if verbose else truncate([f"{r.name}: {r.summary}" for r in group[1:]], _MAX_LISTED):
            echo(f"  {line}")
        echo("")
    for orphan in orphans:
        echo(("FAILED " if strict else "") + one_line(f"orphaned {orphan}: {ORPHANED}"))
    skipped = sum(result.skipped for result in results)
    for line in describe_coverage(result.coverage for result in results) if verbose and not skipped else ():
        echo(line)
    for line in describe_left_out(result.left_out for result in results) if verbose else ():
        echo(line)
    failures = [result for group in groups.values() for result in group]
    if crashed := next((result.name for result in failures if result.partial), None):
        echo(f"To see the run until it failed: simcore run {crashed} --view")
    if moved := sum(result.moved_by_upgrade for result in failures):
        echo(
            f"{pluralize(moved, 'golden')} moved. {UPGRADE_ADVICE} `simcore review` takes them in one answer."
        )
    if any(result.retiming for result in failures):
        echo("The game's timing has changed. `simcore review` can move the scripts' inputs to match.")
    if any(result.acceptable and not result.moved_by_upgrade for result in failures):
        echo("To keep new runs as goldens, use `simcore review`, or --update for all of them.")
    if any(result.failed for result in failures):
        echo("A run that breaks its `expect` cannot become a golden: mend the game, or change the `expect`.")
    if broken := next((r.name for r in failures if r.failed and not is_trace_test(r.test)), None):
        echo(f"If the level was meant to change, mend the script: simcore repair {broken}")
    if lacking := describe_lacking(results):
        echo(lacking)
    counts = Counter("updated" if r.updated else "passed" if r.ok else "failed" for r in results)
    counts.update(passed=-skipped, skipped=skipped, orphaned=len(orphans))
    keys = "passed", "updated", "failed", "skipped", "orphaned"
    echo(", ".join(f"{counts[key]:,} {key}" for key in keys if counts[key]))
