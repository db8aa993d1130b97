"""Measures `explore` and `solve` on games that you name. Times are CPU seconds, of all processes.

python benchmarks/exploring.py WHAT GAME... [--python PATH] [--seconds 60] [--seeds 0 1 2]

A GAME is an entry file or a scenario. WHAT is one of:
reach    The statements that exploring reaches, and the bugs that it finds and shrinks.
random   The same, for plain random play from forks.
suite    The size and time of the suite, and how many random one-line changes it catches. Give it a copy.
solve    The time to meet the scenario's `win`.
scaling  Two workers against one, in real time. It needs two idle cores.
"""

import argparse
import ast
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any

from simcore.child.keeper import processes
from simcore.errors import SimcoreError
from simcore.formats.scenarios import load_scenario
from simcore.golden.results import Policy, run_test
from simcore.model.scenario import Scenario
from simcore.rng import SeededRandom
from simcore.search.core.budget import Budget
from simcore.search.explore.explorer import Explorer
from simcore.search.explore.exploring import explore_in
from simcore.search.explore.player import Lore, Player
from simcore.search.explore.shrinking import shrunk_bugs
from simcore.search.explore.walker import Walk, Way
from simcore.search.solve import solve_in
from simcore.starter.programs import program_scenario
from simcore.subjects import subject_of
from simcore.subjects.protocol import Line

RANDOM_TICKS = 1_000
SCALING_TICKS = 40_000
SHRINKING_SECONDS = 7  # For each bug. The run that confirms it comes on top.
OPPOSITES = [
    (ast.Add, ast.Sub),
    (ast.Mult, ast.FloorDiv),
    (ast.Lt, ast.GtE),
    (ast.Gt, ast.LtE),
    (ast.Eq, ast.NotEq),
    (ast.And, ast.Or),
]
SWAPS: dict[type, Any] = dict(OPPOSITES) | {other: one for one, other in OPPOSITES}


def cpu_seconds() -> float:
    """Of this process and its descendants. Counting them is slow, so it is done twice a second at most."""
    return _cpu_seconds(int(2 * time.monotonic()))


@lru_cache(maxsize=1)
def _cpu_seconds(moment: int) -> float:
    """A dead fork's go to its parent."""
    table, family = processes(), [os.getpid()]
    for member in family:
        family += [child for child, fields in table.items() if int(fields[1]) == member]
    return sum(int(one) for member in family for one in table[member][11:15]) / os.sysconf("SC_CLK_TCK")


class CpuBudget(Budget):
    clock = staticmethod(cpu_seconds)

    def __init__(self, seconds: float) -> None:
        super().__init__(10**9, seconds, workers=1)


def random_walks(explorer: Explorer, seed: int) -> Iterator[Walk]:
    """The same player, cheap drawing and forks, but always from the start. It learns only which keys quit."""
    start = Way(explorer.scenario.seed or 0, [], 0)
    for number in count():
        lore = Lore(quitting_keys=explorer.archive.quitting_keys)
        player = Player(SeededRandom(seed, number), start, lore, wide=True)
        explorer.archive.add(walk := explorer.walker.walk(start, RANDOM_TICKS, player.inputs, False))
        yield walk


def reach(scenario: Scenario, seed: int, options: argparse.Namespace) -> Iterator[str]:
    """Only what is found within the time counts."""
    began, ticks, found, shares = cpu_seconds(), 0, dict[object, float](), [0.0, 0.0]
    with CpuBudget(options.seconds) as budget, Explorer(budget, scenario, seed) as explorer:
        archive = explorer.archive
        for walk in explorer.walks() if options.what == "reach" else random_walks(explorer, seed):
            ticks += walk.way.tick - walk.start
            spent = cpu_seconds() - began
            found = dict.fromkeys(archive.sightings, spent) | found
            if spent > options.seconds:
                break
            shares = [archive.share if spent <= options.seconds / 2 else shares[0], archive.share]
        yield f"{shares[1]:.1%} in {spent:.0f} s ({shares[0]:.1%} at half time), {ticks / spent:.0f} ticks/s"
        yield from (f"{times} cut short: {text}" for text, times in archive.troubles.items())
        yield from (f"saw {identity} after {seconds:.1f} s" for identity, seconds in found.items())
        if found and options.what == "reach":
            began = cpu_seconds()
            for _, finding in shrunk_bugs(CpuBudget(SHRINKING_SECONDS * len(found)), explorer):
                yield f"shrunk by {cpu_seconds() - began:.1f} s later: {finding.text}"


