"""How many frames a second the viewer and the play page draw on Super Mario Bros 1-1, beside a blank page."""

import json
import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import simcore
from simcore.play.app import create_play_app
from simcore.service.server import Server
from simcore.viewer.pages import run_page
from timing import Samples, alternate, report

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support.paths import CORPUS

SECONDS = 3
HOPS = [{"tick": tick, "hold": "jump", "ticks": 20} for tick in range(0, 600, 40)]

# Counts the animation frames in which the stage shows a new tick; on a blank page, all of them.
FRAME_RATE = """(seconds) => new Promise((done) => {
  const stage = document.getElementById("stage");
  let [frames, shown, start] = [0, null, null];
  requestAnimationFrame(function count(now) {
    if (start !== null && (!stage || stage.dataset.tick !== shown)) frames++;
    [start, shown] = [start ?? now, stage?.dataset.tick];
    if (now - start < seconds * 1000) requestAnimationFrame(count);
    else done((frames * 1000) / (now - start));
  });
})"""


def browser_cpu(page: Page) -> float:
    """Returns the CPU seconds of all the browser's processes."""
    session = page.context.browser.new_browser_cdp_session()
    return sum(process["cpuTime"] for process in session.send("SystemInfo.getProcessInfo")["processInfo"])


def frame_rate(page: Page, costs: list[float], url: str, *keys: str) -> float:
    """Returns the frames a second, and adds the CPU milliseconds of a frame to `costs`."""
    page.goto("about:blank")
    page.goto(url)
    if keys:
        page.wait_for_selector("#stage[data-tick]")
    for key in keys:
        page.keyboard.down(key)
    start = browser_cpu(page)
    rate = page.evaluate(FRAME_RATE, SECONDS)
    costs.append(1000 * (browser_cpu(page) - start) / (rate * SECONDS))
    for key in keys:
        page.keyboard.up(key)
    return rate


def main() -> None:
    chromium = shutil.which(os.environ.get("SIMCORE_CHROMIUM", "chromium"))
    grids = CORPUS / "ascii" / "vglc-smb"
    if not chromium or not grids.is_dir():
        print("skipped: it needs chromium on PATH, and the VGLC's levels in SIMCORE_CORPUS")
        return
    level = {
        "source": str(grids / "mario-1-1.txt"),
        "legend": str(grids / "smb.json"),
        "hero": {"position": [80, 60]},
        "lose": {"out": "hero"},  # So that an enemy does not end the run before the count does.
    }
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        file, page_file = Path(name, "mario.sim.json"), Path(name, "mario.html")
        file.write_text(json.dumps({"level": level, "script": [{"tick": 0, "press": "right"}, *HOPS]}))
        page_file.write_text(run_page("mario", simcore.run(simcore.load_scenario(file))))
        page = playwright.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": 1280, "height": 800}
        )
        with Server().running(create_play_app(file, Path(name), print)) as url:
            sides = {
                "a blank page": ["about:blank"],
                "view, following the hero": [page_file.as_uri(), "p"],
                "view, the whole level": [page_file.as_uri(), "0", "p"],
                "play": [url, "ArrowRight"],
            }
            costs: dict[str, list[float]] = {side: [] for side in sides}
            rates = alternate(
                {side: partial(frame_rate, page, costs[side], *how) for side, how in sides.items()}
            )
    for side, rate in rates.items():
        print(f"{side}: {rate:.0f} frames a second, each {Samples(costs[side]):.1f} ms of the browser's CPU")
    blank = rates.pop("a blank page")
    for side, rate in rates.items():
        report(f"{side} / a blank page", rate / blank, at_least=0.95)


if __name__ == "__main__":
    main()
