"""The `explore`, `solve`, `repair` and `audit` commands."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from simcore.errors import ReplayError, SimcoreError, one_line
from simcore.search import LEVEL_BUDGET, PROGRAM_BUDGET
from simcore_cli.options import (
    Legend,
    LevelName,
    Python,
    Report,
    RoleList,
    Scheduler,
    Seed,
    Workers,
    parse_import_options,
)
from simcore_cli.output import (
    BAD_INPUT,
    FAILED,
    Json,
    check_outputs,
    echo,
    echo_error,
    echo_json,
    errors_in,
    progress,
    run_summary,
    slow_progress,
)

if TYPE_CHECKING:
    from simcore.model.scenario import Scenario
    from simcore.search.answers import SearchResult
    from simcore.search.audit.findings import Audit
    from simcore.search.core.budget import Budget

ScenarioFile = Annotated[
    Path, typer.Argument(metavar="SCENARIO", help="A scenario file. `solve` also takes a level file.")
]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="X.sim.json", help="Save the scenario with its new script here."),
]
_DEFAULT_BUDGETS = f"{LEVEL_BUDGET:,} for a level, {PROGRAM_BUDGET:,} for a program"
Ticks = Annotated[
    int | None,
    typer.Option(min=1, metavar="TICKS", show_default=_DEFAULT_BUDGETS, help="The most ticks for each file."),
]
TimeLimit = Annotated[
    float | None,
    typer.Option(min=0.001, metavar="SECONDS", help="Also stop after this long. Results may then vary."),
]


class _Preference(StrEnum):
    robust = "robust"
    ink = "ink"


class _RepairPreference(StrEnum):
    robust = "robust"
    small = "small"


def explore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Your game's entry file, or a scenario.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FOLDER", help="Save tests here; by default, next to FILE."),
    ] = None,
    python: Python = None,
    report: Report = None,
    seed: Seed = 0,
    budget: Ticks = None,
    time_limit: TimeLimit = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Let simcore play your game, and write tests of what it reaches.

    The folder's tests are its starting points. Ctrl-C stops it, and keeps what it has found.

    Example: simcore explore main.py -o tests
    """
    from simcore.formats.scenarios import load_scenario
    from simcore.search.core.budget import Budget
    from simcore.search.explore.exploring import explore_in
    from simcore.search.explore.report import exploration_page, summary
    from simcore.starter.programs import is_program_file, program_scenario
    from simcore_cli.browser import save_page

    check_outputs([report], [file])
    scenario = program_scenario(file, python) if python or is_program_file(file) else load_scenario(file)
    with slow_progress(), Budget(budget, time_limit, workers, scheduler) as search_budget, errors_in(file):
        result, log = explore_in(search_budget, scenario, output or file.parent, seed, workers)
    page = report and save_page(exploration_page(file.name, result, log), report)
    if as_json:
        echo_json({"ok": not result.findings, **result.to_data()})
    else:
        for finding in result.findings:
            echo(f"FOUND {finding.text}".replace("\n", "\n    "))
        for line in (
            *(f"wrote {one_line(str(test))}" for test in result.tests),
            *result.notes,
            *summary(result),
        ):
            echo(line)
        echo(f"saved {page}" if page else "To see what it never reached, give --report X.html.")
    raise typer.Exit(FAILED if result.findings else 0)


def solve(
    scenario: ScenarioFile,
    output: Output = None,
    using: Annotated[
        str | None,
        typer.Option(
            metavar="keys,pen,place", help="The kinds of input to try; by default, all that the level uses."
        ),
    ] = None,
    prefer: Annotated[
        _Preference,
        typer.Option(
            case_sensitive=False, help="The solution that best tolerates imprecise input, or the least ink."
        ),
    ] = _Preference.robust,
    seed: Seed = 0,
    budget: Ticks = None,
    time_limit: TimeLimit = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    name: LevelName = None,
    role: RoleList = None,
    legend: Legend = None,
    as_json: Json = False,
) -> None:
    """Search for key presses, strokes or placements that win a level or a program.

    Example: simcore solve replays/lift.sim.toml -o solved.sim.json
    """
    from simcore.formats.scenarios import load_scenario_or_level
    from simcore.search.solve import solve_in
    from simcore_cli.level_files import check_import

    _check_output(output, scenario)
    options = check_import(
        scenario, parse_import_options(name, role, legend), needs_hero=using in (None, "keys")
    )
    loaded = load_scenario_or_level(scenario, options)
    with _search_budget(budget, time_limit, workers, scheduler) as search_budget, errors_in(scenario):
        result = solve_in(search_budget, loaded, using, prefer.value, seed)
    _print_result(result, output, as_json, None)


