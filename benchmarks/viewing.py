"""How long a ten-minute replay takes to open, beside a ten-second one."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import heaps
import simcore
from timing import Samples, measure, report

BODIES = 50
TICKS = {"ten seconds": 600, "ten minutes": 36_000}

# Resolves once the page has drawn a tick. Playwright's own waits poll, which would blur the times.
DRAWN = """(tick) => new Promise((done) => {
  const stage = document.getElementById("stage");
  const check = () => stage.dataset.tick === String(tick) && done();
  new MutationObserver(check).observe(stage, { attributes: true });
  check();
})"""


def write(replay: Path) -> None:
    command = [sys.executable, "-m", "simcore_cli", "view", replay, "-o", replay.with_suffix(".html")]
    subprocess.run([*command, "--no-open"], check=True, stdout=subprocess.DEVNULL)


def show(page: Page, replay: Path, tick: int) -> None:
    page.goto("about:blank")
    page.goto(f"{replay.with_suffix('.html').as_uri()}#tick={tick}")
    page.evaluate(DRAWN, tick)


def compare(what: str, times: dict[str, Samples]) -> None:
    print(f"{what}:", ", ".join(f"{name} {seconds.median * 1000:.0f} ms" for name, seconds in times.items()))
    report("ten minutes / ten seconds", times["ten minutes"] / times["ten seconds"], at_most=3)


def main() -> None:
    chromium = shutil.which(os.environ.get("SIMCORE_CHROMIUM", "chromium"))
    if not chromium:
        sys.exit("This benchmark needs chromium on PATH, or its path in SIMCORE_CHROMIUM.")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        files = {name: Path(folder, f"{ticks}.replay") for name, ticks in TICKS.items()}
        for name, file in files.items():
            scenario = heaps.drum(BODIES, TICKS[name], 4, heaps.SPINS["churned"])
            replay = simcore.run(simcore.Scenario.model_validate(scenario))
            assert len(replay.frame(TICKS[name]).bodies) == BODIES + 1, "a body has left the drum"
            replay.save(file)
        written = measure({name: partial(write, file) for name, file in files.items()})
        sizes = (f"{name} {file.with_suffix('.html').stat().st_size:,}" for name, file in files.items())
        print(f"{BODIES} bodies that never settle; bytes of page: {', '.join(sizes)}")
        compare("`simcore view` writes the page", written)
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        for what, share in (("first", 0), ("last", 1)):
            sides = {name: partial(show, page, file, share * TICKS[name]) for name, file in files.items()}
            compare(f"Chromium loads it and draws the {what} frame", measure(sides, time.perf_counter))


if __name__ == "__main__":
    main()