def suite(scenario: Scenario, seed: int, options: argparse.Namespace) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder, CpuBudget(options.seconds / 0.75) as budget:
        began = cpu_seconds()
        result, log = explore_in(budget, scenario, Path(folder), seed, 1)
        yield f"{result.coverage:.1%} reached, {result.suite_coverage:.1%} by the suite; {result.notes}"
        yield f"all of `explore` took {cpu_seconds() - began:.0f} s"
        began = cpu_seconds()
        tests = {test: load_scenario(test) for test in log.moments if test in result.tests}
        assert all(run_test(test, Policy()).ok for test in tests)
        ticks = sum(one.ticks for one in tests.values())
        yield f"{len(tests)} tests of {ticks:,} ticks run in {cpu_seconds() - began:.1f} s"
        yield ", ".join(f"{test.name} ({len(one.script)} inputs)" for test, one in tests.items())
        if options.changes:
            yield from changes_caught(tests, log.archive.root, SeededRandom(seed), options.changes)


def changes_caught(tests: dict[Path, Scenario], root: Path, rng: SeededRandom, wanted: int) -> Iterator[str]:
    """Changes one random statement of those that the tests run, and runs the tests that reach it."""
    reaching: dict[Line, list[Path]] = {}
    for test, scenario in sorted(tests.items(), key=lambda one: one[1].ticks):
        with subject_of(scenario).scout(draws=True) as scout, suppress(SimcoreError):
            scout.play(scenario.script, scenario.ticks)
        for line in scout.coverage().ran:
            reaching.setdefault(line, []).append(test)
    tried = caught = 0
    while tried < wanted and reaching:
        file, number = line = rng.choice(sorted(reaching))
        near, source = reaching.pop(line), (root / file).read_bytes()
        lines = source.splitlines(keepends=True)
        if edits := list(changed(source, number)):
            old, lines[number - 1] = lines[number - 1], rng.choice(edits)
            try:
                (root / file).write_bytes(b"".join(lines))
                fails = not all(run_test(test, Policy()).ok for test in near)
            finally:
                (root / file).write_bytes(source)
            tried, caught = tried + 1, caught + fails
            if not fails:
                yield f"missed {file}:{number}: {old.strip()!r} to {lines[number - 1].strip()!r}"
    yield f"caught {caught} of {tried} changes"


def changed(source: bytes, number: int) -> Iterator[bytes]:
    """Yields a line with a number, a truth value or an operator changed, or with its call left out."""
    text = source.splitlines(keepends=True)[number - 1]
    for node in ast.walk(ast.parse(source)):
        if not isinstance(node, ast.expr | ast.stmt) or not node.lineno == node.end_lineno == number:
            continue
        new: Any = ast.parse(ast.unparse(node)).body[0] if isinstance(node, ast.AugAssign) else None
        if isinstance(node, ast.BinOp | ast.BoolOp | ast.Compare):
            new = ast.parse(ast.unparse(node), mode="eval").body
        if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
            new = ast.Constant(not node.value if isinstance(node.value, bool) else node.value + 1)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            new = ast.Pass()
        elif isinstance(new, ast.Compare) and type(new.ops[0]) in SWAPS:
            new.ops[0] = SWAPS[type(new.ops[0])]()
        elif type(getattr(new, "op", None)) in SWAPS:
            new.op = SWAPS[type(new.op)]()
        else:
            continue
        spelt = f"({ast.unparse(new)})" if isinstance(new, ast.expr) else ast.unparse(new)
        yield text[: node.col_offset] + spelt.encode() + text[node.end_col_offset :]


def solve(scenario: Scenario, seed: int, options: argparse.Namespace) -> Iterator[str]:
    began = cpu_seconds()
    with CpuBudget(options.seconds) as budget:
        result = solve_in(budget, scenario, None, "robust", seed)
    outcome = f"won with {len(result.scenario.script)} inputs" if result.found else "no win"
    yield f"{outcome}, after {cpu_seconds() - began:.1f} s with the run that confirms it"


def scaling(scenario: Scenario, seed: int, options: argparse.Namespace) -> Iterator[str]:
    """Times the same search, from its first result on."""
    speeds = []
    for workers in (1, 2):
        with (
            Budget(SCALING_TICKS, workers=workers) as budget,
            Explorer(budget, scenario, seed) as explorer,
            closing(explorer.walks()) as walks,
        ):
            marks = [(time.perf_counter(), budget.spent) for _ in walks]
        speeds.append((marks[-1][1] - marks[0][1]) / (marks[-1][0] - marks[0][0]))
    one, two = speeds
    yield f"{one:,.0f} ticks/s with one worker, {two:,.0f} with two: {two / one:.2f} times"


def main() -> None:
    measures = {"reach": reach, "random": reach, "suite": suite, "solve": solve, "scaling": scaling}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=measures)
    parser.add_argument("games", nargs="+", type=Path)
    parser.add_argument("--python")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--changes", type=int, default=30)
    options = parser.parse_args()
    for game in options.games:
        for seed in options.seeds:
            for line in measures[options.what](program_scenario(game, options.python), seed, options):
                print(f"{options.what} {game} seed {seed}: {line}", flush=True)


if __name__ == "__main__":
    main()
