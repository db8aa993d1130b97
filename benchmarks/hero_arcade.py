"""The baseline for hero.py, run in Arcade's own environment.

Reads the level and keys as one line of JSON, then answers each further line with one run's
CPU seconds and the player's x at each tick. The player has simcore's acceleration and top speeds.
"""

import json
import sys
import time
from typing import Any

import pyglet

pyglet.options["shadow_window"] = False

import arcade  # noqa: E402


def play(task: dict[str, Any]) -> tuple[float, list[float]]:
    size, rows, hero = task["size"], task["rows"], task["hero"]
    walls: Any = arcade.SpriteList(use_spatial_hash=True, spatial_hash_cell_size=size, lazy=True)
    for row, text in enumerate(reversed(rows)):
        for column, character in enumerate(text):
            if character == "#":
                walls.append(arcade.SpriteSolidColor(size, size, (column + 0.5) * size, (row + 0.5) * size))
    player = arcade.SpriteSolidColor(*hero["size"], *hero["position"])
    # Arcade's speeds are in px a tick.
    top_speed, jump_speed, top_fall = (
        hero[key] / 60 for key in ("max_speed", "jump_speed", "max_fall_speed")
    )
    acceleration, gravity = hero["acceleration"] / 3600, hero["gravity"] / 3600
    engine = arcade.PhysicsEnginePlatformer(player, walls=walls, gravity_constant=gravity)
    xs, vx = [player.center_x], 0.0
    start = time.process_time()
    for direction, jump in task["keys"]:
        vx += max(-acceleration, min(acceleration, direction * top_speed - vx))
        player.change_x = vx
        if jump and engine.can_jump():
            player.change_y = jump_speed
        player.change_y = max(player.change_y, gravity - top_fall)
        engine.update()
        xs.append(player.center_x)
        if abs(xs[-1] - xs[-2] - vx) > 0.01:  # A wall stopped it.
            vx = 0.0
    seconds = time.process_time() - start
    assert size < player.center_y < size * len(rows), "the player has left the level"
    return seconds, xs


if __name__ == "__main__":
    given = json.loads(input())
    for _ in sys.stdin:
        print(json.dumps(play(given)), flush=True)
