"""A drawing puzzle: once the player has drawn, the hive lets out bees, which chase the dog."""

from math import sqrt

import simcore

game = simcore.Game()


@game.on_event("stroke_added")
def wake_the_hive(world, event):
    world.vars["awake"] = True


@game.each_tick(every=10)
def let_a_bee_out(world):
    if (world.vars["awake"] or world.tick >= 120) and len(world.bodies("bee")) < world.tuning["bees"]:
        velocity = world.random.uniform(-80, 80), world.random.uniform(-80, 0)
        world.spawn("bee", position=world.body("hive").position, velocity=velocity)


@game.each_tick("bee", every=6)
def chase(world, bee):
    dog = world.body("dog")
    dx, dy = dog.x - bee.x, dog.y - bee.y
    scale = world.tuning["bee_speed"] / sqrt(dx * dx + dy * dy)  # Unlike hypot, the same on every machine.
    bee.vx = dx * scale + world.random.uniform(-60, 60)
    bee.vy = dy * scale + world.random.uniform(-60, 60)


@game.each_tick("dog", every=60)
def count_seconds(world, dog):
    world.vars["seconds"] += 1
