"""How long a ten-minute replay takes to open, beside a ten-second one."""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import drum
import simcore
from timing import best_times, report

BODIES = 50
TICKS = {"ten seconds": 600, "ten minutes": 36_000}

# Resolves once the page has drawn a tick. Playwright's own waits poll, which would blur the times.
DRAWN = """(tick) => new Promise((done) => {
  const stage = document.getElementById("stage");
  const look = () => stage.dataset.tick === String(tick) && done();
  new MutationObserver(look).observe(stage, { attributes: true });
  look();
})"""


def write(replay: Path) -> None:
    command = [sys.executable, "-m", "simcore_cli", "view", replay, "-o", replay.with_suffix(".html")]
    subprocess.run([*command, "--no-open"], check=True, stdout=subprocess.DEVNULL)


def show(page: Page, replay: Path, tick: int) -> None:
    page.goto("about:blank")
    page.goto(f"{replay.with_suffix('.html').as_uri()}#tick={tick}")
    page.evaluate(DRAWN, tick)


def compare(what: str, times: dict[str, float]) -> None:
    print(f"{what}:", ", ".join(f"{name} {seconds * 1000:.0f} ms" for name, seconds in times.items()))
    report("ten minutes / ten seconds", times["ten minutes"] / times["ten seconds"], at_most=3)


def main() -> None:
    chromium = shutil.which(os.environ.get("SIMCORE_CHROMIUM", "chromium"))
    if not chromium:
        sys.exit("This benchmark needs chromium on PATH, or its path in SIMCORE_CHROMIUM.")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        files = {name: Path(folder, f"{ticks}.replay") for name, ticks in TICKS.items()}
        for name, file in files.items():
            scenario = drum.scenario(BODIES, TICKS[name], 4, drum.SPINS["churned"])
            replay = simcore.run(simcore.Scenario.model_validate(scenario))
            assert len(replay.frame(TICKS[name]).bodies) == BODIES + 1, "a body has left the drum"
            replay.save(file)
        written = best_times({name: partial(write, file) for name, file in files.items()}, rounds=3)
        sizes = (f"{name} {file.with_suffix('.html').stat().st_size:,}" for name, file in files.items())
        print(f"{BODIES} bodies that never settle; bytes of page: {', '.join(sizes)}")
        compare("`simcore view` writes the page", written)
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        for what, share in (("first", 0), ("last", 1)):
            rivals = {name: partial(show, page, file, share * TICKS[name]) for name, file in files.items()}
            compare(f"Chromium loads it and draws the {what} frame", best_times(rivals))


if __name__ == "__main__":
    main()
