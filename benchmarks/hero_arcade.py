"""The baseline for hero.py, run in Arcade's own environment.

Reads the level and keys as one line of JSON, then answers each further line with the seconds of one run.
"""

import json
import sys
import time
from typing import Any

import pyglet

pyglet.options["shadow_window"] = False

import arcade  # noqa: E402


def seconds_to_play(task: dict[str, Any]) -> float:
    size, rows, hero = task["size"], task["rows"], task["hero"]
    walls: Any = arcade.SpriteList(use_spatial_hash=True, lazy=True)
    for row, text in enumerate(reversed(rows)):
        for column, character in enumerate(text):
            if character == "#":
                walls.append(arcade.SpriteSolidColor(size, size, (column + 0.5) * size, (row + 0.5) * size))
    player = arcade.SpriteSolidColor(*hero["size"], *hero["position"])
    engine = arcade.PhysicsEnginePlatformer(player, walls=walls, gravity_constant=hero["gravity"] / 3600)
    start = time.perf_counter()
    for direction, jump in task["keys"]:
        player.change_x = direction * hero["max_speed"] / 60
        if jump and engine.can_jump():
            player.change_y = hero["jump_speed"] / 60
        engine.update()
    seconds = time.perf_counter() - start
    assert size < player.center_y < size * len(rows), "the player has left the level"
    return seconds


if __name__ == "__main__":
    given = json.loads(input())
    for _ in sys.stdin:
        print(seconds_to_play(given), flush=True)
