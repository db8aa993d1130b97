"""Sixteen clients post scenarios for 20 seconds while workers are killed. Every answer is checked."""

import hashlib
import os
import signal
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from typing import Any

import httpx

import heaps
import simcore
from simcore.service.api import create_app
from simcore.service.server import Server
from simcore.service.store import Store, bytes_of
from simcore.workers.jobs import cores
from simcore.workers.local import LocalPool

CLIENTS = 16
SECONDS = 20
KILLS = 5


def scenario(number: int) -> dict[str, Any]:
    """Each has its own result, so an answer that reached the wrong client would show."""
    return heaps.drum(10, 600, 4, 10 + number / 1000)


def post(url: str, first: int, until: float) -> dict[int, Any]:
    """From each scenario's number to its answer, or to why there was none."""
    answers: dict[int, Any] = {}
    with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
        for number in count(first, CLIENTS):
            if time.monotonic() > until:
                break
            try:
                response = client.post("/v1/runs", json=scenario(number))
                answers[number] = response.json() if response.is_success else f"status {response.status_code}"
            except httpx.HTTPError as error:
                answers[number] = type(error).__name__
    return answers


def check_answer(number: int, answer: Any, folder: Path) -> str:
    """Compares an answer, and the file that it names, with a run in this process."""
    if isinstance(answer, str):
        return f"lost ({answer})"
    replay = simcore.run(simcore.Scenario.model_validate(scenario(number)))
    data, stored = bytes_of(replay), folder / f"{answer['id']}.replay"
    expected = hashlib.sha256(data).hexdigest(), replay.outcome, replay.ticks, replay.hash
    right = expected == tuple(answer[key] for key in ("id", "outcome", "ticks", "hash"))
    return "right" if right and stored.is_file() and stored.read_bytes() == data else "wrong"


def main() -> None:
    with tempfile.TemporaryDirectory() as name, LocalPool(cores(), 30, 1 << 30) as pool:
        folder, start = Path(name), time.monotonic()
        with (
            Server().running(create_app(Store(folder), pool, 64)) as url,
            ThreadPoolExecutor(CLIENTS) as threads,
        ):
            clients = [threads.submit(post, url, first, start + SECONDS) for first in range(CLIENTS)]
            for _ in range(KILLS):
                time.sleep(SECONDS / (KILLS + 1))
                os.kill(pool.pids()[0], getattr(signal, "SIGKILL", signal.SIGTERM))
            answers = {number: answer for client in clients for number, answer in client.result().items()}
        served = time.monotonic() - start
        verdicts = Counter(check_answer(number, answer, folder) for number, answer in answers.items())
        alone = time.monotonic() - start - served
    met = set(verdicts) == {"right"}
    print(f"{CLIENTS} clients for {SECONDS} s, {pool.workers} workers, {KILLS} of them killed on the way")
    print("  answers:", ", ".join(f"{total:,} {verdict}" for verdict, total in verdicts.items()), end=" ")
    print(f"(none lost or wrong: {'met' if met else 'MISSED'})")
    print(f"  {len(answers) / served:.0f} runs a second: {alone / served:.2f} times one process with no HTTP")
    sys.exit(not met)


if __name__ == "__main__":
    main()
