"""Finds the functions in the user's code that no test ran, and the state that none captured."""

from collections.abc import Iterable

from simcore.compare.formatting import truncate
from simcore.errors import one_line
from simcore.probe.capture.notes import left_out
from simcore.replay.run import Run

# By a function's file and name, its line, and its hash, which tells apart two games' files of one name.
Coverage = dict[tuple[str, int, str], bool]

_MUCH = 0.2
_LOST_SHOWN = 3


def coverage_of(run: Run) -> Coverage:
    """Tells for each function of a run's game or program whether it ran."""
    code = run.fingerprints or {}
    return {
        (path, one.line, one.hash): one.first_tick is not None
        for path, one in code.items()
        if one.kind == "function"
    }


def describe_lost_code(golden: Run, new: Run) -> str | None:
    """Counts statements, in the functions that both runs have."""
    old, now = golden.fingerprints or {}, new.fingerprints or {}
    sizes = {
        path: len(one.statement_lines) + 1
        for path, one in old.items()
        if one.kind == "function" and one.first_tick is not None and path in now
    }
    lost = sorted((path for path in sizes if now[path].first_tick is None), key=lambda path: -sizes[path])
    if not lost or (share := sum(map(sizes.__getitem__, lost)) / sum(sizes.values())) < _MUCH:
        return None
    return (
        f"the new run does not reach {share:.0%} of the code that the old one did "
        f"({', '.join(truncate(lost, _LOST_SHOWN))}), so its script has probably lost its way"
    )


def describe_coverage(tests: Iterable[Coverage]) -> list[str]:
    """Returns a count of the functions that the tests ran, and a line for each that none did."""
    ran: Coverage = {}
    for coverage in tests:
        for function, did_run in coverage.items():
            ran[function] = did_run or ran.get(function, False)
    if not ran:
        return []
    missed = [f"  {path} (line {line})" for (path, line, _), did_run in ran.items() if not did_run]
    count = f"The tests ran {len(ran) - len(missed):,} of the game's {len(ran):,} functions."
    return [f"{count} No test ran:" if missed else count, *missed]


def left_out_of(run: Run) -> dict[str, list[str]]:
    """Returns the names in a program that were not captured, by reason."""
    return left_out(run.program_facts.get("capture", {}))


def describe_left_out(tests: Iterable[dict[str, list[str]]]) -> list[str]:
    """Returns a line for each reason why some of a game's state is not compared."""
    names: dict[str, set[str]] = {}
    for reasons in tests:
        for why, some in reasons.items():
            names.setdefault(why, set()).update(some)
    lines = [one_line(f"  {why}: {', '.join(sorted(some))}") for why, some in sorted(names.items())]
    return ["State that is left out:", *lines] if lines else []
