"""An exported prefab, in the real engine of each Cocos web build that SIMCORE_COCOS_PAGES names."""

import os
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

from conftest import CHROMIUMS
from simcore.formats.cocos_export import cocos_prefab
from simcore.model.level import Level

PAGES = [Path(name) for name in os.environ.get("SIMCORE_COCOS_PAGES", "").split(os.pathsep) if name]
ROWS = ["......==....", "............", "#..#.^....#.", "########..##"]
# Where a ball of radius 8 comes to rest, by where it is dropped. It falls through spikes, and down the pit.
RESTS = {16: 72, 64: 40, 176: 40, 224: 136, 288: None, 336: 72}
DROP = """async ([records, xs]) => {
  const is3x = !cc.ENGINE_VERSION.startsWith("2"), make = name => cc.js.getClassByName(name);
  cc.game.pause();
  const world = is3x ? (await System.import("cc")).PhysicsSystem2D.instance : cc.director.getPhysicsManager();
  world[is3x ? "enable" : "enabled"] = true;
  world.gravity = cc.v2(0, -320);
  const scene = new cc.Scene("test");
  cc.director.runSceneImmediate(scene);
  const prefab = cc.deserialize(records);
  scene.addChild(cc.instantiate(prefab));
  const balls = xs.map(x => {
    const ball = new cc.Node();
    ball.setPosition(x, 200);
    ball.addComponent(make(is3x ? "cc.RigidBody2D" : "cc.RigidBody")).type = 2;
    ball.addComponent(make(is3x ? "cc.CircleCollider2D" : "cc.PhysicsCircleCollider")).radius = 8;
    scene.addChild(ball);
    return ball;
  });
  for (let step = 0; step < 240; step++) is3x ? world.postUpdate(1 / 60) : world.update(1 / 60);
  return balls.map(ball => ball.position.y);
}"""


@pytest.mark.parametrize(
    "file", PAGES or [pytest.param(None, marks=pytest.mark.skip("see SIMCORE_COCOS_PAGES"))]
)
def test_balls_rest_on_an_exported_prefab(file):
    from playwright.sync_api import sync_playwright

    level = Level.model_validate({"tiles": {"rows": ROWS}})
    handler = partial(SimpleHTTPRequestHandler, directory=file.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, sync_playwright() as playwright:
        Thread(target=server.serve_forever, daemon=True).start()
        home = f"http://127.0.0.1:{server.server_port}/"
        browser = playwright.chromium.launch(executable_path=next(filter(None, map(shutil.which, CHROMIUMS))))
        try:
            page = browser.new_page(viewport={"width": 120, "height": 200})
            page.route(
                "**/*",
                lambda route: route.continue_() if route.request.url.startswith(home) else route.abort(),
            )
            page.goto(home + file.name)
            page.wait_for_function("window.cc?.director?.getScene()", timeout=120_000)
            is_3x = not page.evaluate("cc.ENGINE_VERSION").startswith("2")
            if not page.evaluate(f"!!cc.js.getClassByName('cc.RigidBody{'2D' if is_3x else ''}')"):
                pytest.skip("this build has no 2D physics")
            records = cocos_prefab(level, "level", is_3x)
            heights = page.evaluate(DROP, [records, list(RESTS)])
        finally:
            browser.close()
            server.shutdown()
    assert [y if y > 0 else None for y in heights] == [y and pytest.approx(y, abs=1) for y in RESTS.values()]
