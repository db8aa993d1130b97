"""One small game, written for a plain canvas, for Phaser and for PixiJS.

The hero walks right at 2 px a tick from x = 20. At x = 60 it takes the coin, for 10 points and a sound.
"""

import os
import shutil
import subprocess
import wave

import pytest
from PIL import Image

import simcore
from simcore.golden.results import Policy, run_test
from support.paths import ROOT

MODULES = ROOT / "node_modules"
SCRIPT = '[{ tick = 5, hold = "right", ticks = 30 }]'

CANVAS = """
const context = document.querySelector("canvas").getContext("2d");
const [image, ding, held] = [new Image(), new Audio("ding.wav"), {}];
const hero = { x: 20, y: 40, width: 16, height: 16 };
let score = 0;
onkeydown = onkeyup = (event) => (held[event.code] = event.type === "keydown");

function walk() {
  if (held.ArrowRight) hero.x += 2;
}

function collect() {
  score += 10;
  ding.play();
}

function draw() {
  context.fillStyle = "skyblue";
  context.fillRect(0, 0, 200, 100);
  context.drawImage(image, hero.x, hero.y);
  context.fillStyle = "black";
  context.fillText(`Score: ${score}`, 4, 12);
}

function frame() {
  walk();
  if (hero.x >= 60 && !score) collect();
  draw();
  requestAnimationFrame(frame);
}
image.onload = () => requestAnimationFrame(frame);
image.src = "hero.png";
"""

PHASER = """
import Phaser from "phaser";

class Main extends Phaser.Scene {
  score: number = 0;

  preload() {
    this.load.image("hero", "hero.png");
    this.load.audio("ding", "ding.wav");
  }

  create() {
    this.hero = this.add.image(20, 40, "hero").setOrigin(0);
    this.label = this.add.text(4, 4, "Score: 0");
    this.keys = this.input.keyboard.createCursorKeys();
  }

  update() {
    this.walk();
    if (this.hero.x >= 60 && !this.score) this.collect();
  }

  walk() {
    if (this.keys.right.isDown) this.hero.x += 2;
  }

  collect() {
    this.score += 10;
    this.label.setText(`Score: ${this.score}`);
    this.sound.play("ding");
  }
}
new Phaser.Game({ type: Phaser.WEBGL, width: 200, height: 100, scene: new Main("MAIN"), banner: false });
"""

PIXI = """
import { Application, Assets, Sprite, Text, VERSION } from "pixi.js";

const [isOld, ding, held] = [VERSION < "8", new Audio("ding.wav"), {}];
let hero, label;
let score = 0;
onkeydown = onkeyup = (event) => (held[event.code] = event.type === "keydown");

function walk() {
  if (held.ArrowRight) hero.x += 2;
}

function collect() {
  score += 10;
  label.text = `Score: ${score}`;
  ding.play();
}

async function start() {
  const size = { width: 200, height: 100 };
  const app = isOld ? new Application(size) : new Application();
  if (!isOld) await app.init(size);
  document.body.append(isOld ? app.view : app.canvas);
  hero = new Sprite(await Assets.load("hero.png"));
  hero[isOld ? "name" : "label"] = "hero";
  hero.position.set(20, 40);
  label = isOld ? new Text("Score: 0") : new Text({ text: "Score: 0" });
  app.stage.addChild(hero, label);
  app.ticker.add(() => {
    walk();
    if (hero.x >= 60 && !score) collect();
  });
}
start();
"""


def page(folder, code, markup="<canvas width=200 height=100></canvas>", script="[]", ticks=10, program=""):
    """Writes a page that runs game.js, and its test. Returns the test's file."""
    folder.mkdir(exist_ok=True)
    (folder / "game.js").write_text(code)
    (folder / "index.html").write_text(f'<body style="margin: 0">{markup}<script src="game.js"></script>')
    table = f'[program]\npage = "index.html"\nsize = [200, 100]\n{program}'
    (folder / "game.sim.toml").write_text(f"ticks = {ticks}\nscript = {script}\n{table}")
    return folder / "game.sim.toml"


def game(folder, code=CANVAS, **more):
    test = page(folder, code, script=SCRIPT, ticks=40, **more)
    paint(folder, "red")
    with wave.open(str(folder / "ding.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(range(200)) * 8)  # A tenth of a second.
    return test


def paint(folder, colour):
    Image.new("RGB", (16, 16), colour).save(folder / "hero.png")


def bundle(folder, code, *options):
    """Builds game.js, with a source map, from src/main.ts."""
    if not (esbuild := shutil.which("esbuild", path=MODULES / ".bin")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs `make node_modules/.installed`")
    (folder / "src").mkdir(exist_ok=True)
    (folder / "src/main.ts").write_text(code)
    command = [esbuild, "src/main.ts", "--bundle", "--sourcemap", "--outfile=game.js", "--log-level=error"]
    subprocess.run([*command, *options], cwd=folder, env=os.environ | {"NODE_PATH": str(MODULES)}, check=True)


def run(test):
    return simcore.run(simcore.load_scenario(test))


def record(test):
    (golden := run(test)).save(test.with_name("game.replay"))
    return golden


def result_of(test):
    return run_test(test, Policy())


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))
