"""How well simcore's answers hold in real Box2D. All but the times are the same on any machine.

Usage: agreement.py [strokes] [solver] [ink] [LEVEL...]
"""

import statistics
import sys
import time
from collections import Counter
from pathlib import Path

import simcore
from box2d_world import Box2DRun
from simcore.batch.strokes import random_drawing
from simcore.search.strokes.mutations import drawing_area
from timing import report

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "tests"))

from support.paths import CORPUS, ROOT  # noqa: E402

STROKES = 400  # For each level.
SEEDS = range(4)
NOISE = 0.5  # px by which strokes move when Box2D is compared with itself.

# Two public drawing games. Their scenes have a ball and a shelf; their goals are in code, so ours stand in.
IMPORTED = {
    "draw-physic-2.4": ([25, 25, 935, 640], {"box": [200, 100]}, [125, 75]),
    "draw-physics-line": ([25, 25, 935, 640], {"box": [200, 100]}, [125, 75]),
}


def levels() -> dict[str, simcore.Scenario]:
    files = [ROOT / "replays" / f"{name}.sim.toml" for name in ("cart", "cup", "glass", "meeting", "shelter")]
    files += sorted((ROOT / "tests" / "search" / "levels").glob("*.toml"))
    found = {
        file.name.split(".")[0]: simcore.load_scenario(file).model_copy(update={"script": []})
        for file in files
    }
    for name, (area, shape, position) in IMPORTED.items() if CORPUS.is_dir() else ():
        level = simcore.load_level(CORPUS / "cocos" / name / "MainScene.fire").to_data()
        level["bodies"].append({"id": "target", "role": "zone", "shape": shape, "position": position})
        level |= {"pen": {"area": area, "strokes": 1}, "win": {"inside": ["ball", "target"]}}
        found[name] = simcore.Scenario(level=level, ticks=600)
    return found


def in_box2d(scenario: simcore.Scenario, replay: simcore.Replay, shift: float = 0.0) -> bool:
    """Tells whether the strokes that simcore's pen made win in Box2D."""
    added = [(tick - 1, event["points"]) for tick, event in replay.events() if event.type == "stroke_added"]
    strokes = [(tick, [(x + shift, y + shift) for x, y in points]) for tick, points in added]
    return Box2DRun(scenario.level).play(strokes, scenario.ticks) == "won"


def shared(wins: Counter, one: int, other: int) -> str:
    """Describes how two columns of results agree."""
    both = sum(count for row, count in wins.items() if row[one] and row[other])
    either = sum(count for row, count in wins.items() if row[one] or row[other])
    return f"outcomes agree {1 - (either - both) / wins.total():.1%}, wins shared {both} of {either}"


def describe(name: str, wins: Counter) -> None:
    ours, theirs = (
        sum(count * row[column] for row, count in wins.items()) / wins.total() for column in (0, 1)
    )
    print(f"  {name}: {ours:.1%} win, {theirs:.1%} in Box2D; {shared(wins, 0, 1)}", end="; ")
    print(f"Box2D with itself: {shared(wins, 1, 2)}", flush=True)


def random_strokes(scenarios: dict[str, simcore.Scenario]) -> None:
    print(f"{STROKES} random strokes a level")
    total = Counter()
    for name, scenario in scenarios.items():
        wins, area = Counter(), drawing_area(scenario.level)
        for number in range(STROKES):
            script = [simcore.Stroke(points, tick=0) for points in random_drawing(0, number, area)]
            replay = simcore.run(scenario.model_copy(update={"script": script}))
            wins[replay.outcome == "won", in_box2d(scenario, replay), in_box2d(scenario, replay, NOISE)] += 1
        describe(name, wins)
        total += wins
    describe("all", total)


def solver_answers(scenarios: dict[str, simcore.Scenario], prefer: str) -> tuple[float, float]:
    """Returns the share of solves whose answer wins in Box2D, and the median CPU seconds of a solve."""
    print(f"solve --prefer {prefer}, {len(SEEDS)} seeds a level")
    held, seconds = [], []
    for name, scenario in scenarios.items():
        notes = []
        for seed in SEEDS:
            start = time.process_time()
            result = simcore.solve(scenario, prefer=prefer, seed=seed, workers=1)
            seconds.append(time.process_time() - start)
            held.append(result.found and in_box2d(scenario, result.replay))
            ink = sum(event["length"] for _, event in result.replay.events() if event.type == "stroke_added")
            answer = f"{ink:.0f} px, {result.robustness:.0%}" if result.found else "none"
            notes.append(f"{'wins' if held[-1] else 'FAILS'} ({answer}, {seconds[-1]:.1f} s)")
        print(f"  {name}: {', '.join(notes)}", flush=True)
    print(f"  {sum(held)} of {len(held)} win in Box2D")
    return sum(held) / len(held), statistics.median(seconds)


if __name__ == "__main__":
    every = levels()
    chosen = {name: every[name] for name in sys.argv[1:] if name in every} or every
    parts = {"strokes", "solver", "ink"}.intersection(sys.argv) or {"strokes", "solver", "ink"}
    if not CORPUS.is_dir():
        print("the imported levels are skipped, as there is no corpus; see SIMCORE_CORPUS")
    if "strokes" in parts:
        random_strokes(chosen)
    if "solver" in parts:
        share, median = solver_answers(chosen, "robust")
        report("share of answers that win in Box2D", share, at_least=0.75)
        report("median CPU seconds of a solve", median, at_most=10)
    if "ink" in parts:
        solver_answers(chosen, "ink")
