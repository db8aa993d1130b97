"""How a page's run fails, and what it cannot reach."""

import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

import simcore
from simcore.child.keeper import processes
from support.batches import wait_until
from support.commands import cli
from web.games import CANVAS, bundle, edit, game, page, run
from web.test_repeats import TICKING

pytestmark = pytest.mark.browser


def error_of(test):
    with pytest.raises(simcore.SimcoreError) as caught:
        run(test)
    return str(caught.value)


def test_an_error_has_its_tick_and_its_place_in_the_source(tmp_path):
    test = game(tmp_path)
    bundle(tmp_path, CANVAS.replace("ding.play()", 'console.log("got it"); ding.sing()'), "--minify")
    lines = error_of(test).splitlines()
    assert lines[0].startswith("the game crashed at tick 25, in src/main.ts:14 (collect): TypeError: ")
    assert lines[2:4] == [
        '  File "src/main.ts", line 27, in frame',
        '  File "src/main.ts", line 14, in collect',
    ]
    assert lines[-2:] == ["The game printed:", "got it"]


@pytest.mark.parametrize(
    ("code", "text"),
    [
        (
            'setTimeout(async () => { throw new RangeError("late") }, 60)',
            "crashed at tick 3, in game.js:1 (setTimeout()): RangeError",
        ),
        (
            'setTimeout(() => (new Image().src = "gone.png"), 60)',
            "a load failed at tick 3: gone.png: there is no such",
        ),
        ('fetch(".env")', "a load failed before its first frame: .env: simcore serves no hidden file"),
        ('fetch("link.txt")', "link.txt: simcore serves no hidden file, and follows no link out"),
        ('fetch("..%2Foutside.txt")', "../outside.txt: simcore serves no hidden file"),
        (
            "function spin() {\nwhile (ticks > 1) {} }\nsetTimeout(spin, 60)",
            "hung at tick 3, in game.js:2 (spin)",
        ),
        ('document.querySelector("canvas").hidden = true', "the page never drew"),
    ],
    ids=["rejection", "404", "hidden", "link", "parent", "hang", "blank"],
)
def test_a_fault_is_a_clear_failure(tmp_path, code, text):
    test = page(tmp_path / "game", TICKING + code, program="timeout = 2.0" if "spin" in code else "")
    for name in ("outside.txt", "game/.env"):
        (tmp_path / name).write_text("private")
    (tmp_path / "game/link.txt").symlink_to(tmp_path / "outside.txt")
    assert text in error_of(test)


def test_a_file_on_another_machine_is_refused_until_it_is_routed(tmp_path):
    markup = '<canvas></canvas><script src="https://cdn.invalid/engine.js?key=1"></script>'
    test = page(tmp_path, TICKING + "var version = Engine.version;", markup)
    *_, route = (line for line in error_of(test).splitlines() if "routes" in line)
    assert route == '  routes = { "https://cdn.invalid/engine.js" = "vendor/engine.js" }'
    test.write_text(test.read_text() + route)
    assert "program.routes: there is no file" in error_of(test)
    (tmp_path / "vendor").mkdir()
    (tmp_path / "vendor/engine.js").write_text("const Engine = { version: 3 };")
    replay = run(test)
    assert replay.final_vars()["version"] == 3
    assert str(tmp_path) not in str(replay.reader.header.scenario)


def test_a_dev_server_on_this_machine_serves_the_page(tmp_path):
    test, expected = game(tmp_path), run(game(tmp_path))
    handler = type("Quiet", (SimpleHTTPRequestHandler,), {"log_message": lambda *_: None})
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            edit(test, "index.html", f"http://127.0.0.1:{server.server_port}/")
            served = run(test)
        finally:
            server.shutdown()
    assert (served.hash, served.fingerprints) == (expected.hash, expected.fingerprints)
    assert "is the dev server running" in error_of(test)
    edit(test, "127.0.0.1", "game.invalid")
    assert "is not on this machine" in error_of(test)


def test_a_missing_browser_or_extra_says_how_to_get_it(tmp_path):
    test = game(tmp_path)
    assert (
        "SIMCORE_BROWSER: there is no program none"
        in cli("run", test, env={"SIMCORE_BROWSER": "none"}).stderr
    )
    assert 'pip install ".[web]"' in cli("run", test, first=hide_playwright).stderr


def hide_playwright():
    sys.modules["playwright"] = None


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_no_browser_outlives_a_killed_simcore(tmp_path):
    test = page(tmp_path, TICKING)
    code = (
        "import simcore, sys; sim = simcore.Simulation(simcore.load_scenario(sys.argv[1])); print(); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", code, test], **pipes) as owner:
        owner.stdout.readline()
        family, table = [owner.pid], processes()
        for member in family:
            family += [pid for pid, fields in table.items() if int(fields[1]) == member]
        owner.kill()
    assert len(family) > 3
    wait_until(lambda: all(fields[0] == b"Z" for pid, fields in processes().items() if pid in family))
