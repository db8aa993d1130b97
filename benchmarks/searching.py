"""What solve, repair and audit achieve within their budgets. The counts are the same on any machine."""

import sys
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import simcore
from simcore.search.audit.checks import audit_scenario
from simcore.search.core.budget import Budget
from simcore.search.repair import repair_in
from simcore.search.scripts import without
from simcore.search.solve import solve_in

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support import corpus_levels, faulty_levels
from support.paths import CORPUS, EXAMPLES, ROOT
from support.planted_bugs import BUGS, meadow_with
from support.tuning import breaking_changes

LEVEL_BUDGET = 500_000

budgets: list[Budget] = []


def budget(ticks: int | None = None) -> Budget:
    """Returns a budget with no workers, and keeps it for its counts."""
    budgets.append(Budget(ticks, workers=1))
    return budgets[-1]


def report(what: str, met: bool) -> None:
    print(f"  {what} ({'met' if met else 'MISSED'})", flush=True)


def solved(name: str, scenario: simcore.Scenario) -> None:
    result = solve_in(budget(LEVEL_BUDGET), scenario, None, "robust", 0)
    found = (
        f"a script of {len(result.scenario.script)}, {result.replay.outcome} at tick {result.replay.ticks:,}"
    )
    report(f"{name}: {result.searched:,} ticks searched, {found}", result.found)


def real_levels() -> None:
    if not CORPUS.is_dir():
        print("real levels: skipped, as there is no corpus; see SIMCORE_CORPUS")
        return
    print(f"real levels, each within {LEVEL_BUDGET:,} ticks")
    for name in ("1-1", "1-2", "1-3"):
        solved(f"Super Mario Bros {name}", corpus_levels.mario(name))
    solved("Kid Icarus 2", corpus_levels.icarus(2, goal_row=4))


def crates() -> None:
    """The baselines are the medians over seeds 0 to 4 of release 0.1.0, which simulated each try afresh."""
    print("pushing a crate to a ledge and climbing it, against a search without snapshots")
    for name, column, baseline in (("the crate is ahead", 2, 6_120), ("the crate is behind", 12, 23_806)):
        result = solve_in(budget(), faulty_levels.crate_climb(column), None, "ink", 0)
        share = result.searched / baseline
        text = f"{name}: {result.searched:,} ticks, {share:.2f} of {baseline:,}, at most 0.1 wanted"
        report(text, result.found and share <= 0.1)


def examples() -> None:
    print("examples that are won by keys alone or by strokes alone, with the script removed")
    for path in EXAMPLES:
        example = simcore.load_scenario(path)
        if not without(example.script, "keys") or not without(example.script, "pen"):
            solved(path.name, example.model_copy(update={"script": []}))


def games() -> None:
    print("game code, with no script")
    for path in (
        ROOT / "replays" / "meadow" / "quick.sim.toml",
        ROOT / "replays" / "relay" / "relay.sim.toml",
    ):
        solved(path.parent.name, simcore.load_scenario(path).model_copy(update={"script": []}))
    with TemporaryDirectory() as folder:
        level = simcore.load_scenario(meadow_with(BUGS, Path(folder)))
        findings = audit_scenario(budget(200_000), "meadow", level, 0).findings
    for kind in BUGS:
        inputs = [len(finding.scenario.script) for finding in findings if finding.kind == kind]
        report(f"a planted {kind}: inputs {inputs}, under 10 wanted", len(inputs) == 1 and inputs[0] < 10)


def repairs() -> None:
    print("repair, after tuning changes that break an example")
    results = [repair_in(budget(), tuned, "robust", 0) for _, tuned in islice(breaking_changes(seed=0), 20)]
    mended = [result for result in results if result.found]
    most = f"{max(len(r.edits) for r in mended)} edits and {max(r.searched for r in mended):,} ticks"
    report(f"{len(mended)} of 20 mended, at least 18 wanted; at most {most}", len(mended) >= 18)


def audits() -> None:
    print("audit")
    for name, level, wanted in (
        ("a win with no input", faulty_levels.free_win(), ["no_input"]),
        ("a one-tick jump", faulty_levels.leap(318), ["tight_window"]),
        ("a walled-in coin", faulty_levels.walled_in_coin(), ["unreached_pickup"]),
        ("a sound level", faulty_levels.sound(), []),
    ):
        found = [finding.kind for finding in audit_scenario(budget(100_000), name, level, 0).findings]
        report(f"{name}: {', '.join(found) or 'nothing'}", found == wanted)


def reducer() -> None:
    hits, runs = sum(one.reducer_hits for one in budgets), sum(one.reducer_runs for one in budgets)
    print(f"the reducer's cache answered {hits:,} of {hits + runs:,} candidates: {hits / (hits + runs):.0%}")


if __name__ == "__main__":
    real_levels()
    crates()
    examples()
    games()
    repairs()
    audits()
    reducer()
