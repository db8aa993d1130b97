"""Timing rivals in turn, and printing ratios against their targets."""

import time
from collections.abc import Callable


def best_times(rivals: dict[str, Callable[[], object]], rounds: int = 7) -> dict[str, float]:
    """Each one's quickest round, in seconds. Taking turns lets a busy moment fall on all alike."""
    best = dict.fromkeys(rivals, float("inf"))
    for _ in range(rounds):
        for name, work in rivals.items():
            start = time.perf_counter()
            work()
            best[name] = min(best[name], time.perf_counter() - start)
    return best


def report(what: str, ratio: float, *, at_most: float | None = None, at_least: float | None = None) -> None:
    met = (at_most is None or ratio <= at_most) and (at_least is None or ratio >= at_least)
    target = f"at most {at_most:g}" if at_most else f"at least {at_least:g}"
    print(f"  {what}: {ratio:.2f} ({target}: {'met' if met else 'MISSED'})", flush=True)
