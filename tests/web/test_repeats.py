"""What a page is given: time, chance, loads, storage and input."""

import json
from datetime import UTC, datetime

import pytest

import simcore
from web.games import game, page, run

pytestmark = pytest.mark.browser

DRAW = 'document.querySelector("canvas").getContext("2d").fillRect(0, 0, 9, 9);'
TICKING = (
    DRAW + "var ticks = -1; (function frame() { requestAnimationFrame(() => { ticks++; frame(); }); })();"
)


def test_time_chance_and_loads_follow_the_step(tmp_path):
    (tmp_path / "large.txt").write_text("x" * 3_000_000)
    (tmp_path / "late.js").write_text('loads += "script ";')
    (tmp_path / "module.js").write_text('export const text = await (await fetch("late.js")).text();')
    test = game(
        tmp_path,
        TICKING
        + """
        var [born, zone, chance] = [Date.now(), new Date().getTimezoneOffset(), Math.random()];
        var [loads, timers] = ["", ""];
        for (const ms of [110, 0, 40]) setTimeout(() => (timers += `${ms}:${performance.now()} `), ms);
        setTimeout(() => {
          var asked = ticks;
          const request = new XMLHttpRequest();
          request.open("GET", "large.txt");
          request.onload = () => (loads += "xhr ");
          request.send();
          Object.assign(new Image(), { onload: () => (loads += "image "), src: "hero.png" });
          document.body.append(Object.assign(document.createElement("script"), { src: "late.js" }));
          import("./module.js").then(() => (loads += `module ${ticks - asked}`));
        }, 200);
        var [elementEnded, bufferEnded] = [0, 0];
        const element = Object.assign(new Audio("ding.wav"), { onended: () => (elementEnded = ticks) });
        const audio = new AudioContext();
        const decode = async (file) => audio.decodeAudioData(await file.arrayBuffer());
        fetch("ding.wav").then(decode).then((buffer) =>
          setTimeout(() => {
            const source = new AudioBufferSourceNode(audio, { buffer });
            source.onended = () => (bufferEnded = ticks);
            source.connect(new GainNode(audio, { gain: 0.5 })).connect(audio.destination);
            source.start();
            element.play();
          }, 310),
        );""",
    )
    replay = run(test)
    found = replay.final_vars()
    assert (found["born"], found["zone"]) == (datetime(2025, 1, 1, 12, tzinfo=UTC).timestamp() * 1000, 0)
    assert (found["ticks"], found["timers"]) == (40, "0:0 40:40 110:110 ")
    assert found["loads"] == "xhr image script module 1"
    # Frame n ends at (n + 1) × 16.667 ms. The sounds start at 310 ms, and last 100.
    heard = sorted((tick, one.name, one.volume) for tick, one in replay.presentation.sounds())
    assert heard == [(18, "ding.wav", 50), (18, "ding.wav", 100)]
    assert (found["elementEnded"], found["bufferEnded"]) == (24, 24)
    scenario = simcore.load_scenario(test)
    assert simcore.run(scenario).hash == replay.hash
    assert simcore.run(scenario.model_copy(update={"seed": 1})).final_vars()["chance"] != found["chance"]


def test_css_animations_and_transitions_follow_the_step(tmp_path):
    code = """
        var log = {};
        const note = (name) => () => (log[name] = `${log[name] ?? ""}${ticks} `);
        const add = (tag) => document.body.appendChild(document.createElement(tag));
        add("style").textContent = "@keyframes grow { from { width: 0 } to { width: 600px } }";
        const [bar, fader, dropped] = [add("div"), add("div"), add("div")];
        for (const type of ["animationstart", "animationiteration", "webkitAnimationEnd"])
          bar.addEventListener(type, note(type));
        addEventListener("transitionend", note("transitionend"));
        dropped.addEventListener("animationcancel", note("animationcancel"));
        setTimeout(() => {
          for (let n = 0; n < 3e8; n++); // Real time passes.
          bar.style.animation = "grow 100ms linear 50ms 2";
          dropped.style.animation = "grow 9s infinite";
          fader.style.cssText = "opacity: 0; transition: opacity 200ms";
          const own = add("div").animate({ opacity: [0, 1] }, 300);
          own.onfinish = note("finish");
          own.finished.then(note("finished"));
        }, 90);
        setTimeout(() => ((log.width = bar.offsetWidth), (dropped.style.animation = "")), 210);"""
    found = run(game(tmp_path, TICKING + code)).final_vars()
    # They are set in frame 5 and start in frame 6, and an event comes before its frame counts `ticks` up.
    ticks = {"animationstart": 3, "animationiteration": 9, "webkitAnimationEnd": 15, "animationcancel": 7}
    ticks |= {"transitionend": 12, "finish": 18, "finished": 18}
    assert {name: found[f"log.{name}"] for name in ticks} == {name: f"{5 + n} " for name, n in ticks.items()}
    assert found["log.width"] == 300  # In frame 12, 100 ms in, of which the delay took half.


