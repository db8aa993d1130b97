"""What judging an Arcade program by its picture and sound costs, against the same run without them.

The list of what is drawn decides, so every run makes it. Each side counts the CPU time of the game from its
start, with its state captured, and of reading its messages. The tiles' state is ignored, as it would
hide the list's cost. Scenario files given as arguments are measured in place of these programs.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import simcore
from picture import play
from programs import ARCADE, example
from timing import measure, report

TILE_MAP = """
import sys, arcade
window, tiles = arcade.Window(1280, 720), arcade.SpriteList()
camera, grass = arcade.Camera2D(), arcade.load_texture(":resources:images/tiles/grassCenter.png")
tiles.extend([arcade.Sprite(grass, 0.25, 32 * x, 32 * y) for x in range(400) for y in range(25)])

@window.event
def on_draw():
    window.clear()
    camera.position += (int(sys.argv[1]), 0)
    camera.use()
    tiles.draw()

arcade.run()
"""


def scenarios(folder: Path) -> dict[str, simcore.Scenario]:
    (folder / "tiles.py").write_text(TILE_MAP, "utf-8")
    tiles = {"run": str(folder / "tiles.py"), "python": ARCADE, "ignore": ["tiles*"]}
    scrolling = {"module": "arcade.examples.sprite_move_scrolling", "python": ARCADE}
    return {
        scrolling["module"]: example(scrolling, 600, ["right", "up", "left"]),
        "10,000 tiles, still": simcore.Scenario(program={**tiles, "args": ["0"]}, ticks=600),
        "10,000 tiles, scrolling": simcore.Scenario(program={**tiles, "args": ["3"]}, ticks=600),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        given = {name: simcore.load_scenario(name) for name in sys.argv[1:]}
        for name, scenario in (given or scenarios(Path(folder))).items():
            times = measure(
                {
                    side: partial(play, scenario, side == "listed", side == "listed")
                    for side in ("state", "listed")
                }
            )
            more = 1000 * (times["listed"].median - times["state"].median) / scenario.ticks
            print(
                f"{name}: {scenario.ticks} ticks, {times['state']:.2f} s; the list adds {more:.2f} ms a tick"
            )
            report("with the list and sound / state alone", times["listed"] / times["state"])


if __name__ == "__main__":
    main()
