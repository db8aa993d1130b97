"""Driving the play page as a player does."""

import json
from contextlib import contextmanager

from playwright.sync_api import expect

from simcore.play.app import create_play_app
from simcore.service.server import Server
from support.pixels import LANDMARKS, drawn
from support.scenarios import box

# The gap is too wide to cross without a stroke. On one, holding right wins, whenever the key goes down.
GAP = {
    "hero": {"position": [-60, 45]},
    "pen": {"dynamic": False},
    "bodies": [
        *LANDMARKS,
        box("start", -100, 0, 0, 30),
        box("end", 400, -30, 500, 0),
        box("flag", 460, 0, 500, 200, role="goal"),
        box("spikes", 0, -30, 400, -20, role="hazard"),
    ],
}
FLOOR = {"hero": {"position": [0, 15]}, "bodies": [*LANDMARKS, box("floor", -100, -20, 500, 0)]}
_COUNT_REQUESTS = """
window.unanswered = 0;
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (request) {
  unanswered++;
  this.addEventListener("message", (this.count ??= () => unanswered--));
  send.call(this, request);
};
"""


@contextmanager
def serving(file, port=0):
    """Serves a file on loopback, and gives the URL. Plays are saved in `plays`, beside it."""
    with Server(port=port).running(create_play_app(file, file.parent / "plays", lambda *files: None)) as url:
        yield url


def write_level(folder, level, name="level.json"):
    (folder / name).write_text(json.dumps(level))
    return folder / name


def open_play(page, url):
    page.add_init_script(_COUNT_REQUESTS)
    page.goto(url)
    drawn(page, 0)


def shown_tick(page):
    return int(page.get_attribute("#stage", "data-tick"))


def wait_for_tick(page, tick):
    page.wait_for_function("(tick) => document.getElementById('stage').dataset.tick >= tick", arg=tick)


def pause(page):
    """Pauses, and returns the tick once the last step has come back."""
    page.keyboard.press("p")
    expect(page.locator("#banner")).to_contain_text("Paused")
    page.wait_for_function("() => unanswered === 0")
    page.evaluate("async () => { for (let n = 0; n < 3; n++) await new Promise(requestAnimationFrame); }")
    return shown_tick(page)


def run_right(page, ticks):
    """Holds the key until a tick has passed, and pauses. Returns the tick."""
    page.keyboard.down("ArrowRight")
    wait_for_tick(page, ticks)
    tick = pause(page)
    page.keyboard.up("ArrowRight")
    return tick


def save(page, folder):
    """Saves the play, and returns the newest scenario's data."""
    page.click("#save")
    expect(page.locator("#toast")).to_contain_text("Saved")
    return json.loads(max((folder / "plays").glob("*.sim.json")).read_text())


def drag(page, chart, *points, release=True):
    page.mouse.move(*chart.spot(*points[0]))
    page.mouse.down()
    for point in points[1:]:
        page.mouse.move(*chart.spot(*point), steps=4)
    if release:
        page.mouse.up()


def touch(page, *gestures):
    """Sends each (kind, [(x, y), ...]) as the fingers that are then on the screen."""
    device = page.context.new_cdp_session(page)
    for kind, points in gestures:
        fingers = [{"id": n, "x": x, "y": y} for n, (x, y) in enumerate(points)]
        device.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