def test_storage_starts_empty_or_from_saves_and_outlives_a_reload(tmp_path):
    code = "var visits = (localStorage.visits = Number(localStorage.visits ?? 0) + 1);"
    test = page(tmp_path, TICKING + code + "if (visits % 2) setTimeout(() => location.reload(), 50);")
    assert [run(test).final_vars()["visits"] for _ in range(2)] == [2, 2]
    test.write_text(test.read_text() + 'saves = "saves"')
    (storage := tmp_path / "saves/home/storage.json").parent.mkdir(parents=True)
    held = {"origin": "http://game.localhost", "localStorage": [{"name": "visits", "value": "41"}]}
    storage.write_text(json.dumps({"origins": [held]}))
    assert run(test).final_vars()["visits"] == 42
    storage.write_text("{")
    with pytest.raises(simcore.ScenarioError, match=r"storage\.json is not a browser's storage"):
        run(test)


LOGGER = """
var log = {};
for (const type of TYPES) addEventListener(type, (event) => {
  if (event.clientX === 0) return; // Chromium may tell a new page where its idle mouse is.
  const at = event.changedTouches?.[0] ?? event;
  const parts = "type key code keyCode shiftKey button buttons pointerType offsetX".split(" ");
  const told = [...parts.map((part) => event[part]), event.target.localName, at.clientX];
  log["e" + Object.keys(log).length] = told.join();
});"""


def use_keys_and_mouse(real):
    real.keyboard.press("ArrowLeft")
    real.keyboard.press("Shift+KeyA")
    real.keyboard.press("Enter")
    real.mouse.move(30, 20)
    real.mouse.down()
    real.mouse.move(50, 20)
    real.mouse.up()


@pytest.mark.chromium_only
@pytest.mark.parametrize(
    ("types", "script", "act"),
    [
        (
            "keydown keypress keyup pointerdown pointermove pointerup mousedown mousemove mouseup",
            '[{tick=0, hold="left", ticks=1}, {tick=2, hold="left shift", ticks=3},'
            '{tick=3, hold="a", ticks=1}, {tick=6, hold="return", ticks=1},'
            '{tick=8, pen="down", at=[30, 20]}, {tick=9, pen="up", at=[50, 20]}]',
            use_keys_and_mouse,
        ),
        (
            "touchstart touchend pointerdown pointerup mousedown mouseup",
            '[{tick=1, pen="down", at=[30, 20]}, {tick=2, pen="up"}]',
            lambda real: real.touchscreen.tap(30, 20),
        ),
    ],
    ids=["keys and mouse", "touch"],
)
def test_a_script_gives_the_events_that_real_input_does(browser, tmp_path, types, script, act):
    touch = "touch" in types
    markup = '<canvas width=180 height=90 style="margin-left: 10px"></canvas>'
    code = DRAW + LOGGER.replace("TYPES", repr(types.split()))
    test = page(tmp_path, code, markup, script, program=f"touch = {json.dumps(touch)}")
    with browser.new_context(has_touch=touch, viewport={"width": 200, "height": 100}) as context:
        (real := context.new_page()).goto((tmp_path / "index.html").as_uri())
        act(real)
        real.wait_for_function("Object.values(log).at(-1).startsWith('mouseup')")
        expected = real.evaluate("log")
    found = run(test).final_vars()
    assert [found.get(f"log.{key}") for key in expected] == list(expected.values())
    assert len(found) == len(expected)


def test_a_game_that_reads_its_pixels_gets_real_ones(tmp_path):
    code = """const context = document.querySelector("canvas").getContext("2d");
    context.fillStyle = "#123456";
    context.fillRect(0, 0, 9, 9);
    setTimeout(() => (window.seen = context.getImageData(1, 1, 1, 1).data[0]), 80);"""
    assert run(page(tmp_path, code, ticks=30)).final_vars() == {"seen": 0x12}


def test_a_page_rewinds_by_playing_again(tmp_path):
    with simcore.Simulation(simcore.load_scenario(game(tmp_path))) as sim:
        sim.advance(3, [simcore.Press("right")])
        saved = sim.snapshot()
        sim.advance(5)
        sim.restore(saved)
        assert sim.advance(1).bodies["hero"].vars["x"] == 20 + 2 * 4
