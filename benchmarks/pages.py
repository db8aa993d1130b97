"""A passing test of a web page, against real time and against a Playwright script with its fake clock.

Give it the scenarios of your own games: `python benchmarks/pages.py a.sim.toml b.sim.toml`. Times count the
browser's processes, and loading the page. They leave out starting the browser, which a suite does once.
"""

import os
import shutil
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

import simcore
from simcore.child.keeper import processes
from simcore.compare.diff import diff
from simcore.subjects import subject_of
from timing import Samples, measure, report

BALLS = """<canvas width="800" height="600"></canvas><script>
const context = document.querySelector("canvas").getContext("2d");
const ball = () => ({ x: 800 * Math.random(), y: 600 * Math.random(), radius: 9 });
const balls = Array.from({ length: 30 }, ball);
(function frame() {
  context.clearRect(0, 0, 800, 600);
  for (const ball of balls) {
    ball.x = (ball.x + 2) % 800;
    context.beginPath();
    context.arc(ball.x, ball.y, ball.radius, 0, 7);
    context.fill();
  }
  requestAnimationFrame(frame);
})();
</script>"""
BY_HAND_TICKS = 300  # The script is slow, so it plays only so many, with no input.


def family_time() -> float:
    """Returns the CPU seconds of this process and its descendants. One that ends counts in its parent."""
    table, family = processes(), [os.getpid()]
    for member in family:
        family += [pid for pid, fields in table.items() if int(fields[1]) == member]
    return sum(int(time) for pid in family for time in table[pid][11:15]) / os.sysconf("SC_CLK_TCK")


def test(scenario: simcore.Scenario, golden: simcore.Replay) -> None:
    assert diff(golden, subject_of(scenario).run_against(golden)).verdict == "identical"


def by_hand(browser: Browser, scenario: simcore.Scenario) -> None:
    """Takes a screenshot each second, to compare with stored ones."""
    page_file, (width, height) = Path(scenario.program.page), scenario.program.size or (1280, 720)
    with browser.new_context(viewport={"width": width, "height": height}) as context:
        page = context.new_page()

        def serve(route):
            file = page_file.parent / route.request.url.partition("game.localhost/")[2].partition("?")[0]
            route.fulfill(path=file) if file.is_file() else route.abort()

        context.route("**/*", serve)
        page.clock.install(time=0)
        page.clock.pause_at(1)
        page.goto(f"http://game.localhost/{page_file.name}")
        for _ in range(BY_HAND_TICKS // 60):
            page.clock.run_for(1000)
            page.screenshot()


def main(scenarios: list[simcore.Scenario], with_script: bool) -> None:
    speeds = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell"))
        for scenario in scenarios:
            print(scenario.program.page)
            took = measure({"test": partial(test, scenario, simcore.run(scenario))}, family_time)["test"]
            speed = Samples([scenario.ticks / 60] * len(took.values)) / took
            report("times real time", speed)
            speeds.append(speed.median)
            if with_script:
                short = scenario.model_copy(update={"ticks": BY_HAND_TICKS, "script": []})
                sides = {
                    "test": partial(test, short, simcore.run(short)),
                    "script": partial(by_hand, browser, short),
                }
                took = measure(sides, family_time)
                report("times the script's speed", took["script"] / took["test"], at_least=3)
    report("the median game, times real time", statistics.median(speeds), at_least=10)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        (own := Path(folder, "balls.html")).write_text(BALLS)
        given = list(map(simcore.load_scenario, sys.argv[1:]))
        main(given or [simcore.Scenario(ticks=3000, program={"page": own})], with_script=not given)