def repair(
    scenario: ScenarioFile,
    output: Output = None,
    prefer: Annotated[
        _RepairPreference,
        typer.Option(
            case_sensitive=False, help="The change that best tolerates imprecise input, or the smallest."
        ),
    ] = _RepairPreference.robust,
    seed: Seed = 0,
    budget: Ticks = None,
    time_limit: TimeLimit = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Adjust a scenario's inputs so that it meets its `expect` again.

    Example: simcore repair level.sim.toml -o repaired.sim.json
    """
    from simcore.formats.scenarios import load_scenario
    from simcore.golden.cases import golden_of
    from simcore.replay.replay import load_replay
    from simcore.search.repair import repair_in

    _check_output(output, scenario)
    loaded, golden = load_scenario(scenario), None
    with suppress(ReplayError):  # It has none.
        golden = load_replay(golden_of(scenario))
    with _search_budget(budget, time_limit, workers, scheduler) as search_budget, errors_in(scenario):
        result = repair_in(search_budget, loaded, prefer.value, seed, golden)
    _print_result(result, output, as_json, result.edits or ["nothing to change: the run meets its `expect`"])


def audit(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH", help="Scenarios, levels, or folders of scenarios.")
    ],
    report: Report = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FOLDER", help="Save scenarios that reproduce the findings here."
        ),
    ] = None,
    seed: Seed = 0,
    budget: Ticks = None,
    time_limit: TimeLimit = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    name: LevelName = None,
    role: RoleList = None,
    legend: Legend = None,
    as_json: Json = False,
) -> None:
    """Check levels for trivial wins, tight timing and bugs.

    Example: simcore audit replays --report audit.html
    """
    from simcore.formats.scenarios import load_scenario_or_level
    from simcore.golden.cases import scenario_files
    from simcore.search.audit.checks import audit_files
    from simcore.search.audit.report import audit_page
    from simcore_cli.browser import save_page
    from simcore_cli.level_files import check_import

    options = parse_import_options(name, role, legend)

    def load(file: Path) -> "Scenario":
        return load_scenario_or_level(file, check_import(file, options, needs_hero=True))

    files, audits = scenario_files(paths), []
    check_outputs([report, output], files)
    if output and output.is_file():
        raise SimcoreError(f"{output}: this is a file, and -o takes a folder")
    with _search_budget(budget, time_limit, workers, scheduler, len(files)) as search_budget:
        for one in audit_files(search_budget, files, seed, load):
            audits.append(one)
            if one.error:
                echo_error(f"error: {one.error}")
    saved = _save_findings(audits, output) if output else []
    if report:
        saved.append(save_page(audit_page(audits), report))
    status = BAD_INPUT if any(a.error for a in audits) else FAILED if any(a.findings for a in audits) else 0
    if as_json:
        echo_json({"ok": not status, "results": [one.to_data() for one in audits]})
    else:
        _print_summary(audits)
        for file in saved:
            echo(f"saved {file}")
    raise typer.Exit(status)


@contextmanager
def _search_budget(
    budget: int | None, time_limit: float | None, workers: int | None, scheduler: str | None, files: int = 1
) -> Iterator["Budget"]:
    from simcore.search.core.budget import Budget

    with (
        progress((budget or LEVEL_BUDGET) * files) as advance,
        Budget(budget, time_limit, workers, scheduler, advance) as search_budget,
    ):
        yield search_budget


def _closest_attempt_file(output: Path) -> Path:
    from simcore.golden.cases import name_of

    return output.with_name(f"{name_of(output)}.closest.replay")


def _check_output(output: Path | None, scenario: Path) -> None:
    if output and output.suffix.lower() != ".json":
        raise SimcoreError(f"{output}: the scenario is saved as JSON; give it a name that ends in .sim.json")
    check_outputs([output], [scenario])


def _print_result(
    result: "SearchResult", output: Path | None, as_json: bool, edits: list[str] | None
) -> None:
    """Saves and prints a search's result. `edits` are shown in place of the whole script."""
    from simcore.formats.writing import inline_toml
    from simcore.runner.expectations import check, ending
    from simcore.search.saving import input_data

    replay, script = result.replay, [input_data(item) for item in result.scenario.script]
    saved = output if result.found or not output else _closest_attempt_file(output)
    if saved:
        (result if result.found else replay).save(saved)
    if as_json:
        facts = {
            "found": result.found,
            "searched": result.searched,
            "timed_out": result.timed_out,
            "robustness": result.robustness,
            "stuck": result.stuck and vars(result.stuck),
        }
        run = {**run_summary(replay), "failed": check(replay)}
        echo_json({**facts, **run, "script": script, "edits": result.edits, "saved": saved and str(saved)})
    elif result.found:
        jitter = "" if result.robustness is None else f"; {result.robustness:.0%} of jittered runs win"
        summary = f"{ending(replay)}{jitter}; {result.searched:,} ticks searched"
        echo("\n".join([*(edits or map(inline_toml, script)), summary]))
        echo(f"saved {saved}" if saved else "To save it, give -o X.sim.json.")
    else:
        late = ", when the time limit was reached" if result.timed_out else ""
        echo(f"no solution found in {result.searched:,} ticks of search{late}")
        echo(str(result.stuck or "\n  ".join(["the closest attempt:", *check(replay)])))
        echo(f"To watch it: simcore view {saved}" if saved else "To save it for viewing, give -o X.sim.json.")
    raise typer.Exit(0 if result.found else FAILED)


def _save_findings(audits: list["Audit"], folder: Path) -> list[Path]:
    from simcore.files import os_errors_as
    from simcore.golden.cases import name_of
    from simcore.search.saving import save_scenario

    with os_errors_as(folder, "made"):
        folder.mkdir(exist_ok=True)
    shown = [
        (one, finding.kind, finding.scenario)
        for one in audits
        for finding in one.findings
        if finding.scenario
    ]
    saved = []
    for number, (one, kind, scenario) in enumerate(shown, 1):
        saved.append(folder / f"{number}-{name_of(Path(one.scenario))}-{kind}.json")
        save_scenario(scenario, saved[-1])
    return saved


def _print_summary(audits: list["Audit"]) -> None:
    from simcore.search.audit.report import notes, puzzle_measures, tables

    for rows in tables(audits):
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for name, *others in rows:
            echo("  ".join([name.ljust(widths[0]), *map(str.rjust, others, widths[1:])]))
    for one in audits:
        windows = [
            f"script[{w.input}], {w.key} at tick {w.tick}, wins at {w.first} to {w.last}" for w in one.windows
        ]
        lines = [f"FOUND {finding.text}".replace("\n", "\n    ") for finding in one.findings]
        lines += [*notes(one), *puzzle_measures(one)]
        if lines := lines + (windows if len(audits) == 1 else []):
            echo("\n  ".join([f"\n{one.scenario}", *lines]))
