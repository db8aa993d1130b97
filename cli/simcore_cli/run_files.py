"""Opens any file as a run: a replay, a trace, a trace test, a scenario or a level."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from simcore.errors import SimcoreError
from simcore.files import read_text
from simcore.formats.overlay import lowercase_keys
from simcore.golden.cases import golden_of, is_trace_test
from simcore.model.scenario import with_changes
from simcore.replay.replay import Replay, run_so_far
from simcore.replay.run import Run
from simcore.replay.trace import Trace
from simcore.replay.trace_reader import Conversion, is_replay, load_run
from simcore_cli.output import echo_error, errors_in

if TYPE_CHECKING:
    from simcore.formats.importers.convert import ImportOptions


def open_runs(
    files: list[Path],
    how: Conversion,
    until_failure: bool = False,
    options: "ImportOptions | None" = None,
    until: int | None = None,
) -> list[Run]:
    """Opens each file. `how` converts the last one that is a trace."""
    if options and all(is_trace_test(file) or is_replay(file) or _is_trace(file) for file in files):
        raise SimcoreError("--name, --role and --legend are for a level, and not for a replay or a trace")
    runs: list[Run] = []
    has_trace = False
    golden = files[0] if is_replay(files[0]) else golden_of(files[-1]) if len(files) == 1 else None
    for file in reversed(files):
        runs.insert(0, open_run(file, None if has_trace else how, until_failure, options, golden, until))
        has_trace = has_trace or isinstance(runs[0], Trace)
    if how != Conversion() and not has_trace:
        raise SimcoreError("the options for a trace do not apply: no trace is given")
    return runs


def open_run(
    file: Path,
    how: Conversion | None = None,
    until_failure: bool = False,
    options: "ImportOptions | None" = None,
    golden: Path | None = None,
    until: int | None = None,
) -> Run:
    """Reads a replay or a trace, runs a scenario, or gives a level's frame 0.

    With `until_failure`, code that fails gives a warning and the run so far, in place of an error.
    A scenario is run as a test would run it against `golden`, and no further than the tick `until`.
    """
    if is_trace_test(file):
        from simcore.golden.trace_tests import load_trace_test

        return load_trace_test(file)[0]
    if not is_replay(file) and not _is_trace(file):
        return _simulate(file, until_failure, options, golden, until)
    run = load_run(file, how)
    if not run.complete:
        echo_error(f"warning: {file}: the file is cut short after tick {run.ticks}")
    return run


def _is_trace(file: Path) -> bool:
    if file.suffix.lower() in (".jsonl", ".ndjson"):
        return True
    with suppress(ValueError, RecursionError):  # By another name, it begins with a frame.
        frame = json.loads(read_text(file).lstrip().partition("\n")[0])
        return isinstance(frame, dict) and "tick" in lowercase_keys(frame)
    return False


def _simulate(
    file: Path, until_failure: bool, options: "ImportOptions | None", golden: Path | None, until: int | None
) -> Replay:
    from simcore.formats.importers.convert import NO_OPTIONS
    from simcore.formats.scenarios import load_scenario_or_level
    from simcore.golden.results import run_for
    from simcore.runner.simulation import run  # This loads pymunk.
    from simcore_cli.level_files import check_import

    scenario = load_scenario_or_level(file, check_import(file, options or NO_OPTIONS), ticks=0)
    if until is not None and until < scenario.ticks:
        scenario = with_changes(scenario, ticks=until)
    with errors_in(file):
        try:
            return run_for(golden, scenario) if golden else run(scenario)
        except SimcoreError as error:
            if not until_failure or not (partial := run_so_far(error)):
                raise
            if partial.ticks != until:
                echo_error(f"warning: {file}: the run ends at tick {partial.ticks}, where it failed: {error}")
            return partial
