"""Two players: the gate is open only while one of them stands on a plate."""

import simcore

game = simcore.Game()

GATE = [(7, 0), (7, 1), (7, 2)]


@game.each_tick()
def work_the_gate(world):
    players = [world.hero, world.body("friend")]
    pressed = any(abs(player.x - plate.x) < 24 for player in players for plate in world.bodies("plate"))
    if pressed != world.vars["open"]:
        world.vars["open"] = pressed
        for cell in GATE:
            world.set_tile(cell, "." if pressed else "D")
